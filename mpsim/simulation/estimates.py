"""Finds the engine that is expected to end a job soonest. Costs are rough nanoseconds."""

import math
import sys
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mpsim.circuit.netlist import Netlist
from mpsim.engines.catalogue import EVENT, EngineSpec
from mpsim.engines.costs import Cost, Estimate
from mpsim.support import jit

_START_NUMBA = 400_000_000
_LOAD_KERNEL = 50_000_000


class Demand(NamedTuple):
    """What is asked of an engine. Earlier runs count too, so that many small jobs add up."""

    streams: int
    ticks: float  # over which the set-up is spread
    calls: float  # for each tick
    firing: float  # how many signals are not 0 in a tick of one stream


class Estimates:
    def __init__(self, netlist: Netlist) -> None:
        self._netlist = netlist
        self._costs: dict[tuple[Estimate, int], Cost] = {}
        self._runs: dict[str, bool] = {}
        self._forgone: dict[str, float] = {}  # what each engine would have saved, if compiled

    @cached_property
    def is_exact(self) -> bool:
        """Whether all engines give the same trace. Only then may the choice depend on the cache."""
        return bool((self._netlist.is_exact | self._netlist.is_input).all())

    @cached_property
    def restless(self) -> int:
        """How many signals are taken to fire, before a run has shown it."""
        return int(np.count_nonzero(self._netlist.is_restless))

    def cost(self, estimate: Estimate, streams: int = 1) -> Cost:
        if (estimate, streams) not in self._costs:
            self._costs[estimate, streams] = estimate(self._netlist, streams)
        return self._costs[estimate, streams]

    def cheapest(
        self,
        specs: Iterable[EngineSpec],
        demand: Demand,
        built: Collection[str],
        known: Mapping[str, float] = {},
        to_beat: float = math.inf,
    ) -> tuple[EngineSpec | None, float]:
        """The engine, if one is below `to_beat`, and what a tick costs with its share of set-up.

        `known` has the cost of a tick for the engines whose runs have shown it.
        """

        def tick(spec: EngineSpec, estimate: Estimate) -> float:
            cost = self.cost(estimate, demand.streams)
            own = known.get(spec.name, cost.tick + cost.firing * demand.firing)
            set_up = 0 if spec.name in built else 2 * cost.set_up + _loading(spec)
            return own + cost.call * demand.calls + set_up / max(demand.ticks, 1)

        kinds = set(self._netlist.kinds)
        specs = [spec for spec in specs if spec.costs and kinds.issubset(spec.kinds)]
        found: list[tuple[EngineSpec | None, float]] = [(None, to_beat)]
        best = to_beat
        # Later estimates and requirements are slow to compute, so they wait until they can matter.
        for spec in sorted(specs, key=lambda spec: tick(spec, spec.costs[0])):
            if tick(spec, spec.costs[0]) >= best:
                break
            if self.can_run(spec):
                found.append((spec, tick(spec, spec.costs[-1])))
                best = min(best, found[-1][1]) if self._is_ready(spec, built) else best
        ranked = sorted(found, key=lambda pair: pair[1])
        return next(
            (spec, cost)
            for spec, cost in ranked
            if spec is None
            or self._is_ready(spec, built)
            or self._repays_compiling(spec, (best - cost) * demand.ticks)
        )

    def can_run(self, spec: EngineSpec) -> bool:
        if spec.name not in self._runs:
            self._runs[spec.name] = spec.unsupported(self._netlist) is None
        return self._runs[spec.name]

    def _is_ready(self, spec: EngineSpec, built: Collection[str]) -> bool:
        """Whether it may be chosen without a look into the cache of compiled code."""
        return spec.name in built or spec is EVENT or not spec.is_compiled or not self.is_exact

    def _repays_compiling(self, spec: EngineSpec, gain: float) -> bool:
        counted = self._forgone.get(spec.name, 0)
        self._forgone[spec.name] = max(gain, counted)
        return jit.is_worth_loading(spec.module, max(gain - counted, 0) / 1e9)


def _loading(spec: EngineSpec) -> float:
    if not spec.is_compiled or spec.module in sys.modules:
        return 0
    return _LOAD_KERNEL + _START_NUMBA * ("numba" not in sys.modules)
