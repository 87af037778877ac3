"""The clock-driven engine: at every tick, every cell adds up all its fibers.

Its cost does not depend on the activity, so it wins on busy nets that the engines for bits cannot
run: those with float weights, signs or graded cells. A batch runs 16 streams at a time in vectors.
"""

import math
from collections.abc import Callable
from functools import partial
from threading import Event
from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.engines import costs
from mpsim.engines.batch import Batch
from mpsim.engines.clock import kernel
from mpsim.engines.clock.kernel import CLOCK, IN_DOUBT, NONE, Memory
from mpsim.engines.clock.layout import BLOCK_CELLS, Layout, arrange, slot_order
from mpsim.engines.clock.numbers import numbers_of
from mpsim.engines.clock.potentials import Potentials, most_ticks, potentials_of
from mpsim.engines.engine import Job, State, overflow
from mpsim.engines.shared import threads
from mpsim.engines.shared.close_calls import CloseCalls, close_calls
from mpsim.engines.shared.scaling import for_decisions
from mpsim.engines.shared.simd import aligned
from mpsim.engines.shared.team import LEAST_CALL, Team
from mpsim.support.jit import bound

_BLOCK_ENTRIES = 2**18  # of the values, inputs or recorded values that a batch handles at once
_LEAST_SHARES = 8  # of a large batch, so that the threads end at about the same time


class _Net(NamedTuple):
    netlist: Netlist
    slots: Array  # of the signals
    layout: Layout
    calls: CloseCalls
    potentials: Potentials | None
    kernels: dict[int, Callable[..., int]]  # by the number of lanes, ready for these arrays' types


class _InDoubtError(Exception):
    """A rounded potential was too close to its threshold, or has overflowed."""


