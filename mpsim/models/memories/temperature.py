"""Recall with noisy cells. They never stop changing, so a run is judged by their averages."""

import math
from dataclasses import replace

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.circuit.noise import NO_SIGNAL, Noise
from mpsim.errors import MpsimError, option
from mpsim.simulation.simulator import Simulator

SWEEPS = 200
_TRACE_BYTES = 2**26  # of the runs that are recorded together


def at_temperature(netlist: Netlist, cells: Array, temperature: float, unit: float) -> Netlist:
    """Gives these cells `temperature * unit`, in place of their own. They keep their `error`."""
    if not (temperature >= 0 and math.isfinite(temperature)):
        raise MpsimError(f"{option('temperature')} must be 0 or above, not {temperature}")
    if not netlist.where(lambda kind: kind.takes_noise)[cells].all():
        hint = "only `step`, `sign` and `spin` cells have one, such as those of a Hopfield net"
        raise MpsimError("this memory cannot have a temperature", hint=hint)
    size = netlist.size
    noise = Noise(np.arange(size), np.zeros(size), np.full(size, NO_SIGNAL), np.zeros(size))
    for column, own in zip(noise, netlist.noise, strict=True):
        column[netlist.noise.cells] = own
    noise.temperature[cells], noise.source[cells] = temperature * unit, NO_SIGNAL
    return replace(netlist, noise=noise.only_noisy())


def late_averages(simulator: Simulator, states: Array, ticks: int, first: int) -> Array:
    """For each start of `x`, the cells' averages over each of the last two quarters of its run.

    `first` is the number of the first stream.
    """
    quarter = ticks // 4 | 1  # an odd number of ticks, so that a cell always has a majority
    step, found = max(1, _TRACE_BYTES // (simulator.netlist.size * (ticks + 1))), []
    for start in range(0, len(states), step):
        some = states[start : start + step]
        streams = range(first + start, first + start + len(some))
        x = simulator.run_batch({}, ticks + 1, "x", {"x": some}, streams)["x"]
        found.append(x[:, -2 * quarter :].reshape(len(some), 2, quarter, -1).mean(axis=2))
    return np.concatenate(found)
