"""Sequential logic as an and-inverter graph with latches. Every proof method works on this form.

Node 0 is false. A *literal* is twice a node's number, plus 1 if it is negated, so `x ^ 1` is NOT x.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

from mpsim import limits

FALSE, TRUE = 0, 1
_RETIMING_WORK = 300_000  # nodes rebuilt, in all rounds together


class Logic:
    """Builds a graph of gates. Asking twice for the same gate gives the same literal."""

    def __init__(self) -> None:
        self.gates: list[tuple[int, int] | None] = [None]  # by node; None for an input or a latch
        self.inputs: list[int] = []
        self.init: dict[int, bool] = {}  # by a latch's literal
        self.next: dict[int, int] = {}
        self._built: dict[tuple[int, int], int] = {}
        self._later: dict[tuple[int, bool], list[int]] = {}

    def _node(self, gate: tuple[int, int] | None = None) -> int:
        limits.GATES.check(len(self.gates))
        self.gates.append(gate)
        return 2 * len(self.gates) - 2

    def input(self) -> int:
        self.inputs.append(literal := self._node())
        return literal

    def latch(self, init: bool) -> int:
        """Adds a latch. The caller must then put its next value into `self.next`."""
        self.init[literal := self._node()] = init
        return literal

    def delayed(self, literal: int, ticks: int, before: bool = False) -> int:
        """`literal` that many ticks ago. It was `before` at tick -1, and false earlier."""
        if literal == FALSE and not before:
            return FALSE
        limits.GATES.check(ticks)
        line = self._later.setdefault((literal, before), [literal])
        while len(line) <= ticks:
            latch = self.latch(before and len(line) == 1)
            self.next[latch] = line[-1]
            line.append(latch)
        return line[ticks]

    def and_(self, a: int, b: int) -> int:
        if a > b:
            a, b = b, a
        if a in (FALSE, b ^ 1):
            return FALSE
        if a in (TRUE, b):
            return b
        if (a, b) not in self._built:
            self._built[a, b] = self._node((a, b))
        return self._built[a, b]

    def or_(self, a: int, b: int) -> int:
        return self.and_(a ^ 1, b ^ 1) ^ 1

    def xor(self, a: int, b: int) -> int:
        return self.and_(self.or_(a, b), self.and_(a, b) ^ 1)

    def all(self, literals: Iterable[int]) -> int:
        return reduce(self.and_, literals, TRUE)

    def any(self, literals: Iterable[int]) -> int:
        return reduce(self.or_, literals, FALSE)

    def model(self, outputs: Sequence[int]) -> "Model":
        """A model with all the inputs, and only the latches and gates that `outputs` need."""
        needed, stack = {0}, list(outputs)
        while stack:
            if (literal := stack.pop() & ~1) not in needed:
                needed.add(literal)
                if gate := self.gates[literal >> 1]:
                    stack += gate
                elif literal in self.init:
                    stack.append(self.next[literal])
        latches = [literal for literal in self.init if literal in needed]
        gates = {literal: gate for literal in sorted(needed) if (gate := self.gates[literal >> 1])}
        nodes = [FALSE, *self.inputs, *latches, *gates]
        place = {literal: 2 * k for k, literal in enumerate(nodes)}

        def moved(literal: int) -> int:
            return place[literal & ~1] | literal & 1

        return Model(
            len(self.inputs),
            [self.init[latch] for latch in latches],
            [moved(self.next[latch]) for latch in latches],
            [(moved(a), moved(b)) for a, b in gates.values()],
            list(map(moved, outputs)),
        )


@dataclass(frozen=True)
class Model:
    """Finished logic. Its nodes are false, the inputs, the latches and the gates, in that order."""

    inputs: int
    init: list[bool]
    next: list[int]
    gates: list[tuple[int, int]]
    outputs: list[int]

    @cached_property
    def first_gate(self) -> int:
        return 1 + self.inputs + len(self.init)

    def copy_into(self, logic: Logic, inputs: Iterable[int], latches: Iterable[int]) -> list[int]:
        """Copies the gates into `logic`. Returns the new literal for each old literal."""
        new = [form for literal in (FALSE, *inputs, *latches) for form in (literal, literal ^ 1)]
        and_ = logic.and_
        for a, b in self.gates:
            gate = and_(new[a], new[b])
            new += gate, gate ^ 1
        return new

    def evaluate(self, sources: Iterable[tuple[int, int]], lanes: int) -> list[int]:
        """Evaluates one tick for many cases at once. Each case is one bit (a lane) of an integer.

        `sources` gives, for each input and latch, the lanes in which it is true and those in which
        it is false; in the others it is unknown. Returns the lanes in which each literal is true.
        """
        true = [0, (1 << lanes) - 1, *(half for pair in sources for half in pair)]
        for a, b in self.gates:
            true += true[a] & true[b], true[a ^ 1] | true[b ^ 1]
        return true

    def run(self, rows: Iterable[Sequence[bool]]) -> list[list[int]]:
        """Each output's value at each tick, given a row of inputs for each tick."""
        latches: Sequence[int] = self.init
        columns: list[list[int]] = [[] for _ in self.outputs]
        for row in rows:
            true = self.evaluate(((int(bit), 1 - bit) for bit in (*row, *latches)), 1)
            latches = [true[literal] for literal in self.next]
            for column, literal in zip(columns, self.outputs, strict=True):
                column.append(true[literal])
        return columns

    @cached_property
    def memory(self) -> int | None:
        """The sequential depth: how many past ticks can affect the outputs. None with a loop."""
        reads: list[list[int]] = [[]] * (1 + self.inputs)
        reads += [[n >> 1] for n in self.next] + [[a >> 1, b >> 1] for a, b in self.gates]
        readers: list[list[int]] = [[] for _ in reads]
        for node, sources in enumerate(reads):
            for source in sources:
                readers[source].append(node)
        waiting, depth = list(map(len, reads)), [0] * len(reads)
        ready = list(range(1 + self.inputs))
        for source in ready:  # the loop appends to this list
            for node in readers[source]:
                depth[node] = max(depth[node], depth[source] + (node < self.first_gate))
                waiting[node] -= 1
                if waiting[node] == 0:
                    ready.append(node)
        return max(depth) if len(ready) == len(reads) else None

    def retimed(self) -> "Model":
        """An equivalent model with fewer latches, if retiming finds one.

        Gates that read only latches are computed a tick early, and their results are kept instead.
        A canonical net then keeps "is in state Q", and not which of its cells led there.
        """
        model = self
        for _ in range(1 + _RETIMING_WORK // (self.first_gate + len(self.gates))):
            if (earlier := model._one_tick_earlier()) is None:
                break
            model = earlier
        return model

    def _one_tick_earlier(self) -> "Model | None":
        is_early = [False] * (1 + self.inputs) + [True] * len(self.init)
        kept = {literal >> 1 for literal in (*self.next, *self.outputs)}
        for a, b in self.gates:
            is_early.append(is_early[a >> 1] and is_early[b >> 1])
            if not is_early[-1]:
                kept.update((a >> 1, b >> 1))
        nodes = sorted(node for node in kept if is_early[node])
        if len(nodes) >= len(self.init):
            return None

        logic = Logic()
        first = self.evaluate([(0, 0)] * self.inputs + [(int(v), int(not v)) for v in self.init], 1)
        now = {0: FALSE} | {node: logic.input() for node in range(1, 1 + self.inputs)}
        now |= {node: logic.latch(bool(first[2 * node])) for node in nodes}

        def at(literal: int) -> int:
            return now[literal >> 1] ^ literal & 1

        for node, (a, b) in enumerate(self.gates, self.first_gate):
            if not is_early[node]:
                now[node] = logic.and_(at(a), at(b))
        later = self.copy_into(logic, [FALSE] * self.inputs, map(at, self.next))
        logic.next = {now[node]: later[2 * node] for node in nodes}
        return logic.model(list(map(at, self.outputs)))
