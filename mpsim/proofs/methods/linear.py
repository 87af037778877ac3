"""Branch and bound on the cells as linear inequalities. It is best for cells with many fibers.

A SAT solver sees only the adders of a wide cell, and cannot even tell that 20 changed inputs move a
sum by at most 20. Here each cell is two inequalities: if it fires its sum reaches the threshold,
and if not the sum is below it. A branch is closed only by a calculation in whole numbers.
"""

from collections import defaultdict
from collections.abc import Generator
from functools import partial
from itertools import chain, islice

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.proofs.logic.gates import Logic, Model
from mpsim.proofs.logic.inequalities import Box, Cell, Propagator, Relaxation, Row
from mpsim.proofs.methods.climbing import guesses
from mpsim.proofs.methods.method import Method
from mpsim.proofs.methods.sweep import swept
from mpsim.proofs.methods.ticks import Satisfying, tick_by_tick

_STEPS_FOR_A_PAIR = 50  # of branch and bound, to prove that two wide cells are equal
_FEWEST_TO_BOUND = 4  # terms; the sum of a narrower cell keeps its obvious bounds
_GUESSES = 4  # for each step of branch and bound
_NEARLY_WHOLE = 1e-6


def linear(model: Model) -> Method:
    return tick_by_tick(model, _satisfy, "linear")


def _satisfy(model: Model, depth: int) -> Satisfying:
    smaller = yield from swept(model, depth, partial(_are_equal, depth))
    return (yield from branch_and_bound(smaller, depth)) if isinstance(smaller, Model) else smaller


def _are_equal(depth: int, graph: Logic, *pair: int) -> Generator[int, None, bool]:
    """Whether two sums are equal for all values of the nodes that they read."""
    if any(literal >> 1 not in graph.sums for literal in pair):
        return False
    logic, rules = Logic(), [graph.sums[literal >> 1] for literal in pair]
    free = defaultdict[int, int](logic.input)
    a, b = (
        logic.at_least([(free[x >> 1] ^ x & 1, w) for x, w in terms], need) ^ literal & 1
        for literal, (terms, need) in zip(pair, rules, strict=True)
    )
    for differs in logic.and_(a, b ^ 1), logic.and_(a ^ 1, b):
        search = branch_and_bound(logic.model([differs]), depth)
        try:
            for _ in range(_STEPS_FOR_A_PAIR):
                yield next(search)
            return False
        except StopIteration as end:
            if end.value is not None:
                return False
    return True


def branch_and_bound(model: Model, depth: int) -> Satisfying:
    if not model.gates:  # the output is an input or a constant
        output = model.outputs[0]
        return [not output & 1] * model.inputs if output else None
    cells = [Cell.of(model, node) for node in range(model.first_gate, model.size)]
    propagator = Propagator([row for cell in cells for row in cell.rows(*cell.bounds)])
    levels, is_read = np.zeros(model.size, int), np.zeros(model.size, bool)
    for cell in cells:
        levels[cell.node], is_read[cell.columns] = 1 + levels[cell.columns].max(), True
    output = model.outputs[0]
    box = Box(np.zeros(model.size, bool), is_read).fixing(output >> 1, not output & 1)
    if not propagator.narrow(box):
        return None
    inputs, boxes = slice(model.first_gate), [box]
    guessed = guesses(cells, root := box.copy(), model.first_gate)
    relaxation = yield from _relax(cells, levels, propagator, box, depth)
    while relaxation and boxes:
        yield depth
        if not propagator.narrow(box := boxes.pop()):
            continue
        if (box.lower == box.upper).all():
            return box.lower[1 : model.first_gate].tolist()
        if (point := relaxation.point(box)) is None:
            continue
        for values in chain([point], islice(guessed, _GUESSES)):
            tried = root.copy()
            bits = root.lower[inputs] | root.upper[inputs] & (values[inputs] > 0.5)
            tried.lower[inputs] = tried.upper[inputs] = bits
            if propagator.narrow(tried):  # the inputs decide all the cells
                return tried.lower[1 : model.first_gate].tolist()
        # The choice is the undecided cell nearest to the output. The inputs come last.
        doubt = np.minimum(point, 1 - point)
        score = np.where(doubt > _NEARLY_WHOLE, 1 + levels + doubt, 0)
        node = int(np.where(box.lower == box.upper, -1, score).argmax())
        nearest = int(point[node] >= 0.5)
        boxes += box.fixing(node, 1 - nearest), box.fixing(node, nearest)
    return None


def _relax(
    cells: list[Cell], levels: Array, propagator: Propagator, box: Box, depth: int
) -> Generator[int, None, Relaxation | None]:
    """Builds the linear program, level by level. Returns None if there is no solution.

    The cells whose values follow from the output limit the sums of the others. Those limits make
    the rows much stronger, and often show that a cell is constant, which narrows the box.
    """
    relaxation, by_level = Relaxation(len(levels)), defaultdict(list)
    for cell in cells:
        if box.lower[cell.node] == box.upper[cell.node]:
            relaxation.add(cell.row(bool(box.lower[cell.node])))
        else:
            by_level[levels[cell.node]].append(cell)
    for level in sorted(by_level):
        rows: list[Row] = []
        for cell in by_level[level]:
            yield depth
            least, most = cell.bounds
            if len(cell.columns) >= _FEWEST_TO_BOUND:
                least = relaxation.least(cell.columns, cell.weights, box)
                most = -relaxation.least(cell.columns, -cell.weights, box)
            box.lower[cell.node] |= least >= cell.threshold
            box.upper[cell.node] &= most >= cell.threshold
            if box.lower[cell.node] > box.upper[cell.node]:
                return None
            if least < cell.threshold <= most:
                rows += cell.rows(least, most)
        for row in rows:
            relaxation.add(row)
        if not propagator.narrow(box):
            return None
    return relaxation
