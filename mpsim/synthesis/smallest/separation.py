"""Whole weights that separate true rows from false rows.

A linear program in floats proposes the weights, and also the bounds that end the search for lighter
ones. Both are checked in whole numbers.
"""

import math
import time
from typing import Any, NamedTuple

import numpy as np

from mpsim.circuit.exact import Array

_NEW_ROWS = 48  # a program starts with a few rows, and gains those that its solution gets wrong
_PENALTY = 10**6
_SCALE = 2**40
_TOLERANCE = 1e-6


class Weights(NamedTuple):
    weights: list[int]
    threshold: int

    @property
    def total(self) -> int:
        return sum(map(abs, self.weights))


def sufficient_weight(sources: int) -> int:
    """No threshold function of this many inputs needs a larger weight (Muroga's bound)."""
    return math.isqrt((sources + 1) ** (sources + 1)) >> sources


class Separation:
    """Rows of 0 and 1, each true or false.

    The program's variables are the positive and the negative part of each weight, and the
    threshold. A last one lets every row miss by that amount, so that there is always a solution.
    """

    def __init__(self, rows: Array, is_true: Array) -> None:
        self.rows, self.is_true = rows, is_true.astype(bool)
        self.width = rows.shape[1]
        signs = np.where(self.is_true, 1, -1)[:, None]
        self._matrix = signs * np.hstack([rows, -rows, np.full((len(rows), 1), -1)])
        self._needs = 1 - self.is_true.astype(int)
        self._used = np.arange(0, len(rows), len(rows) // _NEW_ROWS + 1)

    def checked(self, weights: Array) -> Weights | None:
        """These whole weights with a threshold, if they get every row right."""
        sums = self.rows @ weights
        if not self.is_true.any():
            return Weights(weights.tolist(), int(sums.max(initial=0)) + 1)
        threshold = int(sums[self.is_true].min())
        is_right = (sums[~self.is_true] < threshold).all()
        return Weights(weights.tolist(), threshold) if is_right else None

    def _solve(self, cost: int, bounds: list[tuple[Any, Any]]) -> tuple[Array, Array]:
        """The weights of a solution, and the multipliers of the rows in use."""
        from scipy.optimize import linprog

        costs = [cost] * 2 * self.width + [0, _PENALTY if cost else 1]
        while True:
            matrix = np.hstack([self._matrix[self._used], np.ones((len(self._used), 1))])
            found = linprog(costs, -matrix, -self._needs[self._used], bounds=[*bounds, (0, None)])
            if found.x is None:
                return np.zeros(self.width), np.zeros(len(self._used))
            slack = self._matrix @ found.x[:-1] + found.x[-1] - self._needs
            slack[self._used] = 0
            worst = np.argsort(slack, kind="stable")[:_NEW_ROWS]
            if slack[worst[0]] > -_TOLERANCE:
                weights = found.x[: self.width] - found.x[self.width : 2 * self.width]
                return weights, -found.ineqlin.marginals
            self._used = np.append(self._used, worst[slack[worst] < 0])

    def _unbounded(self) -> list[tuple[Any, Any]]:
        return [(0, None)] * 2 * self.width + [(None, None)]

    def any_weights(self) -> Weights | None:
        """Some weights that are right, and usually small. None if there seem to be none."""
        if constant := self.checked(np.zeros(self.width, int)):
            return constant
        # The first program is the quicker way to find small weights, and the second the safer way
        # to find very large ones.
        for cost in (1, 0):
            weights, _ = self._solve(cost, self._unbounded())
            for factor in range(1, 2 * self.width + 2):
                if found := self.checked(np.rint(weights * factor).astype(int)):
                    return found
        return None

    def obstacle(self) -> dict[int, float]:
        """If no weights exist, shares of some rows that balance the true against the false ones."""
        _, shares = self._solve(0, self._unbounded())
        return {int(k): s for k, s in zip(self._used, shares, strict=True) if s > _TOLERANCE**2}

    def least_weights(
        self, lowest: int | None = None, highest: int | None = None, deadline: float = math.inf
    ) -> Weights | None:
        """The weights of least total size in this range, by branch and bound.

        At the deadline, it returns the best ones so far.
        """
        if (first := self.any_weights()) is None or first.total == 0:
            return first
        largest = max(first.total, abs(lowest or 0), highest or 0)
        low, high = -largest if lowest is None else lowest, largest if highest is None else highest
        best = first if low <= min(first.weights) and max(first.weights) <= high else None
        low, high = (max(low, -first.total), min(high, first.total)) if best else (low, high)
        boxes = [[(low, high)] * self.width]
        while boxes and time.monotonic() < deadline:
            box = boxes.pop()
            weights, bound = self._relaxed(box)
            whole = np.rint(weights).astype(int).clip(*np.transpose(box))
            if (found := self.checked(whole)) and not (best and best.total <= found.total):
                best = found
            most = best.total - 1 if best else self.width * max(-low, high)
            if bound <= most and (open_ := [k for k, (a, b) in enumerate(box) if a < b]):
                k = max(open_, key=lambda k: abs(weights[k] - whole[k]))
                a, b = box[k]
                cut = min(max(math.floor(weights[k]), a), b - 1)
                halves = [(a, cut), (cut + 1, b)][:: 1 if whole[k] > cut else -1]
                boxes += [[*box[:k], half, *box[k + 1 :]] for half in halves]
        return best

    def _relaxed(self, box: list[tuple[int, int]]) -> tuple[Array, int]:
        """Fractional weights in the box, and a proved lower bound on the total of whole ones.

        Any multipliers that are not negative give a bound, so their rounding errors do no harm.
        """
        reach = sum(max(-a, b) for a, b in box) + 1
        bounds = [(max(a, 0), max(b, 0)) for a, b in box]
        bounds += [(max(-b, 0), max(-a, 0)) for a, b in box] + [(-reach, reach)]
        weights, shares = self._solve(1, bounds)
        rows = self._used[shares > 0]
        multipliers = np.array([int(share * _SCALE) for share in shares[shares > 0]], object)
        costs = np.array([_SCALE] * 2 * self.width + [0], object)
        costs -= multipliers @ self._matrix[rows].astype(object)
        bound = multipliers @ self._needs[rows].astype(object)
        bound += sum(min(cost * a, cost * b) for cost, (a, b) in zip(costs, bounds, strict=True))
        return weights, -(-bound // _SCALE)
