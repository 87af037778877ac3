"""Linear inequalities on bits. A solver in floats suggests, and whole numbers decide.

Any sum of the inequalities, each multiplied by a number that is not negative, is true too. The
solver only suggests those numbers (its dual values). They are rounded, and the sum is then worked
out exactly. So a rounding error can make a bound weaker, but it cannot make it wrong.
"""

from collections.abc import Sequence
from typing import NamedTuple

import highspy
import numpy as np

from mpsim.circuit.exact import Array
from mpsim.proofs.logic.gates import Model
from mpsim.proofs.logic.threshold import Threshold

_PRECISION = 2**48  # dual values are rounded to multiples of 1 / _PRECISION
_TOLERANCE = 1e-9
_MOST_SECONDS = 2.0  # for one linear program


class Row(NamedTuple):
    """The inequality `weights @ x[columns] >= least`, in Python's whole numbers."""

    columns: Array
    weights: Array
    least: int

    @property
    def scale(self) -> int:
        """The row is divided by this number before it is rounded to floats."""
        return max(1, abs(self.least) // len(self.weights), abs(self.weights).max())


class Cell(NamedTuple):
    """A node that is 1 exactly when `weights @ x[columns] >= threshold`."""

    node: int
    columns: Array
    weights: Array
    threshold: int

    @classmethod
    def of(cls, model: Model, node: int) -> "Cell":
        gate = [(literal, 1) for literal in model.sources(node)], 2
        weights, threshold = Threshold.of(*model.sums.get(node, gate))
        columns = np.array(list(weights), np.intp)
        return cls(node, columns, np.array(list(weights.values()), object), threshold)

    @property
    def bounds(self) -> tuple[int, int]:
        return self.weights[self.weights < 0].sum(), self.weights[self.weights > 0].sum()

    def row(self, fires: bool) -> Row:
        """The row for a cell whose value is known."""
        if fires:
            return Row(self.columns, self.weights, self.threshold)
        return Row(self.columns, -self.weights, 1 - self.threshold)

    def rows(self, least: int, most: int) -> tuple[Row, Row]:
        """The rows for a cell that is 0, and for one that is 1, given the bounds of its sum."""
        columns, below = np.append(self.columns, self.node), self.threshold - 1
        return (
            Row(columns, np.array([*-self.weights, most - below], object), -below),
            Row(columns, np.array([*self.weights, least - self.threshold], object), least),
        )


class Box(NamedTuple):
    """The least and the greatest value that each bit may still have."""

    lower: Array
    upper: Array

    def copy(self) -> "Box":
        return Box(self.lower.copy(), self.upper.copy())

    def fixing(self, column: int, value: int) -> "Box":
        box = self.copy()
        box.lower[column] = box.upper[column] = value
        return box

    def least(self, weights: Array) -> int:
        """The least value of `weights @ x`."""
        return int(weights[np.where(weights > 0, self.lower, self.upper)].sum())


class Propagator:
    """Fixes each bit that has only one value with which some row can hold."""

    def __init__(self, rows: Sequence[Row]) -> None:
        fits = max(abs(row.weights).sum() + abs(row.least) for row in rows) < 2**62
        kind, lengths = np.int64 if fits else object, [len(row.columns) for row in rows]
        self._columns = np.concatenate([row.columns for row in rows])
        self._weights = np.concatenate([row.weights for row in rows]).astype(kind)
        self._least = np.array([row.least for row in rows], kind)
        self._lengths, self._starts = lengths, np.cumsum([0, *lengths[:-1]])
        self._sizes, self._is_positive = abs(self._weights), self._weights > 0

    def narrow(self, box: Box) -> bool:
        """Narrows the box in place. Returns False if it holds no solution."""
        while True:
            lower, upper = box.lower[self._columns], box.upper[self._columns]
            best = self._weights * np.where(self._is_positive, upper, lower)
            spare = np.add.reduceat(best, self._starts) - self._least
            if (spare < 0).any():
                return False
            is_forced = (lower != upper) & (self._sizes > spare.repeat(self._lengths))
            if not is_forced.any():
                return True
            # If two rows force opposite values, one of them fails in the next round.
            columns = self._columns[is_forced]
            box.upper[columns] = self._is_positive[is_forced]
            box.lower[columns] = box.upper[columns]


class Relaxation:
    """The rows, with fractions allowed in place of bits.

    One more column, the shortfall, is added to every row. So the program always has a solution.
    """

    def __init__(self, size: int) -> None:
        self._size, self._columns = size, np.arange(size + 1, dtype=np.int32)
        self._rows: list[tuple[Row, int]] = []
        self._solver = solver = highspy.Highs()
        solver.setOptionValue("output_flag", False)
        solver.setOptionValue("presolve", "off")
        solver.addVars(size + 1, np.zeros(size + 1), np.ones(size + 1))

    def add(self, row: Row) -> None:
        self._rows.append((row, scale := row.scale))
        columns = np.append(row.columns, self._size).astype(np.int32)
        weights = np.append(row.weights / scale, 1).astype(float)
        self._solver.addRow(row.least / scale, np.inf, len(columns), columns, weights)

    def _solve(self, box: Box, costs: Array, most_shortfall: float) -> tuple[Array, Array]:
        """Returns the values of the columns and the dual values of the rows."""
        solver, count = self._solver, self._size + 1
        bounds = np.append(box.lower, 0.0), np.append(box.upper, most_shortfall)
        solver.changeColsBounds(count, self._columns, *bounds)
        solver.changeColsCost(count, self._columns, costs)
        solver.setOptionValue("time_limit", solver.getRunTime() + _MOST_SECONDS)
        solver.run()
        found = solver.getSolution()
        values = found.col_value if found.value_valid else np.zeros(count)
        duals = found.row_dual if found.dual_valid else ()
        return np.nan_to_num(values), np.nan_to_num(duals, posinf=0)

    def _combined(self, duals: Array, scale: int) -> tuple[Array, int, int]:
        """The rows, added up with the dual values as factors, and all multiplied by `scale`.

        Returns the weights, their least sum, and a common denominator of both.
        """
        used = [(*self._rows[k], min(duals[k], 1e30)) for k in np.flatnonzero(duals > _TOLERANCE)]
        largest = max((own for _, own, _ in used), default=1)
        weights, least = np.zeros(self._size, object), 0
        for row, own, dual in used:
            factor = int(dual * _PRECISION) * scale * largest // own
            weights[row.columns] += factor * row.weights
            least += factor * row.least
        return weights, least, largest * _PRECISION

    def point(self, box: Box) -> Array | None:
        """Values that seem to satisfy the rows. None only if it is proved that none do."""
        values, duals = self._solve(box, np.append(np.zeros(self._size), 1.0), np.inf)
        if values[-1] > _TOLERANCE:
            weights, least, _ = self._combined(duals, 1)
            if -box.least(-weights) < least:
                return None
        return values[:-1]

    def farthest(self, direction: Array, box: Box) -> Array:
        """Values that seem to satisfy the rows, and lie as far as they can in that direction."""
        return self._solve(box, np.append(-direction, 0), 0)[0][:-1]

    def least(self, columns: Array, weights: Array, box: Box) -> int:
        """A proved lower bound on `weights @ x[columns]`, for the bits that satisfy the rows."""
        wanted, scale = np.zeros(self._size, object), abs(weights).max()
        wanted[columns] = weights
        _, duals = self._solve(box, np.append(wanted / scale, 0).astype(float), 0)
        combined, least, denominator = self._combined(duals, scale)
        least += box.least(wanted * denominator - combined)
        return max(-(-least // denominator), box.least(wanted))
