"""A trace as CSV or JSON text, a piece at a time."""

import csv
import io
import json
from collections.abc import Iterable, Iterator

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.names import fresh
from mpsim.engines.trace import Trace, join

_COMMA, _NEWLINE, _MINUS, _ZERO = b",\n-0"


def csv_pieces(pieces: Iterable[Trace]) -> Iterator[str]:
    for number, trace in enumerate(pieces):
        if number == 0:
            names = trace.columns.names.flat()
            yield csv_rows([[fresh("tick", set(names)), *map(as_text, names)]])
        ticks = np.arange(trace.first, trace.first + trace.ticks)
        if trace.columns.is_graded.any():
            columns = (column.tolist() for column in trace.flat().values())
            yield csv_rows(zip(ticks.tolist(), *columns, strict=True))
        elif trace.ticks:
            yield _small_numbers(ticks, trace.table)


def as_text(name: str) -> str:
    """A spreadsheet runs a field that begins like a formula, even in quotes."""
    return f"'{name}" if name.lstrip()[:1] in ("=", "+", "-", "@") else name


def csv_rows(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _small_numbers(ticks: Array, table: Array) -> str:
    """Rows of -1, 0 and 1, laid out as bytes so that no Python runs for each field."""
    powers = 10 ** np.arange(len(str(ticks[-1])))[::-1]
    digits = np.where(
        (ticks[:, None] >= powers) | (powers == 1), ticks[:, None] // powers % 10 + _ZERO, 0
    )
    fields = np.zeros((*table.shape, 3), np.uint8)
    fields[..., 0], fields[..., 1], fields[..., 2] = (
        _COMMA,
        (table < 0) * _MINUS,
        abs(table) + _ZERO,
    )
    ends = np.full((len(ticks), 1), _NEWLINE, np.uint8)
    text = np.hstack([digits.astype(np.uint8), fields.reshape(len(ticks), -1), ends])
    return text[text != 0].tobytes().decode()


def json_pieces(pieces: Iterable[Trace]) -> Iterator[str]:
    trace = join(pieces)
    yield f'{{"ticks": {trace.ticks}, "signals": {{'
    for k, (name, values) in enumerate(trace.flat().items()):
        yield f"{', ' * (k > 0)}{json.dumps(name)}: {json.dumps(values.tolist())}"
    yield "}}\n"
