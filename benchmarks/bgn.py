"""Trains the bistable gradient network on 100 MNIST digits and recalls 100 probes, beside NumPy."""

import resource
import time
from collections.abc import Callable
from statistics import median

import numpy as np

from mpsim import models
from mpsim.experiments.mnist import load_digits


def in_numpy(digits: np.ndarray, probes: np.ndarray) -> np.ndarray:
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


def in_mpsim(digits: np.ndarray, probes: np.ndarray) -> np.ndarray:
    return np.array([result.state for result in models.recall(models.bgn(digits), probes)])


def main() -> None:
    digits = load_digits()[:100]
    seconds: dict[Callable, list[float]] = {in_mpsim: [], in_numpy: []}
    for seed in range(5):
        probes, states = models.with_noise(digits, 0.2, seed=seed), []
        for way, times in seconds.items():
            began = time.perf_counter()
            states.append(way(digits, probes))
            times.append(time.perf_counter() - began)
        if not np.array_equal(*states):
            raise SystemExit("the recalled states differ")
    ours, theirs = map(median, seconds.values())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"mpsim {ours:.2f} s, NumPy {theirs:.2f} s, ratio {theirs / ours:.1f}; peak {peak} MiB")


if __name__ == "__main__":
    main()