class ClockEngine:
    def __init__(self, netlist: Netlist, seed: int) -> None:
        scaled, fibers, depth = (
            for_decisions(netlist),
            netlist.fibers,
            int(netlist.reach.max(initial=1)),
        )
        signals, slots = slot_order(netlist)
        reads = (depth - fibers.delay) * (signals.size + 1) + slots[fibers.source]
        numbers = numbers_of(netlist, scaled)
        layout, has_slack = arrange(netlist, numbers, signals, reads), numbers.close[1] > 0
        calls = close_calls(netlist, scaled, has_slack, reads)
        potentials = potentials_of(netlist, scaled, signals) if netlist.integrating.size else None
        self._net = _Net(netlist, slots, layout, calls, potentials, {})
        self._most_ticks = most_ticks(netlist, scaled)
        self._one = _Streams(self._net, 1, 1, has_team=True)

    def load(self, state: State) -> None:
        values = np.zeros((1, state.age.max(initial=0) + 1, self._net.netlist.size))
        values[0, state.age, state.signal] = state.value
        self._one.load(state.tick, values)

    def state(self) -> State:
        tick, ages = int(self._one.clock["tick"]), np.arange(self._net.layout.depth)
        rows = self._one.rows[0, (max(tick - 1, 0) - ages) % (ages.size + 1)][:, self._net.slots, 0]
        age, signal = np.nonzero((rows != 0) & (ages[:, None] < self._net.netlist.reach))
        return State(tick, signal, age, rows[age, signal].astype(np.float64))

    def advance(self, job: Job, drive: Array) -> Array:
        clock = self._one.clock
        clock["settled_at"] = NONE if job.settled_at is None else job.settled_at
        clock["still"] = job.still
        record = self._one.advance(job, drive[None, : self._one.slice])[0]
        job.stopped = bool(clock["stopped"])
        job.settled_at = None if job.settled_at is None else int(clock["settled_at"])
        return record

    def stepper(self, job: Job, drive: Array, record: Array) -> Callable[[], None]:
        one, dtype = self._one, self._one.rows.dtype
        given, found = np.zeros(drive.size, dtype), np.zeros(record.size, dtype)
        run = one.bind(job, given.reshape(1, -1, 1), found.reshape(1, -1, 1))
        one.clock["settled_at"] = NONE

        def step() -> None:
            given[:] = drive
            if not run(0):
                one.check_overflow()
            record[:] = found

        return step

    def run_batch(self, batch: Batch) -> Array | None:
        run, netlist = batch.run, self._net.netlist
        if run.length > self._most_ticks or (run.columns.signals >= netlist.size).any():
            return None  # it could not keep, or record, the exact potentials
        job = Job(run.stimulus.signals, run.columns.signals, np.zeros(0, np.int32))
        table, lanes = (
            run.columns.table(batch.streams, run.length),
            costs.clock_lanes(netlist, batch.streams),
        )
        # The streams lie side by side in memory, as they do in the vectors.
        table = table.reshape(run.length, job.recorded.size, batch.streams).transpose(2, 0, 1)
        fitting = _BLOCK_ENTRIES // (lanes * (netlist.size + 1) * self._net.layout.depth)
        worth_a_thread = LEAST_CALL // (costs.clock_tick(netlist, lanes) * run.length + 1)
        groups = min(fitting, max(batch.streams // (lanes * _LEAST_SHARES), int(worth_a_thread)))
        shares, is_over = list(batch.groups(lanes * max(groups, 1))), Event()

        def run_share(share: range) -> None:
            streams = _Streams(self._net, len(share), lanes, has_team=len(shares) == 1)
            streams.load(0, batch.initial(share, streams.rows.dtype.type)[:, None])
            columns = len(share) * max(job.driven.size + job.recorded.size, 1)
            step = min(streams.slice, 8 + _BLOCK_ENTRIES // columns)
            for first in range(0, run.length, step):
                if is_over.is_set():
                    return
                drive = run.stimulus.blocks(first, min(step, run.length - first), share)
                table[share.start : share.stop, first : first + step] = streams.advance(job, drive)

        try:
            threads.for_each(run_share, shares, is_over)
        except _InDoubtError:
            return None
        return table


class _Streams:
    """The state of some streams, in groups of `lanes` that share vectors."""

    def __init__(self, net: _Net, count: int, lanes: int, has_team: bool) -> None:
        layout, groups = net.layout, -(-count // lanes)
        self._net, self._tick_cost = net, costs.clock_tick(net.netlist, lanes)
        self.slice = 1 + int(threads.SLICE // (groups * self._tick_cost))  # in ticks
        self._team = Team(self._tick_cost * has_team)
        shape = groups, 2 * layout.depth, layout.signals.size + 1, lanes
        size, dtype = (
            math.prod(shape),
            np.dtype(np.int8 if layout.offsets.dtype.kind == "i" else float),
        )
        self.rows = aligned(size * dtype.itemsize // 8 + 1).view(dtype)[:size].reshape(shape)
        work = np.cumsum(layout.blocks["work"])
        bounds = np.linspace(0, work.max(initial=0), self._team.parts + 1)
        self._memory = Memory(
            np.zeros(1, CLOCK),
            self.rows.reshape(groups, -1),
            (0,) * lanes,
            np.zeros((self._team.parts, BLOCK_CELLS * lanes), layout.offsets.dtype),
            np.searchsorted(work, bounds, "right"),
            np.full(self._team.parts, NONE),
        )
        self.clock, self._potentials = self._memory.clock[0], net.potentials
        if own := net.potentials:
            self._potentials = own._replace(state=np.zeros((groups, 3, own.cells.size * lanes)))

    def load(self, tick: int, values: Array) -> None:
        """`values` is by stream, age and signal."""
        layout, (groups, _, _, lanes) = self._net.layout, self.rows.shape
        streams = np.minimum(np.arange(groups * lanes), len(values) - 1)
        values = values.take(layout.signals, axis=2)[streams].reshape(
            groups, lanes, values.shape[1], -1
        )
        rows = (max(tick - 1, 0) - np.arange(values.shape[2])) % (layout.depth + 1)
        self.rows[:], self._memory.overflowed[:] = 0, NONE
        self.rows[:, rows, :-1] = values.transpose(0, 2, 3, 1)
        self.rows[:, layout.depth + 1 :] = self.rows[:, : layout.depth - 1]
        self.clock["tick"], self.clock["settled_at"] = tick, NONE

    def advance(self, job: Job, drive: Array) -> Array:
        """`drive` and the result are by stream, tick and column."""
        by_input = np.ascontiguousarray(drive.swapaxes(1, 2), self.rows.dtype)
        record = np.empty(
            (drive.shape[1], job.recorded.size, len(self.rows) * len(self._memory.lanes)),
            self.rows.dtype,
        )
        run = self.bind(job, by_input, record)
        done = self._team.run(lambda: run(0), run, self._tick_cost * len(self.rows) * len(record))
        self.check_overflow()
        return record[:done, :, : len(drive)].transpose(2, 0, 1)

    def bind(self, job: Job, by_input: Array, record: Array) -> Callable[[int], int]:
        """The kernel, which then needs only the number of a member of the team."""
        _, slots, layout, calls, _, kernels = self._net
        task = slots[job.driven], by_input, slots[job.recorded], record, slots[job.awaited]
        arguments = layout, self._memory, calls, self._potentials, self._team.board, *task
        if (lanes := len(self._memory.lanes)) not in kernels:
            kernels[lanes] = bound(kernel.advance, *arguments, 0).func
        return partial(kernels[lanes], *arguments)

    def check_overflow(self) -> None:
        if (cell := self._memory.overflowed.min()) == IN_DOUBT:
            raise _InDoubtError
        if cell != NONE:
            raise overflow(self._net.netlist, int(cell), int(self.clock["tick"]))
