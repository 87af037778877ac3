"""A miter: a circuit and its specification in one graph, with an output for "they differ".

At a positive lag the specification's outputs are delayed, and at a negative one the circuit's. So a
tick of the logic is always the later of the two ticks that are compared.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.kinds import INTEGRATE
from mpsim.circuit.netlist import Netlist
from mpsim.functions.function import Function
from mpsim.functions.settled import encode_settled
from mpsim.machines.machine import Machine
from mpsim.proofs.equivalence.sides import Sides
from mpsim.proofs.logic.encoding import Value, encode_circuit, encode_machine, fixed_input, one_of
from mpsim.proofs.logic.gates import FALSE, TRUE, Logic
from mpsim.proofs.logic.input_latches import copy_with_latches_moved
from mpsim.proofs.logic.sampling import Waves
from mpsim.proofs.logic.sums import WholeSums
from mpsim.signals.words import flat_inputs


class Question(NamedTuple):
    lag: int
    from_tick: int | None  # of the circuit
    partial: bool


class Streams(NamedTuple):
    inputs: dict[str, Array]
    spec_inputs: dict[str, Array]
    length: int  # from this tick on, only the fixed inputs may be 1


class Miter:
    def __init__(self, sides: Sides, deadline: float, may_end: bool = False) -> None:
        """With `may_end`, an extra first input ends the stimulus: all later inputs are 0."""
        self.sides, self.may_end = sides, may_end
        circuit, spec, ports = sides.circuit, sides.spec, sides.ports
        logic = self.logic = Logic()
        sums, self.is_running = WholeSums(logic), TRUE
        if may_end:
            has_ended = logic.latch(False)
            logic.next[has_ended] = logic.or_(has_ended, logic.input())
            self.is_running = logic.next[has_ended] ^ 1

        if sides.alphabet:
            chosen = one_of(logic, len(sides.inputs) + sides.holds)[sides.holds :]
        else:
            chosen = [logic.input() for _ in sides.inputs]
        given = {
            name: logic.and_(self.is_running, x)
            for name, x in zip(sides.inputs, chosen, strict=True)
        }
        own = {name: fixed_input(logic, sequence) for name, sequence in sides.fixed.items()}
        given |= {other: own[name] for name, other in ports.inputs.items() if name in own}
        own |= {name: given[other] for name, other in ports.inputs.items()}
        own |= {
            n: logic.and_(self.is_running, given[other] ^ 1) for n, other in ports.opposites.items()
        }
        self.spec_inputs = given
        self.inputs = {
            name: own[name] if name in own else logic.and_(self.is_running, logic.input())
            for name in flat_inputs(circuit.directory)
        }

        def encode(net: Netlist, inputs: Mapping[str, int]) -> dict[str, Value]:
            if sides.settled:
                return encode_settled(logic, sums, net, inputs, deadline)
            if any(isinstance(n, Netlist) and INTEGRATE in n.kinds for n in (circuit, spec)):
                return _in_step(logic, net, inputs, sides.fixed if net is circuit else {}, deadline)
            return encode_circuit(sums, net, inputs, deadline)

        self.unspecified: dict[str, int] = {}
        if isinstance(spec, Function):  # first, because the sweep keeps the earlier side's gates
            self.wanted, self.unspecified = _encode_function(logic, spec, given)
        self.left_open: dict[str, int] = {}  # the don't-cares on the circuit's side
        if sides.function:
            self.got, self.left_open = _encode_function(logic, sides.function, self.inputs)
        else:
            self.got = encode(circuit, self.inputs)

        self.before: frozenset[str] = frozenset()  # the outputs that are 1 at tick -1
        self.halted = FALSE
        if isinstance(spec, Machine):
            if sides.holds:
                moves = logic.any(given.values())
            elif spec.enable:
                moves = given[spec.enable]
            else:
                moves = TRUE
            letters = (
                dict(zip(spec.symbols, given.values(), strict=True)) if spec.symbols else given
            )
            emits, self.unspecified, self.halted = encode_machine(logic, spec, letters, moves)
            self.wanted = {name: Value(literal) for name, literal in emits.items()}
            self.before = spec.moore_outputs(spec.closure(spec.starts))
        elif isinstance(spec, Netlist):
            self.spec_inputs = {name: given[name] for name in flat_inputs(spec.directory)}
            self.wanted = encode(spec, self.spec_inputs)

    def sampled(self, ticks: int, deadline: float) -> Waves:
        """Random runs of all the literals that `differs` reads."""
        values = [x for side in (self.got, self.wanted) for value in side.values() for x in value]
        others = [*self.unspecified.values(), *self.left_open.values(), self.halted, FALSE, TRUE]
        return Waves(self.logic, [*{*values, *others, self.is_running ^ 1}], ticks, deadline)

    def differs(self, question: Question, waves: Waves | None = None) -> int:
        """A literal for "the sides differ", or its wave if `waves` is given."""
        logic, ours, theirs = waves or self.logic, max(-question.lag, 0), max(question.lag, 0)
        differences = []
        for name, own in self.sides.ports.outputs.items():
            got, wanted = self.got[own], self.wanted[name]
            above = logic.xor(
                logic.delayed(got.above, ours),
                logic.delayed(wanted.above, theirs, name in self.before),
            )
            below = logic.xor(logic.delayed(got.below, ours), logic.delayed(wanted.below, theirs))
            is_open = logic.delayed(self.unspecified.get(name, FALSE), theirs)
            is_missing = logic.delayed(self.left_open.get(own, FALSE), ours)
            is_wrong = logic.any([above, below, is_missing])
            differences.append(logic.and_(is_wrong, is_open ^ 1))
        first = question.from_tick
        has_begun = TRUE if first is None else logic.delayed(TRUE, first + ours)
        is_over = logic.delayed(self.halted, theirs) if question.partial else FALSE
        if (answer_lag := self.sides.answer_lag) is not None:  # nothing counts after the word
            is_over = logic.or_(is_over, logic.delayed(self.is_running ^ 1, theirs + answer_lag))
        return logic.all([logic.any(differences), has_begun, is_over ^ 1])

    def differs_before_tick_0(self, question: Question) -> bool:
        """At lag 0, a start state's Moore outputs fall on a tick at which the circuit is silent."""
        return bool(self.before) and question.lag == 0 and question.from_tick is None

    def streams(self, rows: Array) -> Streams:
        """Converts values of the miter's inputs into the input streams of the two sides."""
        model = self.logic.model(
            [self.is_running, *self.inputs.values(), *self.spec_inputs.values()]
        )
        values = model.run(np.asarray(rows, bool).reshape(len(rows), model.inputs).tolist())
        is_running, *columns = (np.array(column, np.int8) for column in values)
        own = dict(zip(self.inputs, columns[: len(self.inputs)], strict=True))
        theirs = dict(zip(self.spec_inputs, columns[len(self.inputs) :], strict=True))
        return Streams(own, theirs, int(is_running.sum()))


