"""Which engine runs a single stream, and when it hands over to another.

`auto` stays with the reference until that has cost as much as starting numba would. Then it takes
the event engine, and now and then looks at the activity to see if a special engine would pay for
its set-up. Costs are rough nanoseconds; a wrong guess loses time, and never changes a result.
"""

import sys
from typing import Any

import numpy as np

from mpsim.circuit.netlist import Netlist
from mpsim.engines import catalogue
from mpsim.engines.engine import Engine, State

_START_NUMBA = 400_000_000
_ARRANGE = 1_000_000
_LOAD_KERNEL = 50_000_000
_FIRST_LOOK = 32  # ticks
_MOST_FIRING = 256  # for a table to be worth a try
_PATIENCE = 20_000  # a table's misses, before it is judged
_TABLE_WORK = 10_000_000


class Choice:
    """Holds the engine in use, and builds one only when the size of the job is known."""

    def __init__(self, wanted: str, netlist: Netlist, seed: int) -> None:
        self.name = self._wanted = wanted
        self._netlist, self._seed = netlist, seed
        self._engines: dict[str, Any] = {}
        self._state: State | None = None
        self._refused: dict[str, bool] = {}
        self._ticks = 0  # in all runs so far, so that many small ones add up to a large job
        self._looked = self._misses = 0  # when the activity was last looked at, and the table then
        self._network_size = 0

    def __getstate__(self) -> dict[str, Any]:
        """A copy takes only the state, and builds its own engines.

        An engine's arrays are large, aligned, and views of each other, which a copy would lose.
        """
        state = self._engines[self.name].state() if self._state is None else self._state
        own = {"_state": state, "_engines": {}, "_refused": dict(self._refused), "_misses": 0}
        return vars(self) | own

    def load(self, state: State) -> None:
        self._state = state

    def spend(self, ticks: int) -> None:
        self._ticks += ticks

    def expect(self, ticks: int, may_stop: bool) -> Engine:
        """The engine, ready to go on, for about this many further ticks."""
        name = self._best(self._ticks + ticks) if self._wanted == "auto" else self._wanted
        if name not in catalogue.SINGLE or (may_stop and name not in catalogue.STOPPING):
            name = "event"
        if name != self.name and self._state is None and self._engines:
            self._state = self._engines[self.name].state()
        if name not in self._engines:
            self._engines[name] = catalogue.make(name, self._netlist, self._seed)
            self._looked = self._ticks
        if self._state is not None:
            self._engines[name].load(self._state)
        self.name, self._state = name, None
        return self._engines[name]

    def _best(self, ticks: int) -> str:
        if "event" not in self._engines:
            is_small = self.name in ("auto", "reference") and not self._numba_pays(ticks)
            return "reference" if is_small else "event"
        window = self._ticks - self._looked
        if self._state is not None or window < max(_FIRST_LOOK, self._ticks // 16):
            return self.name
        self._looked = self._ticks
        if self.name == "table" and self._table_pays(window):
            return "table"
        return self._by_activity(ticks)

    def _numba_pays(self, ticks: int) -> bool:
        netlist = self._netlist
        has_fractions = netlist.fibers.weight.dtype != np.int64 and netlist.is_exact.any()
        fiber_cost = 2_000 if has_fractions else 100
        tick_cost = fiber_cost * netlist.fibers.size + 1_000 * netlist.size + 3_000
        is_loaded = "mpsim.engines.event.kernel" in sys.modules
        return (ticks + 3) * tick_cost > (_ARRANGE if is_loaded else _START_NUMBA)

    def _table_pays(self, window: int) -> bool:
        table = self._engines["table"]
        recent, self._misses = table.misses - self._misses, table.misses
        has_had_time = table.misses > _PATIENCE + 4 * self._netlist.size or table.work > _TABLE_WORK
        self._refused["table"] = has_had_time and 3 * recent > window
        return not self._refused["table"]

    def _by_activity(self, ticks: int) -> str:
        netlist, event = self._netlist, self._engines["event"]
        firing = event.firing() if self.name == "event" else self._engines[self.name].state().signal
        cost, fibers = event.tick_cost(firing), netlist.fibers.size

        def pays(name: str, tick_cost: float, set_up: float) -> bool:
            if name in self._engines:
                set_up = 0
            else:
                set_up += _ARRANGE if catalogue.module_of(name) in sys.modules else _LOAD_KERNEL
            if (cost - tick_cost) * ticks <= 2 * set_up:
                return False
            if name not in self._refused:
                self._refused[name] = catalogue.obstacle(name, netlist) is not None
            return not self._refused[name]

        if firing.size <= _MOST_FIRING and pays("table", 10, 400 * fibers):
            return "table"
        if pays("vector", 500 + fibers / 8, 1_000 * fibers):
            from mpsim.engines.vector.engine import network_size

            self._network_size = self._network_size or network_size(netlist)
            if pays("vector", 300 + self._network_size / 16, 500 * self._network_size):
                return "vector"
        # A cell that is +1 or -1 is never quiet, though it may seldom change.
        if not netlist.is_bit.all() and pays("flip", netlist.size**2 / 32, 30 * netlist.size**2):
            return "flip"
        return "event"
