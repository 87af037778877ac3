"""One run of one stream, in blocks of ticks."""

import time
from collections.abc import Iterator

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.engines.engine import Job, Run
from mpsim.signals.trace import Trace
from mpsim.simulation.choice import Choice

SETTLED = "settled"

# A block of ticks is short enough to stay in the cache, and to let Ctrl-C through.
_BLOCK_ENTRIES = 2**20
_BLOCK_SECONDS = 0.05
_FIRST_BLOCK_WORK = 2**22  # ticks times fibers and cells, before any time has been measured


def blocks(
    run: Run, choice: Choice, first: int = 0, stream: int = 0, table: Array | None = None
) -> Iterator[Trace]:
    """At least one block, so that even a run of no ticks tells its columns.

    `stream` is the position of the stream in its batch. If there is a `table` with a row for each
    tick of the run, it is filled too.
    """
    job, columns = _job(run, first), run.columns
    job.stream = run.stimulus.first_stream + stream
    if run.length == 0:
        yield Trace(columns, columns.table(0), first)
    most = max(1, _BLOCK_ENTRIES // max(job.driven.size + job.recorded.size, 1))
    tick_work = run.netlist.fibers.size + run.netlist.size + 1024
    size = first_size = max(1, _FIRST_BLOCK_WORK // tick_work)
    done, in_place = 0, None  # the engine that wrote the last block straight into the table
    while done < run.length and not job.stopped:
        left = run.length - done
        engine = choice.expect(min(first_size, left) if run.until else left, job)
        fitting = max(1, _BLOCK_ENTRIES // max(job.driven.size, 1)) if engine is in_place else most
        count = int(min(size, fitting, left, choice.ticks_to_look))
        job.room = None if table is None else table[done:]
        drive = run.stimulus.block(done, count, first, stream)
        began = time.perf_counter()
        rows = engine.advance(job, drive)
        is_quick = time.perf_counter() - began < _BLOCK_SECONDS
        size = max(size, 4 * count) if is_quick else max(1, len(rows) // 2)
        choice.spend(len(rows), calls=done == 0)
        if table is not None and np.may_share_memory(rows, table):
            in_place = engine
        elif table is not None:
            table[done : done + len(rows)] = rows
        yield Trace(columns, rows.astype(columns.dtype, copy=False), first + done, job.stopped)
        done += len(rows)


def _job(run: Run, first: int) -> Job:
    given = run.stimulus
    job = Job(given.signals, run.columns.signals, np.zeros(0, np.int32), still=run.still)
    if run.until == SETTLED:
        # What changed before this run is not known, so it is given time to arrive.
        under_way = int(run.netlist.reach.max(initial=1)) if first else 1
        job.settled_at = first + max(run.length if given.endless else given.ticks or 0, under_way)
    elif run.until is not None:
        job.awaited = run.netlist.directory.find(run.until).ravel()
    return job
