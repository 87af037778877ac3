"""The compiled part of the `integrate` cells. Importing this module imports numba.

`net` and `memory` are those of the event kernel, and `own` holds the arrays of these cells.
"""

import math
from typing import Any

import numba
import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.kinds import INTEGRATE, PULSE, VETO, integrate
from mpsim.engines.event.layout import Layout
from mpsim.engines.event.memory import AHEAD, NONE, Memory
from mpsim.engines.event.potentials.idle import may_fire_unaided, skip
from mpsim.engines.event.potentials.lanes import LANES, leak_and_add
from mpsim.engines.event.potentials.layout import BLOCK, LARGEST, LISTED, Potentials
from mpsim.engines.event.potentials.wide import FIRES, IS_RESTLESS
from mpsim.engines.shared.intrinsics import prefetch, trailing_zeros
from mpsim.support.jit import compiled, kernel

_INTEGRATE = INTEGRATE.number
_SWEEP_GAIN = 24  # about how many cells a sweep does in the time for one on the agenda
_LEAST_SWEEPS = 64  # in a row, because starting and ending them takes a visit to every cell
_WIDE_WORK = 10_000

_integrate, _skip, _may_fire_unaided = kernel(integrate), kernel(skip), kernel(may_fire_unaided)


@compiled
def _ask(exact: Any, cell: int, missed: int, carried: int, total: float) -> int:
    with numba.objmode(result="int64"):
        result = exact.update(cell, missed, carried, total)
    return result  # noqa: RET504 (numba forbids a return inside the block)


@kernel
def _update(
    cell: Any,
    rule: Any,
    potentials: Array,
    clock: Any,
    exact: Any,
    c: int,
    missed: int,
    carried: int,
    total: float,
) -> int:
    """Does the ticks that a cell missed and one more. Gives the bits `FIRES` and `IS_RESTLESS`."""
    v = potentials[c]
    if rule.is_exact and (cell.is_wide or abs(v) + missed * abs(rule.bias) > LARGEST):
        clock.work += _WIDE_WORK
        return _ask(exact, c, missed, carried, total)
    rule.v, rule.rest = v, cell.rest
    if missed:
        _skip(rule, missed)
    v, was_resting = rule.v, rule.rest > 0
    fires = _integrate(total / rule.divisor, carried, rule)
    potentials[c], cell.rest = rule.v, rule.rest
    still = 0.0 if rule.has_exact_sum else clock.still
    cell.has_changed = was_resting or rule.rest > 0 or abs(rule.v - v) > still * abs(rule.v)
    if not (math.isfinite(rule.v) and (math.isfinite(total) or was_resting or carried & VETO)):
        clock.overflowed = c if clock.overflowed == NONE else min(clock.overflowed, c)
        return 0
    return FIRES * fires | IS_RESTLESS * _may_fire_unaided(rule)


@numba.njit(inline="always")  # type: ignore[untyped-decorator]
def _bring_to(
    own: Potentials, clock: Any, exact: Any, c: int, tick: int, carried: int, total: float
) -> int:
    """Inlined, because handing on all the arrays of `own` takes longer than the update."""
    cell = own.cells[c]
    missed = tick - 1 - max(cell.updated_at, own.clock[0].swept_at)
    if missed < 0:
        return 0
    cell.updated_at, rule = tick, own.settings[cell.settings]
    update: Any = _update  # one type for each argument, or numba compiles it again
    return update(cell, rule, own.v, clock, exact, np.int64(c), missed, np.int64(carried), total)


@kernel
def catch_up(own: Potentials, clock: Any, exact: Any, cells: Array, tick: int) -> None:
    for c in cells:
        _bring_to(own, clock, exact, c, tick, 0, 0.0)


