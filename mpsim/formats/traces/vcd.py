"""A trace as a value change dump, for GTKWave and Surfer. A tick is one nanosecond."""

import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import Any

import numpy as np
from vcd import VCDWriter

from mpsim.circuit.exact import Array
from mpsim.circuit.names import flat_names, fresh
from mpsim.signals.stimulus import number_of
from mpsim.signals.trace import Columns, Trace

_PLAIN = re.compile(r"[A-Za-z_][A-Za-z0-9_]*(\[[0-9]+\])*")


def vcd_pieces(pieces: Iterable[Trace], top: str) -> Iterator[str]:
    text = io.StringIO()
    writer, variables, before, end = VCDWriter(text, "1 ns", date=""), [], None, 0
    for trace in pieces:
        if before is None:
            variables = list(_declare(writer, trace.columns, _escaped(top)))
            before = np.full((1, trace.table.shape[1]), np.nan)
        if not trace.ticks:
            continue
        owner = np.repeat(np.arange(len(variables)), [size for _, _, size in variables])
        rows, columns = np.nonzero(trace.table != np.vstack([before, trace.table[:-1]]))
        for row, k in dict.fromkeys(zip(rows.tolist(), owner[columns].tolist(), strict=True)):
            variable, first, size = variables[k]
            value = _value(variable, trace.table[row, first : first + size])
            writer.change(variable, trace.first + row, value)
        before, end = trace.table[-1:], trace.first + trace.ticks
        yield _drained(text)
    writer.close(end)
    yield _drained(text)


def _drained(text: io.StringIO) -> str:
    written = text.getvalue()
    text.seek(0)
    text.truncate()
    return written


def _value(variable: Any, values: Array) -> int | float:
    if variable.type.value == "real":
        return float(values[0])
    if values.size == 1:
        return int(values[0])
    return number_of(values)


def _declare(writer: VCDWriter, columns: Columns, top: str) -> Iterator[tuple[Any, int, int]]:
    """A variable, its first column and its width. A row of bits is one vector."""
    found = []
    for name, (first, shape) in columns.names.entries.items():
        if len(shape) == 1 and shape[0] > 1 and columns.is_bit[first : first + shape[0]].all():
            found.append((name, first, shape[0]))
        else:
            found += [(flat, k, 1) for k, flat in enumerate(flat_names(name, shape), first)]
    paths = _paths([name for name, _, _ in found])
    for name, first, size in found:
        *scope, leaf = paths[name]
        if columns.is_graded[first]:
            kind, width = "real", 64
        else:
            kind, width = ("wire", size) if columns.is_bit[first] else ("integer", 32)
        yield writer.register_var([top, *scope], leaf, kind, width), first, size


def _paths(names: list[str]) -> dict[str, list[str]]:
    """Scopes, then a leaf. A name that has to be changed never becomes one that need not."""
    split = {name: name.split(".") for name in names}
    paths = {name: steps for name, steps in split.items() if all(map(_PLAIN.fullmatch, steps))}
    taken: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for steps in paths.values():
        for k, step in enumerate(steps):
            taken[tuple(steps[:k])] |= {step, step.partition("[")[0]}
    for name, steps in split.items():
        if name not in paths:
            scope = tuple(takewhile(_PLAIN.fullmatch, steps[:-1]))
            leaf = fresh(_escaped(".".join(steps[len(scope) :])), taken[scope])
            taken[scope].add(leaf)
            paths[name] = [*scope, leaf]
    return paths


def _escaped(name: str) -> str:
    """VCD parts words at blanks, and gives `$`, `.` and brackets meanings of their own."""
    text = "".join(c if c.isascii() else f"u{ord(c):04x}" for c in name)
    text = re.sub("[^A-Za-z0-9_]", "_", text)
    return text if _PLAIN.fullmatch(text) else f"_{text}"
