"""A second place to start from: the function's binary decision diagram, if that is small.

The diagram does not depend on how the gates were written. For a priority rule it is a plain
chain, and long runs of such a chain collapse into one cell.
"""

from mpsim import limits
from mpsim.functions.function import Function
from mpsim.proofs.logic.gates import FALSE, TRUE, Model
from mpsim.synthesis.network import Network, sources_first

TABLE_INPUTS = 16  # up to here, the gates may only list the rows of a truth table
_MOST_STEPS = 150_000  # for one order of the inputs
_MOST_INPUTS = 2_000  # the recursion is as deep as the inputs are many


class _TooLargeError(Exception):
    pass


class _Diagram:
    """Literals are as in a gate graph. A node has a rank, and a literal for 0 and for 1."""

    def __init__(self) -> None:
        self.nodes = [(_MOST_INPUTS, FALSE, FALSE)]
        self._made: dict[tuple[int, int, int], int] = {}
        self._ands: dict[tuple[int, int], int] = {}

    def node(self, rank: int, low: int, high: int) -> int:
        if low == high:
            return low
        key = rank, low & ~1, high ^ low & 1
        if key not in self._made:
            self._made[key] = 2 * len(self.nodes)
            self.nodes.append(key)
        return self._made[key] ^ low & 1

    def and_(self, a: int, b: int) -> int:
        if a > b:
            a, b = b, a
        if a in (FALSE, b ^ 1):
            return FALSE
        if a in (TRUE, b):
            return b
        if (a, b) not in self._ands:
            if len(self._ands) > _MOST_STEPS:
                raise _TooLargeError
            rank = min(self.nodes[a >> 1][0], self.nodes[b >> 1][0])
            (a0, a1), (b0, b1) = self._halves(a, rank), self._halves(b, rank)
            self._ands[a, b] = self.node(rank, self.and_(a0, b0), self.and_(a1, b1))
        return self._ands[a, b]

    def _halves(self, literal: int, rank: int) -> tuple[int, int]:
        own, low, high = self.nodes[literal >> 1]
        return (low ^ literal & 1, high ^ literal & 1) if own == rank else (literal, literal)


def from_diagram(function: Function, given: Network, unit: bool = False) -> Network | None:
    """The smallest diagram of a few orders as a network, unless it is much larger than `given`.

    With `unit`, all weights are 1 or -1.
    """
    most_gates = _MOST_STEPS if given.inputs <= TABLE_INPUTS else _MOST_STEPS // 10
    if given.inputs >= _MOST_INPUTS or len(given.cells) > most_gates:
        return None
    model = function.gates.model(function.values)
    cells = sources_first(given.cells, (literal >> 1 for literal in given.outputs))
    inputs = list(range(1, given.inputs + 1))
    met = [s for node in cells for s in given.cells[node].weights if s <= given.inputs]
    by_use = list(dict.fromkeys(met + inputs))
    found, most = [], 2 * len(given.cells)
    for order in (inputs, inputs[::-1], by_use, by_use[::-1]):
        try:
            with limits.room_to_recurse():
                found.append(_network(model, order, most, unit))
        except _TooLargeError:
            continue
    best = min(found, key=lambda network: len(network.cells), default=None)
    return best if best and len(best.cells) <= most else None


def _network(model: Model, order: list[int], most: int, unit: bool) -> Network:
    diagram, ranks = _Diagram(), {node: rank for rank, node in enumerate(order)}
    literals = [FALSE] + [diagram.node(ranks[node], FALSE, TRUE) for node in sorted(order)]
    for a, b in model.gates:
        literals.append(diagram.and_(literals[a >> 1] ^ a & 1, literals[b >> 1] ^ b & 1))
    roots = [literals[literal >> 1] ^ literal & 1 for literal in model.outputs]
    needed = {root >> 1 for root in roots}
    for node in range(len(diagram.nodes) - 1, 0, -1):
        if node in needed:
            needed.update(half >> 1 for half in diagram.nodes[node][1:])
    if len(needed) > most + 1:
        raise _TooLargeError
    network, made = Network(model.inputs), {0: FALSE}
    for node in sorted(needed - {0}):
        rank, *halves = diagram.nodes[node]
        low, high = (made[half >> 1] ^ half & 1 for half in halves)
        made[node] = _choice(network, 2 * order[rank], high, low, unit)
    network.outputs = [made[root >> 1] ^ root & 1 for root in roots]
    return network


def _choice(network: Network, condition: int, high: int, low: int, unit: bool) -> int:
    if high in (FALSE, TRUE):
        return network.add([(condition ^ 1, 1), (low ^ high, 1)], 2) ^ high
    if low in (FALSE, TRUE):
        return _choice(network, condition ^ 1, low, high, unit)
    both = network.add([(condition, 1), (high, 1)], 2)
    if unit:
        return network.add([(both, 1), (network.add([(condition ^ 1, 1), (low, 1)], 2), 1)], 1)
    return network.add([(both, 2), (condition ^ 1, 1), (low, 1)], 2)
