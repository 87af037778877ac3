"""The compiled loop of the clock-driven engine. `layout.py` explains rows, slices and the window.

The rows form a ring with one row more than the window. The first rows of the ring are repeated
after its end, so that the window is always in one piece. Importing this module imports numba.
"""

import math
from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.kinds import INTEGRATE
from mpsim.engines.clock.lanes import like, load, plus, splat, store, sum_of, unless
from mpsim.engines.clock.layout import AHEAD, SLICE, Layout
from mpsim.engines.clock.potentials import Arrays, integrate
from mpsim.engines.clock.rules import respond
from mpsim.engines.shared import team
from mpsim.engines.shared.close_calls import CloseCalls, ExactSums, activation
from mpsim.engines.shared.intrinsics import prefetch
from mpsim.support.jit import kernel

NONE, IN_DOUBT = 2**62, -1
_INTEGRATE = INTEGRATE.number
_1, _2, _3, _4 = np.arange(1, SLICE + 1, dtype=np.uint64)
_CACHE = 2**19  # bytes: the values of a larger window are asked for early
_LINE = 64  # bytes
_ALONG = (0,) * 16  # the lanes of a vector that runs along a dense row
_COUNTERS = "tick row group settled_at stopped"  # `row` is the tick's place in the ring
CLOCK = np.dtype([(name, "i8") for name in _COUNTERS.split()] + [("still", "f8")])


class Memory(NamedTuple):
    """All that changes during a run."""

    clock: Array  # one CLOCK
    values: Array  # by group of streams, and then flat: by row, slot and lane
    lanes: tuple[int, ...]
    sums: Array  # for each part, room for those of one block
    parts: Array  # the first block of each thread's part, and the number of blocks
    overflowed: Array  # for each part, the lowest signal that has overflowed, NONE or IN_DOUBT


@kernel
def _dot(weights: Array, values: Array) -> float:
    whole, vectors = weights.size // len(_ALONG), splat(weights.dtype.type(0), _ALONG)
    for k in range(whole):
        vectors = plus(vectors, load(weights, k, _ALONG), load(values, k, _ALONG))
    total = sum_of(vectors)
    for k in range(np.uint64(whole * len(_ALONG)), np.uint64(weights.size)):
        total += weights[k] * values[k]
    return total


@kernel
def _add_up(
    net: Layout, first: int, end: int, window: Array, sums: Array, lanes: tuple[int, ...]
) -> None:
    """Writes the activations of these slices into `sums`."""
    starts, offsets = net.fibers.starts[first:], net.offsets[SLICE * first :]
    reads, weights = net.fibers.reads[starts[0] :], net.fibers.weights[starts[0] :]
    is_far = net.depth * net.signals.size * len(lanes) * window.itemsize > _CACHE
    at = np.uint64(0)  # numba tests a signed index for being negative
    for s in range(end - first):
        a, b = splat(offsets[SLICE * s], lanes), splat(offsets[SLICE * s + 1], lanes)
        c, d = splat(offsets[SLICE * s + 2], lanes), splat(offsets[SLICE * s + 3], lanes)
        while np.int64(at) != starts[s + 1] - starts[0]:
            for k in range(SLICE if is_far else 0):
                prefetch(window, reads[at + np.uint64(AHEAD + k)] * len(lanes))
            a = plus(a, weights[at], load(window, reads[at], lanes))
            b = plus(b, weights[at + _1], load(window, reads[at + _1], lanes))
            c = plus(c, weights[at + _2], load(window, reads[at + _2], lanes))
            d = plus(d, weights[at + _3], load(window, reads[at + _3], lanes))
            at += _4
        store(sums, SLICE * s, a)
        store(sums, SLICE * s + 1, b)
        store(sums, SLICE * s + 2, c)
        store(sums, SLICE * s + 3, d)


