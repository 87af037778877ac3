"""Least mean squares: the delta rule on `linear` cells."""

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.errors import counted
from mpsim.formats.datasets.samples import Samples
from mpsim.models.learners.coding import Scaling, Targets, as_samples
from mpsim.models.learners.descent import Descent
from mpsim.models.learners.layers import Layer, layered_net
from mpsim.models.training import Progress, Trained, check_positive, quiet
from mpsim.support.blas import one_blas_thread
from mpsim.support.jit import compiled_if_large


@one_blas_thread()
def lms(
    samples: Samples,
    *,
    online: bool = False,
    rate: float | None = None,
    epochs: int | None = None,
    goal: float | None = None,
    classes: bool | None = None,
    raw: bool = False,
    seed: int = 0,
    progress: Progress = quiet,
) -> Trained:
    """Trains linear cells with the least mean squares rule (the delta rule).

    Training stops when the mean squared error reaches `goal`, or no longer falls.

    Args:
        samples: `Samples`, or a DataFrame whose last column is the target.
        online: Update the weights after each sample, instead of after each epoch. They then keep
            moving a little around the best values.
        rate: The learning rate. The default is one that cannot diverge on this data.
        epochs: The largest number of passes over the samples. The default is 100,000.
        goal: The mean squared error to stop at, in the units of the targets.
        classes: True treats the targets as class labels, and False as numbers. By default, text is
            treated as class labels, and so are two repeated integers.
        raw: Do not whiten the inputs. With whitening, training takes only a few dozen epochs.
        seed: The seed for all random choices.
        progress: Is called with the work done so far and the total.

    Returns:
        The net and a record of its training. `failure` says if it diverged or missed `goal`.

    Raises:
        MpsimError: The samples have no usable targets, or a setting is not valid.
    """
    samples = as_samples(samples)
    check_positive(rate=rate, epochs=epochs, goal=goal)
    targets, rng = Targets.of(samples, classes), np.random.default_rng(seed)
    scaling = Scaling.none(samples.inputs) if raw else Scaling.white(samples.inputs)
    # The threshold is the weight of an input that is always -1.
    x = np.column_stack([scaling.apply(samples.inputs), -np.ones(len(samples))])
    d = targets.values
    if rate is None:
        longest, steepest = (x * x).sum(axis=1).max(), np.linalg.norm(x, 2) ** 2 / len(x)
        rate = float(min(0.1 / longest, 1 / len(x)) if online else 0.25 / steepest)
    epochs = epochs or 100_000
    w = np.zeros((d.shape[1], x.shape[1]))
    start = float(np.mean(d * d))
    gain = 1e-3 if online else 1e-14
    descent = Descent(w.copy(), start, goal, patience=30, gain=gain, floor=1e-28 * start)
    one_by_one = compiled_if_large(_one_by_one, 100 * x.size * d.shape[1])

    done = 0
    with np.errstate(over="ignore", invalid="ignore"):
        while done < epochs and not (descent.is_done or descent.is_stalled):
            if online:
                one_by_one(x, d, rng.permutation(len(x)), w, float(rate))
            else:
                w += 2 * rate / len(x) * (d - x @ w.T).T @ x
            descent.record(float(np.mean((d - x @ w.T) ** 2)), w)
            done += 1
            progress(done, epochs)

    w = descent.best_parameters
    layer = Layer(*scaling.fold(w[:, :-1], w[:, -1]), "linear")
    return Trained(
        layered_net("lms", [layer], samples, targets.classes),
        f"mean squared error {descent.best:.4g} after {counted(done, 'epoch')}",
        descent.curve,
        descent.failure(rate, "it has stopped falling"),
        done * len(x),
        descent.diverged,
    )


def _one_by_one(x: Array, d: Array, order: Array, w: Array, rate: float) -> None:
    for row in order:
        for cell in range(len(w)):
            w[cell] += rate * (d[row, cell] - np.sum(w[cell] * x[row])) * x[row]
