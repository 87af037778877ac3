"""Finds the smallest machine that behaves like a circuit. This is the reverse of compiling."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mpsim import limits
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist, lower
from mpsim.errors import MpsimError, option
from mpsim.machines.machine import Machine, Transition
from mpsim.machines.minimize import equivalent_states
from mpsim.proofs.logic import lanes
from mpsim.proofs.logic.encoding import check_encodable, encode_circuit
from mpsim.proofs.logic.gates import Logic
from mpsim.proofs.logic.sums import Sums
from mpsim.signals.words import flat_inputs, symbol_inputs

_INPUTS = limits.Limit(16, "inputs for a machine to be extracted")
_LANES = 16_384


class _Table(NamedTuple):
    """A Mealy machine, with a row for each state and a column for each input. It starts in 0."""

    successors: Array
    answers: Array  # indices into a list of output sets; index 0 is the empty set

    def minimal(self) -> "_Table":
        classes = equivalent_states(self.successors, self.answers)
        firsts = np.unique(classes, return_index=True)[1]
        return _Table(classes[self.successors[firsts]], self.answers[firsts])

    def with_own_start(self) -> "_Table":
        """Adds a copy of the start state as the new state 0. No transition leads to it."""
        successors = np.vstack([self.successors[:1], self.successors]) + 1
        return _Table(successors, np.vstack([self.answers[:1], self.answers]))


def extract(circuit: Circuit, *, lag: int = 0, symbols: bool = False) -> Machine:
    """Finds the smallest complete machine that behaves like a circuit.

    Args:
        circuit: A circuit of `step`, `sign`, `spin` and bounded `integrate` cells, whose outputs
            are 0 or 1.
        lag: How many ticks earlier the machine answers. Its output at tick t is the circuit's
            output at tick t + `lag`.
        symbols: Treat the inputs `s_a`, `s_b`, ... as the symbols `a`, `b`, ..., of which exactly
            one is 1 at each tick.

    Returns:
        The machine, with states named `Q0`, `Q1` and so on. `save_machine` writes it to a file.

    Raises:
        MpsimError: The circuit has another kind of cell, it answers sooner than `lag` allows, or
            the machine would be too large.
    """
    netlist, directory = lower(circuit), circuit.directory
    check_encodable(netlist, "`extract`")
    wires, alphabet = flat_inputs(directory), list(symbol_inputs(directory)) if symbols else []
    if symbols and (len(alphabet) < len(wires) or not wires):
        rule = "every input must be named `s_X`, where X is its symbol"
        raise MpsimError(f"with {option('symbols', True)}, {rule}")
    if lag < 0:
        raise MpsimError("the lag must be at least 0: a machine cannot answer after its circuit")
    if both := set(directory.outputs.names.flat()) & set(wires):
        name = min(both)
        raise MpsimError(f"`{name}` is both an input and an output, which a machine cannot have")
    _INPUTS.check(0 if symbols else len(wires))
    letters = np.eye(len(wires), dtype=np.uint8) if symbols else lanes.counting(len(wires))
    table, outputs = _explore(netlist, wires, letters)
    table, first = _shifted(table.minimal(), lag)
    table = table.minimal()
    # Every transition into a state emits its Moore outputs, so the start may need its own copy.
    returning = set(table.answers[table.successors == 0].tolist())
    if not all(outputs[first] <= outputs[answer] for answer in returning):
        table = table.with_own_start()

    states = [f"Q{k}" for k in range(len(table.successors))]
    transitions = []
    for state, targets, answers in zip(states, *table, strict=True):
        row = list(zip(targets.tolist(), answers.tolist(), strict=True))
        for guard, (target, answer) in _guards(row, alphabet):
            emits = outputs[answer] - (outputs[first] if target == 0 else set())
            transitions.append(Transition(state, guard, states[target], emits))
    shapes = {name: directory.signals.entries[name][1] for name in directory.inputs}
    return Machine(
        name=circuit.name,
        states=states,
        starts=states[:1],
        transitions=transitions,
        outputs={name: signals.shape for name, signals in directory.outputs.items()},
        symbols=alphabet,
        inputs={} if symbols else shapes,
        moore={states[0]: outputs[first]} if first else {},
    )


def _explore(
    netlist: Netlist, wires: list[str], letters: Array
) -> tuple[_Table, list[frozenset[str]]]:
    logic = Logic()
    shown = encode_circuit(Sums(logic), netlist, {wire: logic.input() for wire in wires})
    model = logic.model([literal for value in shown.values() for literal in value]).retimed()
    states = lanes.keys(np.array([model.init], np.uint8))
    numbers = {states[0]: 0}
    kinds = {lanes.keys(np.zeros((1, len(model.outputs)), np.uint8))[0]: 0}
    successors: list[int] = []
    answers: list[int] = []
    step = max(1, _LANES // len(letters))
    while (done := len(successors) // len(letters)) < len(states):
        limits.TRANSITIONS.check(len(states) * len(letters))
        rows = lanes.from_keys(states[done : done + step], len(model.init))
        cases = np.hstack([np.tile(letters, (len(rows), 1)), rows.repeat(len(letters), axis=0)])
        true = model.evaluate(lanes.known(lanes.to_lanes(cases), len(cases)), len(cases))
        following = lanes.to_rows([true[literal] for literal in model.next], len(cases))
        said = lanes.to_rows([true[literal] for literal in model.outputs], len(cases))
        for key in lanes.keys(following):
            if key not in numbers:
                numbers[key] = len(states)
                states.append(key)
            successors.append(numbers[key])
        answers += [kinds.setdefault(key, len(kinds)) for key in lanes.keys(said)]

    values, names = lanes.from_keys(list(kinds), len(model.outputs)), np.array(list(shown), object)
    if (signed := names[values[:, 1::2].any(axis=0)]).size:
        raise MpsimError(f"the output `{signed[0]}` can be -1, and a machine's outputs are 0 or 1")
    table = _Table(*(np.reshape(column, (-1, len(letters))) for column in (successors, answers)))
    return table, [frozenset(names[row[::2] > 0]) for row in values]


def _shifted(table: _Table, lag: int) -> tuple[_Table, int]:
    """The machine that answers `lag` ticks sooner, and its output before the first input."""
    successors, answers = table
    first = 0
    for ticks in range(lag):
        if first or (answers != answers[:, :1]).any():
            cause = f"answers an input after {ticks} ticks"
            if first:
                cause = f"fires at tick {ticks - 1}"
            raise MpsimError(f"the lag can be at most {ticks}, because the circuit {cause}")
        if not answers.any():
            break
        first, answers = int(answers[0, 0]), answers[successors, 0]
    return _Table(successors, answers), first


def _guards(
    row: list[tuple[int, int]], alphabet: list[str]
) -> Iterator[tuple[str | None, tuple[int, int]]]:
    """The transitions of one state. With wires, the most common outcome is written as `else`."""
    if alphabet:
        yield from zip(alphabet, row, strict=True)
        return
    found = list(_patterns(row))
    commonest, count = Counter(outcome for _, outcome in found).most_common(1)[0]
    has_else = count > 1 or len(found) == 1
    yield from (pair for pair in found if pair[1] != commonest or not has_else)
    if has_else:
        yield None, commonest


def _patterns(row: list[tuple[int, int]]) -> Iterator[tuple[str, tuple[int, int]]]:
    if len(row) == 1:
        yield "", row[0]
        return
    low, high = (list(_patterns(half)) for half in (row[: len(row) // 2], row[len(row) // 2 :]))
    both = set(low) & set(high)
    for pattern, outcome in low:
        yield ("-" if (pattern, outcome) in both else "0") + pattern, outcome
    for pattern, outcome in high:
        if (pattern, outcome) not in both:
            yield "1" + pattern, outcome
