"""Which engine runs a batch."""

from collections.abc import Iterator
from typing import Any

from mpsim.circuit.netlist import Netlist
from mpsim.engines import catalogue
from mpsim.simulation.batch import Batch, BatchEngine, OneByOne, tick_cost
from mpsim.simulation.choice import Choice

# In fibers times streams times ticks: below this, the reference is done before numba has started.
_WORTH_NUMBA = 4_000_000
_PACKED_TOGETHER = 1_024  # streams, for which a packed tick costs the same as for one


class BatchChoice:
    def __init__(self, wanted: str, netlist: Netlist, seed: int) -> None:
        self._wanted, self._netlist, self._seed = wanted, netlist, seed
        self._name = wanted
        self._engines: dict[str, BatchEngine] = {}
        self._runs: dict[str, bool] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A copy builds its own engines. They hold nothing between two batches."""
        return vars(self) | {"_name": self.name, "_engines": {}, "_runs": dict(self._runs)}

    @property
    def name(self) -> str:
        """The engine that ran the last batch."""
        engine = self._engines.get(self._name)
        return engine.name if isinstance(engine, OneByOne) else self._name

    def engine(self, batch: Batch) -> BatchEngine:
        able = catalogue.SETTLING if batch.run.until else catalogue.BATCH
        name = self._wanted
        if name == "auto":
            suitable = (n for n in self._promising(batch) if n in able and self._can_run(n))
            name = next(suitable, "auto")
        key = self._name = name if name in able else "one by one"
        if key not in self._engines:
            if name in able:
                self._engines[key] = catalogue.make(name, self._netlist, self._seed)
            else:
                self._engines[key] = OneByOne(Choice(name, self._netlist, self._seed))
        return self._engines[key]

    def _can_run(self, name: str) -> bool:
        if name not in self._runs:
            self._runs[name] = catalogue.obstacle(name, self._netlist) is None
        return self._runs[name]

    def _promising(self, batch: Batch) -> Iterator[str]:
        """The best first."""
        netlist, streams = self._netlist, batch.streams
        size, fibers = netlist.size, netlist.fibers.size
        ticks = min(batch.run.length, 8) if batch.run.until else batch.run.length
        is_dense = 16 * fibers >= size**2 or size <= 64
        work = streams * (ticks * (fibers + 10 * size) + 2_000)
        # The packed engine builds its program in Python, which only many streams repay.
        is_many = streams >= 16 and streams * ticks >= 2_048 and work > _WORTH_NUMBA
        if is_many and (not is_dense or size <= 256) and not self._is_quiet(batch):
            yield "packed"
        if is_dense:
            if (netlist.ordered and work > _WORTH_NUMBA) or work > 1_000 * _WORTH_NUMBA:
                yield "flip"
            yield "dense"

    def _is_quiet(self, batch: Batch) -> bool:
        """Whether so little fires, in the first stream, that one stream at a time is quicker."""
        netlist = self._netlist
        if netlist.fibers.size < 20_000 or not netlist.is_bit.all() or batch.run.until:
            return False
        ticks, groups = batch.run.length, -(-batch.streams // _PACKED_TOGETHER)
        one_by_one = batch.streams * (100_000 + 5 * netlist.size + ticks * tick_cost(batch))
        set_up = 0 if "packed" in self._engines else 5_000
        packed = netlist.fibers.size * (5 * groups * ticks + set_up)
        return one_by_one < packed
