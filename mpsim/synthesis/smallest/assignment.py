"""State assignment: a local search for a code for each state, and for weights that fit them.

This finds small nets far sooner than a search over all nets, but finding none proves nothing.
"""

from collections.abc import Hashable, Iterator
from functools import reduce
from itertools import pairwise, product
from math import prod
from operator import or_
from typing import Literal, NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.support.jit import compiled
from mpsim.synthesis.smallest.annealing import Demands, anneal
from mpsim.synthesis.smallest.machine_nets import Cell, Fiber, Net
from mpsim.synthesis.smallest.separation import Separation, Weights
from mpsim.synthesis.smallest.state_table import StateTable
from mpsim.synthesis.smallest.unknowns import Search

# With a lag of 2 or more, the hidden cells can hold the state a tick before the outputs show it
# ("early") or at the same tick ("late"), or each can hold whatever it likes ("mixed").
Timing = Literal["early", "late", "mixed"]
Letter = tuple[int, ...]  # a bit for each input

_MOST_LETTERS = 32
_MOST_MOVES = 1_000
_FEW_SOURCES = 10  # a cell with no more than these gets its least weights
_MOVES_IN_A_STEP = 256
_SUMS_IN_A_STEP = 1_000_000
_WORK_OF_A_STEP = 4_000  # divided by the cells, because more cells make this search easier


class State(NamedTuple):
    """A state of the Moore machine: the table's states, and the outputs on the way into them."""

    states: frozenset[int]
    ones: int
    free: int


class Moore(NamedTuple):
    start: State
    moves: dict[State, dict[Letter, State]]
    outputs: int

    @property
    def letters(self) -> list[Letter]:
        return list(self.moves[self.start])

    def timings(self, lag: int) -> list[Timing]:
        if lag > _MOST_MOVES:  # each tick before the start is a move too
            return []
        if lag == 1:
            return ["late"]
        is_small = len(self.moves) * len(self.letters) ** 2 <= _MOST_MOVES
        return ["late", "early", "mixed"] if is_small else ["late", "early"]


def moore_machine(table: StateTable) -> Moore | None:
    """None if it is too large for the search."""
    if prod(map(len, table.fields)) > _MOST_LETTERS:
        return None
    letters = table.letters(sum(table.masks))
    start = State(table.starts, table.before, 0)
    moves: dict[State, dict[Letter, State]] = {}
    for state in (queue := [start]):  # the loop appends to this list
        if state not in moves:
            moves[state] = {}
            for letter, values in letters.items():
                rows = [r for s in state.states for r in table.rows[s] if not values & ~r.guard]
                ones, free = (reduce(or_, (row[k] for row in rows), 0) for k in (2, 3))
                targets = frozenset().union(*(row.targets for row in rows))
                moves[state][letter] = State(targets, ones, free & ~ones)
            queue += moves[state].values()
            if len(moves) * len(letters) > _MOST_MOVES:
                return None
    return Moore(start, moves, table.outputs)


def assign(moore: Moore, timing: Timing, lag: int, cells: int, deadline: float) -> Search[Net]:
    """A net whose first cells are the outputs. The search ends only if it finds one."""
    question = _Question(moore, timing, lag, cells)
    for count, move in enumerate(_moves(moore, lag)):
        question.require(*move)
        if count % _MOVES_IN_A_STEP == 0:
            yield _WORK_OF_A_STEP // cells
    demands, chance = question.demands(), np.random.default_rng(0)
    bits = np.append([0, 1], chance.integers(0, 2, len(question.bits) - 2))
    weights = np.zeros((cells, demands.sources.shape[1]), np.int64)
    sums, prices = np.zeros(len(demands.cell), np.int64), np.ones(len(demands.cell))
    rounds = _SUMS_IN_A_STEP // demands.sources.size + 1
    while not compiled(anneal)(
        demands, bits, weights, sums, prices, int(chance.integers(2**31)), rounds
    ):
        yield _WORK_OF_A_STEP // cells
    return question.net(demands, bits, weights, deadline)


class _Moment(NamedTuple):
    """The outputs show `state`, and `letter` has come in since. Before the start, there is none."""

    state: State
    letter: Letter | None
    ticks_to_start: int = 0


