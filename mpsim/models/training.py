"""What all trainers share: progress, checked settings and the result."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mpsim.circuit.circuit import Circuit
from mpsim.errors import MpsimError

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
