"""Which engine runs a single stream."""

import sys

import numpy as np

from mpsim.circuit.netlist import Netlist
from mpsim.engines import catalogue
from mpsim.engines.engine import Engine, State
from mpsim.engines.reference import ReferenceEngine

# In steps of the reference engine, a fiber each: what it costs to start the event engine.
_START_NUMBA = 4_000_000
_ARRANGE = 10_000


class Choice:
    """Holds the engine in use, and builds it only when the size of the job is known.

    `auto` stays with the reference until that has cost as much as starting numba would, so many
    small runs add up to a change of engine too.
    """

    def __init__(self, wanted: str, netlist: Netlist, seed: int) -> None:
        self.name = wanted
        self._auto = wanted == "auto"
        self._netlist, self._seed = netlist, seed
        self._engine: Engine | None = None
        self._state: State | None = None
        fractions = netlist.fibers.weight.dtype != np.int64 and netlist.is_exact.any()
        self._tick_cost = netlist.fibers.size * (20 if fractions else 1) + 10 * netlist.size + 30
        self._spent = 3 * self._tick_cost

    def load(self, state: State) -> None:
        self._state = state

    def expect(self, ticks: int) -> Engine:
        """The engine, ready to go on, for about this many further ticks."""
        name = self.name
        if self._auto and name != "event":
            is_loaded = "mpsim.engines.event_kernel" in sys.modules
            cost = self._spent + ticks * self._tick_cost
            name = "event" if cost > (_ARRANGE if is_loaded else _START_NUMBA) else "reference"
        if self._engine is None or name != self.name:
            if self._state is None and isinstance(self._engine, ReferenceEngine):
                self._state = self._engine.state()
            self._engine, self.name = catalogue.make(name, self._netlist, self._seed), name
        if self._state is not None:
            self._engine.load(self._state)
            self._state = None
        return self._engine

    def spend(self, ticks: int) -> None:
        self._spent += ticks * self._tick_cost
