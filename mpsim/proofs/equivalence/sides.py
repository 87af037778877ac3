"""The two sides of a proof, and the inputs on which they are compared."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mpsim.circuit.circuit import Circuit
from mpsim.circuit.netlist import Netlist, lower
from mpsim.designs import Design
from mpsim.errors import MpsimError, listing, option
from mpsim.functions.function import Function
from mpsim.machines.canonical import LAG, canonical_net
from mpsim.machines.machine import ACCEPT, Machine
from mpsim.proofs.equivalence.converted import original_names, partner_names, self_starting
from mpsim.proofs.equivalence.ports import PortNames, Ports, check_partners, match_ports
from mpsim.proofs.logic.encoding import check_encodable
from mpsim.signals.stimulus import Stimulus
from mpsim.signals.words import flat_inputs, symbol_inputs


@dataclass(frozen=True)
class Sides:
    circuit: Netlist
    spec: Netlist | Machine | Function
    ports: Ports
    inputs: Sequence[str]  # of the specification; on words, one for each symbol of the alphabet
    fixed: Mapping[str, Sequence[int]]  # an input of the circuit: its values; the last one stays
    alphabet: Sequence[str] = ()  # if only words count
    holds: bool = False  # whether a word may have ticks without a symbol
    answer_lag: int | None = None  # how long after a symbol the specification answers, if known
    settled: bool = False  # whether the inputs are held, and only the final outputs count
    function: Function | None = None  # what is compared instead of `circuit`, which is its net

    @property
    def is_acceptor(self) -> bool:
        return list(self.ports.outputs) == [ACCEPT]


class Pairing:
    """Prepares a circuit and its specification for comparison, on every input or only on words."""

    def __init__(
        self,
        circuit: Circuit | Machine,
        spec: Design,
        mapping: Mapping[str, str],
        stimulus: Mapping[str, object],
        stuck: Mapping[str, object],
    ) -> None:
        self.design, self.mapping, self.stimulus, self.stuck = circuit, mapping, stimulus, stuck
        self.circuit, self.fixed = self._lowered(hold=False)
        self.lag = stated_lag(circuit)
        self.spec: Netlist | Machine | Function
        if isinstance(spec, Machine):
            spec.check()
            self.spec, self.spec_lag = spec, None
        elif isinstance(spec, Function):
            self.spec, self.spec_lag = spec, spec.lag
        else:
            if original_names(spec) not in ({}, original_names(circuit)):
                spec = self_starting(spec)
            self.spec, self.spec_lag = _discrete(spec), stated_lag(spec)
        self.wanted = ports_of(self.spec)
        self.partners = partner_names(circuit, spec)
        self.ports = self._matched(self.wanted)
        unfed = set(flat_inputs(self.circuit.directory)) - {*self.ports.inputs, *self.fixed}
        if isinstance(start := circuit.meta.get("start_input"), str) and start in unfed:
            self.stimulus = {**stimulus, start: [1]}
            self.circuit, self.fixed = self._lowered(hold=False)

    def _lowered(self, hold: bool) -> tuple[Netlist, dict[str, list[int]]]:
        design = self.design
        net = canonical_net(design, hold=hold) if isinstance(design, Machine) else design
        return constrained(net, self.stimulus, self.stuck)

    def _matched(self, wanted: PortNames) -> Ports:
        are_symbols = isinstance(self.spec, Machine) and bool(self.spec.symbols)
        directory = self.circuit.directory
        return match_ports(directory, wanted, are_symbols, self.mapping, self.partners)

    @property
    def _spare_symbols(self) -> dict[str, str]:
        taken = {*self.ports.inputs, *self.fixed}
        return {s: n for s, n in symbol_inputs(self.circuit.directory).items() if n not in taken}

    @property
    def are_nets_on_words(self) -> bool:
        """Whether both sides are circuits that were clearly made for one symbol a tick."""
        if not isinstance(self.spec, Netlist):
            return False
        own = [name for name in flat_inputs(self.circuit.directory) if name not in self.fixed]
        own = [self.ports.inputs.get(name, name) for name in own]
        if not all(name.startswith("s_") for name in (*own, *self.wanted.inputs)):
            return False
        fewest = min(len(own), len(self.wanted.inputs))
        if self.lag == self.spec_lag == LAG:
            return fewest > 0
        outputs = len(self.circuit.directory.outputs.signals)
        return fewest > 1 and list(self.wanted.outputs) == [ACCEPT] and outputs == 1

    def on_every_input(self) -> Sides:
        check_partners(self.ports, PortNames.of(self.circuit.directory), self.wanted)
        return Sides(self.circuit, self.spec, self.ports, self.wanted.inputs, self.fixed)

    def on_words(self, alphabet: Sequence[str] | None, hold: bool) -> Sides:
        spec, symbols = self.spec, self._alphabet(alphabet)
        if isinstance(spec, Machine):
            spec = spec.with_symbols(symbols)
        inputs = [symbols[s] for s in (spec.symbols if isinstance(spec, Machine) else symbols)]
        ports = self._matched(PortNames(inputs, self.wanted.outputs))
        if clash := self.fixed.keys() & ports.inputs.keys():
            raise MpsimError(f"`{min(clash)}` is a symbol of the words, so it cannot be fixed")
        own = symbol_inputs(self.circuit.directory).values()
        unused = [name for name in own if name not in ports.inputs and name not in self.fixed]
        lacking = len(inputs) - len(ports.inputs)
        # With a single symbol input, 0 means the other symbol. A machine halts on unknown symbols.
        is_complement = len(inputs) == 2 and lacking == 1 and len(own) <= 1
        halts = isinstance(self.design, Machine) and bool(ports.inputs) and not unused
        needed = PortNames([] if is_complement or halts else inputs, self.wanted.outputs)
        check_partners(ports, PortNames.of(self.circuit.directory), needed)

        holds = hold and not lacking
        circuit, fixed = self._lowered(hold) if holds else (self.circuit, self.fixed)
        if alphabet is not None:
            fixed = fixed | {name: [0] for name in unused}
        sides = Sides(circuit, spec, ports, inputs, fixed, sorted(symbols), holds)
        return replace(sides, answer_lag=0) if isinstance(spec, Machine) else sides

    def _alphabet(self, given: Sequence[str] | None) -> dict[str, str]:
        """Each symbol that a word may have, and its input in the specification."""
        spec = self.spec
        if isinstance(spec, Machine):
            symbols = {symbol: f"s_{symbol}" for symbol in spec.symbols}
        else:
            symbols = symbol_inputs(spec.directory) if isinstance(spec, Netlist) else {}
        if given is None:
            # The extra inputs of a hand-built net are free, even if they are named `s_X`.
            are_symbols = self.lag == LAG or not isinstance(spec, Machine)
            return symbols | (self._spare_symbols if are_symbols else {})
        if not symbols or len(symbols) < len(self.wanted.inputs):
            hint = "its inputs would be named `s_a`, `s_b` and so on"
            raise MpsimError("the specification reads no symbols, so it has no alphabet", hint=hint)
        if outside := [symbol for symbol in symbols if symbol not in given]:
            message = f"the specification has {listing(outside)}, which {option('alphabet')} lacks"
            raise MpsimError(message)
        return {symbol: f"s_{symbol}" for symbol in given} | symbols


def constrained(
    circuit: Circuit, stimulus: Mapping[str, object], stuck: Mapping[str, object]
) -> tuple[Netlist, dict[str, list[int]]]:
    """The circuit with its stuck cells, and the values of its fixed inputs."""
    net = _discrete(circuit)
    signals, values = net.assign(stuck)
    are_inputs = net.is_input[signals]
    given = Stimulus(net, stimulus, 0, signals[:0])
    if given.endless:
        raise MpsimError("a proof cannot use random inputs", hint="leave the input free")
    rows = given.block(0, (given.ticks or 0) + 1, 0)
    sequences = dict(zip(given.signals.tolist(), rows.T.tolist(), strict=True))
    sequences |= {s: [int(v)] for s, v in zip(signals[are_inputs], values[are_inputs], strict=True)}
    fixed = {net.name(int(signal)): sequence for signal, sequence in sequences.items()}
    return net.with_stuck(signals[~are_inputs], values[~are_inputs]), fixed


def ports_of(spec: Netlist | Design) -> PortNames:
    if isinstance(spec, Function):
        return PortNames(spec.input_names, spec.output_names)
    if not isinstance(spec, Machine):
        return PortNames.of(spec.directory)
    symbols = [f"s_{symbol}" for symbol in spec.symbols]
    return PortNames([*symbols, *spec.wires, *filter(None, [spec.enable])], spec.output_names)


def stated_lag(design: Circuit | Machine) -> int | None:
    """The lag that a circuit gives in `meta lag`, or that a machine's net would have."""
    lag = LAG if isinstance(design, Machine) else design.meta.get("lag")
    return int(lag) if isinstance(lag, int | np.integer) and lag >= 0 else None


def _discrete(circuit: Circuit) -> Netlist:
    netlist = lower(circuit)
    check_encodable(netlist, "`verify`")
    return netlist
