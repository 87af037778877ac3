"""Which engine runs a batch."""

from mpsim.circuit.netlist import Netlist
from mpsim.engines import catalogue
from mpsim.engines.batch import Batch, BatchEngine, OneByOne
from mpsim.engines.choice import Choice

_BATCH_ENGINES = ("dense",)


class BatchChoice:
    def __init__(self, wanted: str, netlist: Netlist, seed: int) -> None:
        self._wanted, self._netlist, self._seed = wanted, netlist, seed
        self._engines: dict[str, BatchEngine] = {}

    def engine(self, batch: Batch) -> BatchEngine:
        name = self._best(batch) if self._wanted == "auto" else self._wanted
        if name not in self._engines:
            self._engines[name] = (
                catalogue.make(name, self._netlist, self._seed)
                if name in _BATCH_ENGINES
                else OneByOne(Choice(name, self._netlist, self._seed))
            )
        return self._engines[name]

    def _best(self, batch: Batch) -> str:
        netlist = self._netlist
        is_dense = 16 * netlist.fibers.size >= netlist.size**2
        if is_dense and ("dense" in self._engines or not catalogue.obstacle("dense", netlist)):
            return "dense"
        return "auto"
