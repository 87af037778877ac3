"""A machine as a table of rows that do not overlap, with as few states as its outputs allow."""

import time
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

from mpsim.machines.machine import EMPTY_MOVE, Machine, Transition
from mpsim.synthesis.smallest.unknowns import TooLargeError

_MOST_ROWS = 50_000


class Row(NamedTuple):
    """Sets of values and of outputs are whole numbers, with a bit for each member."""

    guard: int  # the values that each field may have
    targets: frozenset[int]
    ones: int  # the outputs that must be 1
    free: int  # the outputs that may have any value


@dataclass(frozen=True)
class StateTable:
    """A nondeterministic machine can be in several states at once. After a gap it is in none.

    Attributes:
        fields: each is a group of the net's inputs, of which at most one is 1. It has a value
            for each of them, and the value None if all of them can be 0.
        rows: for each state, rows that cover every input once.
        before: the outputs that are 1 before the first input.
    """

    fields: list[list[int | None]]
    outputs: int
    rows: list[list[Row]]
    starts: frozenset[int]
    before: int

    @property
    def masks(self) -> list[int]:
        return _masks(self.fields)

    @property
    def inputs(self) -> int:
        return sum(value is not None for field in self.fields for value in field)

    def letters(self, guard: int) -> dict[tuple[int, ...], int]:
        """Each row of input bits that fits a guard, with the guard that only it fits."""
        meanings = [value for field in self.fields for value in field]
        found, inputs = {}, range(self.inputs)
        for values in product(*(members(guard & mask) for mask in self.masks)):
            ones = {meanings[value] for value in values}
            found[tuple(int(x in ones) for x in inputs)] = sum(1 << value for value in values)
        return found


def _masks(fields: Sequence[Sequence[object]]) -> list[int]:
    """The bits of a guard that belong to each field."""
    masks, first = [], 0
    for field in fields:
        masks.append((1 << len(field)) - 1 << first)
        first += len(field)
    return masks


