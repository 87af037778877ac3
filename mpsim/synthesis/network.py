"""A threshold network: cells without loops, and as yet without delays or names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from mpsim.proofs.logic.gates import FALSE, TRUE
from mpsim.proofs.logic.threshold import Terms, Threshold


@dataclass
class Network:
    """Node 0 is false, nodes 1 to `inputs` are the inputs, and the cells follow.

    As in a gate graph, a literal is twice a node's number, plus 1 if it is negated.

    Attributes:
        cells: the rule of each cell, by node. A cell comes after the cells that it reads.
        outputs: a literal for each output bit.
    """

    inputs: int
    cells: dict[int, Threshold] = field(default_factory=dict)
    outputs: list[int] = field(default_factory=list)

    @property
    def input_literals(self) -> list[int]:
        return list(range(2, 2 * self.inputs + 2, 2))

    def add(self, terms: Terms, threshold: int) -> int:
        """The literal of a new cell. A constant, or a copy of a literal, needs no cell."""
        rule = Threshold.of(terms, threshold)
        if (literal := as_literal(rule)) is not None:
            return literal
        if rule.largest_weight > 1:
            if literals := conjuncts(rule):
                rule = Threshold.of(((literal, 1) for literal in literals), len(literals))
            elif literals := conjuncts(rule.negated()):
                rule = Threshold.of(((literal ^ 1, 1) for literal in literals), 1)
        node = next(reversed(self.cells), self.inputs) + 1
        self.cells[node] = rule
        return 2 * node

    def levels(self) -> dict[int, int]:
        """For each node, the number of cells on the longest path from an input to it."""
        levels = dict.fromkeys(range(self.inputs + 1), 0)
        for node, rule in self.cells.items():
            levels[node] = 1 + max(map(levels.__getitem__, rule.weights), default=0)
        return levels

    @property
    def depth(self) -> int:
        levels = self.levels()
        return max((levels[literal >> 1] for literal in self.outputs), default=0)

    @property
    def largest_weight(self) -> int:
        return max((rule.largest_weight for rule in self.cells.values()), default=0)

    @classmethod
    def of(cls, inputs: int, cells: Mapping[int, Threshold], outputs: Sequence[int]) -> "Network":
        """The cells that the outputs need, numbered anew. They may be given in any order."""
        network = cls(inputs)
        new = {node: 2 * node for node in range(inputs + 1)}
        for node in sources_first(cells, (literal >> 1 for literal in outputs)):
            weights, threshold = cells[node]
            new[node] = network.add(((new[s], w) for s, w in weights.items()), threshold)
        network.outputs = [new[literal >> 1] ^ literal & 1 for literal in outputs]
        return network


def as_literal(rule: Threshold) -> int | None:
    """The literal that a rule equals, if it is constant or has just one source."""
    weights, threshold = rule.positive()
    if threshold <= 0:
        return TRUE
    if threshold > sum(weights.values()):
        return FALSE
    return next(iter(weights)) if len(weights) == 1 else None


def conjuncts(rule: Threshold) -> list[int] | None:
    """The literals of which a rule is the AND, if it is one."""
    weights, threshold = rule.positive()
    spare = sum(weights.values()) - threshold
    return list(weights) if 0 <= spare < min(weights.values(), default=1) else None


def sources_first(cells: Mapping[int, Threshold], roots: Iterable[int]) -> list[int]:
    """The cells on which the roots depend, and the roots, each after its sources."""
    order, seen = [], set()
    stack = [(root, False) for root in roots][::-1]
    while stack:
        node, is_ready = stack.pop()
        if is_ready:
            order.append(node)
        elif node not in seen and node in cells:
            seen.add(node)
            stack.append((node, True))
            stack += [(source, False) for source in cells[node].weights if source not in seen]
    return order
