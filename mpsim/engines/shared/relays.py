"""Replaces each delay in a net of `step` cells by a chain of relay cells of delay 1."""

from dataclasses import replace

import numpy as np

from mpsim.circuit import exact, fibers, kinds
from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.engines.engine import State


class Relayed:
    """The relays come after the signals, and each holds one signal at one age."""

    def __init__(self, netlist: Netlist) -> None:
        size, old, counts = netlist.size, netlist.fibers, netlist.reach.astype(np.int64) - 1
        # The number before each signal's first relay.
        self._before = size + np.cumsum(counts) - counts - 1
        sources = np.arange(size).repeat(counts)
        relays = size + np.arange(sources.size)
        self._signal = np.concatenate([np.arange(size), sources])
        self._age = np.concatenate([np.zeros(size, np.int64), relays - self._before[sources]])
        self.netlist = netlist
        if relays.size:
            ones = np.ones(relays.size, np.int64)
            moved = old._replace(
                source=self._holder(old.source, old.delay - 1).astype(np.int32),
                delay=np.ones_like(old.delay),
            )
            chain = fibers.bundle(self._holder(sources, self._age[size:] - 1), relays)
            self.netlist = replace(
                netlist,
                kind=np.concatenate([netlist.kind, (ones * kinds.STEP.number).astype(np.uint8)]),
                threshold=exact.concatenate([netlist.threshold, ones]),
                init=exact.concatenate([netlist.init, 0 * ones]),
                settings={},
                fibers=fibers.concatenate([moved, chain]),
            )

    def _holder(self, signal: Array, age: Array) -> Array:
        return np.where(age == 0, signal, self._before[signal] + age)

    def firing(self, state: State) -> Array:
        return self._holder(state.signal, state.age)

    def state(self, tick: int, firing: Array) -> State:
        return State(tick, self._signal[firing], self._age[firing], np.ones(firing.size))
