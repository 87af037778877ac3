"""The vector engine: each cell is one bit of a long vector, and a thousand cells add up at once.

A tick brings each fiber's bit to its target, either by a shift of the state or through a Beneš
network, and sums the bits in bit-sliced adders. Its cost does not depend on the activity, so it
wins on busy nets and on regular arrays. It runs synchronous `step` cells.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.engines.engine import Job, State
from mpsim.engines.shared import relays, team
from mpsim.engines.shared.simd import BITS, WORDS, aligned, load, splat, store
from mpsim.engines.vector.benes import route
from mpsim.engines.vector.columns import Columns, to_bits, to_bytes
from mpsim.engines.vector.layout import Network, build
from mpsim.engines.vector.plan import plan_for
from mpsim.engines.vector.program import Code
from mpsim.support.jit import kernel

_KEPT_VECTORS = 2**11  # in each round
_RECORDED_BYTE = 0.12  # nanoseconds, most of which the system takes to provide the memory


class _Ends(NamedTuple):
    """How a job's values enter and leave the state.

    Writing a wide trace takes as long as computing it. So in each round of a team, one core
    computes some ticks and keeps their bits, while another writes out those of the round before.
    """

    driven: Columns
    vectors: Array  # of the state, which have recorded signals
    kept: Array  # copies of these: for even and odd rounds, a row for each tick
    recorded: Columns  # with the lanes in such a row
    round: Array


@kernel
def _compute(copies: Array, steps: Array, memory: Array) -> None:
    for copy in copies:
        low, high = load(memory, copy.source), load(memory, copy.source + 1)
        moved = low >> splat(copy.shift) | high << splat(8 - copy.shift)
        store(memory, copy.result, moved ^ splat(copy.negation))
    # With one loop for both kinds of step, the compiler runs out of registers.
    at = 0
    while at < len(steps):
        while at < len(steps) and steps[at].carry:
            step, at = steps[at], at + 1
            a, b, c = load(memory, step.first), load(memory, step.second), load(memory, step.third)
            result, carry, differ = step.result, step.carry, a ^ b
            store(memory, result, differ ^ c)
            store(memory, carry, a ^ differ & (a ^ c))
        while at < len(steps) and not steps[at].carry:
            step, at = steps[at], at + 1
            a, b, c = load(memory, step.first), load(memory, step.second), load(memory, step.third)
            store(memory, step.result, a ^ (a ^ b) & c)


@kernel
def _ticks(
    network: Network, code: Code, ends: _Ends, is_first: bool, drive: Array, kept: Array
) -> None:
    state, wires = code.state, code.wires
    for row in range(len(drive)):
        if row or not is_first:
            for k, word in enumerate(network.feeds):
                wires[k] = state[word]
            route(wires, network.switches)
            _compute(code.copies, code.steps, code.memory)
        to_bits(ends.driven, drive[row], state)
        for k, vector in enumerate(ends.vectors):
            store(kept[row], k * WORDS, load(state, vector * WORDS))


@kernel
def _advance(
    network: Network,
    code: Code,
    ends: _Ends,
    is_first: bool,
    drive: Array,
    record: Array,
    board: Array,
    member: int,
) -> None:
    """Member 0 leads the team."""
    ticks = ends.kept.shape[1]
    for turn in range(1 if member else (len(drive) + ticks - 1) // ticks + 1):
        if not member:
            ends.round[0] = turn
            team.begin(board)
        while True:
            part = team.wait_for_part(board, member) if member else team.take(board, 0)
            if part < 0:
                break
            now = ends.round[0]
            if part == 0:
                rows = drive[now * ticks : (now + 1) * ticks]
                _ticks(network, code, ends, is_first and now == 0, rows, ends.kept[now % 2])
            if now and part == len(board) - 2:
                for row in range((now - 1) * ticks, min(now * ticks, len(record))):
                    to_bytes(ends.recorded, ends.kept[1 - now % 2, row % ticks], record[row])
            team.finish(board, part)
        if not member:
            team.join(board)


class VectorEngine:
    def __init__(self, netlist: Netlist, seed: int) -> None:
        self._relayed = relays.Relayed(netlist)
        plan = plan_for(self._relayed.netlist)
        self._lanes, self._tick_cost = plan.lanes, plan.cost.tick
        self._network, self._code = build(self._relayed.netlist, plan)
        self._team = team.Team(2 * team.LEAST_PART)
        self._last: tuple[Array, _Ends] | None = None
        self._tick = 0

    def load(self, state: State) -> None:
        bits = np.zeros(64 * self._code.state.size, bool)
        bits[self._lanes[self._relayed.firing(state)]] = True
        self._tick = state.tick
        self._code.state[:] = np.packbits(bits, bitorder="little").view("<u8")

    def state(self) -> State:
        bits = np.unpackbits(self._code.state.view(np.uint8), bitorder="little").view(bool)
        return self._relayed.state(self._tick, np.flatnonzero(bits.take(self._lanes)))

    def _ends(self, job: Job) -> _Ends:
        signals = np.concatenate([job.driven, [-1], job.recorded], dtype=np.int32)
        if self._last is None or not np.array_equal(self._last[0], signals):
            lanes = self._lanes[job.recorded]
            vectors, position = np.unique(lanes // BITS, return_inverse=True)
            shape = 2, max(_KEPT_VECTORS // (vectors.size + 1), 1), (vectors.size + 1) * WORDS
            ends = _Ends(
                Columns.of(self._lanes[job.driven]),
                vectors,
                aligned(math.prod(shape)).reshape(shape),
                Columns.of(position * BITS + lanes % BITS),
                np.zeros(1, np.int64),
            )
            self._last = signals, ends
        return self._last[1]

    def advance(self, job: Job, drive: Array) -> Array:
        record, drive = job.record(len(drive), np.int8), np.ascontiguousarray(drive, np.int8)
        given = self._network, self._code, self._ends(job), self._tick == 0, drive, record
        work = partial(_advance, *given, self._team.board)
        # Only the shorter part is saved, so only that may count towards starting a thread.
        shorter_part = min(self._tick_cost, _RECORDED_BYTE * job.recorded.size)
        is_worth_a_core = 4 * shorter_part > self._tick_cost
        self._team.run(partial(work, 0), work, shorter_part * len(drive) * is_worth_a_core)
        self._tick += len(drive)
        return record
