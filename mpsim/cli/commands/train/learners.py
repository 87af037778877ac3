"""The commands that train a feed-forward net on samples."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import typer

from mpsim import models
from mpsim.cli.commands.predict import score_of
from mpsim.cli.commands.train.saving import Epochs, Rate, Training, note_skipped
from mpsim.cli.options import common as options
from mpsim.cli.output.console import FAILED, note, say
from mpsim.cli.output.progress import progress

_Data = Annotated[
    Path, typer.Argument(metavar="DATA", help="A table with a sample a row, or labelled pictures.")
]
_Target = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COLUMNS", help="By title, by number from 1, or as 3-5. Default: the last."
    ),
]
_Inputs = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COLUMNS", help="The inputs. Default: all others, except `id` or `index`."
    ),
]
_Ignore = Annotated[list[str] | None, typer.Option(metavar="COLUMNS", help="Columns to leave out.")]
_Holdout = Annotated[
    float | None, typer.Option(metavar="SHARE", help="Keep this share out, and score on it.")
]
_Classes = Annotated[
    bool | None,
    typer.Option("--classes/--numbers", help="What a numeric target is. Default: a guess."),
]
_Goal = Annotated[
    float | None, typer.Option(metavar="MSE", help="Stop at this error; exit 1 if it is missed.")
]
_Raw = Annotated[bool, typer.Option("--raw", help="Do not scale the data.")]
_Rule = Annotated[Literal["batch", "online"], typer.Option(help="Update each epoch or sample.")]
_Hidden = Annotated[
    str | None,
    typer.Option(metavar="N,N", help="The layers' sizes; 0 for none. Default: 16, or 2 an output."),
]
_Window = Annotated[
    int | None, typer.Option(metavar="K", help="Pick at random, and judge the last K errors.")
]
_Activation = Literal["bipolar", "sigmoid", "linear"]


@dataclass(frozen=True, kw_only=True)
class Learning(Training):
    data: _Data
    target: _Target = None
    inputs: _Inputs = None
    ignore: _Ignore = None
    holdout: _Holdout = None

    def run(self, train: Callable[[models.Samples, models.Progress], models.Trained]) -> None:
        samples = models.read_samples(
            self.data,
            _columns(self.target),
            _columns(self.ignore),
            inputs=_columns(self.inputs),
            skip_incomplete=self.skip_incomplete,
        )
        note_skipped(samples.skipped)
        self.check_outputs()
        shares = models.split(samples, self.holdout, self.seed) if self.holdout else (samples,)
        with progress("training") as report:
            trained = train(shares[0], report)
        scores = [score_of(models.predict(trained.circuit, share)) for share in shares]
        output = self.save(
            trained.circuit,
            lambda plots, format: plots.learner_picture(trained, shares[0], format),
            trained.diverged,
        )
        classes = trained.circuit.meta.get("classes")
        kind = f"{len(classes)} classes" if classes else "numeric targets"
        say(f"{output}: {kind}; {trained.summary}")
        for name, score in zip(("training", "holdout"), scores, strict=False):
            say(f"{name}: {score}")
        if trained.failure:
            note(f"training failed: {trained.failure}")
            raise typer.Exit(FAILED)


def _columns(given: list[str] | None) -> list[str]:
    return [name for text in given or () for name in text.split(",")]


def correlation(
    job: Learning,
    classes: _Classes = None,
    rate: Annotated[float, typer.Option(metavar="ETA", help="Scales the whole matrix.")] = 1.0,
) -> None:
    """A correlation matrix memory, from keys to recollections."""
    job.run(lambda samples, _: models.correlation(samples, rate=rate, classes=classes))


def perceptron(
    job: Learning,
    rate: Annotated[float, typer.Option(metavar="ETA", help="The learning rate.")] = 1.0,
    epochs: Epochs = None,
    weights: Annotated[str | None, typer.Option(metavar="W,W", help="The first weights.")] = None,
    threshold: Annotated[float | None, typer.Option(help="The first threshold.")] = None,
    fixed: Annotated[bool, typer.Option("--fixed-threshold", help="Never move it.")] = False,
    raw: _Raw = False,
) -> None:
    """A perceptron, for two classes or more."""
    start = None if weights is None else list(map(float, options.numbers("--weights", weights)))
    job.run(
        lambda samples, report: models.perceptron(
            samples,
            rate=rate,
            epochs=epochs,
            weights=start,
            threshold=threshold,
            fixed_threshold=fixed,
            raw=raw,
            seed=job.seed,
            progress=report,
        )
    )


def lms(
    job: Learning,
    classes: _Classes = None,
    rule: _Rule = "batch",
    rate: Rate = None,
    epochs: Epochs = None,
    goal: _Goal = None,
    raw: _Raw = False,
) -> None:
    """Linear cells, by least mean squares."""
    job.run(
        lambda samples, report: models.lms(
            samples,
            online=rule == "online",
            rate=rate,
            epochs=epochs,
            goal=goal,
            classes=classes,
            raw=raw,
            seed=job.seed,
            progress=report,
        )
    )


def mlp(
    job: Learning,
    classes: _Classes = None,
    hidden: _Hidden = None,
    activation: Annotated[_Activation, typer.Option(help="The hidden cells.")] = "bipolar",
    output_cells: Annotated[_Activation, typer.Option(help="The output cells.")] = "linear",
    rate: Rate = None,
    momentum: float = 0.9,
    epochs: Epochs = None,
    goal: _Goal = None,
    window: _Window = None,
    clip: Annotated[bool, typer.Option("--clip", help="No error beyond a class's target.")] = False,
    raw: _Raw = False,
) -> None:
    """Layers of graded cells, by backpropagation."""
    sizes = None if hidden is None else options.whole_numbers("--hidden", hidden)
    job.run(
        lambda samples, report: models.mlp(
            samples,
            [] if sizes == [0] else sizes,
            activation=activation,
            output=output_cells,
            rate=rate,
            momentum=momentum,
            epochs=epochs,
            goal=goal,
            window=window,
            clip=clip,
            classes=classes,
            raw=raw,
            seed=job.seed,
            progress=report,
        )
    )
