"""The train command, with a subcommand for each model."""

from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Annotated, Literal

import typer

import mpsim
from mpsim import models
from mpsim.cli import options
from mpsim.cli.answers import score_of
from mpsim.cli.console import FAILED, note, say, width
from mpsim.cli.progress import progress
from mpsim.errors import MpsimError, counted
from mpsim.files import refuse_overwrite, replacing

app = typer.Typer(no_args_is_help=True, help="Make a memory or a learner from data, as a circuit.")

_MOST_PICTURES = 12

Patterns = Annotated[
    Path,
    typer.Argument(metavar="DATA", help="A table, text art, an IDX file or a folder of images."),
]
Table = Annotated[Path, typer.Argument(metavar="DATA", help="A table with a sample a row.")]
Net = Annotated[
    Path, typer.Option("-o", "--output", metavar="NET.mp", help="The circuit to write.")
]
Target = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMNS", help="By title, or by number from 1. Default: the last."),
]
Ignore = Annotated[list[str] | None, typer.Option(metavar="COLUMNS", help="Columns to leave out.")]
Holdout = Annotated[
    float | None,
    typer.Option(metavar="SHARE", help="Keep this share out of training, and score on it."),
]
Classes = Annotated[
    bool | None,
    typer.Option("--classes/--numbers", help="What a numeric target is. Default: a guess."),
]
Rate = Annotated[float | None, typer.Option(metavar="ETA", help="The learning rate.")]
Epochs = Annotated[int | None, typer.Option(metavar="N", help="The most passes over the data.")]
Goal = Annotated[
    float | None,
    typer.Option(metavar="MSE", help="Stop at this error; exit 1 if it is not reached."),
]
Raw = Annotated[bool, typer.Option("--raw", help="Do not scale the data.")]


def _check_output(output: Path) -> None:
    """Before the training, which may be long."""
    refuse_overwrite(output)
    if output.suffix.lower() not in (".mp", ".json"):
        raise MpsimError(f"a net is written as .mp or .json, not as `{output.name}`")
    if not output.parent.is_dir():
        raise MpsimError(f"cannot write `{output}`: its folder does not exist")


def _save(
    circuit: mpsim.Circuit, output: Path, plot: Path | None, draw: Callable[[ModuleType], bytes]
) -> None:
    """If either file cannot be written, neither replaces an earlier one."""
    if plot is None:
        mpsim.save(circuit, output)
        return
    from mpsim.views import model_plots

    with replacing(plot) as stream:
        stream.write(draw(model_plots))
        stream.flush()
        mpsim.save(circuit, output)


def _memorise(
    data: Path,
    output: Path,
    first: int | None,
    threshold: float | None,
    plot: Path | None,
    seed: int,
    build: Callable[["models.Patterns", "models.Progress"], mpsim.Circuit],
) -> None:
    from mpsim.views.pictures import side_by_side

    patterns = models.read_patterns(data, first, threshold)
    _check_output(output)
    format = options.plot_format(plot)
    try:
        with progress("training") as report:
            circuit = build(patterns, report)
    except models.DivergedError as error:
        mpsim.save(error.circuit, output)
        note(error.message)
        raise typer.Exit(FAILED) from None
    _save(circuit, output, plot, lambda plots: plots.memory_picture(circuit, format))
    if len(patterns.shape) == 2:
        shown = patterns.values[:_MOST_PICTURES].reshape(-1, *patterns.shape)
        say(
            *side_by_side(
                [(patterns.label(k), picture) for k, picture in enumerate(shown)], width()
            )
        )
    with progress("testing") as report:
        found = models.assess(circuit, seed, report)
    say(f"{output}: {counted(patterns.values.shape[1], 'cell')} a pattern; {found}")
    if found.held < found.tried:
        by_hebb = circuit.meta.get("rule") == "hebb"
        cause = (
            "Hebb's rule loses patterns that are alike"
            if by_hebb
            else "they are too many or too alike"
        )
        note(f"warning: it holds only {found.held:,} of {counted(found.tried, 'pattern')}; {cause}")


@app.command()
def hamming(
    data: Patterns,
    output: Net,
    first: options.First = None,
    threshold: options.Threshold = None,
    plot: options.Plot = None,
    seed: options.Seed = 0,
) -> None:
    """A memory that picks the nearest stored pattern."""
    _memorise(
        data, output, first, threshold, plot, seed, lambda patterns, _: models.hamming(patterns)
    )


@app.command()
def hopfield(
    data: Patterns,
    output: Net,
    rule: Literal["projection", "ridge", "hebb"] = "projection",
    order: Literal["sequential", "random", "sync"] = "sequential",
    first: options.First = None,
    threshold: options.Threshold = None,
    plot: options.Plot = None,
    seed: options.Seed = 0,
) -> None:
    """A memory of spin cells that vote on one another."""
    _memorise(
        data, output, first, threshold, plot, seed, lambda p, _: models.hopfield(p, rule, order)
    )


@app.command()
def bgn(
    data: Patterns,
    output: Net,
    rule: Literal["cd", "ridge", "hebb"] = "cd",
    gamma: Annotated[
        float | None, typer.Option(help="The coupling of hebb (1) or ridge (10).")
    ] = None,
    amplitude: Annotated[float | None, typer.Option(help="Where cd puts a pattern (2).")] = None,
    steps: Annotated[int | None, typer.Option(metavar="K", help="The order of cd (1).")] = None,
    epochs: Epochs = None,
    rate: Rate = None,
    first: options.First = None,
    threshold: options.Threshold = None,
    plot: options.Plot = None,
    seed: options.Seed = 0,
) -> None:
    """A bistable gradient network."""

    def build(patterns: models.Patterns, report: models.Progress) -> mpsim.Circuit:
        return models.bgn(
            patterns,
            rule,
            gamma=gamma,
            amplitude=amplitude,
            steps=steps,
            epochs=epochs,
            rate=rate,
            seed=seed,
            progress=report,
        )

    _memorise(data, output, first, threshold, plot, seed, build)


