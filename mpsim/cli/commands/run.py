"""The run command."""

from collections import deque
from pathlib import Path
from typing import Annotated

import typer

import mpsim
from mpsim.cli.options import common as options
from mpsim.cli.options.driving import Driving
from mpsim.cli.options.loading import Loading
from mpsim.cli.output.console import UNDECIDED, note, width
from mpsim.cli.output.progress import progress
from mpsim.errors import counted
from mpsim.simulation.runs import SETTLED
from mpsim.views.trace_formats import FORMATS, trace_format

_Ticks = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        help="Run N ticks. By default, the run ends when the last input has reached the outputs.",
    ),
]
_Until = Annotated[
    str | None,
    typer.Option(
        metavar="SIGNAL|settled",
        help="Stop when this signal fires or, with `settled`, when nothing can change any more.",
    ),
]
_Watch = Annotated[
    list[str] | None,
    typer.Option(metavar="A,stage*", help="Also record these signals. A * matches any text."),
]
_Format = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help=f"One of {', '.join(FORMATS)}. By default, the extension of OUT chooses the format.",
    ),
]
_Output = Annotated[
    Path | None,
    typer.Option(
        "-o",
        "--output",
        metavar="OUT",
        help="Write the trace to a file: .txt, .csv, .json, .vcd, .svg, .png or .pdf.",
    ),
]


def run(
    file: options.FileOrRegex = None,
    ticks: _Ticks = None,
    until: _Until = None,
    watch: _Watch = None,
    format: _Format = None,
    output: _Output = None,
    engine: options.Engine = "auto",
    *,
    driving: Driving,
    loading: Loading,
    regex: options.Regex = None,
    alphabet: options.Alphabet = None,
    hold: options.Hold = False,
) -> None:
    """Simulate a circuit or a machine, and show its signals tick by tick.

    mpsim run demo/basics/scaler.mp -i s=1101111
    mpsim run demo/machines/ends_in_abb.mp --word aabb -o trace.csv
    """
    is_picture = trace_format(output, format).text is None
    design = loading.design(file, regex, alphabet)
    design = mpsim.compile(design, hold=True) if hold else design
    given = driving.keywords
    given.update(ticks=ticks, watch=watch, until=until, engine=engine)
    last: deque[mpsim.Trace] = deque(maxlen=1)

    def remember(piece: mpsim.Trace) -> mpsim.Trace:
        last.append(piece)
        return piece

    with progress("ticks") as report:
        if is_picture:  # `run` refuses a trace that cannot fit in memory before it simulates it
            mpsim.write_trace(remember(mpsim.run(design, report=report, **given)), output, format)
        else:
            pieces = map(remember, mpsim.stream(design, report=report, **given))
            mpsim.write_trace(pieces, output, format, width=width())
    if until is not None and not last[0].stopped:
        what = "the circuit has not settled" if until == SETTLED else f"`{until}` has not fired"
        note(f"{what} after {counted(last[0].first + last[0].ticks, 'tick')}")
        raise typer.Exit(UNDECIDED)