def _in_step(
    logic: Logic,
    net: Netlist,
    inputs: Mapping[str, int],
    fixed: Mapping[str, Sequence[int]],
    deadline: float,
) -> dict[str, Value]:
    """Like `encode_circuit`, but relays at the inputs become delays at the outputs."""
    alone = Logic()
    free = {name: alone.input() for name in inputs if name not in fixed}
    given = free | {name: fixed_input(alone, values) for name, values in fixed.items()}
    outputs = encode_circuit(WholeSums(alone), net, given, deadline)
    model = alone.model([literal for value in outputs.values() for literal in value])
    found = copy_with_latches_moved(model, logic, [inputs[name] for name in free])
    return dict(zip(outputs, map(Value, found[::2], found[1::2]), strict=True))


def _encode_function(
    logic: Logic, function: Function, inputs: Mapping[str, int]
) -> tuple[dict[str, Value], dict[str, int]]:
    """Each output's value, and the literal that says that any value is right."""
    names, given = function.output_names, [inputs[name] for name in function.input_names]
    found = function.gates.copy_into(logic, given, function.values + function.dont_cares)
    values, dont_cares = map(Value, found[: len(names)]), found[len(names) :]
    return dict(zip(names, values, strict=True)), dict(zip(names, dont_cares, strict=True))
