"""Compares the words that a machine accepts with those that Python's `re` matches."""

import re
from itertools import product


def words(alphabet, longest=4):
    return ["".join(w) for n in range(longest + 1) for w in product(alphabet, repeat=n)]


def accepts(machine, word):
    states = machine.closure(machine.starts)
    for symbol in word:
        moves = (t for state in states for t in machine.leaving[state])
        states = machine.closure(t.target for t in moves if t.guard == symbol)
    return "accept" in machine.moore_outputs(states)


def assert_language(machine, python, alphabet="ab"):
    wanted = [word for word in words(alphabet) if re.fullmatch(python, word)]
    assert [word for word in words(alphabet) if accepts(machine, word)] == wanted
