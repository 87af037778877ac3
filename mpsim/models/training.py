"""What all training functions share: progress reports, checks of settings, and the result."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from mpsim.circuit.circuit import Circuit
from mpsim.errors import MpsimError, counted, left_out_files, option, unknown

Progress = Callable[[int, int], None]
"""A function that is called with the work done so far and the largest possible total."""


def quiet(done: int, total: int) -> None:
    """The default `Progress` function, which shows nothing."""


@dataclass(frozen=True)
class Trained:
    """A trained feed-forward net, and a record of its training.

    Attributes:
        circuit: The net, with inputs `x` and outputs `y`.
        summary: One line that says how the training ended.
        curve: The error at each check during the training. For a perceptron, it is the fraction of
            wrong answers in each epoch.
        failure: Why the training did not reach its aim, or None if it did.
        steps: How many times a sample was shown to the net.
        diverged: Whether the error grew without limit. The net then has the best earlier weights.
    """

    circuit: Circuit
    summary: str
    curve: Sequence[float] = ()
    failure: str | None = None
    steps: int = 0
    diverged: bool = False


def check_positive(**settings: float | None) -> None:
    for name, value in settings.items():
        if value is not None and not (value > 0 and math.isfinite(value)):
            raise MpsimError(f"{option(name)} must be above 0, not {value}")


def configured(
    models: Mapping[str, Any], name: str, settings: dict[str, Any], **optional: object
) -> Callable[[object], Any]:
    """The model's training function with `settings`, and with those of `optional` that it has."""
    if name not in models:
        raise unknown("model", name, models)
    _, *known = inspect.signature(models[name]).parameters
    for key in settings:
        if key not in known:
            raise unknown(f"setting of `{name}`", key, known)
    return partial(models[name], **settings, **{k: v for k, v in optional.items() if k in known})


def left_out_notes(rows: int, files: Sequence[Path] = ()) -> list[str]:
    """Tells the user about the rows and files that were not read."""
    notes = [f"left out {counted(rows, 'row')} with missing values"] if rows else []
    if files:
        notes.append(left_out_files(files))
    return notes
