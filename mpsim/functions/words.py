"""Whole numbers that depend on the inputs: their sums, bits, comparisons and choices.

A threshold cell adds for free. So a number stays a weighted sum of literals for as long as it can,
and gets bits only when an operator or an output needs them.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mpsim import limits
from mpsim.functions import adders
from mpsim.functions.function import Form
from mpsim.functions.gates import Gates
from mpsim.proofs.logic.gates import FALSE, TRUE
from mpsim.proofs.logic.threshold import Terms, Threshold

_BLOCK = 32  # places of carry lookahead, so that weights fit in a machine word
MOST_FLAT_CELLS = 64  # for one carry or quotient, with a cell for each of its values
_MOST_CASES = 32  # of nested choices that become one choice
_FEW_BITS = 4


@dataclass(eq=False)
class Word:
    """A number from `low` to `high`. At least one of its three descriptions is known.

    Attributes:
        terms: the number as a weighted sum. A constant is the weight of `TRUE`.
        bits: its two's complement, lowest first. The last bit is the sign.
        cases: values that it can take, each with the literals that are all true when it does.
    """

    low: int
    high: int
    terms: list[tuple[int, int]] | None = None
    bits: list[int] | None = None
    cases: "list[Case] | None" = None


Number = int | Word
Case = tuple[tuple[int, ...], Number]


def bounds(number: Number) -> tuple[int, int]:
    return (number.low, number.high) if isinstance(number, Word) else (number, number)


def is_bit(number: Number) -> bool:
    low, high = bounds(number)
    return low >= 0 and high <= 1


def width_of(number: Number) -> int:
    """How many bits it needs, with the sign."""
    return 1 + max((~end if end < 0 else end).bit_length() for end in bounds(number))


def binary_terms(bits: Sequence[int]) -> list[tuple[int, int]]:
    """The weighted sum for the bits of a two's complement."""
    *digits, sign = bits
    return [*((literal, 1 << k) for k, literal in enumerate(digits)), (sign, -1 << len(digits))]


