"""Estimates of what the engines cost, from which `auto` chooses one.

Each takes a netlist and a number of streams. The figures were fitted to the sweep in `benchmarks/`,
on two cores. They do not depend on the computer, so that every computer makes the same choice. A
wrong estimate only loses time.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mpsim.circuit import exact
from mpsim.circuit.netlist import Netlist

# By the number of lanes: for a fiber, for an entry of a dense matrix, and for a cell.
_CLOCK_INTS = {1: (0.45, 0.1, 1.0), 4: (0.5, 0.3, 1.5), 16: (0.9, 0.6, 4)}
_CLOCK_FLOATS = {1: (0.55, 0.18, 2.2), 4: (0.8, 0.4, 6), 16: (3.5, 1.4, 45)}
_MOST_IN_LANES = 2**26  # values that the clock-driven engine keeps for a group of streams
_SHARED_TICK = 16_000  # a tick that takes longer is shared between two cores
_TWO_CORES = 1.6  # how many times as fast they are as one
_CACHE = 400_000  # bytes
_CALL = 30_000
_SAMPLE = 16  # weights
_OFFSET_SAMPLE = 4_096  # fibers
TABLE_MISS = 1_200  # to store a new state, besides computing it


class Cost(NamedTuple):
    """In rough nanoseconds, for all the streams together."""

    tick: float
    set_up: float
    call: float = _CALL  # for each run or step, more than the event engine takes
    firing: float = 0  # for each signal that is not 0 in a tick


Estimate = Callable[[Netlist, int], Cost]


def reference(netlist: Netlist, streams: int) -> Cost:
    has_fractions = netlist.fibers.weight.dtype.kind != "i" and netlist.has_exact_sum.any()
    fiber = 2_000 if has_fractions else 100
    tick = fiber * netlist.fibers.size + 1_000 * netlist.size + 3_000
    return Cost(tick, 1.5 * tick, call=0)


def event(netlist: Netlist, streams: int) -> Cost:
    """At best, which is when no cell fires that can rest. The engine itself knows better."""
    restless = int(np.count_nonzero(netlist.is_restless))
    pulses = np.count_nonzero((netlist.is_restless & ~netlist.is_bit)[netlist.fibers.source])
    tick = 80.0 + 8 * restless + 40 * netlist.noise.cells.size
    tick += int(pulses) * (0.2 if is_dense(netlist) else 1)
    return Cost(tick, 500_000 + 100 * netlist.fibers.size, call=0)


def table(netlist: Netlist, streams: int) -> Cost:
    """At best, which is when every state has been seen before."""
    return Cost(5, 500_000 + 400 * netlist.fibers.size)


def vector_roughly(netlist: Netlist, streams: int) -> Cost:
    """At best. A full estimate needs much memory, so a sample first shows how regular the net is.

    In regular arrays, many fibers have the same offset. The others must be routed.
    """
    fibers, step = netlist.fibers, 1 + netlist.fibers.size // _OFFSET_SAMPLE
    counts = np.unique(fibers.target[::step] - fibers.source[::step], return_counts=True)[1]
    routed = step * int(np.count_nonzero(counts == 1))
    tick = 50 + fibers.size / 400 + routed * math.log2(routed + 1) ** 2 / 7_000
    return Cost(tick, 500_000 + 100 * fibers.size + 300 * routed)


def packed(netlist: Netlist, streams: int) -> Cost:
    """It builds its program in Python. A large cell has a gate for each binary 1 of a weight."""
    weights, fan_in = netlist.fibers.weight, np.bincount(netlist.fibers.target)
    sample = _whole_weights(netlist)
    ones = sum(weight.bit_count() for weight in sample) / max(len(sample), 1)
    gates = int(netlist.reach.sum()) + ones * int(fan_in[fan_in > 4].sum())
    groups = -(-streams // 1_024)
    tick = 8 * gates * max(groups / _TWO_CORES, 1) + 2 * streams
    return Cost(tick, 500_000 + 2_000 * weights.size + 5_000 * gates, call=300_000)


def flip(netlist: Netlist, streams: int) -> Cost:
    """A signal that fires is taken to change now and then, and each change adds a whole row."""
    size, cores = netlist.size, _TWO_CORES if streams > 1 else 1
    row = (40 + size / 12) * (1 if netlist.is_bit.all() else 0.4)
    return Cost(
        streams * (100 + 3 * size) / cores,
        500_000 + 15 * size**2,
        call=_CALL + (streams > 1) * streams * size**2 / 50,
        firing=streams * row / cores,
    )


def dense(netlist: Netlist, streams: int) -> Cost:
    """One stream waits for the memory, and many wait for the arithmetic."""
    entries = netlist.size**2 * (1.5 if netlist.fibers.veto.any() else 1)
    tick = 30_000 + entries * (0.22 + 0.035 * streams) + 12 * streams * netlist.size
    return Cost(tick, 200_000 + 5 * entries + 30 * netlist.fibers.size, call=0)


def clock(netlist: Netlist, streams: int) -> Cost:
    ticks = clock_ticks(netlist)
    lanes = clock_lanes(ticks, streams)
    tick = ticks[lanes] * -(-streams // lanes)
    tick /= _TWO_CORES if tick > _SHARED_TICK else 1
    if streams == 1 and netlist.is_exact[netlist.integrating].any() and _has_long_weights(netlist):
        tick = math.inf  # it would decline
    call = 2_000 if streams == 1 else 200_000 + 2 * streams * netlist.size
    return Cost(tick, 500_000 + 100 * netlist.fibers.size, call)


def clock_ticks(netlist: Netlist) -> dict[int, float]:
    """For each number of lanes that has room in memory: a tick of so many streams, on one core."""
    in_floats = netlist.is_graded.any() or (netlist.integrating.size and _has_long_weights(netlist))
    window, fibers, ticks = (
        netlist.size * int(netlist.reach.max(initial=1)),
        netlist.fibers.size,
        {},
    )
    for lanes, (fiber, entry, cell) in (_CLOCK_FLOATS if in_floats else _CLOCK_INTS).items():
        sums = fibers * fiber * slowdown(window * lanes * (8 if in_floats else 1))
        if 3 * fibers >= window * netlist.size:
            sums = min(sums, window * netlist.size * entry)
        if lanes == 1 or lanes * window <= _MOST_IN_LANES:
            potentials = (2 + 0.8 * lanes) * netlist.integrating.size
            ticks[lanes] = 70 + 3 * lanes + sums + cell * netlist.size + potentials
    return ticks


def clock_lanes(ticks: dict[int, float], streams: int) -> int:
    """How many streams should share a vector."""
    return min(ticks, key=lambda lanes: -(-streams // lanes) * ticks[lanes])


def slowdown(size: int) -> float:
    """Of reading from random places in so many bytes, once they outgrow a core's own cache."""
    return 1 + math.log2(max(size / _CACHE, 1)) / 3


def _whole_weights(netlist: Netlist) -> list[int]:
    """A sample of the weights, times their common denominator."""
    weights = netlist.fibers.weight
    sample = exact.unpack(weights[:: 1 + weights.size // _SAMPLE])
    unit = math.lcm(*(weight.denominator for weight in sample))
    return [int(weight * unit) for weight in sample]


def _has_long_weights(netlist: Netlist) -> bool:
    return any(weight.bit_length() > 40 for weight in _whole_weights(netlist))


def noisy(netlist: Netlist, streams: int) -> Cost:
    fibers = netlist.fibers.size / (32 if is_dense(netlist) else 4)
    tick = 50 + 3 * netlist.size + fibers if netlist.noise.cells.size else math.inf
    set_up = 100 * netlist.fibers.size + 2_000 * netlist.noise.cells.size
    return Cost(tick * max(streams / 2, 1), set_up)


def is_dense(netlist: Netlist) -> bool:
    return 16 * netlist.fibers.size >= netlist.size**2 or netlist.size <= 64
