"""Busy nets with normally distributed weights, beside a SciPy loop whose sums are not exact."""

import numpy as np

import mpsim
from benchmarks.peers.plain_loop import Arrays, PlainLoop
from benchmarks.timing import Times, timed

_FAN_IN, _INPUTS = 20, 16


def compare(
    rng: np.random.Generator, kind: str, cells: int, ticks: int, repeats: int, engine: str
) -> str:
    """With a threshold of 0, half of the `step` cells fire."""
    source = rng.integers(_INPUTS + cells, size=cells * _FAN_IN)
    target, weight = np.arange(cells).repeat(_FAN_IN), rng.normal(size=source.size)
    circuit = mpsim.Circuit("random")
    circuit.add_input("x", _INPUTS)
    m = circuit.add_cell("m", cells, kind=kind, threshold=0)
    circuit.connect(source, m[target], weight=weight, each=True)
    circuit.add_output("y", m[:16])
    fibers = source, target, weight, np.ones_like(source)
    loop = PlainLoop(Arrays(kind, _INPUTS, *fibers, np.zeros(cells), np.arange(16)), "product")

    simulator, lowering = timed(mpsim.Simulator, circuit, engine)
    times, first = Times(), timed(simulator.run, {"x": mpsim.RandomBits(0.5)}, ticks)[1]
    for _ in range(repeats):
        drive = rng.random((ticks, _INPUTS)) < 0.5
        simulator.reset()
        trace, seconds = timed(simulator.run, {"x": drive})
        theirs, their_seconds = loop.run(drive[None])
        if not np.allclose(trace.table, theirs[0], rtol=0, atol=1e-9):
            raise SystemExit("the results of mpsim and SciPy differ")
        times["mpsim"].append(seconds / ticks)
        times["SciPy"].append(their_seconds / ticks)
    set_up = lowering + max(first - min(times["mpsim"]) * ticks, 0)
    return times.row(f"float weights, {kind}, a tick", f"({simulator.engine})", set_up)
