"""Chooses the engine for a batch, and runs the batch on it."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.engines.batch import Batch, Endings
from mpsim.engines.catalogue import PACKED, SPECS, EngineSpec
from mpsim.simulation.batch import OneByOne, tick_cost
from mpsim.simulation.choice import Choice

Built = TypeVar("Built")

_PACKED_TOGETHER = 1_024  # streams, for which a packed tick costs the same as for one


class BatchChoice:
    def __init__(self, wanted: str, netlist: Netlist, seed: int) -> None:
        self._wanted, self._netlist, self._seed = wanted, netlist, seed
        self.name = wanted  # the engine that ran the last batch
        self._engines: dict[object, object] = {}  # by the function that built them
        self._one_by_one: OneByOne | None = None
        self._runs: dict[str, bool] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A copy builds its own engines. They hold nothing between two batches."""
        return vars(self) | {"_engines": {}, "_one_by_one": None, "_runs": dict(self._runs)}

    def run_batch(self, batch: Batch) -> Array:
        engine = self._engine(batch, batch.run.length, lambda spec: spec.batch)
        table = engine.run_batch(batch)
        self._note_name(engine)
        return table

    def settle(self, batch: Batch) -> Endings:
        # Most streams settle within a few ticks, whatever the limit is.
        engine = self._engine(batch, min(batch.run.length, 8), lambda spec: spec.settling)
        endings = engine.settle(batch)
        self._note_name(engine)
        return endings

    def _note_name(self, engine: object) -> None:
        if isinstance(engine, OneByOne):
            self.name = engine.name

    def _engine(
        self,
        batch: Batch,
        ticks: int,
        builder: Callable[[EngineSpec], Callable[[Netlist, int], Built] | None],
    ) -> Built | OneByOne:
        """`builder` picks the entry of the table that builds an engine for this kind of job."""
        for spec in SPECS.values():
            if (build := builder(spec)) and self._is_chosen(spec, batch, ticks):
                if build not in self._engines:
                    self._engines[build] = build(self._netlist, self._seed)
                self.name = spec.name
                return cast(Built, self._engines[build])
        if self._one_by_one is None:
            self._one_by_one = OneByOne(Choice(self._wanted, self._netlist, self._seed))
        return self._one_by_one

    def _is_chosen(self, spec: EngineSpec, batch: Batch, ticks: int) -> bool:
        if self._wanted != "auto":
            return spec.name == self._wanted
        if not (spec.suits_batch and spec.suits_batch(self._netlist, batch.streams, ticks)):
            return False
        if spec.name not in self._runs:
            self._runs[spec.name] = spec.unsupported(self._netlist) is None
        return self._runs[spec.name] and not (spec is PACKED and self._is_quiet(batch))

    def _is_quiet(self, batch: Batch) -> bool:
        """Whether so little fires, in the first stream, that one stream at a time is quicker."""
        netlist = self._netlist
        if netlist.fibers.size < 20_000:
            return False
        ticks, groups = batch.run.length, -(-batch.streams // _PACKED_TOGETHER)
        one_by_one = batch.streams * (100_000 + 5 * netlist.size + ticks * tick_cost(batch))
        set_up = 0 if PACKED.batch in self._engines else 5_000
        packed = netlist.fibers.size * (5 * groups * ticks + set_up)
        return one_by_one < packed
