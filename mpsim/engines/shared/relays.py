"""Replaces each delay in a net of `step` cells by a chain of relay cells of delay 1."""

from dataclasses import replace

import numpy as np

from mpsim.circuit import exact, fibers, kinds
from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.engines.engine import State


class Relayed:
    """The relays come after the signals, and each holds one signal at one age.

    They are sorted by age, so that the relays of an array are an array too.
    """

    def __init__(self, netlist: Netlist) -> None:
        size, old, counts = netlist.size, netlist.fibers, netlist.reach.astype(np.int64)
        self._first = np.cumsum(counts) - counts  # of each signal's entries in `_holders`
        signal = np.arange(size).repeat(counts)
        age = np.arange(signal.size) - self._first[signal]
        order = np.argsort(age, kind="stable")
        self._signal, self._age, self._holders = signal[order], age[order], np.empty_like(order)
        self._holders[order] = np.arange(order.size)
        sources, relays = self._signal[size:], np.arange(size, order.size)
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
        return self._holders[self._first[signal] + age]

    def firing(self, state: State) -> Array:
        return self._holder(state.signal, state.age)

    def state(self, tick: int, firing: Array) -> State:
        return State(tick, self._signal[firing], self._age[firing], np.ones(firing.size))
