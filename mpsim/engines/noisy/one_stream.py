"""One tick of the discrete cells in one stream, in any order.

Every cell keeps its sum, and a cell that changes adds its weights to the sums of its targets. The
draws of a tick are made first, for 32 cells at once.
"""

from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.engines.noisy.decisions import MARGIN, close_call, cold_level, level
from mpsim.engines.noisy.lanes import LANES, convert, inlined, load, store, where
from mpsim.engines.noisy.layout import SCATTERED, Cells, Rows, Streams
from mpsim.engines.shared.draws import draw, opposite
from mpsim.engines.shared.intrinsics import compiled_shuffle
from mpsim.support.jit import kernel

_AT_ONCE, _WAITING = 0, 2  # among a signal's groups of fibers


class Room(NamedTuple):
    """Working arrays, with an entry for each signal."""

    sums: Array  # less the threshold; then, in a second half, the number of vetoes
    sent: Array  # the values that the waiting fibers have put into the sums
    low: Array  # a sum below this gives the lowest value
    high: Array  # and one above this gives 1
    errs: Array
    turns: Array

    @staticmethod
    def of(cells: Cells) -> "Room":
        size = cells.threshold.size
        sums = np.zeros(2 * size + LANES, cells.threshold.dtype)  # a filled group may end past it
        types = np.int8, np.float32, np.float32, np.int8, np.uint32
        return Room(sums, *(np.zeros(size, dtype) for dtype in types))


@inlined
def _send(fibers: Rows, sums: Array, groups: int, old: int, new: int) -> None:
    for group, change in ((groups, new - old), (groups + 1, int(new > 0) - int(old > 0))):
        start, end, first = fibers.starts[group], fibers.starts[group + 1], fibers.first[group]
        if first == SCATTERED:
            for k in range(start, end):
                sums[fibers.ends[k]] += change * fibers.weights[k]
        else:
            for k in range(0, end - start, LANES):
                added = load(fibers.weights, start + k) * change
                store(sums, first + k, load(sums, first + k) + added)


@kernel
def start(cells: Cells, fibers: Rows, values: Array, room: Room) -> None:
    room.sums[:] = 0
    room.sent[:] = 0
    for cell in cells.discrete:
        room.sums[cell] -= cells.threshold[cell]
        _send(fibers, room.sums, 4 * cell + _AT_ONCE, 0, values[cell])


@kernel
def _draw(cells: Cells, streams: Streams, room: Room, tick: int) -> None:
    keys, stream, temperatures = cells.keys, streams.numbers[0], room.low
    for cell in range(len(temperatures) * cells.has_heat):
        temperatures[cell] = streams.temperatures[cells.source[cell]]
    for at in range(0, len(temperatures), LANES):
        needed = cold_level(load(streams.values, at), load(cells.keeps, at))
        margin = load(cells.slack, at)
        if cells.has_heat:
            drawn = draw(load(keys[0], at), load(keys[1], at), tick, stream)
            heat = load(temperatures, at) * load(cells.heat, at)
            needed, margin = level(drawn, heat, needed), margin + heat * MARGIN
        store(room.low, at, needed - margin)
        store(room.high, at, needed + margin)
        if cells.has_error:
            drawn = draw(load(keys[2], at), load(keys[3], at), tick, stream)
            store(room.errs, at, where(drawn < load(cells.error, at), convert(1, np.int8), 0))


@kernel
def update(cells: Cells, fibers: Rows, streams: Streams, room: Room, tick: int) -> None:
    values, sums, vetoes = streams.values, room.sums, room.sums[len(room.sent) :]
    for signal in cells.senders:
        if values[signal] != room.sent[signal]:
            _send(fibers, sums, 4 * signal + _WAITING, room.sent[signal], values[signal])
            room.sent[signal] = values[signal]
    _draw(cells, streams, room, tick)
    for first, end, key in cells.runs:
        turns = cells.discrete[first:end]
        if key >= 0:
            for k, cell in enumerate(turns):
                room.turns[k] = cell
            turns = room.turns[: end - first]
            compiled_shuffle(turns, key, tick, streams.numbers[0])
        for cell in turns:
            a, old, lowest = np.float32(sums[cell]), values[cell], cells.lowest[cell]
            # Without a branch on the new value, which the processor could not guess.
            is_above, is_below = a > room.high[cell], a < room.low[cell]
            new = lowest + is_above * (1 - lowest)
            if (is_above == is_below) | (vetoes[cell] != 0) | (room.errs[cell] != 0):
                if vetoes[cell]:
                    new = 0
                elif is_above == is_below:
                    new = close_call(cells, streams, cell, 0, sums[cell], old, tick)
                if room.errs[cell]:
                    new = opposite(new, lowest)
            if new != old:
                values[cell] = new
                _send(fibers, sums, 4 * cell + _AT_ONCE, old, new)
