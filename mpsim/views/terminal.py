"""A trace as text: a waveform that fits the window, or a grid that shows arrays as pictures."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.names import flat_names, picture_shape
from mpsim.errors import option
from mpsim.signals.trace import Trace, join

RowKind = Literal["bit", "number", "sign", "graded"]

_WIDEST_NUMBER = 64  # bits; a longer array gets a row for each element
_STRETCH = 10_000  # ticks that are formatted at a time
_END_TICKS = 200  # shown at each end of a shortened waveform
_SPELLINGS: dict[str, Callable[[Any], str]] = {"bit": lambda v: "▁▇"[int(v)], "number": str}
_SHADES = " ░▒▓█"


def waveform(trace: Trace, width: int = 100) -> str:
    """One row for each signal, wrapped at `width` columns. An array of bits shows as a number."""
    from rich.cells import cell_len

    rows = list(_texts(trace))
    margin = max(cell_len(name) for name in ["tick", *(name for name, _, _ in rows)]) + 2
    texts = [cells for _, cells, is_bit in rows if not is_bit]
    column = max((len(cell) + 1 for cells in texts for cell in set(cells)), default=2)
    if margin + 3 * trace.ticks <= width:
        column = max(column, 3)
    label = len(str(trace.first + max(trace.ticks - 1, 0))) + 1
    every = next(step for step in (1, 2, 5, 10, 20) if step * column >= label)
    band = max((width - margin) // column // every, 1) * every

    bands = []
    for start in range(0, max(trace.ticks, 1), band):
        ticks = range(trace.first + start, trace.first + min(start + band, trace.ticks), every)
        lines = [("tick", "".join(str(tick).ljust(every * column) for tick in ticks))]
        for name, cells, is_bit in rows:
            shown = cells[start : start + band]
            lines.append((name, "".join(c * column if is_bit else c.ljust(column) for c in shown)))
        padded = (name + " " * (margin - cell_len(name)) + text for name, text in lines)
        bands.append("".join(line.rstrip() + "\n" for line in padded))
    return "\n".join(bands)


def waveforms(pieces: Iterable[Trace], width: int) -> Iterator[str]:
    """The waveform of a run of any length, formatted piece by piece."""
    held: list[Trace] = []
    for piece in pieces:
        held.append(piece)
        while held and held[-1].first + held[-1].ticks - held[0].first > _STRETCH:
            trace = join(held) if held[1:] else held[0]
            yield waveform(trace.between(trace.first, trace.first + _STRETCH), width) + "\n"
            held = [trace.between(trace.first + _STRETCH, trace.first + trace.ticks)]
    yield waveform(join(held), width)


def shortened_waveform(pieces: Iterable[Trace], width: int) -> Iterator[str]:
    """The waveform of a run. Of a long run, only the start and the end are shown."""
    head, tail, ticks = None, None, _END_TICKS
    for piece in pieces:
        if head is None or tail is None or head.ticks < 5 * ticks:
            head = tail = join([head, piece]) if head is not None else piece
        else:
            tail = join([tail.between(piece.first - ticks, piece.first), piece])
    assert head is not None
    assert tail is not None
    end = tail.first + tail.ticks
    if end - head.first <= 5 * ticks:
        yield waveform(head, width)
        return
    yield waveform(head.between(head.first, head.first + ticks), width)
    hidden = end - head.first - 2 * ticks
    hint = f"{option('format', 'wave')} shows them all"
    yield f"\n... {hidden:,} ticks are not shown; {hint} ...\n\n"
    yield waveform(tail.between(end - ticks, end), width)


def rows_of(trace: Trace) -> Iterator[tuple[str, Array, RowKind]]:
    """The rows of a waveform. An array of bits is one number, with element 0 as its lowest bit."""
    columns = trace.columns
    for name in columns.names:
        own, values = columns.names.numbers(name), trace[name]
        if own.ndim == 1 and columns.is_bit[own].all() and 1 < own.size <= _WIDEST_NUMBER:
            places = 2 ** np.arange(own.size, dtype=np.uint64)
            yield name, values.astype(np.uint64) @ places, "number"
            continue
        table = values.reshape(trace.ticks, own.size).T
        for flat, row, k in zip(flat_names(name, own.shape), table, own.flat, strict=True):
            if columns.is_bit[k]:
                yield flat, row, "bit"
            else:
                yield flat, row, "graded" if columns.is_graded[k] else "sign"


def _texts(trace: Trace) -> Iterator[tuple[str, list[str], bool]]:
    for name, values, kind in rows_of(trace):
        yield name, list(map(_SPELLINGS.get(kind, "{:.4g}".format), values.tolist())), kind == "bit"


def grid(pieces: Iterable[Trace]) -> Iterator[str]:
    """For each tick, a line with the single values and a picture of each two-dimensional array."""
    for trace in pieces:
        signals, shape = dict(trace), trace.columns.picture_shape
        if "x" in signals and signals["x"].ndim == 2:
            flat = signals["x"]
            signals["x"] = flat.reshape(trace.ticks, *picture_shape(shape, flat.shape[1]))
        for row in range(trace.ticks):
            plain = [f"{name} = {_values(v[row])}" for name, v in signals.items() if v.ndim < 3]
            lines = ["  ".join([f"tick {trace.first + row}", *plain])]
            for name, values in signals.items():
                if values.ndim >= 3:
                    lines += [name, *picture(values[row].reshape(-1, values.shape[-1]))]
            yield "\n".join(lines) + ("\n\n" if len(lines) > 1 else "\n")


def _values(values: Array) -> str:
    text = " ".join(f"{value:.4g}" for value in values.ravel().tolist())
    return f"[{text}]" if values.ndim else text


def picture(values: Array) -> list[str]:
    """Shades values from 0 to 1, with two characters for each cell so that it looks square."""
    shades = np.ceil(np.clip(values, 0, 1) * (len(_SHADES) - 1)).astype(int)
    marks = [" ·", *(2 * shade for shade in _SHADES[1:])]
    return ["".join(marks[shade] for shade in row) for row in shades.tolist()]
