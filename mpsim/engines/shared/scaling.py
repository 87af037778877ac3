"""Exact decisions from float64 sums.

A cell's weights and threshold are scaled to whole numbers, which float64 adds without error in any
order while they stay below 2**53. A cell whose numbers are too wide for that keeps them as floats
and gets a slack: an activation that close to 0 is computed again by `close_calls.py`.
"""

import math
from typing import NamedTuple

import numpy as np

from mpsim.circuit import exact
from mpsim.circuit.exact import WHOLE_FLOATS, Array
from mpsim.circuit.netlist import Netlist

NO_SLACK = -1.0
_PIECE = 2**21  # fibers that are looked at together, to keep the working arrays small


class Scaled(NamedTuple):
    weight: Array  # float64, a fiber each; 0 for a veto
    threshold: Array
    slack: Array
    unit: Array  # what each cell's numbers were multiplied by
    bound: Array  # no scaled sum of bits and signs is larger; infinite if the sum is not whole


def scale(netlist: Netlist) -> Scaled:
    fibers, size = netlist.fibers, netlist.size
    weight = fibers.weight.astype(np.float64)
    weight[fibers.veto] = 0
    threshold = netlist.threshold.astype(np.float64)
    with np.errstate(over="ignore"):
        bound = np.bincount(fibers.target, np.abs(weight), size) + np.abs(threshold)
        bound += sum(np.abs(column.astype(np.float64)) for column in _amounts(netlist))
        factor = _common_denominators(netlist)
        # The margin keeps each product near enough to its whole number to round to it.
        fits = netlist.has_exact_sum & (factor > 0) & (bound * factor < WHOLE_FLOATS / 16)

    scaled = fits & (factor > 1)
    if scaled.any():
        chosen = scaled[fibers.target]
        weight[chosen] = np.rint(weight[chosen] * factor[fibers.target[chosen]])
        threshold[scaled] = np.rint(threshold[scaled] * factor[scaled])

    slack = np.full(size, NO_SLACK)
    if (wide := netlist.is_exact & ~fits).any():
        terms = np.bincount(fibers.target, minlength=size)[wide] + 2
        slack[wide] = terms * (bound[wide] * np.finfo(float).eps + np.finfo(float).tiny)
    unit = np.where(scaled, factor, 1)
    return Scaled(weight, threshold, slack, unit, np.where(fits, bound, np.inf) * unit)


def for_decisions(netlist: Netlist) -> Scaled:
    """Like `scale`, but it also makes a wide cell whole if all its weights are w or -w.

    Such a cell often has a tie, which would be slow to decide. It makes the same decisions with the
    weights 1 and -1 and a rounded threshold, but its activation no longer means anything.
    """
    scaled, target = scale(netlist), netlist.fibers.target
    chosen = (scaled.slack > 0) & netlist.where(lambda kind: kind.only_compares)
    chosen[netlist.noise.cells] = False
    if not chosen.any() or object in (netlist.fibers.weight.dtype, netlist.threshold.dtype):
        return scaled
    magnitude, common = np.abs(scaled.weight), np.zeros(netlist.size)
    np.maximum.at(common, target, magnitude)
    chosen[target[(magnitude != 0) & (magnitude != common[target])]] = False
    chosen &= (common > 1e-100) & (np.maximum(common, np.abs(scaled.threshold)) < WHOLE_FLOATS)
    terms = np.bincount(target, minlength=netlist.size)
    ratio = np.clip(scaled.threshold / np.where(chosen, common, 1), -terms - 0.5, terms + 0.5)
    # The floats stand for decimals, so any other whole ratio may be a little above or below.
    is_whole = (scaled.threshold == 0) | (np.abs(scaled.threshold) == common)
    chosen &= is_whole | (np.abs(ratio - np.rint(ratio)) > 1e-6)
    # A cell that treats a tie differently needs a threshold between two sums.
    step = 1 + (~is_whole & ~netlist.where(lambda kind: kind.is_threshold_test))
    threshold = np.where(chosen, step * (np.ceil(ratio) - 1) + 1, scaled.threshold)
    return scaled._replace(
        weight=np.where(chosen[target], np.sign(scaled.weight) * step[target], scaled.weight),
        threshold=threshold,
        slack=np.where(chosen, NO_SLACK, scaled.slack),
        bound=np.where(chosen, step * terms + np.abs(threshold), scaled.bound),
    )


def _amounts(netlist: Netlist) -> list[Array]:
    """The settings that are added to exact potentials or compared with them."""
    return [np.where(netlist.is_exact, column, 0) for column in netlist.amounts.values()]


def _common_denominators(netlist: Netlist) -> Array:
    """For each exact cell, a number that makes all its numbers whole; 0 if none is small."""
    result = _denominators(netlist.threshold)
    fibers = netlist.fibers
    for column in _amounts(netlist):
        _include(result, np.arange(netlist.size), _denominators(column))
    for first in range(0, fibers.size if fibers.weight.dtype != np.int64 else 0, _PIECE):
        cells, weights = (
            fibers.target[first : first + _PIECE],
            fibers.weight[first : first + _PIECE],
        )
        counted = netlist.has_exact_sum[cells]
        _include(result, cells[counted], _denominators(weights[counted]))
    return result


def _include(multiples: Array, cells: Array, needed: Array) -> None:
    """Makes each cell's entry a multiple of what it needs too, or 0 if that gets too large."""
    own = np.maximum(multiples, 1)
    np.lcm.at(multiples, cells[needed != 1], needed[needed != 1])
    # A multiple that has wrapped around is caught here, or is still a multiple.
    multiples[cells[multiples[cells] % np.maximum(needed, 1) != 0]] = 0
    multiples[(multiples % own != 0) | (multiples >= WHOLE_FLOATS) | (multiples < 0)] = 0


def _denominators(numbers: Array) -> Array:
    if numbers.dtype == np.int64:
        return np.ones(numbers.size, np.int64)
    if numbers.dtype == object:
        found = (number.denominator for number in numbers)
        return np.fromiter((d if d < WHOLE_FLOATS else 0 for d in found), np.int64, numbers.size)
    result = np.zeros(numbers.size, np.int64)
    # A decimal of at most 15 digits that gives the float back is its shortest decimal.
    pending = np.flatnonzero(np.abs(numbers) < 1e15)
    for places in range(16):
        digits = np.rint(numbers[pending] * 10.0**places)
        short = np.abs(digits) < 1e15
        found = short & (digits / 10.0**places == numbers[pending])
        result[pending[found]] = 10**places
        pending = pending[short & ~found]
    return result


class WholeNumbers(NamedTuple):
    unit: int
    threshold: int
    weights: list[int]


def whole_numbers(netlist: Netlist, cell: int, weights: Array) -> WholeNumbers:
    """A cell's numbers times a unit that makes them whole, and its `amounts` too, however large."""
    numbers = [exact.number(netlist.threshold[cell]), *exact.unpack(weights)]
    amounts = [exact.number(column[cell]) for column in netlist.amounts.values()]
    unit = math.lcm(*(number.denominator for number in (*numbers, *amounts)))
    threshold, *scaled = (int(number * unit) for number in numbers)
    return WholeNumbers(unit, threshold, scaled)


def largest_sums(netlist: Netlist, scaled: Scaled) -> Array:
    """For each cell, a bound on its scaled activation if it gets only bits and signs."""
    weights = np.bincount(netlist.fibers.target, np.abs(scaled.weight), netlist.size)
    return weights + np.abs(scaled.threshold)
