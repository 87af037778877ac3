"""Brings pulses to the groups of one part. Importing this module imports numba."""

from typing import Any

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.kinds import PULSE, VETO
from mpsim.engines.event.memory import AHEAD
from mpsim.engines.event.potentials.forms import GROUP
from mpsim.engines.event.potentials.lanes import add_pair
from mpsim.engines.event.potentials.layout import (
    TO_FLOATS,
    TO_PAIRS,
    TO_SHORTS,
    VETOES,
    Groups,
    Pushed,
)
from mpsim.engines.event.short_rows import BUFFER, append_row, prefetch_row
from mpsim.engines.shared.intrinsics import prefetch
from mpsim.support.jit import kernel

_ONE = np.uint64(1)


@kernel
def wake(pushed: Pushed, active: Array, part: Any, awake: Array) -> None:
    """Sets the bit of each group that a pulse will reach."""
    parts, first_part, end_part = pushed.parts, part.first_row, part.end_row
    mask = np.uint32((1 << pushed.position_bits) - 1)
    for kind in range(len(pushed.starts)):
        starts, targets = pushed.starts[kind], pushed.targets[kind]
        for k in range(len(active) if len(starts) else 0):
            row = active[k] * parts
            for fiber in range(starts[row + first_part], starts[row + end_part]):
                group = (targets[fiber] & mask) // np.uint64(GROUP)
                awake[group >> np.uint64(6)] |= _ONE << (group & np.uint64(63))


@kernel
def _add(pushed: Pushed, groups: Groups, kind: int, pulses: Array, value: float) -> None:
    """The pulses are entries of `pushed.targets`, and all have this value."""
    bits, sign = pushed.position_bits & 31, np.int64(value)
    mask, mark = np.uint32((1 << bits) - 1), VETO if kind == VETOES and value > 0 else PULSE
    for k in range(len(pulses) if kind == TO_SHORTS else 0):
        groups.short_total[pulses[k] & mask] += (np.int32(pulses[k]) >> bits) * sign
    for k in range(len(pulses) if kind == VETOES or pushed.marks_pulses else 0):
        groups.carried[pulses[k] & mask] |= mark


@kernel
def push(
    pushed: Pushed, groups: Groups, active: Array, values: Array, part: Any, buffer: Array
) -> int:
    """Adds the pulses of the active slots to the totals, and returns their number."""
    parts, first_part, end_part, pulses = pushed.parts, part.first_row, part.end_row, 0
    for kind in range(len(pushed.starts)):
        starts, targets, length, value = pushed.starts[kind], pushed.targets[kind], 0, 1.0
        for k in range(len(active) + 1 if len(starts) else 0):
            coming = 1.0 if pushed.are_bits or k == len(active) else values[active[k]]
            if k == len(active) or length >= BUFFER or coming != value:
                _add(pushed, groups, kind, buffer[:length], value)
                if k == len(active):
                    break
                length, value = 0, coming
            if k + 2 * AHEAD < len(active):
                prefetch(starts, active[k + 2 * AHEAD] * parts + first_part)
                prefetch(values, 0 if pushed.are_bits else active[k + 2 * AHEAD])
                row = active[k + AHEAD] * parts
                near = starts[np.uint64(row + first_part)]
                prefetch_row(targets, near, starts[np.uint64(row + end_part)])
                for line in range(0, 32 if kind == TO_FLOATS else 0, 8):
                    prefetch(pushed.float_weights, near + line)
                for line in range(0, 64 if kind == TO_PAIRS else 0, 8):
                    prefetch(pushed.pair_weights, 2 * near + line)
            row = active[k] * parts
            first, end = starts[np.uint64(row + first_part)], starts[np.uint64(row + end_part)]
            pulses += int(np.int64(end) - np.int64(first))
            if kind == TO_FLOATS:
                for fiber in range(first, end):
                    groups.float_total[targets[fiber]] += pushed.float_weights[fiber] * value
            elif kind == TO_PAIRS:
                for fiber in range(first, end):
                    add_pair(groups.pair_total, targets[fiber], pushed.pair_weights, fiber, value)
            if kind in (TO_SHORTS, VETOES) or pushed.marks_pulses:
                length = append_row(buffer, length, targets, np.int64(first), np.int64(end))
    return pulses
