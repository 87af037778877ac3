"""Estimates of what the engines cost, from which `auto` chooses one.

A wrong estimate loses time, and never changes a result.
"""

import math
from typing import NamedTuple

from mpsim.circuit.netlist import Netlist
from mpsim.engines.shared.relays import Relayed

# In fibers times streams times ticks: below this, the reference is done before numba has started.
_WORTH_NUMBA = 4_000_000


class Cost(NamedTuple):
    """For a single stream, in rough nanoseconds."""

    tick: float
    set_up: float


def reference(netlist: Netlist) -> Cost:
    has_fractions = netlist.fibers.weight.dtype.kind != "i" and netlist.has_exact_sum.any()
    fiber = 2_000 if has_fractions else 100
    tick = fiber * netlist.fibers.size + 1_000 * netlist.size + 3_000
    return Cost(tick, 3 * tick)


def table(netlist: Netlist) -> Cost:
    return Cost(10, 400 * netlist.fibers.size)


def vector_roughly(netlist: Netlist) -> Cost:
    """At best, which is when all fibers belong to regular arrays."""
    return Cost(50 + netlist.fibers.size / 400, 100 * netlist.fibers.size)


def vector(netlist: Netlist) -> Cost:
    from mpsim.engines.vector.plan import plan_for

    return plan_for(Relayed(netlist).netlist).cost


def flip(netlist: Netlist) -> Cost:
    """It pays only for cells that are +1 or -1: they are never quiet, but may seldom change."""
    tick = math.inf if netlist.is_bit.all() else netlist.size**2 / 32
    return Cost(tick, 30 * netlist.size**2)


def noisy(netlist: Netlist) -> Cost:
    fibers = netlist.fibers.size / (32 if dense_suits(netlist, 1, 1) else 4)
    tick = 50 + 3 * netlist.size + fibers if netlist.noise.cells.size else math.inf
    return Cost(tick, 100 * netlist.fibers.size + 2_000 * netlist.noise.cells.size)


def _work(netlist: Netlist, streams: int, ticks: int) -> int:
    return streams * (ticks * (netlist.fibers.size + 10 * netlist.size) + 2_000)


def dense_suits(netlist: Netlist, streams: int, ticks: int) -> bool:
    return 16 * netlist.fibers.size >= netlist.size**2 or netlist.size <= 64


def flip_suits(netlist: Netlist, streams: int, ticks: int) -> bool:
    least_work = _WORTH_NUMBA if netlist.ordered else 1_000 * _WORTH_NUMBA
    return dense_suits(netlist, streams, ticks) and _work(netlist, streams, ticks) > least_work


def noisy_suits(netlist: Netlist, streams: int, ticks: int) -> bool:
    """It updates every cell, so the event engine is quicker if only a few cells are noisy."""
    noisy_cells = netlist.noise.cells.size
    is_noisy = noisy_cells > 0 and (64 * noisy_cells >= netlist.size or netlist.size <= 256)
    work = _work(netlist, streams, ticks) + 80 * noisy_cells * streams * ticks
    # Noisy batches are often repeated, and then share the time to start numba.
    return is_noisy and work > _WORTH_NUMBA / 8


def packed_suits(netlist: Netlist, streams: int, ticks: int) -> bool:
    """The packed engine builds its program in Python, which only many streams repay."""
    is_many = streams >= 16 and streams * ticks >= 2_048
    is_sparse = netlist.size <= 256 or not dense_suits(netlist, streams, ticks)
    return is_many and is_sparse and _work(netlist, streams, ticks) > _WORTH_NUMBA
