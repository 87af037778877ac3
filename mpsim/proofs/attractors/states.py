"""The states of a circuit whose inputs are constant, and the step from one state to the next.

A state is a row of values: one for each cell, and then one for each past value that a fiber with a
long delay has not delivered yet. Inputs, constants and stuck cells are not part of it. The hidden
state of `integrate` cells comes last, as bits.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mpsim.circuit.cells import cell_node
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.discrete import check_discrete
from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import Fibers, bundle
from mpsim.circuit.kinds import INTEGRATE
from mpsim.circuit.names import fresh
from mpsim.circuit.netlist import Netlist, lower
from mpsim.errors import MpsimError
from mpsim.formats.traces.states import parse_states
from mpsim.formats.traces.stimuli import parse_values
from mpsim.proofs.attractors.hidden import HiddenState
from mpsim.proofs.logic import lanes
from mpsim.proofs.logic.encoding import Value, check_encodable, encode_cells
from mpsim.proofs.logic.gates import Logic, Model
from mpsim.proofs.logic.integrators import weighted
from mpsim.proofs.logic.sums import Sums
from mpsim.signals.stimulus import RandomBits, Stimulus
from mpsim.simulation.simulator import Simulator, stuck_values


class StateSpace:
    """Nothing large is built until it is needed, so that the caller can check `width` first."""

    def __init__(
        self, circuit: Circuit, inputs: Mapping[str, object], stuck: Mapping[str, object]
    ) -> None:
        self._circuit, self._netlist = circuit, lower(circuit)
        netlist = self._netlist
        check_discrete(netlist, "`attractors`")
        stuck = parse_states(netlist, "stuck", stuck, circuit.meta.get("titles"))
        stuck_signals, values = stuck_values(netlist, stuck)
        one_tick = {name: _one_tick(netlist, name, value) for name, value in inputs.items()}
        held = Stimulus(netlist, one_tick, 0, stuck_signals)
        self._values = netlist.init.astype(np.int64)
        self._values[held.signals] = held.block(0, 1, 0)[0]
        self._values[stuck_signals] = values

        self._is_free = ~netlist.is_input
        self._is_free[stuck_signals] = False
        for name in (name for name, node in circuit.nodes() if node.get("constant")):
            self._is_free[circuit.directory.find(name)] = False
        self._free = np.flatnonzero(self._is_free)
        # A signal that never changes has always had its value, so its delays do not matter.
        delay = np.where(self._is_free[netlist.fibers.source], netlist.fibers.delay, 1)
        self._netlist = replace(netlist, fibers=netlist.fibers._replace(delay=delay))
        self.hidden = HiddenState(self._netlist, self._is_free)
        self.visible = int(netlist.reach[self._free].sum())
        self.width = self.visible + self.hidden.width
        self.count = self.hidden.count << self.visible

    @cached_property
    def _past(self) -> "_InTransit":
        return _InTransit.of(self._netlist, self._is_free)

    @cached_property
    def _signals(self) -> Array:
        return np.concatenate([self._free, self._past.source])

    @cached_property
    def names(self) -> list[str]:
        name, ages = (
            self._netlist.name,
            zip(self._past.source.tolist(), self._past.age, strict=True),
        )
        past = (f"{name(s)}(t-{age})" for s, age in ages)
        return [*map(name, self._free.tolist()), *past, *self.hidden.names]

    @cached_property
    def is_bit(self) -> Array:
        return np.append(self._netlist.is_bit[self._signals], np.ones(self.hidden.width, bool))

    @cached_property
    def is_ternary(self) -> Array:
        """The -1/+1 values that a veto can set to 0."""
        fibers = self._netlist.fibers
        can_fire = self._is_free | (self._values > 0)
        vetoed = fibers.target[fibers.veto & can_fire[fibers.source]]
        return np.pad(np.isin(self._signals, vetoed), (0, self.hidden.width)) & ~self.is_bit

    def model(self, deadline: float = math.inf) -> Model:
        """One tick, as gates. For each value of a state, the outputs say "is +1" and "is -1"."""
        check_encodable(self._netlist, "`attractors`")
        logic, values = Logic(), self._values.tolist()
        held = np.flatnonzero(~self._is_free).tolist()
        given = {signal: Value(int(values[signal] > 0), int(values[signal] < 0)) for signal in held}
        now, latches = encode_cells(sums := Sums(logic), self._netlist, given, deadline)
        state = [now[signal] for signal in self._free.tolist()]
        for signal, age in zip(self._past.source.tolist(), self._past.age.tolist(), strict=True):
            state.append(Value(*(logic.delayed(literal, age) for literal in now[signal])))
        for variable in self.hidden.variables:
            bits = latches[variable.signal][variable.name]
            state += map(Value, reversed(bits))
            # Bits that stand for no number are cleared, so that they are never part of a cycle.
            is_too_large = sums.at_least(weighted(bits), variable.last + 1)
            logic.next |= {bit: logic.and_(logic.next[bit], is_too_large ^ 1) for bit in bits}
        return logic.model([literal for value in state for literal in value])

    @cached_property
    def _closed(self) -> Netlist:
        """A copy without inputs, and with relay cells for delays, so its cells hold all its state.

        Its one output has the cells, then the relays for +1, and then the relays for -1.
        """
        closed, fibers = _without_inputs(self._circuit), self._netlist.fibers
        varies = self._is_free[fibers.source]
        _wire_held(closed, fibers.take(~varies), self._values)
        relays = _wire(closed, fibers.take(varies), self._past)
        name = fresh("state", closed.directory.signals)
        closed.add_output(name, np.concatenate([self._free, relays.ravel()]))
        return lower(closed)

    def _split(self, shown: Array) -> list[Array]:
        """Splits the last axis of the output of `_closed` into its three parts."""
        return np.split(shown, [self._free.size, self.width], axis=-1)

    @cached_property
    def _simulator(self) -> Simulator:
        return Simulator(self._closed)

    def run(self, states: Array, ticks: int) -> Array:
        """Runs from each of the states. The result is indexed by initial state, tick and cell."""
        if not self.width:
            return np.zeros((len(states), ticks, 0), np.int8)
        if INTEGRATE in self._netlist.kinds:
            return self._run_gates(states, ticks)
        own, past, _ = self._split(states)
        ((name, _),) = self._closed.directory.outputs.items()
        init = {name: np.hstack([own, past > 0, past < 0])}
        table = self._simulator.run_batch(ticks=ticks + 1, init=init).table[:, 1:]
        own, above, below = self._split(table)
        return np.concatenate([own, above - below], axis=2)

    @cached_property
    def _model(self) -> Model:
        return self.model()

    def _run_gates(self, states: Array, ticks: int) -> Array:
        """The simulator cannot start a batch from given potentials, but the gates can."""
        model, count = self._model, len(states)
        halves = lanes.to_lanes(np.stack([states > 0, states < 0], axis=2).reshape(count, -1))
        true, found = dict(zip(model.outputs, halves, strict=True)), []
        latches = range(2, 2 * model.first_gate, 2)
        for _ in range(ticks):
            gates = model.evaluate(lanes.known([true[x] for x in latches], count), count)
            true = {latch: gates[x] for latch, x in zip(latches, model.next, strict=True)}
            found += [true.get(output, 0) for output in model.outputs]
        rows = lanes.to_rows(found, count).astype(np.int8).reshape(count, ticks, self.width, 2)
        return rows[..., 0] - rows[..., 1]

    def from_bits(self, bits: Array) -> Array:
        """The states in which a bit of 0 is a cell's low value, which is -1 for a sign."""
        return np.where(self.is_bit, bits, 2 * bits - 1).astype(np.int8)


