"""Property-directed reachability (Bradley's IC3). It is best where a short invariant exists.

Frame k holds clauses that are true of every state within k ticks. A *cube* is a set of latch
literals, and stands for the states that have them all. Each bad cube is traced back until a clause
blocks it, or until it meets the first state. When two frames agree, they are an invariant.
"""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from mpsim import limits
from mpsim.proofs.logic.gates import Logic, Model
from mpsim.proofs.logic.sat import Solver
from mpsim.proofs.methods.induction import merged
from mpsim.proofs.methods.method import Finding, Method

Cube = frozenset[int]


class _Goal(NamedTuple):
    """From each state of the cube, these inputs (a row for each tick) lead to a bad state."""

    cube: Cube
    inputs: list[list[bool]]


def pdr(model: Model) -> Method:
    frames = _Frames((yield from merged(model)))
    while len(frames.logic.gates) < limits.GATES.most // 2:
        while goal := (yield from frames.bad_goal()):
            if inputs := (yield from frames.block(goal)):
                return Finding("pdr", np.array(inputs, bool))
        if (yield from frames.extend()):
            return Finding("pdr")
    return None


class _Frames:
    def __init__(self, model: Model) -> None:
        logic = self.logic = Logic()
        self.inputs = [logic.input() for _ in range(model.inputs)]
        self.latches = [logic.input() for _ in model.init]
        new = model.copy_into(logic, self.inputs, self.latches)
        self.bad = new[model.outputs[0]]
        pairs = zip(self.latches, model.next, strict=True)
        self.later = {x ^ sign: new[literal] ^ sign for x, literal in pairs for sign in (0, 1)}
        starts = zip(self.latches, model.init, strict=True)
        self.first = frozenset(latch ^ (not value) for latch, value in starts)
        self.solver, self.lifter = Solver(logic), Solver(logic)
        self.switches = [logic.input()]  # a frame's clauses hold while its switch is on
        self.blocked: list[list[Cube]] = [[]]  # each cube is kept in the last frame that blocks it
        for literal in self.first:
            self.solver.add(self.switches[0] ^ 1, literal)

    @property
    def top(self) -> int:
        return len(self.switches) - 1

    def _ask(self, frame: int, literals: list[int]) -> Generator[int, None, bool]:
        return (yield from self.solver.solve([*self.switches[frame:], *literals], self.top))

    def _as_solved(self, literals: list[int]) -> list[int]:
        return [literal ^ (not self.solver.value(literal)) for literal in literals]

    def _lifted(self, results: list[int]) -> Generator[int, None, tuple[Cube, list[bool]]]:
        """The last solution's inputs, and as little of its state as still forces `results`."""
        inputs, state = self._as_solved(self.inputs), self._as_solved(self.latches)
        switch = self.logic.input()
        self.lifter.add(switch ^ 1, *(result ^ 1 for result in results))
        yield from self.lifter.solve([switch, *inputs, *state], self.top)
        cube = frozenset(self.lifter.core(state))
        self.lifter.add(switch ^ 1)
        return cube, [not literal & 1 for literal in inputs]

    def bad_goal(self) -> Generator[int, None, _Goal | None]:
        if not (yield from self._ask(self.top, [self.bad])):
            return None
        cube, inputs = yield from self._lifted([self.bad])
        return _Goal(cube, [inputs])

    def _predecessor(
        self, cube: Cube, frame: int, lift: bool
    ) -> Generator[int, None, tuple[bool, Cube, list[bool]]]:
        """Whether a state of the frame before can enter the cube from outside.

        If so, and with `lift`, a cube of such states and their inputs. If not, a part of the cube
        that cannot be entered either.
        """
        switch = self.logic.input()
        self.solver.add(switch ^ 1, *(literal ^ 1 for literal in cube))
        results = [self.later[literal] for literal in sorted(cube)]
        inputs: list[bool] = []
        if found := (yield from self._ask(frame - 1, [switch, *results])):
            if lift:
                cube, inputs = yield from self._lifted(results)
        else:
            core = set(self.solver.core(results))
            part = frozenset(literal for literal in cube if self.later[literal] in core)
            cube = part | {min(cube - self.first)} if part <= self.first else part
        self.solver.add(switch ^ 1)
        return found, cube, inputs

    def block(self, goal: _Goal) -> Generator[int, None, list[list[bool]] | None]:
        """Blocks the goal in the top frame, or returns inputs that lead to a bad state.

        No goal moves to a later frame, so the counterexample is a shortest one.
        """
        goals = [goal]
        while goals:
            goal, frame = goals[-1], self.top + 1 - len(goals)
            if goal.cube <= self.first:
                return goal.inputs
            found, cube, inputs = yield from self._predecessor(goal.cube, frame, lift=True)
            if found:
                goals.append(_Goal(cube, [inputs, *goal.inputs]))
                continue
            yield from self._learn(cube, frame)
            goals.pop()
        return None

    def _learn(self, cube: Cube, frame: int) -> Generator[int, None, None]:
        """Generalizes the cube by dropping literals, and blocks it in as late a frame as it can."""
        for literal in sorted(cube):
            if literal in cube and not cube - {literal} <= self.first:
                found, smaller, _ = yield from self._predecessor(
                    cube - {literal}, frame, lift=False
                )
                if not found:
                    cube = smaller
        while frame < self.top:
            found, _, _ = yield from self._predecessor(cube, frame + 1, lift=False)
            if found:
                break
            frame += 1
        self._add(cube, frame)

    def _add(self, cube: Cube, frame: int) -> None:
        for cubes in self.blocked[: frame + 1]:
            cubes[:] = [other for other in cubes if not cube <= other]
        self.blocked[frame].append(cube)
        self.solver.add(self.switches[frame] ^ 1, *(literal ^ 1 for literal in cube))

    def extend(self) -> Generator[int, None, bool]:
        """Adds a frame and carries clauses forward. True if two frames now agree."""
        self.switches.append(self.logic.input())
        self.blocked.append([])
        for frame in range(1, self.top):
            for cube in list(self.blocked[frame]):
                if not (yield from self._ask(frame, [self.later[literal] for literal in cube])):
                    self._add(cube, frame + 1)
            if not self.blocked[frame]:
                return True
        return False
