"""Times the memories and the learners beside NumPy and scikit-learn."""

import warnings

import numpy as np
from sklearn.linear_model import Perceptron
from sklearn.neural_network import MLPRegressor

from benchmarks.timing import Times, same, timed
from mpsim import models
from mpsim.experiments.mnist import load_digits


def _states(results: list[models.Recall]) -> np.ndarray:
    return np.array([result.state for result in results])


def _sweeps(w: np.ndarray, probes: np.ndarray) -> np.ndarray:
    """One cell at a time, in all the probes that still change."""
    result, moving = probes.T.astype(w.dtype, order="C"), np.arange(len(probes))
    while moving.size:
        x = result.take(moving, axis=1)
        for row, cell in zip(w, x, strict=True):
            field = row @ x
            np.copyto(cell, np.sign(field), where=field != 0)
        changed = (x != result[:, moving]).any(axis=0)
        result[:, moving], moving = x, moving[changed]
    return result.T


def recall(rng: np.random.Generator, cells: int, probes: int, repeats: int) -> str:
    patterns, times = rng.choice([-1, 1], (round(cells / 10.24), cells)), Times()
    w = (patterns.T @ patterns - len(patterns) * np.eye(cells)).astype(np.float32)
    memory, set_up = timed(models.Memory, models.hopfield(patterns, "hebb"))
    for seed in range(1 + repeats):
        noisy = models.with_noise(patterns, 0.1, -(-probes // len(patterns)), seed)[:probes]
        (ours, seconds), (theirs, peer_seconds) = (
            timed(memory.recall, noisy),
            timed(_sweeps, w, noisy),
        )
        same(_states(ours), theirs, "NumPy")
        if seed:
            times["mpsim"].append(seconds), times["NumPy"].append(peer_seconds)
        else:
            set_up += seconds
    return times.row("recall, in all", "", set_up)


def perceptron(rng: np.random.Generator, rows: int, repeats: int) -> str:
    """Both take the rows as they come, from weights of 0, so their answers must agree."""
    times = Times()
    for _ in range(1 + repeats):
        x = rng.normal(size=(rows, 256))
        y = np.where(x @ rng.normal(size=256) + rng.normal(size=rows) > 0, 1, -1)
        # Their first sample scores 0, which only scikit-learn counts as a mistake for the class 1.
        x[0], y[0] = x[0] * -y[0], -1
        ours, seconds = timed(
            lambda x, y: models.perceptron(
                models.Samples.of(x, y), epochs=10, weights=[0] * 256, threshold=0
            ),
            x,
            y,
        )
        theirs, peer_seconds = timed(Perceptron(max_iter=10, tol=None, shuffle=False).fit, x, y)
        same(
            models.predict(ours.circuit, x[:500]).predictions,
            theirs.predict(x[:500]),
            "scikit-learn",
        )
        times["mpsim"].append(seconds), times["scikit-learn"].append(peer_seconds)
    for seconds in times.values():
        del seconds[0]
    return times.row("learn: perceptron, in all")


def backpropagation(rng: np.random.Generator, hidden: int, rows: int, repeats: int) -> str:
    """Their random starts differ, so the check is only that both have learnt."""
    times = Times()
    for _ in range(1 + repeats):
        x = rng.normal(size=(rows, 64))
        y = np.tanh(x @ rng.normal(size=64) / 8)
        settings = {"activation": "sigmoid", "rate": 0.01, "momentum": 0, "epochs": 20, "raw": True}
        ours, seconds = timed(
            lambda x, y, s=settings: models.mlp(models.Samples.of(x, y), [hidden], **s), x, y
        )
        peer = MLPRegressor(
            hidden_layer_sizes=[hidden],
            activation="logistic",
            solver="sgd",
            batch_size=1,
            learning_rate_init=0.01,
            momentum=0,
            max_iter=1,
        )
        with warnings.catch_warnings(action="ignore"):
            _, peer_seconds = timed(peer.fit, x, y)
        if max(ours.curve[-1], np.mean((peer.predict(x) - y) ** 2)) > y.var() / 3:
            raise SystemExit("a net has not learnt")
        (
            times["mpsim"].append(seconds / ours.steps),
            times["scikit-learn"].append(peer_seconds / rows),
        )
    for seconds in times.values():
        del seconds[0]
    return times.row("learn: backpropagation, a step")


def _bgn_in_numpy(digits: np.ndarray, probes: np.ndarray) -> np.ndarray:
    rng, size = np.random.default_rng(0), digits.shape[1]
    w = np.triu(rng.normal(0, 0.001, (size, size)), 1)
    w += w.T
    rate = 0.5 / (0.1 * 4 * size)
    for _ in range(30):
        for start in 2.0 * digits[rng.permutation(len(digits))]:
            moved = start + 0.1 * (start - start * start * start + w @ start)
            # Both outer products as one matrix product, which is several times quicker.
            w += np.column_stack([rate * start, -rate * moved]) @ np.vstack([start, moved])
            np.fill_diagonal(w, 0)
    lowest, highest = np.linalg.eigvalsh(w)[[0, -1]]
    dt, x = min(0.05, 1 / (3 * (1 + highest) + abs(lowest))), probes.astype(float)
    while np.abs(slope := x - x * x * x + x @ w).max() > 1e-4:
        x += dt * slope
    return np.sign(x)


def bgn(count: int, repeats: int) -> str:
    """Trains on MNIST digits, and recalls each from noise."""
    digits, times = load_digits()[:count], Times()
    for seed in range(repeats):
        probes = models.with_noise(digits, 0.2, seed=seed)
        ours, seconds = timed(lambda probes: models.recall(models.bgn(digits), probes), probes)
        theirs, peer_seconds = timed(_bgn_in_numpy, digits, probes)
        same(_states(ours), theirs, "NumPy")
        times["mpsim"].append(seconds), times["NumPy"].append(peer_seconds)
    return times.row(f"BGN on {count} digits: train and recall")
