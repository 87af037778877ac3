"""Decides when gradient descent stops, for both LMS and backpropagation."""

import math
from dataclasses import dataclass, field

import numpy as np

from mpsim.circuit.exact import Array


@dataclass
class Descent:
    """Records the error at each check, and keeps the best parameters so far."""

    best_parameters: Array
    best: float
    goal: float | None
    patience: int  # how many checks in a row may pass without an improvement
    gain: float  # the fraction by which the error must fall to count as an improvement
    floor: float  # an error so small that going on is pointless
    curve: list[float] = field(default_factory=list)
    diverged: bool = False

    def __post_init__(self) -> None:
        self.curve.append(self.best)
        self._mark, self._waited = self.best, 0

    def record(self, error: float, parameters: Array) -> None:
        self.diverged = not (math.isfinite(error) and error < 1e6 * (self.curve[0] + self.floor))
        if self.diverged:
            return
        self.curve.append(error)
        if error < self.best:
            self.best, self.best_parameters = error, np.copy(parameters)
        self._waited += 1
        if error < self._mark * (1 - self.gain):
            self._mark, self._waited = error, 0

    @property
    def is_done(self) -> bool:
        return self.diverged or self.best <= (self.floor if self.goal is None else self.goal)

    @property
    def is_stalled(self) -> bool:
        return self._waited >= self.patience

    def wait_again(self) -> None:
        self._waited = 0

    def failure(self, rate: float, stalled_because: str) -> str | None:
        if self.diverged:
            return f"training diverged: the rate {rate:.3g} is too high"
        if self.goal is not None and self.best > self.goal:
            cause = stalled_because if self.is_stalled else "the epochs ran out"
            return f"the error {self.best:.4g} is still above the goal {self.goal:g}: {cause}"
        return None
