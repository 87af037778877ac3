"""Where a circuit ends up while its inputs are held: fixed points and cycles, with their basins."""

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
from mpsim.errors import MpsimError, OutOfReachError
from mpsim.signals.stimulus import Stimulus
from mpsim.simulation.simulator import Simulator

MOST_BITS = 22
_MOST_TICKS = 100_000  # of one sampled run
_GROUP_ENTRIES = 2**22


@dataclass(frozen=True)
class Attractor:
    states: list[list[int]]  # one for a fixed point; a cycle begins with its smallest
    basin: int  # the starts that end here


@dataclass(frozen=True)
class Landscape:
    cells: list[str]  # the columns of a state; `A(t-1)` is a value still under way
    attractors: list[Attractor]  # the largest basin first
    starts: int
    is_sample: bool
    unfinished: int = 0  # sampled starts that met no state twice in time


def attractors(
    circuit: Circuit,
    inputs: Mapping[str, object] | None = None,
    *,
    sample: int | None = None,
    seed: int = 0,
) -> Landscape:
    """Follows every start, or a random `sample` of them. Inputs are held, by default at 0.

    A start gives each `step` cell 0 or 1 and each other cell -1 or +1, for its past values too.
    """
    netlist = lower(circuit)
    check_discrete(netlist, "`attractors`")
    is_free = ~netlist.is_input
    for name in (name for name, node in circuit.nodes() if node.get("constant")):
        is_free[circuit.directory.find(name)] = False
    bits = int(netlist.reach[is_free].sum())
    if sample is None and bits > MOST_BITS:
        limit = f"the limit for trying all is 2**{MOST_BITS}"
        hint = "--sample 1000 follows that many random ones"
        raise OutOfReachError(f"this circuit has 2**{bits} states, and {limit}", hint=hint)
    if sample is not None and sample < 1:
        raise MpsimError(f"a sample has at least one start, not {sample}")
    limits.ENTRIES.check(bits * (sample or 1))

    one_tick = {name: [value] for name, value in (inputs or {}).items()}
    held = Stimulus(netlist, one_tick, seed, np.zeros(0, int))
    values = netlist.init.astype(np.int64)
    values[held.signals] = held.block(0, 1, 0)[0]
    space = _Space(circuit, netlist, is_free, values)
    found = space.every_start() if sample is None else space.some_starts(sample, seed)
    found.sort(key=lambda attractor: (-attractor.basin, attractor.states))
    starts = sample or 2**bits
    unfinished = starts - sum(attractor.basin for attractor in found)
    return Landscape(space.names, found, starts, sample is not None, unfinished)


def _held_cells(circuit: Circuit, is_free: Array, values: Array) -> Circuit:
    """The circuit without fibers, in which a signal that is not free is a cell that holds still."""
    closed = Circuit(circuit.name)
    closed.origins = circuit.origins
    for name, node in circuit.nodes():
        signals = circuit.directory.signals.numbers(name)
        if not is_free[signals].all():
            held = {"threshold": 1 - values[signals], "init": values[signals]}
            node = cell_node("step", signals.shape, "sync", held)
        closed.add_node(name, node)
    return closed


class _UnderWay(NamedTuple):
    """The past values of free cells that a slow fiber has yet to deliver, by source and age."""

    source: Array
    age: Array
    first: Array  # for each signal, the position of its youngest

    @staticmethod
    def of(netlist: Netlist, is_free: Array) -> "_UnderWay":
        counts = np.where(is_free, netlist.reach - 1, 0)
        source, first = np.arange(netlist.size).repeat(counts), np.cumsum(counts) - counts
        return _UnderWay(source, np.arange(source.size) - first[source] + 1, first)


def _wire(closed: Circuit, old: Fibers, is_free: Array, past: _UnderWay) -> Array:
    """Adds the fibers with delay 1, and returns the relays: a row for +1, and a row for -1."""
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


class _Space:
    """The circuit again, with relay cells for its delays, so that its cells are its whole state."""

    def __init__(self, circuit: Circuit, netlist: Netlist, is_free: Array, values: Array) -> None:
        free, past = np.flatnonzero(is_free), _UnderWay.of(netlist, is_free)
        ages = zip(past.source.tolist(), past.age, strict=True)
        self.names = [netlist.name(cell) for cell in free.tolist()]
        self.names += [f"{netlist.name(source)}(t-{age})" for source, age in ages]
        columns = np.concatenate([free, past.source])
        self.is_bit = netlist.is_bit[columns]
        is_vetoed = np.isin(columns, netlist.fibers.target[netlist.fibers.veto])
        self.is_ternary = is_vetoed & ~self.is_bit

        closed = _held_cells(circuit, is_free, values)
        relays = _wire(closed, netlist.fibers, is_free, past)
        self.name = fresh("state", closed.directory.signals)
        self.count = free.size
        self.simulator = None
        if self.names:
            closed.add_output(self.name, np.concatenate([free, relays.ravel()]))
            self.simulator = Simulator(closed)

    def run(self, states: Array, ticks: int) -> Array:
        """The states that follow each of these, by start, tick and column."""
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
        """A state's code has a bit for each sign and, above those, one for each vetoed sign."""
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

        # Each round doubles the ticks taken, and keeps the lowest state that was passed.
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
        """Runs in windows of doubling length, until a window's first state comes back within it."""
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
