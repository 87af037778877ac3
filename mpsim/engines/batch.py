"""What an engine needs to run many independent streams, all from tick 0."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.names import as_slice
from mpsim.engines.engine import Run


class Endings(NamedTuple):
    """Where each stream stood when it settled, or when its ticks ran out."""

    values: Array  # a row a stream, and a column for each recorded signal
    ticks: Array  # the last tick of each stream
    settled: Array


@dataclass(frozen=True)
class Batch:
    run: Run
    streams: int
    shared: Array  # each signal's value at tick 0
    own: list[tuple[Array, Array]]  # signals that differ from it, and their row for each stream

    def initial(self, chosen: range, dtype: type = np.float64) -> Array:
        values: Array = np.tile(self.shared.astype(dtype), (len(chosen), 1))
        for signals, rows in self.own:
            values[:, as_slice(signals)] = rows[chosen.start : chosen.stop]
        return values

    def groups(self, size: int) -> Iterator[range]:
        return (range(k, min(k + size, self.streams)) for k in range(0, self.streams, size))


class BatchEngine(Protocol):
    def run_batch(self, batch: Batch) -> Array | None:
        """The recorded values by stream, tick and column, or None if it finds that it cannot."""
        ...


class SettlingEngine(Protocol):
    def settle(self, batch: Batch) -> Endings:
        """Runs each stream, without a stimulus, until nothing in it changes."""
        ...


def no_endings(batch: Batch) -> Endings:
    """Room for the results, filled in for streams that never settle."""
    ticks = np.full(batch.streams, batch.run.length - 1)
    return Endings(batch.run.columns.table(batch.streams), ticks, np.zeros(batch.streams, bool))
