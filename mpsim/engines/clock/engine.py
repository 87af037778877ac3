"""The clock-driven engine: at every tick, every cell adds up all its fibers.

Its cost does not depend on the activity, so it wins on busy nets that the engines for bits cannot
run: those with float weights, signs, potentials or graded cells. In a batch, each vector
instruction handles several streams.
"""

from collections.abc import Callable
from threading import Event

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.engines import costs
from mpsim.engines.batch import Batch
from mpsim.engines.clock.kernel import NONE
from mpsim.engines.clock.streams import InDoubtError, Net, Streams
from mpsim.engines.engine import Job, State
from mpsim.engines.shared import threads
from mpsim.engines.shared.team import LEAST_CALL

_BLOCK_ENTRIES = 2**18  # of the values, inputs or recorded values that a batch handles at once
_LEAST_SHARES = 8  # of a large batch, so that the threads end at about the same time
_SPARE_TICKS = 2**20  # more than are ever run between two calls of `takes`


class ClockEngine:
    def __init__(self, netlist: Netlist, seed: int) -> None:
        self._net = Net(netlist)
        self._one, self._last_tick = Streams(self._net, 1, 1, has_team=True), np.inf

    def takes(self, job: Job) -> bool:
        """It does not record potentials, wait for them to settle, or round exact ones."""
        if not (potentials := self._net.potentials):
            return True
        is_plain = job.settled_at is None and (job.recorded < self._net.netlist.size).all()
        has_room = self._one.clock["tick"] + _SPARE_TICKS < self._last_tick
        return bool(is_plain and has_room and not potentials.are_rounded)

    def load(self, state: State) -> None:
        self._one.load(state)
        if (potentials := self._net.potentials) and (arrays := self._one.potentials):
            potentials.load(arrays, state)
            self._last_tick = state.tick + potentials.most_ticks(arrays)

    def state(self) -> State:
        if (potentials := self._net.potentials) and (arrays := self._one.potentials):
            return self._one.state()._replace(hidden=potentials.hidden(arrays))
        return self._one.state()

    def firing(self) -> Array:
        return self._one.firing()

    def advance(self, job: Job, drive: Array) -> Array:
        clock = self._one.clock
        clock["settled_at"] = NONE if job.settled_at is None else job.settled_at
        clock["still"] = job.still
        record = self._one.advance(job, drive[None, : self._one.most_ticks])[0]
        job.stopped = bool(clock["stopped"])
        job.settled_at = None if job.settled_at is None else int(clock["settled_at"])
        return record

    def stepper(self, job: Job, drive: Array, record: Array) -> Callable[[], None]:
        given, found = (np.zeros(size, self._net.passed) for size in (drive.size, record.size))
        run = self._one.bind(job, given.reshape(1, drive.size, 1), found.reshape(1, record.size, 1))
        self._one.clock["settled_at"] = NONE

        def step() -> None:
            given[:] = drive
            if not run(0):
                self._one.check()
            record[:] = found

        return step

    def run_batch(self, batch: Batch) -> Array | None:
        run, netlist, potentials = batch.run, self._net.netlist, self._net.potentials
        job = Job(run.stimulus.signals, run.columns.signals, np.zeros(0, np.int32))
        is_long = potentials and run.length > potentials.most_ticks()
        if is_long or (job.recorded >= netlist.size).any():
            return None
        # The streams lie side by side in memory, as they do in the vectors.
        shape = run.length, job.recorded.size, batch.streams
        table = run.columns.table(batch.streams, run.length).reshape(shape).transpose(2, 0, 1)
        lanes, is_over = costs.clock_lanes(self._net.tick_costs, batch.streams), Event()
        shares = list(batch.groups(lanes * self._groups_in_share(batch, lanes)))

        def run_share(share: range) -> None:
            streams = Streams(self._net, len(share), lanes, has_team=len(shares) == 1)
            streams.start(batch, share)
            columns = len(share) * max(job.driven.size + job.recorded.size, 1)
            step = min(streams.most_ticks, 8 + _BLOCK_ENTRIES // columns)
            for first in range(0, run.length, step):
                if is_over.is_set():
                    return
                drive = run.stimulus.blocks(first, min(step, run.length - first), share)
                table[share.start : share.stop, first : first + step] = streams.advance(job, drive)

        try:
            threads.for_each(run_share, shares, is_over)
        except InDoubtError:
            return None
        return table

    def _groups_in_share(self, batch: Batch, lanes: int) -> int:
        """A share is what one thread takes at a time."""
        netlist = self._net.netlist
        fitting = _BLOCK_ENTRIES // (lanes * (netlist.size + 1) * self._net.layout.depth)
        worth_a_thread = LEAST_CALL // (self._net.tick_costs[lanes] * batch.run.length + 1)
        wanted = max(batch.streams // (lanes * _LEAST_SHARES), int(worth_a_thread))
        return max(min(fitting, wanted), 1)
