"""The fixed points and cycles that a circuit reaches under constant inputs, and their basins."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mpsim import limits
from mpsim.circuit.cells import cell_node
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.discrete import check_discrete
from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import Fibers, bundle
from mpsim.circuit.names import fresh
from mpsim.circuit.netlist import Netlist, lower
from mpsim.errors import MpsimError, OutOfReachError, option
from mpsim.formats.traces.stimuli import parse_values
from mpsim.signals.stimulus import RandomBits, Stimulus
from mpsim.simulation.simulator import Simulator

MOST_BITS = 22
_MOST_TICKS = 100_000  # of one sampled run
_GROUP_ENTRIES = 2**22


@dataclass(frozen=True)
class Attractor:
    """A fixed point or a cycle.

    Attributes:
        states: One state for a fixed point, or the states of a cycle, beginning with the smallest.
            A state has one value for each name in `Landscape.cells`.
        basin: How many of the initial states lead to this attractor.
    """

    states: list[list[int]]
    basin: int


@dataclass(frozen=True)
class Landscape:
    """All the attractors that were found for a circuit.

    Attributes:
        cells: The name of each value in a state. `A(t-1)` is the value that `A` had one tick ago.
            It is part of the state if a fiber with a long delay has not delivered it yet.
        attractors: The attractors, with the largest basin first.
        starts: How many initial states were tried.
        is_sample: Whether those were a random sample, and not all the possible states.
        unfinished: How many runs of a sample were stopped before they repeated a state.
    """

    cells: list[str]
    attractors: list[Attractor]
    starts: int
    is_sample: bool
    unfinished: int = 0


def attractors(
    circuit: Circuit,
    inputs: Mapping[str, object] | None = None,
    *,
    sample: int | None = None,
    seed: int = 0,
) -> Landscape:
    """Finds the fixed points and cycles of a circuit whose inputs are constant.

    The circuit is run from every initial state. In an initial state, each `step` cell is 0 or 1,
    and each other cell is -1 or +1. The same holds for past values that are still in a fiber.

    Args:
        circuit: A circuit of `step`, `sign` and `spin` cells.
        inputs: The constant value of each input, such as `{"s": 1}` or `{"a": "0b101"}`. Other
            inputs are 0.
        sample: Try only this many random initial states.
        seed: The seed for the random sample.

    Returns:
        The attractors, each with the size of its basin.

    Raises:
        MpsimError: The circuit has another kind of cell, an input is unknown, or there are more
            than 2**22 initial states and no `sample` was given.
    """
    netlist = lower(circuit)
    check_discrete(netlist, "`attractors`")
    is_free = ~netlist.is_input
    for name in (name for name, node in circuit.nodes() if node.get("constant")):
        is_free[circuit.directory.find(name)] = False
    bits = int(netlist.reach[is_free].sum())
    if sample is None and bits > MOST_BITS:
        limit = f"at most 2**{MOST_BITS} can all be tried"
        hint = f"{option('sample', 1000)} tries 1,000 random ones instead"
        raise OutOfReachError(f"this circuit has 2**{bits} states, and {limit}", hint=hint)
    if sample is not None and sample < 1:
        raise MpsimError(f"the size of a sample must be at least 1, not {sample}")
    limits.ENTRIES.check(bits * (sample or 1))

    one_tick = {name: _one_tick(netlist, name, value) for name, value in (inputs or {}).items()}
    held = Stimulus(netlist, one_tick, seed, np.zeros(0, int))
    values = netlist.init.astype(np.int64)
    values[held.signals] = held.block(0, 1, 0)[0]
    space = _StateSpace(circuit, netlist, is_free, values)
    found = space.every_start() if sample is None else space.some_starts(sample, seed)
    found.sort(key=lambda attractor: (-attractor.basin, attractor.states))
    starts = sample or 2**bits
    unfinished = starts - sum(attractor.basin for attractor in found)
    return Landscape(space.names, found, starts, sample is not None, unfinished)


def _one_tick(netlist: Netlist, name: str, value: object) -> object:
    values = parse_values(netlist, name, value) if isinstance(value, str) else [value]
    if isinstance(values, RandomBits) or len(values) != 1:
        raise MpsimError(f"`{name}` is held constant, so it takes one value")
    return values


def _with_held_inputs(circuit: Circuit, is_free: Array, values: Array) -> Circuit:
    """A copy without fibers, in which each input and constant is a cell that keeps its value."""
    closed = Circuit(circuit.name)
    closed.origins = circuit.origins
    for name, node in circuit.nodes():
        signals = circuit.directory.signals.numbers(name)
        if not is_free[signals].all():
            held = {"threshold": 1 - values[signals], "init": values[signals]}
            node = cell_node("step", signals.shape, "sync", held)
        closed.add_node(name, node)
    return closed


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


def _wire(closed: Circuit, old: Fibers, is_free: Array, past: _InTransit) -> Array:
    """Adds the fibers, with chains of relay cells in place of long delays.

    Returns the relays: one row that carries the value +1, and one that carries -1.
    """
    relays = np.zeros((2, 0), np.int32)
    if past.source.size:
        relays = closed.add_cell(fresh("relay", closed.directory.signals), (2, past.source.size))
    is_slow = (old.delay > 1) & is_free[old.source]
    quick, slow = old.take(~is_slow), old.take(is_slow)
    closed.add_fibers(quick._replace(delay=np.ones(quick.size, np.int32)))
    for sign, row, some in ((1, relays[0], slow), (-1, relays[1], slow.take(~slow.veto))):
        before = np.where(past.age == 1, past.source, np.roll(row, 1))
        closed.add_fibers(bundle(before, row, np.where(past.age == 1, sign, 1)))
        last = row[past.first[some.source] + some.delay - 2]
        closed.add_fibers(bundle(last, some.target, sign * some.weight, 1, some.veto))
    return relays


class _StateSpace:
    """A copy of the circuit with relay cells for its delays, so its cells hold all its state."""

    def __init__(self, circuit: Circuit, netlist: Netlist, is_free: Array, values: Array) -> None:
        free, past = np.flatnonzero(is_free), _InTransit.of(netlist, is_free)
        ages = zip(past.source.tolist(), past.age, strict=True)
        self.names = [netlist.name(cell) for cell in free.tolist()]
        self.names += [f"{netlist.name(source)}(t-{age})" for source, age in ages]
        columns = np.concatenate([free, past.source])
        self.is_bit = netlist.is_bit[columns]
        is_vetoed = np.isin(columns, netlist.fibers.target[netlist.fibers.veto])
        self.is_ternary = is_vetoed & ~self.is_bit

        closed = _with_held_inputs(circuit, is_free, values)
        relays = _wire(closed, netlist.fibers, is_free, past)
        self.name = fresh("state", closed.directory.signals)
        self.count = free.size
        self.simulator = None
        if self.names:
            closed.add_output(self.name, np.concatenate([free, relays.ravel()]))
            self.simulator = Simulator(closed)

    def run(self, states: Array, ticks: int) -> Array:
        """Runs from each of the states. The result is indexed by initial state, tick and cell."""
        if self.simulator is None:
            return np.zeros((len(states), ticks, 0), np.int8)
        own, past = states[:, : self.count], states[:, self.count :]
        init = {self.name: np.hstack([own, past > 0, past < 0])}
        table = self.simulator.run_batch(ticks=ticks + 1, init=init).table[:, 1:]
        above, below = np.split(table[..., self.count :], 2, axis=2)
        return np.concatenate([table[..., : self.count], above - below], axis=2)

    def _from_bits(self, bits: Array) -> Array:
        return np.where(self.is_bit, bits, 2 * bits - 1).astype(np.int8)

    def every_start(self) -> list[Attractor]:
        """Computes the successor of every state, and finds the cycles of that function.

        A state is coded as an integer. The low bits are the values of the cells. The high bits
        mark the -1/+1 cells that a veto has set to 0.
        """
        width = len(self.names)
        places = 1 << np.arange(width)[::-1]

        def decoded(codes: Array) -> Array:
            rows = self._from_bits((codes[:, None] & places > 0).astype(np.int8))
            if not self.is_ternary.any():
                return rows
            return rows * ((codes[:, None] >> width) & places == 0)

        def following(codes: Array) -> Array:
            rows = self.run(decoded(codes), 1)[:, 0]
            return (rows > 0) @ places | (((rows == 0) & self.is_ternary) @ places) << width

        codes, nexts, new = np.zeros(0, np.int64), np.zeros(0, np.int64), np.arange(2**width)
        while new.size:
            limits.ENTRIES.check(codes.size + new.size)
            groups = np.array_split(new, 1 + new.size * width // _GROUP_ENTRIES)
            found = np.concatenate([following(group) for group in groups])
            codes, nexts = np.concatenate([codes, new]), np.concatenate([nexts, found])
            new = np.setdiff1d(found[found >= 2**width], codes[2**width :])
        order = np.argsort(codes, kind="stable")
        codes = codes[order]
        step = np.searchsorted(codes, nexts[order]) if codes.size > 2**width else nexts

        # Pointer jumping: each round doubles the ticks, and keeps the lowest state on the way.
        far, lowest = step, np.arange(codes.size)
        for _ in range(codes.size.bit_length()):
            lowest, far = np.minimum(lowest, lowest[far]), far[far]
        heads, basins = np.unique(lowest[far[: 2**width]], return_counts=True)
        on_cycle = np.unique(far)
        rows = dict(zip(on_cycle.tolist(), decoded(codes[on_cycle]).tolist(), strict=True))
        results = []
        for head, basin in zip(heads.tolist(), basins.tolist(), strict=True):
            cycle = [head]
            while (state := int(step[cycle[-1]])) != head:
                cycle.append(state)
            results.append(Attractor(_from_smallest([rows[state] for state in cycle]), basin))
        return results

    def some_starts(self, count: int, seed: int) -> list[Attractor]:
        """Finds cycles by Brent's method: doubles the length of a run until its start recurs."""
        width = len(self.names)
        states = self._from_bits(np.random.default_rng(seed).integers(2, size=(count, width)))
        basins: Counter[tuple[tuple[int, ...], ...]] = Counter()
        window, too_long = 4, min(2 * _MOST_TICKS, 16 * _GROUP_ENTRIES // max(width, 1))
        while len(states) and window < too_long:
            left = []
            groups = min(len(states), 1 + states.size * window // _GROUP_ENTRIES)
            for group in np.array_split(states, groups):
                for start, run in zip(group, self.run(group, window), strict=True):
                    if (again := np.flatnonzero((run == start).all(axis=1))).size:
                        cycle = _from_smallest(run[: again[0] + 1].tolist())
                        basins[tuple(map(tuple, cycle))] += 1
                    else:
                        left.append(run[-1].copy())
            states, window = np.array(left, np.int8), 2 * window
        return [Attractor(list(map(list, cycle)), basin) for cycle, basin in basins.items()]


def _from_smallest(cycle: list[list[int]]) -> list[list[int]]:
    first = cycle.index(min(cycle))
    return cycle[first:] + cycle[:first]
