"""The vector engine: each cell is one bit of a long vector, and a thousand cells add up at once.

A tick copies the state once for each fiber that leaves it, routes those bits through a Beneš
network to their targets, and sums them in bit-sliced adders. Its cost does not depend on the
activity, so it wins on busy nets. It runs synchronous `step` cells.
"""

from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import index_by
from mpsim.circuit.netlist import Netlist
from mpsim.engines.engine import Job, State
from mpsim.engines.shared import relays
from mpsim.engines.shared.scaling import scale
from mpsim.engines.shared.simd import BITS, WORDS, aligned, load, splat, store
from mpsim.engines.vector.benes import route, switches
from mpsim.support.jit import kernel


class _Plan(NamedTuple):
    """Cells with a similar fan-in share a vector, and those with a similar fan-out a word."""

    lanes: Array  # each signal's bit in the state
    copies: Array  # of each word of the state: the largest fan-out in it
    planes: Array  # of each vector of the state: the largest fan-in in it
    size: int  # of the network, in bits


def _plan(netlist: Netlist) -> _Plan:
    fan_out, fan_in = (np.bincount(end, minlength=netlist.size) for end in netlist.fibers[:2])
    order = np.lexsort((-fan_out, -np.ceil(2 * np.log2(fan_in + 0.5))))
    padded = [np.pad(fan[order], (0, -netlist.size % BITS)) for fan in (fan_out, fan_in)]
    copies, planes = padded[0].reshape(-1, 64).max(axis=1), padded[1].reshape(-1, BITS).max(axis=1)
    needed = int(max(64 * copies.sum(), BITS * planes.sum(), BITS))
    return _Plan(np.argsort(order), copies, planes, 1 << (needed - 1).bit_length())


def network_size(netlist: Netlist) -> int:
    return _plan(relays.Relayed(netlist).netlist).size


class _Net(NamedTuple):
    feeds: Array  # for each word that enters the network, the word of the state that it copies
    switches: Array
    planes: Array
    # For each plane: the fibers to negate, the vetoes, and each bit of the weights.
    masks: Array
    weight_bits: int
    # For each vector of cells: each bit of 2**sum_bits - threshold, so that the top bit fires.
    biases: Array
    sum_bits: int


def _ranks(keys: Array, count: int) -> Array:
    """For each entry, how many earlier ones have its key."""
    starts, order = index_by(keys, count)
    ranks = np.empty(keys.size, np.int64)
    ranks[order] = np.arange(keys.size) - starts[keys[order]]
    return ranks


def _bit_planes(rows: list[Array]) -> Array:
    """Packs the rows into bits, and interleaves them one vector at a time."""
    words = (np.packbits(row != 0, bitorder="little").view("<u8") for row in rows)
    return aligned(np.stack([row.reshape(-1, WORDS) for row in words], axis=1))


