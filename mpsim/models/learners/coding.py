"""Between a table's own units and labels, and the numbers on which learners work well."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mpsim.circuit import exact
from mpsim.circuit.exact import Array
from mpsim.errors import MpsimError
from mpsim.formats.datasets.categories import is_one_hot, near_twins, twins_fault
from mpsim.formats.datasets.samples import Samples, read_samples
from mpsim.signals.frames import is_pandas

_MOST_CLASSES = 1_000


class Scaling(NamedTuple):
    """z = (x - mean) @ matrix, where a matrix of one axis stands for a diagonal one."""

    mean: Array
    matrix: Array

    @staticmethod
    def none(x: Array) -> "Scaling":
        return Scaling(np.zeros(x.shape[1]), np.ones(x.shape[1]))

    @staticmethod
    def standard(x: Array) -> "Scaling":
        """Each column gets mean 0 and deviation 1, or is 0 if it is constant."""
        mean = x.mean(axis=0)
        with np.errstate(over="ignore"):
            spread = x.std(axis=0)
        if not np.isfinite(spread).all():
            raise MpsimError("some values are too large to learn from: their squares overflow")
        varies = spread > 1e-13 * np.abs(mean)
        return Scaling(mean, varies / np.where(varies, spread, 1))

    @staticmethod
    def white(x: Array) -> "Scaling":
        """The columns also become uncorrelated, so that a gradient points at the minimum."""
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
        """The layer that does to x what the given one does to z."""
        folded = weights @ self.matrix.T if self.matrix.ndim == 2 else weights * self.matrix
        return folded, thresholds + folded @ self.mean


@dataclass(frozen=True)
class Targets:
    """Numbers as they are; two classes as one column of -1 and +1; more as a column each."""

    values: Array
    classes: list[Any] | None

    @staticmethod
    def of(samples: Samples, classes: bool | None, most_guessed: int = 2) -> "Targets":
        """Unless told, text is classes, and so are a few whole numbers that recur."""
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
        if samples.doubt:
            raise samples.doubt
        if given.shape[1] > 1:
            if not is_one_hot(given):
                message = "classes come from one target column, or from several with one 1 in a row"
                raise MpsimError(message, samples.place)
            titles, count = samples.target_names, given.shape[1]
            is_text = len(set(filter(None, titles))) == count
            labels, index = (
                np.array(titles if is_text else range(1, count + 1)),
                given.argmax(axis=1),
            )
        if not is_text and labels.tolist() in ([-1], [1]):  # a sign implies its opposite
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
    # Pictures of the letters `a` and `A` do show two things.
    if twins := near_twins(label for label in labels if len(label) > 1 or not samples.shape):
        message, hint = twins_fault(twins)
        raise MpsimError(f"the labels {message}", samples.place, hint)
    return samples.targets


def split(samples: Samples, share: float, seed: int = 0) -> tuple[Samples, Samples]:
    """Samples to train on, and a share that is kept out: of each class, or across the range."""
    if not 0 < share < 1:
        raise MpsimError(f"the holdout is a share between 0 and 1, not {share}")
    samples = as_samples(samples)
    given = _targets(samples)
    targets = given.argmax(axis=1) if is_one_hot(given) else given[:, 0]
    order = np.random.default_rng(seed).permutation(len(samples))
    order = order[np.argsort(targets[order], kind="stable")]
    # Evenly spaced picks along the sorted targets give each class its share, to within one.
    picked = np.diff(np.floor(np.arange(len(order) + 1) * share + 0.5)) > 0
    if targets.dtype.kind == "U":  # a class that is never shown cannot be learnt
        _, which, counts = np.unique(targets[order], return_inverse=True, return_counts=True)
        picked &= counts[which] > 1
    if picked.all() or not picked.any():
        message = f"a holdout of {share} leaves one side of {len(order)} rows empty"
        raise MpsimError(message, samples.place, "a class needs a sample for each side")
    return samples.take(np.sort(order[~picked])), samples.take(np.sort(order[picked]))
