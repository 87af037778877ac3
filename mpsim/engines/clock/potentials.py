"""`integrate` cells in a batch. Importing this module imports numba.

Potentials are float64. An exact cell is scaled to whole numbers if they fit. If they do not, it
keeps a bound on its rounding error, and the engine gives up the batch if a decision is in doubt.
"""

from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import WHOLE_FLOATS, Array
from mpsim.circuit.kinds import AMOUNTS
from mpsim.circuit.netlist import Netlist
from mpsim.engines.clock.lanes import if_at_least, like, load, splat, store, sum_of
from mpsim.engines.shared.scaling import Scaled
from mpsim.support.jit import kernel

# `least` is the lowest potential that fires, and the sum is divided by `divisor`.
_FIELDS = "threshold least kept divisor slack subtract refractory"
_CELL = np.dtype([(name, "f8") for name in (*_FIELDS.split(), *AMOUNTS)])
_ROUNDING = 2 * np.finfo(float).eps


class Potentials(NamedTuple):
    """Of the `integrate` cells, which have the slots from `first`."""

    first: int
    cells: Array  # their settings
    state: Array  # by group of streams; then v, rest and error; then flat: by cell and lane


def potentials_of(netlist: Netlist, scaled: Scaled, signals: Array) -> Potentials:
    """Without any state yet. `signals` are those of the slots."""
    slots = np.flatnonzero(np.isin(signals, netlist.integrating))
    own = signals[slots]
    settings, is_whole = netlist.settings_of(own), netlist.is_exact[own] & (scaled.slack[own] < 0)
    cells = np.zeros(own.size, _CELL)
    for name in ("threshold", *AMOUNTS):
        numbers = getattr(settings, name).astype(np.float64)
        cells[name] = np.where(is_whole, np.rint(numbers * scaled.unit[own]), numbers)
    above = np.nextafter(cells["threshold"], np.inf)
    cells["least"] = np.where(settings.strict, above, cells["threshold"])
    cells["kept"], cells["divisor"] = 1 - settings.leak, np.where(is_whole, 1, scaled.unit[own])
    cells["subtract"], cells["refractory"] = settings.subtract, settings.refractory
    cells["slack"] = scaled.slack[own]
    return Potentials(int(slots[0]), cells, np.zeros((0, 3, 0)))


def most_ticks(netlist: Netlist, scaled: Scaled) -> float:
    """For how long the potentials that are whole numbers are sure to fit in float64."""
    cells = netlist.integrating
    is_whole = netlist.is_exact[cells] & (scaled.slack[cells] < 0)
    return WHOLE_FLOATS / 2 / scaled.bound[cells[is_whole]].max(initial=1)


@kernel
def integrate(
    own: Potentials, group: int, slot: int, sums: Array, new: Array, lanes: tuple[int, ...]
) -> bool:
    """One tick of the cells from `slot`, as in `kinds.integrate`. Says whether all is certain.

    Before, `new` is 0 where a cell is vetoed and 1 elsewhere. Masks are floats too, 1 or 0.
    """
    cells, at = own.cells[slot - own.first :], (slot - own.first) * len(lanes)
    state = own.state[group]
    potentials, rests, errors = state[0, at:], state[1, at:], state[2, at:]
    zero = doubts = splat(0.0, lanes)
    for k in range(new.size // len(lanes)):
        cell, v = cells[k], load(potentials, k, lanes)
        total, is_open = like(load(sums, k, lanes), state), like(load(new, k, lanes), state)
        if cell.divisor != 1:
            total = total / cell.divisor
        if cell.refractory:
            is_open = if_at_least(load(rests, k, lanes), 1.0, 0.0, is_open)
        u = v * cell.kept + cell.bias + total
        fires = if_at_least(u, cell.least, is_open, 0.0)
        left = u - fires * cell.threshold
        left = if_at_least(left, cell.floor, left, cell.floor)
        if not cell.subtract:
            left = if_at_least(fires, 1.0, cell.reset, left)
        store(potentials, k, if_at_least(is_open, 1.0, left, v))
        store(new, k, like(fires, new))
        if cell.refractory:
            rest = load(rests, k, lanes)
            store(rests, k, if_at_least(rest, 1.0, rest - 1.0, fires * cell.refractory))
        doubts = doubts + (u - u)  # NaN after an overflow
        if cell.slack > 0:
            old, gap = load(errors, k, lanes), u - cell.threshold
            error = old * cell.kept + if_at_least(u, 0.0, u, zero - u) * _ROUNDING + 2 * cell.slack
            gap = if_at_least(gap, 0.0, gap, zero - gap)
            doubts = doubts + if_at_least(error, gap, is_open, 0.0)
            error = if_at_least(fires, 1.0 + cell.subtract, cell.slack, error)
            store(errors, k, if_at_least(is_open, 1.0, error, old))
    return sum_of(doubts) == 0
