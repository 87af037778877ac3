"""Cells whose weights are unknown, as gates for a SAT solver."""

from collections.abc import Generator, Iterable
from typing import TypeVar

from mpsim.proofs.logic.gates import TRUE, Logic
from mpsim.proofs.logic.sat import Solver
from mpsim.proofs.logic.sums import Sums

_Result = TypeVar("_Result")
# A search yields the work of each small step, so that several can take turns until a deadline.
Search = Generator[int, None, _Result]

Number = list[tuple[int, int]]  # the sum of the weights of those literals that are true


_MOST_GATES = 300_000
_WORK_OF_A_ROUND = 5_000


class TooLargeError(Exception):
    """A question has grown beyond what the solver could answer."""


class Unknowns:
    """A solver, with whole numbers and cells among its variables."""

    def __init__(self) -> None:
        self.logic = Logic()
        self.sums, self.solver = Sums(self.logic), Solver(self.logic)
        self._counted = 0

    def number(self, lowest: int, highest: int) -> Number:
        """A new unknown in this range. With a negative `lowest`, it is in two's complement."""
        number = [(self.logic.input(), 1 << k) for k in range(max(highest, -lowest).bit_length())]
        if lowest < 0:
            number.append((self.logic.input(), -(1 << len(number))))
        self.solver.add(self.sums.at_least(number, lowest))
        self.solver.add(self.sums.at_least(number, highest + 1) ^ 1)
        return number

    def is_used(self, number: Number) -> int:
        return self.logic.any(bit for bit, _ in number)

    def times(self, number: Number, literal: int = TRUE, factor: int = 1) -> Number:
        return [(self.logic.and_(bit, literal), weight * factor) for bit, weight in number]

    def fires(self, terms: Iterable[Number], threshold: Number) -> int:
        """A literal for "the terms add up to the threshold or more"."""
        if len(self.logic.gates) > _MOST_GATES:
            raise TooLargeError
        flat = [pair for term in terms for pair in term]
        return self.sums.at_least(flat + self.times(threshold, factor=-1), 0)

    def work(self) -> int:
        """The number of gates that are new since the last call. This is the unit of all work."""
        before, self._counted = self._counted, len(self.logic.gates)
        return self._counted - before

    def solve(self) -> Search[bool]:
        gates = len(self.logic.gates)
        yield self.work() + gates // 10
        search = self.solver.solve([], _WORK_OF_A_ROUND + gates // 2)
        next(search)  # this only announces the first round
        return (yield from search)

    def value(self, number: Number) -> int:
        return sum(weight for bit, weight in number if self.solver.value(bit))


def growing_weights(largest: int) -> list[int]:
    """The bounds to try in turn: 1, 3, 7 and so on. Small weights are found much sooner."""
    return [min((2 << k) - 1, largest) for k in range(largest.bit_length())]
