"""Guesses inputs that give some cells their wanted values, by following a gradient.

Each cell is replaced by a smooth sigmoid, as when a binarized net is trained or attacked. This only
suggests inputs. It often finds a counterexample long before branch and bound does.
"""

import math
import random
from collections.abc import Iterator, Sequence

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.proofs.logic.inequalities import Box, Cell, Relaxation

_STEPS = 30  # before it starts again
_SOFTNESS = 0.02, 0.3  # the least and greatest width of a sigmoid, as a share of the weights' norm
_MOMENTUM = 0.9


def guesses(cells: Sequence[Cell], box: Box, first_cell: int) -> Iterator[Array]:
    """Yields values for the inputs, without end. The cells that `box` fixes are the goals.

    Goals that read only inputs, such as a limit on their sum, are kept by a linear program.
    """
    limits, smooth = Relaxation(first_cell), []
    is_goal, rng = box.lower == box.upper, random.Random(0)
    for cell in cells:
        if is_goal[cell.node] and cell.columns.max() < first_cell:
            limits.add(cell.row(bool(box.lower[cell.node])))
            continue
        scale = 2 * max(abs(cell.threshold), abs(cell.weights).max())
        weights, middle = (2 * cell.weights / scale).astype(float), (2 * cell.threshold - 1) / scale
        norm = max(float(np.linalg.norm(weights)), 1e-9)
        smooth.append((cell.node, cell.columns, weights / norm, middle / norm))
    inputs = Box(box.lower[:first_cell], box.upper[:first_cell])
    values, noise = box.lower.astype(float), np.random.default_rng(0)
    while True:
        softness, direction = math.exp(rng.uniform(*np.log(_SOFTNESS))), np.zeros(first_cell)
        for _ in range(_STEPS):
            slopes, gradient = [], np.zeros(len(values))
            for node, columns, weights, middle in smooth:
                value = (1 + math.tanh((weights @ values[columns] - middle) / softness / 2)) / 2
                if is_goal[node]:
                    gradient[node] = values[node] - value
                    slopes.append(1.0)
                else:
                    values[node] = value
                    slopes.append(value * (1 - value) / softness)
            for (node, columns, weights, _), slope in zip(smooth[::-1], slopes[::-1], strict=True):
                pull = gradient[node] * slope
                free = ~is_goal[columns]
                gradient[columns[free]] += pull * weights[free]
            step = gradient[:first_cell] / (abs(gradient[:first_cell]).max() or 1)
            direction = _MOMENTUM * direction + step + noise.normal(0, 0.02, first_cell)
            values[:first_cell] = limits.farthest(direction, inputs).round()
            yield values[:first_cell]
