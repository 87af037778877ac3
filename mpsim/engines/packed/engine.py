"""The packed engine: each stream of a batch is one bit, so a word holds 64 and a vector 1,024.

A cell is a truth table, or adders built of them, evaluated for all those streams at once. Groups of
streams run on all cores. It wins on batches of `step` cells, unless the net is large and quiet.
"""

from functools import partial
from typing import Any

import numpy as np

from mpsim import limits
from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.engines.batch import Batch
from mpsim.engines.packed.program import Program
from mpsim.engines.shared import relays, threads
from mpsim.engines.shared.simd import BITS, WORDS, aligned, load, splat, store
from mpsim.support.jit import kernel

_MOST_WIDE_SLOTS = 4_096
_STIMULUS_BYTES = 2**9  # of each stream at a time, which are packed while they are in the cache


@kernel
def _pack(rows: Array, eight: Array, packed: Array) -> None:
    """Bit k of `packed[c]` becomes `rows[k, c]`. `eight` is room to combine eight rows."""
    columns = rows.shape[1]
    whole = columns - columns % (8 * WORDS)
    for first in range(0, len(rows), 8):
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
        for c in range(columns):
            packed[c, first >> 3] = eight[c]


@kernel
def _tick(steps: Array, slots: Array, width: int) -> None:
    """Each slot is `width` words. The steps' slots have been multiplied by that."""

    def choose(selector: Any, low: Any, high: Any) -> Any:
        return low ^ (low ^ high) & selector

    def of_two(table: Any, a: Any, b: Any) -> Any:
        low = choose(a, splat(-(table & 1)), splat(-(table >> 1 & 1)))
        return choose(b, low, choose(a, splat(-(table >> 2 & 1)), splat(-(table >> 3 & 1))))

    def of_three(table: Any, a: Any, b: Any, c: Any) -> Any:
        return choose(c, of_two(table, a, b), of_two(table >> 4, a, b))

    for step in steps:
        table, result = np.int64(step.table), np.int64(step.result)
        a, b, c, d = step.operands[0], step.operands[1], step.operands[2], step.operands[3]
        if step.count <= 2:
            for k in range(0, width, WORDS):
                store(slots, result + k, of_two(table, load(slots, a + k), load(slots, b + k)))
        elif step.count == 3:
            for k in range(0, width, WORDS):
                x, y, z = load(slots, a + k), load(slots, b + k), load(slots, c + k)
                store(slots, result + k, of_three(table, x, y, z))
        else:
            for k in range(0, width, WORDS):
                x, y, z = load(slots, a + k), load(slots, b + k), load(slots, c + k)
                low, high = of_three(table, x, y, z), of_three(table >> 8, x, y, z)
                store(slots, result + k, choose(load(slots, d + k), low, high))


@kernel
def _advance(
    programs: Array,
    slots: Array,
    size: int,
    first: int,
    driven: Array,
    drive: Array,
    recorded: Array,
    record: Array,
) -> None:
    """Runs some ticks. The two halves of `slots` alternate as old and new values."""
    width = record.shape[2]
    for row in range(len(record)):
        half = (first + row) % 2
        if first + row:
            _tick(programs[1 - half], slots, width)
        for k, signal in enumerate(driven):
            for word in range(0, width, WORDS):
                store(slots, (half * size + signal) * width + word, load(drive[k, row], word))
        for k, signal in enumerate(recorded):
            for word in range(0, width, WORDS):
                store(record[row, k], word, load(slots, (half * size + signal) * width + word))


class PackedEngine:
    def __init__(self, netlist: Netlist, seed: int) -> None:
        relayed = relays.Relayed(netlist).netlist
        self._size, self._program = relayed.size, Program(relayed)
        steps = self._program.steps
        # A table of fewer than two operands must not depend on the ones that it lacks.
        steps["table"] = np.select(
            [steps["count"] == 0, steps["count"] == 1],
            [(steps["table"] & 1) * 15, (steps["table"] & 3) * 5],
            steps["table"],
        )

    def _programs(self, width: int) -> Array:
        programs, size = np.stack([self._program.steps] * 2), self._size
        for field in ("result", "operands"):
            slots = programs[1][field]
            other_half = (slots + size) % max(2 * size, 1)
            programs[1][field] = np.where(slots < 2 * size, other_half, slots)
            programs[field] *= width
        return programs

    def run_batch(self, batch: Batch) -> Array:
        run, cores = batch.run, threads.cores()
        columns = run.columns.signals.size
        limits.TRACE.check(batch.streams * run.length * columns)
        # Two vectors per step are faster, if all cores still get work and the cache has room.
        is_wide = batch.streams >= 2 * BITS * cores and self._program.slots <= _MOST_WIDE_SLOTS
        width = 2 * WORDS if is_wide else WORDS
        programs, groups = self._programs(width), list(batch.groups(64 * width))
        table = np.empty((run.length, columns, batch.streams), np.int8)
        tick_work = 16 * len(self._program.steps) + 128 * columns + 1
        ticks = max(1, threads.SLICE // tick_work)
        for k in range(0, len(groups), cores):
            some = [(group, self._slots(batch, group, width)) for group in groups[k : k + cores]]
            for first in range(0, run.length, ticks):
                rows = range(first, min(first + ticks, run.length))
                threads.for_each(partial(self._run, batch, programs, rows, table), some)
        # A view, since the copy would take longer than the run.
        return table.transpose(2, 0, 1)

    def _slots(self, batch: Batch, group: range, width: int) -> Array:
        slots = aligned(max(self._program.slots, 1) * width)
        rows = slots.reshape(-1, width)
        rows[np.flatnonzero(batch.shared)] = ~np.uint64(0)
        for signals, values in batch.own:
            rows[signals] = _packed(values[group.start : group.stop], width)
        return slots

    def _run(
        self, batch: Batch, programs: Array, rows: range, table: Array, own: tuple[range, Array]
    ) -> None:
        group, slots = own
        stimulus, recorded = batch.run.stimulus, batch.run.columns.signals
        width = slots.size // max(self._program.slots, 1)
        step = max(1, _STIMULUS_BYTES // max(stimulus.widest, 1))
        for first in rows[::step]:
            count = min(step, rows.stop - first)
            drive = np.zeros((stimulus.signals.size, count, width), np.uint64)
            for columns, given in stimulus.parts(first, count, group):
                packed = _packed(given.reshape(len(given), -1), width)
                by_tick = packed.reshape(*given.shape[1:], width)
                drive[columns, : given.shape[1]] = by_tick.swapaxes(0, 1)
            record = np.empty((count, recorded.size, width), np.uint64)
            _advance(programs, slots, self._size, first, stimulus.signals, drive, recorded, record)
            bits = np.unpackbits(record.view(np.uint8), axis=2, count=len(group), bitorder="little")
            table[first : first + count, :, group.start : group.stop] = bits.view(np.int8)


def _packed(rows: Array, width: int) -> Array:
    """For each column, `width` words with a bit for each row."""
    # The 64 extra bytes keep the rows from competing for the same cache lines.
    packed = np.zeros((rows.shape[1], 8 * width + 64), np.uint8)
    # Rows of bytes need no copy, even if there are gaps between them.
    is_fit = rows.itemsize == 1 and rows.strides[1] == 1
    octets = rows.view(np.uint8) if is_fit else np.array(rows, np.uint8, order="C")
    _pack(octets, np.empty(rows.shape[1], np.uint8), packed)
    return packed.view("<u8")[:, :width]
