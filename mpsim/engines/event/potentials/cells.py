"""Moves potentials between a `State` and the kernel's arrays, and computes cells in Python."""

from collections.abc import Iterator
from fractions import Fraction
from types import SimpleNamespace
from typing import Any

import numpy as np

from mpsim.circuit import exact
from mpsim.circuit.exact import Array, Number
from mpsim.circuit.kinds import integrate
from mpsim.circuit.netlist import Netlist
from mpsim.engines.engine import State
from mpsim.engines.event.potentials import forms, layout, pairs
from mpsim.engines.event.potentials.forms import GROUP, IN_PYTHON, LIMITS, ORDERED, SMALL, WIDE
from mpsim.engines.event.potentials.kernel import catch_up_all
from mpsim.engines.event.potentials.sharing import Sharing
from mpsim.engines.shared.close_calls import ExactSums
from mpsim.engines.shared.scaling import Scaled
from mpsim.engines.shared.team import Team


def magnitudes(netlist: Netlist, state: State) -> Array:
    """Of the exact potentials, as floats; 0 for other signals."""
    result = np.zeros(netlist.size)
    if "v" in state.hidden:
        result[netlist.is_exact] = np.abs(pairs.nearest_floats(state.hidden["v"][netlist.is_exact]))
    return result


class IntegrateCells(ExactSums):
    """Holds the arrays of the `integrate` cells, beside the exact sums of all kinds."""

    def __init__(
        self, netlist: Netlist, scaled: Scaled, reads: Array, values: Array, sizes: Array
    ) -> None:
        """`sizes` are the `magnitudes` of the potentials that it must be able to load."""
        cells = forms.choose(netlist, scaled, sizes)
        team = Team(netlist.integrating.size / 5 + netlist.fibers.size / 10)
        self.arrays = layout.arrange(netlist, scaled, cells, reads, values.size, team.board)
        self.sharing = Sharing(self.arrays, team)
        self._form, self._unit = cells.form.astype(np.int8), cells.unit
        slack = np.where(cells.form < 0, scaled.slack, cells.form == IN_PYTHON)
        super().__init__(netlist, scaled, slack > 0, reads, values.dtype)
        self._values = values
        self._first_single = GROUP * self.arrays.all_groups.size
        self._in_python: dict[int, SimpleNamespace] = {}  # what the rule sees, in whole numbers

    def update(self, cell: int, carried: int) -> int:
        """One tick of a cell that is computed in Python. Gives its value."""
        own, single = self._in_python[cell], self._single(cell)
        before = own.v, own.rest
        fires = integrate(self.total(cell, self._values) if carried else 0, carried, own)
        single["has_changed"] = has_changed = (own.v, own.rest) != before
        single["is_restless"] = has_changed or fires or carried
        single["v"], single["rest"] = exact.nearest(Fraction(own.v, own.unit)), own.rest
        return fires

    def nearest(self, cell: int, high: int, low: int) -> float:
        """The potential of a WIDE cell."""
        unit: int = self._unit[cell]
        return ((high << pairs.LOW_BITS) + low) / unit

    def _single(self, cell: int) -> np.void:
        number = self.arrays.position_of[cell] - self._first_single
        single: np.void = self.arrays.singles.cells[number]
        return single

    def can_load(self, state: State) -> bool:
        if "v" not in state.hidden:
            return True
        sizes = magnitudes(self._netlist, state)
        cells = np.flatnonzero((sizes > 0) & (self._form != IN_PYTHON))
        limits = LIMITS[self._form[cells]] / self._unit[cells].astype(np.float64)
        return bool((sizes[cells] < limits / 2).all())

    def _by_form(self) -> Iterator[tuple[int, Array, list[Array], Array]]:
        """Each form with its cells, the arrays that hold their potentials, and their rests."""
        groups, singles = self.arrays.groups, self.arrays.singles.cells
        for form in np.flatnonzero(np.bincount(self._form + 1)[1:]).tolist():
            cells = np.flatnonzero(self._form == form)
            first = int(self.arrays.position_of[cells[0]])
            if form >= ORDERED:
                own = singles[first - self._first_single :][: cells.size]
                yield form, cells, [own["v"]], own["rest"]
            else:
                halves = {SMALL: [groups.small_v], WIDE: [groups.high_v, groups.low_v]}
                at = slice(first, first + cells.size)
                potentials = [v[at] for v in halves.get(form, [groups.float_v])]
                yield form, cells, potentials, groups.rest[at]

    def load(self, state: State) -> None:
        arrays, given = self.arrays, state.hidden.get("v")
        for form, cells, halves, rests in self._by_form():
            rests[:] = 0 if given is None else state.hidden["rest"][cells]
            if form == IN_PYTHON:
                for cell in cells.tolist():
                    self._load_in_python(cell, 0 if given is None else given[cell])
            elif given is None:
                for half in halves:
                    half[:] = 0
            elif form == WIDE:
                whole = [int(v) for v in given[cells] * self._unit[cells]]
                halves[0][:], halves[1][:] = pairs.split(np.array(whole, object)).T
            else:
                halves[0][:] = given[cells] * self._unit[cells]
        arrays.groups.updated_at[:], arrays.groups.results[:] = max(state.tick - 1, 0), 0
        arrays.singles.cells["has_changed"], arrays.singles.cells["is_restless"] = False, True
        self.sharing.divide(1)

    def _load_in_python(self, cell: int, v: Number) -> None:
        if cell not in self._in_python:
            unit = self.whole_numbers(cell).unit
            self._in_python[cell] = self._netlist.exact_settings(cell, unit)
            self._in_python[cell].unit = unit
        own, single = self._in_python[cell], self._single(cell)
        own.v, own.rest = int(Fraction(v) * own.unit), int(single["rest"])
        single["v"] = exact.nearest(v)

    def hidden(self, clock: Any) -> dict[str, Array]:
        """For `State.hidden`."""
        catch_up_all(self.sharing.arrays, clock)
        v, rest = np.zeros(self._netlist.size, object), np.zeros(self._netlist.size)
        for form, cells, halves, rests in self._by_form():
            rest[cells] = rests
            if form == IN_PYTHON:
                found = (self._in_python[cell] for cell in cells.tolist())
                v[cells] = [_ratio(own.v, own.unit) for own in found]
                continue
            v[cells] = pairs.join(np.column_stack(halves)) if form == WIDE else halves[0]
            cells = cells[self._netlist.is_exact[cells]]
            v[cells] = list(map(_ratio, map(int, v[cells]), self._unit[cells]))
        return {"v": v, "rest": rest}

    def watching(self, recorded: Array) -> layout.Potentials:
        """The arrays for a call of the kernel that records these signals and potentials."""
        columns = np.flatnonzero(recorded >= self._netlist.size)
        if not columns.size:
            return self.sharing.arrays
        cells = recorded[columns] - self._netlist.size
        units = np.where(self._form[cells] == WIDE, 1, self._unit[cells]).astype(np.int64)
        watched = np.column_stack([columns, self.arrays.position_of[cells], units])
        return self.sharing.arrays._replace(watched=watched)


def _ratio(count: int, unit: int) -> Number:
    return count if unit == 1 else Fraction(count, unit)
