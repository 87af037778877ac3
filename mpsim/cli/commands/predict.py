"""The predict command."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from mpsim import models
from mpsim.cli.commands.train.saving import SkipIncomplete, note_skipped
from mpsim.cli.options import common as options
from mpsim.cli.options.loading import NetLoading
from mpsim.cli.output.console import emit, say
from mpsim.errors import Place, counted, located, percent
from mpsim.formats.traces.text import csv_fields
from mpsim.views.plots.patterns import table


def predict(
    net: options.Net,
    data: Annotated[Path, typer.Argument(metavar="DATA", help="Samples, with or without targets.")],
    format: Literal["text", "csv", "json"] = "text",
    engine: options.Engine = "auto",
    skip_incomplete: SkipIncomplete = False,
    *,
    loading: NetLoading,
) -> None:
    """Run a feed-forward net on each row, and score it if the rows have targets."""
    circuit = loading.circuit(net)
    with located(Place(str(net))):
        samples = models.read_for(circuit, data, skip_incomplete=skip_incomplete)
        found = models.predict(circuit, samples, engine=engine)
    note_skipped(samples.skipped)
    rows = [answer if isinstance(answer, list) else [answer] for answer in found.predictions]
    if format == "json":
        fields = {key: value for key, value in vars(found).items() if value is not None}
        emit([json.dumps(fields | {"outputs": found.outputs.tolist()}), "\n"])
    elif format == "csv":
        titles = circuit.meta.get("targets")
        if not isinstance(titles, list) or len(titles) != len(rows[0]):
            # Of several one-hot columns, only one is the answer.
            titles = ["class"] if titles else [f"y[{k}]" for k in range(len(rows[0]))]
        emit([csv_fields([titles, *rows])])
    else:
        say(*(", ".join(map(_shown, row)) for row in rows))
        if found.confusion:
            header = ["true \\ predicted", *next(iter(found.confusion.values()))]
            counts = ([truth, *row.values()] for truth, row in found.confusion.items())
            say("", *table([header, *counts]))
        if found.confusion or found.error is not None:
            say(score_of(found))


def _shown(value: object) -> str:
    return f"{value:.8g}" if isinstance(value, float) else str(value)


def score_of(found: models.Prediction) -> str:
    count = len(found.predictions)
    if found.accuracy is None:
        return f"mean squared error {found.error:.4g} on {counted(count, 'sample')}"
    right = round(found.accuracy * count)
    return f"accuracy {percent(right, count, 1)} ({right:,} of {count:,})"
