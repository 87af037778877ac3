"""Finds an input that has some property, to show it in an error message."""

from mpsim.errors import MpsimError
from mpsim.proofs.logic.gates import FALSE, Logic

_EFFORT = 10  # rounds of the SAT solver after the first of each search, in all searches together
_MOST_LOWERED = 64  # inputs, because each takes another search


class InputSearch:
    """Searches in one graph of gates, with a bound on the effort of all searches together."""

    def __init__(self, gates: Logic) -> None:
        self.gates = gates
        self._effort = _EFFORT

    def find(self, literal: int, question: str) -> list[int] | None:
        """A row of input bits that makes the literal true, or None. Early rows are preferred.

        If the search takes too long, the error says that mpsim cannot tell `question`.
        """
        if literal == FALSE:
            return None
        from mpsim.proofs.logic.sat import Solver

        solver, inputs = Solver(self.gates), self.gates.inputs

        def is_possible(assumed: list[int]) -> bool | None:
            search = solver.solve(assumed, 0)
            next(search)  # it yields before each round
            try:
                while True:
                    next(search)
                    if self._effort == 0:
                        return None
                    self._effort -= 1
            except StopIteration as end:
                return bool(end.value)

        if (found := is_possible([literal])) is None:
            raise MpsimError(f"too hard: mpsim cannot tell {question}")
        if not found:
            return None
        row, assumed = [int(solver.value(bit)) for bit in inputs], [literal]
        for k, bit in enumerate(inputs[:_MOST_LOWERED]):
            if row[k] and self._effort and is_possible([*assumed, bit ^ 1]):
                row = [int(solver.value(bit)) for bit in inputs]
            assumed.append(bit ^ 1 ^ row[k])
        return row
