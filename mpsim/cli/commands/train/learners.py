"""The commands that train a feed-forward net on samples."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from mpsim import models
from mpsim.cli.commands.train.common import Epochs, Rate, Training, print_notes
from mpsim.cli.options import common as options
from mpsim.cli.output.console import FAILED, note, say
from mpsim.cli.output.progress import progress

_Data = Annotated[
    Path,
    typer.Argument(
        metavar="DATA", help="A table with one sample in each row, or labelled pictures."
    ),
]
_Target = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COLUMNS",
        help="The target columns, by title, by number or as a range (3-5). Default: the last.",
    ),
]
_Inputs = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COLUMNS", help="The input columns. Default: all others, except `id` or `index`."
    ),
]
_Ignore = Annotated[
    list[str] | None, typer.Option(metavar="COLUMNS", help="Leave out these columns.")
]
_Holdout = Annotated[
    float | None, typer.Option(metavar="SHARE", help="Use this fraction only for scoring the net.")
]
_Classes = Annotated[
    bool | None,
    typer.Option(
        "--classes/--numbers",
        help="Treat the target as classes or as numbers. Default: decide from its values.",
    ),
]
_Goal = Annotated[
    float | None,
    typer.Option(
        metavar="MSE", help="Stop at this mean squared error. Exit with 1 if it is not reached."
    ),
]
_Raw = Annotated[bool, typer.Option("--raw", help="Do not scale the data.")]
_Rule = Annotated[
    Literal["batch", "online"],
    typer.Option(help="Update the weights after each epoch (batch) or each sample (online)."),
]
_Hidden = Annotated[
    str | None,
    typer.Option(
        metavar="N,N",
        help="The size of each hidden layer, or 0 for none. Default: 16, or twice the outputs.",
    ),
]
_Window = Annotated[
    int | None,
    typer.Option(
        metavar="K",
        help="Pick samples at random, and compare the mean of the last K errors with --goal.",
    ),
]
_Activation = Literal["bipolar", "sigmoid", "linear"]


@dataclass(frozen=True, kw_only=True)
class Learning(Training):
    data: _Data
    target: _Target = None
    inputs: _Inputs = None
    ignore: _Ignore = None
    holdout: _Holdout = None

    def run(self, model: str, **settings: Any) -> None:
        given = dict(vars(self))
        given |= {"inputs": _columns(self.inputs), "ignore": _columns(self.ignore)}
        given["targets"] = _columns(given.pop("target"))
        with progress("training") as report:
            found = models.train_learner(model, **given, **settings, progress=report)
        print_notes(found.notes)
        classes = found.circuit.meta.get("classes")
        kind = f"{len(classes)} classes" if classes else "numeric targets"
        say(f"{found.path}: {kind}; {found.summary}", f"training: {found.training.score}")
        if found.holdout:
            say(f"holdout: {found.holdout.score}")
        if found.failure:
            note(f"training failed: {found.failure}")
            raise typer.Exit(FAILED)


def _columns(given: list[str] | None) -> list[str]:
    return [name for text in given or () for name in text.split(",")]


def correlation(
    job: Learning,
    classes: _Classes = None,
    rate: Annotated[float, typer.Option(metavar="ETA", help="Multiply all weights by this.")] = 1.0,
) -> None:
    """Train a correlation matrix memory, which maps each key (the inputs) to its targets.

    mpsim train correlation demo/models/letters.txt -o classes.mp
    """
    job.run("correlation", rate=rate, classes=classes)


def perceptron(
    job: Learning,
    rate: Annotated[float, typer.Option(metavar="ETA", help="The learning rate.")] = 1.0,
    epochs: Epochs = None,
    weights: Annotated[
        str | None, typer.Option(metavar="W,W", help="Start from these weights.")
    ] = None,
    threshold: Annotated[float | None, typer.Option(help="Start from this threshold.")] = None,
    fixed: Annotated[
        bool, typer.Option("--fixed-threshold", help="Do not change the threshold.")
    ] = False,
    raw: _Raw = False,
) -> None:
    """Train a perceptron to separate two or more classes.

    mpsim train perceptron demo/models/nand.csv -o nand.mp
    """
    start = None if weights is None else list(map(float, options.numbers("--weights", weights)))
    initial = {"weights": start, "threshold": threshold}
    job.run("perceptron", rate=rate, epochs=epochs, fixed_threshold=fixed, raw=raw, **initial)


def lms(
    job: Learning,
    classes: _Classes = None,
    rule: _Rule = "batch",
    rate: Rate = None,
    epochs: Epochs = None,
    goal: _Goal = None,
    raw: _Raw = False,
) -> None:
    """Train linear cells with the least mean squares rule (the delta rule).

    mpsim train lms demo/models/nand.csv -o linear.mp --rule online
    """
    online = rule == "online"
    job.run("lms", online=online, rate=rate, epochs=epochs, goal=goal, classes=classes, raw=raw)


def mlp(
    job: Learning,
    classes: _Classes = None,
    hidden: _Hidden = None,
    activation: Annotated[
        _Activation, typer.Option(help="The kind of the hidden cells.")
    ] = "bipolar",
    output_cells: Annotated[
        _Activation, typer.Option(help="The kind of the output cells.")
    ] = "linear",
    rate: Rate = None,
    momentum: Annotated[
        float, typer.Option(help="Add this fraction of the previous update.")
    ] = 0.9,
    epochs: Epochs = None,
    goal: _Goal = None,
    window: _Window = None,
    clip: Annotated[
        bool,
        typer.Option(
            "--clip", help="Count no error for an output beyond +1 or -1 on the correct side."
        ),
    ] = False,
    raw: _Raw = False,
) -> None:
    """Train a multilayer perceptron by backpropagation.

    mpsim train mlp demo/models/xor.csv -o xor.mp --hidden 4
    """
    sizes = None if hidden is None else options.whole_numbers("--hidden", hidden)
    job.run(
        "mlp",
        hidden=[] if sizes == [0] else sizes,
        activation=activation,
        output_cells=output_cells,
        rate=rate,
        momentum=momentum,
        epochs=epochs,
        goal=goal,
        window=window,
        clip=clip,
        classes=classes,
        raw=raw,
    )
