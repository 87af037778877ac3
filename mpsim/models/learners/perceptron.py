"""The perceptron: w += rate (d - y) x, until a pass over the samples makes no mistake."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.errors import MpsimError, counted
from mpsim.formats.datasets.samples import Samples
from mpsim.models.learners.coding import Scaling, Targets, as_samples
from mpsim.models.learners.layers import Layer, layered_net
from mpsim.models.training import Progress, Trained, check_positive, quiet
from mpsim.support.blas import one_blas_thread

_WORK = 3_000_000_000  # multiplications that the default number of epochs may take
_POCKET = 16
_LARGEST_WEIGHT = 1e150


def perceptron(
    samples: Samples,
    *,
    rate: float = 1.0,
    epochs: int | None = None,
    weights: Sequence[float] | None = None,
    threshold: float | None = None,
    fixed_threshold: bool = False,
    raw: bool = False,
    seed: int = 0,
    progress: Progress = quiet,
) -> Trained:
    """Trains a perceptron until a pass over the samples makes no mistake.

    For two classes, the net has one `sign` cell. For more, it has one `linear` cell for each class,
    and the highest output wins.

    Args:
        samples: `Samples`, or a DataFrame whose last column is the target.
        rate: The learning rate.
        epochs: The largest number of passes over the samples. The default is from 100 to 100,000,
            depending on the size of the data.
        weights: The initial weights, for two classes only. This implies `raw`.
        threshold: The initial threshold. This implies `raw`.
        fixed_threshold: Never change the threshold, as in the textbook. This implies `raw`.
        raw: Do not scale or shuffle the samples.
        seed: The seed for all random choices.
        progress: Is called with the work done so far and the total.

    Returns:
        The net and a record of its training. If every pass had a mistake, `failure` says so.

    Raises:
        MpsimError: The samples have no usable targets, or a setting is not valid.
    """
    from mpsim.models.learners.perceptron_kernel import epoch

    samples = as_samples(samples)
    check_positive(rate=rate, epochs=epochs)
    targets, rng = Targets.of(samples, classes=True), np.random.default_rng(seed)
    raw = raw or fixed_threshold or weights is not None or threshold is not None
    scaling = Scaling.none(samples.inputs) if raw else Scaling.standard(samples.inputs)
    x = np.ascontiguousarray(samples.inputs) if raw else scaling.apply(samples.inputs)
    cells = targets.values.shape[1]
    is_wanted = targets.values > 0
    wanted = is_wanted.argmax(axis=1) if cells > 1 else is_wanted[:, 0].astype(np.int64)
    w, theta = _start(rng, (cells, x.shape[1]), weights, threshold)
    order = np.arange(len(x)) if raw else rng.permutation(len(x))
    epochs = epochs or int(np.clip(_WORK // (x.size * cells + 20 * len(x)), 100, 100_000))

    curve: list[float] = []
    # If training fails, the last weights may be poor. So the best are kept (pocket algorithm).
    pocket: deque[tuple[Array, Array]] = deque(maxlen=_POCKET)
    fewest = len(x)
    while len(curve) < epochs and fewest:
        mistakes = epoch(x, wanted, order, w, theta, float(rate), not fixed_threshold)
        if not np.abs(w).max() < _LARGEST_WEIGHT:
            raise MpsimError(f"the rate {rate:g} makes the weights overflow")
        curve.append(mistakes / len(x))
        if mistakes <= fewest:
            fewest = mistakes
            pocket.append((w.copy(), theta.copy()))
        progress(len(curve), epochs)

    summary, failure = f"a clean pass in epoch {len(curve):,}", None
    if fewest:
        summary = f"stopped after {counted(epochs, 'epoch')}"
        cause = "the classes may not be linearly separable"
        failure = f"no clean pass in {counted(epochs, 'epoch')}: {cause}"
        if not (raw and epochs <= _POCKET):  # a worked example must show its last weights
            w, theta = _best([*pocket, (w, theta)], x, wanted)
    layer = Layer(*scaling.fold(w, theta), "sign" if cells == 1 else "linear")
    circuit = layered_net("perceptron", [layer], samples, targets.classes)
    return Trained(circuit, summary, curve, failure, len(curve) * len(x))


def _start(
    rng: np.random.Generator,
    shape: tuple[int, int],
    weights: Sequence[float] | None,
    threshold: float | None,
) -> tuple[Array, Array]:
    w, theta = rng.uniform(-0.1, 0.1, shape), rng.uniform(-0.1, 0.1, shape[0])
    if weights is not None:
        if (1, len(weights)) != shape:
            message = f"starting weights need two classes, and {shape[1]} values (one per input)"
            raise MpsimError(message)
        w[0] = weights
    if threshold is not None:
        theta[:] = threshold
    if not (np.isfinite(w).all() and np.isfinite(theta).all()):
        raise MpsimError("the starting weights and threshold must be finite")
    return w, theta


@one_blas_thread()
def _best(candidates: list[tuple[Array, Array]], x: Array, wanted: Array) -> tuple[Array, Array]:
    weights, thresholds = map(np.concatenate, zip(*candidates, strict=True))
    a = (x @ weights.T - thresholds).reshape(len(x), len(candidates), -1)
    answers = a.argmax(axis=2) if a.shape[2] > 1 else a[:, :, 0] >= 0
    return candidates[int((answers == wanted[:, None]).sum(axis=0).argmax())]
