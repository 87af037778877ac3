"""Finds the smallest deterministic machine that gives the same outputs as a given one."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from mpsim import limits
from mpsim.circuit.exact import Array
from mpsim.circuit.names import fresh
from mpsim.errors import MpsimError, command
from mpsim.machines.machine import Machine, Transition


def equivalent_states(successors: Array, answers: Array) -> Array:
    """Hopcroft's algorithm: a class for each state, numbered in the order of their first states.

    Both tables have a row a state. `successors` has a column for each letter.
    """
    block = np.unique(answers, axis=0, return_inverse=True)[1].ravel().tolist()
    members = defaultdict(set)
    for state, number in enumerate(block):
        members[number].add(state)
    arrivals: list[list[tuple[int, int]]] = [[] for _ in block]
    for state, row in enumerate(successors.tolist()):
        for letter, target in enumerate(row):
            arrivals[target].append((letter, state))

    pending = set(members)
    while pending:
        by_letter = defaultdict(list)
        for target in members[pending.pop()]:
            for letter, state in arrivals[target]:
                by_letter[letter].append(state)
        for states in by_letter.values():
            touched = defaultdict(set)
            for state in states:
                touched[block[state]].add(state)
            for old, moved in touched.items():
                if len(moved) < len(members[old]):
                    new = len(members)
                    members[old] -= moved
                    members[new] = moved
                    for state in moved:
                        block[state] = new
                    pending.add(new if old in pending or len(moved) < len(members[old]) else old)
    order: dict[int, int] = {}
    return np.array([order.setdefault(number, len(order)) for number in block])


def minimize(machine: Machine) -> Machine:
    """Finds the smallest deterministic machine that gives the same outputs.

    If the machine has a transition for every state and symbol, so has the result. Otherwise the
    states from which no output can follow are removed.

    Args:
        machine: a symbol machine, which may be nondeterministic.

    Returns:
        The minimal machine.

    Raises:
        MpsimError: it is a wire machine, `Machine.check` fails, or the deterministic machine is too
            large.
    """
    machine.check()
    if machine.wires or machine.enable:
        hint = f"{command('extract')} finds the smallest machine for any small circuit"
        raise MpsimError("only a symbol machine can be minimized", machine.place, hint)
    subsets, successors, emits = _determinized(machine)
    moore = [machine.moore_outputs(subset) for subset in subsets]
    kinds: dict[Hashable, int] = {}
    pairs = zip(moore, emits, strict=True)
    answers = np.array([[kinds.setdefault((own, *row), len(kinds))] for own, row in pairs])
    classes = equivalent_states(np.array(successors, int).reshape(len(subsets), -1), answers)

    is_complete = not machine.nondeterminism and not any(machine.gaps())
    silent = None if is_complete else classes[1]
    names: dict[int, str] = {}
    members = {classes[k]: k for k in reversed(range(len(subsets))) if subsets[k]}
    firsts = sorted(k for kind, k in members.items() if k == 0 or kind != silent)
    for k in firsts:
        is_own = len(subsets[k]) == 1 and not machine.nondeterminism
        names[classes[k]] = next(iter(subsets[k])) if is_own else f"Q{len(names)}"
    # A transition with outputs needs a target, even if no output can follow it.
    end = names.get(classes[1]) or fresh("end", set(names.values()))
    transitions = [
        Transition(names[classes[k]], symbol, names.get(classes[target], end), own)
        for k in firsts
        for symbol, target, own in zip(machine.symbols, successors[k], emits[k], strict=True)
        if classes[target] != silent or own
    ]
    return replace(
        machine,
        states=list(dict.fromkeys([*names.values(), *(t.target or end for t in transitions)])),
        starts=[names[0]],
        transitions=transitions,
        moore={names[classes[k]]: moore[k] for k in firsts if moore[k]},
    )


def _determinized(
    machine: Machine,
) -> tuple[list[frozenset[str]], list[list[int]], list[list[frozenset[str]]]]:
    """The subset construction. The start is subset 0, and the empty one is subset 1."""
    subsets = [machine.closure(machine.starts), frozenset()]
    numbers = {subset: k for k, subset in enumerate(subsets)}
    successors, emits, work = [], [], 0
    for subset in subsets:  # the loop adds to this list
        taken = defaultdict(list)
        for state in subset:
            for transition in machine.leaving[state]:
                taken[transition.guard].append(transition)
        work += len(machine.symbols) + len(subset)
        limits.TRANSITIONS.check(work, machine.place)
        row, own = [], []
        for symbol in machine.symbols:
            target = machine.closure(t.target for t in taken[symbol] if t.target is not None)
            if numbers.setdefault(target, len(subsets)) == len(subsets):
                subsets.append(target)
            row.append(numbers[target])
            emitted = frozenset().union(*(t.emits for t in taken[symbol]))
            own.append(emitted - machine.moore_outputs(target))
        successors.append(row)
        emits.append(own)
    return subsets, successors, emits
