"""The packed engine: each stream of a batch is one bit, so a word holds 64 and a vector 1,024.

A cell is a few gates, or a tree of adders, evaluated for all those streams at once. Groups of
streams run on all cores. It wins on batches of `step` cells, unless the net is large and quiet.
"""

from functools import partial
from typing import Any

import numpy as np

from mpsim import limits
from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.engines.batch import Batch
from mpsim.engines.packed.program import ALL_FOUR, FULL_ADDER, MAJORITY, TWO_OF_FOUR, Program
from mpsim.engines.shared import relays, threads
from mpsim.engines.shared.simd import (
    BITS,
    SPREAD,
    WORDS,
    aligned,
    load,
    repeat,
    splat,
    store,
    store_bits,
)
from mpsim.support.jit import kernel

_STIMULUS_BYTES = 2**11  # of each stream at a time, which are packed while they are in the cache


@kernel
def _pack(rows: Array, octets: Array, packed: Array) -> None:
    """Bit k of `packed[c]` becomes `rows[k, c]`. `octets` is room to combine 64 rows into eight."""
    columns = rows.shape[1]
    whole = columns - columns % (8 * WORDS)
    for word in range((len(rows) + 63) // 64):
        for part in range(8):
            first, eight = 64 * word + 8 * part, octets[part]
            last = min(first + 8, len(rows)) - 1
            for c in range(0, whole, 8 * WORDS):
                bits = splat(0)
                for k in range(last, first - 1, -1):
                    bits = bits + bits | load(rows[k], c)
                store(eight, c, bits)
            for c in range(whole, columns):
                eight[c] = 0
                for k in range(last, first - 1, -1):
                    eight[c] = 2 * eight[c] | rows[k, c]
        words = packed[word]
        for c in range(columns):
            joined = np.uint64(0)
            for part in range(8):
                joined |= np.uint64(octets[part, c]) << np.uint64(8 * part)
            words[c] = joined


@kernel
def _tick(steps: Array, slots: Array) -> None:
    def operand(step: Any, k: int) -> Any:
        return load(slots, step.slots[k]) ^ repeat(step.negations[k])

    at = 0
    while at < len(steps):
        while at < len(steps) and steps[at].gate == MAJORITY:
            step, at = steps[at], at + 1
            a, b = operand(step, 0), operand(step, 1)
            store(slots, step.slots[4], a & b | (a | b) & operand(step, 2))
        while at < len(steps) and steps[at].gate == TWO_OF_FOUR:
            step, at = steps[at], at + 1
            a, b = operand(step, 0), operand(step, 1)
            one, two, c = a | b, a & b, operand(step, 2)
            two = two | one & c | (one | c) & operand(step, 3)
            store(slots, step.slots[4], two ^ repeat(step.negations[4]))
        while at < len(steps) and steps[at].gate == ALL_FOUR:
            step, at = steps[at], at + 1
            every = operand(step, 0) & operand(step, 1) & operand(step, 2) & operand(step, 3)
            store(slots, step.slots[4], every ^ repeat(step.negations[4]))
        while at < len(steps) and steps[at].gate == FULL_ADDER:
            step, at = steps[at], at + 1
            a, b, c = operand(step, 0), operand(step, 1), operand(step, 2)
            carry, total, differ = step.slots[3], step.slots[4], a ^ b
            store(slots, total, differ ^ c)
            store(slots, carry, a ^ differ & (a ^ c))


@kernel
def _advance(
    programs: Array,
    slots: Array,
    size: int,
    first: int,
    driven: Array,
    drive: Array,
    recorded: Array,
    table: Array,
    first_stream: int,
) -> None:
    """Runs some ticks. The two halves of `slots` alternate as old and new values."""
    streams = min(BITS, table.shape[2] - first_stream)
    whole = streams - streams % SPREAD
    for row in range(drive.shape[1]):
        half = (first + row) % 2
        if first + row:
            _tick(programs[1 - half], slots)
        for k, signal in enumerate(driven):
            for word in range(WORDS):
                slots[(half * size + signal) * WORDS + word] = drive[word, row, k]
        for k, signal in enumerate(recorded):
            own, kept = slots[(half * size + signal) * WORDS :], table[first + row, k]
            for at in range(0, whole, SPREAD):
                store_bits(kept, first_stream + at, own[at >> 6] >> np.uint64(at & 63))
            for at in range(whole, streams):
                kept[first_stream + at] = own[at >> 6] >> np.uint64(at & 63) & np.uint64(1)


class PackedEngine:
    def __init__(self, netlist: Netlist, seed: int) -> None:
        relayed = relays.Relayed(netlist).netlist
        program, size = Program(relayed), relayed.size
        self._size, self._slots, self._programs = size, program.slots, np.stack([program.steps] * 2)
        self._places = program.places
        slots = self._programs[1]["slots"]
        slots[:] = np.where(slots < 2 * size, (slots + size) % max(2 * size, 1), slots)
        self._programs["slots"] *= WORDS

    def run_batch(self, batch: Batch) -> Array:
        run, groups, cores = batch.run, list(batch.groups(BITS)), threads.cores()
        columns = run.columns.signals.size
        limits.TRACE.check(batch.streams * run.length * columns)
        table = np.empty((run.length, columns, batch.streams), np.int8)
        tick_work = 8 * self._programs.shape[1] + 128 * (columns + run.stimulus.signals.size) + 1
        ticks = max(1, threads.SLICE // tick_work)
        for k in range(0, len(groups), cores):
            some = [(group, self._initial(batch, group)) for group in groups[k : k + cores]]
            for first in range(0, run.length, ticks):
                rows = range(first, min(first + ticks, run.length))
                threads.for_each(partial(self._run, batch, rows, table), some)
        # A view, since the copy would take longer than the run.
        return table.transpose(2, 0, 1)

    def _initial(self, batch: Batch, group: range) -> Array:
        slots = aligned(self._slots * WORDS)
        rows = slots.reshape(-1, WORDS)
        rows[self._places[np.flatnonzero(batch.shared)]] = ~np.uint64(0)
        for signals, values in batch.own:
            rows[self._places[signals]] = _packed(values[group.start : group.stop]).T
        return slots

    def _run(self, batch: Batch, rows: range, table: Array, own: tuple[range, Array]) -> None:
        group, slots = own
        stimulus, recorded = batch.run.stimulus, self._places[batch.run.columns.signals]
        step = max(1, _STIMULUS_BYTES // max(stimulus.widest, 1))
        for first in rows[::step]:
            count = min(step, rows.stop - first)
            drive = np.zeros((WORDS, count, stimulus.signals.size), np.uint64)
            for columns, given in stimulus.parts(first, count, group):
                packed = _packed(given.reshape(len(given), -1))
                drive[:, : given.shape[1], columns] = packed.reshape(WORDS, *given.shape[1:])
            ends = self._places[stimulus.signals], drive, recorded, table
            _advance(self._programs, slots, self._size, first, *ends, group.start)


def _packed(rows: Array) -> Array:
    """A column of `WORDS` words for each column, with a bit for each row."""
    packed = np.zeros((WORDS, rows.shape[1]), np.uint64)
    # Rows of bytes need no copy, even if there are gaps between them.
    is_fit = rows.itemsize == 1 and rows.strides[1] == 1
    octets = rows.view(np.uint8) if is_fit else np.array(rows, np.uint8, order="C")
    _pack(octets, np.empty((8, rows.shape[1]), np.uint8), packed)
    return packed
