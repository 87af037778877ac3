"""Prepares a batch, and runs it one stream at a time if no batch engine suits it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from mpsim.circuit import exact
from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.engines.batch import Batch, Endings, no_endings
from mpsim.engines.engine import Run, State
from mpsim.errors import MpsimError, located
from mpsim.signals.stimulus import rows_of
from mpsim.simulation.choice import Choice
from mpsim.simulation.runs import blocks

_TRIAL_TICKS = 32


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


def tick_cost(batch: Batch) -> float:
    """In rough nanoseconds, from a few ticks of the first stream on the event engine."""
    trial = replace(batch.run, length=min(batch.run.length, _TRIAL_TICKS))
    choice = Choice("event", trial.netlist, 0)
    choice.load(State.initial(batch.initial(range(1))[0]))
    for _ in blocks(trial, choice, stream=0):
        pass
    return choice.event.tick_cost(choice.event.firing())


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
            for block in blocks(batch.run, self._choice, stream=stream):
                table[stream, block.first : block.first + block.ticks] = block.table
        return table

    def settle(self, batch: Batch) -> Endings:
        endings = no_endings(batch)
        for stream in self._streams(batch, 2):
            for block in blocks(batch.run, self._choice, stream=stream):
                endings.values[stream] = block.table[-1]
                endings.settled[stream] = block.stopped
                endings.ticks[stream] = block.first + block.ticks - 1
        return endings
