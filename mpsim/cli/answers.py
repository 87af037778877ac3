"""The commands that run a trained net: recall and predict."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import typer

from mpsim import models
from mpsim.circuit.exact import Array
from mpsim.cli import options
from mpsim.cli.console import emit, say, width
from mpsim.cli.progress import progress
from mpsim.errors import MpsimError, Place, counted, located
from mpsim.files import write_bytes
from mpsim.formats.matrices import read_matrix
from mpsim.formats.traces import as_text, csv_rows

Net = Annotated[Path, typer.Argument(metavar="NET", help="A circuit that `train` wrote.")]

_MOST_PICTURES = 10
_MOST_LINES = 100


def recall(
    net: Net,
    probes: Annotated[Path, typer.Argument(metavar="PROBES", help="Patterns, or one image.")],
    noise: Annotated[
        float | None, typer.Option(metavar="SHARE", help="Flip this share of cells first.")
    ] = None,
    trials: Annotated[int, typer.Option(metavar="N", help="Noisy copies of each probe.")] = 1,
    ticks: Annotated[int | None, typer.Option(metavar="N", help="Give up after this many.")] = None,
    format: Literal["text", "json"] = "text",
    plot: options.Plot = None,
    first: options.First = None,
    threshold: options.Threshold = None,
    engine: options.Engine = "auto",
    seed: options.Seed = 0,
    top: options.Top = None,
    set_: options.Set = None,
    include: options.Include = None,
) -> None:
    """Run a memory from each probe, and say how it ended."""
    circuit = options.circuit(net, set_, top, None, include)
    with located(Place(str(net))):
        memory = models.Memory(circuit, engine, seed)
    if memory.model == "maxnet":
        if noise is not None or trials != 1:
            raise MpsimError("a MaxNet's scores have no cells to flip")
        with located(Place(str(probes))):
            clean = shown = memory.checked(read_matrix(probes))
        names = list(map(str, range(len(clean))))
    else:
        patterns = models.read_patterns(probes, first, threshold)
        shown = models.with_noise(memory.checked(patterns), noise or 0, trials, seed)
        clean = patterns.values.repeat(trials, axis=0)
        names = [patterns.label(k) for k in range(len(patterns)) for _ in range(trials)]
    plot_format = options.plot_format(plot)
    with progress("recalling") as report:
        results = memory.recall(shown, ticks, report)

    if plot:
        from mpsim.views.model_plots import recall_picture

        write_bytes(plot, recall_picture(circuit, memory, shown, clean, results, plot_format))

    back = sum(
        r.outcome in ("stored", "complement", "spurious") and (r.state == c).all()
        for r, c in zip(results, clean, strict=True)
    )
    if format == "json":
        found = {"results": [vars(result) | {"state": result.state.tolist()} for result in results]}
        emit(
            [
                json.dumps(found | ({} if noise is None else {"recovered": back / len(results)})),
                "\n",
            ]
        )
        return
    say(*_recall_lines(memory, names, shown, results))
    if noise is not None:
        say(
            f"the clean probe came back in {back:,} of {counted(len(results), 'trial')} "
            f"({back / len(results):.0%})"
        )


def _recall_lines(
    memory: models.Memory, names: list[str], probes: Array, results: list[models.Recall]
) -> Iterator[str]:
    from mpsim.views.pictures import side_by_side

    shape, label = memory.stored.shape, memory.stored.label
    step = max(1, len(results) // _MOST_PICTURES) if len(results) > _MOST_LINES else 1
    for count, k in enumerate(range(0, len(results), step)):
        result, is_race = results[k], memory.model == "maxnet"
        what = {
            "stored": f"{'winner' if is_race else 'stored pattern'} {label(result.match or 0)}",
            "complement": f"the complement of {label(result.match or 0)}",
            "spurious": "a spurious state",
            "cycle": f"a cycle of {result.period}",
            "tie": f"a tie between {', '.join(map(label, result.tied))}",
            "unsettled": "unsettled",
        }[result.outcome]
        yield f"probe {names[k]}: {what}, after {counted(result.ticks, 'tick')}"
        if count < _MOST_PICTURES and not is_race and shape[-1] <= width():
            pictures = [
                ("probe", probes[k].reshape(shape)),
                ("result", result.state.reshape(shape)),
            ]
            yield from side_by_side(pictures, width())
    if len(results) > 1:
        counts = ", ".join(
            f"{n:,} {outcome}" for outcome, n in Counter(r.outcome for r in results).items()
        )
        yield f"{counted(len(results), 'probe')}: {counts}" + "; --format json lists them all" * (
            step > 1
        )


def predict(
    net: Net,
    data: Annotated[Path, typer.Argument(metavar="DATA", help="A table, with or without targets.")],
    format: Literal["text", "csv", "json"] = "text",
    engine: options.Engine = "auto",
    top: options.Top = None,
    set_: options.Set = None,
    include: options.Include = None,
) -> None:
    """Run a feed-forward net on each row, and score it if the rows have targets."""
    circuit = options.circuit(net, set_, top, None, include)
    with located(Place(str(net))):
        found = models.predict(circuit, models.read_for(circuit, data), engine=engine)
    rows = [answer if isinstance(answer, list) else [answer] for answer in found.predictions]
    if format == "json":
        fields = {key: value for key, value in vars(found).items() if value is not None}
        emit([json.dumps(fields | {"outputs": found.outputs.tolist()}), "\n"])
    elif format == "csv":
        titles = circuit.meta.get("targets") or [f"y[{k}]" for k in range(len(rows[0]))]
        emit(
            [
                csv_rows(
                    [as_text(v) if isinstance(v, str) else v for v in row]
                    for row in [titles, *rows]
                )
            ]
        )
    else:
        say(
            *(
                ", ".join(f"{v:.8g}" if isinstance(v, float) else str(v) for v in row)
                for row in rows
            )
        )
        say(*(["", *_confusion(found.confusion)] if found.confusion else []))
        say(*([score_of(found)] if found.confusion or found.error is not None else []))


def _confusion(confusion: dict[Any, dict[Any, int]]) -> list[str]:
    from mpsim.views.pictures import table

    header = ["true \\ predicted", *next(iter(confusion.values()))]
    return table([header, *([truth, *counts.values()] for truth, counts in confusion.items())])


def score_of(found: models.Prediction) -> str:
    count = len(found.predictions)
    if found.accuracy is None:
        return f"mean squared error {found.error:.4g} on {counted(count, 'sample')}"
    return f"accuracy {found.accuracy:.1%} ({int(np.rint(found.accuracy * count)):,} of {count:,})"
