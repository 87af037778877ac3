"""The optimiser's inner loops, for numba.

A table has a line for each node, and a column for each case.
"""

import numpy as np

from mpsim.circuit.exact import Array

FREE = 1 << 40  # in place of a number: this case demands nothing
_BLOCK = 256  # cases that are searched for a violated demand at a time
_TOLERANCE = 1e-6


def simulate(table: Array, program: Array) -> None:
    """For each cell, `program` has its line, threshold and size, and then lines and weights."""
    total = np.empty(table.shape[1], np.int32)
    at = 0
    while at < program.size:
        result, threshold, size = table[program[at]], program[at + 1], program[at + 2]
        total[:] = 0
        for k in range(at + 3, at + 3 + size):
            line, weight = table[program[k]], program[k + size]
            for case in range(total.size):
                total[case] += weight * line[case]
        for case in range(total.size):
            result[case] = total[case] >= threshold
        at += 3 + 2 * size


def shortfall(table: Array, lines: Array, weights: Array, numbers: Array) -> Array:
    """For each case, how many steps the sum lacks to reach the threshold, within two bounds."""
    threshold, step, least, most = numbers[0], numbers[1], numbers[2], numbers[3]
    lack = np.empty(table.shape[1], np.int64)
    lack[:] = threshold
    for k in range(lines.size):
        line, weight = table[lines[k]], weights[k]
        for case in range(lack.size):
            lack[case] -= weight * line[case]
    if step > 1:
        for case in range(lack.size):
            lack[case] = -(-lack[case] // step)
    for case in range(lack.size):
        lack[case] = min(max(lack[case], least), most)
    return lack


def propose(
    table: Array, lines: Array, fires: Array, rests: Array, costs: Array, most: float
) -> Array:
    """Real weights of least cost, or an empty array if there are none that cost at most `most`.

    The unknowns are a weight for each of `lines`, a scale k >= 0 and a bias b. In each case,
    sum + k * fires + b >= 0, and sum + k * rests + b <= -1. The cost is that of `costs` times the
    sizes of the weights and of k.

    This is the simplex method on the dual program, which has an equation for each unknown and
    looks at a case only when it is violated. A general solver takes ten times as long to start.
    """
    count, cases = lines.size, table.shape[1]
    size = count + 2
    weights, values = np.zeros(size), np.zeros(size)
    inverse = np.zeros((size, size))
    basis = np.empty(size, np.int64)  # an unknown whose weight is 0, or -1 for a case
    sign = np.zeros(size)  # which sign an unknown outside the basis may have
    upper, lower = np.zeros(size), np.zeros(size)
    for i in range(size):
        inverse[i, i], basis[i] = -1.0, i
        if i <= count:
            upper[i], lower[i] = costs[i], -costs[i] if i < count else -1e30
    column, change, pivot_line = np.zeros(size), np.zeros(size), np.zeros(size)
    block = min(_BLOCK, cases)
    total = np.empty(block)
    start, cost = 0, 0.0
    for _ in range(20 * size + 50):
        entering, gain, direction = -1, _TOLERANCE, 1.0
        for i in range(count + 1):
            if -sign[i] * weights[i] > gain:
                entering, gain, direction = i, -sign[i] * weights[i], -sign[i]
        if entering >= 0:
            for i in range(size):
                change[i] = -direction * inverse[i, entering]
        else:
            worst, side, scale = -1, 0.0, weights[count]
            for _ in range(cases // block):
                start = (start + block) % cases
                total[:] = weights[count + 1]
                for i in range(count):
                    if sign[i] != 0:
                        line, weight = table[lines[i], start : start + block], weights[i]
                        for k in range(block):
                            total[k] += weight * line[k]
                for k in range(block):
                    high, low = fires[start + k], rests[start + k]
                    if high != FREE and -total[k] - scale * high > gain:
                        worst, side, gain = start + k, 1.0, -total[k] - scale * high
                    if low != FREE and total[k] + scale * low + 1 > gain:
                        worst, side, gain = start + k, -1.0, total[k] + scale * low + 1
                if worst >= 0:
                    break
            if worst < 0:
                return weights
            for i in range(count):
                column[i] = side * table[lines[i], worst]
            column[count] = fires[worst] if side > 0 else -rests[worst]
            column[count + 1] = side
            for i in range(size):
                product = 0.0
                for k in range(size):
                    product += inverse[i, k] * column[k]
                change[i] = product

        leaving, step = -1, upper[entering] - lower[entering] if entering >= 0 else 1e30
        for i in range(size):
            room = 1e30
            if change[i] > 1e-9:
                room = (values[i] - (lower[basis[i]] if basis[i] >= 0 else 0.0)) / change[i]
            elif change[i] < -1e-9 and basis[i] >= 0:
                room = (values[i] - upper[basis[i]]) / change[i]
            if room < step:
                leaving, step = i, room
        cost += step * gain
        if cost > most:
            break
        for i in range(size):
            values[i] -= step * change[i]
        if leaving < 0:
            sign[entering] = direction
            continue
        if basis[leaving] >= 0:
            sign[basis[leaving]] = -1.0 if change[leaving] > 0 else 1.0
        basis[leaving], values[leaving] = entering, step
        if entering >= 0:
            values[leaving] = lower[entering] + step if direction > 0 else upper[entering] - step
            sign[entering] = 0.0
        for k in range(size):
            pivot_line[k] = inverse[leaving, k] / change[leaving]
            weights[k] += gain * pivot_line[k]
        for i in range(size):
            factor = change[i]
            if factor != 0:
                for k in range(size):
                    inverse[i, k] -= factor * pivot_line[k]
        for k in range(size):
            inverse[leaving, k] = direction * pivot_line[k]
    return weights[:0]


def round_weights(table: Array, lines: Array, fires: Array, rests: Array, real: Array) -> Array:
    """Whole weights, scale and threshold that meet every demand exactly, or an empty array."""
    count = lines.size
    whole, total = np.zeros(count + 2, np.int64), np.empty(table.shape[1], np.int64)
    for factor in (1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32):
        total[:] = 0
        for i in range(count + 1):
            whole[i] = round(factor * real[i])
            if i < count and whole[i] != 0:
                line, weight = table[lines[i]], whole[i]
                for case in range(total.size):
                    total[case] += weight * line[case]
        least_firing, most_resting = FREE, -FREE
        for case in range(total.size):
            if fires[case] != FREE:
                least_firing = min(least_firing, total[case] + whole[count] * fires[case])
            if rests[case] != FREE:
                most_resting = max(most_resting, total[case] + whole[count] * rests[case])
        if least_firing > most_resting and whole[count] >= 0:
            whole[count + 1] = least_firing
            return whole
    return whole[:0]
