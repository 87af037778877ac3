"""Independent streams through one netlist, all from tick 0."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from mpsim.circuit import exact
from mpsim.circuit.exact import Array
from mpsim.circuit.names import as_slice
from mpsim.circuit.netlist import Netlist
from mpsim.engines.engine import State
from mpsim.errors import MpsimError, located
from mpsim.signals.stimulus import rows_of
from mpsim.simulation.choice import Choice
from mpsim.simulation.runs import Run

_TRIAL_TICKS = 32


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


def plan(
    run: Run,
    netlist: Netlist,
    initial: Array,
    init: Mapping[str, object],
    stuck: Array,
    streams: range | None,
) -> Batch:
    """`netlist` is the one without stuck signals, whose kinds say which values are allowed."""
    shared, own = initial.copy(), []
    for name, given in init.items():
        signals = netlist.directory.find(name)
        netlist.refuse_inputs(signals.ravel())
        is_plain = isinstance(given, np.ndarray) and given.dtype.kind in "bi"
        values = np.asarray(given) if is_plain else exact.array(given)
        if values.ndim == 0 or values.shape == signals.shape:
            chosen, numbers = netlist.assign({name: values})
            shared[chosen] = numbers
            continue
        with located(None, f"`{name}`"):
            values = rows_of(values, signals.shape, are_bits=False)
            netlist.check_values(signals.ravel(), values)
        free = ~np.isin(signals.ravel(), stuck)
        own.append((signals.ravel()[free], values if free.all() else values[:, free]))
    shared[stuck] = initial[stuck]
    counts = run.stimulus.streams | {len(values) for _, values in own}
    if streams is not None:
        counts.add(len(streams))
    if not counts:
        raise MpsimError("nothing says how many streams the batch has", hint="give `streams`")
    if len(counts) > 1:
        found = " and ".join(map(str, sorted(counts)))
        raise MpsimError(f"a batch needs one number of streams, and this has {found}")
    return Batch(run, counts.pop(), shared, own)


class BatchEngine(Protocol):
    def run_batch(self, batch: Batch) -> Array:
        """The recorded values by stream, tick and column."""
        ...

    def settle(self, batch: Batch) -> Endings:
        """Runs each stream, without a stimulus, until nothing in it changes."""
        ...


def no_endings(batch: Batch) -> Endings:
    """Room for the results, filled in for streams that never settle."""
    ticks = np.full(batch.streams, batch.run.length - 1)
    return Endings(batch.run.columns.table(batch.streams), ticks, np.zeros(batch.streams, bool))


def tick_cost(batch: Batch) -> float:
    """In rough nanoseconds, from a few ticks of the first stream on the event engine."""
    trial = replace(batch.run, length=min(batch.run.length, _TRIAL_TICKS))
    choice = Choice("event", trial.netlist, 0)
    choice.load(State.initial(batch.initial(range(1))[0]))
    for _ in trial.blocks(choice, stream=0):
        pass
    event: Any = choice.expect(0, False)
    return event.tick_cost(event.firing())


class OneByOne:
    """Runs a batch on an engine that knows only single streams."""

    def __init__(self, choice: Choice) -> None:
        self._choice = choice

    @property
    def name(self) -> str:
        return self._choice.name

    def _streams(self, batch: Batch, ticks: int) -> Iterator[int]:
        self._choice.spend(batch.streams * ticks)
        for stream in range(batch.streams):
            self._choice.load(State.initial(batch.initial(range(stream, stream + 1))[0]))
            yield stream

    def run_batch(self, batch: Batch) -> Array:
        table = batch.run.columns.table(batch.streams, batch.run.length)
        for stream in self._streams(batch, batch.run.length):
            for block in batch.run.blocks(self._choice, stream=stream):
                table[stream, block.first : block.first + block.ticks] = block.table
        return table

    def settle(self, batch: Batch) -> Endings:
        endings = no_endings(batch)
        for stream in self._streams(batch, 2):
            for block in batch.run.blocks(self._choice, stream=stream):
                endings.values[stream] = block.table[-1]
                endings.settled[stream] = block.stopped
                endings.ticks[stream] = block.first + block.ticks - 1
        return endings
