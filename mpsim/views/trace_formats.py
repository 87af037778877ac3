"""The formats in which a trace can be written. To add one, add a row to `FORMATS`."""

import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mpsim.errors import MpsimError, unknown
from mpsim.formats.traces.text import csv_pieces, json_pieces
from mpsim.signals.trace import Trace, join
from mpsim.support.files import PathLike, accessing, replacing
from mpsim.views import PICTURES, terminal

if TYPE_CHECKING:
    from mpsim.views.output import Style


class TraceFormat(NamedTuple):
    # Turns the pieces of a trace into pieces of text, given the width of a line.
    text: Callable[[Iterable[Trace], int], Iterator[str]] | None
    suffix: str | None = None
    picture: "Style | None" = None


def _vcd(pieces: Iterable[Trace], width: int) -> Iterator[str]:
    from mpsim.formats.traces.vcd import vcd_pieces

    first = next(rest := iter(pieces))
    return vcd_pieces(chain([first], rest), first.columns.circuit)


FORMATS = {
    "wave": TraceFormat(terminal.waveforms, ".txt", picture="wave"),
    "grid": TraceFormat(lambda pieces, width: terminal.grid(pieces)),
    "raster": TraceFormat(None, picture="raster"),
    "csv": TraceFormat(lambda pieces, width: csv_pieces(pieces), ".csv"),
    "json": TraceFormat(lambda pieces, width: json_pieces(pieces), ".json"),
    "vcd": TraceFormat(_vcd, ".vcd"),
}


def trace_format(path: Path | None, name: str | None) -> TraceFormat:
    """The format to use for a file, or for standard output. Its `text` is None for a picture."""
    if name is not None and name not in FORMATS:
        raise unknown("trace format", name, FORMATS)
    if path is not None and path.suffix.lower() in PICTURES:
        if name and not FORMATS[name].picture:
            raise MpsimError(f"a picture is a `wave` or a `raster`, not `{name}`")
        return TraceFormat(None, picture=FORMATS[name].picture if name else None)
    if name is not None:
        if FORMATS[name].text is None:
            raise MpsimError(f"a {name} needs a file whose name ends in .svg, .png or .pdf")
        return FORMATS[name]
    if path is None:
        return TraceFormat(terminal.shortened_waveform)
    by_suffix = {format.suffix: format for format in FORMATS.values() if format.suffix}
    if path.suffix.lower() not in by_suffix:
        raise unknown("trace format", path.suffix, [*by_suffix, *PICTURES])
    return by_suffix[path.suffix.lower()]


def write_trace(
    trace: Trace | Iterable[Trace],
    path: PathLike | None = None,
    format: str | None = None,
    *,
    width: int = 100,
) -> None:
    """Writes a trace to a file, or prints it.

    For example, `write_trace(stream(circuit, ticks=10**8), "run.csv")` writes each piece as soon as
    it has been simulated, so the run needs little memory. Only a picture needs the whole trace.

    Args:
        trace: A trace from `run`, or the pieces of one from `stream`.
        path: The file to write. Its extension chooses the format: `.txt`, `.csv`, `.json`, `.vcd`,
            or `.svg`, `.png` or `.pdf` for a picture. Without a path, the trace is printed.
        format: `"wave"`, `"grid"`, `"csv"`, `"json"` or `"vcd"`, or for a picture `"wave"` or
            `"raster"`. With neither a path nor a format, a waveform is printed, and only the start
            and the end of a run of more than 1,000 ticks.
        width: The number of characters in a line of a waveform.

    Raises:
        MpsimError: The format is unknown or does not fit the file, the trace is of a batch, or the
            file cannot be written. An existing file is then left as it was.
    """
    path = None if path is None else Path(path)
    chosen = trace_format(path, format)
    if chosen.text is None:
        from mpsim.views.output import plot

        assert path is not None
        plot(trace if isinstance(trace, Trace) else join(_pieces(trace)), path, chosen.picture)
    elif path is None:
        with accessing("standard output", "write"):
            sys.stdout.writelines(chosen.text(_pieces(trace), width))
            sys.stdout.flush()
    else:
        with replacing(path) as file:
            file.writelines(text.encode() for text in chosen.text(_pieces(trace), width))


def _pieces(trace: Trace | Iterable[Trace]) -> Iterator[Trace]:
    rest = iter([trace] if isinstance(trace, Trace) else trace)
    if (first := next(rest, None)) is None:
        raise MpsimError("the trace has no pieces", hint="a stream can be read only once")
    if first.table.ndim == 3:
        raise MpsimError("cannot write the trace of a batch", hint="use its `to_pandas` method")
    return chain([first], rest)