def _learn(
    data: Path,
    output: Path,
    columns: tuple[list[str] | None, list[str] | None],
    holdout: float | None,
    plot: Path | None,
    seed: int,
    train: Callable[["models.Samples", "models.Progress"], "models.Trained"],
) -> None:
    targets, ignored = (
        [name for text in given or () for name in text.split(",")] for given in columns
    )
    samples = models.read_samples(data, targets, ignored)
    _check_output(output)
    format = options.plot_format(plot)
    shares = models.split(samples, holdout, seed) if holdout else (samples,)
    with progress("training") as report:
        trained = train(shares[0], report)
    _save(
        trained.circuit,
        output,
        plot,
        lambda plots: plots.learner_picture(trained, shares[0], format),
    )
    classes = trained.circuit.meta.get("classes")
    kind = f"{len(classes)} classes" if classes else "numeric targets"
    say(f"{output}: {kind}; {trained.summary}")
    for name, share in zip(("training", "holdout"), shares, strict=False):
        say(f"{name}: {score_of(models.predict(trained.circuit, share))}")
    if trained.failure:
        note(f"training failed: {trained.failure}")
        raise typer.Exit(FAILED)


@app.command()
def correlation(
    data: Table,
    output: Net,
    target: Target = None,
    ignore: Ignore = None,
    holdout: Holdout = None,
    classes: Classes = None,
    rate: Annotated[float, typer.Option(metavar="ETA", help="Scales the whole matrix.")] = 1.0,
    plot: options.Plot = None,
    seed: options.Seed = 0,
) -> None:
    """A correlation matrix memory, from keys to recollections."""

    def train(samples: models.Samples, _: models.Progress) -> models.Trained:
        return models.correlation(samples, rate=rate, classes=classes)

    _learn(data, output, (target, ignore), holdout, plot, seed, train)


@app.command()
def perceptron(
    data: Table,
    output: Net,
    target: Target = None,
    ignore: Ignore = None,
    holdout: Holdout = None,
    rate: Annotated[float, typer.Option(metavar="ETA", help="The learning rate.")] = 1.0,
    epochs: Epochs = None,
    weights: Annotated[
        str | None, typer.Option(metavar="W,W", help="The starting weights.")
    ] = None,
    threshold: Annotated[float | None, typer.Option(help="The starting threshold.")] = None,
    fixed_threshold: Annotated[
        bool, typer.Option("--fixed-threshold", help="Never move it.")
    ] = False,
    raw: Raw = False,
    plot: options.Plot = None,
    seed: options.Seed = 0,
) -> None:
    """A perceptron, for two classes or more."""
    start = None if weights is None else list(map(float, options.numbers("--weights", weights)))

    def train(samples: models.Samples, report: models.Progress) -> models.Trained:
        return models.perceptron(
            samples,
            rate=rate,
            epochs=epochs,
            weights=start,
            threshold=threshold,
            fixed_threshold=fixed_threshold,
            raw=raw,
            seed=seed,
            progress=report,
        )

    _learn(data, output, (target, ignore), holdout, plot, seed, train)


@app.command()
def lms(
    data: Table,
    output: Net,
    target: Target = None,
    ignore: Ignore = None,
    holdout: Holdout = None,
    classes: Classes = None,
    rule: Annotated[
        Literal["batch", "online"], typer.Option(help="Update each epoch, or each sample.")
    ] = "batch",
    rate: Rate = None,
    epochs: Epochs = None,
    goal: Goal = None,
    raw: Raw = False,
    plot: options.Plot = None,
    seed: options.Seed = 0,
) -> None:
    """Linear cells, by least mean squares."""

    def train(samples: models.Samples, report: models.Progress) -> models.Trained:
        return models.lms(
            samples,
            online=rule == "online",
            rate=rate,
            epochs=epochs,
            goal=goal,
            classes=classes,
            raw=raw,
            seed=seed,
            progress=report,
        )

    _learn(data, output, (target, ignore), holdout, plot, seed, train)


Activation = Literal["bipolar", "sigmoid", "linear"]


@app.command()
def mlp(
    data: Table,
    output: Net,
    target: Target = None,
    ignore: Ignore = None,
    holdout: Holdout = None,
    classes: Classes = None,
    hidden: Annotated[
        str, typer.Option(metavar="N,N", help="The hidden layers' sizes; 0 for none.")
    ] = "16",
    activation: Annotated[Activation, typer.Option(help="The hidden cells.")] = "bipolar",
    output_cells: Annotated[Activation, typer.Option(help="The output cells.")] = "linear",
    rate: Rate = None,
    momentum: float = 0.9,
    epochs: Epochs = None,
    goal: Goal = None,
    window: Annotated[
        int | None, typer.Option(metavar="K", help="Pick at random, and judge the last K errors.")
    ] = None,
    clip: Annotated[bool, typer.Option("--clip", help="No error beyond a class's target.")] = False,
    raw: Raw = False,
    plot: options.Plot = None,
    seed: options.Seed = 0,
) -> None:
    """Layers of graded cells, by backpropagation."""
    sizes = [] if hidden.strip() == "0" else options.whole_numbers("--hidden", hidden)

    def train(samples: models.Samples, report: models.Progress) -> models.Trained:
        return models.mlp(
            samples,
            sizes,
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
            seed=seed,
            progress=report,
        )

    _learn(data, output, (target, ignore), holdout, plot, seed, train)
