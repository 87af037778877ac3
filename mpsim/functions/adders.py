"""The binary digits of a weighted sum, two cells deep, as in the library's adder."""

import math
from collections import defaultdict

from mpsim.functions.gates import Gates
from mpsim.proofs.logic.gates import TRUE
from mpsim.proofs.logic.threshold import Terms, Threshold


def at_least(gates: Gates, terms: Terms, threshold: int) -> int:
    """Like `Gates.at_least`, with the common factor of the weights taken out."""
    rule = Threshold.of(terms, threshold)
    factor = math.gcd(*rule.weights.values()) or 1
    smaller = [(literal, weight // factor) for literal, weight in rule.terms()]
    return gates.at_least(smaller, -(-rule.threshold // factor))


def lookahead_bits(
    gates: Gates, terms: Terms, width: int, largest_carry: int, block: float
) -> list[int] | None:
    """The lowest `width` bits of a sum, in two's complement, with carry lookahead.

    Each carry is computed directly from the lower places, and has one cell for each value that it
    can reach. Returns None if a carry can be above `largest_carry`.

    Args:
        block: a carry reads at most this many places, and the carry into them. That bounds the
            weights, and adds a level for each block.
    """
    columns = _columns(terms, width)
    carry = 0
    for column in columns:
        if (carry := (carry + len(column)) // 2) > largest_carry:
            return None
    bits: list[int] = []
    carries: list[int] = []
    lower: list[tuple[int, int]] = []
    places = 0
    for column in columns:
        lower += [(literal, 1 << places) for literal in column]
        places += 1
        most = sum(weight for _, weight in lower) >> places
        onward = [at_least(gates, lower, value << places) for value in range(1, most + 1)]
        here = [(literal, 1) for literal in (*column, *carries)]
        bits.append(at_least(gates, here + [(literal, -2) for literal in onward], 1))
        carries = onward
        if not carries or places >= block:
            lower, places = [(literal, 1) for literal in carries], 0
    return bits


def _columns(terms: Terms, width: int) -> list[list[int]]:
    """For each binary place, the literals that count there."""
    weights, minus_constant = Threshold.of(terms, 0).positive()
    columns = defaultdict(list)
    for literal, weight in (*weights.items(), (TRUE, -minus_constant)):
        weight %= 1 << width
        while weight:
            columns[place := weight.bit_length() - 1].append(literal)
            weight ^= 1 << place
    return [columns[place] for place in range(width)]
