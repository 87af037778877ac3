"""The commands that store patterns in a memory."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from mpsim import models
from mpsim.circuit import exact
from mpsim.cli.commands.train.common import Epochs, Rate, Training, print_notes
from mpsim.cli.options import common as options
from mpsim.cli.output.console import FAILED, note, say, width
from mpsim.cli.output.progress import progress
from mpsim.errors import counted
from mpsim.views.plots.patterns import side_by_side

_MOST_PICTURES = 12

_DATA = "The patterns: a table, text art, an IDX file or a folder of images."
_Data = Annotated[Path, typer.Argument(metavar="DATA", help=_DATA)]
_OptionalData = Annotated[Path | None, typer.Argument(metavar="DATA", help=_DATA)]
_Weights = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="Use this square matrix instead of a rule. Row i leads into cell i."
    ),
]
_Thresholds = Annotated[
    str | None,
    typer.Option(
        metavar="T,T|FILE", help="With --weights: one threshold for all cells, or one for each."
    ),
]
_Gamma = Annotated[
    float | None,
    typer.Option(help="Multiply the weights by this. Default: 1 for hebb, 10 for ridge."),
]
_Rule = typer.Option(help="The learning rule.")
_HopfieldRule = typer.Option(help="The learning rule. Default: projection.")
_Order = typer.Option(help="The order in which the cells are updated; sync updates all at once.")
_Amplitude = typer.Option(help="The size that cd gives to the cells' values. Default: 2.")
_Steps = typer.Option(metavar="K", help="The steps that cd takes from each pattern. Default: 1.")


@dataclass(frozen=True, kw_only=True)
class Memorising(Training):
    data: _Data
    first: options.First = None
    threshold: options.Threshold = None

    def run(self, model: str, **settings: Any) -> None:
        with progress("training") as report:
            found = models.train_memory(model, **vars(self), **settings, progress=report)
        if found.patterns is None:
            cells, fibers = found.circuit.cell_count, found.circuit.fiber_count
            say(f"{found.path}: {counted(cells, 'cell')} and {counted(fibers, 'fiber')}")
        elif not found.failure:
            size = counted(found.patterns.values.shape[1], "cell")
            say(*_preview(found.patterns), f"{found.path}: {size} a pattern; {found.assessment}")
        print_notes(found.notes, found.warnings)
        if found.failure:
            note(found.failure)
            raise typer.Exit(FAILED)


@dataclass(frozen=True, kw_only=True)
class MemorisingOrGiven(Memorising):
    data: _OptionalData = None  # type: ignore[assignment]


def _preview(patterns: models.Patterns) -> Iterator[str]:
    if len(patterns.shape) == 2 and patterns.shape[1] <= width():
        shown = patterns.values[:_MOST_PICTURES].reshape(-1, *patterns.shape)
        yield from side_by_side([(patterns.label(k), p) for k, p in enumerate(shown)], width())
        if len(shown) < len(patterns):
            yield f"and {len(patterns) - len(shown):,} more"


def hamming(job: Memorising) -> None:
    """Store patterns in a Hamming net, which finds the stored pattern nearest to a probe.

    mpsim train hamming demo/models/letters.txt -o letters.mp
    """
    job.run("hamming")


def hopfield(
    job: MemorisingOrGiven,
    rule: Annotated[Literal["projection", "ridge", "hebb", "storkey"] | None, _HopfieldRule] = None,
    order: Annotated[Literal["sequential", "random", "sync"], _Order] = "sequential",
    weights: _Weights = None,
    thresholds: _Thresholds = None,
) -> None:
    """Store patterns in a Hopfield net, whose cells are +1 or -1.

    With --weights, the net gets these weights, and the patterns may be left out.

    mpsim train hopfield demo/models/letters.txt -o letters.mp --rule hebb
    """
    given: object = thresholds
    if thresholds and exact.DECIMAL.fullmatch(re.split("[,/]", thresholds)[0].strip()):
        given = options.numbers("--thresholds", thresholds)
    job.run("hopfield", rule=rule, order=order, weights=weights, thresholds=given)


def bgn(
    job: Memorising,
    rule: Annotated[Literal["cd", "ridge", "hebb"], _Rule] = "cd",
    gamma: _Gamma = None,
    amplitude: Annotated[float | None, _Amplitude] = None,
    steps: Annotated[int | None, _Steps] = None,
    epochs: Epochs = None,
    rate: Rate = None,
) -> None:
    """Store patterns in a bistable gradient network, whose cells have real values.

    The default rule, cd, is contrastive divergence.

    mpsim train bgn demo/models/letters.txt -o bistable.mp
    """
    job.run(
        "bgn", rule=rule, gamma=gamma, amplitude=amplitude, steps=steps, epochs=epochs, rate=rate
    )
