"""A threshold rule on the nodes of a graph of gates."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

Terms = Iterable[tuple[int, int]]  # pairs of a literal and its weight


class Encoder(Protocol):
    def at_least(self, terms: Terms, need: int) -> int: ...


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
