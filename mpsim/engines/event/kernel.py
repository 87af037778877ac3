"""The compiled loop of the event engine. `layout.py` explains slots, pushing and pulling.

Importing this module imports numba.
"""

import math
from typing import Any

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.kinds import INTEGRATE
from mpsim.engines.event.layout import Layout
from mpsim.engines.event.memory import AHEAD, NONE, SPARE, Memory
from mpsim.engines.event.noise import with_noise
from mpsim.engines.event.potentials.kernel import is_changing, next_spikes, record_potentials
from mpsim.engines.event.potentials.layout import Potentials
from mpsim.engines.event.rules import STATE_SIZE, respond
from mpsim.engines.event.short_rows import BUFFER, append_row, prefetch_row
from mpsim.engines.shared.close_calls import ExactSums, activation
from mpsim.engines.shared.intrinsics import compiled_shuffle, prefetch
from mpsim.engines.shared.threads import SLICE
from mpsim.support.jit import kernel, summing_kernel

_CACHED_CELLS, _SORTED_SHARE = 10_000, 16
_ROUNDS = 255  # that the bytes of `Memory.vetoed` tell apart
_INTEGRATE = INTEGRATE.number
_FIVE = np.uint32(5)  # turns a cell into its word in `Memory.int8_vetoed`


@summing_kernel
def _dot(weights: Array, values: Array) -> float:
    total = 0.0
    for k in range(weights.size):
        total += weights[k] * values[k]
    return total


@kernel
def _respond(kind: int, a: float, y: float, cell: Any) -> float:
    return respond(kind, a, y, cell)


@kernel
def _deliver(net: Layout, memory: Memory, active: int, round_: int) -> int:
    """Pushes the last tick's pulses, and returns the length of the agenda."""
    starts, targets, weights = net.pushed
    veto_starts, veto_targets, _ = net.pushed_vetoes
    length = np.uint64(net.always_updated.size)  # numba checks a signed index for being negative
    for k in range(active if len(targets) + len(veto_targets) else 0):
        if k + AHEAD < active:
            near = memory.active[k + AHEAD]
            prefetch(targets, starts[near])
            prefetch(weights, starts[near])
        slot = memory.active[k]
        value = memory.value[slot]
        for fiber in range(starts[slot], starts[slot + 1]):
            cell = targets[fiber]
            memory.total[cell] += weights[fiber] * value
            # Without a branch, which the processor would often guess wrong.
            memory.agenda[length] = cell
            length += np.uint64(1) - memory.on_agenda[cell]
            memory.on_agenda[cell] = 1
        memory.clock[0].work += starts[slot + 1] - starts[slot]
        if value > 0:
            for fiber in range(veto_starts[slot], veto_starts[slot + 1]):
                memory.vetoed[veto_targets[fiber]] = round_
    reached = np.int64(length) - net.always_updated.size
    if memory.total.size > _CACHED_CELLS and reached > memory.total.size // _SORTED_SHARE:
        # Many cells are quicker to visit in the order in which they lie in memory.
        length = np.uint64(net.always_updated.size)
        for always in net.always_updated:
            memory.on_agenda[always] = 0
        for other in range(memory.total.size):
            memory.agenda[length] = other
            length += np.uint64(memory.on_agenda[other])
    return int(np.int64(length))


@kernel
def _decide(
    net: Layout,
    memory: Memory,
    exact_sums: ExactSums,
    length: int,
    round_: int,
) -> int:
    """Lists the cells on the agenda whose new value is not 0, and returns their number."""
    value, clock = memory.value, memory.clock[0]
    starts, sources, weights = net.pulled
    veto_starts, veto_sources, _ = net.pulled_vetoes
    dense_starts, dense_firsts, dense_weights = net.dense_rows
    count = 0
    for k in range(length):
        if k + 2 * AHEAD < length:
            prefetch(net.cells, memory.agenda[k + 2 * AHEAD])
        c = memory.agenda[k]
        cell = net.cells[c]
        a, memory.total[c] = memory.total[c], 0.0
        memory.on_agenda[c] = k < net.always_updated.size
        vetoed = memory.vetoed[c] == round_
        if cell.is_plain:
            memory.fresh[count], memory.fresh_value[count] = c, 1.0
            count += (a >= cell.threshold) & (not vetoed)
            continue
        if cell.kind == _INTEGRATE:  # in an ordered array
            continue
        if cell.pulls:
            for fiber in range(veto_starts[c], veto_starts[c + 1]):
                vetoed |= value[veto_sources[fiber]] > 0
        if cell.pulls and not vetoed:
            for fiber in range(starts[c], starts[c + 1]):
                a += weights[fiber] * value[sources[fiber]]
            if dense_starts[c] < dense_starts[c + 1]:
                row = dense_weights[dense_starts[c] : dense_starts[c + 1]]
                a += _dot(row, value[dense_firsts[c] :])
        a -= cell.threshold
        if abs(a) <= cell.slack and not vetoed:
            a = activation(memory.close_calls, exact_sums, np.int64(c), value, np.int64(1))
        y = 0.0 if vetoed else _respond(cell.kind, a, value[c], memory.variables[cell.row])
        if not (math.isfinite(a) and math.isfinite(y)) and not vetoed:
            clock.overflowed = c if clock.overflowed == NONE else min(clock.overflowed, c)
            y = 0.0
        if cell.noise:
            y = with_noise(net.noise, cell.noise - 1, value, clock, a, y, vetoed)
        if cell.newest:
            value[cell.newest] = y
        memory.fresh[count], memory.fresh_value[count] = c, y
        count += y != 0
    return count


