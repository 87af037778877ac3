"""Seeded nets of `step` or `integrate` cells, and the stimuli that drive them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import mpsim

Stimulus = dict[str, np.ndarray]


@dataclass
class Workload:
    circuit: mpsim.Circuit
    ticks: int
    stimulus: Callable[[np.random.Generator, int], Stimulus]
    streams: int = 0  # of a batch

    def run(self, simulator: mpsim.Simulator, stimulus: Stimulus, ticks: int) -> np.ndarray:
        """The outputs by tick; a batch has its streams on a last axis."""
        if self.streams:
            return simulator.run_batch(stimulus, ticks).table.transpose(1, 2, 0)
        simulator.reset()
        return simulator.run(stimulus, ticks).table

    def drive(self, stimulus: Stimulus, ticks: int) -> np.ndarray:
        """The first ticks of a stimulus as the peers take it, laid out like the outputs."""
        if self.streams:
            return np.ascontiguousarray(stimulus["x"].transpose(1, 2, 0)[:ticks])
        return np.column_stack(
            [np.zeros((ticks, 0), bool), *(v[:ticks] for v in stimulus.values())]
        )


class Stepped(Workload):
    """One input and one output, with a call of `Simulator.step` for each tick."""

    def run(self, simulator: mpsim.Simulator, stimulus: Stimulus, ticks: int) -> np.ndarray:
        simulator.reset()
        return np.array([simulator.step({"s": bit})["r"] for bit in stimulus["s"].tolist()])[
            :, None
        ]


def steps(ticks: int) -> Workload:
    scaler = mpsim.load(mpsim.examples()["basics/scaler.mp"])
    return Stepped(scaler, ticks, lambda rng, ticks: {"s": rng.random(ticks) < 0.5})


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


def integrating(rng: np.random.Generator, cells: int, ticks: int, leak: float = 0) -> Workload:
    """Each cell has 4 fibers from inputs and 28 from cells. About 1% of both fire at each tick."""
    net = mpsim.Circuit("random")
    x = net.add_input("x", max(cells // 100, 16))
    n = net.add_cell("n", cells, kind="integrate", threshold=12 if leak else 32, leak=leak)
    for sources, count, lowest, highest in ((x, 4, 5, 9), (n, 28, -4, 4)):
        weights = rng.integers(lowest, highest + 1, cells * count)
        net.connect(rng.choice(sources, weights.size), n.repeat(count), weight=weights, each=True)
    net.add_output("y", n[:64])
    return Workload(net, ticks, lambda rng, ticks: {"x": rng.random((ticks, x.size)) < 0.01})


def batch(rng: np.random.Generator, cells: int, streams: int, ticks: int) -> Workload:
    """Each cell has one to four fibers of weight 1 or -1, and a threshold amid their range."""
    net = mpsim.Circuit("random")
    net.add_input("x", 8)
    target = np.arange(cells).repeat(rng.choice([1, 2, 3, 4], cells, p=[0.1, 0.1, 0.4, 0.4]))
    weight = rng.choice([-1, 1], target.size)
    lowest, fan_in = np.bincount(target, np.minimum(weight, 0)), np.bincount(target)
    m = net.add_cell("m", cells, threshold=lowest + (fan_in + 1 + rng.integers(2, size=cells)) // 2)
    source = rng.integers(8 + cells, size=target.size)
    net.connect(source, m[target], weight=weight, each=True)
    net.add_output("y", m[target[source.argmin()]])  # next to an input, so that it is sure to move
    return Workload(
        net,
        ticks,
        lambda rng, ticks: {"x": rng.integers(2, size=(streams, ticks, 8), dtype=bool)},
        streams,
    )


def kiss2(path: Path, ticks: int) -> Workload:
    """Random inputs suit only a machine without gaps."""
    net = mpsim.load(path)
    width = net.directory.find("x").size
    return Workload(net, ticks, lambda rng, ticks: {"x": rng.random((ticks, width)) < 0.5})
