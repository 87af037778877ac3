"""Decides where each signal lies in the state, and how each fiber reaches its cell.

Think of the weights as a matrix. The fibers that enter one vector of cells from the same distance
lie on a *diagonal*, and one shifted load of the state serves them all. A cellular automaton, a
convolution or a shift register has only a few diagonals. Other fibers go through a Beneš network.
"""

import math
from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.engines.costs import Cost
from mpsim.engines.shared.scaling import for_decisions
from mpsim.engines.shared.simd import BITS
from mpsim.engines.vector.benes import BLOCK

_LEAST_FIBERS = (2, 32)  # that a diagonal must have to stay out of the network; each is tried
_WEIGHT_BITS = 16  # that the estimates look at
_STEP = Cost(4.3, 25_000)
_VECTOR = Cost(6, 300_000)
_TICK = Cost(80, 2_000_000)
_FIBER_SET_UP = 100


class Plan(NamedTuple):
    lanes: Array  # each signal's bit in the state
    is_routed: Array  # for each fiber, whether it goes through the network
    copies: Array  # of each word of the state: the most routed fibers that leave one of its signals
    planes: Array  # of each vector of the state: the most routed fibers that enter one of its cells
    steps: int  # roughly, for adding up the inputs

    @property
    def network(self) -> int:
        """Its size in bits."""
        needed = int(max(64 * self.copies.sum(), BITS * self.planes.sum()))
        return needed + -needed % BLOCK

    @property
    def cost(self) -> Cost:
        parts = (1, _TICK), (self.steps, _STEP), (self.planes.size, _VECTOR)
        tick, set_up, *_ = _routing(self.network)
        set_up += _FIBER_SET_UP * self.is_routed.size
        return Cost(
            tick + sum(count * cost.tick for count, cost in parts),
            set_up + sum(count * cost.set_up for count, cost in parts),
        )


def _routing(bits: int) -> Cost:
    """A larger network has more levels, and each is slower because it fits no fast cache."""
    levels = math.log2(bits + 1)
    return Cost(bits * levels**2 / 5_500, bits * levels**2)


def plan_for(netlist: Netlist) -> Plan:
    """The plan with the quickest tick."""
    source, target = netlist.fibers[:2]
    weight = np.minimum(np.abs(for_decisions(netlist).weight), 2**_WEIGHT_BITS - 1).astype(
        np.uint16
    )
    # Each binary digit of the weights needs a mask and an adder.
    plane_steps = 2 * max(int(np.bitwise_or.reduce(weight)).bit_count(), 1)

    def plan(lanes: Array | None, is_routed: Array, steps: int) -> Plan:
        fan_out = np.bincount(source[is_routed], minlength=netlist.size)
        fan_in = np.bincount(target[is_routed], minlength=netlist.size)
        lanes = _by_fan(fan_out, fan_in) if lanes is None else lanes
        fans = np.zeros((2, (int(lanes.max(initial=0)) // BITS + 1) * BITS), np.int64)
        fans[0, lanes], fans[1, lanes] = fan_out, fan_in
        copies, planes = fans[0].reshape(-1, 64).max(axis=1), fans[1].reshape(-1, BITS).max(axis=1)
        return Plan(lanes, is_routed, copies, planes, steps + plane_steps * int(planes.sum()))

    lanes = _by_array(netlist)
    # The high part is the target's vector, and the low part the lane that its first cell reads.
    ends = lanes[target]
    diagonal = (ends // BITS).astype(np.int64) << 28 | lanes[source] - (ends & BITS - 1) + BITS
    found, counts, steps = _diagonals(diagonal, weight)

    best = plan(lanes, np.zeros(source.size, bool), int(steps.sum()))
    if best.cost.tick > _routing(source.size).tick:
        all_routed = plan(None, np.ones(source.size, bool), 0)
        best = min(best, all_routed, key=lambda plan: plan.cost.tick)
    for least in _LEAST_FIBERS:
        is_short = counts < least
        kept, saved = int(steps[~is_short].sum()), int(steps[is_short].sum())
        could_gain = saved * _STEP.tick > _routing(netlist.size // 2).tick
        if could_gain and 0 < kept * _STEP.tick < best.cost.tick:
            mixed = plan(lanes, is_short[np.searchsorted(found, diagonal)], kept)
            best = min(best, mixed, key=lambda plan: plan.cost.tick)
    return best


def _diagonals(diagonal: Array, weight: Array) -> tuple[Array, Array, Array]:
    """The distinct diagonals, the number of fibers on each, and about how many steps it needs."""
    pairs, counts = np.unique(diagonal << _WEIGHT_BITS | weight, return_counts=True)
    found, weights = pairs >> _WEIGHT_BITS, pairs.astype(np.uint16)
    firsts = np.flatnonzero(np.diff(found, prepend=-1))
    places = np.maximum(np.bitwise_count(np.bitwise_or.reduceat(weights, firsts)), 1)
    needs_masks = np.diff(firsts, append=found.size) > 1
    return found[firsts], np.add.reduceat(counts, firsts), places * (1 + needs_masks)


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
