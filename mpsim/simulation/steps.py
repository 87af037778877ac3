"""Single ticks. What stays the same from one call of `Simulator.step` to the next is done once."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.engines.engine import Engine, Job, SteppingEngine
from mpsim.signals.stimulus import Input, row_writer
from mpsim.signals.trace import Columns, Trace


class Step:
    """The plan for one list of input names and one watch list, which have both been checked."""

    def __init__(
        self, netlist: Netlist, names: Iterable[str], columns: Columns, stuck: Array
    ) -> None:
        found = {name: Input.named(netlist, str(name)) for name in names}
        signals = (fed.signals.ravel() for fed in found.values())
        given = np.concatenate([np.zeros(0, np.int32), *signals])
        self._given, self._record = np.zeros(given.size), np.zeros(columns.signals.size)
        self._free = np.flatnonzero(~np.isin(given, stuck))
        self.job = Job(given[self._free], columns.signals, np.zeros(0, np.int32))
        self._dtype = np.float64 if netlist.is_graded[self.job.driven].any() else np.int8
        self.size = self._given.size + self._record.size

        self.writers, first = [], 0
        for name, fed in found.items():
            row = self._given[first : first + fed.signals.size]
            self.writers.append((name, row_writer(fed, row)))
            first += fed.signals.size
        self.read = _reader(columns, self._record)

    def on(self, engine: Engine) -> Callable[[], object]:
        """A function that computes one tick, from the values that the `writers` were given."""
        given, free, job, record = self._given, self._free, self.job, self._record
        drive = given if free.size == given.size else np.zeros(free.size)

        def advance() -> None:
            record[:] = engine.advance(job, drive.astype(self._dtype)[None])[0]

        step = engine.stepper(job, drive, record) if isinstance(engine, SteppingEngine) else advance
        return step if drive is given else lambda: (given.take(free, out=drive), step())


def _reader(columns: Columns, record: Array) -> Callable[[], dict[str, Any]]:
    """A function that gives the values in `record` by name, with the types of a trace."""
    as_floats = columns._replace(is_graded=np.ones_like(columns.is_graded))
    positions: Mapping[str, Array] = Trace(as_floats, np.arange(record.size)[None])
    parts: list[tuple[str, Callable[[Any], Any], Any]] = []
    for name, (where,) in positions.items():
        is_graded = columns.is_graded[where].any()
        if where.ndim == 0:
            parts.append((name, float if is_graded else int, int(where)))
        else:
            parts.append((name, _array_reader(record, where, is_graded), 0))
    values = record.data

    def read() -> dict[str, Any]:
        found = {}
        for name, convert, position in parts:
            found[name] = convert(values[position])
        return found

    return read


def _array_reader(record: Array, where: Array, is_graded: bool) -> Callable[[Any], Array]:
    dtype = np.float64 if is_graded else np.int8
    if (np.diff(where.ravel()) == 1).all():
        view = record[where.flat[0] : where.flat[-1] + 1].reshape(where.shape)
        return lambda _: view.astype(dtype)
    return lambda _: record[where].astype(dtype)
