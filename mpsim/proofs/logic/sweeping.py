"""SAT sweeping: random inputs suggest which gates are equal, and a SAT solver decides."""

import heapq
import random
from collections.abc import Container, Iterator
from typing import Literal

from pysat.solvers import Glucose4

from mpsim.proofs.logic.gates import FALSE, Logic, Model
from mpsim.proofs.logic.threshold import reaches

EXHAUSTIVE_INPUTS = 12  # up to here every input is tried, and no solver is needed
_MOST_LANE_BITS = 1 << 32  # of all gates together, if a few more inputs are all tried
_RANDOM_LANES = 1024
_NEW_LANES = 32  # for each counterexample: itself, and inputs that differ from it in one bit
_FEWEST_NEW_LANES = 4  # for each, when several counterexamples are added together
_WINDOWS = (40, 200)  # numbers of gates that the solver sees before it sees them all
_CONFLICTS = 5_000
_CANDIDATES = 6
_GATES_PER_REFINEMENT = 2_500  # a larger graph collects several counterexamples first


class _MergingLogic(Logic):
    def __init__(self) -> None:
        super().__init__()
        self.replaced: dict[int, int] = {}  # gates that are proved equal to a known literal

    def and_(self, a: int, b: int) -> int:
        literal = super().and_(a, b)
        return self.replaced.get(literal, literal)


