"""Chooses the engine for a single stream, and moves the state when the engine changes.

`auto` takes the engine with the lowest estimated cost for all the ticks so far and to come. At
first it assumes that the net is quiet. Now and then it looks at the activity, and chooses again.
"""

import math
from typing import TYPE_CHECKING, Any, cast

from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.engines import costs
from mpsim.engines.catalogue import EVENT, REFERENCE, SPECS, TABLE
from mpsim.engines.engine import DecliningEngine, Engine, FiringEngine, Job, State
from mpsim.simulation.estimates import Demand, Estimates

if TYPE_CHECKING:
    from mpsim.engines.event.engine import EventEngine
    from mpsim.engines.table.engine import TableEngine

_TRIFLE = 1_000_000  # nanoseconds, for which no other engine than the reference is considered
_FIRST_LOOK = 32  # ticks
_MOST_CALLS = 4_096  # between two looks
_TABLE_FIRING = 256  # the most signals that may fire when the table is first tried
_TABLE_MISSES = 20_000  # that are allowed while a table is new
_TABLE_WORK = 10_000_000


class Choice:
    """Holds the engine in use, and builds one only when the size of the job is known."""

    def __init__(self, wanted: str, netlist: Netlist, seed: int) -> None:
        self.name = self._wanted = wanted
        self._netlist, self._seed = netlist, seed
        self._engines: dict[str, Engine] = {}
        self._used: frozenset[str] = frozenset()  # kept by a copy, so that it chooses alike
        self._state: State | None = None
        self.estimates = Estimates(netlist)
        self.promised = 0  # ticks of further runs that are sure to come
        self._ticks = 0  # in all runs so far
        self._due = math.inf  # until this many ticks have been run, `expect` gives the same engine
        self._chosen_for = 0, False  # the ticks, and whether the run could stop early
        # At the last look: the ticks, the misses of the table, and the calls since then.
        self._looked = self._misses = self._calls = 0
        # What the looks have shown: the signals that fire, and the cost of a tick on some engines.
        self.firing: float | None = None
        self._known: dict[str, float] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A copy takes only the state, and builds its own engines.

        An engine's arrays are large, aligned, and views of each other, which a copy would lose.
        """
        is_running = self._state is None and self._engines
        state = self._engines[self.name].state() if is_running else self._state
        own = {"_state": state, "_engines": {}, "_known": dict(self._known), "_misses": 0}
        return vars(self) | own | {"estimates": Estimates(self._netlist)}

    @property
    def event(self) -> "EventEngine":
        return cast("EventEngine", self._engine(EVENT.name))

    @property
    def ticks_to_look(self) -> float:
        """Where engines round differently, the tick of a change must not depend on any timing."""
        return math.inf if self.estimates.is_exact else max(self._due - self._ticks, 1)

    def load(self, state: State) -> None:
        self._state = state

    def spend(self, ticks: int, calls: int = 1) -> bool:
        """Counts what an engine has done, and says whether it is time to call `expect` again."""
        self._ticks += ticks
        self._calls += calls
        return self._ticks >= self._due or self._calls % _MOST_CALLS == 0

    def expect(self, ticks: int, job: Job) -> Engine:
        """The engine, ready to go on, for about this many further ticks."""
        name = self._best(ticks, job.may_stop) if self._wanted == "auto" else self._wanted
        if not (SPECS[name].takes_stream(job.may_stop) and self._takes_over(name, job)):
            self._takes_over(EVENT.name, job)
        return self._engine(self.name)

    def _takes_over(self, name: str, job: Job) -> bool:
        """Gives the state to this engine, unless it declines the job or that state."""
        engine = self._engine(name)

        def declines() -> bool:
            return SPECS[name].may_decline and not cast(DecliningEngine, engine).takes(job)

        if self._state is None and name != self.name and not declines():
            self._state = self._engines[self.name].state()
        if self._state is not None:
            engine.load(self._state)
        if declines():
            return False
        self.name, self._state = name, None
        return True

    def _engine(self, name: str) -> Engine:
        if name not in self._engines:
            build = SPECS[name].single
            assert build
            self._engines[name] = build(self._netlist, self._seed)
            self._used |= {name}
        return self._engines[name]

    def cheapest(self, ticks: float, calls: float, may_stop: bool) -> tuple[str, float]:
        """The engine for so many ticks in all and calls for each tick, and the cost of a tick."""
        firing = self.estimates.restless if self.firing is None else self.firing
        is_quiet = (self._netlist.size if self.firing is None else firing) <= _TABLE_FIRING
        tries_table = is_quiet or TABLE.name in self._used
        specs = [spec for spec in SPECS.values() if tries_table or spec is not TABLE]
        specs = [spec for spec in specs if spec.takes_stream(may_stop)]
        demand = Demand(1, ticks, calls, firing)
        spec, cost = self.estimates.cheapest(specs, demand, self._used, self._known)
        return (spec or EVENT).name, cost

    def _best(self, further: int, may_stop: bool) -> str:
        ticks, window = self._ticks + further + self.promised, self._ticks - self._looked
        reference = self.estimates.cost(costs.reference)
        if ticks <= (most := (_TRIFLE - reference.set_up) // reference.tick):
            self._due = most + 1
            return REFERENCE.name
        calls = max(self._calls, 1) / max(window, further, 1)
        is_due = self._ticks >= self._due or self._calls >= _MOST_CALLS
        is_larger = ticks > 2 * self._chosen_for[0] or may_stop != self._chosen_for[1]
        if not (is_due or is_larger) and self._used:
            return self.name
        if is_due and self._used:
            self._look(window)
        name = self.cheapest(ticks, calls, may_stop)[0]
        self._chosen_for = ticks, may_stop
        if is_due or name != self.name:
            # A look costs as much as several ticks, and only these two can suddenly become slow.
            share = 16 if name in (EVENT.name, TABLE.name) else 2
            wait = self._ticks // share if name in self._used else 0
            self._due = self._ticks + max(_FIRST_LOOK, wait)
            self._looked, self._calls = self._ticks, 0
        return name

    def _look(self, window: int) -> None:
        firing = self._firing()
        # One tick of a small or quiet net says little, so the last few looks are averaged.
        if EVENT.name in self._used:
            tick = self.event.tick_cost(self.event.slots_of(firing))
            self._known[EVENT.name] = _averaged(self._known.get(EVENT.name), tick)
        self.firing = _averaged(self.firing, firing.size)
        if self.name == TABLE.name:
            table = cast("TableEngine", self._engine(TABLE.name))
            recent, self._misses = table.misses - self._misses, table.misses
            allowed = _TABLE_MISSES + 4 * self._netlist.size
            if table.misses > allowed or table.work > _TABLE_WORK:
                tick = self._known.get(EVENT.name, self.estimates.cost(costs.event).tick)
                miss = costs.TABLE_MISS + 2 * tick
                hit = self.estimates.cost(costs.table).tick
                self._known[TABLE.name] = hit + miss * recent / max(window, 1)

    def _firing(self) -> Array:
        """The engine in use still holds the end of the last run, even if a new one is loaded."""
        engine = self._engines.get(self.name)  # a copy has none yet
        if isinstance(engine, FiringEngine):
            firing = engine.firing()
            return firing[firing < self._netlist.size]
        state = engine.state() if engine else self._state
        assert state
        return state.signal[state.age == 0]


def _averaged(old: float | None, new: float) -> float:
    return new if old is None else old + (new - old) / 4
