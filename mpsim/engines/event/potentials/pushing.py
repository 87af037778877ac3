"""Brings pulses to the groups of one part. Importing this module imports numba."""

from typing import Any

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.kinds import PULSE, VETO
from mpsim.engines.event.memory import AHEAD
from mpsim.engines.event.potentials.forms import GROUP
from mpsim.engines.event.potentials.layout import (
    LONGEST_SHORT_ROW,
    TO_FLOATS,
    TO_PAIRS,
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
def push(
    pushed: Pushed,
    groups: Groups,
    active: Array,
    values: Array,
    part: Any,
    buffer: Array,
) -> int:
    """Adds the pulses of the active slots to the totals, and returns their number."""
    parts, first_part, end_part = pushed.parts, part.first_row, part.end_row
    bits = np.uint64(pushed.position_bits & 31)
    mask, pulses = np.uint32((_ONE << bits) - _ONE), 0
    for kind in range(len(pushed.starts)):
        starts, targets, length = pushed.starts[kind], pushed.targets[kind], 0
        for k in range(len(active) if len(starts) else 0):
            if k + 2 * AHEAD < len(active):
                prefetch(starts, active[k + 2 * AHEAD] * parts + first_part)
                prefetch(values, active[k + 2 * AHEAD])
                row = active[k + AHEAD] * parts
                near = starts[np.uint64(row + first_part)]
                prefetch_row(targets, near, starts[np.uint64(row + end_part)])
                for line in range(0, 32 if kind == TO_FLOATS else 0, 8):
                    prefetch(pushed.float_weights, near + line)
                for line in range(0, 64 if kind == TO_PAIRS else 0, 8):
                    prefetch(pushed.pair_weights, 2 * near + line)
            value, row = values[active[k]], active[k] * parts
            first, end = starts[np.uint64(row + first_part)], starts[np.uint64(row + end_part)]
            count = np.int64(end) - np.int64(first)
            pulses += int(count)
            if kind == VETOES or pushed.marks_pulses:
                mark = VETO if kind == VETOES and value > 0 else PULSE
                for fiber in range(first, end):
                    groups.carried[targets[fiber] & mask] |= mark
            if kind == TO_FLOATS:
                for fiber in range(first, end):
                    groups.float_total[targets[fiber]] += pushed.float_weights[fiber] * value
            elif kind == TO_PAIRS:
                for fiber in range(first, end):
                    at, sign = targets[fiber], np.int64(value)
                    high, low = pushed.pair_weights[fiber, 0], pushed.pair_weights[fiber, 1]
                    groups.pair_total[at, 0] += high * sign
                    groups.pair_total[at, 1] += low * sign
            elif kind != VETOES:
                if value == 1 and count <= LONGEST_SHORT_ROW:
                    length = append_row(buffer, length, targets, np.int64(first), np.int64(end))
                else:
                    for fiber in range(first, end):
                        weight = np.int32(targets[fiber]) >> np.int64(bits)
                        groups.short_total[targets[fiber] & mask] += weight * np.int64(value)
                if length >= BUFFER or k == len(active) - 1:
                    for at in range(np.uint64(length)):
                        weight = np.int32(buffer[at]) >> np.int64(bits)
                        groups.short_total[buffer[at] & mask] += weight
                    length = 0
    return pulses
