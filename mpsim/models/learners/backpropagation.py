"""The compiled loop of backpropagation, which learns from one sample in each step.

All weights are in one flat array, layer by layer, with a row for each cell. The last entry of a row
is the cell's threshold, which is the weight of an input that is always -1.
"""

import math
from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.kinds import CELL_KINDS, CellKind

LINEAR, SIGMOID = CELL_KINDS["linear"].number, CELL_KINDS["sigmoid"].number


class Network(NamedTuple):
    sizes: Array  # of the inputs, then of each layer
    kinds: Array  # of each layer
    weights: Array
    velocity: Array
    values: Array  # a row for the inputs and for each layer, with -1 after the last cell
    deltas: Array

    @staticmethod
    def of(sizes: list[int], kinds: list[CellKind], weights: Array) -> "Network":
        values = np.full((len(sizes), max(sizes) + 1), -1.0)
        scratch = np.zeros_like(weights), values, np.zeros_like(values)
        return Network(
            np.array(sizes), np.array([kind.number for kind in kinds], np.int64), weights, *scratch
        )


class Rule(NamedTuple):
    rate: float
    momentum: float = 0.0
    clip: bool = False  # an output beyond its target of +1 or -1 has no error
    hidden_gain: float = 1.0  # the textbook's exercise has 2


def descend(net: Network, rule: Rule, x: Array, d: Array, picks: Array, errors: Array) -> None:
    """Learns from each row in `picks`. `errors` gets its squared error before the update."""
    sizes, values, deltas, last = net.sizes, net.values, net.deltas, len(net.kinds)

    def slope(kind: int, y: float) -> float:
        if kind == LINEAR:
            return 1.0
        return y * (1 - y) if kind == SIGMOID else (1 - y * y) / 2

    for step, row in enumerate(picks):
        for i in range(sizes[0]):
            values[0, i] = x[row, i]
        at = 0
        for layer in range(last):
            below, kind, width = values[layer], net.kinds[layer], sizes[layer] + 1
            for cell in range(sizes[layer + 1]):
                weights, a = net.weights[at : at + width], 0.0
                for i in range(width):
                    a += weights[i] * below[i]
                if kind != LINEAR:
                    a = 1 / (1 + math.exp(-a))
                    a = a if kind == SIGMOID else 2 * a - 1
                values[layer + 1, cell] = a
                at += width

        total = 0.0
        for cell in range(sizes[last]):
            y, wanted = values[last, cell], d[row, cell]
            error = 0.0 if rule.clip and y * wanted > wanted * wanted else wanted - y
            deltas[last, cell] = error * slope(net.kinds[last - 1], y)
            total += error * error
        errors[step] = total / sizes[last]

        # The deltas of the layer below must be computed before this layer's weights change.
        for layer in range(last - 1, -1, -1):
            below, lower, width = values[layer], deltas[layer], sizes[layer] + 1
            at -= width * sizes[layer + 1]
            for i in range(width):
                lower[i] = 0.0
            for cell in range(sizes[layer + 1]):
                first, delta = at + cell * width, deltas[layer + 1, cell]
                weights = net.weights[first : first + width]
                velocity = net.velocity[first : first + width]
                if layer:
                    for i in range(width):
                        lower[i] += delta * weights[i]
                change = rule.rate * delta
                if rule.momentum:
                    for i in range(width):
                        # A decaying velocity would become a subnormal float, which is very slow.
                        v = rule.momentum * velocity[i] + change * below[i]
                        velocity[i] = v if abs(v) > 1e-200 else 0.0
                        weights[i] += v
                else:
                    for i in range(width):
                        weights[i] += change * below[i]
            for i in range(sizes[layer] if layer else 0):
                lower[i] *= rule.hidden_gain * slope(net.kinds[layer - 1], below[i])
