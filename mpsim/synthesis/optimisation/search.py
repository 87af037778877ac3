"""The order in which the moves are tried, and when the search stops."""

import math
import random
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

from mpsim.circuit.exact import Array
from mpsim.functions.function import Function
from mpsim.proofs.logic import lanes
from mpsim.proofs.logic.sweeping import EXHAUSTIVE_INPUTS
from mpsim.synthesis.network import Network
from mpsim.synthesis.optimisation.counters import regroup_adders, regroup_parities
from mpsim.synthesis.optimisation.cubes import lift, rebuild, two_levels
from mpsim.synthesis.optimisation.diagrams import TABLE_INPUTS, from_diagram
from mpsim.synthesis.optimisation.editor import Editor
from mpsim.synthesis.optimisation.resubstitution import Rewriter, Stage
from mpsim.synthesis.optimisation.windows import WholeWindow, fits, leaf_lines
from mpsim.synthesis.translation import gate_network, translate

# Work is an estimate of microseconds. A clock would make the result vary from run to run.
_LEAST_WORK, _FULL_WORK = 1_000_000, 20_000_000
_WORK_PER_CELL = 25_000  # up to the full work
_WORK_PER_LARGE = 400  # for each cell, on top of the full work, and again for algebra alone
_USUAL_WEIGHT = 1 << 16  # the search makes larger weights only to meet a lag
_LAG_OFFSET, _LAG_EXPONENT = 2, 0.3  # half of a long lag is worth 23% more cells
_MOST_READERS = 10  # of a cell whose removal is tried
_MOST_WHOLE = 600  # cells in a table of all cases
_FAR_FEWER = 5  # times fewer cells, which makes the larger network not worth any work
_PATIENCE = 12  # rounds without a gain
_SHAKE_EVERY = 3  # rounds; the others start again
_ANY = 1_000_000

_ALGEBRA = Stage(leaves=0, divisors=0, sources=_ANY)
_WIDE = Stage(leaves=10, divisors=40, sources=_ANY)
_FREE = Stage(leaves=12, divisors=60, sources=_ANY, dont_cares=True)
_FAR = Stage(leaves=14, divisors=120, sources=_ANY, dont_cares=True)


class Result(NamedTuple):
    """A network, with the lag and the number of cells that its circuit will have."""

    network: Network
    lag: int
    cells: int