@kernel
def _int8_cells(net: Layout, memory: Memory, active: int, count: int) -> int:
    """Pushes to the cells of `Int8Fibers`, and adds those that fire to the list."""
    starts, fibers, cells = net.int8
    pulses, vetoes, vetoed = memory.int8_pulses, memory.int8_vetoes, memory.int8_vetoed
    length = waiting = all_vetoes = 0
    for k in range(active):
        if k + 2 * AHEAD < active:
            prefetch(starts, 2 * memory.active[k + 2 * AHEAD])
            prefetch(memory.value, memory.active[k + 2 * AHEAD])
            near = np.uint64(2) * memory.active[k + AHEAD]
            prefetch_row(fibers, starts[near], starts[near + np.uint64(2)])
        slot = memory.active[k]
        row = starts[np.uint64(2 * slot) :]
        first, middle, end = np.int64(row[0]), np.int64(row[1]), np.int64(row[2])
        value, before = memory.value[slot], length
        length = append_row(pulses, length, fibers, first, middle)
        for at in range(before, length if value != 1 else 0):
            pulses[at] = pulses[at] & ~0xFF | np.int8(pulses[at]) * int(value) & 0xFF
        if value > 0 and end > middle:
            waiting = append_row(vetoes, waiting, fibers, middle, end)
        if waiting >= BUFFER or k == active - 1:
            for at in range(np.uint64(waiting)):
                vetoed[vetoes[at] >> _FIVE] |= np.uint32(1) << (vetoes[at] & np.uint32(31))
            all_vetoes, waiting = all_vetoes + waiting, 0
    for k in range(length):
        cells[np.uint32(pulses[k] >> 8), 0] -= np.int8(pulses[k])
    # A cell that was reached twice has its whole threshold back by its second turn.
    reached = np.uint64(0)
    for k in range(length):
        cell = np.uint32(pulses[k] >> 8)
        pulses[reached] = cell
        reached += np.uint64(cells[cell, 0] <= 0)
        cells[cell, 0] = cells[cell, 1]
    for k in range(reached):
        cell = pulses[k]
        memory.fresh[np.uint64(count)], memory.fresh_value[np.uint64(count)] = cell, 1.0
        count += vetoed[cell >> _FIVE] >> (cell & np.uint32(31)) & np.uint32(1) == 0
    if all_vetoes < BUFFER:  # so they are all still in the list
        for k in range(all_vetoes):
            vetoed[vetoes[k] >> _FIVE] = 0
    else:
        for k in range(len(vetoed)):
            vetoed[k] = 0
    memory.clock[0].work += length + all_vetoes
    return count


@kernel
def next_cells(net: Layout, memory: Memory, exact_sums: ExactSums, active: int) -> int:
    """Puts the cells that are not 0 in the next tick into `fresh`, and returns their number."""
    clock = memory.clock[0]
    clock.round = clock.round % _ROUNDS + 1
    for cell in range(memory.vetoed.size if clock.round == 1 else 0):
        memory.vetoed[cell] = 0
    length = _deliver(net, memory, active, clock.round)
    clock.work += 4 * (active + length)
    count = _decide(net, memory, exact_sums, length, clock.round)
    if net.int8.starts[-1]:
        return _int8_cells(net, memory, active, count)
    return count


