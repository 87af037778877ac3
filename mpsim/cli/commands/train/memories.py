"""The commands that store patterns in a memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from mpsim import models
from mpsim.cli.commands.train.common import Epochs, Rate, Training, print_notes
from mpsim.cli.options import common as options
from mpsim.cli.output.console import FAILED, note, say, width
from mpsim.cli.output.progress import progress
from mpsim.errors import counted
from mpsim.views.plots.patterns import side_by_side

_MOST_PICTURES = 12

_Data = Annotated[
    Path,
    typer.Argument(
        metavar="DATA", help="The patterns: a table, text art, an IDX file or a folder of images."
    ),
]
_Gamma = Annotated[
    float | None,
    typer.Option(help="Multiply the weights by this. Default: 1 for hebb, 10 for ridge."),
]
_Rule = typer.Option(help="The learning rule.")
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
        if not found.failure:
            size = counted(found.patterns.values.shape[1], "cell")
            say(*_preview(found.patterns), f"{found.path}: {size} a pattern; {found.assessment}")
        print_notes(found.notes, found.warnings)
        if found.failure:
            note(found.failure)
            raise typer.Exit(FAILED)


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
    job: Memorising,
    rule: Annotated[Literal["projection", "ridge", "hebb"], _Rule] = "projection",
    order: Annotated[Literal["sequential", "random", "sync"], _Order] = "sequential",
) -> None:
    """Store patterns in a Hopfield net, whose cells are +1 or -1.

    mpsim train hopfield demo/models/letters.txt -o letters.mp --rule hebb
    """
    job.run("hopfield", rule=rule, order=order)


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

    mpsim train bgn demo/models/letters.txt -o letters.mp
    """
    job.run(
        "bgn", rule=rule, gamma=gamma, amplitude=amplitude, steps=steps, epochs=epochs, rate=rate
    )
