"""Decides where each signal lies in the state, and how each fiber reaches its cell.

Think of the weights as a matrix. The fibers that enter one vector of cells from the same distance
lie on a *diagonal*, and one shifted load of the state serves them all. A cellular automaton, a
convolution or a shift register has only a few diagonals. Other fibers go through a Beneš network.
"""

from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.engines.costs import Cost
from mpsim.engines.shared.simd import BITS
from mpsim.engines.vector.benes import BLOCK

_LEAST_FIBERS = (1, 2, 32)  # that a diagonal must have to stay out of the network; each is tried
_DIAGONAL = Cost(3.5, 40_000)
_VECTOR = Cost(8, 150_000)
_ROUTED = Cost(1 / 15, 400)  # a bit of the network
_TICK = 150
_FIBER_SET_UP = 80


class Plan(NamedTuple):
    lanes: Array  # each signal's bit in the state
    is_routed: Array  # for each fiber, whether it goes through the network
    copies: Array  # of each word of the state: the most routed fibers that leave one of its signals
    planes: Array  # of each vector of the state: the most routed fibers that enter one of its cells
    diagonals: int

    @property
    def network(self) -> int:
        """Its size in bits."""
        needed = int(max(64 * self.copies.sum(), BITS * self.planes.sum()))
        return needed + -needed % BLOCK

    @property
    def bits(self) -> int:
        """How much must be stored about single fibers. A diagonal needs at least a mask."""
        return self.network + self.diagonals * 64

    @property
    def cost(self) -> Cost:
        parts = (self.diagonals, _DIAGONAL), (self.planes.size, _VECTOR), (self.network, _ROUTED)
        return Cost(
            _TICK + sum(count * cost.tick for count, cost in parts),
            _FIBER_SET_UP * self.is_routed.size + sum(count * cost.set_up for count, cost in parts),
        )


def _diagonals(source: Array, target: Array) -> Array:
    """A number for the diagonal of each fiber, given the lanes of its ends.

    Its high half is the target's vector. Its low half is `BITS` more than the lane that the first
    cell of that vector would read.
    """
    return (target // BITS).astype(np.int64) << 32 | source - (target & BITS - 1) + BITS


def plan_for(netlist: Netlist) -> Plan:
    """The plan with the quickest tick."""
    source, target = netlist.fibers[:2]
    fan_out, fan_in = (np.bincount(end, minlength=netlist.size) for end in (source, target))
    lanes = _by_fan(fan_out, fan_in)
    best = _plan(lanes, np.ones(source.size, bool), fan_out, fan_in, 0)

    lanes = _by_array(netlist)
    diagonal = _diagonals(lanes[source], lanes[target])
    found, counts = np.unique(diagonal, return_counts=True)
    for least in _LEAST_FIBERS:
        kept = found[counts >= least]
        if not 0 < kept.size * _DIAGONAL.tick < best.cost.tick:
            continue
        is_routed = np.zeros(source.size, bool)
        if kept.size < found.size:
            if (found.size - kept.size) * _DIAGONAL.tick < lanes.size * _ROUTED.tick / 2:
                continue  # the network would cost more than the few diagonals that it replaces
            is_routed = (counts < least)[np.searchsorted(found, diagonal)]
        fans = (np.bincount(end[is_routed], minlength=netlist.size) for end in (source, target))
        plan = _plan(lanes, is_routed, next(fans), next(fans), kept.size)
        best = min(best, plan, key=lambda plan: plan.cost.tick)
    return best


def _by_fan(fan_out: Array, fan_in: Array) -> Array:
    """Cells with a similar fan-in share a vector, and those with a similar fan-out a word."""
    order = np.lexsort((-fan_out, -np.ceil(2 * np.log2(fan_in + 0.5))))
    lanes = np.empty(order.size, np.int32)
    lanes[order] = np.arange(order.size)
    return lanes


def _by_array(netlist: Netlist) -> Array:
    """The signals keep their order, and each large array starts a vector.

    Two arrays that read the same signals in the same way can then share their work.
    """
    gaps, total = np.zeros(netlist.size, np.int32), 0
    for first, shape in netlist.directory.signals.entries.values():
        if shape and np.prod(shape) >= BITS // 2:
            gaps[first] = -(first + total) % BITS
            total += int(gaps[first])
    return (np.arange(netlist.size) + np.cumsum(gaps)).astype(np.int32)


def _plan(lanes: Array, is_routed: Array, fan_out: Array, fan_in: Array, diagonals: int) -> Plan:
    fans = np.zeros((2, (int(lanes.max(initial=0)) // BITS + 1) * BITS), np.int64)
    fans[0, lanes], fans[1, lanes] = fan_out, fan_in
    copies, planes = fans[0].reshape(-1, 64).max(axis=1), fans[1].reshape(-1, BITS).max(axis=1)
    return Plan(lanes, is_routed, copies, planes, diagonals)
