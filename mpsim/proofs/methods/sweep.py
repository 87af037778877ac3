"""Simulation, then SAT sweeping. It is best for large circuits without loops.

Two circuits with the same function usually agree at many inner points. Each such pair is proved
and merged, from the inputs onwards, so that every question to the solver is a small one.
"""

from collections.abc import Callable, Generator

from mpsim.proofs.logic import lanes
from mpsim.proofs.logic.gates import FALSE, Logic, Model
from mpsim.proofs.logic.sat import Solver
from mpsim.proofs.logic.sums import Sums, is_wide
from mpsim.proofs.logic.sweeping import Sweeper
from mpsim.proofs.methods.method import Method
from mpsim.proofs.methods.ticks import Satisfying, tick_by_tick

# Gets a graph, and two of its literals that agree in the simulation. True if it proves them equal.
Compare = Callable[[Logic, int, int], Generator[int, None, bool]]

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
    sweeper = Sweeper(Model(model.inputs, [], [], [], []))
    gates, sums, smaller = sweeper.logic, Sums(sweeper.logic), Logic()
    for _ in range(model.inputs):
        smaller.input()
    # For each literal of the model: its form as gates, and its form in the smaller model.
    as_gates, new = list(range(2 * model.first_gate)), list(range(2 * model.first_gate))
    twins = dict(zip(as_gates, new, strict=True))
    simulated, step = 0, 1 + len(model.gates) // _CHECKS
    for node in range(model.first_gate, model.size + 1):
        if node == model.size or (node - model.first_gate) % step == 0:
            if simulated < sweeper.lanes and (values := _simulate(model, sweeper)) is not None:
                return values
            if sweeper.is_exhaustive or node == model.size:
                break
            simulated = sweeper.lanes
        yield depth
        rule = model.sums.get(node)
        if rule is None:
            literal = sweeper.merged(model.copy_gate(node, gates, as_gates))
        else:
            literal = gates.at_least(rule.renamed(as_gates), rule.need)
            if literal in twins:
                pass
            elif not (rule := gates.sums.get(literal >> 1)):
                literal = sweeper.merged(literal)
            elif not (compare_wide and is_wide(rule)):
                literal = sweeper.merged(sums.at_least(*rule) ^ literal & 1)
            else:
                others = [other for other in sweeper.alike(literal) if other > 1][:1]
                if others and (yield from compare_wide(gates, literal, others[0])):
                    literal = others[0]
                else:
                    sweeper.keep(literal)
        if literal not in twins:
            twins[literal] = model.copy_gate(node, smaller, new)
            twins[literal ^ 1] = twins[literal] ^ 1
        as_gates += literal, literal ^ 1
        new += twins[literal], twins[literal] ^ 1
    if sweeper.is_exhaustive or new[model.outputs[0]] == FALSE:
        return None
    return smaller.model([new[model.outputs[0]]])


def _simulate(model: Model, sweeper: Sweeper) -> list[bool] | None:
    """One of the sweeper's inputs that makes the output true, if it has one."""
    columns = [sweeper.value(literal) for literal in sweeper.logic.inputs]
    true = model.evaluate(lanes.known(columns, sweeper.lanes), sweeper.lanes)[model.outputs[0]]
    return [bool(column >> lanes.first(true) & 1) for column in columns] if true else None
