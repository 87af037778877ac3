"""The exact `integrate` cells that Python computes, and potentials as a `State` has them."""

import math
from fractions import Fraction
from types import SimpleNamespace

import numpy as np

from mpsim.circuit import exact
from mpsim.circuit.exact import Array, Number
from mpsim.circuit.kinds import integrate
from mpsim.circuit.netlist import Netlist
from mpsim.engines.engine import State
from mpsim.engines.event.potentials.idle import may_fire_unaided, skip
from mpsim.engines.event.potentials.layout import LARGEST, Potentials
from mpsim.engines.shared.scaling import ExactSums, Scaled

FIRES, IS_RESTLESS = 1, 2  # the bits of an update's result


class ExactPotentials(ExactSums):
    def __init__(
        self, netlist: Netlist, scaled: Scaled, reads: Array, values: Array, arrays: Potentials
    ) -> None:
        super().__init__(netlist, scaled.slack, reads, values)
        self._arrays, self._has_wide_sum = arrays, scaled.slack > 0
        self._cells: dict[int, SimpleNamespace] = {}  # what the rule sees, in whole numbers

    def update(self, cell: int, missed: int, carried: int, pushed: float) -> int:
        """Does what the kernel's `_update` does for the other cells."""
        arrays, own = self._arrays, self._own(cell)
        record = arrays.cells[cell]
        own.rest = int(record["rest"])
        skip(own, missed)
        before = own.v, own.rest
        total = self.total(cell) if carried and self._has_wide_sum[cell] else int(pushed)
        fires = integrate(total, carried, own)
        record["rest"], record["has_changed"] = own.rest, (own.v, own.rest) != before
        record["is_wide"], arrays.v[cell] = True, exact.nearest(Fraction(own.v, own.unit))
        return FIRES * fires | IS_RESTLESS * may_fire_unaided(own)

    def _own(self, cell: int) -> SimpleNamespace:
        if cell not in self._cells:
            row = self._arrays.settings[self._arrays.cells[cell]["settings"]]
            unit = self.whole_numbers(cell).unit if self._has_wide_sum[cell] else int(row["unit"])
            own = self._cells[cell] = self._netlist.exact_settings(cell, unit)
            own.unit, own.is_exact, own.v = unit, True, int(self._arrays.v[cell])
            own.ceiling = max(own.floor, own.bias if own.leak else -math.inf)
        return self._cells[cell]

    def load(self, state: State) -> None:
        arrays, members = self._arrays, self._arrays.members
        self._cells.clear()
        arrays.v[:] = arrays.cells["rest"] = 0
        arrays.cells["is_wide"][members] = self._has_wide_sum[members]
        if "v" not in state.hidden:
            return
        arrays.cells["rest"][members] = state.hidden["rest"][members]
        given, is_exact = state.hidden["v"], self._netlist.is_exact
        rounded = members[~is_exact[members]]
        arrays.v[rounded] = given[rounded]
        cells = members[is_exact[members] & (given[members] != 0)]
        for cell, unit, v in zip(
            cells.tolist(), self._units(cells), given[cells].tolist(), strict=True
        ):
            if self._has_wide_sum[cell] or abs(v * unit) > LARGEST:
                own = self._own(cell)
                own.v = int(v * own.unit)
                arrays.cells["is_wide"][cell], arrays.v[cell] = True, exact.nearest(v)
            else:
                arrays.v[cell] = v * unit

    def hidden(self) -> dict[str, Array]:
        """For `State.hidden`, once all cells have caught up."""
        arrays, size = self._arrays, self._netlist.size
        v = arrays.v[:size].astype(object)
        cells = np.flatnonzero(self._netlist.is_exact & (arrays.v[:size] != 0))
        for cell, unit in zip(cells.tolist(), self._units(cells), strict=True):
            v[cell] = _ratio(int(v[cell]), unit)
        for cell, own in self._cells.items():
            v[cell] = _ratio(own.v, own.unit)
        return {"v": v, "rest": arrays.cells["rest"][:size].astype(np.float64)}

    def _units(self, cells: Array) -> list[int]:
        rows = self._arrays.cells["settings"][cells]
        return self._arrays.settings["unit"][rows].astype(np.int64).tolist()


def _ratio(count: int, unit: int) -> Number:
    return count if unit == 1 else Fraction(count, unit)
