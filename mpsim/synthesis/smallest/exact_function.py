"""Asks a SAT solver for a balanced net with a given number of cells."""

from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.proofs.logic.gates import FALSE, TRUE
from mpsim.proofs.logic.threshold import Threshold
from mpsim.synthesis.smallest.separation import Separation
from mpsim.synthesis.smallest.tables import FREE, Table
from mpsim.synthesis.smallest.unknowns import Search, Unknowns
from mpsim.synthesis.timing import Schedule, TimedCell


class Bounds(NamedTuple):
    cells: int
    weight: int
    lag: int | None
    unit: bool


def symmetric_inputs(table: Table) -> list[list[int]]:
    """Groups of axes of the table that can be swapped without changing it."""
    groups: list[list[int]] = []
    for axis in range(len(table.inputs)):
        same = (
            g for g in groups if np.array_equal(table.values, table.values.swapaxes(g[0], axis))
        )
        if group := next(same, None):
            group.append(axis)
        else:
            groups.append([axis])
    return groups


def find_net(
    table: Table, bounds: Bounds, groups: list[list[int]] | None = None
) -> Search[Schedule | None]:
    """A net within the bounds, or None if there is none. The table's inputs are nodes 1, 2, ...

    The inputs in each of `groups` get equal weights, which makes the search far smaller. The solver
    is told only the rows that its earlier nets got wrong.
    """
    groups = groups or [[axis] for axis in range(len(table.inputs))]
    rows, values = table.rows()
    question = _Question(groups, values.shape[1], bounds)
    while (yield from question.solve()):
        net = question.net()
        outputs = _signals(net, rows)[:, net.outputs]
        if not (wrong := np.flatnonzero(((outputs != values) & (values != FREE)).any(1))).size:
            return net
        # Rows with few ones come first, because their sums are short.
        row = wrong[rows[wrong].sum(axis=1).argmin()]
        question.require([int(rows[row, group].sum()) for group in groups], values[row].tolist())
    return None


def _signals(net: Schedule, rows: Array) -> Array:
    """A column for each node."""
    columns = [np.zeros(len(rows), int), *rows.T]
    for rule, _, vetoes in net.cells.values():
        total = sum((weight * columns[s] for s, weight in rule.weights.items()), columns[0])
        is_free = sum((columns[source] for source in vetoes), columns[0]) == 0
        columns.append(((total >= rule.threshold) & is_free).astype(int))
    return np.array(columns).T


def lightened(net: Schedule, table: Table, max_weight: int | None, deadline: float) -> Schedule:
    """The same cells, each with the least weights on the inputs and the cells before its time."""
    signals, cells = _signals(net, table.rows()[0]), dict(net.cells)
    for node, cell in net.cells.items():
        sources = [s for s in range(1, node) if s not in cells or cells[s].time < cell.time]
        separation = Separation(signals[:, sources], signals[:, node])
        found = separation.least_weights(max_weight and -max_weight, max_weight, deadline)
        if found and (found.total or node in net.outputs):  # a cell without fibers has no time
            terms = zip((2 * source for source in sources), found.weights, strict=True)
            cells[node] = TimedCell(Threshold.of(terms, found.threshold), cell.time)
    return net._replace(cells=cells)