@kernel
def _turn_wheel(net: Layout, memory: Memory, active: int, count: int) -> int:
    """Sends the last tick's pulses on to their next delay slots, and lists those that are due."""
    clock, wheel, pulses = memory.clock[0], memory.wheel, memory.pulses
    place = clock.place
    for k in range(active):
        slot = memory.active[k]
        if k + AHEAD < active:
            prefetch(memory.value, memory.active[k + AHEAD])
            prefetch(net.follower, memory.active[k + AHEAD])
            prefetch(net.wait, memory.active[k + AHEAD])
        if net.wait[slot] <= 1:  # it is due at once, or has no follower
            memory.fresh[count], memory.fresh_value[count] = net.follower[slot], memory.value[slot]
            count += net.wait[slot]
        else:
            due = (clock.tick - 1 + net.wait[slot]) & (wheel.size - 1)
            # Taking the places in order keeps the pulses of a list close together in memory.
            while pulses[place].delay_slot:
                place = place + 1 if place + 1 < len(pulses) else 0
            pulse = pulses[place]
            pulse.value, pulse.delay_slot = memory.value[slot], net.follower[slot]
            pulse.next, wheel[due] = wheel[due], place
            clock.waiting += 1
    clock.place = place
    now = clock.tick & (wheel.size - 1)
    while wheel[now] != NONE:
        pulse = pulses[wheel[now]]
        memory.fresh[count], memory.fresh_value[count] = pulse.delay_slot, pulse.value
        count += 1
        wheel[now], pulse.delay_slot = pulse.next, 0
        clock.waiting -= 1
    return count


@kernel
def _note_changes(net: Layout, memory: Memory, active: int, count: int) -> None:
    """Moves `clock.settled_at` to the tick by which this tick's changes will have arrived.

    It sets some of the old values to 0, so call it only when they are no longer needed.
    """
    clock, value, hidden = memory.clock[0], memory.value, memory.hidden
    for row in range(len(hidden)):
        for k in range(STATE_SIZE):
            if abs(hidden[row, k] - hidden[row, STATE_SIZE + k]) > clock.still * abs(
                hidden[row, k]
            ):
                clock.settled_at = max(clock.settled_at, clock.tick + 1)
            hidden[row, STATE_SIZE + k] = hidden[row, k]
    for k in range(count):
        slot, new = memory.fresh[k], memory.fresh_value[k]
        if slot < net.reach.size and abs(new - value[slot]) > clock.still * abs(new):
            clock.settled_at = max(clock.settled_at, clock.tick + net.reach[slot])
        value[slot] = 0
    for slot in memory.active[:active]:
        if slot < net.reach.size and value[slot] != 0:
            clock.settled_at = max(clock.settled_at, clock.tick + net.reach[slot])


@kernel
def advance(
    net: Layout,
    memory: Memory,
    exact_sums: Any,
    potentials: Potentials | None,
    driven: Array,
    drive: Array,
    recorded: Array,
    record: Array,
    awaited: Array,
) -> int:
    """Returns the number of ticks done.

    It ends early if `pulses` may run out, if a potential needs a wider form, or after a SLICE.
    numba compiles a version without the code for `potentials`, for when that is None.
    """
    clock, value = memory.clock[0], memory.value
    has_delay_slots = memory.wheel.size > 0
    for row in range(len(record)):
        if clock.tick == 0:  # `fresh` holds the initial values
            active, count = 0, clock.active
        else:
            active = clock.active
            is_full = has_delay_slots and SPARE * (clock.waiting + active) > len(memory.pulses)
            if is_full or clock.work > SLICE or clock.has_outgrown:
                return row
            for position, size, first, key in net.shuffles:
                turns = memory.agenda[position : position + size]
                for k in range(size):
                    turns[k] = first + k
                compiled_shuffle(turns, key, clock.tick, clock.stream)
            count = next_cells(net, memory, exact_sums, active)
            if potentials is not None:
                count = next_spikes(potentials, memory, net.cells, exact_sums, count)
            if clock.overflowed != NONE:
                return row
            if has_delay_slots:
                count = _turn_wheel(net, memory, active, count)
        for k in range(driven.size):
            memory.fresh[count], memory.fresh_value[count] = driven[k], drive[row, k]
            count += drive[row, k] != 0

        if clock.settled_at != NONE:
            _note_changes(net, memory, active, count)
            clock.stopped = clock.tick >= clock.settled_at
            if potentials is not None and clock.stopped:
                clock.stopped = not is_changing(potentials, clock)
        for k in range(active):
            value[memory.active[k]] = 0
        for k in range(count):
            memory.active[k] = memory.fresh[k]
            value[memory.fresh[k]] = memory.fresh_value[k]
        clock.active = count
        clock.tick += 1

        for k in range(recorded.size):
            record[row, k] = value[recorded[k]]
        if potentials is not None:
            record_potentials(potentials, clock, exact_sums, record, row)
        for signal in awaited:
            clock.stopped |= value[signal] > 0
        if clock.stopped:
            return row + 1
    return len(record)
