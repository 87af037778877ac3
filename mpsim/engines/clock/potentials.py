"""The clock-driven engine's `integrate` cells. Importing this module imports numba.

Potentials are float64. An exact cell is scaled to whole numbers if they fit. If they do not, it can
run only in a batch: it keeps a bound on its rounding error, and the engine gives the batch up if a
decision is in doubt.
"""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from mpsim.circuit.exact import WHOLE_FLOATS, Array
from mpsim.circuit.netlist import Netlist
from mpsim.engines.clock.lanes import if_at_least, like, load, splat, store, sum_of
from mpsim.engines.clock.layout import SLICE
from mpsim.engines.engine import State
from mpsim.engines.shared.scaling import Scaled
from mpsim.support.jit import kernel

_ROUNDING = 2 * np.finfo(float).eps
_V, _REST, _ERROR = range(3)


class Settings(NamedTuple):
    """An entry for each cell, or for one slice if all are equal, or none if no cell needs it."""

    threshold: Array
    least: Array  # the lowest potential that fires
    kept: Array
    bias: Array
    floor: Array
    reset: Array
    subtract: Array
    divisor: Array  # of the sum
    refractory: Array
    slack: Array  # the most that one tick's sum can be wrong


class Arrays(NamedTuple):
    first: int  # the slot of the first cell
    size: int  # the number of cells
    settings: Settings
    state: Array  # by group of streams; then v, rest and error; then flat: by cell and lane
    lanes: tuple[int, ...]  # for one stream, those of the cells of a slice


class Potentials:
    def __init__(self, netlist: Netlist, scaled: Scaled, signals: Array) -> None:
        """`signals` are those of the slots."""
        slots = np.flatnonzero(np.isin(signals, netlist.integrating))
        self._first, self._size, cells = int(slots[0]), netlist.size, signals[slots]
        self._cells, own, slack = cells, netlist.settings_of(cells), scaled.slack[cells]
        self._is_whole = is_whole = netlist.is_exact[cells] & (slack < 0)
        self._unit = np.where(is_whole, scaled.unit[cells], 1)
        self._growth = scaled.bound[cells][is_whole].max(initial=1)  # the most in one tick
        self.are_rounded = bool((slack > 0).any())

        def amount(numbers: Array) -> Array:
            floats = numbers.astype(np.float64)
            return np.where(is_whole, np.rint(floats * self._unit), floats)

        threshold, divisor = amount(own.threshold), scaled.unit[cells] / self._unit
        columns = Settings(
            threshold,
            np.where(own.strict, np.nextafter(threshold, np.inf), threshold),
            1 - own.leak,
            amount(own.bias),
            amount(own.floor),
            amount(own.reset),
            own.subtract,
            divisor[: cells.size * (divisor != 1).any()],
            own.refractory[: cells.size * own.refractory.any()],
            np.where(slack > 0, slack, -np.inf)[: cells.size * self.are_rounded],
        )
        self._settings = Settings(*(c[:SLICE] if (c == c[:1]).all() else c for c in columns))

    def arrays(self, groups: int, lanes: int) -> Arrays:
        state = np.zeros((groups, 3, self._cells.size * lanes))
        return Arrays(
            self._first, self._cells.size, self._settings, state, (0,) * max(lanes, SLICE)
        )

    def most_ticks(self, arrays: Arrays | None = None) -> float:
        """For how long the whole numbers are sure to fit, from 0 or from one stream's state."""
        largest = np.abs(arrays.state[0, _V, self._is_whole]).max(initial=0) if arrays else 0
        return (WHOLE_FLOATS / 2 - largest) / self._growth

    def load(self, arrays: Arrays, state: State) -> None:
        arrays.state[:] = 0
        if "v" in state.hidden:
            whole = state.hidden["v"][self._cells] * self._unit
            arrays.state[0, _V] = np.clip(whole, *np.outer([-1, 1], self._limits()))
            arrays.state[0, _REST] = state.hidden["rest"][self._cells]

    def _limits(self) -> Array:
        """An exact potential may be too large for a float. `most_ticks` then refuses it."""
        return np.where(self._is_whole, float(WHOLE_FLOATS), np.inf)

    def hidden(self, arrays: Arrays) -> dict[str, Array]:
        """For `State.hidden`."""
        v, rest = np.zeros(self._size, object), np.zeros(self._size)
        v[self._cells], rest[self._cells] = arrays.state[0, :_ERROR]
        counts = arrays.state[0, _V, self._is_whole].astype(np.int64).tolist()
        pairs = zip(counts, self._unit[self._is_whole].tolist(), strict=True)
        v[self._cells[self._is_whole]] = [
            n if unit == 1 else Fraction(n, unit) for n, unit in pairs
        ]
        return {"v": v, "rest": rest}


@kernel
def integrate(
    own: Arrays, group: int, slot: int, sums: Array, new: Array, streams: tuple[int, ...]
) -> bool:
    """One tick of the cells from `slot`, as in `kinds.integrate`. Says whether all is certain.

    Before, `new` is 0 where a cell is vetoed and 1 elsewhere. After, it is NaN for an overflow.
    Masks are floats too, 1 or 0.
    """
    lanes, settings, first = own.lanes, own.settings, slot - own.first
    state = own.state[group, :, first * len(streams) :]
    potentials, rests, errors = state[_V], state[_REST], state[_ERROR]

    def setting(column: Array, k: int) -> Any:
        varies = column.size == own.size
        if len(streams) == 1:
            return load(column, varies * (first // SLICE + k), lanes)
        return splat(column[np.uint64(varies * (first + k))], lanes)

    zero = doubts = splat(0.0, lanes)
    for k in range(new.size // len(lanes)):
        v, kept = load(potentials, k, lanes), setting(settings.kept, k)
        total, is_open = like(load(sums, k, lanes), state), like(load(new, k, lanes), state)
        if settings.divisor.size:
            total = total / setting(settings.divisor, k)
        if settings.refractory.size:
            is_open = if_at_least(load(rests, k, lanes), 1.0, 0.0, is_open)
        u = v * kept + setting(settings.bias, k) + total
        fires = if_at_least(u, setting(settings.least, k), is_open, 0.0)
        gap, floor = u - setting(settings.threshold, k), setting(settings.floor, k)
        left = if_at_least(fires, 1.0, gap, u)
        resets = fires - setting(settings.subtract, k)
        left = if_at_least(floor, left, floor, left)
        left = if_at_least(resets, 1.0, setting(settings.reset, k), left)
        store(potentials, k, if_at_least(is_open, 1.0, left, v))
        overflows = if_at_least(is_open, 1.0, (total - total) + (left - left), 0.0)
        store(new, k, like(fires + overflows, new))
        if settings.refractory.size:
            rest, pause = load(rests, k, lanes), fires * setting(settings.refractory, k)
            store(rests, k, if_at_least(rest, 1.0, rest - 1.0, pause))
        if settings.slack.size:
            old, slack = load(errors, k, lanes), setting(settings.slack, k)
            error = old * kept + if_at_least(u, 0.0, u, zero - u) * _ROUNDING + slack * 2.0
            gap = if_at_least(gap, 0.0, gap, zero - gap)
            doubts = doubts + if_at_least(error, gap, is_open, 0.0)
            error = if_at_least(resets, 1.0, slack, error)
            store(errors, k, if_at_least(is_open, 1.0, error, old))
    return sum_of(doubts) == 0
