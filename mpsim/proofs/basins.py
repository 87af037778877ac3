"""Where a circuit ends up while its inputs are held: fixed points and cycles, with their basins."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mpsim import limits
from mpsim.circuit import fibers
from mpsim.circuit.cells import cell_node
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.discrete import check_discrete
from mpsim.circuit.exact import Array
from mpsim.circuit.names import fresh
from mpsim.circuit.netlist import Netlist, lower
from mpsim.engines.simulator import Simulator
from mpsim.engines.stimulus import Stimulus
from mpsim.errors import MpsimError, OutOfReachError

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
        message = (
            f"this circuit has 2**{bits} states, and the limit for trying all is 2**{MOST_BITS}"
        )
        raise OutOfReachError(message, hint="--sample 1000 follows that many random ones")
    if sample is not None and sample < 1:
        raise MpsimError(f"a sample has at least one start, not {sample}")
    limits.ENTRIES.check(bits * (sample or 1))

    held = Stimulus(
        netlist, {name: [value] for name, value in (inputs or {}).items()}, seed, np.zeros(0, int)
    )
    values = netlist.init.astype(np.int64)
    values[held.signals] = held.block(0, 1, 0)[0]
    space = _Space(circuit, netlist, is_free, values)
    found, unfinished = space.every_start() if sample is None else space.some_starts(sample, seed)
    found.sort(key=lambda attractor: (-attractor.basin, attractor.states))
    return Landscape(space.names, found, sample or 2**bits, sample is not None, unfinished)


class _Space:
    """The circuit again, with relay cells for its delays, so that its cells are its whole state."""

    def __init__(self, circuit: Circuit, netlist: Netlist, is_free: Array, values: Array) -> None:
        closed = Circuit(circuit.name)
        closed.origins = circuit.origins
        for name, node in circuit.nodes():
            signals = circuit.directory.signals.numbers(name)
            if not is_free[signals].all():
                held = {"threshold": 1 - values[signals], "init": values[signals]}
                node = cell_node("step", signals.shape, "sync", held)
            closed.add_node(name, node)

        free = np.flatnonzero(is_free)
        source = free.repeat(netlist.reach[free] - 1)
        first = np.cumsum(np.where(is_free, netlist.reach - 1, 0)) - np.where(
            is_free, netlist.reach - 1, 0
        )
        age = np.arange(source.size) - first[source] + 1
        self.names = [
            *map(netlist.name, free.tolist()),
            *(f"{netlist.name(s)}(t-{a})" for s, a in zip(source.tolist(), age, strict=True)),
        ]
        self.is_bit = netlist.is_bit[np.concatenate([free, source])]
        vetoed = np.isin(np.concatenate([free, source]), netlist.fibers.target[netlist.fibers.veto])
        self.is_ternary = vetoed & ~self.is_bit

        # A value under way takes two relays: one fires for +1, and the other for -1.
        relays = np.zeros((2, 0), np.int32)
        if source.size:
            relays = closed.add_cell(fresh("relay", closed.directory.signals), (2, source.size))
        old = netlist.fibers
        is_slow = (old.delay > 1) & is_free[old.source]
        slow, position = old.take(is_slow), first[old.source[is_slow]] + old.delay[is_slow] - 2
        closed.add_fibers(
            old.take(~is_slow)._replace(delay=np.ones(np.count_nonzero(~is_slow), np.int32))
        )
        for sign, row, kept in zip(
            (1, -1), relays, (np.ones(slow.size, bool), ~slow.veto), strict=True
        ):
            before = np.where(age == 1, source, np.roll(row, 1))
            closed.add_fibers(fibers.bundle(before, row, np.where(age == 1, sign, 1)))
            closed.add_fibers(
                fibers.bundle(
                    row[position[kept]],
                    slow.target[kept],
                    sign * slow.weight[kept],
                    1,
                    slow.veto[kept],
                )
            )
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

    def every_start(self) -> tuple[list[Attractor], int]:
        """A state's code has a bit for each sign and, above those, one for each vetoed sign."""
        width = len(self.names)
        places = 1 << np.arange(width)[::-1]

        def decoded(codes: Array) -> Array:
            rows = self._from_bits((codes[:, None] & places > 0).astype(np.int8))
            return (
                rows * ((codes[:, None] >> width) & places == 0) if self.is_ternary.any() else rows
            )

        def following(codes: Array) -> Array:
            rows = self.run(decoded(codes), 1)[:, 0]
            return (rows > 0) @ places | (((rows == 0) & self.is_ternary) @ places) << width

        codes, nexts, new = np.zeros(0, np.int64), np.zeros(0, np.int64), np.arange(2**width)
        while new.size:
            limits.ENTRIES.check(codes.size + new.size)
            found = np.concatenate(
                list(map(following, np.array_split(new, 1 + new.size * width // _GROUP_ENTRIES)))
            )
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
        return results, 0

    def some_starts(self, count: int, seed: int) -> tuple[list[Attractor], int]:
        """Runs in windows of doubling length, until a window's first state comes back within it."""
        width = len(self.names)
        states = self._from_bits(np.random.default_rng(seed).integers(2, size=(count, width)))
        basins: Counter[tuple[tuple[int, ...], ...]] = Counter()
        window = 4
        while len(states) and window < min(2 * _MOST_TICKS, 16 * _GROUP_ENTRIES // max(width, 1)):
            left = []
            for group in np.array_split(
                states, min(len(states), 1 + states.size * window // _GROUP_ENTRIES)
            ):
                for start, run in zip(group, self.run(group, window), strict=True):
                    if (again := np.flatnonzero((run == start).all(axis=1))).size:
                        basins[tuple(map(tuple, _from_smallest(run[: again[0] + 1].tolist())))] += 1
                    else:
                        left.append(run[-1].copy())
            states, window = np.array(left, np.int8), 2 * window
        return [Attractor(list(map(list, cycle)), basin) for cycle, basin in basins.items()], len(
            states
        )


def _from_smallest(cycle: list[list[int]]) -> list[list[int]]:
    first = cycle.index(min(cycle))
    return cycle[first:] + cycle[:first]