@kernel
def _deliver(own: Potentials, memory: Memory, active: int, is_sweep: bool) -> int:
    """Pushes the last tick's pulses, and returns their number. A sweep needs no agenda."""
    starts, targets, weights = own.pushed
    veto_starts, veto_targets, _ = own.pushed_vetoes
    total, carried, agenda = own.total, own.carried, own.agenda
    length, pulses = np.uint64(own.clock[0].listed), 0
    for k in range(active):
        if k + 2 * AHEAD < active:
            prefetch(starts, memory.active[k + 2 * AHEAD])
            near = starts[memory.active[k + AHEAD]]
            for line in range(0, 48, 16):
                prefetch(targets, near + line)
            prefetch(weights, near)
            prefetch(weights, near + 31)
        slot = memory.active[k]
        value, first, end = memory.value[slot], starts[slot], starts[slot + 1]
        pulses += end - first
        if is_sweep and value == 1:
            for fiber in range(first, end):
                total[targets[fiber]] += weights[fiber]
            for fiber in range(first, end if own.marks_pulses else first):
                carried[targets[fiber]] |= PULSE
        else:
            for fiber in range(first, end):
                c = targets[fiber]
                total[c] += weights[fiber] * value
                agenda[length] = c
                length += np.uint64((carried[c] == 0) & (not is_sweep))
                carried[c] |= PULSE
        if len(veto_targets):
            pulses += veto_starts[slot + 1] - veto_starts[slot]
            for fiber in range(veto_starts[slot], veto_starts[slot + 1]):
                c = veto_targets[fiber]
                agenda[length] = c
                length += np.uint64((carried[c] == 0) & (not is_sweep))
                carried[c] |= VETO if value > 0 else PULSE
    own.clock[0].listed = length
    return pulses


@kernel
def _sweep(own: Potentials) -> None:
    """Updates each cell that only leaks and adds, and puts the others on the agenda."""
    v, total, carried, columns, length = own.v, own.total, own.carried, own.columns, 0
    for first, divides, leak, bias, floor, threshold, divisor in own.blocks:
        for word in range(0, BLOCK, 64):
            others = 0
            for k in range(word, word + 64, LANES):
                places = leak + k, bias + k, floor + k, threshold + k, divisor + k
                others |= (
                    leak_and_add(v, total, carried, columns, first + k, divides, places) << k - word
                )
            while others:
                own.agenda[length], length = first + word + trailing_zeros(others), length + 1
                others &= others - 1
    own.clock[0].listed = length


@kernel
def _ordered(own: Potentials, net: Layout, memory: Memory, exact: Any, count: int) -> int:
    """Updates the cells of ordered arrays in their turns, with the newest values of each other."""
    starts, sources, weights = net.pulled
    veto_starts, veto_sources, _ = net.pulled_vetoes
    clock, value = memory.clock[0], memory.value
    for c in memory.agenda[: own.ordered]:
        if net.cells[c].kind == _INTEGRATE:
            total, carried = np.float64(own.total[c]), own.carried[c] & (PULSE | VETO)
            own.total[c], own.carried[c] = 0, LISTED
            for fiber in range(starts[c], starts[c + 1]):
                total += weights[fiber] * value[sources[fiber]]
                carried |= PULSE if value[sources[fiber]] else 0
            for source in veto_sources[veto_starts[c] : veto_starts[c + 1]]:
                carried |= VETO if value[source] > 0 else PULSE if value[source] else 0
            fires = _bring_to(own, clock, exact, c, clock.tick, carried, total) & FIRES
            value[net.cells[c].newest] = fires
            memory.fresh[count], memory.fresh_value[count] = c, 1.0
            count += fires
    return count


