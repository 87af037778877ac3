"""Finds a short regular expression for a machine, by eliminating its states one at a time.

The length depends on the automaton and on the order of its states. So three automata for the same
words are tried, and the shortest result is kept: the machine itself, the smallest deterministic
automaton, and the smallest one that is deterministic when it reads the word backwards.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from mpsim import limits
from mpsim.errors import MpsimError, counted, listing
from mpsim.machines.forms import as_moore, on_characters
from mpsim.machines.kleene.algebra import (
    EMPTY,
    NOTHING,
    Expression,
    choice,
    sequence,
    star,
    symbols,
)
from mpsim.machines.kleene.printing import python_text, textbook_text
from mpsim.machines.machine import Machine
from mpsim.machines.minimize import equivalent_states
from mpsim.machines.regex import check_notation

_WHAT = "a regular expression"
_FEW_STATES = 5  # up to this many, every order of elimination is tried
_SUBSET_WORK = 300_000  # more than the automaton's own size, before determinizing is given up
_START, _END = -1, -2


def to_regex(machine: Machine, notation: str | None = None) -> str:
    """Writes a regular expression for the words that a machine accepts.

    A word is accepted if the machine's one output fires on the word's last symbol. The empty word
    is accepted if the start state has that output. One input wire is read as the symbols 0 and 1.

    Args:
        machine: A machine with one output, for example from `extract` or `load_machine`.
        notation: `"python"`, which is the default, for `re.fullmatch`. Or `"textbook"`.

    Returns:
        The expression. It is short, but not always the shortest.

    Raises:
        MpsimError: The machine has several outputs, several wires, or a symbol of several
            characters, or the expression would be too large.
    """
    check_notation(notation)
    if len(outputs := machine.output_names) != 1:
        has = f"{counted(len(outputs), 'output')}: {listing(outputs)}" if outputs else "none"
        raise MpsimError(f"{_WHAT} describes one output, but this machine has {has}", machine.place)
    own = _Automaton.of(as_moore(on_characters(machine, _WHAT)))
    forward, backward = own.minimal(), own.reversed().minimal()
    automata = filter(None, [forward, backward and backward.reversed(), own])
    with limits.room_to_recurse():
        if found := [x for automaton in automata for x in _expressions(automaton)]:
            best = min(found, key=_reading_effort)
            return textbook_text(best) if notation == "textbook" else python_text(best)
    most = f"{limits.WRITTEN_REGEX.most:,} symbols, or be nested too deeply"
    hint = "a machine can be much smaller than any expression for it, so save it as a machine"
    raise MpsimError(f"too large: the expression would have over {most}", machine.place, hint)


def _reading_effort(expression: Expression) -> int:
    """Groups count extra, so that `[ab]*abb` is preferred to `(b*a)+bb`."""
    text = python_text(expression)
    return len(text) + 2 * text.count("(")


class _Automaton(NamedTuple):
    """It may be nondeterministic. An edge with the symbol "" is an empty move."""

    starts: frozenset[int]
    ends: frozenset[int]
    edges: list[tuple[int, str, int]]

    @staticmethod
    def of(machine: Machine) -> "_Automaton":
        number = {state: k for k, state in enumerate(machine.states)}
        return _Automaton(
            frozenset(number[state] for state in machine.starts),
            frozenset(number[state] for state, outputs in machine.moore.items() if outputs),
            [
                (number[t.source], t.guard or "", number[t.target or ""])
                for t in machine.transitions
            ],
        ).trimmed()

    def reversed(self) -> "_Automaton":
        return _Automaton(self.ends, self.starts, [(b, s, a) for a, s, b in self.edges])

    def trimmed(self) -> "_Automaton":
        """Keeps only the states that lie on a path from a start to an end."""
        ahead, back = defaultdict(list), defaultdict(list)
        for source, _, target in self.edges:
            ahead[source].append(target)
            back[target].append(source)
        useful = _reached(self.starts, ahead) & _reached(self.ends, back)
        edges = [edge for edge in self.edges if edge[0] in useful and edge[2] in useful]
        return _Automaton(self.starts & useful, self.ends & useful, edges)

    def minimal(self) -> "_Automaton | None":
        """The smallest deterministic automaton, or None if finding it takes too long."""
        moves: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for source, symbol, target in self.edges:
            moves[symbol][source].append(target)
        empty, alphabet = moves.pop("", {}), sorted(moves)
        subsets = [_reached(self.starts, empty)]
        numbers, rows, work = {subsets[0]: 0}, [], -2 * len(self.edges)
        for subset in subsets:  # the loop appends to this list
            row = []
            for symbol in alphabet:
                targets = _reached((t for s in subset for t in moves[symbol].get(s, ())), empty)
                if numbers.setdefault(targets, len(subsets)) == len(subsets):
                    subsets.append(targets)
                row.append(numbers[targets])
                if (work := work + 1 + max(len(subset), len(targets))) > _SUBSET_WORK:
                    return None
            rows.append(row)
        accepts = np.array([[not self.ends.isdisjoint(subset)] for subset in subsets])
        classes = equivalent_states(np.array(rows, int), accepts)
        edges = {
            (int(classes[k]), symbol, int(classes[target]))
            for k, row in enumerate(rows)
            for symbol, target in zip(alphabet, row, strict=True)
        }
        ends = frozenset(classes[accepts[:, 0]].tolist())
        return _Automaton(frozenset([0]), ends, sorted(edges)).trimmed()


def _reached(states: Iterable[int], following: dict[int, list[int]]) -> frozenset[int]:
    found = set(states)
    pending = list(found) if following else []
    while pending:
        new = set(following.get(pending.pop(), ())) - found
        found |= new
        pending += new
    return frozenset(found)


def _expressions(automaton: _Automaton) -> Iterator[Expression]:
    """The result of each order that is tried, unless it is too large."""
    if len(automaton.edges) > limits.REGEX.most:
        return
    states = sorted({*automaton.starts, *(target for _, _, target in automaton.edges)})
    for order in permutations(states) if len(states) <= _FEW_STATES else [None]:
        graph = _Graph(automaton)
        if all(map(graph.eliminate, order or graph.cheapest_first(states))):
            found = graph.leaving[_START].get(_END, NOTHING)
            if found.size <= limits.WRITTEN_REGEX.most:
                yield found


class _Graph:
    """An automaton whose edges are expressions, with one start and one end."""

    def __init__(self, automaton: _Automaton) -> None:
        self.leaving: dict[int, dict[int, Expression]] = defaultdict(dict)
        self._entering: dict[int, dict[int, Expression]] = defaultdict(dict)
        self._loops: dict[int, Expression] = {}
        self._size, self._is_too_large = 0, False
        between = defaultdict(list)
        for source, symbol, target in automaton.edges:
            between[source, target, not symbol].append(symbol)
        for (source, target, is_empty), members in between.items():
            self._add(source, target, EMPTY if is_empty else symbols(members))
        for state in sorted(automaton.starts):
            self._add(_START, state, EMPTY)
        for state in sorted(automaton.ends):
            self._add(state, _END, EMPTY)

    def _add(self, source: int, target: int, words: Expression) -> None:
        is_loop = source == target
        old = (self._loops if is_loop else self.leaving[source]).get(target, NOTHING)
        new = words if old is NOTHING else choice(old, words)
        if is_loop:
            self._loops[source] = new
        else:
            self.leaving[source][target] = self._entering[target][source] = new
        # Every edge becomes part of the result, so all of them together show early what is coming.
        self._size += new.size - old.size
        self._is_too_large |= self._size > 3 * limits.WRITTEN_REGEX.most
        self._is_too_large |= new.depth > limits.NESTING.most

    def eliminate(self, state: int) -> bool:
        """Replaces each path through the state by an edge. Returns False if they grow too large."""
        entering, leaving = self._entering.pop(state), self.leaving.pop(state)
        loop = self._loops.pop(state, NOTHING)
        self._size -= loop.size + sum(x.size for x in (*entering.values(), *leaving.values()))
        repeats = star(loop)
        for target in leaving:
            del self._entering[target][state]
        for source, before in entering.items():
            del self.leaving[source][state]
            for target, after in leaving.items():
                self._add(source, target, sequence(before, repeats, after))
                if self._is_too_large:
                    return False
        return True

    def _cost(self, state: int) -> tuple[int, int]:
        """How many symbols the elimination adds (Delgado and Morais), then how many it moves."""
        ins, outs = (
            [x.size for x in side[state].values()] for side in (self._entering, self.leaving)
        )
        loop = self._loops.get(state, NOTHING).size
        added = sum(ins) * (len(outs) - 1) + sum(outs) * (len(ins) - 1)
        return added + loop * (len(ins) * len(outs) - 1), sum(ins) + sum(outs)

    def cheapest_first(self, states: Sequence[int]) -> Iterator[int]:
        """The caller must eliminate each state before it asks for the next."""
        costs = {state: self._cost(state) for state in states}
        heap = sorted((cost, -state) for state, cost in costs.items())
        while costs:
            cost, negated = heapq.heappop(heap)
            if costs.get(state := -negated) == cost:
                del costs[state]
                neighbours = {*self._entering[state], *self.leaving[state]} - {_START, _END}
                yield state
                for other in neighbours:
                    costs[other] = self._cost(other)
                    heapq.heappush(heap, (costs[other], -other))
