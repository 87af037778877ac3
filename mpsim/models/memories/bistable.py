"""The bistable gradient network: dx/dt = x - x^3 + W x, integrated with Euler's method."""

import math
from decimal import ROUND_FLOOR, Context

import numpy as np

from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.errors import MpsimError, unknown
from mpsim.formats.datasets.patterns import Patterns
from mpsim.formats.datasets.stored_patterns import new_memory
from mpsim.models.memories import rules
from mpsim.models.training import Progress, check_positive, quiet
from mpsim.support.blas import one_blas_thread

RULES = ("cd", "ridge", "hebb")
_GAMMAS = {"hebb": 1.0, "ridge": 10.0}
_CURVE_POINTS = 100  # at most, in `meta curve`


class DivergedError(MpsimError):
    """The weights grew without limit during training, because the learning rate is too high.

    Attributes:
        circuit: The net with the last weights that were still usable.
    """

    circuit: Circuit


def bgn(
    patterns: object,
    rule: str = "cd",
    *,
    gamma: float | None = None,
    amplitude: float | None = None,
    steps: int | None = None,
    epochs: int | None = None,
    rate: float | None = None,
    seed: int = 0,
    progress: Progress = quiet,
) -> Circuit:
    """Stores patterns in a bistable gradient network.

    The cells are the array `x`, and a probe is their state at tick 0.

    Args:
        patterns: The patterns to store: `Patterns`, or anything that `Patterns.of` accepts.
        rule: The learning rule: `cd` (contrastive divergence), `ridge` or `hebb`.
        gamma: The factor on all weights. The default is 1 for `hebb` and 10 for `ridge`.
        amplitude: `cd` makes each pattern, multiplied by this number, a fixed point. The default is
            2. With 1, the net removes no noise.
        steps: The number of Euler steps that `cd` takes from each pattern. The default is 1.
        epochs: The number of passes of `cd` over the patterns. The default is 30.
        rate: The learning rate of `cd`. The default is half of the rate that would cancel an error
            in one update.
        seed: The seed for all random choices.
        progress: Is called with the work done so far and the total.

    Returns:
        The net.

    Raises:
        DivergedError: The learning rate is too high.
        MpsimError: The patterns are not valid or too large, or a setting does not fit the rule.
    """
    stored = Patterns.of(patterns)
    if rule not in RULES:
        raise unknown("rule for a bistable gradient network", rule, RULES)
    of_cd = {"amplitude": amplitude, "steps": steps, "epochs": epochs, "rate": rate}
    check_positive(gamma=gamma, **of_cd)
    for name, value in ({"gamma": gamma} if rule == "cd" else of_cd).items():
        if value is not None:
            raise MpsimError(f"the rule `{rule}` has no `{name}`")
    rules.check_size(stored)
    if rule != "cd":
        size = stored.values.shape[1]
        weights = rules.hebb(stored) / size if rule == "hebb" else rules.ridge(stored)
        return _net(stored, rule, (gamma or _GAMMAS[rule]) * weights)

    learner = _ContrastiveDivergence(stored.values, amplitude or 2.0, steps or 1, rate, seed)
    epochs = epochs or 30
    for epoch in range(epochs):
        before = learner.weights()
        if not learner.epoch():
            cause = f"the rate {learner.rate:.3g} is too high"
            error = DivergedError(f"training diverged in epoch {epoch + 1}: {cause}")
            error.circuit = _net(stored, rule, before)
            raise error
        progress(epoch + 1, epochs)
    circuit = _net(stored, rule, learner.weights())
    drifts = learner.drifts[:: 1 + epochs // _CURVE_POINTS]
    circuit.meta["curve"] = [float(f"{drift:.3g}") for drift in drifts]
    return circuit


def _net(stored: Patterns, rule: str, weights: Array) -> Circuit:
    circuit = new_memory("bgn", stored)
    circuit.meta["rule"] = rule
    cells = circuit.add_cell("x", len(weights), kind="bistable", dt=safe_step(weights))
    circuit.connect_matrix(cells, cells, weights)
    circuit.add_output("x")
    return circuit


@one_blas_thread()
def safe_step(weights: Array) -> float:
    """An Euler step that is small enough for the energy to fall in every reachable state."""
    lowest, highest = np.linalg.eigvalsh(weights)[[0, -1]]
    step = min(0.05, 1 / (3 * (1 + highest) + abs(lowest)))
    return float(Context(3, ROUND_FLOOR).create_decimal(repr(float(step))))


class _ContrastiveDivergence:
    """W += rate (x0 x0^T - xk xk^T), where x0 is a pattern and xk is the state k steps later."""

    def __init__(
        self, patterns: Array, amplitude: float, steps: int, rate: float | None, seed: int
    ) -> None:
        size = patterns.shape[1]
        self.starts, self.steps = amplitude * patterns.astype(np.float64), steps
        # A longer step would overshoot on the cubic's slope, which grows with the amplitude.
        self.dt = min(0.1, 0.4 / amplitude**2)
        self.rate = rate or 0.5 / (steps * self.dt * amplitude**2 * size)
        self.rng = np.random.default_rng(seed)
        # BLAS keeps a symmetric matrix in one triangle, which halves the work.
        self.upper = np.asfortranarray(np.triu(self.rng.normal(0, 0.001, (size, size)), 1))
        self.drifts: list[float] = []  # for each epoch, the mean squared distance of xk from x0
        self.bound = 1e3 * (1 + amplitude**2) * math.sqrt(size)

    def epoch(self) -> bool:
        """Makes one pass over the patterns. Returns False if the weights diverged."""
        from scipy.linalg.blas import dsymv, dsyr2

        self.drifts.append(0)
        with one_blas_thread(), np.errstate(over="ignore", invalid="ignore"):
            for start in self.starts[self.rng.permutation(len(self.starts))]:
                x = start
                for _ in range(self.steps):
                    x = x + self.dt * (x - x * x * x + dsymv(1.0, self.upper, x))
                self.drifts[-1] += (x - start) @ (x - start) / self.starts.size
                dsyr2(self.rate / 2, start - x, start + x, a=self.upper, overwrite_a=True)
                np.fill_diagonal(self.upper, 0)
            return bool(np.abs(self.upper).max() < self.bound)

    def weights(self) -> Array:
        return self.upper + self.upper.T
