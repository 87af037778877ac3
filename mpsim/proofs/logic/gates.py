"""Sequential logic as an and-inverter graph with latches. Every proof method works on this form.

Node 0 is false. A *literal* is twice a node's number, plus 1 if it is negated, so `x ^ 1` is NOT x.
A graph may also have *sums*: nodes that stand for a whole threshold cell. `sums.expanded` turns
them into AND gates, for the methods that need that.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce

from mpsim import limits
from mpsim.proofs.logic.threshold import Encoder, Sum, Terms, Threshold

FALSE, TRUE = 0, 1
_LONGEST_CHAIN = 32  # an AND of more literals is built as a tree
_RETIMING_WORK = 300_000  # nodes rebuilt, in all rounds together


class Logic:
    """Builds a graph of gates. Asking twice for the same gate gives the same literal."""

    def __init__(self) -> None:
        self.gates: list[tuple[int, int] | None] = [None]  # by node; None for all other nodes
        self.sums: dict[int, Sum] = {}  # by node
        self.inputs: list[int] = []
        self.init: dict[int, bool] = {}  # by a latch's literal
        self.next: dict[int, int] = {}
        self._built: dict[tuple[int, int], int] = {}
        self._summed: dict[Sum, int] = {}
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
        rest = list(literals)
        while len(rest) > _LONGEST_CHAIN:
            rest = [reduce(self.and_, rest[k : k + 2]) for k in range(0, len(rest), 2)]
        return reduce(self.and_, rest, TRUE)

    def any(self, literals: Iterable[int]) -> int:
        return self.all(literal ^ 1 for literal in literals) ^ 1

    def at_least(self, terms: Terms, threshold: int) -> int:
        """A literal for "the weights of the true literals reach `threshold`", as a single node."""
        rule = Threshold.of(terms, threshold)
        # A rule and its opposite share their node.
        flip = bool(rule.weights) and rule.weights[min(rule.weights)] < 0
        weights, need = (rule.negated() if flip else rule).positive()
        if not 0 < need <= sum(weights.values()):
            return int(need <= 0) ^ flip
        normal = Sum.of(weights, need)
        if len(weights) <= 2:
            enough = [literal for literal, weight in normal.terms if weight >= normal.need]
            return (self.any(enough) if enough else self.all(weights)) ^ flip
        if normal not in self._summed:
            self._summed[normal] = literal = self._node()
            self.sums[literal >> 1] = normal
        return self._summed[normal] ^ flip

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
                elif rule := self.sums.get(literal >> 1):
                    stack += (source for source, _ in rule.terms)
        latches = [literal for literal in self.init if literal in needed]
        gates = {
            literal: self.gates[literal >> 1] or (FALSE, FALSE)
            for literal in sorted(needed)
            if self.gates[literal >> 1] or literal >> 1 in self.sums
        }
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
            {
                place[2 * node] >> 1: Sum(tuple((moved(x), w) for x, w in terms), need)
                for node, (terms, need) in self.sums.items()
                if 2 * node in needed
            },
        )


@dataclass(frozen=True)
class Model:
    """Finished logic. Its nodes are false, the inputs, the latches and the gates, in that order."""

    inputs: int
    init: list[bool]
    next: list[int]
    gates: list[tuple[int, int]]
    outputs: list[int]
    sums: dict[int, Sum] = field(default_factory=dict)  # by node; in `gates`, each is (0, 0)

    @cached_property
    def first_gate(self) -> int:
        return 1 + self.inputs + len(self.init)

    @property
    def size(self) -> int:
        return self.first_gate + len(self.gates)

    @cached_property
    def cost(self) -> int:
        """The number of nodes and of terms in sums, as a measure of the work of one tick."""
        return self.size + sum(len(rule.terms) for rule in self.sums.values())

    def sources(self, node: int) -> Sequence[int]:
        """The literals that a node reads. A latch reads its source one tick earlier."""
        if node < self.first_gate:
            return (self.next[node - 1 - self.inputs],) if node > self.inputs else ()
        if rule := self.sums.get(node):
            return [literal for literal, _ in rule.terms]
        return self.gates[node - self.first_gate]

    def copy_gate(self, node: int, logic: Logic, new: Sequence[int] | dict[int, int]) -> int:
        """Copies a gate or a sum into `logic`, given the new literal for each old literal."""
        if rule := self.sums.get(node):
            return logic.at_least(rule.renamed(new), rule.need)
        a, b = self.gates[node - self.first_gate]
        return logic.and_(new[a], new[b])

    def copy_into(
        self,
        logic: Logic,
        inputs: Iterable[int],
        latches: Iterable[int],
        encoder: Encoder | None = None,
    ) -> list[int]:
        """Copies the gates into `logic`. Returns the new literal for each old literal."""
        new = [form for literal in (FALSE, *inputs, *latches) for form in (literal, literal ^ 1)]
        and_, at_least, sums = logic.and_, (encoder or logic).at_least, self.sums
        for a, b in self.gates:
            if a != FALSE or not (rule := sums.get(len(new) >> 1)):
                gate = and_(new[a], new[b])
            else:
                gate = at_least(rule.renamed(new), rule.need)
            new += gate, gate ^ 1
        return new

    def evaluate(self, sources: Iterable[tuple[int, int]], lanes: int) -> list[int]:
        """Evaluates one tick for many cases at once. Each case is one bit (a lane) of an integer.

        `sources` gives, for each input and latch, the lanes in which it is true and those in which
        it is false; in the others it is unknown. Returns the lanes in which each literal is true.
        """
        true = [0, (1 << lanes) - 1, *(half for pair in sources for half in pair)]
        for a, b in self.gates:
            if a != FALSE or not (rule := self.sums.get(len(true) >> 1)):
                true += true[a] & true[b], true[a ^ 1] | true[b ^ 1]
            else:
                true += rule.evaluate(true)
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
    def depths(self) -> dict[int, int] | None:
        """For each node, how many past ticks can affect it. None with a loop.

        Each node comes after its sources, and that includes the latches.
        """
        readers: list[list[int]] = [[] for _ in range(self.size)]
        waiting, depth = [0] * self.size, [0] * self.size
        for node in range(self.size):
            for source in self.sources(node):
                readers[source >> 1].append(node)
                waiting[node] += 1
        ready, first_gate = list(range(1 + self.inputs)), self.first_gate
        for source in ready:  # the loop appends to this list
            for node in readers[source]:
                depth[node] = max(depth[node], depth[source] + (node < first_gate))
                waiting[node] -= 1
                if waiting[node] == 0:
                    ready.append(node)
        return {node: depth[node] for node in ready} if len(ready) == self.size else None

    @cached_property
    def memory(self) -> int | None:
        """The sequential depth: how many past ticks can affect the outputs. None with a loop."""
        return None if self.depths is None else max(self.depths.values())

    def retimed(self) -> "Model":
        """An equivalent model with fewer latches, if retiming finds one.

        Gates that read only latches are computed a tick early, and their results are kept instead.
        A canonical net then keeps "is in state Q", and not which of its cells led there.
        The model must have no sums.
        """
        model = self
        for _ in range(1 + _RETIMING_WORK // self.size):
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
