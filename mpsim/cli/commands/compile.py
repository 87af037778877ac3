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
    *,
    compiling: Compiling,
    loading: Loading,
) -> None:
    """Build a McCulloch-Pitts net from a function, a machine or a regular expression.

    The net of a function takes a new input at every tick, and is proved before it is written. A
    circuit without loops stands for the function that it computes.

    mpsim compile demo/logic/xor.csv
    mpsim compile demo/machines/trailing_edge.mp -o net.mp
    mpsim compile --regex '[ab]*abb' --minimize
    """
    design = loading.design(file, regex, alphabet)
    if output is not None:  # a wrong name is reported before the long work
        format_to_write(output)
        refuse_overwrite(output)
    with steps() as progress:
        net = mpsim.compile(design, progress=progress, **asdict(compiling))
    if output is None:
        emit([mpsim.to_source(net)])
    else:
        mpsim.save(net, output)
    if not isinstance(design, mpsim.Machine):
        note(f"{counted(net.cell_count, 'cell')} at lag {net.meta['lag']}, proved on every input")
