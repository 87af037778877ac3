"""The noisy engine: every cell is updated at every tick, with vector instructions for the draws.

It wins wherever many cells have a `temperature` or an `error`, because such cells are never quiet.
A batch runs in groups of 32 streams (`many_streams.py`) or stream by stream (`one_stream.py`), on
all cores. Graded cells may give temperatures and read any signal.

Some things are too rare to be worth code in the kernels: an overflow, and a decision that rounded
weights leave open. The kernels only mark that stream, and the event engine repeats its ticks.
"""

from functools import cached_property

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.engines import costs
from mpsim.engines.batch import Batch
from mpsim.engines.engine import Engine, Job, State
from mpsim.engines.noisy import layout
from mpsim.engines.noisy.kernel import advance
from mpsim.engines.noisy.lanes import LANES
from mpsim.engines.noisy.layout import Rows, Streams
from mpsim.engines.noisy.one_stream import Room
from mpsim.engines.shared import threads

_FEWEST_IN_LANES = 6  # fewer streams are quicker one by one
_MOST_DENSE_FIBERS = 100  # for each cell; with more, adding only the changes is quicker
_BLOCK_ENTRIES = 2**22  # of the inputs, which are copied as floats
_PART_ENTRIES = 2**24  # of the streams that are under way together


def _flat(view: Array) -> Array:
    """The bytes from its first to its last. numba would compile again for each order of axes."""
    first, end = np.lib.array_utils.byte_bounds(view)
    return np.lib.stride_tricks.as_strided(view, (end - first if view.size else 0,), (1,))


class NoisyEngine:
    def __init__(self, netlist: Netlist, seed: int) -> None:
        self._netlist, self._seed = netlist, seed
        self._scaled = layout.rounded(netlist)
        self._cells = layout.cells_of(netlist, self._scaled, seed)
        self._graded = layout.graded_of(netlist)
        self._fibers: dict[int, Rows] = {}  # by the number of lanes
        self._tick, self._values = 0, np.zeros((1, netlist.size))

    def load(self, state: State) -> None:
        self._tick, self._values = state.tick, np.zeros((1, self._netlist.size))
        self._values[0, state.signal] = state.value

    def state(self) -> State:
        return State.initial(self._values[0])._replace(tick=self._tick)

    def advance(self, job: Job, drive: Array) -> Array:
        count = min(len(drive), self._block_ticks(1, job))
        record, ticks = self._table(job, 1, count, 1), range(self._tick, self._tick + count)
        self._run(self._values, job, ticks, drive[None, :count], record, 1)
        self._tick = ticks.stop
        return record[0]

    def run_batch(self, batch: Batch) -> Array:
        run, lanes = batch.run, self._lanes(batch.streams)
        job = Job(run.stimulus.signals, run.columns.signals, np.zeros(0, np.int32))
        run.columns.table(batch.streams, run.length)  # refuses a trace that is too large
        table = self._table(job, batch.streams, run.length, lanes)
        together = lanes * max(threads.cores(), _PART_ENTRIES // (lanes * (self._netlist.size + 1)))
        for part in batch.groups(together):
            values = batch.initial(part, np.float64 if self._graded.kind.size else np.int8)
            job.stream = run.stimulus.first_stream + part.start
            step = self._block_ticks(len(part), job)
            for first in range(0, run.length, step):
                ticks = range(first, min(first + step, run.length))
                drive = run.stimulus.blocks(first, len(ticks), part)
                record = table[part.start : part.start + together, first : ticks.stop]
                self._run(values, job, ticks, drive, record, lanes)
        return table[: batch.streams]

    def _lanes(self, streams: int) -> int:
        netlist = self._netlist
        has_many_fibers = netlist.fibers.size > _MOST_DENSE_FIBERS * netlist.size
        is_dense = has_many_fibers and costs.is_dense(netlist)
        is_random = any(array.random for array in netlist.ordered)  # each stream has its own order
        return 1 if streams < _FEWEST_IN_LANES or is_dense or is_random else LANES

    def _block_ticks(self, streams: int, job: Job) -> int:
        """How many ticks are soon over, so that Ctrl-C gets its turn."""
        work = streams * (self._netlist.size + self._netlist.fibers.size // 8 + 1)
        fitting = _BLOCK_ENTRIES // (streams * (job.driven.size + self._graded.kind.size + 1))
        return max(1, min(max(4 * threads.SLICE // work, 8), fitting))

    def _table(self, job: Job, streams: int, ticks: int, lanes: int) -> Array:
        """By stream, tick and column, with whole groups. In memory, lanes follow each other."""
        dtype = np.float64 if self._netlist.is_graded[job.recorded].any() else np.int8
        if lanes == 1:
            return np.empty((streams, ticks, job.recorded.size), dtype)
        shape = ticks, job.recorded.size, layout.padded(streams)
        return np.empty(shape, dtype).transpose(2, 0, 1)

    def _run(
        self, values: Array, job: Job, ticks: range, drive: Array, table: Array, lanes: int
    ) -> None:
        """Advances `values`, which has a row for each stream from `job.stream` on."""
        if lanes not in self._fibers:
            arrange = layout.by_source if lanes == 1 else layout.by_target
            self._fibers[lanes] = arrange(self._netlist, self._scaled, self._cells.threshold.dtype)
        groups = Streams.of(values, job.stream, self._graded, lanes)
        slots, count = self._graded.slot[job.recorded], len(groups.values)
        columns = table.reshape(count, lanes, *table.shape[1:]).transpose(0, 2, 3, 1)
        shape = len(ticks), job.recorded.size, lanes
        record = np.empty((count, *shape), np.int8) if slots.any() else columns
        reals = np.empty((count, len(ticks), slots.max(initial=0), lanes))
        drive = np.ascontiguousarray(drive, np.float64)

        def run(some: slice) -> None:
            advance(
                self._cells,
                self._fibers[lanes],
                self._graded,
                Streams(*(array[some] for array in groups)),
                (ticks.start, ticks.stop),
                job.driven.astype(np.uint32),
                drive[some.start * lanes :],
                job.recorded.astype(np.uint32),
                _flat(record[some]),
                record.strides[:3],
                reals[some],
                np.empty(groups.reals.shape[1]),
                np.empty(LANES, self._cells.threshold.dtype) if lanes > 1 else None,
                Room.of(self._cells) if lanes == 1 else None,
            )

        step = -(-count // (4 * threads.cores()))
        threads.for_each(run, [slice(k, k + step) for k in range(0, count, step)])
        if slots.any():
            columns[:] = record
            columns[:, :, slots > 0] = reals[:, :, slots[slots > 0] - 1]
        after = groups.rows(self._graded)[: len(values)]
        for k in np.flatnonzero(groups.unsure.ravel()[: len(values)]).tolist():
            own = Job(job.driven, job.recorded, job.awaited, stream=job.stream + k)
            after[k] = self._repeat(values[k], own, ticks, drive[k], table[k])
        values[:] = after

    @cached_property
    def _event(self) -> Engine:
        from mpsim.engines.event.engine import EventEngine

        return EventEngine(self._netlist, self._seed)

    def _repeat(self, values: Array, job: Job, ticks: range, drive: Array, table: Array) -> Array:
        self._event.load(State.initial(values.astype(np.float64))._replace(tick=ticks.start))
        done = 0
        while done < len(ticks):
            rows = self._event.advance(job, drive[done:])
            table[done : done + len(rows)] = rows
            done += len(rows)
        state = self._event.state()
        return np.bincount(state.signal, state.value, len(values))
