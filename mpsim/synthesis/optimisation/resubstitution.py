"""Finding a new rule for a cell, as a threshold function of other nodes near it."""

import random
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.proofs.logic.threshold import Threshold
from mpsim.support.jit import compiled
from mpsim.synthesis.optimisation import kernels
from mpsim.synthesis.optimisation.collapsing import collapsed, is_easy
from mpsim.synthesis.optimisation.editor import Editor
from mpsim.synthesis.optimisation.kernels import FREE
from mpsim.synthesis.optimisation.windows import Outside, WholeWindow, Window, fits, local_window

# Proofs stay quick while a cell is narrow, or has few partial sums for each of its sources.
_NARROW, _NARROW_IF_FEW_INPUTS, _PARTIAL_SUMS = 12, 48, 8
# What a unit of weight costs, beyond 1, if its source is late, has few readers, or has no other.
_LATE_COST, _RARE_COST, _PRIVATE_COST = 1.0, 3.0, 10.0
_NOISE = 0.5  # the share by which costs vary at random
_MOST_COST = 2000  # the linear program gives up beyond this, plus an allowance for the old rule
_MOST_HELPERS = 3  # other sources that are asked to take over the work of a cell


class Stage(NamedTuple):
    """How far one pass over the cells looks."""

    leaves: int  # in a window
    divisors: int  # the nodes from which a new rule may choose its sources
    sources: int  # in a new rule
    dont_cares: bool = False  # whether a cell may change where that harms no reader


class Demands(NamedTuple):
    """For each case, an outside sum with which a cell must fire, and one with which it must not."""

    fires: Array
    rests: Array
    outside: Outside

    @classmethod
    def of(cls, on: Array, off: Array) -> "Demands":
        return cls(np.where(on, 0, FREE), np.where(off, 0, FREE), Outside({}, 0, 0))