def _build(netlist: Netlist, plan: _Plan) -> _Net:
    fibers, scaled, size = netlist.fibers, scale(netlist), netlist.size
    source, target = plan.lanes[fibers.source], plan.lanes[fibers.target]
    first_copy, first_plane = (np.cumsum(counts) - counts for counts in (plan.copies, plan.planes))
    start = 64 * (first_copy[source // 64] + _ranks(fibers.source, size)) + source % 64
    end = BITS * (first_plane[target // BITS] + _ranks(fibers.target, size)) + target % BITS
    places, is_free = np.full(plan.size, -1), np.ones(plan.size, bool)
    places[start], is_free[end] = end, False
    places[places < 0] = np.flatnonzero(is_free)

    # A negative weight is a positive one on the negated source, with a higher threshold.
    need = scaled.threshold - np.bincount(fibers.target, np.minimum(scaled.weight, 0), size)
    weight = np.minimum(np.abs(scaled.weight), np.maximum(need, 0)[fibers.target])
    total = np.bincount(fibers.target, weight, size)
    sum_bits = int(total.max(initial=0)).bit_length()
    weight_bits = int(weight.max(initial=0)).bit_length()
    bias = np.zeros(plan.planes.size * BITS, np.int64)
    bias[plan.lanes] = np.where(netlist.is_input, 0, 2**sum_bits - np.clip(need, 0, total + 1))

    def at_ends(values: Array) -> Array:
        row = np.zeros(BITS * plan.planes.sum(), np.int64)
        row[end] = values
        return row

    weights = at_ends(weight)
    masks = [at_ends(scaled.weight < 0), at_ends(fibers.veto)]
    masks += [weights >> k & 1 for k in range(weight_bits)]
    return _Net(
        np.arange(plan.copies.size, dtype=np.uint32).repeat(plan.copies),
        switches(places),
        plan.planes,
        _bit_planes(masks),
        weight_bits,
        _bit_planes([bias >> k & 1 for k in range(sum_bits + 1)]),
        sum_bits,
    )


@kernel
def _decide(net: _Net, wires: Array, column: Array, state: Array) -> None:
    """Adds the weighted inputs in binary, one digit at a time, and sets the cells that fire."""
    plane, stride = 0, (2 + net.weight_bits) * WORDS
    for vector, planes in enumerate(net.planes):
        vetoed = total = splat(0)
        for k in range(plane, plane + planes):
            bits = load(wires, k * WORDS)
            vetoed = vetoed | bits & load(net.masks, k * stride + WORDS)
            store(wires, k * WORDS, bits ^ load(net.masks, k * stride))
        height = 0
        for place in range(net.sum_bits + 1):
            for k in range(plane, plane + planes if place < net.weight_bits else plane):
                has_place = load(net.masks, k * stride + (2 + place) * WORDS)
                store(column, height * WORDS, load(wires, k * WORDS) & has_place)
                height += 1
            store(column, height * WORDS, splat(0))
            total = load(net.biases, (vector * (net.sum_bits + 1) + place) * WORDS)
            height = (height + 1) // 2
            for k in range(height):
                a, b = load(column, 2 * k * WORDS), load(column, (2 * k + 1) * WORDS)
                store(column, k * WORDS, a & b | total & (a | b))
                total = total ^ a ^ b
        store(state, vector * WORDS, total ^ total & vetoed)
        plane += planes


@kernel
def _advance(
    net: _Net,
    state: Array,
    wires: Array,
    column: Array,
    is_first: bool,
    driven: Array,
    drive: Array,
    recorded: Array,
    record: Array,
) -> None:
    for row in range(len(record)):
        if row or not is_first:
            for k, word in enumerate(net.feeds):
                wires[k] = state[word]
            route(wires, net.switches)
            _decide(net, wires, column, state)
        for k, lane in enumerate(driven):
            state[lane >> 6] |= np.uint64(drive[k, row]) << np.uint64(lane & 63)
        for k, lane in enumerate(recorded):
            record[row, k] = state[lane >> 6] >> np.uint64(lane & 63) & np.uint64(1)


class VectorEngine:
    def __init__(self, netlist: Netlist, seed: int) -> None:
        self._relayed = relays.Relayed(netlist)
        plan = _plan(self._relayed.netlist)
        self._lanes, self._net = plan.lanes, _build(self._relayed.netlist, plan)
        self._state, self._wires = aligned(plan.copies.size), aligned(plan.size // 64)
        self._column = aligned((2 * int(plan.planes.max(initial=0)) + 4) * WORDS)
        self._tick = 0

    def load(self, state: State) -> None:
        bits = np.zeros(64 * self._state.size, bool)
        bits[self._lanes[self._relayed.firing(state)]] = True
        self._tick, self._state[:] = state.tick, np.packbits(bits, bitorder="little").view("<u8")

    def state(self) -> State:
        bits = np.unpackbits(self._state.view(np.uint8), bitorder="little")
        return self._relayed.state(self._tick, np.flatnonzero(bits[self._lanes]))

    def advance(self, job: Job, drive: Array) -> Array:
        record = np.empty((len(drive), job.recorded.size), np.int8)
        memory = self._state, self._wires, self._column
        driven, recorded = self._lanes[job.driven], self._lanes[job.recorded]
        by_input = np.ascontiguousarray(drive.T)
        _advance(self._net, *memory, self._tick == 0, driven, by_input, recorded, record)
        self._tick += len(drive)
        return record