def _moves(moore: Moore, lag: int) -> Iterator[tuple[_Moment, _Moment]]:
    """Each moment with each one that can follow it. The first is that of tick 0."""
    waiting = [_Moment(State(frozenset(), 0, 0), None, ticks) for ticks in range(lag - 1, 0, -1)]
    yield from pairwise(waiting)
    yield from product(waiting[-1:], (_Moment(moore.start, letter) for letter in moore.letters))
    for state, moves in moore.moves.items():
        for (letter, target), following in product(moves.items(), moore.letters):
            yield _Moment(state, letter), _Moment(target, following)


class _Question:
    def __init__(self, moore: Moore, timing: Timing, lag: int, cells: int) -> None:
        self.moore, self.timing, self.lag = moore, timing, lag
        inputs = self.inputs = len(moore.letters[0])
        early, late = ([(x, delay) for x in range(inputs)] for delay in (lag - 1, lag))
        others = [(inputs + cell, 1) for cell in range(cells)]
        hidden = {"early": early + others[moore.outputs :], "late": late + others}
        self.sources = [late + others] * moore.outputs
        self.sources += [hidden.get(timing, early + late + others)] * (cells - moore.outputs)
        self.bits: dict[Hashable, int] = {0: 0, 1: 1}
        self.inits: list[int] = []
        self._demands: list[dict[tuple[int, ...], None]] = [{} for _ in range(cells)]
        self._codes: dict[_Moment, list[int]] = {}

    def _code(self, moment: _Moment) -> list[int]:
        """The bit that each cell holds at this moment."""
        if moment not in self._codes:
            state, letter, ticks = moment
            held: Hashable = moment
            if letter is not None and self.timing != "mixed":
                held = state if self.timing == "late" else self.moore.moves[state][letter]
            elif ticks == 1 and self.timing == "early":
                held = self.moore.start
            outputs = range(self.moore.outputs)
            names: list[Hashable] = [
                (state, k) if state.free >> k & 1 else state.ones >> k & 1 for k in outputs
            ]
            names += [(held, k) for k in range(len(outputs), len(self.sources))]
            self._codes[moment] = [self.bits.setdefault(name, len(self.bits)) for name in names]
        return self._codes[moment]

    def require(self, before: _Moment, after: _Moment) -> None:
        code = self._code(before)
        self.inits = self.inits or code
        values = {(self.inputs + cell, 1): bit for cell, bit in enumerate(code)}
        for delay, letter in ((self.lag, before.letter), (self.lag - 1, after.letter)):
            values |= {(x, delay): bit for x, bit in enumerate(letter or [0] * self.inputs)}
        for own, sources, wanted in zip(
            self._demands, self.sources, self._code(after), strict=True
        ):
            own[wanted, 1, *map(values.__getitem__, sources)] = None

    def demands(self) -> Demands:
        width = 2 + max(map(len, self.sources))
        table = np.array([row + (0,) * (width - len(row)) for own in self._demands for row in own])
        wanted, sources = table[:, 0].copy(), table[:, 1:].copy()
        counts = list(map(len, self._demands))
        # A wanted bit that is no source of its demand takes the place of the threshold.
        table[:, 1] = np.where((sources == wanted[:, None]).any(axis=1), 0, wanted)
        uses = np.argwhere(table[:, 1:] > 1)
        mentioned = table[uses[:, 0], uses[:, 1] + 1]
        first_of_bit = np.cumsum([0, *np.bincount(mentioned, minlength=len(self.bits))])
        cell, by_bit = np.repeat(range(len(counts)), counts), uses[mentioned.argsort(kind="stable")]
        return Demands(
            sources,
            wanted,
            cell,
            np.cumsum([0, *counts]),
            np.ascontiguousarray(by_bit),
            first_of_bit,
        )

    def net(self, demands: Demands, bits: Array, weights: Array, deadline: float) -> Net:
        cells = []
        for k, sources in enumerate(self.sources):
            own, places = demands.cell == k, slice(1, len(sources) + 1)
            found = Weights(weights[k, places].tolist(), -int(weights[k, 0]))
            if len(sources) <= _FEW_SOURCES:
                rows = Separation(bits[demands.sources[own, places]], bits[demands.wanted[own]])
                found = rows.least_weights(deadline=deadline) or found
            pairs = zip(sources, found.weights, strict=True)
            fibers = [Fiber(source, weight, delay) for (source, delay), weight in pairs if weight]
            cells.append(Cell(fibers, found.threshold, int(bits[self.inits[k]])))
        return Net(cells, [self.inputs + k for k in range(self.moore.outputs)])