def _one_tick(netlist: Netlist, name: str, value: object) -> object:
    values = parse_values(netlist, name, value) if isinstance(value, str) else [value]
    if isinstance(values, RandomBits) or len(values) != 1:
        raise MpsimError(f"`{name}` is held constant, so it takes one value")
    return values


def _without_inputs(circuit: Circuit) -> Circuit:
    """A copy without fibers. Each input becomes a cell, so that the signals keep their numbers."""
    closed = Circuit(circuit.name)
    closed.origins = circuit.origins
    for name, node in circuit.nodes():
        if node["kind"] == "input":
            node = cell_node("step", node.get("shape", ()), "sync", {})
        closed.add_node(name, node)
    return closed


def _wire_held(closed: Circuit, held: Fibers, values: Array) -> None:
    """Adds the fibers from signals that never change, as fibers from a cell that is always 1."""
    always = closed.add_cell(fresh("always", closed.directory.signals), threshold=0, init=1)
    held = held.take(np.where(held.veto, values[held.source] > 0, values[held.source] != 0))
    weight = held.weight * values[held.source]
    closed.add_fibers(bundle(np.full(held.size, always), held.target, weight, 1, held.veto))


class _InTransit(NamedTuple):
    """The past values that fibers with long delays have not delivered yet, by source and age."""

    source: Array
    age: Array
    first: Array  # for each signal, the position of its most recent past value

    @staticmethod
    def of(netlist: Netlist, is_free: Array) -> "_InTransit":
        counts = np.where(is_free, netlist.reach - 1, 0)
        source, first = np.arange(netlist.size).repeat(counts), np.cumsum(counts) - counts
        return _InTransit(source, np.arange(source.size) - first[source] + 1, first)


def _wire(closed: Circuit, old: Fibers, past: _InTransit) -> Array:
    """Adds the fibers, with chains of relay cells in place of long delays.

    Returns the relays: one row that carries the value +1, and one that carries -1.
    """
    relays = np.zeros((2, 0), np.int32)
    if past.source.size:
        relays = closed.add_cell(fresh("relay", closed.directory.signals), (2, past.source.size))
    slow = old.take(old.delay > 1)
    closed.add_fibers(old.take(old.delay == 1))
    for sign, row, some in ((1, relays[0], slow), (-1, relays[1], slow.take(~slow.veto))):
        before = np.where(past.age == 1, past.source, np.roll(row, 1))
        closed.add_fibers(bundle(before, row, np.where(past.age == 1, sign, 1)))
        last = row[past.first[some.source] + some.delay - 2]
        closed.add_fibers(bundle(last, some.target, sign * some.weight, 1, some.veto))
    return relays
