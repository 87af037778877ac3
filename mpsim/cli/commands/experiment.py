"""The experiment command."""

from pathlib import Path
from typing import Annotated

import typer

from mpsim import experiments
from mpsim.cli.options import common as options
from mpsim.cli.output.console import say


def experiment(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="The experiment to run.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o", "--output", metavar="OUT.png", help="Save the picture that `mnist` draws."
        ),
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Read the MNIST digits from this file.")
    ] = None,
    seed: options.Seed = 0,
) -> None:
    """Repeat an experiment from the textbook chapter or the paper.

    Without a name, this lists the experiments.

    mpsim experiment
    mpsim experiment rotation
    """
    if name is None:
        say(*(f"{key:12} {text}" for key, text in experiments.descriptions().items()))
    else:
        say(*experiments.run(name, seed=seed, data=data, output=output).split("\n"))
