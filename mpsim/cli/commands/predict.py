"""The predict command."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from mpsim import models
from mpsim.cli.commands.train.common import SkipIncomplete, print_notes
from mpsim.cli.options import common as options
from mpsim.cli.options.loading import NetLoading
from mpsim.cli.output.console import emit, say
from mpsim.errors import Place, located
from mpsim.models.training import left_out_notes
from mpsim.views.plots.patterns import table


def predict(
    net: options.Net,
    data: Annotated[
        Path, typer.Argument(metavar="DATA", help="A file of samples, with or without targets.")
    ],
    format: Annotated[
        Literal["text", "csv", "json"], typer.Option(help="How to print the answers.")
    ] = "text",
    engine: options.Engine = "auto",
    skip_incomplete: SkipIncomplete = False,
    *,
    loading: NetLoading,
) -> None:
    """Run a trained feed-forward net on each row of a table.

    If the table also has the targets, the net's accuracy or error is printed too.
    The example uses the net from the example of `mpsim train mlp`.

    mpsim predict xor.mp demo/models/xor.csv
    """
    circuit = loading.circuit(net)
    with located(Place(str(net))):
        found = models.predict(circuit, data, engine=engine, skip_incomplete=skip_incomplete)
    print_notes(left_out_notes(found.skipped))
    if format != "text":
        emit([found.to_json(), "\n"] if format == "json" else [found.to_csv()])
    else:
        say(*(", ".join(map(_shown, row)) for row in found.rows))
        if found.confusion:
            header = ["true \\ predicted", *next(iter(found.confusion.values()))]
            counts = ([truth, *row.values()] for truth, row in found.confusion.items())
            say("", *table([header, *counts]))
        if found.score:
            say(found.score)


def _shown(value: object) -> str:
    return f"{value:.8g}" if isinstance(value, float) else str(value)
