"""Finds an input that has some property, to show it in an error message."""

from mpsim.errors import OutOfReachError
from mpsim.proofs.logic.gates import FALSE, Logic

_EFFORT = 100  # rounds of the SAT solver
_MOST_LOWERED = 64  # inputs, because each takes another search


def find_input(gates: Logic, literal: int, question: str) -> list[int] | None:
    """A row of input bits that makes the literal true, or None. It is the first in a truth table.

    If the search takes too long, the error says that mpsim cannot tell `question`.
    """
    if literal == FALSE:
        return None
    from mpsim.proofs.logic.sat import Solver

    solver = Solver(gates)

    def is_possible(assumed: list[int], effort: int) -> bool | None:
        search = solver.solve(assumed, 0)
        try:
            for _ in range(effort + 1):
                next(search)
        except StopIteration as end:
            return bool(end.value)
        return None

    if (found := is_possible([literal], _EFFORT)) is None:
        raise OutOfReachError(f"too hard: mpsim cannot tell {question}")
    if not found:
        return None
    row, assumed = [int(solver.value(bit)) for bit in gates.inputs], [literal]
    for k, bit in enumerate(gates.inputs[:_MOST_LOWERED]):
        if row[k] and is_possible([*assumed, bit ^ 1], 1):
            row = [int(solver.value(bit)) for bit in gates.inputs]
        assumed.append(bit ^ 1 ^ row[k])
    return row
