"""What all trainers share: progress, checked settings and the result."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from mpsim.circuit.circuit import Circuit
from mpsim.errors import MpsimError, counted, listing, unknown

Progress = Callable[[int, int], None]  # how much is done, of at most how much


def quiet(done: int, total: int) -> None:
    pass


@dataclass(frozen=True)
class Trained:
    """A learner's net. `failure` says why training missed its aim, and is None if it did not."""

    circuit: Circuit
    summary: str
    curve: Sequence[float] = ()  # the error as training went on
    failure: str | None = None
    steps: int = 0  # samples shown
    diverged: bool = False


def check_positive(**settings: float | None) -> None:
    for name, value in settings.items():
        if value is not None and not (value > 0 and math.isfinite(value)):
            raise MpsimError(f"`{name}` must be above 0, not {value}")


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
        notes.append(f"left out {counted(len(files), 'file')} of other kinds: {listing(files, 20)}")
    return notes
