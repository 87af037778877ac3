"""The multilayer perceptron, trained by backpropagation."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from mpsim import limits
from mpsim.circuit.exact import Array
from mpsim.circuit.kinds import CELL_KINDS, KINDS
from mpsim.errors import MpsimError, counted, option, unknown
from mpsim.formats.datasets.samples import Samples
from mpsim.models.learners.backpropagation import Network, Rule, descend
from mpsim.models.learners.coding import Scaling, Targets, as_samples
from mpsim.models.learners.descent import Descent
from mpsim.models.learners.layers import Layer, layered_net
from mpsim.models.training import Progress, Trained, check_positive, quiet
from mpsim.support.blas import one_blas_thread
from mpsim.support.jit import summing_kernel

ACTIVATIONS = ("bipolar", "sigmoid", "linear")

_CACHED_ENTRIES = 12_000  # this many values of a layer fit in the processor's cache
_STEPS_PER_CHECK = 500  # at least, so that a tiny table does not spend its time in Python
_HALVINGS = 3  # how often the default rate is halved when the error stops falling
_WORK = 10**10  # weight updates that the default number of epochs may take


@one_blas_thread()
def mlp(
    samples: Samples,
    hidden: Sequence[int] | None = None,
    *,
    activation: str = "bipolar",
    output: str = "linear",
    rate: float | None = None,
    momentum: float = 0.9,
    epochs: int | None = None,
    goal: float | None = None,
    window: int | None = None,
    clip: bool = False,
    hidden_gain: float = 1.0,
    classes: bool | None = None,
    raw: bool = False,
    seed: int = 0,
    progress: Progress = quiet,
) -> Trained:
    """Trains a multilayer perceptron by backpropagation.

    Training stops when the mean squared error reaches `goal`, or no longer falls.

    Args:
        samples: `Samples`, or a DataFrame whose last column is the target.
        hidden: The size of each hidden layer, or `[]` for none. The default is one layer with 16
            cells, or with 2 for each output if that is more.
        activation: The kind of the hidden cells: `bipolar`, `sigmoid` or `linear`.
        output: The kind of the output cells, with the same choices.
        rate: The learning rate. By default it is chosen from the data, and lowered when the error
            stops falling or diverges.
        momentum: The fraction of the previous update that is added to each update.
        epochs: The largest number of passes over the samples. The default depends on the sizes of
            the data and the net.
        goal: The mean squared error to stop at, in the units of the targets.
        window: Pick samples at random, and compare `goal` with the mean error of this many of the
            latest samples.
        clip: Count no error for an output that is beyond its class's target of +1 or -1.
        hidden_gain: A factor on the deltas of the hidden cells. 1 gives the true gradient.
        classes: True treats the targets as class labels, and False as numbers. By default, text is
            treated as class labels, and so are up to 20 repeated integers.
        raw: Do not scale the inputs and the targets.
        seed: The seed for all random choices.
        progress: Is called with the work done so far and the total.

    Returns:
        The net and a record of its training. `failure` says if it diverged or missed `goal`.

    Raises:
        MpsimError: The samples have no usable targets, or a setting is not valid.
    """
    smallest = min(hidden or [1])
    samples = as_samples(samples)
    check_positive(rate=rate, epochs=epochs, goal=goal, window=window, hidden=smallest)
    for kind in (activation, output):
        if kind not in ACTIVATIONS:
            raise unknown("kind of cell for backpropagation", kind, ACTIVATIONS)
    if not 0 <= momentum < 1:
        raise MpsimError(f"{option('momentum')} must be at least 0 and below 1, not {momentum}")
    if window and goal is None:
        raise MpsimError(f"{option('window')} needs {option('goal')}, the error to stop at")
    targets, rng = Targets.of(samples, classes, most_guessed=20), np.random.default_rng(seed)
    if clip and (targets.classes is None or output == "sigmoid"):
        raise MpsimError(f"{option('clip')} works only for classes with targets of +1 and -1")

    scaling = Scaling.none(samples.inputs) if raw else Scaling.standard(samples.inputs)
    x = scaling.apply(samples.inputs)
    d, centre, unit = _scaled_targets(targets, output, raw)
    hidden = [max(16, 2 * d.shape[1])] if hidden is None else hidden
    sizes = [x.shape[1], *hidden, d.shape[1]]
    kinds = [activation] * len(hidden) + [output]
    limits.FIBERS.check(sum(a * b for a, b in pairwise(sizes)))
    net = Network.of(sizes, [CELL_KINDS[kind] for kind in kinds], _first_weights(sizes, rng))
    first_rate = rate or _default_rate(x, sizes, activation, momentum)
    rule = Rule(float(first_rate), float(momentum), clip, float(hidden_gain))
    epochs = epochs or _default_epochs(len(x), net.weights.size)

    trainer = _Trainer(net, rule, x, d, unit, rng)
    if window and goal:
        descent = trainer.by_window(window, goal, epochs, progress)
    else:
        descent = trainer.by_epochs(goal, epochs, _HALVINGS if rate is None else 0, progress)

    layers = _layers(descent.best_parameters, sizes, kinds)
    layers[0] = Layer(*scaling.fold(layers[0].weights, layers[0].thresholds), layers[0].kind)
    if output == "linear":
        top = layers[-1]
        layers[-1] = Layer(top.weights * unit[:, None], top.thresholds * unit - centre, output)
    elif targets.classes is None and not raw:
        layers.append(Layer(np.diag(unit), -centre, "linear"))
    steps = counted(trainer.steps, "step") if window else counted(trainer.steps // len(x), "epoch")
    return Trained(
        layered_net("mlp", layers, samples, targets.classes),
        f"mean squared error {descent.best:.4g} after {steps}",
        descent.curve,
        descent.failure(rule.rate, "it is in a local minimum; try another seed or more cells"),
        trainer.steps,
        descent.diverged,
    )


def _first_weights(sizes: Sequence[int], rng: np.random.Generator) -> Array:
    parts = []
    for below, size in pairwise(sizes):
        spread = min(0.5, math.sqrt(3 / below))
        parts.append(rng.uniform(-spread, spread, (below + 1) * size))
    return np.concatenate(parts)


def _default_rate(x: Array, sizes: Sequence[int], activation: str, momentum: float) -> float:
    reach = max(float(np.mean(x * x)) * sizes[0], *sizes[1:])
    return min(0.1, (1.0 if activation == "linear" else 4.0) / (1 + reach)) * (1 - momentum)


def _default_epochs(samples: int, weights: int) -> int:
    affordable = _WORK // (samples * (weights + 200))
    return int(np.clip(affordable, 20, 10**6 // samples + 2000))


def _scaled_targets(targets: Targets, output: str, raw: bool) -> tuple[Array, Array, Array]:
    """Returns the scaled targets d, `centre` and `unit`. The original is d * unit + centre."""
    d = targets.values
    centre, unit = np.zeros(d.shape[1]), np.ones(d.shape[1])
    if targets.classes is not None:
        return np.ascontiguousarray((d + 1) / 2 if output == "sigmoid" else d), centre, unit
    if not raw:
        spread = d.std(axis=0) if output == "linear" else np.ptp(d, axis=0) / 1.6
        centre = d.mean(axis=0) if output == "linear" else (d.min(axis=0) + d.max(axis=0)) / 2
        unit = np.where(spread > 0, spread, 1)
        if output == "sigmoid":  # from 0.1 to 0.9, where bipolar cells go from -0.8 to 0.8
            centre, unit = centre - unit, 2 * unit
    return np.ascontiguousarray((d - centre) / unit), centre, unit


def _layers(weights: Array, sizes: Sequence[int], kinds: Sequence[str]) -> list[Layer]:
    ends = np.cumsum([(below + 1) * size for below, size in pairwise(sizes)])
    parts = np.split(weights, ends[:-1])
    rows = (part.reshape(size, -1) for part, size in zip(parts, sizes[1:], strict=True))
    return [Layer(part[:, :-1], part[:, -1], kind) for part, kind in zip(rows, kinds, strict=True)]


class _Trainer:
    def __init__(
        self, net: Network, rule: Rule, x: Array, d: Array, unit: Array, rng: np.random.Generator
    ) -> None:
        self.net, self.rule, self.x, self.d, self.rng = net, rule, x, d, rng
        self.unit = unit
        self.steps = 0

    def _show(self, picks: Array) -> Array:
        errors = np.empty(picks.size)
        summing_kernel(descend)(self.net, self.rule, self.x, self.d, picks, errors)
        self.steps += picks.size
        return errors

    def _error(self) -> float:
        """The mean squared error over all samples, in the targets' own units."""
        sizes = self.net.sizes.tolist()
        layers = _layers(self.net.weights, sizes, [KINDS[k].name for k in self.net.kinds])
        total, rows = 0.0, max(_CACHED_ENTRIES // max(sizes), 16)
        with np.errstate(over="ignore", invalid="ignore"):
            for first in range(0, len(self.x), rows):
                y, d = self.x[first : first + rows], self.d[first : first + rows]
                for layer in layers:
                    y = y @ layer.weights.T - layer.thresholds
                    if layer.kind != "linear":
                        y = 1 / (1 + np.exp(-y))  # much quicker than `tanh`
                        y = 2 * y - 1 if layer.kind == "bipolar" else y
                errors = np.where(self.rule.clip & (y * d > d**2), 0, d - y)
                total += float(np.sum((errors * self.unit) ** 2))
        return total / self.d.size

    def _descent(self, goal: float | None, patience: int) -> Descent:
        floor = 1e-8 * float(np.mean(self.unit**2))
        return Descent(self.net.weights.copy(), self._error(), goal, patience, 0.01, floor)

    def by_epochs(
        self, goal: float | None, epochs: int, halvings: int, progress: Progress
    ) -> Descent:
        count = len(self.x)
        together = -(-_STEPS_PER_CHECK // count)
        descent = self._descent(goal, patience=int(np.clip(50_000 // count, 5, 50)))
        for done in range(0, epochs, together):
            rows = np.tile(np.arange(count), (min(together, epochs - done), 1))
            self._show(self.rng.permuted(rows, axis=1).ravel())
            descent.record(self._error(), self.net.weights)
            progress(done + len(rows), epochs)
            if descent.diverged and halvings:  # the rate is the default, so we may lower it
                self.net.weights[:], self.net.velocity[:] = descent.best_parameters, 0
                self.rule = self.rule._replace(rate=self.rule.rate / 4)
                descent.diverged = False
            elif descent.is_stalled and halvings:
                self.rule = self.rule._replace(rate=self.rule.rate / 2)
                halvings -= 1
                descent.wait_again()
            if descent.is_done or descent.is_stalled:
                break
        return descent

    def by_window(self, window: int, goal: float, epochs: int, progress: Progress) -> Descent:
        """Stops at the first step at which the moving average of the errors reaches the goal."""
        descent, total = self._descent(goal, patience=10), epochs * len(self.x)
        descent.best, recent = math.inf, np.zeros(0)
        while self.steps < total and not descent.is_done:
            count = min(max(_STEPS_PER_CHECK, window), total - self.steps)
            picks = self.rng.integers(len(self.x), size=count)
            before = self.net.weights.copy(), self.net.velocity.copy()
            errors = np.concatenate([recent, self._show(picks) * np.mean(self.unit**2)])
            width = min(window, errors.size)
            with np.errstate(over="ignore", invalid="ignore"):
                means = np.convolve(errors, np.ones(width), "valid") / width
            if errors.size >= window and (reached := np.flatnonzero(means <= goal)).size:
                self.net.weights[:], self.net.velocity[:] = before
                self.steps -= picks.size
                self._show(picks[: reached[0] + window - recent.size])
                means = means[: reached[0] + 1]
            descent.record(float(means[-1]), self.net.weights)
            recent = errors[errors.size - window + 1 :]
            progress(self.steps, total)
        return descent
