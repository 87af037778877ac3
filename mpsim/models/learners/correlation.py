"""The correlation matrix memory: C = rate * sum of r s^T, on `linear` cells."""

import numpy as np

from mpsim.errors import MpsimError, counted
from mpsim.formats.datasets.samples import Samples
from mpsim.models.learners.coding import Targets, as_samples
from mpsim.models.learners.layers import Layer, layered_net
from mpsim.models.training import Trained, check_positive


def correlation(samples: Samples, *, rate: float = 1.0, classes: bool | None = None) -> Trained:
    """Stores pairs of a key (the inputs) and its targets in a correlation matrix memory.

    If the keys are orthogonal, each key recalls exactly its targets, whatever its length.

    Args:
        samples: `Samples`, or a DataFrame whose last column is the target.
        rate: The factor on all weights.
        classes: True treats the targets as class labels, and False as numbers. By default, text is
            treated as class labels.

    Returns:
        The net. Its `summary` says if the keys are not orthogonal.

    Raises:
        MpsimError: A key is all zeros, the samples have no usable targets, or `rate` is not above
            0.
    """
    samples = as_samples(samples)
    check_positive(rate=rate)
    targets = Targets.of(samples, classes, most_guessed=0)
    lengths = np.linalg.norm(samples.inputs, axis=1, keepdims=True)
    if (empty := np.flatnonzero(lengths == 0)).size:
        message = f"the key of sample {empty[0] + 1} is all 0, so it can recall nothing"
        raise MpsimError(message, samples.place)
    keys = samples.inputs / lengths
    weights = rate * (targets.values / lengths).T @ keys
    layer = Layer(weights, np.zeros(len(weights)), "linear")

    summary = f"stored {counted(len(keys), 'pair')}"
    # With n inputs, at most n keys can be orthogonal, so comparing n + 1 keys is enough.
    some = keys[: keys.shape[1] + 1]
    cosines = np.abs(np.triu(some @ some.T, 1))
    if cosines.max() > 1e-6:
        first, second = np.unravel_index(cosines.argmax(), cosines.shape)
        summary += (
            f"; the keys are not orthogonal (samples {first + 1} and {second + 1} have a cosine "
            f"of {cosines.max():.2g}), so recall has crosstalk"
        )
    circuit = layered_net("correlation", [layer], samples, targets.classes)
    return Trained(circuit, summary, steps=len(keys))
