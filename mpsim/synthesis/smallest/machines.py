"""The search for the fewest cells that behave as a machine."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from mpsim.circuit.circuit import Circuit
from mpsim.errors import MpsimError, option
from mpsim.machines.canonical import LAG, canonical_net
from mpsim.machines.machine import Machine
from mpsim.machines.minimize import minimize
from mpsim.synthesis.proof import WrongNetError
from mpsim.synthesis.smallest.assignment import Moore, Timing, assign, moore_machine
from mpsim.synthesis.smallest.cover import Cover
from mpsim.synthesis.smallest.exact_machine import Example, Sizes, find_net
from mpsim.synthesis.smallest.machine_nets import Net, one_layer, to_circuit, two_layers
from mpsim.synthesis.smallest.record import Record, Searches, Smallest
from mpsim.synthesis.smallest.separation import sufficient_weight
from mpsim.synthesis.smallest.state_table import StateTable, state_table
from mpsim.synthesis.smallest.unknowns import Search, TooLargeError, growing_weights

# Compares a net with the machine within some seconds. It returns a mistake or, after a proof, None.
# If it cannot decide, it raises `TimeoutError`.
Check = Callable[[Circuit, float], Example | None]

_MOST_CELLS = 8  # for the SAT solver
_MOST_SOURCES = 16
_MOST_ASSIGNED_CELLS = 48
_MOST_GUESSING_STATES = 12  # a deterministic machine can need 2**n
_EXTRA_SECONDS = 10  # for the proof of the first net


def fewest_cells(machine: Machine, lag: int, hold: bool, check: Check, record: Record) -> Smallest:
    """Minimizes the states, covers the transitions with cubes, and then tries state codes."""
    if lag < 1:
        raise MpsimError(f"the net of a machine needs a lag of 1 or more, not {lag}")
    searches = _Searches(machine, lag, hold, check, record)
    found = []
    halfway = record.deadline - record.timeout / 2  # the other half is for the proof
    with suppress(TimeoutError, TooLargeError):
        for table in tables(machine, hold, halfway):
            searches.moore = moore_machine(table)
            for net in constructions(table, lag, halfway):
                record.on_turn()
                found.append(net)
    record.was_cut = time.monotonic() > halfway
    candidates = [searches.circuit(min(found, key=lambda net: len(net.cells)))] if found else []
    candidates += [searches.canonical] * (lag == LAG)
    if candidates:
        record.progress("proving", 0)
        try:
            searches.offer(min(candidates, key=lambda net: net.cell_count), _EXTRA_SECONDS)
        except TimeoutError:
            message = f"the time ran out during the proof of a net for `{machine.name}`"
            raise MpsimError(message, machine.place, f"give a larger {option('timeout')}") from None
    record.take_turns(searches.wanted)
    if record.best is None:
        hint = f"every machine has a net with {option('lag', LAG)}"
        raise MpsimError(f"found no net for `{machine.name}` with lag {lag}", machine.place, hint)
    delays = "delay 1" if lag == 1 else f"delay 1 between cells, and up to {lag} from the inputs"
    return record.result(f"a net of `step` cells with any weights, lag {lag} and {delays}")


def tables(machine: Machine, hold: bool, deadline: float) -> Iterator[StateTable]:
    """The machine's table. A nondeterministic machine may be smaller once it is deterministic."""
    yield state_table(machine, hold, deadline)
    if machine.symbols and machine.nondeterminism and len(machine.states) <= _MOST_GUESSING_STATES:
        yield state_table(minimize(machine), hold, deadline)


def constructions(table: StateTable, lag: int, deadline: float) -> Iterator[Net]:
    if lag > 1:
        cover = Cover(table, deadline)
        yield from (two_layers(table, cover, cubes, lag) for cubes in cover.covers())
    elif net := one_layer(table, deadline):
        yield net


class _Searches:
    def __init__(
        self, machine: Machine, lag: int, hold: bool, check: Check, record: Record
    ) -> None:
        self.machine, self.lag, self.check, self.record = machine, lag, check, record
        self.canonical = canonical_net(machine, hold=hold)
        self.inputs = len(machine.symbols) + len(machine.wires) + bool(machine.enable)
        self.moore: Moore | None = None
        self.examples: list[Example] = []

    def circuit(self, net: Net) -> Circuit:
        return to_circuit(net, self.machine, self.canonical, self.lag)

    def offer(self, circuit: Circuit, extra_seconds: float = 0) -> None:
        """Proves a net that must be right, and records it."""
        if self.check(circuit, self._seconds_left + extra_seconds):
            raise WrongNetError(f"the net differs from the machine `{self.machine.name}`")
        self.record.offer(circuit)

    @property
    def _seconds_left(self) -> float:
        return max(self.record.deadline - time.monotonic(), 0.1)

    def wanted(self) -> Searches:
        """The local search goes down from the best net, and the SAT solver up from one cell."""
        found, record = {}, self.record
        sizes = record.open_sizes(_MOST_ASSIGNED_CELLS)
        if self.moore:
            sizes = sizes[max(self.moore.outputs - sizes.start, 0) :]
            for timing in self.moore.timings(self.lag):
                for cells in (*sizes[-1:], *sizes[len(sizes) * 3 // 4 :][:1]):
                    found[str(timing), cells] = partial(self._assigned, self.moore, timing, cells)
        is_near = record.best is None or record.best.cell_count <= _MOST_CELLS
        if is_near and self.inputs * self.lag <= _MOST_SOURCES:
            for cells in record.open_sizes(_MOST_CELLS)[:1]:
                found["whole", cells] = partial(self._exact, cells)
        return found

    def _assigned(self, moore: Moore, timing: Timing, cells: int) -> Search[None]:
        net = yield from assign(moore, timing, self.lag, cells, self.record.deadline)
        with suppress(TimeoutError):
            self.offer(self.circuit(net))

    def _exact(self, cells: int) -> Search[None]:
        sizes = Sizes(self.inputs, len(self.machine.output_names), self.lag, cells)
        with suppress(TimeoutError):
            for weight in growing_weights(sufficient_weight(len(sizes.sources))):
                if net := (yield from find_net(sizes, weight, self.examples, self._mistake)):
                    self.record.offer(self.circuit(net))
                    return
                self.record.rule_out(cells, weight)
            self.record.rule_out(cells, None)

    def _mistake(self, net: Net) -> Example | None:
        return self.check(self.circuit(net), self._seconds_left)
