"""Runs a machine on a word by following its transitions, without building a net."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mpsim.machines.machine import Machine


class Answer(NamedTuple):
    emitted: frozenset[str]
    unspecified: frozenset[str] = frozenset()
    halted: bool = False  # it has met a gap, at this letter or before


def answers(machine: Machine, word: Iterable[str | None]) -> Iterator[Answer]:
    """The start state's Moore outputs, then an answer for each letter.

    A letter is a symbol, a bit for each wire, or None for a tick on which the machine holds.
    """
    states = machine.closure(machine.starts)
    yield Answer(machine.moore_outputs(states))
    for letter in word:
        if letter is None:
            yield Answer(frozenset(), halted=not states)
            continue
        taken = []
        for leaving in (machine.leaving[state] for state in states):
            matching = [t for t in leaving if t.guard and _fits(machine, t.guard, letter)]
            taken += matching or [t for t in leaving if t.guard is None]
        states = machine.closure(t.target for t in taken if t.target is not None)
        emitted = machine.moore_outputs(states).union(*(t.emits for t in taken))
        left_open = [t.unspecified for t in taken] or [frozenset()]
        yield Answer(emitted, frozenset.intersection(*left_open), not taken)


def _fits(machine: Machine, guard: str, letter: str) -> bool:
    if machine.symbols:
        return guard == letter
    return all(wanted in (bit, "-") for wanted, bit in zip(guard, letter, strict=True))
