"""The compiled loops of the table engine. Importing this module imports numba."""

from typing import Any, NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.engines.event.kernel import next_cells
from mpsim.engines.event.layout import Layout
from mpsim.engines.event.memory import Memory
from mpsim.engines.shared.simd import SPREAD, load_bits, store_bits
from mpsim.support.jit import kernel

_COUNTERS = ("row", "letter", "states", "entries", "letters", "work")
COUNTS = np.dtype([(name, "i8") for name in _COUNTERS])
STRIDE_BITS = 8
LOW_HALF = 2**32 - 1
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class Table(NamedTuple):
    """States and entries count from 1, so that 0 can mean "not known yet".

    A letter is one pattern of the inputs. A state's row in `moves` has an entry for each letter.
    Its low half is the row of the next state. Its high half is the row of `outputs` that holds the
    values to record.
    """

    counts: Array  # one COUNTS; `row` and `letter` are those of the last tick
    shift: int  # a row has 2**shift letters
    moves: Array
    outputs: Array
    codes: Array  # each letter's inputs, as bits
    letter_slots: Array  # a hash table of letters + 1
    # A state is a sorted list of the cells that fire, each replaced by the first of its twins.
    key_starts: Array
    keys: Array
    state_slots: Array  # a hash table of states
    leader: Array  # each signal's first twin; -1 if nothing reads it
    next_twin: Array
    driven: Array
    recorded: Array


@kernel
def to_codes(drive: Array, codes: Array) -> None:
    """Packs the inputs of each tick into one number. `drive` has a row for each input."""
    for k in range(len(drive)):
        bits = drive[k]
        for tick in range(len(codes)):
            codes[tick] |= np.uint64(bits[tick]) << np.uint64(k)


@kernel
def letter_of(table: Table, code: np.uint64) -> int:
    """The letter for a pattern of inputs, or -1 if the rows have no room for another."""
    slots, counts = table.letter_slots, table.counts[0]
    slot = np.int64(code * _GOLDEN >> np.uint64(40)) & len(slots) - 1
    while slots[slot] and table.codes[slots[slot] - 1] != code:
        slot = slot + 1 & len(slots) - 1
    if not slots[slot] and counts.letters < len(table.codes):
        table.codes[counts.letters] = code
        counts.letters += 1
        slots[slot] = counts.letters
    return slots[slot] - 1


@kernel
def row_of(table: Table, firing: Array) -> int:
    """The row of the state in which these cells fire, or -1 if it might not fit."""
    counts, keys = table.counts[0], table.keys
    start = end = table.key_starts[counts.states + 1]
    if start + len(firing) > len(keys) or counts.states + 3 > len(table.key_starts):
        return -1
    for cell in firing:
        leader = table.leader[cell]
        if leader >= 0:
            at = end
            end += 1
            while at > start and keys[at - 1] > leader:
                keys[at] = keys[at - 1]
                at -= 1
            keys[at] = leader
    digest = _GOLDEN
    for k in range(start, end):
        digest = (digest ^ np.uint64(keys[k]) ^ digest >> np.uint64(29)) * _GOLDEN
    slots = table.state_slots
    slot = np.int64(digest >> np.uint64(36)) & len(slots) - 1
    while slots[slot]:
        state = int(slots[slot])
        first = table.key_starts[state]
        is_same = table.key_starts[state + 1] - first == end - start
        for k in range(end - start if is_same else 0):
            is_same &= keys[first + k] == keys[start + k]
        if is_same:
            return state << table.shift
        slot = slot + 1 & len(slots) - 1
    counts.states += 1
    slots[slot], table.key_starts[counts.states + 1] = counts.states, end
    return counts.states << table.shift


@kernel
def _fill(table: Table, net: Layout, memory: Memory, exact_sums: Any, row: int, letter: int) -> int:
    """Computes one entry with the event engine. Returns 0 if the table is full."""
    counts, value, state, active = table.counts[0], memory.value, row >> table.shift, 0
    if counts.entries + 1 >= len(table.outputs):
        return 0
    for at in range(table.key_starts[state], table.key_starts[state + 1]):
        is_again = active > 0 and table.keys[at] == table.keys[at - 1]
        cell = table.next_twin[memory.active[active - 1]] if is_again else table.keys[at]
        memory.active[active], value[cell] = cell, 1
        active += 1
    for k, signal in enumerate(table.driven):
        if table.codes[letter] >> np.uint64(k) & np.uint64(1):
            memory.active[active], value[signal] = signal, 1
            active += 1
    firing = memory.fresh[: next_cells(net, memory, exact_sums, active)]
    for signal in memory.active[:active]:
        value[signal] = 0
    counts.work += 8 + active + len(firing) ** 2 // 32
    following = row_of(table, firing)
    if following < 0:
        return 0
    counts.entries += 1
    for cell in firing:
        value[cell] = 1
    for k, signal in enumerate(table.recorded):
        table.outputs[counts.entries, k] = value[signal]
    for cell in firing:
        value[cell] = 0
    table.moves[row + letter] = counts.entries << 32 | following
    return table.moves[row + letter]


@kernel
def walk(
    table: Table,
    net: Layout,
    memory: Memory,
    exact_sums: Any,
    codes: Array,
    entries: Array,
    most_work: int,
) -> int:
    """Runs a tick for each code, until the table is full or the work is spent. Counts them."""
    counts, moves = table.counts[0], table.moves
    row, letter, done = counts.row, counts.letter, 0
    for code in codes:
        coming = letter_of(table, code)
        if coming < 0:
            break
        move = moves[np.uint64(row + letter)]
        if not move and counts.work <= most_work:
            move = _fill(table, net, memory, exact_sums, row, letter)
        if not move:
            break
        entries[done], row, letter = move >> 32, move & LOW_HALF, coming
        done += 1
    counts.row, counts.letter = row, letter
    return done


@kernel
def jump(
    jumps: Array, outputs: Array, ticks: int, row: int, drive: Array, start: int, record: Array
) -> tuple[int, np.int64]:
    """Follows known jumps of `ticks` ticks each. Returns the next tick to run, and the last row.

    `drive` has a row for each input, of which there are at most four. A row of `outputs` has the
    bits that a jump records. They are written `SPREAD` at a time, so the last ticks are left out.
    """
    inputs, at = len(drive), np.uint64(row)
    step, mask = np.uint64(ticks), np.uint64((1 << ticks) - 1)
    written, width = np.uint64(start * record.shape[1]), np.uint64(ticks * record.shape[1])
    while start + 2 * SPREAD <= min(drive.shape[1], len(record)):
        # A tick depends on the inputs of the tick before.
        a = load_bits(drive[0], start - 1) if inputs > 0 else np.uint64(0)
        b = load_bits(drive[1], start - 1) << step if inputs > 1 else np.uint64(0)
        c = load_bits(drive[2], start - 1) << step + step if inputs > 2 else np.uint64(0)
        d = load_bits(drive[3], start - 1) << step + step + step if inputs > 3 else np.uint64(0)
        second, third = mask << step, mask << step + step
        for _ in range(SPREAD // ticks):
            index = at + (a & mask | b & second | c & third | d & third << step)
            following = jumps[index]
            if not following:
                return start, np.int64(at)
            if width:
                store_bits(record, written, outputs[index, 0])
            for k in range(1, outputs.shape[1]):
                store_bits(record, np.int64(written) + k * SPREAD, outputs[index, k])
            at, start, written = np.uint64(following), start + ticks, written + width
            a, b, c, d = a >> step, b >> step, c >> step, d >> step
    return start, np.int64(at)
