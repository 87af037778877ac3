"""The truth table of some outputs of a function, on the inputs that they depend on."""

import random
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.functions.function import Function
from mpsim.proofs.logic.gates import FALSE, Logic, Model
from mpsim.proofs.logic.sat import Solver

FREE = -1  # a don't-care
MOST_INPUTS = 16

_MOST_READ = 2_000  # inputs that the gates read, though they may not matter
_RANDOM_ROWS = 16
_SOLVER_TURNS = 5


class Table(NamedTuple):
    """`values[a, b, ..., k]` is 0, 1 or FREE: the k-th output when the inputs are a, b, ..."""

    inputs: list[int]  # the place of each among the function's inputs
    values: Array

    def rows(self) -> tuple[Array, Array]:
        """The input bits and the outputs of each row in which some output matters."""
        values = self.values.reshape(-1, self.values.shape[-1])
        numbers = np.flatnonzero((values != FREE).any(axis=1))
        return numbers[:, None] >> np.arange(len(self.inputs))[::-1] & 1, values[numbers]

    def with_fixed(self, axis: int, bit: int) -> "Table":
        return Table(self.inputs[:axis] + self.inputs[axis + 1 :], self.values.take(bit, axis))


def cone(function: Function, outputs: Sequence[int]) -> tuple[Model, list[int]]:
    """A model of only the inputs and gates behind these outputs, and the places of those inputs.

    The model's outputs are the values, and then the don't-cares.
    """
    literals = [function.values[k] for k in outputs] + [function.dont_cares[k] for k in outputs]
    model = function.gates.model(literals)
    read = {literal >> 1 for ends in (*model.gates, model.outputs) for literal in ends}
    places = [k for k in range(model.inputs) if k + 1 in read]
    return _on_inputs(model, places), places


def _on_inputs(model: Model, places: Sequence[int]) -> Model:
    """The model with all its other inputs at 0."""
    logic = Logic()
    inputs = {place: logic.input() for place in places}
    new = model.copy_into(logic, (inputs.get(k, FALSE) for k in range(model.inputs)), [])
    return logic.model([new[literal] for literal in model.outputs])


