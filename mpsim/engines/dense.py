"""The dense engine: a tick is one matrix product in BLAS, for many streams at once.

It wins on batches through nets in which most cells feed most others, such as a bistable memory.
It needs no numba. It runs synchronous nets of delay 1 whose exact sums fit in float64.
"""

from collections.abc import Callable
from contextlib import nullcontext

import numpy as np

from mpsim.circuit import kinds
from mpsim.circuit.exact import Array
from mpsim.circuit.kinds import Cell, CellKind
from mpsim.circuit.names import as_slice
from mpsim.circuit.netlist import Netlist
from mpsim.engines.batch import Batch, Endings, no_endings
from mpsim.engines.engine import Job, State, overflow
from mpsim.engines.shared import threads
from mpsim.engines.shared.scaling import for_decisions
from mpsim.support.blas import one_blas_thread

_GROUP_ENTRIES = 2**18  # of the streams that run together, which then stay in the cache
_LEAST_PART = 2**24  # multiplications, for which it pays to start a thread
_MOST_PARTS = 8
_UNSHARED = 2**12  # weights, for which BLAS starts no threads anyway


def weight_matrix(netlist: Netlist, weights: Array) -> Array:
    """A row for each source, so that `values @ matrix` is each cell's sum."""
    size, fibers = netlist.size, netlist.fibers
    position = fibers.source.astype(np.int64) * size + fibers.target
    entries = np.bincount(position, weights, size * size)
    return entries.astype(np.float64, copy=False).reshape(size, size)


def _product(values: Array, matrix: Array) -> Array:
    """Shares the columns among the cores, in parts that do not depend on how many there are."""
    wanted = min(max(len(values), 2) * matrix.size // _LEAST_PART, _MOST_PARTS)
    if wanted < 2:
        return values @ matrix
    result, step = np.empty_like(values), -(-len(matrix) >> wanted.bit_length() - 1)

    def multiply(first: int) -> None:
        columns = slice(first, first + step)
        with np.errstate(over="ignore", invalid="ignore"):  # each thread has its own setting
            np.matmul(values, matrix[:, columns], out=result[:, columns])

    threads.for_each(multiply, range(0, len(matrix), step))
    return result


# The rules of the kinds that this engine takes, for whole arrays of cells.
_RULES: dict[CellKind, Callable[[Array, Array, Cell], Array]] = {
    kinds.STEP: lambda a, y, cell: a >= 0,
    kinds.SIGN: lambda a, y, cell: np.where(a >= 0, 1.0, -1.0),
    kinds.SPIN: lambda a, y, cell: np.where(a == 0, y, np.sign(a)),
    kinds.LINEAR: lambda a, y, cell: a,
    kinds.RAMP: lambda a, y, cell: np.clip(a / cell.scale, 0, 1),
    kinds.SIGMOID: lambda a, y, cell: 1 / (1 + np.exp(-a)),
    kinds.BIPOLAR: lambda a, y, cell: np.tanh(a / 2),
    kinds.BISTABLE: lambda a, y, cell: y + cell.dt * (y - y * y * y + a),
}


class DenseEngine:
    def __init__(self, netlist: Netlist, seed: int) -> None:
        self.netlist = netlist
        scaled, vetoes = for_decisions(netlist), netlist.fibers.veto
        self.weights, self.threshold = weight_matrix(netlist, scaled.weight), scaled.threshold
        self.vetoes = weight_matrix(netlist, vetoes).astype(np.float32) if vetoes.any() else None
        found = {k: as_slice(np.flatnonzero(netlist.is_kind(k))) for k in netlist.kinds if k.rule}
        self.rules = [(_RULES[k], cells, netlist.settings_of(cells)) for k, cells in found.items()]
        self.tick, self.values = 0, np.zeros((1, netlist.size))

    def _next(self, values: Array, tick: int) -> Array:
        """The cells' values at `tick`, with every input at 0."""
        new = np.zeros_like(values)
        with np.errstate(over="ignore", invalid="ignore"):
            a = _product(values, self.weights)
            a -= self.threshold
            for rule, cells, settings in self.rules:
                new[:, cells] = rule(a[:, cells], values[:, cells], settings)
        if self.vetoes is not None:
            vetoed = _product((values > 0).astype(np.float32), self.vetoes) > 0
            a[vetoed] = new[vetoed] = 0
        if not (finite := np.isfinite(a) & np.isfinite(new)).all():
            raise overflow(self.netlist, int(finite.all(axis=0).argmin()), tick)
        return new

    def load(self, state: State) -> None:
        self.tick, self.values = state.tick, np.zeros((1, self.netlist.size))
        self.values[0, state.signal] = state.value

    def state(self) -> State:
        return State.initial(self.values[0])._replace(tick=self.tick)

    def advance(self, job: Job, drive: Array) -> Array:
        with one_blas_thread() if self.weights.size > _UNSHARED else nullcontext():
            return self._advance(job, drive)

    def _advance(self, job: Job, drive: Array) -> Array:
        record = np.empty((len(drive), job.recorded.size))
        for row, given in enumerate(drive):
            old = self.values if self.tick else np.zeros_like(self.values)
            new = self.values = self._next(old, self.tick) if self.tick else self.values
            new[0, job.driven] = given
            record[row] = new[0, job.recorded]
            if job.settled_at is not None:
                job.settled_at = max(
                    job.settled_at, self.tick + int(_moved(old, new, job.still)[0])
                )
                job.stopped = self.tick >= job.settled_at
            job.stopped |= bool((new[0, job.awaited] > 0).any())
            self.tick += 1
            if job.stopped:
                return record[: row + 1]
        return record

    def _groups(self, batch: Batch) -> list[range]:
        return list(batch.groups(max(1, _GROUP_ENTRIES // max(self.netlist.size, 1))))

    @one_blas_thread()
    def run_batch(self, batch: Batch) -> Array:
        run = batch.run
        table = run.columns.table(batch.streams, run.length)
        for group in self._groups(batch):
            values = batch.initial(group)
            for tick, drive in enumerate(run.stimulus.by_tick(run.length, group)):
                values = self._next(values, tick) if tick else values
                values[:, run.stimulus.signals] = drive
                table[group.start : group.stop, tick] = values[:, run.columns.signals]
        return table

    @one_blas_thread()
    def settle(self, batch: Batch) -> Endings:
        run, endings = batch.run, no_endings(batch)
        for group in self._groups(batch):
            values, streams = batch.initial(group), np.array(group)
            for tick in range(1, run.length):
                old, values = values, self._next(values, tick)
                if (still := ~_moved(old, values, run.still)).any():
                    done = streams[still]
                    endings.values[done] = values[still][:, run.columns.signals]
                    endings.ticks[done], endings.settled[done] = tick, True
                    values, streams = values[~still], streams[~still]
                    if not streams.size:
                        break
            endings.values[streams] = values[:, run.columns.signals]
        return endings


def _moved(old: Array, new: Array, still: float) -> Array:
    return (np.abs(new - old) > still * np.abs(new)).any(axis=1)