class _Question(Unknowns):
    """The cells stand in the order of their times. Each may read the inputs and earlier cells."""

    def __init__(self, groups: list[list[int]], outputs: int, bounds: Bounds) -> None:
        super().__init__()
        self.groups, self.bounds = groups, bounds
        cells, weight, _, unit = bounds
        inputs = sum(map(len, groups))
        self.weights, self.vetoes, self.thresholds = [], [], []
        for cell in range(cells):
            sources = range(len(groups) + cell)
            self.weights.append([self.number(0 if unit else -weight, weight) for _ in sources])
            self.vetoes.append([self.logic.input() if unit else FALSE for _ in sources])
            reach = weight * (inputs + cell)
            self.thresholds.append(self.number(0 if unit else -reach, reach + 1))
        # `steps[k]` is true if the cell k + 1 is later than the cell k.
        self.steps = [self.logic.input() for _ in range(cells - 1)]
        self._add_timing()
        # The outputs' cells are the last ones, in the reverse order of their first use.
        self.shows = [
            {cell: self.logic.input() for cell in range(max(cells - 1 - k, 0), cells)}
            for k in range(outputs)
        ]
        for shows in self.shows:
            self.solver.add(*shows.values())
            for cell, is_shown in shows.items():
                self.solver.add(is_shown ^ 1, self.logic.any(self.steps[cell:]) ^ 1)
        # A hidden cell could hold its opposite, so let it be 0 when all its sources are.
        for cell in range(0 if unit else cells - 1):
            is_shown = self.logic.any(shows.get(cell, FALSE) for shows in self.shows)
            self.solver.add(is_shown, self.sums.at_least(self.thresholds[cell], 1))

    def _apart(self, steps: list[int], least: int, most: int) -> int:
        terms = [(step, 1) for step in steps]
        enough, too_many = (self.sums.at_least(terms, count) for count in (least, most + 1))
        return self.logic.and_(enough, too_many ^ 1)

    def _add_timing(self) -> None:
        (cells, _, lag, unit), add, first = self.bounds, self.solver.add, len(self.groups)
        self.solver.define(self.steps)
        if lag is not None:
            add(self._apart(self.steps, 0, lag - 1))
        is_on_time = TRUE if lag is None else self._apart(self.steps, lag - 1, lag - 1)
        has_fibers = [FALSE] * cells
        for cell in range(cells):
            for source, weight in enumerate(self.weights[cell]):
                excites, vetoes = self.is_used(weight), self.vetoes[cell][source]
                add(excites ^ 1, vetoes ^ 1)
                if source >= first:
                    fits = self._apart(self.steps[source - first : cell], 1, 1 if unit else cells)
                    fits = self.logic.and_(fits, has_fibers[source - first])
                elif unit:
                    fits = self.logic.and_(self._apart(self.steps[:cell], 0, 0), is_on_time)
                else:
                    fits = TRUE
                add((reads := self.logic.or_(excites, vetoes)) ^ 1, fits)
                has_fibers[cell] = self.logic.or_(has_fibers[cell], reads)

    def require(self, counts: list[int], values: list[int]) -> None:
        """Adds a row, given as the number of ones in each group of inputs."""
        logic = self.logic
        sources = [(TRUE if count else FALSE, count) for count in counts]
        for weights, vetoes, threshold in zip(
            self.weights, self.vetoes, self.thresholds, strict=True
        ):
            terms = (self.times(w, *source) for w, source in zip(weights, sources, strict=True))
            stops = (logic.and_(v, source) for v, (source, _) in zip(vetoes, sources, strict=True))
            sources.append((logic.and_(self.fires(terms, threshold), logic.any(stops) ^ 1), 1))
        for shows, value in zip(self.shows, values, strict=True):
            for cell, is_shown in shows.items() if value != FREE else ():
                self.solver.add(is_shown ^ 1, sources[len(counts) + cell][0] ^ 1 ^ value)

    def net(self) -> Schedule:
        is_true, first = self.solver.value, sum(map(len, self.groups)) + 1
        nodes = [[axis + 1 for axis in group] for group in self.groups]
        cells = {}
        for cell, threshold in enumerate(self.thresholds):
            weights = zip(nodes, map(self.value, self.weights[cell]), strict=True)
            terms = [(2 * node, weight) for group, weight in weights for node in group]
            stops = zip(nodes, self.vetoes[cell], strict=True)
            vetoes = tuple(node for group, veto in stops if is_true(veto) for node in group)
            time = 1 + sum(map(is_true, self.steps[:cell]))
            cells[first + cell] = TimedCell(
                Threshold.of(terms, self.value(threshold)), time, vetoes
            )
            nodes.append([first + cell])
        outputs = [first + next(k for k in shows if is_true(shows[k])) for shows in self.shows]
        return Schedule(cells, outputs, self.bounds.lag or time)
