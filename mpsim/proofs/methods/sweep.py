"""Simulation, then SAT sweeping. It is best for large circuits without loops.

Two circuits with the same function usually agree at many inner points. Each such pair is proved
and merged, from the inputs onwards, so that every question to the solver is a small one.
"""

from collections.abc import Callable, Generator
from itertools import product

from mpsim.proofs.logic import lanes
from mpsim.proofs.logic.gates import FALSE, TRUE, Logic, Model
from mpsim.proofs.logic.sat import Solver
from mpsim.proofs.logic.sums import Sums, is_wide
from mpsim.proofs.logic.sweeping import Sweeper, counting_lanes
from mpsim.proofs.methods.method import Method
from mpsim.proofs.methods.ticks import Satisfying, tick_by_tick

# Gets a graph, and two of its literals that agree in the simulation. True if it proves them equal.
Compare = Callable[[Logic, int, int], Generator[int, None, bool]]

_LANE_BITS = 14  # all values of this many inputs are simulated at once
_MOST_TO_ENUMERATE = 300_000  # nodes and terms, times the number of such simulations
_CHECKS = 20  # how often the output is simulated again during one sweep


def sweep(model: Model) -> Method:
    return tick_by_tick(model, _satisfy, "sweep")


def _satisfy(model: Model, depth: int) -> Satisfying:
    smaller = yield from swept(model, depth)
    if not isinstance(smaller, Model):
        return smaller
    logic = Logic()
    inputs = [logic.input() for _ in range(smaller.inputs)]
    solver, output = Solver(logic), smaller.copy_into(logic, inputs, ())[smaller.outputs[0]]
    return list(map(solver.value, inputs)) if (yield from solver.solve([output], depth)) else None


def swept(
    model: Model, depth: int, compare_wide: Compare | None = None
) -> Generator[int, None, Model | list[bool] | None]:
    """The model with its equal nodes merged, unless that already gives the answer of `Satisfy`.

    With `compare_wide`, wide sums are compared by that function, and do not become gates.
    """
    if model.outputs[0] == FALSE:
        return None
    if model.cost << max(model.inputs - _LANE_BITS, 0) <= _MOST_TO_ENUMERATE:
        return (yield from _try_every_input(model, depth))
    sweeper, smaller = Sweeper(Model(model.inputs, [], [], [], [])), Logic()
    sums = Sums(sweeper.logic)
    for _ in range(model.inputs):
        smaller.input()
    # For each literal of the model: its form in the sweeper, and its form in the smaller model.
    as_gates, new = list(range(2 * model.first_gate)), list(range(2 * model.first_gate))
    twins = dict(zip(as_gates, new, strict=True))
    simulated, step = 0, 1 + len(model.gates) // _CHECKS
    for count, node in enumerate(range(model.first_gate, model.size)):
        if count % step == 0 and simulated < sweeper.lanes:
            simulated, columns = sweeper.lanes, list(map(sweeper.value, sweeper.logic.inputs))
            if (values := _simulate(model, columns, simulated)) is not None:
                return values
        yield depth
        literal = model.copy_gate(node, sweeper.logic, as_gates)
        if literal not in twins:
            literal = yield from _merged(literal, sweeper, sums, compare_wide)
        if literal not in twins:
            twins[literal] = model.copy_gate(node, smaller, new)
            twins[literal ^ 1] = twins[literal] ^ 1
        as_gates += literal, literal ^ 1
        new += twins[literal], twins[literal] ^ 1
    return None if (output := new[model.outputs[0]]) == FALSE else smaller.model([output])


def _merged(
    literal: int, sweeper: Sweeper, sums: Sums, compare_wide: Compare | None
) -> Generator[int, None, int]:
    """An earlier literal that is proved equal to this one, if there is one."""
    if not (rule := sweeper.logic.sums.get(literal >> 1)):
        return sweeper.merged(literal)
    if not (compare_wide and is_wide(rule)):
        return sweeper.merged(sums.at_least(*rule) ^ literal & 1)
    other = next((known for known in sweeper.alike(literal) if known > TRUE), None)
    if other and (yield from compare_wide(sweeper.logic, literal, other)):
        return other
    sweeper.keep(literal)
    return literal


def _try_every_input(model: Model, depth: int) -> Satisfying:
    in_lanes = min(model.inputs, _LANE_BITS)
    columns, count = counting_lanes(in_lanes), 1 << in_lanes
    for others in product((0, (1 << count) - 1), repeat=model.inputs - in_lanes):
        yield depth
        if (values := _simulate(model, [*columns, *others], count)) is not None:
            return values
    return None


def _simulate(model: Model, columns: list[int], count: int) -> list[bool] | None:
    """The inputs of the first lane in which the output is true, if there is one."""
    true = model.evaluate(lanes.known(columns, count), count)[model.outputs[0]]
    return [bool(column >> lanes.first(true) & 1) for column in columns] if true else None
