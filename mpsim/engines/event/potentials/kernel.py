"""The compiled part of the `integrate` cells. Importing this module imports numba.

`memory` is that of the event kernel, and `own` holds the arrays of these cells.
"""

import math
from typing import Any

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.kinds import PULSE, VETO, integrate
from mpsim.engines.event.memory import NONE, Memory
from mpsim.engines.event.potentials.forms import (
    CHECK_BITS,
    EXACT,
    GRADED,
    GROUP,
    LIMITS,
    SMALL,
    WIDE,
)
from mpsim.engines.event.potentials.lanes import update_run
from mpsim.engines.event.potentials.layout import (
    CHANGED,
    FIRED,
    MAY_FIRE,
    MOVED,
    TOO_LARGE,
    Potentials,
)
from mpsim.engines.event.potentials.pushing import push, wake
from mpsim.engines.shared import team
from mpsim.engines.shared.intrinsics import ask, trailing_zeros
from mpsim.support.jit import kernel

_ONE = np.uint64(1)
_LARGEST = LIMITS[EXACT]
_GROUP_WORK, _NEAREST_WORK, _PYTHON_WORK = 10, 500, 10_000
# How groups are updated: for all the ticks that they missed; for one tick; or, if they are all of
# a part and were all updated in the last tick, a whole run of them at once.
_IDLE, _ONE_BY_ONE, _IN_RUNS = np.arange(3)  # numba compiles again for each plain int
_integrate = kernel(integrate)


@kernel
def _update(
    own: Potentials, clock: Any, number: int, chosen: Array, tick: int, manner: Any
) -> None:
    """Brings the chosen groups of a part to this tick, and lists the positions that fire."""
    groups, part, results = own.groups, own.parts[number], own.groups.results
    awake, fired = own.awake[number], own.fired[number]
    may_sleep, count, k = part.pulses <= part.end - part.first, np.uint64(0), 0
    while k < len(chosen):
        first = np.int64(chosen[k])
        end = min(np.int64(groups.run_end[first]), part.end) if manner == _IN_RUNS else first + 1
        k += int(end - first)
        settings = groups.settings[groups.settings_of[first]]
        if manner == _IDLE and settings.is_constant:
            continue
        now = groups.updated_at[first] + 1 if manner == _IDLE else tick
        while now <= tick:
            is_checked = (
                (now >> CHECK_BITS != groups.updated_at[first] >> CHECK_BITS)
                | settings.may_overflow
                | (clock.settled_at != NONE)
                | (may_sleep & (not settings.is_simple))
            )
            update_run(groups, first, end, is_checked, clock.still * (settings.form == GRADED))
            part.work += _GROUP_WORK * (end - first)
            if is_checked and not results[CHANGED, first]:  # so the next idle ticks are the same
                now = tick
            for group in range(np.uint64(first), np.uint64(end)):
                groups.updated_at[group] = now
            now += 1
            for group in range(first, end if is_checked or may_sleep else first):
                is_restless = groups.settings[groups.settings_of[group]].is_restless
                if may_sleep and (is_restless or (is_checked and results[MAY_FIRE, group])):
                    awake[group >> 6] |= _ONE << np.uint64(group & 63)
                if is_checked and results[TOO_LARGE, group]:
                    lane = np.int64(trailing_zeros(results[TOO_LARGE, group]))
                    if math.isfinite(settings.limit):
                        part.has_outgrown = True
                    else:
                        part.overflowed = min(part.overflowed, own.signal_at[GROUP * group + lane])
        for group in range(np.uint64(first), np.uint64(first if manner == _IDLE else end)):
            spikes, position = results[FIRED, group], np.uint64(GROUP) * group
            # The first few without a branch, which the processor would often guess wrong.
            for _ in range(2):
                fired[count] = position + trailing_zeros(spikes)
                count, spikes = count + np.uint64(spikes != 0), spikes & spikes - _ONE
            while spikes:
                fired[count] = position + trailing_zeros(spikes)
                count, spikes = count + _ONE, spikes & spikes - _ONE
    for at in range(count):
        fired[at] = own.signal_at[fired[at]]
    part.fired = count


