"""The compile command."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import Annotated

import typer

import mpsim
from mpsim.cli.options import common as options
from mpsim.cli.options.loading import Loading
from mpsim.cli.output.console import emit, note
from mpsim.cli.output.progress import steps
from mpsim.errors import counted
from mpsim.formats.catalogue import format_to_write
from mpsim.support.files import refuse_overwrite

_option = partial(typer.Option, rich_help_panel="The net of a function")

_Smallest = Annotated[
    bool, typer.Option("--smallest", help="Search for the fewest cells, by default for 60 s.")
]
_Lag = Annotated[
    int | None, _option(metavar="N", help="Answer after N ticks. By default, the lag is chosen.")
]
_Unit = Annotated[
    bool, _option("--unit", help="Use only fibers of weight 1 and vetoes, all with delay 1.")
]
_MaxWeight = Annotated[int | None, _option(metavar="N", help="Use only weights from -N to N.")]
_Timeout = Annotated[
    float | None, _option(metavar="S", help="After S seconds, take the best net found so far.")
]


@dataclass(frozen=True)
class Compiling:
    lag: _Lag = None
    unit: _Unit = False
    max_weight: _MaxWeight = None
    timeout: _Timeout = None
    minimize: options.Minimize = False
    hold: options.Hold = False


def compile_design(
    file: options.FileOrRegex = None,
    output: options.Source = None,
    regex: options.Regex = None,
    alphabet: options.Alphabet = None,
    smallest: _Smallest = False,
    *,
    compiling: Compiling,
    loading: Loading,
) -> None:
    """Build a McCulloch-Pitts net from a function, a machine or a regular expression.

    The net of a function takes a new input at every tick, and is proved before it is written. A
    circuit without loops stands for the function that it computes.

    mpsim compile demo/logic/xor.csv
    mpsim compile demo/machines/trailing_edge.mp -o net.mp
    mpsim compile demo/machines/half.mp --smallest --lag 1
    mpsim compile --regex '[ab]*abb' --minimize
    """
    design = loading.design(file, regex, alphabet)
    if output is not None:  # a wrong name is reported before the long work
        format_to_write(output)
        refuse_overwrite(output)
    is_function = not isinstance(design, mpsim.Machine)
    if is_function and (proof := mpsim.why_not_threshold(design)):
        _notes(proof.summary())
    with steps() as progress:
        given = asdict(compiling)
        found = mpsim.smallest_net(design, progress=progress, **given) if smallest else None
        net = found.circuit if found else mpsim.compile(design, progress=progress, **given)
    if output is None:
        emit([mpsim.to_source(net)])
    else:
        mpsim.save(net, output)
    if found:
        _notes(found.summary())
    elif is_function:
        note(f"{counted(net.cell_count, 'cell')} at lag {net.meta['lag']}, proved on every input")


def _notes(text: str) -> None:
    for line in text.split("\n"):
        note(line)
