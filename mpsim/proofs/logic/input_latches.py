"""Moves the latches at the inputs of a model to its outputs, which keeps its behaviour.

A spiking network often takes its inputs through relay neurons, so all of it runs a tick or two
behind the circuit that it was made from. After the move, the two are in step, and induction can
match their latches.
"""

from collections import defaultdict
from collections.abc import Sequence

from mpsim.proofs.logic.gates import Logic, Model

_MOST_TICKS = 8
_MOST_ROUNDS = 8  # of the search for constant latches


def copy_with_latches_moved(model: Model, logic: Logic, inputs: Sequence[int]) -> list[int]:
    """Copies the model into `logic`, and returns the literals of its outputs."""
    skipped: list[list[bool]] = []  # the outputs at each of the first ticks
    while len(skipped) < _MOST_TICKS and _only_latches_read_inputs(model):
        true = _evaluate(model, dict(enumerate(model.init)))
        skipped.append([bool(true[literal]) for literal in model.outputs])
        model = _from_tick_1(model, true)
    outputs = _copy(model, logic, inputs, model.init, _constant_latches(model))
    for values in reversed(skipped):
        outputs = [logic.delayed(x, 1, value) for x, value in zip(outputs, values, strict=True)]
    return outputs


def _only_latches_read_inputs(model: Model) -> bool:
    def has_input(literals: Sequence[int]) -> bool:
        return any(0 < literal >> 1 <= model.inputs for literal in literals)

    read = [x for node in range(model.first_gate, model.size) for x in model.sources(node)]
    return has_input(model.next) and not has_input([*read, *model.outputs])


def _evaluate(model: Model, known: dict[int, bool]) -> list[int]:
    """Which literals are certainly true, given only the values of these latches."""
    latches = ((known.get(k) is True, known.get(k) is False) for k in range(len(model.init)))
    return model.evaluate([*[(0, 0)] * model.inputs, *((int(a), int(b)) for a, b in latches)], 1)


def _from_tick_1(model: Model, true: list[int]) -> Model:
    """The model one tick later. A latch that took an input is now that input."""
    logic = Logic()
    inputs = [logic.input() for _ in range(model.inputs)]  # they keep their literals
    moved = {k: x for k, x in enumerate(model.next) if 0 < x >> 1 <= model.inputs}
    return logic.model(_copy(model, logic, inputs, [bool(true[x]) for x in model.next], moved))


def _copy(
    model: Model, logic: Logic, inputs: Sequence[int], init: list[bool], instead: dict[int, int]
) -> list[int]:
    """`instead` gives a literal to use in place of some of the latches."""
    own = {k: logic.latch(value) for k, value in enumerate(init) if k not in instead}
    latches = own | instead
    new = model.copy_into(logic, inputs, (latches[k] for k in range(len(init))))
    logic.next |= {latch: new[model.next[k]] for k, latch in own.items()}
    return [new[literal] for literal in model.outputs]


def _constant_latches(model: Model) -> dict[int, int]:
    """Latches that no input reaches and that keep their first value, such as a clock neuron."""
    readers = defaultdict(list)
    for node in range(model.size):
        for source in model.sources(node):
            readers[source >> 1].append(node)
    reached = list(range(1, 1 + model.inputs))
    for node in reached:  # the loop appends to this list
        reached += readers.pop(node, ())
    varying = {node - 1 - model.inputs for node in reached}
    guesses = {k: value for k, value in enumerate(model.init) if k not in varying}
    for _ in range(_MOST_ROUNDS):
        true = _evaluate(model, guesses)
        kept = {k: value for k, value in guesses.items() if true[model.next[k] ^ (not value)]}
        if kept == guesses:
            return {k: int(value) for k, value in kept.items()}
        guesses = kept
    return {}
