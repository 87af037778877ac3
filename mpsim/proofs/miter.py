"""A circuit and its specification in one piece of logic, with a literal that says "they differ".

At a positive lag the specification's outputs are delayed, and at a negative one the circuit's. So a
tick of the logic is always the later of the two ticks that are compared.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.engines.words import flat_inputs
from mpsim.machines.machine import Machine
from mpsim.proofs import lanes
from mpsim.proofs.encoding import Value, encode_circuit, encode_machine, one_of
from mpsim.proofs.logic import FALSE, TRUE, Logic
from mpsim.proofs.ports import match_ports
from mpsim.proofs.sums import Sums


class Question(NamedTuple):
    lag: int
    from_tick: int | None  # of the circuit
    partial: bool


class Sides(NamedTuple):
    circuit: Netlist
    spec: Netlist | Machine
    mapping: Mapping[str, str]
    hold: bool
    as_words: bool  # both are the nets of symbol machines, so their `s_X` inputs are symbols


class Miter:
    def __init__(self, sides: Sides, deadline: float, mute: bool = False) -> None:
        """With `mute`, the first input of the logic sets the inputs of both circuits to 0."""
        circuit, spec, mapping, hold, as_words = sides
        self.circuit, self.spec = circuit, spec
        logic = self.logic = Logic()
        sums, heard = Sums(logic), logic.input() ^ 1 if mute else TRUE
        symbols = spec.symbols if isinstance(spec, Machine) else ()
        if isinstance(spec, Machine):
            inputs = [f"s_{symbol}" for symbol in symbols] + spec.wires
            if spec.enable:
                inputs.append(spec.enable)
            outputs = spec.output_names
        else:
            inputs, outputs = flat_inputs(spec.directory), spec.directory.outputs.names.flat()
        if as_words and not mapping:
            inputs += [name for name in flat_inputs(circuit.directory) if name not in inputs]
        self.takes_words = words = bool(symbols) or as_words
        self.ports = ports = match_ports(circuit.directory, inputs, outputs, words, mapping)
        self.holds = hold and words and not ports.is_implied

        if words:
            chosen = one_of(logic, len(inputs) + self.holds)[self.holds :]
        else:
            chosen = [logic.input() for _ in inputs]
        self.spec_inputs = given = dict(zip(inputs, chosen, strict=True))
        own = {name: given[other] for name, other in ports.inputs.items()}
        own |= {name: given[other] ^ 1 for name, other in ports.opposites.items()}
        self.inputs = {
            name: logic.and_(heard, own[name] if name in own else logic.input())
            for name in flat_inputs(circuit.directory)
        }
        self.got = encode_circuit(sums, circuit, self.inputs, deadline)

        self.before: frozenset[str] = frozenset()  # the outputs that are 1 at tick -1
        self.unspecified: dict[str, int] = {}
        self.halted = FALSE
        if isinstance(spec, Machine):
            if self.holds:
                moves = logic.any(chosen)
            elif spec.enable:
                moves = given[spec.enable]
            else:
                moves = TRUE
            letters = dict(zip(symbols, chosen, strict=True)) if symbols else given
            emits, self.unspecified, self.halted = encode_machine(logic, spec, letters, moves)
            self.wanted = {name: Value(literal) for name, literal in emits.items()}
            self.before = spec.moore_outputs(spec.closure(spec.starts))
        else:
            self.spec_inputs = {n: logic.and_(heard, given[n]) for n in flat_inputs(spec.directory)}
            self.wanted = encode_circuit(sums, spec, self.spec_inputs, deadline)

    def differs(self, question: Question) -> int:
        logic, ours, theirs = self.logic, max(-question.lag, 0), max(question.lag, 0)
        differences = []
        for name, own in self.ports.outputs.items():
            got, wanted = self.got[own], self.wanted[name]
            above = logic.xor(
                logic.delayed(got.above, ours),
                logic.delayed(wanted.above, theirs, name in self.before),
            )
            below = logic.xor(logic.delayed(got.below, ours), logic.delayed(wanted.below, theirs))
            is_open = logic.delayed(self.unspecified.get(name, FALSE), theirs)
            differences.append(logic.and_(logic.or_(above, below), is_open ^ 1))
        first = question.from_tick
        has_begun = TRUE if first is None else logic.delayed(TRUE, first + ours)
        is_over = logic.delayed(self.halted, theirs) if question.partial else FALSE
        return logic.all([logic.any(differences), has_begun, is_over ^ 1])

    def differs_before_tick_0(self, question: Question) -> bool:
        """At lag 0, a start state's Moore outputs fall on a tick at which the circuit is silent."""
        return bool(self.before) and question.lag == 0 and question.from_tick is None

    def streams(self, rows: Array) -> tuple[dict[str, Array], dict[str, Array]]:
        """The circuit's and the specification's inputs, from rows for the inputs of the logic."""
        model = self.logic.model([*self.inputs.values(), *self.spec_inputs.values()])
        given = lanes.to_lanes(np.asarray(rows, bool).reshape(len(rows), model.inputs))
        true = model.evaluate(lanes.known(given, len(rows)), len(rows))
        columns = list(lanes.to_rows([true[literal] for literal in model.outputs], len(rows)).T)
        own = dict(zip(self.inputs, columns[: len(self.inputs)], strict=True))
        return own, dict(zip(self.spec_inputs, columns[len(self.inputs) :], strict=True))
