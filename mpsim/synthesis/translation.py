"""The quick way from a function to a threshold network, without any search."""

from collections import Counter

from mpsim.functions.function import Function
from mpsim.proofs.logic.threshold import Threshold
from mpsim.synthesis.network import Network, conjuncts


def gate_network(function: Function, max_weight: int | None = None) -> Network:
    """A cell for each weighted sum whose weights are allowed, and for each other AND gate."""
    gates = function.gates
    # The inputs of a gate graph may stand anywhere among its nodes, but a network's come first.
    numbers = {literal >> 1: k for k, literal in enumerate(gates.inputs, 1)} | {0: 0}

    def moved(literal: int) -> int:
        return 2 * numbers.get(literal >> 1, (literal >> 1) + len(numbers)) + (literal & 1)

    cells = {}
    for node, gate in enumerate(gates.gates):
        if gate:
            rule = gates.thresholds.get(node)
            if rule is None or (max_weight is not None and rule.largest_weight > max_weight):
                rule = Threshold.of(((gate[0], 1), (gate[1], 1)), 2)
            terms = ((moved(literal), weight) for literal, weight in rule.terms())
            cells[moved(2 * node) >> 1] = Threshold.of(terms, rule.threshold)
    return Network.of(len(gates.inputs), cells, list(map(moved, function.values)))


def join_ands(network: Network) -> Network:
    """Makes one cell of each tree of AND cells, and of each tree of OR cells."""
    uses = Counter(literal >> 1 for literal in network.outputs)
    uses.update(source for rule in network.cells.values() for source in rule.weights)
    ands = {}  # by literal
    for node, rule in network.cells.items():
        if literals := conjuncts(rule):
            ands[2 * node] = literals
        elif literals := conjuncts(rule.negated()):
            ands[2 * node + 1] = literals
    cells, joined = dict(network.cells), set()
    for root in reversed(ands):
        if root not in joined:
            leaves, stack = {}, ands[root][::-1]
            while stack:
                if (literal := stack.pop()) in ands and uses[literal >> 1] == 1:
                    joined.add(literal)
                    stack += ands[literal][::-1]
                else:
                    leaves[literal] = 1
            rule = Threshold.of(leaves.items(), len(leaves))
            cells[root >> 1] = rule.negated() if root & 1 else rule
    return Network.of(network.inputs, cells, network.outputs)


def translate(function: Function, max_weight: int | None = None) -> Network:
    """A network for the function, in time proportional to its gates."""
    network = join_ands(gate_network(function, max_weight))
    if max_weight is not None and network.largest_weight > max_weight:
        # Two sources of a sum have turned out to be equal, and their weights were added.
        return join_ands(gate_network(function, 0))
    return network
