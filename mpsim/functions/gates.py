"""The gate graph of a function: AND gates and negations, with the sums that they came from."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import reduce

from mpsim import limits
from mpsim.proofs.logic.gates import FALSE, TRUE, Logic
from mpsim.proofs.logic.sums import Sums
from mpsim.proofs.logic.threshold import Terms, Threshold


class Gates(Logic):
    """Logic without latches, which remembers the nodes that were built as weighted sums.

    The AND gates alone define the function, and the compiler's proof reads only them. `thresholds`
    lets the compiler make one cell of a sum that took many gates, and `verify` one node.
    """

    def __init__(self) -> None:
        super().__init__()
        self.thresholds: dict[int, Threshold] = {}  # by node; each reads only earlier nodes
        self._sums = Sums(self)

    def _node(self, gate: tuple[int, int] | None = None) -> int:
        limits.FUNCTION_GATES.check(len(self.gates))
        return super()._node(gate)

    def _remember(self, literal: int, rule: Threshold) -> int:
        if self.gates[literal >> 1] and all(node < literal >> 1 for node in rule.weights):
            self.thresholds[literal >> 1] = rule.negated() if literal & 1 else rule
        return literal

    def copy_into(self, logic: Logic, inputs: Iterable[int], outputs: list[int]) -> list[int]:
        """Copies the graph into `logic`, with one node for each sum. Returns the new `outputs`."""
        new = {0: FALSE} | {x >> 1: given for x, given in zip(self.inputs, inputs, strict=True)}

        def moved(literal: int) -> int:
            return new[literal >> 1] ^ literal & 1

        for node, gate in enumerate(self.gates):
            if rule := self.thresholds.get(node):
                new[node] = logic.at_least([(moved(x), w) for x, w in rule.terms()], rule.threshold)
            elif gate:
                new[node] = logic.and_(*map(moved, gate))
        return list(map(moved, outputs))

    def all(self, literals: Iterable[int]) -> int:
        distinct = dict.fromkeys(literals, 1)
        result = super().all(distinct)
        if len(distinct) > 2 and result >> 1 not in self.thresholds:
            self._remember(result, Threshold.of(distinct.items(), len(distinct)))
        return result

    def choose(self, condition: int, if_true: int, if_false: int) -> int:
        if if_true == if_false:
            return if_true
        return self.or_(self.and_(condition, if_true), self.and_(condition ^ 1, if_false))

    def parity(self, literals: Iterable[int]) -> int:
        """Whether an odd number of the literals are true."""
        return reduce(self.xor, literals, FALSE)

    def at_least(self, terms: Terms, threshold: int) -> int:
        """Whether the weights of the true literals reach `threshold`. Weights may be negative."""
        rule = Threshold.of(terms, threshold)
        return self._remember(rule.encode(self._sums), rule)

    def equals(self, terms: Terms, total: int) -> int:
        """Whether the weights of the true literals add up to exactly `total`."""
        terms = list(terms)
        return self.and_(self.at_least(terms, total), self.at_least(terms, total + 1) ^ 1)

    def sum_bits(self, terms: Terms, width: int) -> list[int]:
        """The lowest `width` bits of a weighted sum in two's complement, the lowest first.

        A constant is the weight of `TRUE`.
        """
        weights, minus_constant = Threshold.of(terms, 0).positive()
        weights[TRUE] = -minus_constant
        columns: defaultdict[int, list[int]] = defaultdict(list)
        for literal, weight in weights.items():
            weight %= 1 << width
            for place in range(weight.bit_length()):
                if weight >> place & 1:
                    columns[place].append(literal)
        bits = []
        for place in range(width):
            lowest, *carries = self._count(columns[place])
            bits.append(lowest)
            for higher, carry in enumerate(carries, place + 1):
                columns[higher] += [carry] * (carry != FALSE)
        return bits

    def _count(self, literals: list[int]) -> list[int]:
        """How many are true, in binary. Each bit is one cell that also reads the higher bits."""
        rest, bits = list(Counter(literals).items()), []
        for place in reversed(range(len(literals).bit_length())):
            bits.append(self.at_least(rest, 1 << place))
            rest.append((bits[-1], -(1 << place)))
        return bits[::-1] or [FALSE]