@dataclass
class Rewriter:
    """The moves of the search. `work` estimates their time in microseconds, without a clock."""

    editor: Editor
    max_weight: float
    stage: Stage
    random: random.Random
    whole: WholeWindow | None = None
    work: int = 0

    def window(self, inner: Sequence[int], wanted: Collection[int]) -> Window | None:
        stage = self.stage
        if self.whole and stage.dont_cares:
            self.whole.update()
            self.work += 200 + self.whole.table.shape[1] // 4
            return self.whole
        window = local_window(self.editor, inner, wanted, stage.leaves, stage.divisors)
        self.work += 100 + window.table.size // 1000 + 3 * len(window.lines) if window else 5
        return window

    def is_allowed(self, rule: Threshold, old: Threshold) -> bool:
        size = len(rule.weights)
        if size > max(self.stage.sources, len(old.weights)):
            return False
        if rule.largest_weight > self.max_weight or (self.whole and not fits(rule)):
            return False
        return size <= (_NARROW_IF_FEW_INPUTS if self.whole else _NARROW) or is_easy(
            rule, _PARTIAL_SUMS
        )

    def demands(self, window: Window, node: int) -> Demands:
        if self.stage.dont_cares and window.lines.keys() >= {
            node,
            *self.editor.cells[node].weights,
        }:
            self.work += 150
            return Demands.of(*window.harm(node, {}))
        lack, outside = window.shortfall(self.editor.cells[node])
        fires = np.where(lack <= outside.most, lack, FREE)
        return Demands(fires, np.where(lack > outside.least, lack - 1, FREE), outside)

    def divisors(
        self, window: Window, node: int, banned: Collection[int], below: int
    ) -> dict[int, float]:
        """The nodes that `node` may read, and what a unit of weight from each of them costs."""
        editor, draw = self.editor, self.random.random
        level, readers, cells = editor.level, editor.readers, editor.cells
        found = [n for n in window.lines if n and level.get(n, below) < below and n not in banned]
        later = editor.dependents([node], 1 + max(map(level.__getitem__, found), default=0))
        found = [n for n in found if n not in later]
        if len(found) > self.stage.divisors:
            near = {s for n in (node, *banned) for s in cells[n].weights}
            found.sort(key=lambda n: draw() - (n in near or n not in cells))
            del found[self.stage.divisors :]
        own, private, costs = level[node], editor.private(node, 12), {}
        for n in found:
            cost = 1.0
            if n in cells:
                # A cell with few readers may yet be removed, and a late one makes `node` late.
                cost += _LATE_COST * max(0.1, level[n] + 2 - own)
                if n in private:
                    cost += _PRIVATE_COST
                elif n not in editor.shown:
                    cost += _RARE_COST / (len(readers[n]) + (node not in readers[n]))
            costs[n] = cost * (1 + _NOISE * draw())
        return costs

    def solve(
        self, window: Window, node: int, demands: Demands, costs: Mapping[int, float]
    ) -> Threshold | None:
        """A rule that meets the demands, with sources among `costs` and the outside ones."""
        fires, rests, outside = demands
        lines = np.array([window.lines[n] for n in costs], np.int64)
        prices = np.array([*costs.values(), 1 + outside.most - outside.least], float)
        old = self.editor.cells[node]
        most = _MOST_COST * (1.0 + outside.most - outside.least) + 20.0 * sum(
            map(abs, old.weights.values())
        )
        self.work += 60 + lines.size**3 // 400 + lines.size * fires.size // 400
        real = compiled(kernels.propose)(window.table, lines, fires, rests, prices, most)
        if not real.size:
            return None
        found = compiled(kernels.round_weights)(window.table, lines, fires, rests, real).tolist()
        if not found:
            return None
        *inside, scale, threshold = found
        weights = {n: w for n, w in zip(costs, inside, strict=True) if w}
        if scale:
            weights |= {n: scale * w for n, w in outside.weights.items()}
        rule = Threshold(weights, threshold)
        return rule if self.is_allowed(rule, old) else None

    def without(
        self, node: int, banned: Sequence[int], below: int, helpers: Sequence[int] = ()
    ) -> Threshold | None:
        """A new rule for `node` that reads no banned cell, and only nodes below that level.

        `helpers` are cells that must be in the window.
        """
        rule = self.editor.cells[node]
        self.work += len(rule.weights)
        if not (self.stage.leaves and fits(rule)):
            return None
        if not (window := self.window([*banned, *helpers], rule.weights)):
            return None
        costs = self.divisors(window, node, banned, below)
        return self.solve(window, node, self.demands(window, node), costs)

    def collapse(self, node: int, sources: Sequence[int]) -> Threshold | None:
        """A new rule for `node` that contains the rules of these sources."""
        cells = self.editor.cells
        rule: Threshold | None = cells[node]
        for source in sources:
            if rule and source in rule.weights:
                self.work += 30 + len(rule.weights)
                rule = collapsed(rule, source, cells[source])
        return rule if rule and self.is_allowed(rule, cells[node]) else None

    def remove(self, node: int) -> None:
        """Tries to give every reader of `node` a rule without it."""
        editor = self.editor
        readers = sorted(editor.readers[node], key=editor.level.__getitem__)
        may_wait = min(len(readers) // 2, 2) if self.stage.leaves else 0
        failing = (reader for reader in readers if not self._release(node, reader))
        left = list(islice(failing, may_wait + 1))
        if len(left) <= may_wait and self._release_last(node, left, readers):
            editor.commit()
        else:
            editor.undo()

    def _release_last(self, node: int, left: list[int], readers: list[int]) -> bool:
        """The other readers may tell the last what they knew from `node`.

        In an adder, a sum bit can read the next sum bit and the next carry instead of a carry.
        """
        editor = self.editor
        others = [reader for reader in readers if reader not in left]
        for cell in [*others, *left]:
            banned = [node, *(last for last in left if cell in others)]
            if editor.cells[cell].weights.keys() & banned:
                helpers = others if cell in left else []
                if not (rule := self.without(cell, banned, editor.latest[cell], helpers)):
                    return False
                editor.change(cell, rule)
        return True

    def _release(self, node: int, reader: int) -> bool:
        rule = self.without(reader, [node], self.editor.latest[reader])
        if rule := rule or self.collapse(reader, [node]):
            self.editor.change(reader, rule)
            return True
        return self.stage.dont_cares and self._take_over(node, reader)

    def _take_over(self, node: int, reader: int) -> bool:
        """Tries to change another source of `reader`, so that it does the work of `node` too."""
        editor = self.editor
        weights, threshold = editor.cells[reader]
        rest = {source: w for source, w in weights.items() if source != node}
        own = editor.cells[node].weights.keys()
        others = [s for s in rest if s in editor.cells and s not in editor.shown]
        others.sort(
            key=lambda s: (
                len(editor.readers[s])
                * (1 + self.random.random())
                / (1 + len(own & editor.cells[s].weights))
            )
        )
        for other in others[:_MOST_HELPERS] if fits(editor.cells[reader]) else ():
            if not (window := self.window([node, other], rest)):
                continue
            for value in (0, 1):
                rule = Threshold(rest, threshold - value * weights[node])
                self.work += 150
                on, off = window.harm(other, {reader: rule})
                if not (on & off).any():
                    costs = self.divisors(window, other, [node], editor.latest[other])
                    if new := self.solve(window, other, Demands.of(on, off), costs):
                        editor.change(other, new)
                        editor.change(reader, rule)
                        return True
        return False

    def renew(self, node: int) -> None:
        """Gives a cell its cheapest rule. That moves readers to the cells that have many."""
        editor = self.editor
        is_final = node in editor.shown and editor.level[node] == 1
        if not is_final and (rule := self.without(node, [], editor.latest[node])):
            editor.change(node, rule)
            editor.commit()
