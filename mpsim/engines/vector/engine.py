"""The vector engine: each cell is one bit of a long vector, and a thousand cells add up at once.

A tick brings each fiber's bit to its target, either by a shift of the state or through a Beneš
network, and sums the bits in bit-sliced adders. Its cost does not depend on the activity, so it
wins on busy nets and on regular arrays. It runs synchronous `step` cells.
"""

from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.engines.engine import Job, State
from mpsim.engines.shared import relays
from mpsim.engines.shared.simd import SPREAD, load, load_bits, splat, store, store_bits
from mpsim.engines.vector.benes import route
from mpsim.engines.vector.layout import Network, build
from mpsim.engines.vector.plan import plan_for
from mpsim.engines.vector.program import Code
from mpsim.support.jit import kernel


class _Columns(NamedTuple):
    """Pairs of a column of a stimulus or a trace, and its lane."""

    runs: Array  # each stands for `SPREAD` columns in neighbouring lanes
    singles: Array

    @staticmethod
    def of(lanes: Array) -> "_Columns":
        pairs = np.column_stack([np.arange(lanes.size), lanes]).astype(np.uint32)
        whole = lanes.size - lanes.size % SPREAD
        is_run = (np.diff(lanes[:whole].reshape(-1, SPREAD)) == 1).all(axis=1)
        is_single = np.pad(~is_run.repeat(SPREAD), (0, lanes.size - whole), constant_values=True)
        return _Columns(pairs[:whole:SPREAD][is_run], pairs[is_single])


@kernel
def _compute(copies: Array, steps: Array, memory: Array) -> None:
    for copy in copies:
        low, high = load(memory, copy.source), load(memory, copy.source + 1)
        moved = low >> splat(copy.shift) | high << splat(8 - copy.shift)
        store(memory, copy.result, moved ^ splat(copy.negation))
    for step in steps:
        a, b, c = load(memory, step.first), load(memory, step.second), load(memory, step.third)
        result, carry, differ = step.result, step.carry, a ^ b
        if carry:
            store(memory, result, differ ^ c)
            store(memory, carry, a & b | differ & c)
        else:
            store(memory, result, a ^ differ & c)


@kernel
def _advance(
    network: Network,
    code: Code,
    is_first: bool,
    driven: _Columns,
    drive: Array,
    recorded: _Columns,
    record: Array,
) -> None:
    """A run of lanes may reach into the next word. After the last word, that is the margin."""
    state, wires, one, last = code.state, code.wires, np.uint64(1), np.uint64(63)
    for row in range(len(record)):
        if row or not is_first:
            for k, word in enumerate(network.feeds):
                wires[k] = state[word]
            route(wires, network.switches)
            _compute(code.copies, code.steps, code.memory)
        given, kept = drive[row], record[row]
        for k in range(len(driven.runs)):
            bits, lane = load_bits(given, driven.runs[k, 0]), np.uint64(driven.runs[k, 1])
            word, shift = lane >> np.uint64(6), lane & last
            state[word] |= bits << shift
            state[word + one] |= bits >> one >> last - shift
        for k in range(len(driven.singles)):
            bits, lane = np.uint64(given[driven.singles[k, 0]]), np.uint64(driven.singles[k, 1])
            state[lane >> np.uint64(6)] |= bits << (lane & last)
        for k in range(len(recorded.runs)):
            lane = np.uint64(recorded.runs[k, 1])
            word, shift = lane >> np.uint64(6), lane & last
            bits = state[word] >> shift | state[word + one] << one << last - shift
            store_bits(kept, recorded.runs[k, 0], bits)
        for k in range(len(recorded.singles)):
            lane = np.uint64(recorded.singles[k, 1])
            kept[recorded.singles[k, 0]] = state[lane >> np.uint64(6)] >> (lane & last) & one


class VectorEngine:
    def __init__(self, netlist: Netlist, seed: int) -> None:
        self._relayed = relays.Relayed(netlist)
        plan = plan_for(self._relayed.netlist)
        self._lanes, (self._network, self._code) = plan.lanes, build(self._relayed.netlist, plan)
        self._tick = 0
        self._columns: dict[str, tuple[Array, _Columns]] = {}

    def load(self, state: State) -> None:
        bits = np.zeros(64 * self._code.state.size, bool)
        bits[self._lanes[self._relayed.firing(state)]] = True
        self._tick = state.tick
        self._code.state[:] = np.packbits(bits, bitorder="little").view("<u8")

    def state(self) -> State:
        bits = np.unpackbits(self._code.state.view(np.uint8), bitorder="little").view(bool)
        return self._relayed.state(self._tick, np.flatnonzero(bits.take(self._lanes)))

    def _columns_of(self, use: str, signals: Array) -> _Columns:
        if use not in self._columns or not np.array_equal(self._columns[use][0], signals):
            self._columns[use] = signals, _Columns.of(self._lanes[signals])
        return self._columns[use][1]

    def advance(self, job: Job, drive: Array) -> Array:
        record, drive = job.record(len(drive), np.int8), np.ascontiguousarray(drive, np.int8)
        driven = self._columns_of("driven", job.driven)
        recorded = self._columns_of("recorded", job.recorded)
        _advance(self._network, self._code, self._tick == 0, driven, drive, recorded, record)
        self._tick += len(drive)
        return record