@kernel
def _add_dense(
    net: Layout, first: int, end: int, window: Array, sums: Array, lanes: tuple[int, ...]
) -> None:
    starts, firsts, weights = net.dense
    for s in range(first, end if starts[first] < starts[end] else first):
        cell, width = SLICE * (s - first), (starts[s + 1] - starts[s]) // SLICE
        rows, values = weights[starts[s] :], window[firsts[s] * len(lanes) :]
        if len(lanes) == 1:
            for k in range(SLICE if width else 0):
                sums[cell + k] += _dot(rows[k * width : (k + 1) * width], values)
        else:
            a, b = load(sums, cell, lanes), load(sums, cell + 1, lanes)
            c, d = load(sums, cell + 2, lanes), load(sums, cell + 3, lanes)
            second, third, fourth = rows[width:], rows[2 * width :], rows[3 * width :]
            for k in range(np.uint64(width)):
                x = load(values, k, lanes)
                a, b = plus(a, rows[k], x), plus(b, second[k], x)
                c, d = plus(c, third[k], x), plus(d, fourth[k], x)
            store(sums, cell, a)
            store(sums, cell + 1, b)
            store(sums, cell + 2, c)
            store(sums, cell + 3, d)


@kernel
def _apply_vetoes(
    net: Layout, first: int, end: int, window: Array, row: Array, lanes: tuple[int, ...]
) -> None:
    starts, reads, _ = net.vetoes
    for s in range(first, end if starts[first] < starts[end] else first):
        for k in range(starts[s], starts[s + 1], SLICE):
            for turn in range(SLICE):
                cell, veto = SLICE * s + turn, load(window, reads[np.uint64(k + turn)], lanes)
                store(row, cell, unless(load(row, cell, lanes), veto))


