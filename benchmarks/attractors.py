"""Times `attractors --period` on random nets, as whole commands."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import mpsim
from benchmarks.measure import succeeding


def random_net(rng: np.random.Generator, cells: int) -> mpsim.Circuit:
    """Each cell has 4 fibers from random cells, of weight -1 or +1, and the threshold 0 or 1."""
    net = mpsim.Circuit("random")
    net.add_cell("m", cells, threshold=rng.integers(2, size=cells))
    for target in range(cells):
        for source in rng.choice(cells, 4, replace=False):
            net.connect(f"m[{source}]", f"m[{target}]", weight=int(rng.choice([-1, 1])))
    return net


def report(seed: int, is_quick: bool) -> Iterator[str]:
    yield "| random nets | period | attractors in each | slowest command |\n|---|---|---|---|"
    jobs = [(200, 1, 1)] if is_quick else [(200, 1, 5), (200, 4, 3), (1_000, 1, 3)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "net.mp")
        for cells, period, count in jobs:
            rng, found, seconds = np.random.default_rng(seed), [], []
            for net in (random_net(rng, cells) for _ in range(count)):
                mpsim.save(net, path)
                seconds.append(succeeding("attractors", path, "--period", period).seconds)
                found.append(str(len(mpsim.attractors(net, period=period).attractors)))
            yield f"| {cells:,} cells | {period} | {', '.join(found)} | {max(seconds):.1f} s |"
