"""The commands that store patterns in a memory."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import typer

import mpsim
from mpsim import models
from mpsim.cli.commands.train.saving import Epochs, Rate, Training, note_skipped
from mpsim.cli.options import common as options
from mpsim.cli.output.console import FAILED, note, note_left_out, say, width
from mpsim.cli.output.progress import progress
from mpsim.errors import counted, listing
from mpsim.views.plots.patterns import side_by_side

_MOST_PICTURES = 12

_Data = Annotated[
    Path, typer.Argument(metavar="DATA", help="A table, text art, IDX or a folder of images.")
]
_Gamma = Annotated[float | None, typer.Option(help="The coupling of hebb (1) or ridge (10).")]


@dataclass(frozen=True, kw_only=True)
class Memorising(Training):
    data: _Data
    first: options.First = None
    threshold: options.Threshold = None

    def run(self, build: Callable[[models.Patterns, models.Progress], mpsim.Circuit]) -> None:
        patterns = models.read_patterns(
            self.data, self.first, self.threshold, skip_incomplete=self.skip_incomplete
        )
        note_skipped(patterns.skipped)
        note_left_out(patterns.left_out)
        self.check_outputs()
        try:
            with progress("training") as report:
                circuit = build(patterns, report)
        except models.DivergedError as error:
            self._save(error.circuit, diverged=True)
            note(error.message)
            raise typer.Exit(FAILED) from None
        with progress("testing") as report:
            found = models.assess(circuit, self.seed, report)
        self._save(circuit, diverged=False)  # last, so that Ctrl-C leaves an earlier net alone
        say(*_preview(patterns))
        say(f"{self.output}: {counted(patterns.values.shape[1], 'cell')} a pattern; {found}")
        for warning in _warnings(patterns, found, circuit.meta.get("rule")):
            note(f"warning: {warning}")

    def _save(self, circuit: mpsim.Circuit, diverged: bool) -> None:
        self.save(circuit, lambda plots, format: plots.memory_picture(circuit, format), diverged)


def _preview(patterns: models.Patterns) -> Iterator[str]:
    if len(patterns.shape) == 2 and patterns.shape[1] <= width():
        shown = patterns.values[:_MOST_PICTURES].reshape(-1, *patterns.shape)
        yield from side_by_side([(patterns.label(k), p) for k, p in enumerate(shown)], width())
        if len(shown) < len(patterns):
            yield f"and {len(patterns) - len(shown):,} more"


def _warnings(patterns: models.Patterns, found: models.Assessment, rule: object) -> Iterator[str]:
    firsts: dict[bytes, int] = {}
    twins = [(firsts.setdefault(row.tobytes(), k), k) for k, row in enumerate(patterns.values)]
    if twins := [(first, k) for first, k in twins if first != k]:
        first, second = map(patterns.label, twins[0])
        yield f"`{first}` and `{second}` are the same; there are {len(firsts):,} different patterns"
    blank = [patterns.label(k) for k, row in enumerate(patterns.values) if (row == row[0]).all()]
    if blank and len(patterns.shape) == 2:
        yield f"all of one colour: {listing(blank)}; --threshold says which greys are ink"
    if found.held < found.tried:
        cause = "they are too many or too alike"
        if rule == "hebb":
            cause = "Hebb's rule loses patterns that are alike"
        yield f"it holds only {found.held:,} of {counted(found.tried, 'pattern')}; {cause}"


def hamming(job: Memorising) -> None:
    """A memory that picks the nearest stored pattern."""
    job.run(lambda patterns, _: models.hamming(patterns))


def hopfield(
    job: Memorising,
    rule: Literal["projection", "ridge", "hebb"] = "projection",
    order: Literal["sequential", "random", "sync"] = "sequential",
) -> None:
    """A memory of spin cells that vote on one another."""
    job.run(lambda patterns, _: models.hopfield(patterns, rule, order))


def bgn(
    job: Memorising,
    rule: Literal["cd", "ridge", "hebb"] = "cd",
    gamma: _Gamma = None,
    amplitude: Annotated[float | None, typer.Option(help="Where cd puts a pattern (2).")] = None,
    steps: Annotated[int | None, typer.Option(metavar="K", help="The order of cd (1).")] = None,
    epochs: Epochs = None,
    rate: Rate = None,
) -> None:
    """A bistable gradient network."""
    job.run(
        lambda patterns, report: models.bgn(
            patterns,
            rule,
            gamma=gamma,
            amplitude=amplitude,
            steps=steps,
            epochs=epochs,
            rate=rate,
            seed=job.seed,
            progress=report,
        )
    )
