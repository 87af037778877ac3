"""A threshold rule on the nodes of a graph of gates."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

Terms = Iterable[tuple[int, int]]  # pairs of a literal and its weight


class Encoder(Protocol):
    def at_least(self, terms: Terms, need: int, /) -> int: ...


class Threshold(NamedTuple):
    """True when the weights of the true nodes add up to `threshold` or more."""

    weights: dict[int, int]  # by node, and never 0
    threshold: int

    @classmethod
    def of(cls, terms: Terms, threshold: int) -> "Threshold":
        """From literals, which may be negated, constant or repeated."""
        weights: dict[int, int] = {}
        for literal, weight in terms:
            if literal & 1:  # w (not x) is w - w x
                threshold, weight = threshold - weight, -weight
            weights[literal >> 1] = weights.get(literal >> 1, 0) + weight
        return cls({node: w for node, w in weights.items() if node and w}, threshold)

    def negated(self) -> "Threshold":
        return Threshold({node: -w for node, w in self.weights.items()}, 1 - self.threshold)

    def terms(self) -> list[tuple[int, int]]:
        return [(2 * node, weight) for node, weight in self.weights.items()]

    def positive(self) -> tuple[dict[int, int], int]:
        """The same rule with a positive weight for each literal, and its threshold."""
        weights = {2 * node + (w < 0): abs(w) for node, w in self.weights.items()}
        return weights, self.threshold - sum(w for w in self.weights.values() if w < 0)

    def encode(self, sums: Encoder) -> int:
        """The rule as gates. Its opposite gives the same gates, which spares a proof the work."""
        if self.weights and self.weights[min(self.weights)] < 0:
            return self.negated().encode(sums) ^ 1
        return sums.at_least(self.terms(), self.threshold)

    @property
    def largest_weight(self) -> int:
        return max(map(abs, self.weights.values()), default=0)


class Sum(NamedTuple):
    """A threshold rule in a normal form, so that equal cells are easy to find."""

    terms: tuple[tuple[int, int], ...]  # literals in order, each with a positive weight
    need: int

    @classmethod
    def of(cls, weights: dict[int, int], need: int) -> "Sum":
        """From the positive form of a rule that is not constant. Weights are made smaller."""
        weights, need = _in_lowest_terms(weights, need)
        weights = {literal: min(weight, need) for literal, weight in weights.items()}
        # A literal with a larger weight than this must be true in any case.
        most = sum(weights.values()) - need + 1
        need -= sum(weight - most for weight in weights.values() if weight > most)
        weights, need = _in_lowest_terms({x: min(w, most) for x, w in weights.items()}, need)
        return cls(tuple(sorted(weights.items())), need)

    def renamed(self, new: Sequence[int] | dict[int, int]) -> list[tuple[int, int]]:
        """The terms, with `new[literal]` in place of each literal."""
        return [(new[literal], weight) for literal, weight in self.terms]

    def evaluate(self, true: Sequence[int]) -> tuple[int, int]:
        """The lanes in which the rule is true, and false, given those of each literal."""
        opposites = [(true[literal ^ 1], weight) for literal, weight in self.terms]
        too_many = sum(weight for _, weight in opposites) - self.need + 1
        return reaches(self.renamed(true), self.need), reaches(opposites, too_many)


def _in_lowest_terms(weights: dict[int, int], need: int) -> tuple[dict[int, int], int]:
    unit = math.gcd(*weights.values())
    return {literal: weight // unit for literal, weight in weights.items()}, -(-need // unit)


def reaches(terms: Terms, need: int) -> int:
    """The lanes in which a sum reaches `need`, which is above 0. A term is lanes and a weight."""
    columns, enough = defaultdict[int, list[int]](list), 0
    for lanes, weight in terms:
        if weight >= need:
            enough |= lanes
        elif lanes:
            while weight:
                columns[weight & -weight].append(lanes)
                weight &= weight - 1
    reached, place = -1, 1  # whether the sum's bits so far reach those of `need`
    while columns or place <= need:
        column = columns.pop(place, None) or [0]
        while len(column) > 1:
            a, b, c = column.pop(), column.pop(), column.pop() if column else 0
            column.append((half := a ^ b) ^ c)
            if carry := a & b | half & c:
                columns[2 * place].append(carry)
        reached = reached & column[0] if need & place else reached | column[0]
        place *= 2
    return reached | enough
