"""Scales inputs and encodes class labels for training, and splits off a holdout set."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mpsim.circuit import exact
from mpsim.circuit.exact import Array
from mpsim.errors import MpsimError
from mpsim.formats.datasets.categories import duplicates_message, is_one_hot, near_duplicates
from mpsim.formats.datasets.samples import Samples, read_samples
from mpsim.signals.frames import is_pandas

_MOST_CLASSES = 1_000


class Scaling(NamedTuple):
    """z = (x - mean) @ matrix. A diagonal matrix is stored as a vector."""

    mean: Array
    matrix: Array

    @staticmethod
    def none(x: Array) -> "Scaling":
        return Scaling(np.zeros(x.shape[1]), np.ones(x.shape[1]))

    @staticmethod
    def standard(x: Array) -> "Scaling":
        """Gives each column mean 0 and standard deviation 1. A constant column becomes 0."""
        mean = x.mean(axis=0)
        with np.errstate(over="ignore"):
            spread = x.std(axis=0)
        if not np.isfinite(spread).all():
            raise MpsimError("some values are too large to learn from: their squares overflow")
        varies = spread > 1e-13 * np.abs(mean)
        return Scaling(mean, varies / np.where(varies, spread, 1))

    @staticmethod
    def white(x: Array) -> "Scaling":
        """Also makes the columns uncorrelated, so that the gradient points at the minimum."""
        standard = Scaling.standard(x)
        _, values, axes = np.linalg.svd(standard.apply(x), full_matrices=False)
        varies = values > 1e-9 * values[0]
        gains = np.divide(len(x) ** 0.5, values, np.zeros_like(values), where=varies)
        return Scaling(standard.mean, standard.matrix[:, None] * axes.T * gains)

    def apply(self, x: Array) -> Array:
        centred = x - self.mean
        if self.matrix.ndim == 2:
            return centred @ self.matrix
        return np.multiply(centred, self.matrix, out=centred)

    def fold(self, weights: Array, thresholds: Array) -> tuple[Array, Array]:
        """Turns weights and thresholds for the scaled inputs z into ones for the raw inputs x."""
        folded = weights @ self.matrix.T if self.matrix.ndim == 2 else weights * self.matrix
        return folded, thresholds + folded @ self.mean


@dataclass(frozen=True)
class Targets:
    """The targets as numbers.

    Two classes become one column of -1 and +1. With more classes, each gets its own column.
    """

    values: Array
    classes: list[Any] | None

    @staticmethod
    def of(samples: Samples, classes: bool | None, most_guessed: int = 2) -> "Targets":
        """If `classes` is None, text and a few repeated integers are treated as class labels."""
        given = _targets(samples)
        is_text = given.dtype.kind == "U"
        labels, index = np.unique(given[:, 0], return_inverse=True)
        if classes is None:
            few = 2 <= len(labels) <= most_guessed and 2 * len(labels) <= len(given)
            classes = is_text or (given.shape[1] == 1 and few and bool((labels % 1 == 0).all()))
        if not classes:
            if is_text:
                raise MpsimError("the targets are text, not numbers", samples.place)
            return Targets(given, None)
        if samples.ambiguity:
            raise samples.ambiguity
        if given.shape[1] > 1:
            if not is_one_hot(given):
                message = "classes need one target column, or several with a single 1 in each row"
                raise MpsimError(message, samples.place)
            titles, count = samples.target_names, given.shape[1]
            is_text = len(set(filter(None, titles))) == count
            labels, index = (
                np.array(titles if is_text else range(1, count + 1)),
                given.argmax(axis=1),
            )
        if not is_text and labels.tolist() in ([-1], [1]):  # the other sign is a class too
            labels, index = np.array([-1, 1]), (given[:, 0] > 0).astype(int)
        if not 2 <= len(labels) <= _MOST_CLASSES:
            allowed = f"there can be 2 to {_MOST_CLASSES:,} classes"
            raise MpsimError(f"{allowed}, and the target has {len(labels):,}", samples.place)
        hot = np.where(index[:, None] == np.arange(len(labels)), 1.0, -1.0)
        names = labels.tolist() if is_text else exact.unpack(exact.array(labels))
        return Targets(hot[:, 1:] if len(labels) == 2 else hot, names)


def as_samples(data: object) -> Samples:
    """A DataFrame is read as a file is, with its last column as the target."""
    if is_pandas(data):
        return read_samples(data)
    if not isinstance(data, Samples):
        hint = "`Samples.of`, `Samples.of_pictures` and `read_samples` make them"
        raise MpsimError(f"expected samples, found a `{type(data).__name__}`", hint=hint)
    return data


def _targets(samples: Samples) -> Array:
    if samples.targets is None:
        raise MpsimError("these samples have no targets", samples.place)
    labels = np.unique(samples.targets).tolist() if samples.targets.dtype.kind == "U" else []
    # For pictures, single letters such as `a` and `A` are different classes.
    if duplicates := near_duplicates(
        label for label in labels if len(label) > 1 or not samples.shape
    ):
        message, hint = duplicates_message(duplicates)
        raise MpsimError(f"the labels {message}", samples.place, hint)
    return samples.targets


def split(samples: Samples, share: float, seed: int = 0) -> tuple[Samples, Samples]:
    """Splits samples at random into a training set and a holdout set.

    The split is stratified: each class gives the same fraction of its samples to the holdout. For
    numeric targets, the holdout is spread over their whole range.

    Args:
        samples: `Samples`, or a DataFrame whose last column is the target.
        share: The fraction of the samples to hold out, between 0 and 1.
        seed: The seed for the choice of samples.

    Returns:
        The training set and the holdout set.

    Raises:
        MpsimError: The samples have no targets, or one of the two sets would be empty.
    """
    if not 0 < share < 1:
        raise MpsimError(f"the holdout must be a share between 0 and 1, not {share}")
    samples = as_samples(samples)
    given = _targets(samples)
    targets = given.argmax(axis=1) if is_one_hot(given) else given[:, 0]
    order = np.random.default_rng(seed).permutation(len(samples))
    order = order[np.argsort(targets[order], kind="stable")]
    # Evenly spaced samples from the sorted targets give each class its share, give or take one.
    picked = np.diff(np.floor(np.arange(len(order) + 1) * share + 0.5)) > 0
    if targets.dtype.kind == "U":  # the only sample of a class must be used for training
        _, which, counts = np.unique(targets[order], return_inverse=True, return_counts=True)
        picked &= counts[which] > 1
    if picked.all() or not picked.any():
        message = f"a holdout of {share} of {len(order)} rows leaves one of the two sets empty"
        raise MpsimError(message, samples.place, "a class needs a sample in each set")
    return samples.take(np.sort(order[~picked])), samples.take(np.sort(order[picked]))