@kernel
def _decide_close_calls(
    net: Layout,
    calls: CloseCalls,
    exact_sums: ExactSums,
    cell: int,
    window: Array,
    sums: Array,
    lanes: tuple[int, ...],
) -> None:
    """`sums` has the activations of some cells, of which `cell` is the first."""
    least, most, count, is_close = net.close[0, cell:], net.close[1, cell:], len(lanes), False
    for k in range(sums.size // count):
        for lane in range(count):
            size = sums.dtype.type(abs(sums[k * count + lane]))
            is_close |= (least[k] <= size) & (size <= most[k])
    for k in range(sums.size if is_close else 0):
        if least[k // count] <= abs(sums[k]) <= most[k // count]:
            signal = np.int64(net.signals[cell + k // count])
            a = activation(calls, exact_sums, signal, window[k % count :], np.int64(count))
            sums[k] = int(a > 0) - int(a < 0)


@kernel
def _compute(
    net: Layout,
    calls: CloseCalls,
    exact_sums: ExactSums,
    memory: Memory,
    potentials: Arrays | None,
    part: int,
) -> None:
    """Computes the cells of one part for the coming tick."""
    lanes, count, depth = memory.lanes, len(memory.lanes), net.depth
    width, now = (net.signals.size + 1) * count, memory.clock[0].row
    group = memory.clock[0].group
    values = memory.values[group]
    window = values[(now + 1 if now < depth else 0) * width :]
    row, last_row = values[now * width :], window[(depth - 1) * width :]
    # Values that other cores have written arrive much sooner in order than at random.
    is_shared = memory.parts.size > 2 and width * values.itemsize <= _CACHE
    for k in range(0, width if is_shared else 0, _LINE // values.itemsize):
        prefetch(last_row, k)
    for block in net.blocks[memory.parts[part] : memory.parts[part + 1]]:
        cell = SLICE * block.first
        new = row[cell * count : SLICE * block.end * count]
        sums = memory.sums[part, : new.size]
        _add_up(net, block.first, block.end, window, sums, lanes)
        _add_dense(net, block.first, block.end, window, sums, lanes)
        if block.has_slack:
            _decide_close_calls(net, calls, exact_sums, cell, window, sums, lanes)
        for k in range(new.size if block.kind == _INTEGRATE else 0):
            new[k] = 1
        respond(block.kind, sums, new, last_row[cell * count :], net.settings[cell:], lanes)
        _apply_vetoes(net, block.first, block.end, window, row, lanes)
        if potentials is not None:  # noqa: SIM102 (numba leaves this out if there are none)
            if block.kind == _INTEGRATE and not integrate(
                potentials, group, cell, sums, new, lanes
            ):
                memory.overflowed[part] = IN_DOUBT
        has_overflowed = False
        for k in range(new.size if block.may_overflow else 0):
            has_overflowed |= not abs(new[k]) < math.inf
        for k in range(new.size if has_overflowed else 0):
            if not abs(new[k]) < math.inf:
                signal = net.signals[cell + k // count]
                memory.overflowed[part] = min(memory.overflowed[part], signal)
        repeated = row[(depth + 1) * width + cell * count :]
        for k in range(new.size if now < depth - 1 else 0):
            repeated[k] = new[k]


@kernel
def _note_changes(net: Layout, clock: Array, row: Array, last_row: Array) -> None:
    """Moves `settled_at` to the tick by which this tick's changes will have arrived."""
    still, longest = clock[0].still, 0
    for k in range(net.reach.size):
        has_moved = abs(row[k] - last_row[k]) > still * abs(row[k])
        longest = max(longest, net.reach[k] * has_moved)
    clock[0].settled_at = max(clock[0].settled_at, clock[0].tick + longest)


@kernel
def advance(
    net: Layout,
    calls: CloseCalls,
    exact_sums: ExactSums,
    memory: Memory,
    potentials: Arrays | None,
    board: Array,
    driven: Array,
    drive: Array,
    recorded: Array,
    record: Array,
    awaited: Array,
    member: int,
) -> int:
    """Runs each group of streams in turn, and returns the number of ticks done.

    `drive` is by stream, input and tick, and `record` is by tick, column and stream. A member of
    the team other than 0 only computes parts. It shares this function, to be compiled only once.
    """
    clock, count, depth = memory.clock[0], len(memory.lanes), net.depth
    width, first_input = (net.signals.size + 1) * count, net.offsets.size * count
    first_tick, ticks = clock.tick, len(record)
    for group in range(len(memory.values)):
        if not member:
            clock.group, clock.tick, clock.row = group, first_tick, first_tick % (depth + 1)
        for done in range(ticks):
            if member or clock.tick:  # at tick 0, the row already has the initial values
                if not member:
                    team.begin(board)
                while True:
                    part = team.wait_for_part(board, member) if member else team.take(board, 0)
                    if part < 0:
                        break
                    _compute(net, calls, exact_sums, memory, potentials, part)
                    team.finish(board, part)
                if member:
                    return 0
                team.join(board)
                for signal in memory.overflowed:
                    if signal != NONE:
                        return done

            values, now = memory.values[group], clock.row
            row = values[now * width :]
            inputs, repeated = row[first_input:width], row[(depth + 1) * width + first_input :]
            for k in range(inputs.size):
                inputs[k] = 0
            for lane in range(count):
                # Spare lanes repeat the last stream, so that they overflow only if it does.
                stream = np.uint64(min(group * count + lane, len(drive) - 1))
                for k in range(driven.size):
                    row[np.uint64(driven[k] * count + lane)] = drive[stream, k, done]
            for k in range(recorded.size):
                store(record[done, k], group, like(load(row, recorded[k], memory.lanes), record))
            for k in range(inputs.size if now < depth - 1 else 0):
                repeated[k] = inputs[k]

            if clock.settled_at != NONE:
                _note_changes(net, memory.clock, row, values[(now - 1 if now else depth) * width :])
            clock.stopped = clock.tick >= clock.settled_at
            for slot in awaited:
                clock.stopped |= row[slot] > 0
            clock.tick, clock.row = clock.tick + 1, now + 1 if now < depth else 0
            if clock.stopped:
                return done + 1
    return ticks
