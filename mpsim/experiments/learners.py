"""The chapter's worked examples and exercises on learning."""

from collections.abc import Iterator
from functools import partial
from statistics import median
from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.formats.datasets.samples import Samples
from mpsim.models import correlation, mlp, perceptron, predict
from mpsim.models.memories.rules import coupling
from mpsim.views.plots.patterns import table

_PAIRS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
_GATES = {"AND": [-1, -1, -1, 1], "NAND": [1, 1, 1, -1], "XOR": [-1, 1, 1, -1]}


def _vector(values: Array) -> str:
    return "(" + ", ".join(f"{value + 0:.6g}" for value in values) + ")"


def _associate(keys: Array, recollections: Array, probes: Array) -> Iterator[str]:
    net = correlation(Samples.of(keys, recollections)).circuit
    yield "The matrix is"
    yield from table([["", *(f"{weight:g}" for weight in row)] for row in coupling(net, "x", "y")])
    for probe, answer in zip(probes, predict(net, probes).outputs, strict=True):
        yield f"{_vector(probe)} recalls {_vector(answer)}"


def rotation() -> Iterator[str]:
    """A correlation matrix learns a rotation from what it does to the three axes."""
    yield from _associate(np.eye(3), np.diag([-1, 1, -1]), np.vstack([np.eye(3), np.ones(3)]))


def exercise2() -> Iterator[str]:
    """A correlation matrix stores four orthogonal keys."""
    signs = np.array([[1, 1, 1, 1], [1, 1, -1, -1], [1, -1, 1, -1], [1, -1, -1, 1]])
    yield "The keys' dot products are"
    yield from table([["", *row] for row in signs @ signs.T])
    yield "so half of each key is a unit vector."
    recollections = np.array([[1, 2, 3], [3, 2, 1], [1, 0, 1], [0, 1, 0]])
    yield from _associate(signs / 2, recollections, signs / 2)


def perceptron_example() -> Iterator[str]:
    """The perceptron's worked example, then AND, NAND and XOR from the same start."""
    runs = {"(1, 0) is -1, threshold fixed": (Samples.of([[1, 0]], [-1]), True)}
    runs |= {name: (Samples.of(_PAIRS, targets), False) for name, targets in _GATES.items()}
    runs["NAND, threshold fixed"] = Samples.of(_PAIRS, _GATES["NAND"]), True
    yield "From w = (0.1, 0.1) and threshold 0.05, at rate 1:"
    learn = partial(perceptron, weights=[0.1, 0.1], threshold=0.05, epochs=100)
    for name, (samples, fixed) in runs.items():
        result = learn(samples, fixed_threshold=fixed)
        threshold = float(result.circuit.node("y")["threshold"])
        weights = _vector(coupling(result.circuit, "x", "y")[0])
        learnt = f"{result.summary}, w = {weights}, threshold {threshold:.6g}"
        yield f"{name}: {result.failure or learnt}"


class Variant(NamedTuple):
    hidden_gain: float
    momentum: float
    clip: bool = False


XOR_VARIANTS = {
    "as printed": Variant(2, 0),
    "as printed, momentum 0.9": Variant(2, 0.9),
    "as printed, clipped error": Variant(2, 0, clip=True),
    "as printed, momentum 0.9, clipped error": Variant(2, 0.9, clip=True),
    "true gradient": Variant(1, 0),
    "true gradient, momentum 0.9": Variant(1, 0.9),
}


def xor_steps(variant: Variant, seeds: range) -> list[int]:
    """The number of steps of each run that solved XOR within 50,000 steps."""
    samples = Samples.of(2 * _PAIRS - 1, _GATES["XOR"])
    runs = (
        mlp(
            samples,
            [2],
            rate=0.05,
            momentum=variant.momentum,
            epochs=12_500,
            goal=0.01,
            window=50,
            clip=variant.clip,
            hidden_gain=variant.hidden_gain,
            raw=True,
            seed=seed,
        )
        for seed in seeds
    )
    return [run.steps for run in runs if run.failure is None]


def exercise5(seed: int) -> Iterator[str]:
    """Backpropagation learns XOR on a 2-2-1 net, from 200 random sets of initial weights."""
    rows: list[list[object]] = [["rule", "solved of 200", "median steps"]]
    for name, variant in XOR_VARIANTS.items():
        steps = xor_steps(variant, range(200 * seed, 200 * seed + 200))
        rows.append([name, len(steps), f"{median(steps):,.0f}"])
    yield from table(rows)
    yield "The other runs sit in a local minimum."
