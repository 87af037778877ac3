"""The experiment command."""

from pathlib import Path
from typing import Annotated, Literal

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
    size: Annotated[
        int | None, typer.Option(metavar="N", help="The cells of `capacity`. Default: 500.")
    ] = None,
    rule: Annotated[
        Literal["hebb", "storkey", "projection", "ridge"] | None,
        typer.Option(help="The learning rule of `capacity`. Default: hebb."),
    ] = None,
    temperature: options.Temperature = None,
    loads: Annotated[
        str | None,
        typer.Option(metavar="L,L", help="The numbers of patterns per cell that `capacity` tries."),
    ] = None,
    seed: options.Seed = 0,
) -> None:
    """Repeat an experiment from the textbook chapter or the paper.

    Without a name, this lists the experiments.

    mpsim experiment
    mpsim experiment rotation
    mpsim experiment capacity --size 100 --rule storkey
    """
    if name is None:
        say(*(f"{key:12} {text}" for key, text in experiments.descriptions().items()))
    else:
        shares = None if loads is None else list(map(float, options.numbers("--loads", loads)))
        report = experiments.run(
            name,
            seed=seed,
            data=data,
            output=output,
            size=size,
            rule=rule,
            temperature=temperature,
            loads=shares,
        )
        say(*report.split("\n"))
