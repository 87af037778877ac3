"""Python's operators on whole numbers that depend on the inputs."""

from mpsim import limits
from mpsim.functions.function import Form
from mpsim.functions.gates import Gates
from mpsim.functions.words import (
    MOST_FLAT_CELLS,
    Number,
    Word,
    Words,
    binary_terms,
    bounds,
    width_of,
)
from mpsim.proofs.logic.gates import FALSE, TRUE
from mpsim.proofs.logic.threshold import Threshold

_DIVISION_STEPS = 8  # bits of a quotient that are found before the remainder is put into binary


class Arithmetic(Words):
    def __init__(self, gates: Gates, form: Form) -> None:
        super().__init__(gates, form)
        self._parities: dict[int, frozenset[int]] = {}  # the literals of which a literal is the XOR

    def binary(self, symbol: str, left: Number, right: Number) -> Number:
        """A divisor must be a positive constant, and a shift must not be negative."""
        if symbol in ("+", "-"):
            return self.total([(left, 1), (right, 1 if symbol == "+" else -1)])
        if symbol == "*":
            return self._product(left, right)
        if symbol in ("//", "%"):
            assert isinstance(right, int)
            return self._quotient(left, right) if symbol == "//" else self._remainder(left, right)
        if symbol in ("<<", ">>"):
            return self._shifted(left, right, is_left=symbol == "<<")
        width = max(width_of(left), width_of(right))
        gate = {"&": self.gates.and_, "|": self.gates.or_, "^": self._xor}[symbol]
        return self.from_bits(list(map(gate, self.bits(left, width), self.bits(right, width))))

    def compare(self, symbol: str, left: Number, right: Number) -> int:
        if symbol in ("==", "!="):
            return self.equals(left, right) ^ (symbol == "!=")
        return self.at_least(left, right, int(symbol in (">", "<="))) ^ (symbol[0] == "<")

    def inverted(self, number: Number) -> Number:
        if isinstance(number, Word) and (number.bits or number.cases):
            bits = [bit ^ 1 for bit in self.bits(number)]
            return self.from_bits(bits, (~number.high, ~number.low))
        return self.total([(number, -1), (1, -1)])

    def absolute(self, number: Number) -> Number:
        low, high = bounds(number)
        found = self.choose(self.at_least(number, 0), number, self.total([(number, -1)]))
        return _within(found, 0, max(-low, high))

    def extreme(self, left: Number, right: Number, is_max: bool) -> Number:
        found = self.choose(self.at_least(left, right) ^ (not is_max), left, right)
        low, high = map(max if is_max else min, bounds(left), bounds(right))
        return _within(found, low, high)

    def _xor(self, left: int, right: int) -> int:
        """In the flat form a chain of XORs counts its literals, which takes two levels in all."""
        found = self.gates.xor(left, right)
        if self.form.flat and min(left, right) > TRUE:
            odd = self._parities.get(left, frozenset([left]))
            odd ^= self._parities.get(right, frozenset([right]))
            if len(odd) <= 2 * MOST_FLAT_CELLS:
                found = self.bits(self.linear((literal, 1) for literal in sorted(odd)), 1)[0]
                if len(odd) > 1:
                    self._parities[found] = odd
        return found

    def _product(self, left: Number, right: Number) -> Number:
        if isinstance(left, int):
            left, right = right, left
        if isinstance(right, int):
            return self.total([(left, right)])
        factors = [self._factor(left), self._factor(right)]
        self.spend(len(factors[0]) * len(factors[1]))
        terms = ((self.gates.and_(a, b), v * w) for a, v in factors[0] for b, w in factors[1])
        corners = [a * b for a in bounds(left) for b in bounds(right)]
        return self.linear(terms, (min(corners), max(corners)))

    def _factor(self, number: Number) -> list[tuple[int, int]]:
        """The shorter of a number's sum and its bits, because each term is multiplied out."""
        terms = self.terms(number)
        return terms if len(terms) < width_of(number) else binary_terms(self.bits(number))

    def _shifted(self, number: Number, amount: Number, is_left: bool) -> Number:
        if isinstance(amount, Word):  # a barrel shifter, with a stage for each bit of the amount
            for k, bit in enumerate(self.bits(amount)[:-1]):
                if bit != FALSE:
                    number = self.choose(bit, self._shifted(number, 1 << k, is_left), number)
            return number
        low, high = bounds(number)
        if amount == 0 or low == high == 0:
            return number
        if not is_left:
            bits = self.bits(number)
            return self.from_bits(bits[amount:] or bits[-1:], (low >> amount, high >> amount))
        limits.WORD_BITS.check(amount)
        return self.total([(number, 1 << amount)])

    def _quotient(self, number: Number, divisor: int) -> Number:
        if divisor.bit_count() == 1:
            return self._shifted(number, divisor.bit_length() - 1, is_left=False)
        return self._divided(number, divisor)[0]

    def _remainder(self, number: Number, divisor: int) -> Number:
        low, high = bounds(number)
        if low // divisor == high // divisor:
            return (
                self.total([(number, 1), (divisor, -(low // divisor))])
                if low // divisor
                else number
            )
        if divisor.bit_count() == 1:
            return self.from_bits([*self.bits(number, divisor.bit_length() - 1), FALSE])
        weights, minus_constant = Threshold.of(self.terms(number), 0).positive()
        terms = [*weights.items(), (TRUE, -minus_constant)]
        smaller = self.linear((literal, weight % divisor) for literal, weight in terms)
        is_smaller = bounds(smaller)[1] <= high - low + divisor
        return self._divided(smaller if is_smaller else number, divisor)[1]

    def _divided(self, number: Number, divisor: int) -> tuple[Number, Number]:
        """The quotient and the remainder. Each bit of the quotient is one cell."""
        low, high = (end // divisor for end in bounds(number))
        rest, count = self.total([(number, 1), (divisor, -low)]), high - low
        terms = self.terms(rest)
        if self.form.flat and count <= MOST_FLAT_CELLS:
            parts = [(self.digits(terms, [k * divisor])[0], 1) for k in range(1, count + 1)]
        elif count.bit_length() <= _DIVISION_STEPS:
            weights = [1 << k for k in reversed(range(count.bit_length()))]
            found = self.digits(terms, [weight * divisor for weight in weights])
            parts = list(zip(found, weights, strict=True))
        else:
            quotient, remainder = self._long_division(rest, divisor)
            return self.total([(quotient, 1), (low, 1)]), remainder
        remainder = self.linear([*terms, *((q, -w * divisor) for q, w in parts)], (0, divisor - 1))
        return self.linear([*parts, (TRUE, low)], (low, high)), remainder

    def _long_division(self, number: Number, divisor: int) -> tuple[Number, Number]:
        """For a number that is not negative. A few of its bits are brought down at a time."""
        bits = self.bits(number)[:-1]
        quotient: Number = 0
        remainder: Number = 0
        while bits:
            bits, next_bits = bits[:-_DIVISION_STEPS], bits[-_DIVISION_STEPS:]
            scale = 1 << len(next_bits)
            above = self.from_bits(self.bits(remainder), bounds(remainder))
            part = self.total([(above, scale), (self.from_bits([*next_bits, FALSE]), 1)])
            digit, remainder = self._divided(part, divisor)
            quotient = self.total([(quotient, scale), (digit, 1)])
        return quotient, remainder


def _within(number: Number, low: int, high: int) -> Number:
    """The same number, with bounds that the caller knows."""
    if isinstance(number, int) or (low <= number.low and number.high <= high):
        return number
    low, high = max(low, number.low), min(high, number.high)
    return low if low == high else Word(low, high, number.terms, None, number.cases)
