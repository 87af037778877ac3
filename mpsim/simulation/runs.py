"""One run of one stream, in blocks of ticks."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mpsim.circuit.netlist import Netlist
from mpsim.engines.engine import STILL, Job
from mpsim.signals.stimulus import Stimulus
from mpsim.signals.trace import Columns, Trace
from mpsim.simulation.choice import Choice

SETTLED = "settled"

# A block of ticks is short enough to stay in the cache, and to let Ctrl-C through.
_BLOCK_ENTRIES = 2**20
_BLOCK_SECONDS = 0.05
_FIRST_BLOCK_WORK = 2**22  # ticks times fibers and cells, before any time has been measured


@dataclass(frozen=True)
class Run:
    netlist: Netlist
    stimulus: Stimulus
    length: int
    columns: Columns
    until: str | None = None
    still: float = STILL

    def blocks(self, choice: Choice, first: int = 0, stream: int = 0) -> Iterator[Trace]:
        """At least one block, so that even a run of no ticks tells its columns.

        `stream` is the position of the stream in its batch.
        """
        job, columns = self._job(first), self.columns
        job.stream = self.stimulus.first_stream + stream
        if self.length == 0:
            yield Trace(columns, columns.table(0), first)
        most = max(1, _BLOCK_ENTRIES // max(job.driven.size + job.recorded.size, 1))
        size = max(1, _FIRST_BLOCK_WORK // (self.netlist.fibers.size + self.netlist.size + 1024))
        done = 0
        while done < self.length and not job.stopped:
            count = min(size, most, self.length - done)
            engine = choice.expect(count if self.until else self.length - done, bool(self.until))
            drive = self.stimulus.block(done, count, first, stream)
            began = time.perf_counter()
            rows = engine.advance(job, drive)
            is_quick = time.perf_counter() - began < _BLOCK_SECONDS
            size = 4 * count if is_quick else max(1, len(rows) // 2)
            choice.spend(len(rows))
            yield Trace(columns, rows.astype(columns.dtype, copy=False), first + done, job.stopped)
            done += len(rows)

    def _job(self, first: int) -> Job:
        given = self.stimulus
        job = Job(given.signals, self.columns.signals, np.zeros(0, np.int32), still=self.still)
        if self.until == SETTLED:
            # What changed before this run is not known, so it is given time to arrive.
            under_way = int(self.netlist.reach.max(initial=1)) if first else 1
            job.calm = first + max(self.length if given.endless else given.ticks or 0, under_way)
        elif self.until is not None:
            job.awaited = self.netlist.directory.find(self.until).ravel()
        return job
