"""Chooses the engine for a batch, and runs the batch on it."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.engines.batch import Batch, Endings, no_endings
from mpsim.engines.catalogue import SPECS, EngineSpec
from mpsim.engines.engine import State
from mpsim.simulation.choice import Choice
from mpsim.simulation.estimates import Demand
from mpsim.simulation.runs import blocks

Built = TypeVar("Built")
Builder = Callable[[EngineSpec], Callable[[Netlist, int], Built] | None]

_SETTLING_TICKS = 8  # most streams settle within a few ticks, whatever the limit is
_START = 120_000  # nanoseconds to start one stream by itself
_START_SIGNAL = 5  # and for each signal


class BatchChoice:
    """A batch runs on an engine for many streams, or else one stream at a time.

    The second way wins if the net is quiet, which only a run can show. So while it may be the
    quicker, `auto` begins that way, and starts the batch again if the first streams prove it wrong.
    """

    def __init__(self, wanted: str, netlist: Netlist, seed: int) -> None:
        self._wanted, self._netlist, self._seed = wanted, netlist, seed
        self.name = wanted  # the engine that ran the last batch
        self._engines: dict[str, object] = {}
        self._choice = Choice(wanted, netlist, seed)  # for one stream at a time
        self._work = 0  # streams times ticks, in all batches so far

    def __getstate__(self) -> dict[str, Any]:
        """A copy builds its own engines. They hold nothing between two batches."""
        choice = Choice(self._wanted, self._netlist, self._seed)
        return vars(self) | {"_engines": {}, "_choice": choice}

    def run_batch(self, batch: Batch) -> Array:
        table = None
        for stream, engine in self._turns(batch, batch.run.length, lambda spec: spec.batch):
            if engine:
                if (whole := engine.run_batch(batch)) is not None:
                    return whole
                continue
            if table is None:
                table = batch.run.columns.table(batch.streams, batch.run.length)
            for _ in blocks(batch.run, self._choice, stream=stream, table=table[stream]):
                pass
        return batch.run.columns.table(0, batch.run.length) if table is None else table

    def settle(self, batch: Batch) -> Endings:
        endings, ticks = no_endings(batch), min(batch.run.length, _SETTLING_TICKS)
        for stream, engine in self._turns(batch, ticks, lambda spec: spec.settling):
            if engine:
                return engine.settle(batch)
            for block in blocks(batch.run, self._choice, stream=stream):
                endings.values[stream] = block.table[-1]
                endings.settled[stream] = block.stopped
                endings.ticks[stream] = block.first + block.ticks - 1
        return endings

    def _turns(
        self, batch: Batch, ticks: int, builder: Builder[Built]
    ) -> Iterator[tuple[int, Built | None]]:
        """Each stream, loaded to run by itself, until there is an engine for the whole batch.

        `builder` picks the entry of the table that builds an engine for this kind of job.
        """
        self._work += batch.streams * ticks
        has_failed = False
        for stream in range(batch.streams):
            # It chooses again each time that the streams done have doubled, up to half of them.
            is_due = stream.bit_count() <= 1 and 2 * stream <= batch.streams
            if is_due and not has_failed and (spec := self._best(batch, max(ticks, 1), builder)):
                build = builder(spec)
                assert build
                if spec.name not in self._engines:
                    self._engines[spec.name] = build(self._netlist, self._seed)
                self.name = spec.name
                yield stream, cast(Built, self._engines[spec.name])
                has_failed = True
            self._choice.promised = (batch.streams - stream - 1) * ticks
            self._choice.load(State.initial(batch.initial(range(stream, stream + 1))[0]))
            yield stream, None
            self.name = self._choice.name

    def _best(self, batch: Batch, ticks: int, builder: Builder[Built]) -> EngineSpec | None:
        specs = [spec for spec in SPECS.values() if builder(spec)]
        if self._wanted != "auto":
            return next((spec for spec in specs if spec.name == self._wanted), None)
        choice, streams = self._choice, batch.streams
        tick = choice.cheapest(self._work, 1 / ticks, bool(batch.run.until))[1]
        one_by_one = streams * (tick + (_START + _START_SIGNAL * self._netlist.size) / ticks)
        firing = choice.estimates.restless if choice.firing is None else choice.firing
        demand = Demand(streams, self._work / streams, 1 / ticks, firing)
        return choice.estimates.cheapest(specs, demand, self._engines, to_beat=one_by_one)[0]
