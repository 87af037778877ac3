"""The run command."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from pathlib import Path
from typing import Annotated, Literal

import typer

import mpsim
from mpsim.circuit import structure
from mpsim.circuit.netlist import Netlist
from mpsim.cli.options import common as options
from mpsim.cli.options.driving import Driving
from mpsim.cli.options.loading import Loading
from mpsim.cli.output.console import UNDECIDED, emit, note, width
from mpsim.cli.output.progress import progress
from mpsim.designs import as_circuit, as_machine
from mpsim.errors import MpsimError, counted, unknown
from mpsim.formats.traces import text as traces
from mpsim.machines.canonical import LAG
from mpsim.signals.trace import Trace, join
from mpsim.simulation.runs import SETTLED
from mpsim.simulation.simulator import MAX_TICKS
from mpsim.views import PICTURES

Format = Literal["wave", "grid", "raster", "csv", "json", "vcd"]

_EXTENSIONS: dict[str, Format] = {".csv": "csv", ".json": "json", ".txt": "wave", ".vcd": "vcd"}
_GLANCE = 200  # ticks at each end of a long waveform that nobody asked for in full


def run(
    file: options.FileOrRegex = None,
    ticks: Annotated[
        int | None,
        typer.Option(metavar="N", help="Run ticks 0 to N - 1. Default: stimulus plus latency."),
    ] = None,
    until: Annotated[
        str | None,
        typer.Option(metavar="SIGNAL|settled", help="Stop when it fires, or nothing can change."),
    ] = None,
    watch: Annotated[
        list[str] | None,
        typer.Option(metavar="A,stage*", help="Also record these signals; '*' is all."),
    ] = None,
    format: Annotated[
        Format | None, typer.Option(help="Default: wave, or by OUT's extension.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="OUT", help="Write the trace here.")
    ] = None,
    regex: options.Regex = None,
    alphabet: options.Alphabet = None,
    hold: options.Hold = False,
    engine: options.Engine = "auto",
    *,
    driving: Driving,
    loading: Loading,
) -> None:
    """Simulate a circuit or a machine, and print a waveform or write a trace."""
    is_picture = output is not None and output.suffix.lower() in PICTURES
    if format == "raster" and not is_picture:
        raise MpsimError("a raster needs -o with .svg, .png or .pdf")
    if is_picture and format not in (None, "wave", "raster"):
        raise MpsimError(f"a picture is a `wave` or a `raster`, not `{format}`")
    if output is not None and not is_picture:
        format = format or _format_of(output)
    design = loading.design(file, regex, alphabet)
    if hold:
        design = mpsim.canonical_net(as_machine(design), hold=True)
    circuit = as_circuit(design)
    simulator, given = driving.applied_to(circuit, engine)
    if ticks is None and until is None:
        ticks = _default_ticks(circuit, simulator.netlist, given)

    watched = [*circuit.inputs, *_watched(simulator.netlist, watch)]
    last: deque[Trace] = deque(maxlen=1)
    with progress("ticks") as report:
        total = MAX_TICKS if ticks is None else ticks
        stream = simulator.stream(given, ticks, watched, until)
        pieces = _followed(stream, last, lambda done: report(done, total))
        if output is not None and is_picture:
            trace = join(pieces, 0 if until else total)
            mpsim.plot(trace, output, format and ("wave" if format == "wave" else "raster"))
        else:
            emit(_text(pieces, format, circuit), output)
    if until is not None and not last[0].stopped:
        what = "the circuit has not settled" if until == SETTLED else f"`{until}` has not fired"
        note(f"{what} after {counted(simulator.tick, 'tick')}")
        raise typer.Exit(UNDECIDED)


def _default_ticks(circuit: mpsim.Circuit, netlist: Netlist, given: dict[str, object]) -> int:
    lengths = [len(values) for values in given.values() if isinstance(values, Sized)]
    if not lengths:
        raise MpsimError("nothing says when this run ends", hint="give --ticks or --until")
    # A machine's answers come `lag` ticks late even if they do not depend on its inputs.
    lag = LAG if circuit.meta.get("lag") == LAG else 0
    return max(lengths) + max(structure.latency(netlist), lag)


def _watched(netlist: Netlist, given: list[str] | None) -> list[str]:
    names: list[str] = []
    for text in given or ():
        is_one = netlist.directory.get(text) is not None
        names += [text] if is_one else filter(None, map(str.strip, text.split(",")))
    return names


def _format_of(output: Path) -> Format:
    if output.suffix.lower() not in _EXTENSIONS:
        raise unknown("trace format", output.suffix, [*_EXTENSIONS, *PICTURES])
    return _EXTENSIONS[output.suffix.lower()]


def _followed(
    pieces: Iterable[Trace], last: deque[Trace], report: Callable[[int], None]
) -> Iterator[Trace]:
    for piece in pieces:
        last.append(piece)
        report(piece.first + piece.ticks)
        yield piece


def _text(pieces: Iterable[Trace], format: Format | None, circuit: mpsim.Circuit) -> Iterator[str]:
    if format in ("csv", "json"):
        yield from traces.csv_pieces(pieces) if format == "csv" else traces.json_pieces(pieces)
        return
    if format == "vcd":
        from mpsim.formats.traces.vcd import vcd_pieces

        yield from vcd_pieces(pieces, circuit.name)
        return
    from mpsim.views import terminal

    if format == "grid":
        yield from terminal.grid(pieces, circuit.meta.get("shape"))
    elif format == "wave":
        yield from terminal.waveforms(pieces, width())
    else:
        yield from terminal.glance(pieces, _GLANCE, width())
