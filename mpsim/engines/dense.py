"""The dense engine: a tick is one matrix product in BLAS, for many streams at once.

It wins on batches through nets in which most cells feed most others, such as a bistable memory.
It needs no numba. It runs synchronous nets of delay 1 whose exact sums fit in float64.
"""

import numpy as np

from mpsim.circuit.cells import Kind
from mpsim.circuit.exact import Array
from mpsim.circuit.names import as_slice
from mpsim.circuit.netlist import Netlist
from mpsim.engines.engine import Job, State, overflow
from mpsim.engines.shared.scaling import scale, wide_sums
from mpsim.simulation.batch import Batch, Endings, no_endings

MOST_SIGNALS = 8192
_GROUP_ENTRIES = 2**18  # of the streams that run together, which then stay in the cache


def obstacle(netlist: Netlist) -> str | None:
    if netlist.size > MOST_SIGNALS:
        return f"more than {MOST_SIGNALS:,} signals"
    if netlist.ordered or netlist.reach.max(initial=1) > 1:
        return "an update order or a delay above 1"
    return wide_sums(netlist)


def weight_matrix(netlist: Netlist, weights: Array) -> Array:
    """A row for each source, so that `values @ matrix` is each cell's sum."""
    size, fibers = netlist.size, netlist.fibers
    position = fibers.source.astype(np.int64) * size + fibers.target
    entries = np.bincount(position, weights, size * size)
    return entries.astype(np.float64, copy=False).reshape(size, size)


def _respond(kind: int, a: Array, y: Array, factor: Array) -> Array:
    match kind:
        case Kind.STEP:
            return a >= 0
        case Kind.SIGN:
            return np.where(a >= 0, 1.0, -1.0)
        case Kind.SPIN:
            return np.where(a == 0, y, np.sign(a))
        case Kind.LINEAR:
            return a
        case Kind.RAMP:
            return np.clip(a / factor, 0, 1)
        case Kind.SIGMOID:
            return 1 / (1 + np.exp(-a))
        case Kind.BIPOLAR:
            return np.tanh(a / 2)
        case _:
            return y + factor * (y - y * y * y + a)


class DenseEngine:
    def __init__(self, netlist: Netlist, seed: int) -> None:
        self.netlist = netlist
        scaled, vetoes = scale(netlist), netlist.fibers.veto
        self.weights, self.threshold = weight_matrix(netlist, scaled.weight), scaled.threshold
        self.vetoes = weight_matrix(netlist, vetoes).astype(np.float32) if vetoes.any() else None
        kinds = set(netlist.kind[~netlist.is_input].tolist())
        self.kinds = {kind: as_slice(np.flatnonzero(netlist.kind == kind)) for kind in kinds}
        self.tick, self.values = 0, np.zeros((1, netlist.size))

    def _next(self, values: Array, tick: int) -> Array:
        """The cells' values at `tick`, with every input at 0."""
        new = np.zeros_like(values)
        with np.errstate(over="ignore", invalid="ignore"):
            a = values @ self.weights
            a -= self.threshold
            for kind, cells in self.kinds.items():
                factor = self.netlist.factor[cells]
                new[:, cells] = _respond(kind, a[:, cells], values[:, cells], factor)
        if self.vetoes is not None:
            vetoed = (values > 0).astype(np.float32) @ self.vetoes > 0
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
        record = np.empty((len(drive), job.recorded.size))
        for row, given in enumerate(drive):
            old = self.values if self.tick else np.zeros_like(self.values)
            new = self.values = self._next(old, self.tick) if self.tick else self.values
            new[0, job.driven] = given
            record[row] = new[0, job.recorded]
            if job.calm is not None:
                job.calm = max(job.calm, self.tick + int(_moved(old, new, job.still)[0]))
                job.stopped = self.tick >= job.calm
            job.stopped |= bool((new[0, job.awaited] > 0).any())
            self.tick += 1
            if job.stopped:
                return record[: row + 1]
        return record

    def _groups(self, batch: Batch) -> list[range]:
        return list(batch.groups(max(1, _GROUP_ENTRIES // max(self.netlist.size, 1))))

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
