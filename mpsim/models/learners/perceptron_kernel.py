"""The compiled loop of the perceptron. Importing this module imports numba."""

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.engines.shared.intrinsics import prefetch
from mpsim.support.jit import summing_kernel


@summing_kernel
def epoch(
    x: Array,
    wanted: Array,
    order: Array,
    w: Array,
    theta: Array,
    rate: float,
    moves_threshold: bool,
) -> int:
    """Makes one pass over the samples, and returns the number of mistakes.

    After a mistake, the weights of the correct class move towards the sample, and those of the
    predicted class move away from it.
    """
    cells, size = w.shape
    mistakes = 0
    for turn, row in enumerate(order):
        ahead = order[min(turn + 4, len(order) - 1)]
        if ahead != row + 4:  # the processor does better by itself if the rows are in order
            for i in range(0, size, 8):
                prefetch(x[ahead], i)
        answer, best = 0, -np.inf
        for cell in range(cells):
            a = 0.0
            for i in range(size):
                a += w[cell, i] * x[row, i]
            if a - theta[cell] > best:
                answer, best = cell, a - theta[cell]
        if cells == 1:
            answer = int(best >= 0)
        if answer == wanted[row]:
            continue
        mistakes += 1
        for cell in range(cells):
            own = cell if cells > 1 else 1
            change = 2 * rate * (int(wanted[row] == own) - int(answer == own))  # rate (d - y)
            if change:
                for i in range(size):
                    w[cell, i] += change * x[row, i]
                theta[cell] -= change * moves_threshold
    return mistakes
