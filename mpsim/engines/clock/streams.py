"""The state of some streams of the clock-driven engine, and the calls of its kernel."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.engines import costs
from mpsim.engines.batch import Batch
from mpsim.engines.clock import kernel
from mpsim.engines.clock.kernel import CLOCK, IN_DOUBT, NONE, Memory
from mpsim.engines.clock.layout import BLOCK_CELLS, arrange, slot_order
from mpsim.engines.clock.numbers import numbers_of
from mpsim.engines.clock.potentials import Potentials
from mpsim.engines.engine import Job, State, overflow
from mpsim.engines.shared import threads
from mpsim.engines.shared.close_calls import ExactSums
from mpsim.engines.shared.scaling import for_decisions
from mpsim.engines.shared.simd import aligned
from mpsim.engines.shared.team import Team
from mpsim.support.jit import bound


class InDoubtError(Exception):
    """A rounded potential was too close to its threshold."""


class Net:
    """What all streams share."""

    def __init__(self, netlist: Netlist) -> None:
        self.netlist, fibers, scaled = netlist, netlist.fibers, for_decisions(netlist)
        signals, self.slots = slot_order(netlist)
        rows = netlist.reach.max(initial=1) - fibers.delay
        reads = rows * (signals.size + 1) + self.slots[fibers.source]
        numbers = numbers_of(netlist, scaled)
        self.layout = arrange(netlist, numbers, signals, reads)
        self.potentials = Potentials(netlist, scaled, signals) if netlist.integrating.size else None
        # The types of the values in the kernel, and of those that go in and out.
        self.dtype = np.dtype(np.int8 if numbers.weights.dtype.kind == "i" else np.float64)
        self.passed = np.float64 if netlist.is_graded.any() else np.int8
        self.exact_sums = ExactSums(netlist, scaled, numbers.close[1] > 0, reads, self.dtype)
        self.tick_costs = costs.clock_ticks(netlist)
        self.kernels: dict[int, Callable[..., int]] = {}  # by the number of lanes


class Streams:
    """Streams at tick 0 with all values 0, in groups of `lanes` that share vectors."""

    def __init__(self, net: Net, count: int, lanes: int, has_team: bool) -> None:
        layout, groups = net.layout, -(-count // lanes)
        self._net, self._tick_cost = net, groups * net.tick_costs[lanes]
        self.most_ticks = 1 + int(threads.SLICE // self._tick_cost)  # for one call
        self._team = Team(has_team * self._tick_cost / groups)
        shape = groups, 2 * layout.depth, layout.signals.size + 1, lanes
        room = aligned(math.prod(shape) * net.dtype.itemsize // 8 + 1).view(net.dtype)
        self._rows = room[: math.prod(shape)].reshape(shape)
        work = np.cumsum(layout.blocks["work"])
        bounds = np.linspace(0, work.max(initial=0), self._team.parts + 1)
        self._memory = Memory(
            np.zeros(1, CLOCK),
            self._rows.reshape(groups, -1),
            (0,) * lanes,
            np.zeros((self._team.parts, BLOCK_CELLS * lanes), layout.offsets.dtype),
            np.searchsorted(work, bounds, "right"),
            np.full(self._team.parts, NONE),
        )
        self.clock = self._memory.clock[0]
        self.clock["settled_at"] = NONE
        self.potentials = net.potentials.arrays(groups, lanes) if net.potentials else None

    def start(self, batch: Batch, chosen: range) -> None:
        """Gives these streams of a batch their initial values."""
        layout, (groups, _, _, lanes) = self._net.layout, self._rows.shape
        if batch.own:
            streams = np.minimum(np.arange(groups * lanes), len(chosen) - 1)
            values = batch.initial(chosen, self._rows.dtype.type)[streams][:, layout.signals]
            self._rows[:, 0, :-1] = values.reshape(groups, lanes, -1).swapaxes(1, 2)
        elif batch.shared.any():
            self._rows[:, 0, :-1] = batch.shared[layout.signals, None]
        if layout.depth > 1:
            self._rows[:, layout.depth + 1] = self._rows[:, 0]

    def load(self, state: State) -> None:
        """For one stream."""
        layout, rows = self._net.layout, self._rows[0, :, :, 0]
        values = np.zeros((state.age.max(initial=0) + 1, self._net.netlist.size), rows.dtype)
        values[state.age, state.signal] = state.value
        rows[:], self._memory.overflowed[:], self.clock["tick"] = 0, NONE, state.tick
        self._team.board[:] = 0  # Ctrl-C may have left a round unfinished
        rows[self._ring(len(values)), :-1] = values[:, layout.signals]
        rows[layout.depth + 1 :] = rows[: layout.depth - 1]

    def state(self) -> State:
        depth, reach = self._net.layout.depth, self._net.netlist.reach
        rows = self._rows[0, self._ring(depth), :, 0][:, self._net.slots]
        age, signal = np.nonzero((rows != 0) & (np.arange(depth)[:, None] < reach))
        return State(int(self.clock["tick"]), signal, age, rows[age, signal].astype(np.float64))

    def firing(self) -> Array:
        return np.flatnonzero(self._rows[0, self._ring(1)[0], :, 0][self._net.slots] != 0)

    def _ring(self, ages: int) -> Array:
        """The row that holds each age."""
        return (max(self.clock["tick"] - 1, 0) - np.arange(ages)) % (self._net.layout.depth + 1)

    def advance(self, job: Job, drive: Array) -> Array:
        """`drive` and the result are by stream, tick and column."""
        passed, (groups, _, _, lanes) = self._net.passed, self._rows.shape
        record = np.empty((drive.shape[1], job.recorded.size, groups * lanes), passed)
        run = self.bind(job, np.ascontiguousarray(drive.swapaxes(1, 2), passed), record)
        done = self._team.run(lambda: run(0), run, self._tick_cost * len(record))
        self.check()
        return record[:done, :, : len(drive)].transpose(2, 0, 1)

    def bind(self, job: Job, by_input: Array, record: Array) -> Callable[[int], int]:
        """The kernel, which then needs only the number of a member of the team."""
        net, slots = self._net, self._net.slots
        task = slots[job.driven], by_input, slots[job.recorded], record, slots[job.awaited]
        fixed = net.layout, net.exact_sums.calls, net.exact_sums
        arguments = *fixed, self._memory, self.potentials, self._team.board, *task
        if (lanes := len(self._memory.lanes)) not in net.kernels:
            net.kernels[lanes] = bound(kernel.advance, *arguments, 0).func
        return partial(net.kernels[lanes], *arguments)

    def check(self) -> None:
        if (cell := self._memory.overflowed.min()) == IN_DOUBT:
            raise InDoubtError
        if cell != NONE:
            raise overflow(self._net.netlist, int(cell), int(self.clock["tick"]))
