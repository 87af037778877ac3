"""Chooses the engine for a single stream, and moves the state when the engine changes.

`auto` stays with the reference until that has cost as much as starting numba would. Then it takes
the event engine, and now and then looks at the activity to see if a special engine would pay for
its set-up, and for compiling it if it is not in the cache. Costs are rough nanoseconds.
"""

import math
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

from mpsim.circuit.netlist import Netlist
from mpsim.engines import costs
from mpsim.engines.catalogue import EVENT, NOISY, SPECS, EngineSpec
from mpsim.engines.engine import Engine, State
from mpsim.support import jit

if TYPE_CHECKING:
    from mpsim.engines.event.engine import EventEngine
    from mpsim.engines.table.engine import TableEngine

_START_NUMBA = 400_000_000
_ARRANGE = 1_000_000
_LOAD_KERNEL = 50_000_000
_CALL = 30_000  # what a call of a special engine costs more than one of the event engine
_NOISY_CELL = 40  # on the event engine, at least
_FIRST_LOOK = 32  # ticks
_MOST_CALLS = 4_096  # between two looks
_TABLE_MISSES = 20_000  # that are allowed while a table is new
_TABLE_WORK = 10_000_000


class Choice:
    """Holds the engine in use, and builds one only when the size of the job is known."""

    def __init__(self, wanted: str, netlist: Netlist, seed: int) -> None:
        self.name = self._wanted = wanted
        self._netlist, self._seed = netlist, seed
        self._engines: dict[str, Engine] = {}
        self._state: State | None = None
        self._refused: dict[str, bool] = {}
        self._ticks = 0  # in all runs so far, so that many small ones add up to a large job
        self._looked = self._misses = 0  # when the activity was last looked at, and the table then
        self._calls = 0  # of an engine, since that look
        self._due = 0.0  # until this many ticks have been run, `expect` gives the same engine
        self._forgone: dict[str, float] = {}  # what each engine would have saved, if compiled
        self._costs: dict[Callable[[Netlist], costs.Cost], costs.Cost] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A copy takes only the state, and builds its own engines.

        An engine's arrays are large, aligned, and views of each other, which a copy would lose.
        """
        state = self._engines[self.name].state() if self._state is None else self._state
        own = {"_state": state, "_engines": {}, "_refused": dict(self._refused), "_misses": 0}
        return vars(self) | own | {"_costs": {}, "_forgone": dict(self._forgone)}

    @property
    def event(self) -> "EventEngine":
        """The event engine, once it has been built."""
        return cast("EventEngine", self._engines["event"])

    def load(self, state: State) -> None:
        self._state = state

    def spend(self, ticks: int) -> bool:
        """Counts one call of the engine, and says whether it is time to call `expect` again."""
        self._ticks += ticks
        self._calls += 1
        return self._ticks >= self._due or self._calls % _MOST_CALLS == 0

    def expect(self, ticks: int, may_stop: bool) -> Engine:
        """The engine, ready to go on, for about this many further ticks."""
        self._due = math.inf
        name = self._best(self._ticks + ticks) if self._wanted == "auto" else self._wanted
        spec = SPECS[name]
        if not spec.single or (may_stop and not spec.stops_early):
            name, spec = EVENT.name, EVENT
        if name != self.name and self._state is None and self._engines:
            self._state = self._engines[self.name].state()
        if name not in self._engines:
            assert spec.single
            self._engines[name] = spec.single(self._netlist, self._seed)
            self._looked, self._calls = self._ticks, 0
        if self._state is not None:
            self._engines[name].load(self._state)
        self.name, self._state = name, None
        return self._engines[name]

    def _best(self, ticks: int) -> str:
        if self.name in ("auto", "reference") and ticks <= (most := self._reference_ticks()):
            self._due = most // 1
            return "reference"
        window = self._ticks - self._looked
        call = _CALL * max(self._calls, 1) / max(window, ticks - self._ticks, 1)  # for each tick
        if self._is_noisy_throughout(call):
            return NOISY.name
        self._due = self._ticks + _FIRST_LOOK
        if "event" not in self._engines:
            return "event"
        is_early = window < max(_FIRST_LOOK, self._ticks // 16) and self._calls < _MOST_CALLS
        if self._state is not None or is_early:
            self._due = self._ticks + max(_FIRST_LOOK, self._ticks // 16 - window)
            return self.name
        self._looked, self._calls = self._ticks, 0
        if self.name == "table" and call < _CALL / 16 and self._table_pays(window):
            return "table"
        return self._by_activity(ticks, call)

    def _reference_ticks(self) -> float:
        """How many ticks the reference runs in the time that the event engine needs to start."""
        cost = self._cost(costs.reference)
        start = _ARRANGE if EVENT.module in sys.modules else _START_NUMBA
        return (start - cost.set_up) / cost.tick

    def _is_noisy_throughout(self, call: float) -> bool:
        """Noisy cells are never quiet, so no look at the activity is needed."""
        event_tick = _NOISY_CELL * self._netlist.noise.cells.size
        return self._cost(costs.noisy).tick + 4 * call < event_tick and self._can_run(NOISY)

    def _cost(self, estimate: Callable[[Netlist], costs.Cost]) -> costs.Cost:
        if estimate not in self._costs:
            self._costs[estimate] = estimate(self._netlist)
        return self._costs[estimate]

    def _table_pays(self, window: int) -> bool:
        table = cast("TableEngine", self._engines["table"])
        recent, self._misses = table.misses - self._misses, table.misses
        has_had_time = (
            table.misses > _TABLE_MISSES + 4 * self._netlist.size or table.work > _TABLE_WORK
        )
        self._refused["table"] = has_had_time and 3 * recent > window
        return not self._refused["table"]

    def _by_activity(self, ticks: int, call: float) -> str:
        event = self.event
        firing = event.firing() if self.name == "event" else self._engines[self.name].state().signal
        event_tick = event.tick_cost(firing)

        def gain(estimate: Callable[[Netlist], costs.Cost]) -> float:
            return (event_tick - self._cost(estimate).tick - call) * ticks

        def pays(spec: EngineSpec, estimate: Callable[[Netlist], costs.Cost]) -> bool:
            loading = _ARRANGE if spec.module in sys.modules else _LOAD_KERNEL
            set_up = 0 if spec.name in self._engines else self._cost(estimate).set_up + loading
            return gain(estimate) > 2 * set_up and self._can_run(spec)

        for spec in SPECS.values():
            is_candidate = spec.costs and firing.size <= spec.most_firing
            is_quicker = is_candidate and all(pays(spec, estimate) for estimate in spec.costs)
            if is_quicker and self._repays_compiling(spec, gain(spec.costs[-1])):
                return spec.name
        return "event"

    def _repays_compiling(self, spec: EngineSpec, gain: float) -> bool:
        """Only where all engines give the same trace may the choice depend on the cache."""
        netlist = self._netlist
        if spec.name in self._engines or not (netlist.is_exact | netlist.is_input).all():
            return True
        counted = self._forgone.get(spec.name, 0)
        self._forgone[spec.name] = max(gain, counted)
        return jit.is_worth_loading(spec.module, max(gain - counted, 0) / 1e9)

    def _can_run(self, spec: EngineSpec) -> bool:
        if spec.name not in self._refused:
            self._refused[spec.name] = spec.unsupported(self._netlist) is not None
        return not self._refused[spec.name]
