"""Runs groups of streams for some ticks: the graded cells, the discrete cells, then the inputs."""

import math

from mpsim.circuit import kinds
from mpsim.circuit.exact import Array
from mpsim.engines.event.rules import respond
from mpsim.engines.noisy import many_streams, one_stream
from mpsim.engines.noisy.lanes import LANES, load, store
from mpsim.engines.noisy.layout import COLDEST, HOTTEST, Cells, Graded, Rows, Streams
from mpsim.engines.noisy.one_stream import Room
from mpsim.support.jit import kernel

REAL_INPUT = kinds.REAL_INPUT.number


@kernel
def _next_graded(graded: Graded, streams: Streams, new: Array) -> None:
    """The terms are added in the reference's order, so that they are rounded in the same way."""
    lanes, fibers, reals = len(streams.numbers), graded.fibers, streams.reals
    for slot, kind in enumerate(graded.kind, 1):
        sums = new[slot * lanes : (slot + 1) * lanes]
        sums[:] = 0
        if kind == REAL_INPUT:
            continue
        for k in range(fibers.starts[slot], fibers.starts[slot + 1]):
            source, weight = fibers.ends[k], fibers.weights[k]
            if graded.slot[source]:
                for lane, real in enumerate(reals[graded.slot[source] * lanes :][:lanes]):
                    sums[lane] += weight * real
            else:
                for lane, value in enumerate(streams.values[source * lanes :][:lanes]):
                    sums[lane] += weight * value
        own = graded.variables[slot - 1]
        for lane in range(lanes):
            a = sums[lane] - graded.threshold[slot - 1]
            sums[lane] = respond(kind, a, reals[slot * lanes + lane], own)
            streams.unsure[lane] |= not (math.isfinite(a) and math.isfinite(sums[lane]))


@kernel
def advance(
    cells: Cells,
    fibers: Rows,
    graded: Graded,
    groups: Streams,
    ticks: tuple[int, int],
    driven: Array,
    drive: Array,
    recorded: Array,
    record: Array,
    strides: tuple[int, ...],
    record_of_reals: Array,
    new_reals: Array,
    sums: Array | None,
    room: Room | None,
) -> None:
    """Groups of one stream have a `room`, and others `sums`. numba leaves out the code for a None.

    `drive` is by stream, tick and column. `record` is flat, with these `strides` for a group, a
    tick and a column. `record_of_reals` is by group, tick, slot (from 1 on) and lane.
    """
    for g in range(len(groups.values)):
        values, reals, temperatures = groups.values[g], groups.reals[g], groups.temperatures[g]
        streams = Streams(values, reals, temperatures, groups.numbers[g], groups.unsure[g])
        lanes = 1 if room is not None else LANES
        if room is not None:
            one_stream.start(cells, fibers, values, room)
        for row, tick in enumerate(range(ticks[0], ticks[1])):
            if tick:
                for k, real in enumerate(reals):
                    temperatures[k] = min(max(real, COLDEST), HOTTEST) if real > 0 else 0
                _next_graded(graded, streams, new_reals)
                if room is not None:
                    one_stream.update(cells, fibers, streams, room, tick)
                if sums is not None:
                    many_streams.update(cells, fibers, streams, sums, tick)
                for k in range(lanes, len(reals)):
                    reals[k] = new_reals[k]
                for signal in cells.bit_inputs:
                    values[signal * lanes : (signal + 1) * lanes] = 0
            for k, signal in enumerate(driven):
                for lane in range(lanes):
                    given = drive[min(g * lanes + lane, len(drive) - 1), row, k]
                    if graded.slot[signal]:
                        reals[graded.slot[signal] * lanes + lane] = given
                    else:
                        values[signal * lanes + lane] = given
            for k, signal in enumerate(recorded):
                at = g * strides[0] + row * strides[1] + k * strides[2]
                if room is not None:
                    record[at] = values[signal]
                if sums is not None:
                    store(record, at, load(values, signal * LANES))
            for slot in range(record_of_reals.shape[2]):
                for lane in range(lanes):
                    record_of_reals[g, row, slot, lane] = reals[(slot + 1) * lanes + lane]
