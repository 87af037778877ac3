"""Moves potentials between a `State` and the kernel's arrays, and computes cells in Python."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from mpsim.circuit import exact
from mpsim.circuit.exact import Array, Number
from mpsim.circuit.kinds import integrate
from mpsim.circuit.netlist import Netlist
from mpsim.engines.engine import State
from mpsim.engines.event.memory import Memory
from mpsim.engines.event.potentials import forms, layout, pairs
from mpsim.engines.event.potentials.forms import GROUP, IN_PYTHON, LIMITS, ORDERED, SMALL, WIDE
from mpsim.engines.event.potentials.kernel import assist, catch_up_all
from mpsim.engines.shared import team
from mpsim.engines.shared.scaling import ExactSums, Scaled

# In nanoseconds: for each kind of fiber, and for a simple group of each form.
_PULSE_COSTS = (1.2, 2.5, 4, 1.5)
_GROUP_COSTS = np.array([10, 20, 25, 25, 25, 60])


def magnitudes(netlist: Netlist, state: State) -> Array:
    """Of the exact potentials, as floats; 0 for other signals."""
    result = np.zeros(netlist.size)
    if "v" in state.hidden:
        result[netlist.is_exact] = np.abs(pairs.nearest_floats(state.hidden["v"][netlist.is_exact]))
    return result


class Keeper(ExactSums):
    """Holds the arrays of the `integrate` cells, beside the exact sums of all kinds."""

    def __init__(
        self,
        netlist: Netlist,
        scaled: Scaled,
        reads: Array,
        values: Array,
        sizes: Array,
    ) -> None:
        """`sizes` are the `magnitudes` of the potentials that it must be able to load."""
        cells = forms.choose(netlist, scaled, sizes)
        self._team = team.Team(netlist.integrating.size / 5 + netlist.fibers.size / 10)
        self._all_parts = layout.arrange(
            netlist, scaled, cells, reads, values.size, self._team.board
        )
        self.arrays, self._work = self._all_parts, 0.0  # of a tick, lately
        self._form, self._unit = cells.form.astype(np.int8), cells.unit
        slack = np.where(cells.form < 0, scaled.slack, cells.form == IN_PYTHON)
        super().__init__(netlist, slack, reads, values)
        self._first_single = GROUP * self.arrays.all_groups.size
        self._in_python: dict[int, SimpleNamespace] = {}  # what the rule sees, in whole numbers

    def update(self, cell: int, carried: int) -> int:
        """One tick of a cell that is computed in Python. Gives its value."""
        own, single = self._in_python[cell], self._single(cell)
        before = own.v, own.rest
        fires = integrate(self.total(cell) if carried else 0, carried, own)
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
                yield (
                    form,
                    cells,
                    [v[at] for v in halves.get(form, [groups.float_v])],
                    groups.rest[at],
                )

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
        self._divide(1)

    def _divide(self, count: int) -> None:
        """The next tick then updates every group, and so finds those that may fire unaided."""
        whole = self._all_parts
        parts, bounds = whole.parts[:count], layout.part_bounds(whole.groups, count)
        rows = np.arange(count + 1) * whole.pushed.parts // count
        parts["first"], parts["end"] = bounds[:-1], bounds[1:]
        parts["first_row"], parts["end_row"] = rows[:-1], rows[1:]
        parts["pulses"], parts["swept_at"] = whole.all_groups.size + 1, -1
        parts["overflowed"], parts["has_outgrown"] = self._netlist.size, False
        whole.awake[:] = 0
        self.arrays = whole._replace(
            parts=parts, board=whole.board if count > 1 else team.Team(0).board
        )

    def use_parts(self, count: int) -> None:
        """One core is quicker with all the groups in one part."""
        if count != self.arrays.parts.size:
            self._divide(count)

    def lead(self, run: Callable[[], int], memory: Memory, ticks: int) -> int:
        """Calls `run`, which does up to this many ticks, while other cores help if that gains."""
        clock, parts = memory.clock[0], self._team.parts
        work = ticks * self._work if self._work > parts * team.LEAST_PART else 0
        self.use_parts(parts if self._team.shares(work) else 1)
        arguments, before = (self.arrays, clock, memory.active, memory.value), clock["work"]
        is_shared = self.arrays.parts.size > 1
        done = self._team.run(run, partial(assist, *arguments), work) if is_shared else run()
        self._work = float(clock["work"] - before) / max(done, 1)
        return done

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
        catch_up_all(self.arrays, clock)
        v, rest = np.zeros(self._netlist.size, object), np.zeros(self._netlist.size)
        for form, cells, halves, rests in self._by_form():
            rest[cells] = rests
            if form == IN_PYTHON:
                v[cells] = [
                    _ratio(own.v, own.unit) for own in map(self._in_python.get, cells) if own
                ]
                continue
            v[cells] = pairs.join(np.column_stack(halves)) if form == WIDE else halves[0]
            cells = cells[self._netlist.is_exact[cells]]
            v[cells] = list(map(_ratio, map(int, v[cells]), self._unit[cells]))
        return {"v": v, "rest": rest}

    def tick_cost(self, slots: Array) -> float:
        """In rough nanoseconds on one core, while these slots are not 0."""
        groups, pushed, singles = self.arrays.groups, self.arrays.pushed, self.arrays.singles
        pulses = [
            int((starts[pushed.parts * (slots + 1)] - starts[pushed.parts * slots]).sum())
            if starts.size
            else 0
            for starts in pushed.starts
        ]
        settings = groups.settings[groups.settings_of]
        costs = _GROUP_COSTS[settings["form"]] * np.where(settings["is_simple"], 1, 3)
        # A group that leaks pays for the ticks that it missed, when a pulse reaches it again.
        share = np.where(
            settings["is_constant"], min(sum(pulses) / max(costs.size, 1), 1), any(pulses)
        )
        return float(
            np.dot(pulses, _PULSE_COSTS)
            + costs @ np.maximum(share, settings["is_restless"])
            + singles.fibers.size
            + np.where(singles.cells["is_in_python"], 5_000, 10).sum()
        )

    def watching(self, recorded: Array) -> layout.Potentials:
        """The arrays for a call of the kernel that records these signals and potentials."""
        columns = np.flatnonzero(recorded >= self._netlist.size)
        if not columns.size:
            return self.arrays
        cells = recorded[columns] - self._netlist.size
        units = np.where(self._form[cells] == WIDE, 1, self._unit[cells]).astype(np.int64)
        watched = np.column_stack([columns, self.arrays.position_of[cells], units])
        return self.arrays._replace(watched=watched)


def _ratio(count: int, unit: int) -> Number:
    return count if unit == 1 else Fraction(count, unit)