def table_of(model: Model, places: list[int]) -> Table | None:
    """The table of a `cone`. None if it has too many inputs, or if that stays undecided."""
    if model.inputs > MOST_INPUTS:
        if model.inputs > _MOST_READ or (needed := _support(model)) is None:
            return None
        model, places = _on_inputs(model, needed), [places[k] for k in needed]
    size = 1 << model.inputs
    columns = [(np.arange(size) >> k & 1).astype(bool) for k in reversed(range(model.inputs))]
    packed = (np.packbits(column, bitorder="little").tobytes() for column in columns)
    found = _outputs(model, [int.from_bytes(bits, "little") for bits in packed], size)
    octets = [np.frombuffer(lanes.to_bytes(size // 8 + 1, "little"), np.uint8) for lanes in found]
    values, is_free = np.split(np.unpackbits(np.array(octets), 1, size, "little").astype(int), 2)
    table = Table(places, np.where(is_free, FREE, values).T.reshape(*[2] * model.inputs, -1))
    for axis in reversed(range(model.inputs)):
        if np.array_equal(table.values.take(0, axis), table.values.take(1, axis)):
            table = table.with_fixed(axis, 0)
    return table


def _outputs(model: Model, inputs: Sequence[int], lanes: int) -> list[int]:
    """Like `Model.evaluate`, but it keeps a gate only until its last use, to save memory."""
    every = (1 << lanes) - 1
    last = {end >> 1: k for k, gate in enumerate(model.gates) for end in gate}
    last |= {literal >> 1: -1 for literal in model.outputs}
    nodes = [0, *inputs]

    def value(literal: int) -> int:
        return nodes[literal >> 1] ^ every if literal & 1 else nodes[literal >> 1]

    for k, (a, b) in enumerate(model.gates):
        nodes.append(value(a) & value(b))
        for node in (a >> 1, b >> 1):
            if last[node] == k:
                nodes[node] = 0
    return list(map(value, model.outputs))


def binate_outputs(function: Function) -> set[int]:
    """Outputs that random rows show to be both raised and lowered by one input.

    No such output is a threshold function, and most outputs of a large circuit are of this kind.
    """
    model, count = function.gates.model(function.values + function.dont_cares), len(function.values)
    if model.inputs > _MOST_READ or model.inputs * count > _MOST_READ**2:
        return set()
    # Each input has a block of 32 lanes, in which it is first 0 and then 1.
    chance, lanes = random.Random(0), 32 * model.inputs
    blocks = [(1 << 32) - 1 << 32 * k for k in range(model.inputs)]
    rows = [chance.getrandbits(lanes) & ~block for block in blocks]
    low = _outputs(model, rows, lanes)
    high = _outputs(model, [row | block for row, block in zip(rows, blocks, strict=True)], lanes)

    def by_input(found: int) -> Array:
        return np.frombuffer(found.to_bytes(lanes // 8, "little"), np.uint32) != 0

    changes = ((low[k] ^ high[k]) & ~low[count + k] & ~high[count + k] for k in range(count))
    return {k for k, c in enumerate(changes) if any(by_input(c & high[k]) & by_input(c & low[k]))}


def _support(model: Model) -> list[int] | None:
    """The inputs on which the outputs depend, or None if they are more than `MOST_INPUTS`."""
    chance, needed = random.Random(0), set[int]()
    rows = [chance.getrandbits(model.inputs) for _ in range(_RANDOM_ROWS)]
    while True:
        for row in rows:
            needed |= _sensitive(model, row)
            if len(needed) > MOST_INPUTS:
                return None
        # Is there a row whose outputs change when all other inputs are set to 0?
        logic = Logic()
        inputs = [logic.input() for _ in range(model.inputs)]
        whole = model.copy_into(logic, inputs, [])
        part = model.copy_into(logic, [x * (k in needed) for k, x in enumerate(inputs)], [])
        solver = Solver(logic)
        search = solver.solve([logic.any(logic.xor(whole[y], part[y]) for y in model.outputs)], 0)
        try:
            for _ in range(_SOLVER_TURNS):
                next(search)
            return None
        except StopIteration as end:
            if not end.value:
                return sorted(needed)
        ones = [k for k, literal in enumerate(inputs) if solver.value(literal)]
        rows = [_last_before_change(model, ones, [k for k in ones if k not in needed])]


def _changes(model: Model, inputs: Sequence[int], lanes: int) -> int:
    """The lanes in which some output differs from lane 0."""
    changes = 0
    for output in _outputs(model, inputs, lanes):
        changes |= output ^ ((1 << lanes) - 1) * (output & 1)
    return changes


def _sensitive(model: Model, row: int) -> set[int]:
    """The inputs that change an output when they alone are flipped in this row."""
    every = (2 << model.inputs) - 1
    inputs = [every * (row >> k & 1) ^ 2 << k for k in range(model.inputs)]
    changes = _changes(model, inputs, model.inputs + 1)
    return set(islice((k for k in range(model.inputs) if changes >> k + 1 & 1), MOST_INPUTS + 1))


def _last_before_change(model: Model, ones: list[int], cleared: list[int]) -> int:
    """Clears one input of a row after another, and returns the row before an output changes."""
    lanes = len(cleared) + 1
    inputs = dict.fromkeys(ones, (1 << lanes) - 1)
    inputs |= {k: (2 << step) - 1 for step, k in enumerate(cleared)}
    changes = _changes(model, [inputs.get(k, 0) for k in range(model.inputs)], lanes)
    lane = (changes & -changes) >> 1
    return sum(1 << k for k, is_one in inputs.items() if is_one & lane)
