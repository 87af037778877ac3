"""Finds the short cycles of a circuit with a SAT solver, without visiting its other states.

The circuit is unrolled by one more tick for each period. The solver is asked for a run that ends in
the state in which it began. Each answer is a cycle, whose states are then forbidden. The shorter
cycles are all forbidden by then, so each cycle is found once, at its own period.
"""

import math
import time
from collections.abc import Iterator, Sequence

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.proofs.attractors.states import StateSpace
from mpsim.proofs.logic.gates import Logic
from mpsim.proofs.logic.sat import Solver

_ATTEMPTS_TO_END_EARLY = 2


class CycleSearch:
    """Raises `TimeoutError` when the deadline passes. `period` says how far it has come."""

    def __init__(self, space: StateSpace, deadline: float) -> None:
        self.period = 1
        self._space, self._deadline = space, deadline

    def cycles(self, longest: int) -> Iterator[list[list[int]]]:
        """The states of each cycle with a period up to `longest`. The shortest come first."""
        if not self._space.width:
            yield [[]]
            return
        model = self._space.model(self._deadline)
        logic = Logic()
        solver = Solver(logic)
        latches = [[logic.input() for _ in model.init]]  # at each tick
        states: list[Array] = []  # at each tick, the literals for +1 and -1 of each value
        known: list[list[bool]] = []  # the latches in each state of the cycles found

        for period in range(1, longest + 1):
            self.period = period
            literals = model.copy_into(logic, [], latches[-1])
            states.append(np.reshape([literals[output] for output in model.outputs], (-1, 2)))
            latches.append([literals[following] for following in model.next])
            if period == 1:
                self._allow_only_states(solver, states[0])
            solver.define(states[-1].ravel().tolist())
            returns = logic.input()
            for first, last in zip(latches[0], latches[-1], strict=True):
                solver.add(returns ^ 1, first, last ^ 1)
                solver.add(returns ^ 1, first ^ 1, last)
            while self._solve(solver, [returns]):
                values = np.array([_values(solver, state.ravel().tolist()) for state in states])
                cycle = [_values(solver, tick) for tick in latches[:-1]]
                yield (values[:, ::2].astype(int) - values[:, 1::2]).tolist()
                _forbid(solver, latches[0], cycle)
                known += cycle
            solver.add(returns ^ 1)
            # If every run of this length ends in a known cycle, there are no other cycles.
            if period.bit_count() == 1 and 4 <= period < longest:
                _forbid(solver, latches[-1], known)
                if self._solve(solver, [], _ATTEMPTS_TO_END_EARLY) is False:
                    return

    def _allow_only_states(self, solver: Solver, state: Array) -> None:
        """The latches could also say that a value is both +1 and -1, or that a bit is -1."""
        kinds = self._space.is_bit, self._space.is_ternary
        for (above, below), is_bit, is_ternary in zip(state.tolist(), *kinds, strict=True):
            solver.add(above ^ 1, below ^ 1)
            if is_bit:
                solver.add(below ^ 1)
            elif not is_ternary:
                solver.add(above, below)

    def _solve(self, solver: Solver, assumed: list[int], attempts: float = math.inf) -> bool | None:
        """Whether there is a solution, or None if the solver does not know after its attempts."""
        solving = solver.solve(assumed, 0)
        try:
            while attempts >= 0:
                if time.monotonic() > self._deadline:
                    raise TimeoutError
                next(solving)
                attempts -= 1
        except StopIteration as stop:
            return bool(stop.value)
        return None


def _values(solver: Solver, literals: Sequence[int]) -> list[bool]:
    return list(map(solver.value, literals))


def _forbid(solver: Solver, latches: list[int], states: list[list[bool]]) -> None:
    for state in states:
        solver.add(*(latch ^ value for latch, value in zip(latches, state, strict=True)))
