"""Seeded nets of `step` cells, and the stimuli that drive them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import mpsim

Stimulus = dict[str, np.ndarray]


@dataclass
class Workload:
    circuit: mpsim.Circuit  # its one output is `y`
    ticks: int
    stimulus: Callable[[np.random.Generator, int], Stimulus]


def machine(rng: np.random.Generator, states: int, symbols: int, ticks: int) -> Workload:
    """The canonical net of a random machine. Symbol 0 walks a ring, so every state is reached."""
    targets = rng.integers(states, size=(states, symbols))
    targets[:, 0] = (np.arange(states) + 1) % states
    emits = rng.random((states, symbols)) < 0.5
    rows = (
        f"q{q} -> q{targets[q, x]} on {x}{' emit y' * int(emits[q, x])}"
        for q, x in np.ndindex(states, symbols)
    )
    header = f"fsm m {{ symbols (range({symbols})); output y; start q0"

    def stimulus(rng: np.random.Generator, ticks: int) -> Stimulus:
        word = rng.integers(symbols, size=ticks, dtype=np.int8)
        return {f"s_{x}": word == x for x in range(symbols)}

    return Workload(mpsim.parse("\n".join([header, *rows, "}"])), ticks, stimulus)


def _random_net(
    rng: np.random.Generator, thresholds: np.ndarray, weights: np.ndarray, vetoes: int, ticks: int
) -> Workload:
    """`weights` has a row for each cell. Sixteen inputs are sources like any cell."""
    size = len(thresholds)
    net = mpsim.Circuit("random")
    net.add_input("x", 16)
    cells = net.add_cell("m", size, threshold=thresholds, init=rng.random(size) < 0.01)
    for count, settings in ((weights.shape[1], {"weight": weights}), (vetoes, {"veto": True})):
        sources = rng.integers(16 + size, size=size * count, dtype=np.int32)
        net.connect(sources, np.repeat(cells, count), each=True, **settings)
    net.add_output("y", cells[:16])
    return Workload(net, ticks, lambda rng, ticks: {"x": rng.random((ticks, 16)) < 0.5})


def sparse(rng: np.random.Generator, cells: int, ticks: int) -> Workload:
    """With a third of the cells at threshold 1, the vetoes hold the activity near 1%."""
    thresholds = np.where(rng.random(cells) < 0.33, 1, 2)
    return _random_net(rng, thresholds, np.ones((cells, 4), int), 28, ticks)


def busy(rng: np.random.Generator, cells: int, ticks: int) -> Workload:
    """Fifteen fibers excite, and one veto holds the activity near 40%."""
    return _random_net(rng, rng.integers(1, 19, cells), rng.integers(1, 4, (cells, 15)), 1, ticks)


WORKLOADS: dict[str, Callable[[np.random.Generator], Workload]] = {
    "small": lambda rng: machine(rng, 8, 2, 10**7),
    "machine": lambda rng: machine(rng, 2000, 8, 10**6),
    "sparse": lambda rng: sparse(rng, 100_000, 5_000),
    "busy": lambda rng: busy(rng, 10_000, 10_000),
}
