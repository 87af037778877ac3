"""Bounded model checking: asks a SAT solver if the output can be true at tick 0, 1, 2 and so on.

It is good at finding early mistakes in circuits with many inputs. For a model without loops it also
gives a proof, because every tick after the sequential depth poses the same question.
"""

import time
from itertools import count

import numpy as np

from mpsim import limits
from mpsim.circuit.exact import Array
from mpsim.proofs.logic.gates import Logic, Model
from mpsim.proofs.logic.sat import Solver
from mpsim.proofs.methods.method import Finding, Method


class Unrolling:
    """One copy of a model's gates for each tick, starting from the initial state or from any."""

    def __init__(self, model: Model, from_anywhere: bool = False) -> None:
        self.model, self.logic = model, Logic()
        self.solver = Solver(self.logic)
        self.inputs: list[list[int]] = []
        self.state = [self.logic.input() if from_anywhere else int(value) for value in model.init]

    @property
    def has_room(self) -> bool:
        model = self.model
        return len(self.logic.gates) + len(model.gates) + 4 * model.first_gate < limits.GATES.most

    def tick(self) -> int:
        """Adds a tick, and returns its first output."""
        self.inputs.append([self.logic.input() for _ in range(self.model.inputs)])
        new = self.model.copy_into(self.logic, self.inputs[-1], self.state)
        self.state = [new[literal] for literal in self.model.next]
        return new[self.model.outputs[0]]

    def solution(self) -> Array:
        rows = [[self.solver.value(literal) for literal in row] for row in self.inputs]
        return np.array(rows, bool)


def bounded(model: Model) -> Method:
    unrolling = Unrolling(model)
    for tick in count():
        if model.memory is not None and tick > model.memory:
            return Finding("bmc")
        if not unrolling.has_room:
            break
        bad = unrolling.tick()
        if (yield from unrolling.solver.solve([bad], tick)):
            return Finding("bmc", unrolling.solution())
        unrolling.solver.add(bad ^ 1)
    return None


def with_first_input(model: Model, values: list[bool], deadline: float) -> Array | None:
    """Inputs that make the output true at the last tick, with the first input as given."""
    unrolling, assumed = Unrolling(model), []
    for value in values:
        if not unrolling.has_room or time.monotonic() > deadline:
            return None
        bad = unrolling.tick()
        assumed.append(unrolling.inputs[-1][0] ^ (not value))
    efforts = unrolling.solver.solve([*assumed, bad], 0)
    try:
        while time.monotonic() < deadline:
            next(efforts)
    except StopIteration as end:
        return unrolling.solution() if end.value else None
    return None