@kernel
def _decide(own: Potentials, memory: Memory, exact: Any, count: int, is_sweep: bool) -> int:
    """Updates the cells on the agenda, and leaves those on it that the next tick needs."""
    clock, length, kept = memory.clock[0], own.clock[0].listed, 0
    for k in range(length):
        if k + AHEAD < length:
            prefetch(own.cells, own.agenda[k + AHEAD])
            prefetch(own.v, own.agenda[k + AHEAD])
        c = own.agenda[k]
        if own.cells[c].is_ordered:
            continue
        total, carried = np.float64(own.total[c]), own.carried[c] & (PULSE | VETO)
        result = _bring_to(own, clock, exact, c, clock.tick, carried, total)
        memory.fresh[count], memory.fresh_value[count] = c, 1.0
        count += result & FIRES
        is_kept = (
            (own.cells[c].rest > 0 or own.cells[c].is_wide)
            if is_sweep
            else result & IS_RESTLESS != 0
        )
        own.total[c], own.carried[c], own.agenda[kept] = 0, LISTED * is_kept, c
        kept += is_kept
    own.clock[0].listed = kept
    clock.work += 8 * length
    return count


@kernel
def _sort(cells: Array) -> None:
    """Shell's sort, because numba's own needs memory."""
    gap = len(cells)
    while gap > 1:
        gap = gap // 3 + 1 if gap > 2 else 1
        for k in range(gap, len(cells)):
            moved, at = cells[k], k
            while at >= gap and cells[at - gap] > moved:
                cells[at], at = cells[at - gap], at - gap
            cells[at] = moved


@kernel
def list_all(own: Potentials) -> None:
    """Puts every cell on the agenda, so that the next tick finds those that may fire unaided."""
    for k, c in enumerate(own.members):
        own.agenda[k], own.carried[c] = c, LISTED
    own.clock[0].listed = len(own.members)


@kernel
def next_spikes(
    own: Potentials, net: Layout, memory: Memory, exact: Any, active: int, count: int
) -> int:
    """Adds the cells that fire in the next tick to `fresh`, and returns its new length."""
    clock, own_clock, size = memory.clock[0], own.clock[0], len(own.blocks) * BLOCK
    # A sweep does not note which potentials change, which a run that waits to settle must know.
    is_sweep = own_clock.sweeps_left > 0 and clock.settled_at == NONE
    if is_sweep and not own_clock.is_sweeping:
        catch_up(own, clock, exact, own.members, clock.tick - 1)
        for c in own.members:
            cell = own.cells[c]
            own.carried[c] = LISTED * (cell.rest > 0 or cell.is_wide or cell.is_ordered)
    elif own_clock.is_sweeping and not is_sweep:
        list_all(own)
    own_clock.is_sweeping = is_sweep

    pulses = _deliver(own, memory, active, is_sweep)
    if is_sweep:
        _sweep(own)
    first = _ordered(own, net, memory, exact, count) if own.ordered else count
    count = _decide(own, memory, exact, first, is_sweep)
    if is_sweep:
        own_clock.swept_at = clock.tick
    else:  # graded sums must round alike, whichever way the cells were found
        _sort(memory.fresh[first:count])

    clock.work += pulses + (size if is_sweep else 0)
    is_busy = _SWEEP_GAIN * (pulses + own_clock.listed) > size
    own_clock.sweeps_left = _LEAST_SWEEPS if is_busy else max(own_clock.sweeps_left - 1, 0)
    return count


@kernel
def is_changing(own: Potentials, clock: Any, exact: Any) -> bool:
    """Whether a potential or a refractory time changed in this tick.

    The cell that was found last time is tried first, as it is usually still changing.
    """
    for _ in range(len(own.members)):
        at = own.clock[0].witness
        catch_up(own, clock, exact, own.members[at : at + 1], clock.tick)
        if own.cells[own.members[at]].has_changed:
            return True
        own.clock[0].witness = (at + 1) % len(own.members)
    return False


@kernel
def record_potentials(own: Potentials, clock: Any, exact: Any, row: Array) -> None:
    """Writes the watched potentials of the last tick."""
    for column, c in own.watched:
        cell = own.cells[c]
        _bring_to(own, clock, exact, c, clock.tick - 1, 0, 0.0)
        row[column] = own.v[c] if cell.is_wide else own.v[c] / own.settings[cell.settings].unit
    clock.work += 4 * len(own.watched)