def members(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


def check_time(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise TimeoutError


def state_table(machine: Machine, hold: bool, deadline: float) -> StateTable:
    """Raises `TimeoutError` or `TooLargeError` if the machine is too large."""
    symbols = len(machine.symbols)
    fields: list[list[int | None]] = [[*range(symbols), *[None] * hold]] if symbols else []
    fields += [[None, symbols + k] for k in range(len(machine.wires) + bool(machine.enable))]
    masks = _masks(fields)
    every = sum(masks)
    waits = 0  # the value at which the machine stays where it is
    if machine.enable or (symbols and hold):
        waits = masks[-1] & masks[-1] >> 1 if machine.enable else 1 << symbols
    numbers = {state: k for k, state in enumerate(machine.states)}
    letters = {symbol: 1 << k for k, symbol in enumerate(machine.symbols)}
    outputs = {name: 1 << k for k, name in enumerate(machine.output_names)}

    def guard(text: str) -> int:
        if symbols:
            return (every & ~masks[0] | letters[text]) & ~waits
        wrong = (1 << 2 * k + (bit == "0") for k, bit in enumerate(text) if bit != "-")
        return every & ~sum(wrong) & ~waits

    def row(region: int, taken: list[Transition]) -> Row:
        reached = machine.closure(t.target for t in taken if t.target is not None)
        ones = machine.moore_outputs(reached).union(*(t.emits for t in taken))
        free = frozenset.intersection(*[t.unspecified for t in taken] or [frozenset()]) - ones
        targets = frozenset(map(numbers.__getitem__, reached))
        return Row(region, targets, *(sum(map(outputs.__getitem__, s)) for s in (ones, free)))

    rows, count = [], 0
    for state, leaving in machine.leaving.items():
        guarded = [(guard(t.guard), t) for t in leaving if t.guard not in (None, EMPTY_MOVE)]
        others = [t for t in leaving if t.guard is None]
        stays = (
            Row(every & ~masks[-1] | waits, frozenset([numbers[state]]), 0, 0) if waits else None
        )
        rows.append([stays] if stays else [])
        for region, taken in _regions(every & ~waits, guarded, masks):
            check_time(deadline)
            if (count := count + 1) > _MOST_ROWS:
                raise TooLargeError
            rows[-1].append(row(region, taken or others))
    first = machine.closure(machine.starts)
    before = sum(outputs[name] for name in machine.moore_outputs(first))
    table = StateTable(fields, len(outputs), rows, frozenset(numbers[s] for s in first), before)
    table = _renamed(table, {state: state for state in _useful(table)})
    with suppress(TimeoutError):
        table = _renamed(table, _classes(table, (time.monotonic() + deadline) / 2))
    return table


def _regions(
    whole: int, guarded: list[tuple[int, Transition]], masks: list[int]
) -> Iterator[tuple[int, list[Transition]]]:
    """Cuts the inputs into regions that lie wholly inside or outside each guard."""
    stack = [(whole, guarded)]
    while stack:
        region, touching = stack.pop()
        if not (cutting := [guard for guard, _ in touching if region & ~guard]):
            yield region, [transition for _, transition in touching]
            continue
        mask = max(masks, key=lambda mask: sum(bool(region & mask & ~guard) for guard in cutting))
        inside = next(guard for guard in cutting if region & mask & ~guard) & region & mask
        for values in (region & mask & ~inside, inside):
            stack.append((region & ~mask | values, [pair for pair in touching if pair[0] & values]))


def _useful(table: StateTable) -> list[int]:
    """The states that can be reached, and after which some output can still be 1."""
    forward, backward = defaultdict(set), defaultdict(set)
    for state, rows in enumerate(table.rows):
        for target in frozenset().union(*(row.targets for row in rows)):
            forward[state].add(target)
            backward[target].add(state)

    def reached(first: Iterable[int], edges: dict[int, set[int]]) -> set[int]:
        seen = set(queue := list(first))
        for state in queue:  # the loop appends to this list
            queue += edges[state] - seen
            seen |= edges[state]
        return seen

    loud = (state for state, rows in enumerate(table.rows) if any(row.ones for row in rows))
    return sorted(reached(table.starts, forward) & reached(loud, backward))


def _renamed(table: StateTable, classes: dict[int, int]) -> StateTable:
    """The table with one state for each class. States without a class are left out."""
    firsts: dict[int, int] = {}
    for state, kind in classes.items():
        firsts.setdefault(kind, state)
    numbers = {kind: k for k, kind in enumerate(firsts)}

    def moved(states: frozenset[int]) -> frozenset[int]:
        return frozenset(numbers[classes[state]] for state in states if state in classes)

    rows = [[r._replace(targets=moved(r.targets)) for r in table.rows[s]] for s in firsts.values()]
    return replace(table, rows=rows, starts=moved(table.starts))


def _classes(table: StateTable, deadline: float) -> dict[int, int]:
    """Moore's algorithm: splits the states into classes until each class behaves as one."""
    classes, masks = dict.fromkeys(range(len(table.rows)), 0), table.masks
    while True:
        kinds: dict[Hashable, int] = {}
        finer = {}
        for state, rows in enumerate(table.rows):
            answers = [
                (row.guard, (row.ones, row.free, frozenset(classes[t] for t in row.targets)))
                for row in rows
            ]
            key = classes[state], _decision_tree(answers, masks, deadline)
            finer[state] = kinds.setdefault(key, len(kinds))
        if finer == classes:
            return classes
        classes = finer


def _decision_tree(
    answers: Sequence[tuple[int, Hashable]], masks: list[int], deadline: float
) -> Hashable:
    """A form that depends only on the answer to each input, and not on how the rows are cut."""
    check_time(deadline)
    if len({answer for _, answer in answers}) == 1:
        return answers[0][1]
    k = next(k for k, mask in enumerate(masks) if any(mask & ~guard for guard, _ in answers))
    branches = tuple(
        _decision_tree([a for a in answers if a[0] >> value & 1], masks[k + 1 :], deadline)
        for value in members(masks[k])
    )
    return branches[0] if len(set(branches)) == 1 else (masks[k], branches)
