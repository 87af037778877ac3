"""Finds the machine again in a canonical net that was saved as a circuit."""

import re
from collections import defaultdict
from typing import NamedTuple

from mpsim.circuit.circuit import Circuit
from mpsim.circuit.netlist import Netlist
from mpsim.machines.canonical import LAG
from mpsim.machines.machine import ACCEPT, Machine, Transition
from mpsim.signals.words import symbol_inputs

_Weights = dict[int, int]  # by cell


class MachineInNet(NamedTuple):
    machine: Machine
    cells: dict[str, _Weights]  # the machine is in a state if this weighted sum is above 0


def saved_machine(circuit: Circuit, netlist: Netlist) -> MachineInNet | None:
    """The names of the cells give the states, and the fibers give the transitions."""
    start, directory = circuit.directory.get("start"), circuit.directory
    if start is None or start.ndim or not netlist.is_bit.all() or not netlist.init[start]:
        return None
    symbols = {int(directory.find(name)): s for s, name in symbol_inputs(directory).items()}
    if not symbols or len(symbols) != netlist.is_input.sum():
        symbols = {}
        if circuit.meta.get("lag") != LAG:
            return None
    net = _Net(netlist, int(start), symbols)
    if not net.states:
        return None
    net.add_unnamed_states()
    shapes = {name: signals.shape for name, signals in directory.outputs.items()}
    return MachineInNet(net.machine(circuit.name, shapes), net.states)


class _Net:
    def __init__(self, netlist: Netlist, start: int, symbols: dict[int, str]) -> None:
        self.names, self.start, self.symbols = netlist.directory.signals.flat(), start, symbols
        self.wires = netlist.is_input.nonzero()[0].tolist()
        self.outputs = [k for _, some in netlist.directory.outputs.items() for k in some.flat]
        self.bits: dict[int, dict[int, str]] = defaultdict(dict)  # that a cell waits for
        self.feeders: dict[int, _Weights] = defaultdict(dict)
        for source, target, weight, _, veto, _ in netlist.fibers.rows():
            if netlist.is_input[source]:
                self.bits[target][source] = "0" if veto else "1"
            else:
                self.feeders[target][source] = int(weight)
        self.gates = sorted(set(range(netlist.size)) - {start, *self.wires, *self.outputs})
        self.states: dict[str, _Weights] = {}
        self.left: dict[int, str] = {}  # the state that a gate leaves, if its name tells
        self.placed: dict[int, str] = {}  # the state that a cell leads into, if one is known
        for gate in sorted(self.gates, key=lambda gate: len(self.feeders[gate])):
            self._read_name(gate)
        # `else` is a gate that always fires in its state, minus the other gates of that state.
        others = {self.left[k]: k for k in self.left if self.names[k].startswith("was_")}
        self.else_of = {k: others[s] for k, s in self.left.items() if others.get(s, k) != k}

    def _guards(self, gate: int) -> list[str | None]:
        bits = self.bits[gate]
        if self.symbols:
            return [self.symbols[wire] for wire, bit in bits.items() if bit == "1"]
        is_else = self.names[gate].startswith("was_")
        return [None if is_else else "".join(bits.get(wire, "-") for wire in self.wires)]

    def _read_name(self, gate: int) -> None:
        """`c_X_to_Q` leads into the state Q. `c_Q_X`, `was_Q` and `hold_Q` leave it."""
        symbols = "|".join(re.escape(guard or "") for guard in self._guards(gate))
        guard, name = f"(?:{symbols})" if self.symbols else "[01x]*", self.names[gate]
        if found := re.fullmatch(f"c_{guard}_to_(.+)", name):
            self.states.setdefault(found[1], {})[gate] = 1
        elif found := re.fullmatch(f"c_(.+?)_{guard}_*|(?:was|hold)_(.+)", name):
            state, feeders = found[1] or found[2], self.feeders[gate]
            cells = [cell for cell, weight in feeders.items() if weight > 0]
            # A gate such as `c_any_1` leaves several states, and has the feeders of them all.
            if all(self.placed.get(cell, state) == state for cell in cells):
                self.placed |= dict.fromkeys(cells, state)
                self.left[gate], self.states[state] = state, dict(feeders)

    def _leads_into(self, gate: int, weights: _Weights) -> bool:
        return weights.get(gate, 0) + weights.get(self.else_of.get(gate, gate), 0) > 0

    def _states_of_cells(self) -> dict[int, list[str]]:
        found = defaultdict(list)
        for state, weights in self.states.items():
            for cell in weights:
                found[cell].append(state)
        return found

    def _targets(self) -> dict[int, list[str]]:
        near, targets = self._states_of_cells(), {}
        for gate in (self.start, *self.gates):
            states = dict.fromkeys(near[gate] + near[self.else_of.get(gate, gate)])
            targets[gate] = [s for s in states if self._leads_into(gate, self.states[s])]
        return targets

    def add_unnamed_states(self) -> None:
        """Cells that feed the same gates lead into the same state."""
        fed = defaultdict(set)
        for gate in self.gates:
            for cell in self.feeders[gate]:
                fed[cell].add(gate)
        targets = self._targets()
        known = {frozenset(fed[cell]): some[0] for cell, some in targets.items() if some}
        known[frozenset()] = "(dead end)"
        for cell in (cell for cell, some in targets.items() if not some):
            own = "(start)" if cell == self.start else f"(after {self.names[cell]})"
            readers = frozenset(gate for gate in fed[cell] if self.feeders[gate][cell] > 0)
            weights = self.states.setdefault(known.setdefault(readers, own), {})
            weights[cell] = weights.get(cell, 0) + 1
            for rival in (k for k, other in self.else_of.items() if other == cell):
                weights[rival] = weights.get(rival, 0) - 1

    def machine(self, name: str, outputs: dict[str, tuple[int, ...]]) -> Machine:
        targets, near = self._targets(), self._states_of_cells()
        emits = {
            gate: frozenset(
                self.names[k] for k in self.outputs if self._leads_into(gate, self.feeders[k])
            )
            for gate in targets
        }
        entered = {state for some in targets.values() for state in some}
        accepting = entered - {s for k in targets if ACCEPT not in emits[k] for s in targets[k]}
        moore = dict.fromkeys(accepting, frozenset([ACCEPT]))
        transitions = []
        for gate in self.gates:
            feeders = self.feeders[gate]
            states = dict.fromkeys(state for cell in feeders for state in near[cell])
            read = [state for state in states if self.states[state].items() <= feeders.items()]
            transitions += [
                Transition(source, guard, to, emits[gate] - moore.get(to, frozenset()))
                for source in ([self.left[gate]] if gate in self.left else read)
                for guard in self._guards(gate)
                for to in targets[gate]
            ]
        return Machine(
            name,
            list(self.states),
            targets[self.start],
            transitions,
            outputs,
            list(self.symbols.values()),
            {} if self.symbols else {self.names[wire]: () for wire in self.wires},
            moore,
        )