class Words:
    """Builds numbers in a graph of gates."""

    def __init__(self, gates: Gates, form: Form) -> None:
        self.gates, self.form = gates, form
        self._work = 0
        self._alternatives: dict[
            int, list[int]
        ] = {}  # the literals of which a chosen bit is the OR

    def spend(self, work: int) -> None:
        self._work += work
        limits.WORD_WORK.check(self._work)

    # Making numbers

    def linear(self, terms: Terms, known: tuple[int, int] | None = None) -> Number:
        """A weighted sum. `known` gives bounds that the caller knows for it."""
        rule = Threshold.of(terms := list(terms), 0)
        self.spend(len(terms))
        low = -rule.positive()[1]
        high = low + sum(map(abs, rule.weights.values()))
        if known:
            low, high = max(low, known[0]), min(high, known[1])
        if low >= high:
            return low
        word = Word(low, high, [*rule.terms(), (TRUE, -rule.threshold)])
        limits.WORD_BITS.check(width_of(word) - 1)
        return word

    def from_bits(self, bits: Sequence[int], known: tuple[int, int] | None = None) -> Number:
        limits.WORD_BITS.check(len(bits) - 2)
        if isinstance(number := self.linear(binary_terms(bits), known), Word):
            number.bits = [*bits[: width_of(number) - 1], bits[-1] if number.low < 0 else FALSE]
        return number

    def from_literal(self, literal: int) -> Number:
        return self.from_bits([literal, FALSE])

    def total(self, scaled: Iterable[tuple[Number, int]]) -> Number:
        """The sum of some numbers, each multiplied by a constant."""
        terms: list[tuple[int, int]] = []
        low = high = 0
        for number, factor in scaled:
            terms += [(literal, weight * factor) for literal, weight in self.terms(number)]
            ends = sorted(end * factor for end in bounds(number))
            low, high = low + ends[0], high + ends[1]
        return self.linear(terms, (low, high))

    def choose(self, condition: int, if_true: Number, if_false: Number) -> Number:
        if condition in (TRUE, FALSE):
            return if_true if condition == TRUE else if_false
        pair = if_true, if_false
        is_nested = any(isinstance(each, Word) and each.terms is None for each in pair)
        if not is_nested and isinstance(step := self.total([(if_true, 1), (if_false, -1)]), int):
            return self.total([(if_false, 1), (self.from_literal(condition), step)])
        if is_bit(if_true) and is_bit(if_false) and not is_nested:
            return self.from_literal(self.choose_bit(condition, *map(self.is_true, pair)))
        return self.one_of([((condition,), if_true), ((condition ^ 1,), if_false)])

    def choose_bit(self, condition: int, if_true: int, if_false: int) -> int:
        if if_true in (TRUE, condition):
            return self.gates.or_(condition, if_false)
        if if_false in (TRUE, condition ^ 1):
            return self.gates.or_(condition ^ 1, if_true)
        return self.gates.choose(condition, if_true, if_false)

    def one_of(self, cases: Sequence[Case]) -> Number:
        """A choice between cases, of which exactly one holds."""
        flat: list[Case] = []
        for conditions, number in cases:
            inner = number.cases if isinstance(number, Word) and not number.bits else None
            if inner and len(inner) + len(cases) <= _MOST_CASES:
                flat += [((*conditions, *more), value) for more, value in inner]
            else:
                flat.append((conditions, number))
        self.spend(len(flat))
        low = min(bounds(number)[0] for _, number in flat)
        high = max(bounds(number)[1] for _, number in flat)
        return low if low == high else Word(low, high, cases=flat)

    # The descriptions of a number

    def terms(self, number: Number) -> list[tuple[int, int]]:
        if isinstance(number, int):
            return [(TRUE, number)]
        if number.terms is None:
            number.terms = binary_terms(self.bits(number))
        return number.terms

    def bits(self, number: Number, width: int | None = None) -> list[int]:
        """The two's complement, lowest bit first, extended or cut to `width` bits."""
        own = width_of(number)
        self.spend(width := own if width is None else width)
        if isinstance(number, int):
            return [TRUE if number >> k & 1 else FALSE for k in range(width)]
        if number.bits is None:
            needed = own - (number.low >= 0)
            build = self._chosen_bits if number.cases else self._sum_bits
            number.bits = build(number, needed) + [FALSE] * (own - needed)
        return (number.bits + number.bits[-1:] * (width - own))[:width]

    def _chosen_bits(self, word: Word, width: int) -> list[int]:
        cases, gates, bits = word.cases or [], self.gates, []
        for column in zip(*(self.bits(number, width) for _, number in cases), strict=True):
            if len(set(column)) == 1:
                bits.append(column[0])
                continue
            pairs = zip(cases, column, strict=True)
            parts = [gates.all([*case[0], bit]) for case, bit in pairs if bit != FALSE]
            bits.append(gates.any(parts))
            self._alternatives.setdefault(bits[-1], parts)
        return bits

    def _sum_bits(self, word: Word, width: int) -> list[int]:
        terms, form = self.terms(word), self.form
        self.spend(len(terms) * width // 8)
        spread = sum(abs(weight) for literal, weight in terms if literal != TRUE)
        if word.low >= 0 and spread > word.high and width <= (1 if form.flat else _FEW_BITS):
            return self._bits_from_the_top(terms, width)  # such as a remainder
        block = math.inf if form.flat else _BLOCK
        if form.max_weight:
            block = min(block, form.max_weight.bit_length())
        # A carry of up to 2 suits a sum of three numbers. For more, counting takes fewer cells.
        largest = MOST_FLAT_CELLS if form.flat else 1 if width <= _FEW_BITS else 2
        found = adders.lookahead_bits(self.gates, terms, width, largest, block)
        return found or self.gates.sum_bits(terms, width)

    def _bits_from_the_top(self, terms: Terms, width: int) -> list[int]:
        return self.digits(terms, [1 << k for k in reversed(range(width))])[::-1]

    def digits(self, terms: Terms, amounts: Iterable[int]) -> list[int]:
        """Subtracts each amount in turn if it fits. Returns the literals that say which did."""
        rest, found = list(terms), []
        for amount in amounts:
            self.spend(len(rest))
            found.append(adders.at_least(self.gates, rest, amount))
            rest.append((found[-1], -amount))
        return found

    # Comparisons, which give literals

    def at_least(self, left: Number, right: Number, margin: int = 0) -> int:
        """Whether left >= right + margin."""
        (low, high), (other_low, other_high) = bounds(left), bounds(right)
        if low >= other_high + margin or high < other_low + margin:
            return TRUE if low >= other_high + margin else FALSE
        if isinstance(left, int):
            return self.at_least(right, left, 1 - margin) ^ 1
        if isinstance(right, int) and left.cases:
            self.spend(len(left.cases))
            return self.gates.any(
                self.gates.all([*conditions, self._sum_reaches(number, right + margin)])
                for conditions, number in left.cases
            )
        return self._sum_reaches(self.total([(left, 1), (right, -1)]), margin)

    def _sum_reaches(self, number: Number, threshold: int) -> int:
        low, high = bounds(number)
        if not low < threshold <= high:
            return TRUE if low >= threshold else FALSE
        return self.digits(self.terms(number), [threshold])[0]

    def equals(self, left: Number, right: Number) -> int:
        if isinstance(left, int):
            left, right = right, left
        if isinstance(left, Word) and isinstance(right, int) and (left.bits or left.cases):
            if not left.low <= right <= left.high:
                return FALSE
            wanted: list[int] = []
            for k, bit in enumerate(self.bits(left)):
                # To read the alternatives, and not their OR, saves a level.
                zeros = [part ^ 1 for part in self._alternatives.get(bit, [bit])]
                wanted += [bit] if right >> k & 1 else zeros
            return self.gates.all(wanted)
        difference = self.total([(left, 1), (right, -1)])
        reaches, exceeds = self._sum_reaches(difference, 0), self._sum_reaches(difference, 1)
        return self.gates.and_(reaches, exceeds ^ 1)

    def is_true(self, number: Number) -> int:
        """Whether the number is not 0."""
        if isinstance(number, Word) and is_bit(number):
            return self.bits(number)[0]
        return self.equals(number, 0) ^ 1