@dataclass
class Search:
    """Keeps the smallest network that it has found for each lag.

    Attributes:
        lag: the greatest that is allowed.
        deadline: on the monotonic clock.
    """

    function: Function
    lag: int | None
    max_weight: int | None
    measure: Callable[[Network], Result]
    deadline: float
    progress: Callable[[float], None]

    def __post_init__(self) -> None:
        self._found: dict[int, Result] = {}
        self._random = random.Random(0)
        self._tables = _tables(self.function)
        self._work = 0
        self._quick = self._keep(translate(self.function, self.max_weight)).network
        self._extra = _WORK_PER_LARGE * len(self._quick.cells)
        self._budget = min(_LEAST_WORK + _WORK_PER_CELL * len(self._quick.cells), _FULL_WORK)

    def run(self) -> list[Result]:
        """The best first."""
        if self._quick.depth > 1:
            self.progress(0)
            self._vary(self._promising_starts())
            fewest = min(result.cells for result in self._found.values())
            if self.lag is not None and _FAR_FEWER * fewest <= self._best().cells:
                # Without the lag, the work goes into the small networks, and one may still meet it.
                for result in replace(self, lag=None).run():
                    self._keep(result.network)
        return sorted(self._found.values(), key=self._score)

    def _score(self, result: Result) -> tuple[int, float]:
        """The lower, the better."""
        if self.lag is None:
            return 0, result.cells * (result.lag + _LAG_OFFSET) ** _LAG_EXPONENT
        return max(result.lag - self.lag, 0), result.cells

    def _best(self) -> Result:
        return min(self._found.values(), key=self._score)

    def _is_close(self, result: Result, share: float) -> bool:
        own, best = self._score(result), self._score(self._best())
        return own <= (best[0], (1 + share) * best[1])

    def _starts(self) -> Iterator[Network]:
        """The gates, a decision diagram and a sum of products, each if it is small enough."""
        gates, weight = gate_network(self.function, self.max_weight), self.max_weight or _ANY
        if (diagram := self._diagram_of_table(gates)) is not None:
            yield (gates := diagram)
        elif weight == 1 or self._is_over():
            yield gates
        else:
            yield regroup_parities(regroup_adders(gates), 7 if weight >= 4 else 3)
            if self._has_time(1 / 3) and (network := from_diagram(self.function, gates)):
                yield network
        if self._tables and (self._is_late or not self._is_over()):
            network = two_levels(WholeWindow(Editor(gates), *self._tables))
            is_best = self._keep(network) is self._best()
            if is_best or len(network.cells) <= 2 * len(gates.cells):
                yield network

    def _diagram_of_table(self, gates: Network) -> Network | None:
        """The diagram, if it is so much smaller that work on the gates would be wasted."""
        if gates.inputs > TABLE_INPUTS or self._is_over():
            return None
        diagram = from_diagram(self.function, gates, self.max_weight == 1)
        return diagram if diagram and _FAR_FEWER * len(diagram.cells) <= len(gates.cells) else None

    def _promising_starts(self) -> list[Network]:
        """Tries each start once, and returns those that came near the best."""
        tried: list[tuple[Result, Network]] = []
        for start in self._starts():
            result = self._open(start, 0)
            if self._score(result)[0]:  # meeting the lag comes before trying another start
                result = min(self._descend(result), self._flatten_first(start), key=self._score)
            tried.append((result, start))
        tried.sort(key=lambda pair: self._score(pair[0]))
        bound = 1.5 * self._score(tried[0][0])[1]
        promising = [pair for pair in tried if self._score(pair[0])[1] <= bound]
        for result, _ in promising if self.lag is None else ():
            self._descend(result)
        return [start for _, start in promising]

    def _vary(self, starts: list[Network]) -> None:
        """Starts again in other ways, and shakes the best network, until neither helps."""
        failures, patience = 0, min(_PATIENCE, 2 * len(self._best().network.cells))
        for turn in count(1):
            if failures >= patience or not self._has_time(1):
                break
            before = self._score(self._best())
            if turn % _SHAKE_EVERY != 1 and self._has_time(0.7):
                result = self._open(starts[turn % len(starts)], turn)
                if self._is_close(result, 0.3) or self._score(result)[0]:
                    self._descend(result)
            else:
                self._shake(self._best(), self._random.choice((0, 1, 2, 4)))
            failures = 0 if self._score(self._best()) < before else failures + 1

    def _open(self, network: Network, turn: int) -> Result:
        """The first passes keep the cells narrow, because a wide cell fits in no window."""
        rewriter, choose = self._rewriter(network), self._random.choice
        leaves = choose((4, 5, 6, 7, 8)) if turn else 6
        narrow = Stage(leaves, 4 * leaves, leaves + choose((-1, 0, 1)) if turn else 5)
        middle = Stage(8, 32, choose((8, 12, _ANY)) if turn else 8)
        slacks = [choose((False, True)) if turn else usual for usual in (False, True)]
        for stage, uses_slack in zip((narrow, middle), slacks, strict=True):
            self._pass(rewriter, stage, Rewriter.remove, None)
            self._pass(rewriter, stage, Rewriter.renew, None)
            if uses_slack:
                self._pass(rewriter, stage, Rewriter.remove, 0)
        if not turn or choose((False, True)):
            self._pass(rewriter, _WIDE, Rewriter.remove, 0)
        self._flatten(rewriter, 0, self._goal(1))
        self._pass(rewriter, _WIDE, Rewriter.remove, 0)
        self._shrink(rewriter)
        return self._keep(rewriter.editor.network())

    def _flatten_first(self, network: Network) -> Result:
        """Meets the lag before removing cells, since a short path may need the removed ones."""
        rewriter = self._rewriter(network)
        self._flatten(rewriter, 0, self.lag or 1)
        self._shrink(rewriter)
        return self._keep(rewriter.editor.network())

    def _descend(self, result: Result) -> Result:
        """Gives up cells for levels, while that is not much worse than the best so far."""
        for new_cells in (1, 3, 8, _ANY):
            while not self._is_over() and result.lag > (self.lag or 1):
                rewriter = self._rewriter(result.network, is_forced=new_cells == _ANY)
                goal = self._goal(int(0.9 * result.network.depth))
                if not self._flatten(rewriter, new_cells, goal):
                    break
                self._shrink(rewriter)
                result, before = self._keep(rewriter.editor.network()), result
                if self.lag is None and not self._is_close(result, 0.15):
                    return result
                if result.network.depth >= before.network.depth:
                    break
        return result

    def _shake(self, result: Result, new_cells: int) -> None:
        """Changes the structure at some cost in cells, and shrinks it with the largest windows."""
        rewriter, depth = self._rewriter(result.network), result.network.depth
        if new_cells:
            self._flatten(rewriter, new_cells, max(1, depth - 1))
        self._pass(rewriter, _FREE, rebuild, 0)
        self._shrink(rewriter, depth + (not new_cells and self.lag is None), _FAR)
        self._keep(rewriter.editor.network())

    def _goal(self, depth: int) -> int:
        """There is no need to go below an allowed lag, unless the circuit will add levels."""
        best = self._best()
        return max(depth, 1, (self.lag or 1) - (best.lag - best.network.depth))

    def _shrink(self, rewriter: Rewriter, depth: int = 0, stage: Stage = _FREE) -> None:
        """The depth may grow to `depth`, or to the allowed lag."""
        self._pass(rewriter, stage, Rewriter.remove, self._goal(depth))
        self._pass(rewriter, stage, Rewriter.renew, 0)
        self._pass(rewriter, stage, Rewriter.remove, 0)

    def _pass(
        self,
        rewriter: Rewriter,
        stage: Stage,
        move: Callable[[Rewriter, int], object],
        allowed: int | None,
    ) -> None:
        """The depth may grow to `allowed`, and with 0 it stays. With None, no cell may rise."""
        editor = rewriter.editor
        depth = editor.depth()
        if allowed is None:
            editor.latest = dict(editor.level)
        else:
            editor.allow_depth(max(depth, allowed))
        for node in self._cells(rewriter, stage):
            is_fixed = node in editor.shown or len(editor.readers[node]) > _MOST_READERS
            if not (move is Rewriter.remove and is_fixed):
                move(rewriter, node)

    def _flatten(self, rewriter: Rewriter, new_cells: int, goal: int) -> bool:
        """Lifts the cells on the longest paths towards the depth `goal`. True if the depth fell."""
        editor = rewriter.editor
        first = depth = editor.depth()
        while depth > goal:
            editor.allow_depth(max(goal, min(depth - 1, int(0.8 * depth))))
            for node in self._cells(rewriter, _FREE if rewriter.whole and new_cells else _WIDE):
                while editor.level[node] > editor.latest[node] and lift(rewriter, node, new_cells):
                    if node not in editor.cells:
                        break
                    editor.update_level(node)
            depth, before = editor.depth(), depth
            if depth == before:
                break
        return depth < first

    def _cells(self, rewriter: Rewriter, stage: Stage) -> Iterator[int]:
        """The cells, lowest level first. When the work is used up, only algebra is still tried."""
        editor = rewriter.editor
        for node in editor.in_order():
            self._work, rewriter.work = self._work + rewriter.work + 5, 0
            if self._is_over():
                break
            if node in editor.cells:
                self.progress(min(self._work / (self._budget + self._extra), 1))
                rewriter.stage = stage if self._has_time(1) else _ALGEBRA
                editor.update_level(node)
                yield node

    def _rewriter(self, network: Network, is_forced: bool = False) -> Rewriter:
        """With `is_forced`, weights may have any size while the lag is not met."""
        editor, whole = Editor(network, self.max_weight), None
        self._work += 30 * len(editor.cells)
        rules = editor.cells.values()
        if self._tables and len(rules) <= _MOST_WHOLE and all(map(fits, rules)):
            whole = WholeWindow(editor, *self._tables)
        largest = math.inf if is_forced and self._is_late else _USUAL_WEIGHT
        largest = min(self.max_weight or largest, largest)
        return Rewriter(editor, largest, _WIDE, self._random, whole)

    def _keep(self, network: Network) -> Result:
        if self.max_weight and network.largest_weight > self.max_weight:
            return self._best()  # a start can have a source twice, and so too large a weight
        result = self.measure(network)
        self._found[result.lag] = min(self._found.get(result.lag, result), result, key=_size)
        self._is_late = self.lag is not None and min(self._found) > self.lag
        return result

    def _has_time(self, share: float) -> bool:
        budget = (_FULL_WORK if self._is_late else self._budget) + self._extra
        return self._work < share * budget and time.monotonic() < self.deadline

    def _is_over(self) -> bool:
        return not self._has_time(1.1 + self._extra / (self._budget + self._extra))


def _size(result: Result) -> tuple[int, int]:
    rules = result.network.cells.values()
    return result.cells, sum(abs(weight) for rule in rules for weight in rule.weights.values())


def _tables(function: Function) -> tuple[Array, Array] | None:
    """For a function of few inputs: each output's value in each case, and whether it matters."""
    inputs, outputs = len(function.gates.inputs), len(function.values)
    if not 0 < inputs <= EXHAUSTIVE_INPUTS or outputs > _MOST_WHOLE:
        return None
    model, cases = function.gates.model(function.values + function.dont_cares), 1 << inputs
    true = model.evaluate(lanes.known(lanes.to_lanes(leaf_lines(inputs).T), cases), cases)
    lines = lanes.to_rows([true[literal] for literal in model.outputs], cases).T
    return lines[:outputs].copy(), 1 - lines[outputs:]
