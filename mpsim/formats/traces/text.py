"""A trace as CSV or JSON text, a piece at a time."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from itertools import accumulate
from tempfile import SpooledTemporaryFile

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.names import fresh
from mpsim.signals.trace import Trace
from mpsim.support.files import accessing

_MOST_IN_MEMORY = 2**26  # bytes
_COMMA, _NEWLINE, _MINUS, _ZERO = b",\n-0"


def csv_pieces(pieces: Iterable[Trace]) -> Iterator[str]:
    for number, trace in enumerate(pieces):
        if number == 0:
            names = trace.columns.names.flat()
            yield csv_fields([[fresh("tick", set(names)), *names]])
        ticks = np.arange(trace.first, trace.first + trace.ticks)
        if trace.columns.is_graded.any():
            columns = (column.tolist() for column in trace.flat().values())
            yield csv_rows(zip(ticks.tolist(), *columns, strict=True))
        elif trace.ticks:
            yield _small_numbers(ticks, trace.table)


def csv_fields(rows: Iterable[Iterable[object]]) -> str:
    """For rows with text: a spreadsheet runs a field that begins like a formula, even in quotes."""

    def as_text(field: object) -> object:
        is_formula = isinstance(field, str) and field.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{field}" if is_formula else field

    return csv_rows(map(as_text, row) for row in rows)


def csv_rows(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _small_numbers(ticks: Array, table: Array) -> str:
    """Rows of -1, 0 and 1, laid out as bytes so that no Python runs for each field."""
    places = len(str(ticks[-1]))
    text = np.zeros((len(ticks), places + 3 * table.shape[1] + 1), np.uint8)
    rest = ticks
    for place in reversed(range(places)):
        higher = rest // 10
        text[:, place] = (rest - 10 * higher + _ZERO) * ((rest > 0) | (place == places - 1))
        rest = higher
    text[:, places:-1:3], text[:, -1] = _COMMA, _NEWLINE
    text[:, places + 1 :: 3], text[:, places + 2 :: 3] = (table < 0) * _MINUS, abs(table) + _ZERO
    return text.tobytes().translate(None, b"\0").decode()


def json_pieces(pieces: Iterable[Trace]) -> Iterator[str]:
    """JSON lists one signal after another, so a long trace waits in a temporary file."""
    with accessing("a temporary file", "write"), SpooledTemporaryFile(_MOST_IN_MEMORY) as spool:
        lengths = []
        for trace in pieces:
            spool.write(trace.table.T.tobytes())
            lengths.append(trace.ticks)
        columns, size = trace.columns, trace.table.itemsize
        yield f'{{"ticks": {sum(lengths)}, "signals": {{'
        for k, name in enumerate(columns.names.flat()):
            yield f"{', ' * (k > 0)}{json.dumps(name)}: ["
            for before, length in zip(accumulate(lengths, initial=0), lengths, strict=False):
                spool.seek((before * columns.signals.size + k * length) * size)
                values: Array = np.frombuffer(spool.read(length * size), columns.dtype)
                numbers = (values if columns.is_graded[k] else values.astype(np.int8)).tolist()
                yield ", " * (before > 0) + json.dumps(numbers)[1:-1]
            yield "]"
        yield "}}\n"
