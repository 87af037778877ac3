"""An incremental SAT solver (CaDiCaL) for questions about gates."""

from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

from pysat.solvers import Cadical195

from mpsim.proofs.logic.gates import Logic
from mpsim.proofs.logic.sums import Sums

# CaDiCaL cannot be interrupted, but it can be given a budget and asked again.
_CONFLICTS = 2_000


def _number(literal: int) -> int:
    return -(literal >> 1) - 1 if literal & 1 else (literal >> 1) + 1


class Solver:
    """Adds the clauses of a gate only when a clause or an assumption depends on that gate."""

    def __init__(self, logic: Logic) -> None:
        self.logic, self._sums = logic, Sums(logic)
        self._solver = Cadical195(bootstrap_with=[[-1]])
        # On the main thread, python-sat installs a Ctrl-C handler that jumps out of C++ code, and
        # does not remove it. On another thread it installs none.
        self._thread = ThreadPoolExecutor(1)
        self._known = {0}
        self._model: list[int] = []

    def _define(self, literals: Iterable[int]) -> list[int]:
        literals = list(literals)
        stack = [literal >> 1 for literal in literals]
        add = self._solver.add_clause
        while stack:
            if (node := stack.pop()) not in self._known:
                self._known.add(node)
                if gate := self.logic.gates[node]:
                    a, b = map(_number, gate)
                    add([-node - 1, a]), add([-node - 1, b]), add([node + 1, -a, -b])
                    stack += gate[0] >> 1, gate[1] >> 1
                elif rule := self.logic.sums.get(node):
                    gates = self._sums.at_least(*rule)
                    add([-node - 1, _number(gates)]), add([node + 1, -_number(gates)])
                    stack.append(gates >> 1)
        return list(map(_number, literals))

    def define(self, literals: Iterable[int]) -> None:
        """Adds the gates behind these literals, so that `value` can be asked for them."""
        self._define(literals)

    def add(self, *clause: int) -> None:
        self._solver.add_clause(self._define(clause))

    def solve(self, assumed: Sequence[int], depth: int) -> Generator[int, None, bool]:
        """Returns whether `assumed` can all be true. Yields `depth` before each attempt."""
        numbers, self._model = self._define(assumed), []
        while True:
            yield depth
            self._solver.conf_budget(_CONFLICTS)
            answer = self._thread.submit(self._solver.solve_limited, numbers).result()
            if answer is not None:
                return bool(answer)

    def value(self, literal: int) -> bool:
        """The literal's value in the last solution. An input that nothing reads is false."""
        self._model = self._model or self._solver.get_model()
        node = literal >> 1
        is_true = node in self._known and node < len(self._model) and self._model[node] > 0
        return is_true != bool(literal & 1)

    def core(self, assumed: Iterable[int]) -> list[int]:
        """The unsatisfiable core: those of the last assumptions that are enough for a conflict."""
        core = set(self._solver.get_core() or ())
        return [literal for literal in assumed if _number(literal) in core]
