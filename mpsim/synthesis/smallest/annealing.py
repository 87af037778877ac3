"""A local search for weights and state codes together. It is compiled with numba."""

from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array

_TEMPERATURE = 0.3
_DECAY = 0.99
_LARGEST_WEIGHT = 5


class Demands(NamedTuple):
    """Each demand says that one cell, with some bits as its sources, must give another bit.

    Bit 0 is always 0, and bit 1 always 1. A cell fires if its sum is 0 or more, and its first
    source is bit 1, so the first weight stands for the threshold.
    """

    sources: Array  # a row of bits for each demand
    wanted: Array
    cell: Array  # in rising order
    first_of_cell: Array
    uses: Array  # for each bit, the demands that mention it and its place among their sources, or 0
    first_of_bit: Array


def anneal(
    demands: Demands,
    bits: Array,
    weights: Array,
    sums: Array,
    prices: Array,
    seed: int,
    rounds: int,
) -> bool:
    """Changes the arrays for some rounds, and returns whether every demand is met.

    A demand that stays unmet gets a higher price, which leads the search out of a local minimum.
    """
    sources, wanted, cell, first_of_cell, uses, first_of_bit = demands
    np.random.seed(seed)  # noqa: NPY002 (numba compiles only this form quickly)
    width, new = sources.shape[1], sums.copy()

    def miss(total: int, fires: int) -> int:
        distance = -total if fires else total + 1
        return distance + 1 if distance > 0 else 0

    def chance() -> float:
        return np.random.random()  # noqa: NPY002

    for _ in range(rounds):
        for k in range(len(weights)):
            own = range(first_of_cell[k], first_of_cell[k + 1])
            for a in range(width):
                # One weight changes alone, or against the threshold, or with another weight.
                step, kind = 1 if chance() < 0.5 else -1, int(3 * chance())
                b = int(width * chance()) if kind == 2 else 0
                other = 0 if kind == 0 or a == b else -step if kind == 1 or chance() < 0.5 else step
                if a and abs(weights[k, a] + step) > _LARGEST_WEIGHT:
                    continue
                if b and abs(weights[k, b] + other) > _LARGEST_WEIGHT:
                    continue
                loss = 0.0
                for d in own:
                    new[d] = sums[d] + step * bits[sources[d, a]] + other * bits[sources[d, b]]
                    fires = bits[wanted[d]]
                    loss += prices[d] * (miss(new[d], fires) - miss(sums[d], fires))
                if loss <= 0 or chance() < np.exp(-loss / _TEMPERATURE):
                    weights[k, a] += step
                    weights[k, b] += other
                    for d in own:
                        sums[d] = new[d]
        for bit in range(2, len(bits)):
            loss, step = 0.0, 1 - 2 * bits[bit]
            for use in range(first_of_bit[bit], first_of_bit[bit + 1]):
                d, a = uses[use, 0], uses[use, 1]
                new[d] = sums[d] + (step * weights[cell[d], a] if a else 0)
                fires = bits[wanted[d]]
                loss += prices[d] * (
                    miss(new[d], fires ^ (wanted[d] == bit)) - miss(sums[d], fires)
                )
            if loss <= 0 or chance() < np.exp(-loss / _TEMPERATURE):
                bits[bit] ^= 1
                for use in range(first_of_bit[bit], first_of_bit[bit + 1]):
                    sums[uses[use, 0]] = new[uses[use, 0]]
        is_done = True
        for d in range(len(sums)):
            prices[d] = 1 + (prices[d] - 1) * _DECAY
            if miss(sums[d], bits[wanted[d]]):
                is_done = False
                prices[d] += 1
        if is_done:
            return True
    return False
