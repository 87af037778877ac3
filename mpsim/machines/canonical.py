"""The canonical net of a machine: an AND cell for each transition, an OR cell for each output."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import product

import numpy as np

from mpsim import limits
from mpsim.circuit import fibers
from mpsim.circuit.cells import cell_node
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.names import Shape, flat_names, fresh
from mpsim.errors import located
from mpsim.machines.gates import Gate, start_and_gates, together
from mpsim.machines.machine import Machine

LAG = 2

Bus = Counter[Gate]  # gates with weights, whose sum is above 0 exactly when a condition holds


def canonical_net(machine: Machine, *, hold: bool = False) -> Circuit:
    """Builds the canonical net of a machine, which has a cell for each transition and each output.

    The net gives its answer to an input two ticks later.

    Args:
        machine: the machine.
        hold: make a symbol machine keep its state on a tick without a symbol. Otherwise it halts
            there.

    Returns:
        The net.

    Raises:
        MpsimError: `Machine.check` fails, or the net would be too large.
    """
    machine.check()
    with located(machine.place):
        return _Builder(machine, hold).build()


def state_cells(machine: Machine) -> dict[str, dict[int, int]]:
    """For each state, cells of the canonical net with weights. Their sum is above 0 in it."""
    builder = _Builder(machine, hold=False)
    builder.build()
    into = builder.buses()[0].items()
    return {state: {builder.cells[gate]: w for gate, w in bus.items() if w} for state, bus in into}


class _Builder:
    def __init__(self, machine: Machine, hold: bool) -> None:
        self.machine = machine
        self.circuit = Circuit(machine.name)
        self.start, self.gates = start_and_gates(machine)
        self.holds = [
            Gate(f"hold_{s}", f"stays in {s}", (s,), (), frozenset([s]), frozenset())
            for s in (machine.states if machine.enable or (hold and machine.symbols) else ())
        ]
        self.together = together(machine, self.gates)
        self.cells: dict[Gate, int] = {}
        self.fibers = fibers.FiberList()  # those between cells
        self.inputs: dict[str, int] = {}  # by symbol, or by a wire's flat name
        self.taken = {*machine.outputs, *machine.inputs, machine.enable or ""}

    def build(self) -> Circuit:
        into, emitting = self.buses()
        columns = self._columns(into)
        self._add_inputs()
        self._add_cell(self.start, threshold=1, init=1)
        weights = {gate: self._weight(gate, columns[gate.sources][0]) for gate in self.gates}
        for gate in self.gates:
            needed = 1 if self.machine.symbols else len(self._needs(gate)[0])
            self._add_cell(gate, threshold=1 + weights[gate] * needed)
        for gate in self.holds:
            self._add_cell(gate, threshold=1)
        self._wire_inputs(weights)
        for states, (bus, readers) in columns.items():
            shown = "any state" if len(states) == len(into) > 2 else " or ".join(states)
            self._wire(bus, [self.cells[gate] for gate in readers], f"What leads into {shown}")
        self._add_outputs(emitting)
        self.circuit.add_fibers(self.fibers.collect())
        self.circuit.meta = {**self.machine.meta, "lag": LAG}
        return self.circuit

    def buses(self) -> tuple[dict[str, Bus], dict[str, Bus]]:
        """The gates that lead into each state, and the gates that emit each output."""
        into: dict[str, Bus] = {state: Counter() for state in self.machine.states}
        emitting: dict[str, Bus] = {name: Counter() for name in self.machine.output_names}
        rivals = defaultdict(list)
        for gate in self.gates:
            if gate.guards and not self.machine.symbols:
                for state in gate.sources:
                    rivals[state].append(gate)
        count = 0
        for gate in (self.start, *self.gates, *self.holds):
            # `else` is "was in Q" minus the other transitions from Q.
            less = rivals[gate.sources[0]] if gate.is_else else []
            buses = [into[s] for s in gate.targets] + [emitting[name] for name in gate.emits]
            count += len(buses) * (1 + len(less))
            limits.FIBERS.check(count)
            for bus in buses:
                bus[gate] += 1
                if less:
                    bus.subtract(less)
        return into, emitting

    def _columns(self, into: Mapping[str, Bus]) -> dict[tuple[str, ...], tuple[Bus, list[Gate]]]:
        """Groups the gates by the states that they leave, and checks the number of fibers."""
        readers = defaultdict(list)
        for gate in (*self.gates, *self.holds):
            readers[gate.sources].append(gate)
        columns = {}
        count = 0
        for states, gates in readers.items():
            bus = Counter({gate: w for state in states for gate, w in into[state].items() if w})
            count += len(bus) * len(gates)
            limits.FIBERS.check(count)
            columns[states] = bus, gates
        return columns

    def _weight(self, gate: Gate, bus: Bus) -> int:
        """The weight of an input. It is so large that the gate cannot fire without that input."""
        if self.machine.nondeterminism:
            return max(1, len(bus))
        return max(self.together[state] for state in gate.sources)

    def _needs(self, gate: Gate) -> tuple[list[str], list[str]]:
        """The inputs that excite a gate, and those that veto it."""
        machine = self.machine
        if machine.symbols:
            return list(gate.guards), []
        bits = list(zip(machine.wires, "".join(gate.guards), strict=False))
        ones = [wire for wire, bit in bits if bit == "1"]
        zeros = [wire for wire, bit in bits if bit == "0"]
        return ones + ([machine.enable] if machine.enable else []), zeros

    def _fresh(self, name: str) -> str:
        # A row that is repeated a thousand times must not get a thousand `_`.
        name = fresh(
            f"{name}_{len(self.taken)}" if f"{name}___" in self.taken else name, self.taken
        )
        self.taken.add(name)
        return fresh(name, self.circuit.directory.signals)

    def _add_inputs(self) -> None:
        machine = self.machine
        self.taken.update(machine.output_names)
        for symbol in machine.symbols:
            self.inputs[symbol] = int(self.circuit.add_input(self._fresh(f"s_{symbol}")))
        wires: dict[str, Shape] = dict(machine.inputs)
        if machine.enable:
            wires[machine.enable] = ()
        for name, shape in wires.items():
            signals = self.circuit.add_input(name, shape).ravel().tolist()
            self.inputs.update(zip(flat_names(name, shape), signals, strict=True))

    def _add_cell(self, gate: Gate, threshold: int, init: int = 0) -> None:
        node = cell_node("step", (), "sync", {"threshold": threshold, "init": init})
        node["note"], node["is_gate"] = gate.note, gate is not self.start
        if place := gate.place or self.machine.place:
            node["place"] = place
        self.cells[gate] = self.circuit.add_node(self._fresh(gate.name), node)

    def _wire_inputs(self, weights: Mapping[Gate, int]) -> None:
        found = fibers.FiberList()
        origin = self.circuit.add_origin("The inputs that each transition waits for")
        for gate in self.gates:
            ones, zeros = self._needs(gate)
            for name in ones:
                found.add_one(self.inputs[name], self.cells[gate], weights[gate], 1, False, origin)
            for name in zeros:
                found.add_one(self.inputs[name], self.cells[gate], 1, 1, True, origin)
        self.circuit.add_fibers(found.collect())
        if self.holds:
            names = self.machine.symbols or [self.machine.enable or ""]
            movers = [self.inputs[name] for name in names]
            limits.FIBERS.check(len(movers) * len(self.holds))
            ends = fibers.all_pairs(np.array(movers), np.array([self.cells[g] for g in self.holds]))
            origin = self.circuit.add_origin("A state is held only while the machine does not move")
            self.circuit.add_fibers(fibers.bundle(*ends, veto=True, origin=origin))

    def _wire(self, bus: Bus, readers: list[int], note: str) -> None:
        weights = {self.cells[gate]: weight for gate, weight in bus.items() if weight}
        origin = self.circuit.add_origin(note)
        if len(weights) * len(readers) < 32:  # NumPy is slower for so few
            for target, (source, factor) in product(readers, weights.items()):
                self.fibers.add_one(source, target, factor, 1, False, origin)
            return
        targets = np.array(readers, np.int32)
        ends = fibers.all_pairs(np.fromiter(weights, np.int32), targets)
        weight = np.tile(np.fromiter(weights.values(), np.int64), targets.size)
        self.fibers.add(fibers.bundle(*ends, weight, origin=origin))

    def _add_outputs(self, emitting: Mapping[str, Bus]) -> None:
        for name, shape in self.machine.outputs.items():
            cells = self.circuit.add_cell(name, shape).ravel().tolist()
            self.circuit.node(name)["note"] = "an OR of what emits it"
            self.circuit.add_output(name)
            for flat, cell in zip(flat_names(name, shape), cells, strict=True):
                self._wire(emitting[flat], [cell], f"What emits {flat}")
