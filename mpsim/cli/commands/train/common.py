"""The options and the printing that the commands for models share."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from mpsim.cli.options import common as options
from mpsim.cli.output.console import note

Rate = Annotated[float | None, typer.Option(metavar="ETA", help="The learning rate.")]
Epochs = Annotated[
    int | None, typer.Option(metavar="N", help="Stop after this many passes over the data.")
]
SkipIncomplete = Annotated[
    bool, typer.Option("--skip-incomplete", help="Leave out the rows that have a missing value.")
]
_Net = Annotated[
    Path,
    typer.Option("-o", "--output", metavar="NET.mp", help="Write the trained net to this file."),
]


def print_notes(notes: Sequence[str], warnings: Sequence[str] = ()) -> None:
    for line in (*notes, *(f"warning: {warning}" for warning in warnings)):
        note(line)


@dataclass(frozen=True, kw_only=True)
class Training:
    output: _Net
    plot: options.Plot = None
    seed: options.Seed = 0
    skip_incomplete: SkipIncomplete = False
