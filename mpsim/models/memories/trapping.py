"""Proves that a bistable gradient network will never reach a pattern, long before it settles.

A *trapping box* gives each cell a range that it cannot leave while the others stay in theirs. If
the range of one cell lacks the pattern's sign, the pattern is out of reach. This matters for large
weights, which need a short Euler step and so thousands of ticks to settle.
"""

from functools import cached_property

import numpy as np

from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.circuit.kinds import BISTABLE
from mpsim.models.memories.rules import coupling
from mpsim.simulation.simulator import Simulator
from mpsim.support.blas import one_blas_thread

_ROUNDS = (16, 16, 32, 64, 128)  # the ticks before each attempt at a proof
_WIDENINGS = 12
_FOLD = 0.39  # above the local maximum of u**3 - u
_ROUNDING = 1e-8  # more than the relative error of a tick


class Traps:
    def __init__(self, circuit: Circuit, simulator: Simulator) -> None:
        self._circuit, self._simulator = circuit, simulator

    def are_lost(self, probes: Array, wanted: Array) -> Array:
        """For each probe, True only if the net cannot end with the signs in its row of `wanted`."""
        lost, open_, states = np.zeros(len(probes), bool), np.arange(len(probes)), probes
        for ticks in _ROUNDS if self._is_plain() else ():
            ends = self._simulator.settle({"x": states}, ticks + 1, "x")
            is_astray = (ends.last["x"] * wanted[open_] < 0).any(axis=1) & ~ends.settled
            open_, states = open_[is_astray], ends.last["x"][is_astray]
            if open_.size:
                lost[open_] = self._are_trapped(states, wanted[open_])
                open_, states = open_[~lost[open_]], states[~lost[open_]]
            if not open_.size:
                break
        return lost

    def _is_plain(self) -> bool:
        """Whether the net is only one row of cells that follow the equation."""
        netlist = self._simulator.netlist
        cells, fibers = netlist.directory.find("x"), netlist.fibers
        has_more = netlist.ordered or fibers.veto.any() or netlist.reach.max() > 1
        is_all = np.array_equal(cells, np.arange(netlist.size))
        return netlist.kinds == [BISTABLE] and is_all and not has_more

    @cached_property
    def _weights(self) -> Array:
        return coupling(self._circuit).T

    @one_blas_thread()
    def _are_trapped(self, states: Array, wanted: Array) -> Array:
        """Widens a box around each state until no cell can leave it in one tick."""
        netlist, magnitudes = self._simulator.netlist, np.abs(self._weights)
        threshold, dt = netlist.threshold.astype(np.float64), netlist.settings["dt"]
        trapped, open_ = np.zeros(len(states), bool), np.arange(len(states))
        low = high = states
        with np.errstate(over="ignore", invalid="ignore"):
            for _ in range(_WIDENINGS):
                size = np.maximum(-low, high)
                middle = (low + high) / 2 @ self._weights - threshold
                spread = ((high - low) / 2 + _ROUNDING * size) @ magnitudes
                least, most = middle - spread, middle + spread
                holds = _highest_step(low, high, dt) + dt * most <= high - _ROUNDING * size
                holds &= _highest_step(-high, -low, dt) - dt * least <= -low - _ROUNDING * size
                excludes = np.where(wanted[open_] > 0, high < 0, low > 0).any(axis=1)
                trapped[open_] = holds.all(axis=1) & excludes
                goes_on = excludes & ~trapped[open_]
                if not goes_on.any():
                    break
                open_ = open_[goes_on]
                low = np.minimum(low[goes_on], -_above_rest(-least[goes_on]))
                high = np.maximum(high[goes_on], _above_rest(most[goes_on]))
        return trapped


def _highest_step(low: Array, high: Array, dt: Array) -> Array:
    """The largest value of u + dt (u - u**3) in a range, which is at `low` or nearest the peak."""
    peak = np.clip(np.sqrt((1 + dt) / (3 * dt)), low, high)
    return np.maximum(low + dt * (low - low * low * low), peak + dt * (peak - peak * peak * peak))


def _above_rest(total: Array) -> Array:
    """A value a little above the largest one at which a cell with this sum can rest."""
    total = total + 0.05 * np.abs(total) + 0.01
    bound = np.where(total < -_FOLD, -1, np.cbrt(np.maximum(total, 0)) + 1)
    return np.cbrt(total + np.cbrt(total + bound))
