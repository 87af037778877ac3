"""The recall command."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

from mpsim import models
from mpsim.circuit import exact
from mpsim.cli.commands.train.common import SkipIncomplete, print_notes
from mpsim.cli.options import common as options
from mpsim.cli.options.loading import NetLoading
from mpsim.cli.output.console import emit, say, width
from mpsim.cli.output.progress import progress
from mpsim.errors import MpsimError, counted, located, percent
from mpsim.views.plots.patterns import side_by_side, table

_MOST_PICTURES = 10
_MOST_LINES = 100

_Noise = Annotated[
    list[str] | None,
    typer.Option(
        metavar="SHARE,SHARE",
        help="Flip this fraction of the cells, such as 0.2 or 20%. Give several to compare them.",
    ),
]
_Stored = Annotated[
    Path | None,
    typer.Option(
        "--patterns",
        metavar="DATA",
        help="Read the stored patterns from here, for a net that was built by hand.",
    ),
]
_Output = Annotated[
    Path | None,
    typer.Option(
        "-o",
        "--output",
        metavar="OUT",
        help="Write the recalled patterns to a .txt file, a .csv file or a folder.",
    ),
]


def recall(
    net: options.Net,
    probes: Annotated[
        Path, typer.Argument(metavar="PROBES", help="A file or folder of patterns to start from.")
    ],
    noise: _Noise = None,
    trials: Annotated[
        int, typer.Option(metavar="N", help="Try each probe this many times, with new noise.")
    ] = 1,
    temperature: options.Temperature = None,
    ticks: Annotated[
        int | None, typer.Option(metavar="N", help="Stop each trial after this many ticks.")
    ] = None,
    format: Annotated[
        Literal["text", "json"], typer.Option(help="How to print the results.")
    ] = "text",
    output: _Output = None,
    plot: options.Plot = None,
    first: options.First = None,
    threshold: options.Threshold = None,
    engine: options.Engine = "auto",
    seed: options.Seed = 0,
    stored: _Stored = None,
    skip_incomplete: SkipIncomplete = False,
    *,
    loading: NetLoading,
) -> None:
    """Run a trained memory from each probe, and report which pattern it reaches.

    A probe is the pattern that the memory starts from, such as a damaged copy of a stored one.
    The example uses the net from the example of `mpsim train hopfield`.

    mpsim recall letters.mp demo/models/letters.txt --noise 0.2 --trials 20
    mpsim recall letters.mp demo/models/letters.txt --temperature 0.3
    """
    with progress("recalling") as report:
        found = models.recall_trials(
            loading.circuit(net),
            probes,
            noise=_levels(noise),
            trials=trials,
            temperature=temperature,
            ticks=ticks,
            output=output,
            plot=plot,
            first=first,
            threshold=threshold,
            skip_incomplete=skip_incomplete,
            patterns=stored,
            engine=engine,
            seed=seed,
            progress=report,
            net_file=net,
        )
    print_notes(found.notes, found.warnings)
    if format == "json":
        emit([found.to_json(), "\n"])
    elif len(found.levels) > 1:
        say(*_comparison(found.levels))
    else:
        say(*_lines(found.memory, found.levels[0]), *_scores(found.levels[0]))


def _levels(given: list[str] | None) -> list[float]:
    levels = []
    for text in given or ():
        if re.fullmatch("0,[0-9]+", text):
            raise MpsimError(f"--noise `{text}` is ambiguous", hint="write decimals with a point")
        for word in text.split(","):
            with located(None, "--noise"):
                number = exact.parse(word.removesuffix("%"))
            levels.append(float(number / 100 if word.endswith("%") else number))
    return levels


def _comparison(levels: list[models.Trials]) -> list[str]:
    count = len(levels[0].results)
    rows = [[f"{t.noise:g}", f"{t.recovered:,}", percent(t.recovered, count)] for t in levels]
    titles = ["noise", f"back, of {count:,}", "share"]
    if levels[0].overlap is not None:
        titles.append("overlap")
        rows = [[*row, f"{t.overlap:.3f}"] for row, t in zip(rows, levels, strict=True)]
    return table([titles, *rows])


def _lines(memory: models.Memory, found: models.Trials) -> Iterator[str]:
    shape, label, results = memory.stored.shape, memory.stored.label, found.results
    is_maxnet = memory.model == "maxnet"
    step = len(results) // _MOST_PICTURES if len(results) > _MOST_LINES else 1
    for count, k in enumerate(range(0, len(results), step)):
        result = results[k]
        what = {
            "stored": f"{'winner' if is_maxnet else 'stored pattern'} {label(result.match or 0)}",
            "complement": f"the complement of {label(result.match or 0)}",
            "spurious": "a spurious state",
            "settled": "settled",
            "cycle": f"a cycle of {result.period}",
            "tie": f"a tie between {', '.join(map(label, result.tied))}",
            "unsettled": "unsettled",
        }[result.outcome]
        yield f"probe {found.names[k]}: {what}, after {counted(result.ticks, 'tick')}"
        if count < _MOST_PICTURES and not is_maxnet and shape[-1] <= width():
            before, after = found.probes[k].reshape(shape), result.state.reshape(shape)
            yield from side_by_side([("probe", before), ("result", after)], width())
    if len(results) > 1:
        outcomes = Counter(result.outcome for result in results)
        counts = ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.items())
        more = "; --format json lists them all" if step > 1 else ""
        yield f"{counted(len(results), 'probe')}: {counts}{more}"


def _scores(found: models.Trials) -> Iterator[str]:
    count, correct = len(found.results), found.correct_labels
    is_noisy = found.noise is not None or found.overlap is not None
    if is_noisy:
        back = f"{found.recovered:,} of {counted(count, 'trial')}"
        yield f"the clean probe came back in {back} ({percent(found.recovered, count)})"
    if found.overlap is not None:
        yield f"the mean overlap with the clean probe was {found.overlap:.3f}"
    if correct is not None and count > 1 and (not is_noisy or correct != found.recovered):
        yield f"{correct:,} of {count:,} reached a pattern with their own label"