@kernel
def _do_part(own: Potentials, clock: Any, active: Array, values: Array, number: int) -> None:
    """One tick of the groups of a part."""
    part, awake, agenda = own.parts[number], own.awake[number], own.agenda[number]
    was_sweep = part.swept_at == clock.tick - 1
    # After a tick with many pulses, it is quicker to update all groups than to find the reached.
    if part.pulses > part.end - part.first:
        chosen, part.swept_at = own.all_groups[part.first : part.end], clock.tick
    else:
        wake(own.pushed, active, part, awake)
        length = 0
        for word in range(part.first // 64, part.end // 64 + 1):
            bits, awake[word] = awake[word], 0
            while bits:
                agenda[length] = 64 * word + np.int64(trailing_zeros(bits))
                length, bits = length + 1, bits & bits - _ONE
        chosen = agenda[:length]
    if not was_sweep:
        _update(own, clock, number, chosen, clock.tick - 1, _IDLE)
    part.pulses = push(own.pushed, own.groups, active, values, part, own.buffer[number])
    manner = _IN_RUNS if was_sweep and part.swept_at == clock.tick else _ONE_BY_ONE
    _update(own, clock, number, chosen, clock.tick, manner)
    part.work += part.pulses


@kernel
def assist(own: Potentials, clock: Any, active: Array, values: Array, member: int) -> None:
    """What a thread other than the leader does."""
    number = team.wait_for_part(own.board, member)
    while number >= 0:
        _do_part(own, clock, active[: clock.active], values, number)
        team.finish(own.board, number)
        number = team.wait_for_part(own.board, member)


@kernel
def _update_singles(own: Potentials, memory: Memory, cells: Array, exact: Any, count: int) -> int:
    """Each single cell reads its sources, so one in an ordered array gets the newest values."""
    singles, clock, value = own.singles, memory.clock[0], memory.value
    first = len(own.signal_at) - len(singles.cells)
    for turn in range(singles.ordered + len(singles.unordered)):
        is_ordered = turn < singles.ordered
        c = memory.agenda[turn] if is_ordered else singles.unordered[turn - singles.ordered]
        number = own.position_of[c] - first
        if number < 0:
            continue
        cell, total, carried = singles.cells[number], 0.0, 0
        for at in range(singles.starts[number], singles.starts[number + 1]):
            fiber = singles.fibers[at]
            total += fiber.weight * value[fiber.slot]
            carried |= PULSE * (value[fiber.slot] != 0)
            carried |= VETO * (fiber.is_veto & (value[fiber.slot] > 0))
        clock.work += 8 + singles.starts[number + 1] - singles.starts[number]
        if not cell.is_in_python:
            v, rest = cell.v, cell.rest
            fires = _integrate(total / cell.divisor, carried, cell)
            still = 0.0 if cell.has_exact_sum else clock.still
            cell.has_changed = (cell.rest != rest) | (abs(cell.v - v) > still * abs(cell.v))
            is_open = (rest == 0) & (carried < VETO)
            if is_open and not (math.isfinite(cell.v) and math.isfinite(total)):
                own.parts[0].overflowed = min(own.parts[0].overflowed, c)
            own.parts[0].has_outgrown |= cell.is_exact & (abs(cell.v) >= _LARGEST)
        elif carried or cell.is_restless:
            fires = int(ask(exact, "update", c, carried))
            clock.work += _PYTHON_WORK
        else:
            fires = cell.has_changed = False
        if is_ordered:
            value[cells[c].newest] = fires
        memory.fresh[count], memory.fresh_value[count] = c, 1.0
        count += fires
    return count


@kernel
def next_spikes(own: Potentials, memory: Memory, cells: Array, exact: Any, count: int) -> int:
    """Adds the cells that fire in the next tick to `fresh`, and returns its new length."""
    clock = memory.clock[0]
    team.begin(own.board)
    number = team.take(own.board, 0)
    while number >= 0:
        _do_part(own, clock, memory.active[: clock.active], memory.value, number)
        team.finish(own.board, number)
        number = team.take(own.board, 0)
    team.join(own.board)
    if len(own.singles.cells):
        count = _update_singles(own, memory, cells, exact, count)
    for number in range(len(own.parts)):
        part = own.parts[number]
        for k in range(part.fired):
            memory.fresh[count + k] = own.fired[number, k]
            memory.fresh_value[count + k] = 1.0
        count += part.fired
        clock.work, part.work = clock.work + part.work, 0
        clock.has_outgrown |= part.has_outgrown
        if part.overflowed < len(cells):
            clock.overflowed = min(part.overflowed, clock.overflowed % (len(cells) + 1))
    return count


@kernel
def _catch_up(own: Potentials, clock: Any, group: int, tick: int) -> None:
    if own.groups.updated_at[group] < tick:
        number = 0
        while group >= own.parts[number].end:
            number += 1
        _update(own, clock, number, own.all_groups[group : group + 1], tick, _IDLE)


@kernel
def catch_up_all(own: Potentials, clock: Any) -> None:
    for group in range(len(own.all_groups)):
        _catch_up(own, clock, group, clock.tick - 1)


@kernel
def is_changing(own: Potentials, clock: Any) -> bool:
    """Whether a potential or a refractory time changed in this tick.

    The group that was found last time is tried first, as it is usually still changing.
    """
    for cell in own.singles.cells:
        if cell.has_changed:
            return True
    for _ in range(len(own.all_groups)):
        group = own.parts[0].witness
        _catch_up(own, clock, group, clock.tick)
        if own.groups.updated_at[group] == clock.tick and own.groups.results[MOVED, group]:
            return True
        own.parts[0].witness = (group + 1) % len(own.all_groups)
    return False


@kernel
def record_potentials(own: Potentials, clock: Any, exact: Any, record: Array, row: int) -> None:
    """Writes the watched potentials of the last tick."""
    groups = own.groups
    for k in range(len(own.watched)):
        column, position, unit = own.watched[k, 0], own.watched[k, 1], own.watched[k, 2]
        group, single = position // GROUP, position - GROUP * len(own.all_groups)
        if single >= 0:
            record[row, column] = own.singles.cells[single].v / unit
            continue
        _catch_up(own, clock, group, clock.tick - 1)
        form = groups.settings[groups.settings_of[group]].form
        if form == WIDE:
            high, low = groups.high_v[position], groups.low_v[position]
            record[row, column] = ask(exact, "nearest", own.signal_at[position], high, low)
            clock.work += _NEAREST_WORK
        elif form == SMALL:
            record[row, column] = groups.small_v[position] / unit
        else:
            record[row, column] = groups.float_v[position] / unit
    clock.work += 4 * len(own.watched)
