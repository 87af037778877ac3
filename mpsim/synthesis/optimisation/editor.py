"""A threshold network that is being changed."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

from mpsim.proofs.logic.threshold import Threshold
from mpsim.synthesis.network import Network, as_literal


class Editor:
    """Changes are tentative until `commit`, and `undo` takes them back.

    Attributes:
        level: for each node, at least its level, and always more than that of its sources.
        latest: for each node, the highest level that it may have, given the allowed depth.
        changed: the cells with a new rule, for whoever keeps tables of their values.
    """

    def __init__(self, network: Network, max_weight: int | None = None) -> None:
        self.max_weight = max_weight
        self.inputs = network.inputs
        self.cells = dict(network.cells)
        self.outputs = list(network.outputs)
        self.level = network.levels()
        self.latest = dict(self.level)
        self.readers: dict[int, set[int]] = {node: set() for node in self.level}
        for node, rule in self.cells.items():
            for source in rule.weights:
                self.readers[source].add(node)
        self.shown: dict[int, list[int]] = {}  # the positions of the outputs that show a node
        for position, literal in enumerate(self.outputs):
            self.shown.setdefault(literal >> 1, []).append(position)
        self.changed = set(self.cells)
        self._last = max(self.level)
        self._old_rules: list[tuple[int, Threshold]] = []
        self._old_levels: list[tuple[dict[int, int], int, int]] = []

    def network(self) -> Network:
        return Network.of(self.inputs, self.cells, self.outputs)

    def in_order(self) -> list[int]:
        return sorted(self.cells, key=self.level.__getitem__)

    def update_level(self, node: int) -> int:
        sources = self.cells[node].weights
        self.level[node] = 1 + max(map(self.level.__getitem__, sources), default=0)
        return self.level[node]

    def depth(self) -> int:
        """It also makes the levels exact."""
        return max(map(self.update_level, self.in_order()), default=0)

    def allow_depth(self, depth: int) -> None:
        latest = self.latest = dict.fromkeys(self.level, depth)
        for node in reversed(self.in_order()):
            for source in self.cells[node].weights:
                latest[source] = min(latest[source], latest[node] - 1)

    def dependents(self, nodes: Iterable[int], below: float) -> set[int]:
        """These nodes, and the cells that depend on them and have a level below `below`."""
        found = set(stack := list(nodes))
        while stack:
            for reader in self.readers[stack.pop()]:
                if reader not in found and self.level[reader] < below:
                    found.add(reader)
                    stack.append(reader)
        return found

    def private(self, node: int, most: int) -> set[int]:
        """About `most` of the cells that are needed only because `node` depends on them."""
        found, uses = [node], Counter[int]()
        for cell in islice(found, most):  # grows on the way
            for source in self.cells[cell].weights:
                uses[source] += 1
                is_hidden = source in self.cells and source not in self.shown
                if is_hidden and uses[source] == len(self.readers[source]):
                    found.append(source)
        return set(found[1:])

    def add(self, rule: Threshold) -> int:
        """A new cell. It is removed at the next `commit` or `undo` unless a cell reads it."""
        node = self._last = self._last + 1
        self.cells[node], self.readers[node] = Threshold({}, 1), set()
        self.level[node], self.latest[node] = 0, len(self.level)
        self.change(node, rule)
        return node

    def change(self, node: int, rule: Threshold) -> None:
        self._old_rules.append((node, self.cells[node]))
        self._put(node, rule)
        level, latest = self.level, self.latest
        rising = [(node, 1 + max(map(level.__getitem__, rule.weights), default=0))]
        for cell, value in rising:  # grows on the way
            if value > level[cell]:
                self._old_levels.append((level, cell, level[cell]))
                level[cell] = value
                rising += [(reader, value + 1) for reader in self.readers[cell]]
        falling = [(source, latest[node] - 1) for source in rule.weights]
        for cell, value in falling:
            if value < latest[cell] and cell in self.cells:
                self._old_levels.append((latest, cell, latest[cell]))
                latest[cell] = value
                falling += [(source, value - 1) for source in self.cells[cell].weights]

    def _put(self, node: int, rule: Threshold) -> None:
        for source in self.cells[node].weights:
            self.readers[source].discard(node)
        for source in rule.weights:
            self.readers[source].add(node)
        self.cells[node] = rule
        self.changed.add(node)

    def undo(self) -> None:
        touched = [node for node, _ in self._old_rules]
        for node, rule in reversed(self._old_rules):
            self._put(node, rule)
        for levels, node, value in reversed(self._old_levels):
            levels[node] = value
        self._old_rules, self._old_levels = [], []
        self._remove_unread(touched)

    def commit(self) -> bool:
        """Also removes the cells that have become constants or copies, or have no reader.

        A copy's weight is added to that of its source. If that is too large, all is undone.
        """
        suspects, copies = [], {}
        for node, old in self._old_rules:  # grows on the way
            suspects += [node, *old.weights]
            if (literal := as_literal(self.cells[node])) is not None:
                copies[node] = literal
                for reader in list(self.readers[node]):
                    weights, threshold = self.cells[reader]
                    terms = ((literal if s == node else 2 * s, w) for s, w in weights.items())
                    self.change(reader, rule := Threshold.of(terms, threshold))
                    if self.max_weight and abs(rule.weights.get(literal >> 1, 0)) > self.max_weight:
                        self.undo()
                        return False
        for node in sorted(copies, key=self.level.__getitem__):
            for position in self.shown.pop(node, ()):
                self.outputs[position] = copies[node] ^ self.outputs[position] & 1
                self.shown.setdefault(copies[node] >> 1, []).append(position)
        self._old_rules, self._old_levels = [], []
        self._remove_unread(suspects)
        return True

    def _remove_unread(self, suspects: list[int]) -> None:
        while suspects:
            node = suspects.pop()
            if node in self.cells and not self.readers[node] and node not in self.shown:
                for source in self.cells.pop(node).weights:
                    self.readers[source].discard(node)
                    suspects.append(source)
                del self.readers[node], self.level[node], self.latest[node]
