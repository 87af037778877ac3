"""Turns the numbers of exact cells into whole numbers of up to about 100 bits.

Such a number is kept as a *pair* of int64, and equals `high * 2**LOW_BITS + low`. The low halves
have room to spare, so that many can be added before anything is carried to the high half.
"""

from collections.abc import Sequence

import numpy as np

from mpsim.circuit import exact
from mpsim.circuit.exact import Array

LOW_BITS = 44
LOW_MASK = 2**LOW_BITS - 1
MOST_TERMS = 2 ** (62 - LOW_BITS)  # of a sum whose low halves still fit
_WORD_MASK = 2**64 - 1
_PLACES = range(25)
_FIVES = np.array([5**places for places in _PLACES])
_TENS = np.array([float(10**places) for places in _PLACES])


def split(numbers: Array) -> Array:
    """A pair for each of these Python ints."""
    return np.column_stack([numbers >> LOW_BITS, numbers & LOW_MASK]).astype(np.int64)


def join(pairs: Array) -> Array:
    """A Python int for each pair on the last axis."""
    return (pairs[..., 0].astype(object) << LOW_BITS) + pairs[..., 1].astype(object)


def whole_pairs(size: int, columns: Sequence[tuple[Array, Array]]) -> tuple[Array, list[Array]]:
    """For each cell a unit that makes all its numbers whole, and the numbers times their units.

    A column is an array of cells and an array of exact numbers. The units are Python ints. A
    product of more than 106 bits gives a pair that has no meaning.

    Python is too slow for millions of products. But int64 gives the low 64 bits of each one when
    it wraps around, and float64 gives enough of the high bits.
    """
    units, found = np.ones(size, object), []
    for cells, numbers in columns:
        numerators, which, table = _ratios(numbers)
        keys, which = np.unique(cells.astype(np.int64) * table.size + which, return_inverse=True)
        owners, denominators = keys // table.size, table[keys % table.size]
        np.lcm.at(units, owners, denominators)
        found.append((numerators, which, owners, denominators))
    results, rough_units = [], nearest_floats(units)
    for (cells, numbers), (numerators, which, owners, denominators) in zip(
        columns, found, strict=True
    ):
        low = numerators * _low_words(units[owners] // denominators)[which]
        with np.errstate(all="ignore"):
            rough = numbers.astype(np.float64) * rough_units[cells]
            high = np.rint((rough - low) / 2.0**64).astype(np.int64)
        results.append(
            np.column_stack([(high << 64 - LOW_BITS) + (low >> LOW_BITS), low & LOW_MASK])
        )
    return units, results


def nearest_floats(numbers: Array) -> Array:
    return np.fromiter(map(exact.nearest, numbers), np.float64, numbers.size)


def _low_words(numbers: Array) -> Array:
    return (numbers & _WORD_MASK).astype(np.uint64).view(np.int64)


def _ratios(numbers: Array) -> tuple[Array, Array, Array]:
    """The low 64 bits of each numerator, the place of its denominator in a table, and the table."""
    table = {10**places: places for places in _PLACES}
    if numbers.dtype == np.float64:
        numerators, which = shortest_decimals(numbers)
    else:
        numerators, which = np.zeros(numbers.size, np.int64), np.full(numbers.size, -1)
    others = exact.unpack(numbers[which < 0])
    numerators[which < 0] = _low_words(np.array([n.numerator for n in others], object))
    which[which < 0] = [table.setdefault(n.denominator, len(table)) for n in others]
    return numerators, which, np.array(list(table), object)


def shortest_decimals(numbers: Array) -> tuple[Array, Array]:
    """The digits and the decimal places of what `repr` prints; -1 places for some rare floats.

    Each float is rounded to 15, 16 and then 17 digits, until the decimal is nearer to it than to
    any other float. The difference between the two is small, so int64 gives it without error, even
    though the products that lead to it wrap around.
    """
    sizes = np.abs(numbers)
    digits, places = np.zeros(sizes.size, np.int64), np.full(sizes.size, -1)
    fraction, exponent = np.frexp(sizes)
    # The two neighbours of a power of 2 are not equally far from it.
    pending = np.flatnonzero((sizes > 1e-8) & (sizes < 1e13) & (fraction != 0.5))
    tried = 14 - np.floor(np.log10(sizes[pending])).astype(np.int64)
    for _ in range(3):
        # The float times 10**tried is mantissa * 5**tried / 2**shift.
        mantissa = (fraction[pending] * 2.0**53).astype(np.int64)
        fives, shift = _FIVES[tried], 53 - exponent[pending] - tried
        guess = (sizes[pending] * _TENS[tried]).astype(np.int64)
        excess, half = mantissa * fives - (guess << shift), 1 << shift - 1
        correction = excess + half >> shift
        distance = np.abs(excess - (correction << shift))
        is_near = 2 * distance < fives
        is_found = is_near & (distance != half)  # `repr` has to choose between two equally near
        digits[pending[is_found]] = (guess + correction)[is_found]
        places[pending[is_found]] = tried[is_found]
        pending, tried = pending[~is_near], tried[~is_near] + 1
    short = np.flatnonzero((places > 0) & (digits % 10 == 0))
    for zeros in (8, 4, 2, 1):
        chosen = short[(digits[short] % 10**zeros == 0) & (places[short] >= zeros)]
        digits[chosen] //= 10**zeros
        places[chosen] -= zeros
    return np.where(numbers < 0, -digits, digits), places
