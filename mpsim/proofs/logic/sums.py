"""Gates that tell whether a weighted sum of literals reaches a threshold, exactly at any size."""

import math
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from itertools import accumulate

from mpsim.proofs.logic.gates import FALSE, TRUE, Logic, Model
from mpsim.proofs.logic.threshold import Sum

Group = tuple[int, tuple[int, ...]]  # a weight, and the literals that have it

_LARGEST_UNARY = 100  # gates, in a counter that tallies one literal at a time
_WIDEST_FOR_SAT = 16  # terms; a SAT solver copes with the adders of a sum up to this width


class Sums:
    def __init__(self, logic: Logic) -> None:
        self.logic = logic
        self._tallies: dict[tuple[tuple[int, ...], int], int] = {}
        self._totals: dict[tuple[Group, ...], list[int]] = {}

    def at_least(self, terms: Iterable[tuple[int, int]], need: int) -> int:
        """A literal for "the sum reaches `need`". Each term is a literal and its weight."""
        weights: Counter[int] = Counter()
        for literal, weight in terms:  # w (not x) is w - w x
            weights[literal & ~1] += -weight if literal & 1 else weight
            need -= weight * (literal & 1)
        weights.pop(FALSE, None)
        need -= sum(weight for weight in weights.values() if weight < 0)
        if need <= 0:
            return TRUE
        by_weight = defaultdict(list)
        for literal, weight in sorted(weights.items()):
            if weight:
                # Latches are counted separately, so that other cells can share the counter.
                key = min(abs(weight), need), literal not in self.logic.init
                by_weight[key].append(literal ^ (weight < 0))
        unit = math.gcd(*(weight for weight, _ in by_weight)) or 1
        heaviest_first = sorted(by_weight, reverse=True)
        groups = tuple((key[0] // unit, tuple(by_weight[key])) for key in heaviest_first)
        need = -(-need // unit)
        found = self._by_cases(groups, need)
        return self._reaches(self._total(groups), need) if found is None else found

    def binary(self, terms: Iterable[tuple[int, int]], width: int) -> list[int]:
        """The lowest `width` bits of a sum, lowest first. A negative sum is in two's complement."""
        constant, groups = 0, []
        for literal, weight in terms:
            if literal == TRUE or (weight < 0 and literal != FALSE):  # w x is w - w (not x)
                constant, literal, weight = constant + weight, literal ^ 1, -weight
            if literal != FALSE:
                groups.append((weight % 2**width, (literal,)))
        bits = self._total((*groups, (constant % 2**width, (TRUE,))))
        return [*bits, *[FALSE] * width][:width]

    def _by_cases(self, groups: tuple[Group, ...], need: int) -> int | None:
        """Splits into cases by how many literals of each group are true, largest weight first.

        A SAT solver handles this much better than adders. Returns None if there are too many cases.
        """
        if (levels := _cases(groups, need)) is None:
            return None
        logic, below = self.logic, dict[int, int]()
        for (weight, some), cases in zip(reversed(groups), reversed(levels), strict=True):
            below = {
                n: logic.any(
                    logic.and_(self._tally(some, k), below.get(n - k * weight, TRUE))
                    for k in counts
                )
                for n, counts in cases.items()
            }
        return below.get(need, FALSE)

    def _tally(self, literals: tuple[int, ...], need: int) -> int:
        """A literal for "at least `need` of these literals are true"."""
        if (literals, need) not in self._tallies:
            logic, spare = self.logic, len(literals) - need
            if _is_long_count(len(literals), need):
                found = self._reaches(self._total(((1, literals),)), need)
            else:
                reached = [TRUE] + [FALSE] * need
                for seen, literal in enumerate(literals, 1):
                    for k in range(min(seen, need), max(seen - spare - 1, 0), -1):
                        reached[k] = logic.or_(reached[k], logic.and_(reached[k - 1], literal))
                found = reached[need]
            self._tallies[literals, need] = found
        return self._tallies[literals, need]

    def _total(self, groups: tuple[Group, ...]) -> list[int]:
        """The sum's bits, lowest first, from full adders."""
        if groups not in self._totals:
            logic, columns = self.logic, defaultdict[int, deque[int]](deque)
            for weight, literals in groups:
                for place in range(weight.bit_length()):
                    if weight >> place & 1:
                        columns[place] += literals
            bits: list[int] = []
            while columns:
                column = columns.pop(len(bits), deque([FALSE]))
                while len(column) > 1:
                    a, b = column.popleft(), column.popleft()
                    c = column.popleft() if column else FALSE
                    half = logic.xor(a, b)
                    column.append(logic.xor(half, c))
                    columns[len(bits) + 1].append(logic.or_(logic.and_(a, b), logic.and_(half, c)))
                bits.append(column[0])
            self._totals[groups] = bits
        return self._totals[groups]

    def _reaches(self, bits: list[int], need: int) -> int:
        result = TRUE
        for place, bit in enumerate(bits):
            result = (self.logic.and_ if need >> place & 1 else self.logic.or_)(bit, result)
        return FALSE if need >> len(bits) else result


class WholeSums(Sums):
    """Keeps each sum as a single node, so that a proof method can reason about its weights."""

    def at_least(self, terms: Iterable[tuple[int, int]], need: int) -> int:
        return self.logic.at_least(terms, need)


class _TimedSums(Sums):
    def __init__(self, logic: Logic, deadline: float) -> None:
        super().__init__(logic)
        self._deadline = deadline

    def at_least(self, terms: Iterable[tuple[int, int]], need: int) -> int:
        if time.monotonic() > self._deadline:
            raise TimeoutError
        return super().at_least(terms, need)


def expanded(model: Model, deadline: float = math.inf) -> Model:
    """The same model with AND gates in place of its sums. Raises `TimeoutError` at the deadline."""
    if not model.sums:
        return model
    logic = Logic()
    inputs = [logic.input() for _ in range(model.inputs)]
    latches = [logic.latch(value) for value in model.init]
    new = model.copy_into(logic, inputs, latches, _TimedSums(logic, deadline))
    logic.next = {latch: new[x] for latch, x in zip(latches, model.next, strict=True)}
    return logic.model([new[literal] for literal in model.outputs])


def is_wide(rule: Sum) -> bool:
    """Whether a sum has many terms and needs adders. A SAT solver is slow on such a sum."""
    if len(rule.terms) <= _WIDEST_FOR_SAT:
        return False
    by_weight = defaultdict(list)
    for literal, weight in rule.terms:
        by_weight[weight].append(literal)
    groups = tuple((weight, tuple(by_weight[weight])) for weight in sorted(by_weight, reverse=True))
    levels = _cases(groups, rule.need)
    return levels is None or any(
        _is_long_count(len(some), k)
        for (_, some), cases in zip(groups, levels, strict=True)
        if len(some) > _WIDEST_FOR_SAT
        for counts in cases.values()
        for k in counts
    )


def _is_long_count(literals: int, need: int) -> bool:
    return 1 < need < literals and need * (literals - need) > _LARGEST_UNARY


def _cases(groups: tuple[Group, ...], need: int) -> list[dict[int, range]] | None:
    """For each group, and each amount still needed, the counts of true literals that matter."""
    left = list(accumulate((w * len(some) for w, some in reversed(groups)), initial=0))[::-1]
    budget = 200 + 10 * sum(weight.bit_count() * len(some) for weight, some in groups)
    levels: list[dict[int, range]] = []
    needs = {need} if need <= left[0] else set()
    for (weight, some), rest in zip(groups, left[1:], strict=True):
        cases = {
            n: range(max(0, -((rest - n) // weight)), min(len(some), -(-n // weight)) + 1)
            for n in needs
        }
        if (budget := budget - sum(map(len, cases.values()))) < 0:
            return None
        levels.append(cases)
        remainders = (n - k * weight for n, counts in cases.items() for k in counts)
        needs = {n for n in remainders if n > 0}
    return levels