class Sweeper:
    """Holds a copy of a model without latches or sums, and finds its gates that equal new ones.

    Attributes:
        logic: the copy, to which the caller adds the new gates. The solver knows nothing about a
            sum that is added there as a single node.
        outputs: the model's outputs in the copy.
        lanes: how many inputs are simulated. It grows with each counterexample.
    """

    def __init__(self, model: Model) -> None:
        self.logic = logic = _MergingLogic()
        for _ in range(model.inputs):
            logic.input()
        self._known = dict.fromkeys(range(len(logic.gates)))  # the nodes that others may equal
        self._random = random.Random(0)
        self._whole = _Whole(logic)
        self._levels: list[int] = []
        self._pending: list[set[int]] = []
        count = len(logic.inputs)
        # A truth table has gates for each row, and the solver would have to find them one by one.
        is_table = count <= EXHAUSTIVE_INPUTS + 3 and 1 << count <= 4 * len(model.gates)
        fits = len(model.gates) << count <= _MOST_LANE_BITS
        self.is_exhaustive = count <= EXHAUSTIVE_INPUTS or (is_table and fits)
        if self.is_exhaustive:
            self.lanes, columns = 1 << count, counting_lanes(count)
        else:
            self.lanes, columns = _RANDOM_LANES, [self._draw() for _ in range(count)]
        self._inputs = {lit >> 1: c for lit, c in zip(logic.inputs, columns, strict=True)}
        self._classify()
        copies = list(range(2 * len(logic.gates)))
        for a, b in model.gates:
            literal = self.merged(logic.and_(copies[a], copies[b]), thorough=False)
            copies += literal, literal ^ 1
        self.outputs = [copies[literal] for literal in model.outputs]

    def _draw(self) -> int:
        """Some lanes have few ones and some have many, so that wide gates change too."""
        size, draw = _RANDOM_LANES // 8, self._random.getrandbits
        lanes = draw(2 * size)
        for rounds in (2, 3, 5):
            few, many = -1, 0
            for _ in range(rounds):
                few, many = few & draw(size), many | draw(size)
            lanes = (lanes << size | few) << size | many
        return lanes

    def _classify(self) -> None:
        self._every = (1 << self.lanes) - 1
        self._values: list[int] = []
        self._classes: dict[int, list[int]] = {}
        self.value(2 * len(self.logic.gates) - 2)
        for node in self._known:
            self._add_to_class(node)

    def _add_to_class(self, node: int) -> None:
        value = self._values[node]
        key = value ^ self._every if value & 1 else value
        self._classes.setdefault(key, []).append(2 * node + (value & 1))

    def value(self, literal: int) -> int:
        """The lanes in which a literal is true."""
        values, every, gates = self._values, self._every, self.logic.gates
        for node in range(len(values), (literal >> 1) + 1):
            if gate := gates[node]:
                a, b = values[gate[0] >> 1], values[gate[1] >> 1]
                values.append((a ^ every if gate[0] & 1 else a) & (b ^ every if gate[1] & 1 else b))
            elif rule := self.logic.sums.get(node):
                values.append(reaches(((self.value(x), w) for x, w in rule.terms), rule.need))
            else:
                values.append(self._inputs.get(node, 0))
        return values[literal >> 1] ^ every if literal & 1 else values[literal >> 1]

    def alike(self, literal: int) -> Iterator[int]:
        """The known literals that agree with this one in all lanes."""
        flip = self.value(literal) & 1
        return (known ^ flip for known in self._classes.get(self.value(literal ^ flip), ()))

    def merged(self, literal: int, thorough: bool = True) -> int:
        """A known literal that is proved equal to this one, or else this one, which is now known.

        If it is not `thorough`, the solver sees only one candidate, in the smallest window.
        """
        if literal >> 1 in self._known:
            return literal
        tried: set[int] = set()
        while len(tried) < (_CANDIDATES if thorough else 1):
            untried = (known for known in self.alike(literal) if known not in tried)
            other = next(untried, None) if thorough else max(untried, default=None)
            if other is None:
                break
            verdict = self._are_equal(literal, other, thorough)
            if verdict:
                self.logic.replaced[literal & ~1] = other ^ literal & 1
                self._whole.equate(literal, other)
                return other
            if verdict is None:
                break
            tried.add(other)
        self.keep(literal)
        return literal

    def keep(self, literal: int) -> None:
        """Makes a literal known, so that later ones can be merged with it."""
        self._known[literal >> 1] = None
        self.value(literal)
        self._add_to_class(literal >> 1)

    def _are_equal(self, a: int, b: int, thorough: bool) -> bool | None:
        """For literals that agree in all lanes. None if the solver has not decided."""
        if self.is_exhaustive:
            return True
        with Glucose4() as solver:
            window = _Window(self.logic, self._all_levels(), solver, a, b)
            for size in _WINDOWS if thorough else _WINDOWS[:1]:
                window.grow(size, self._known)
                if (differs := _solve(solver)) is False:
                    return True
                if differs is None:
                    break
                if window.is_whole:
                    return self._refine(solver.get_model(), window.numbers)
        if not thorough:
            return None
        if differs := self._whole.can_differ(a, b):
            return self._refine(self._whole.solver.get_model(), self._whole.numbers)
        return None if differs is None else True

    def _all_levels(self) -> list[int]:
        levels = self._levels
        for gate in self.logic.gates[len(levels) :]:
            levels.append(1 + max(levels[gate[0] >> 1], levels[gate[1] >> 1]) if gate else 0)
        return levels

    def _refine(self, solution: list[int], numbers: dict[int, int]) -> Literal[False] | None:
        """Adds lanes for a solution. Returns False if it is sure to be a counterexample."""
        used = (node for node in self._inputs if 0 < numbers.get(node, 0) <= len(solution))
        self._pending.append({node for node in used if solution[numbers[node] - 1] > 0})
        if len(self._pending) * _GATES_PER_REFINEMENT >= len(self.logic.gates):
            self._add_lanes()
        return False if numbers.keys().isdisjoint(self.logic.sums) else None

    def _add_lanes(self) -> None:
        nodes, count = list(self._inputs), max(_FEWEST_NEW_LANES, _NEW_LANES // len(self._pending))
        for true in self._pending:
            for node in nodes:
                self._inputs[node] = self._inputs[node] << count | (node in true) * (2**count - 1)
            for lane in range(1, count):
                self._inputs[self._random.choice(nodes)] ^= 1 << lane
            self.lanes += count
        self._pending = []
        self._classify()


class _Window:
    """The gates nearest to two literals, as clauses. The nodes at its edge are left free.

    It first takes the gates on which only one of the two depends, the deepest first. Those on
    which both depend matter less, and come later.
    """

    def __init__(self, logic: Logic, levels: list[int], solver: Glucose4, a: int, b: int) -> None:
        self._logic, self._levels, self._solver = logic, levels, solver
        self.numbers = {FALSE: 1}
        self._sides = {FALSE: 0}  # 1 if the first literal depends on the node, plus 2 for the other
        self._edge: list[tuple[int, int, int, bool]] = []  # turn, minus level, node, has waited
        self._size = 0
        x, y = self._variable(a, 1, 0), self._variable(b, 2, 0)
        solver.append_formula([[-1], [x, y], [-x, -y]])

    @property
    def is_whole(self) -> bool:
        return not self._edge

    def _variable(self, literal: int, sides: int, turn: int) -> int:
        if (number := self.numbers.get(node := literal >> 1)) is None:
            number = self.numbers[node] = len(self.numbers) + 1
            if self._logic.gates[node]:
                heapq.heappush(self._edge, (turn, -self._levels[node], node, False))
        self._sides[node] = self._sides.get(node, 0) | sides
        return -number if literal & 1 else number

    def grow(self, size: int, known: Container[int]) -> None:
        """Takes in gates until it has `size` of the `known` nodes."""
        add = self._solver.add_clause
        while self._edge and self._size < size:
            turn, height, node, has_waited = heapq.heappop(self._edge)
            sides = self._sides[node]
            if sides == 3 and not has_waited:
                heapq.heappush(self._edge, (turn + 1, height, node, True))
                continue
            a, b = (self._variable(source, sides, turn) for source in self._logic.gates[node] or ())
            gate = self.numbers[node]
            add([-gate, a]), add([-gate, b]), add([gate, -a, -b])
            self._size += node in known


class _Whole:
    """One solver for all the questions that a window cannot decide.

    It keeps the gates that were merged, because what was proved about them is often needed again.
    """

    def __init__(self, logic: Logic) -> None:
        self._logic, self.solver, self.numbers = logic, Glucose4(bootstrap_with=[[-1]]), {FALSE: 1}
        self._equal: list[tuple[int, int]] = []  # pairs that the solver has not been told yet

    def equate(self, a: int, b: int) -> None:
        self._equal.append((a, b))

    def can_differ(self, a: int, b: int) -> bool | None:
        while self._equal:
            x, y = map(self._define, self._equal.pop())
            self.solver.append_formula([[-x, y], [x, -y]])
        x, y = self._define(a), self._define(b)
        differs = _solve(self.solver, x, -y)
        return _solve(self.solver, -x, y) if differs is False else differs

    def _define(self, literal: int) -> int:
        numbers, add, stack = self.numbers, self.solver.add_clause, list[int]()

        def variable(literal: int) -> int:
            if (node := literal >> 1) not in numbers:
                numbers[node] = len(numbers) + 1
                stack.append(node)
            return -numbers[node] if literal & 1 else numbers[node]

        found = variable(literal)
        while stack:
            if sources := self._logic.gates[node := stack.pop()]:
                gate, a, b = numbers[node], *map(variable, sources)
                add([-gate, a]), add([-gate, b]), add([gate, -a, -b])
        return found


def _solve(solver: Glucose4, *assumed: int) -> bool | None:
    solver.conf_budget(_CONFLICTS)
    # Without `expect_interrupt`, python-sat replaces the handler of Ctrl-C.
    return solver.solve_limited(assumed, expect_interrupt=True)


def counting_lanes(count: int) -> list[int]:
    """For each of `count` bits, the lanes whose number has that bit."""
    every = (1 << (1 << count)) - 1
    return [every ^ every // ((1 << (1 << k)) + 1) for k in range(count)]
