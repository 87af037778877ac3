"""Windows: the values of some nodes in every case that a few leaves can give."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.proofs.logic.threshold import Threshold
from mpsim.support.jit import compiled
from mpsim.synthesis.optimisation import kernels
from mpsim.synthesis.optimisation.editor import Editor

LARGEST_SUM = 1 << 30  # of a cell in a window, whose kernels work in 32 bits
_MOST_INNER = 40
_OVERSHOOT = 2
_MOST_READERS = 60  # of one node, that are looked at


@cache
def leaf_lines(count: int) -> Array:
    """All cases, shuffled so that any run of them is a fair sample."""
    cases = np.random.RandomState(0).permutation(1 << count)
    return (cases >> np.arange(count)[:, None] & 1).astype(np.uint8)


def fits(rule: Threshold) -> bool:
    return sum(map(abs, rule.weights.values())) < LARGEST_SUM


class Outside(NamedTuple):
    """The part of a cell's sum that comes from outside the window, in steps of its divisor."""

    weights: dict[int, int]
    least: int
    most: int


class Window(ABC):
    """`table` has the line `lines[node]` for each node in the window."""

    def __init__(self, editor: Editor, lines: dict[int, int], table: Array) -> None:
        self.editor, self.lines, self.table = editor, lines, table

    def simulate(self, table: Array, rules: Iterable[tuple[int, Threshold]]) -> None:
        program: list[int] = []
        line_of = self.lines.__getitem__
        for node, (weights, threshold) in rules:
            program += line_of(node), max(-LARGEST_SUM, min(threshold, LARGEST_SUM)), len(weights)
            program += map(line_of, weights)
            program += weights.values()
        compiled(kernels.simulate)(table, np.array(program, np.int32))

    def shortfall(self, rule: Threshold) -> tuple[Array, Outside]:
        """For each case, the least outside sum with which the cell fires; `most + 1` if none."""
        lines = self.lines
        inside = {lines[s]: w for s, w in rule.weights.items() if s in lines}
        step, outside = 1, Outside({}, 0, 0)
        if len(inside) < len(rule.weights):
            step = math.gcd(*(w for s, w in rule.weights.items() if s not in lines))
            weights = {s: w // step for s, w in rule.weights.items() if s not in lines}
            least = sum(w for w in weights.values() if w < 0)
            outside = Outside(weights, least, sum(weights.values()) - least)
        numbers = [rule.threshold, step, outside.least, outside.most + 1]
        arrays = (np.array(some, np.int64) for some in ([*inside], [*inside.values()], numbers))
        return compiled(kernels.shortfall)(self.table, *arrays), outside

    @abstractmethod
    def harm(self, node: int, changes: Mapping[int, Threshold]) -> tuple[Array, Array]:
        """The cases in which `node` must not be 0, and those in which it must not be 1.

        `changes` has new rules for some of its readers.
        """


class LocalWindow(Window):
    def harm(self, node: int, changes: Mapping[int, Threshold]) -> tuple[Array, Array]:
        """Each reader must keep its function, whatever its sources outside the window do."""
        editor, line = self.editor, self.table[self.lines[node]]
        actual = line.copy()
        readers = editor.readers[node]
        if (
            node in editor.shown
            or len(readers) > 8
            or not all(fits(editor.cells[r]) for r in readers)
        ):
            harmed = [actual == 1, actual == 0]
            readers = set(changes)
        else:
            harmed = [np.zeros(line.size, bool), np.zeros(line.size, bool)]
        for reader in readers:
            before = self.shortfall(editor.cells[reader])[0]
            for value in (0, 1):
                line[:] = value
                harmed[value] |= (
                    self.shortfall(changes.get(reader, editor.cells[reader]))[0] != before
                )
            line[:] = actual
        return harmed[0], harmed[1]


class WholeWindow(Window):
    """For a function of few inputs: every cell, in every case. It is kept up to date."""

    def __init__(self, editor: Editor, values: Array, cares: Array) -> None:
        """`values` and `cares` have a line for each output."""
        table = np.zeros((2 * len(editor.level) + 2, 1 << editor.inputs), np.uint8)
        table[1 : editor.inputs + 1] = leaf_lines(editor.inputs)
        super().__init__(editor, {node: node for node in range(editor.inputs + 1)}, table)
        self.values, self.cares = values, cares
        self._used = len(self.lines)

    def update(self) -> None:
        editor = self.editor
        changed = editor.changed & editor.cells.keys()
        editor.changed.clear()
        for node in changed - self.lines.keys():
            self.lines[node] = self._used
            self._used += 1
        if self._used > len(self.table):
            self.table = np.resize(self.table, (2 * self._used, self.table.shape[1]))
        if changed:
            order = sorted(editor.dependents(changed, math.inf), key=editor.level.__getitem__)
            self.simulate(self.table, ((node, editor.cells[node]) for node in order))

    def harm(self, node: int, changes: Mapping[int, Threshold]) -> tuple[Array, Array]:
        """Only the outputs must stay right, and only outside their don't-cares."""
        editor, lines, table = self.editor, self.lines, self.table
        order = sorted(editor.dependents([node], math.inf), key=editor.level.__getitem__)
        rules = [(cell, changes.get(cell, editor.cells[cell])) for cell in order[1:]]
        positions = [position for cell in order for position in editor.shown.get(cell, ())]
        literals = [editor.outputs[position] for position in positions]
        wanted = self.values[positions] ^ (np.array(literals, int)[:, None] & 1).astype(np.uint8)
        cares, shown = self.cares[positions], [lines[literal >> 1] for literal in literals]
        touched = [lines[cell] for cell in order]
        saved, harmed = table[touched], []
        for value in (0, 1):
            table[lines[node]] = value
            self.simulate(table, rules)
            harmed.append(((table[shown] ^ wanted) & cares).any(axis=0))
        table[touched] = saved
        return harmed[0], harmed[1]


def local_window(
    editor: Editor, inner: Sequence[int], wanted: Iterable[int], width: int, most: int
) -> LocalWindow | None:
    """A window of up to `width` leaves, if there is one.

    Args:
        inner: cells whose sources must be in the window too.
        wanted: nodes that are taken in as far as they fit.
        most: the number of nodes after which no more neighbours are added.
    """
    cells, level = editor.cells, editor.level
    opened, seen = set(inner), set(inner)
    for node in inner:
        seen.update(cells[node].weights)
    if len(seen) - len(opened) > width or not all(fits(cells[node]) for node in inner):
        return None
    missing = [node for node in wanted if node not in seen]
    if len(seen) + len(missing) - len(opened) <= width:
        seen.update(missing)
    else:
        for node in missing:
            if node in cells and node not in seen and fits(cells[node]):
                sources = cells[node].weights.keys()
                new = sources - seen
                if len(new) < len(sources) and len(seen) + len(new) - len(opened) <= width:
                    seen |= new | {node}
                    opened.add(node)
    leaves, opened = _deepened(cells, level, seen, opened, width)
    seen = leaves | opened
    order = [*leaves, *sorted(opened, key=level.__getitem__)]
    for node in missing:
        rule = cells.get(node)
        if node not in seen and rule and seen.issuperset(rule.weights) and fits(rule):
            seen.add(node)
            order.append(node)
    for node in order:  # grows on the way
        if len(order) >= most:
            break
        for reader in islice(editor.readers[node], _MOST_READERS):
            if (
                reader not in seen
                and seen.issuperset(cells[reader].weights)
                and fits(cells[reader])
            ):
                seen.add(reader)
                order.append(reader)
    table = np.empty((len(order), 1 << len(leaves)), np.uint8)
    table[: len(leaves)] = leaf_lines(len(leaves))
    window = LocalWindow(editor, {node: line for line, node in enumerate(order)}, table)
    window.simulate(table, ((node, cells[node]) for node in order[len(leaves) :]))
    return window


def _deepened(
    cells: Mapping[int, Threshold],
    level: Mapping[int, int],
    seen: set[int],
    opened: set[int],
    width: int,
) -> tuple[set[int], set[int]]:
    """The leaves and the inner cells, after as many leaves have been opened as `width` allows.

    The leaf that adds the fewest new leaves is opened first, so that paths which part and meet
    again come to lie inside. On the way there, the leaves may be too many for a while.
    """
    leaves = seen - opened
    best = set(leaves), set(opened)
    while len(opened) < _MOST_INNER:
        choices = [
            (len(cells[n].weights.keys() - seen), -level[n], n) for n in leaves if n in cells
        ]
        added, _, node = min(choices, default=(math.inf, 0, 0))
        if len(leaves) + added - 1 > width + _OVERSHOOT or not fits(cells[node]):
            break
        leaves |= cells[node].weights.keys() - seen
        seen.update(cells[node].weights)
        leaves.remove(node)
        opened.add(node)
        if len(leaves) <= width:
            best = set(leaves), set(opened)
    return best
