"""The discrete-event engine: a tick costs what its pulses cost, whatever the circuit's size.

A cell is updated only when a pulse reaches it, or if it can fire without input. Delayed pulses
wait on a timing wheel. Rows of a dense matrix are added with vector instructions.
It runs every circuit, and wins on quiet ones.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from mpsim import limits
from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.engines.engine import Job, State, overflow
from mpsim.engines.event import kernel
from mpsim.engines.event.costs import tick_cost
from mpsim.engines.event.layout import arrange
from mpsim.engines.event.memory import CLOCK, NONE, PULSE, SPARE, Memory
from mpsim.engines.event.potentials.cells import IntegrateCells, magnitudes
from mpsim.engines.event.rules import STATE, STATE_SIZE, variables_of
from mpsim.engines.shared.close_calls import ExactSums
from mpsim.engines.shared.scaling import for_decisions
from mpsim.engines.shared.threads import SLICE
from mpsim.errors import located
from mpsim.support.jit import bound


class EventEngine:
    def __init__(self, netlist: Netlist, seed: int) -> None:
        self.netlist, self._seed = netlist, seed
        self._arrange(np.zeros(netlist.size))

    def _arrange(self, sizes: Array) -> None:
        """`sizes` are the magnitudes of the exact potentials for which there must be room."""
        netlist = self.netlist
        scaled = for_decisions(netlist)
        self.layout, self.delay_slots, reads = arrange(netlist, scaled, self._seed)
        slots, cells = self.layout.follower.size, netlist.size
        longest = int(self.layout.wait.max(initial=0))
        variables, self.layout.cells["row"], self.stateful = variables_of(netlist)
        values, self.potentials = np.zeros(slots), None
        if netlist.integrating.size:
            self.potentials = IntegrateCells(netlist, scaled, reads, values, sizes)
        self.exact_sums = self.potentials or ExactSums(
            netlist, scaled, scaled.slack > 0, reads, values.dtype
        )
        # Lists are filled without a branch, which writes one entry past their end.
        self.memory = Memory(
            clock=np.zeros(1, CLOCK),
            value=values,
            active=np.zeros(slots, np.uint32),
            fresh=np.zeros(slots + 1, np.uint32),
            fresh_value=np.zeros(slots + 1),
            total=np.zeros(cells),
            vetoed=np.zeros(cells, np.uint8),
            agenda=np.zeros(cells + 1, np.uint32),
            on_agenda=np.zeros(cells, np.uint8),
            int8_pulses=np.zeros(self.layout.int8.fibers.size, np.uint32),
            int8_vetoes=np.zeros(self.layout.int8.fibers.size, np.uint32),
            int8_vetoed=np.zeros(cells // 32 + 1, np.uint32),
            wheel=np.zeros(1 << longest.bit_length() if longest else 0, np.int32),
            pulses=np.zeros(0, PULSE),
            close_calls=self.exact_sums.calls,
            variables=variables,
            hidden=variables.view(np.float64).reshape(variables.size, -1)[: self.stateful.size],
        )
        self.memory.agenda[: self.layout.always_updated.size] = self.layout.always_updated
        self.memory.on_agenda[self.layout.always_updated] = 1
        self.clock = self.memory.clock[0]

    @property
    def tick(self) -> int:
        return int(self.clock["tick"])

    def load(self, state: State) -> None:
        if self.potentials and not self.potentials.can_load(state):
            self._arrange(magnitudes(self.netlist, state))
        memory = self.memory = self.memory._replace(pulses=np.zeros(0, PULSE))
        memory.clock[:] = 0
        memory.value[:], memory.vetoed[:], memory.wheel[:] = 0, 0, NONE
        self.clock["tick"], self.clock["overflowed"] = state.tick, NONE
        memory.hidden[:, :STATE_SIZE] = 0
        for name in state.hidden.keys() & STATE:
            memory.variables[name][: self.stateful.size] = state.hidden[name][self.stateful]
        if self.potentials:
            self.potentials.load(state)

        # An older value belongs to the first delay slot that it has not yet passed.
        old = state.age > 0
        delay_slot_keys = self.delay_slots.signal << 32 | self.delay_slots.age
        delay_slot = np.searchsorted(delay_slot_keys, state.signal << 32 | state.age)
        slot = np.where(old, self.netlist.size + delay_slot, state.signal)
        wait = np.zeros_like(state.age)
        wait[old] = self.delay_slots.age[delay_slot[old]] - state.age[old]
        self._schedule(slot[wait > 0], state.value[wait > 0], state.tick - 1 + wait[wait > 0])

        slot, value = slot[wait == 0], state.value[wait == 0]
        self.clock["active"] = slot.size
        if state.tick == 0:
            memory.fresh[: slot.size], memory.fresh_value[: slot.size] = slot, value
        else:
            memory.active[: slot.size], memory.value[slot] = slot, value
        is_signal = slot < self.netlist.size
        newest = self.layout.cells["newest"][slot[is_signal]]
        memory.value[newest[newest > 0]] = value[is_signal][newest > 0]

    def firing(self) -> Array:
        """The slots that are not 0."""
        slots = self.memory.active if self.tick else self.memory.fresh
        return slots[: self.clock["active"]].astype(np.int64)

    def slots_of(self, signals: Array) -> Array:
        """Their own slots and their delay slots, through each of which a pulse passes once."""
        delayed = np.flatnonzero(np.isin(self.delay_slots.signal, signals))
        return np.concatenate([signals, self.netlist.size + delayed])

    def state(self) -> State:
        slots, memory = self.firing(), self.memory
        values = memory.value[slots] if self.tick else memory.fresh_value[: slots.size]
        rows = list(zip(slots.tolist(), [0] * slots.size, values.tolist(), strict=True))
        for due in np.flatnonzero(memory.wheel != NONE).tolist():
            pulse = memory.wheel[due]
            while pulse != NONE:
                value, delay_slot, pulse = memory.pulses[pulse].tolist()
                rows.append((delay_slot, (due - self.tick) % memory.wheel.size + 1, value))
        slot, early = np.array([row[:2] for row in rows], np.int64).reshape(-1, 2).T
        signals = np.concatenate([np.arange(self.netlist.size), self.delay_slots.signal])
        ages = np.concatenate([np.zeros(self.netlist.size, np.int64), self.delay_slots.age])
        values = np.array([row[2] for row in rows])
        hidden = {name: np.zeros(self.netlist.size) for name in self.netlist.state_names}
        if self.potentials:
            hidden |= self.potentials.hidden(self.clock)
        for name in hidden.keys() & STATE:
            hidden[name][self.stateful] = memory.variables[name][: self.stateful.size]
        return State(self.tick, signals[slot], ages[slot] - early, values, hidden)

    def tick_cost(self, slots: Array) -> float:
        """In rough nanoseconds, while these slots are not 0."""
        potentials = self.potentials.arrays if self.potentials else None
        return tick_cost(self.netlist, self.layout, potentials, slots)

    def advance(self, job: Job, drive: Array) -> Array:
        if self.clock["has_outgrown"]:
            self.load(self.state())
        record, done = np.empty((len(drive), job.recorded.size)), 0
        drive = np.ascontiguousarray(drive, np.float64)
        self._begin(job)
        while done < len(drive) and self.clock["work"] <= SLICE:
            if self.memory.wheel.size:
                self._make_room(self.clock["waiting"] + self.clock["active"])
            run = partial(self._run, job, drive[done:], record[done:])
            if self.potentials:
                done += self.potentials.sharing.lead(run, self.memory, len(drive) - done)
            else:
                done += run()
            self._check_overflow()
            if self.clock["stopped"] or self.clock["has_outgrown"]:
                break
        job.stopped = bool(self.clock["stopped"])
        job.settled_at = None if job.settled_at is None else int(self.clock["settled_at"])
        return record[:done]

    def stepper(self, job: Job, drive: Array, record: Array) -> Callable[[], None]:
        def bind() -> Callable[[], int]:
            if self.potentials:
                self.potentials.sharing.use_parts(1)
            return bound(kernel.advance, *self._arguments(job, drive[None], record[None]))

        self._begin(job)
        memory, tick = self.memory, bind()

        def step() -> None:
            nonlocal memory, tick
            if memory is not self.memory:
                memory, tick = self.memory, bind()
            if not tick():  # the kernel has paused, as it does in a long run
                self._check_overflow()
                record[:] = self.advance(job, drive[None])[0]
                memory, tick = self.memory, bind()

        return step

    def _begin(self, job: Job) -> None:
        self.clock["settled_at"] = NONE if job.settled_at is None else job.settled_at
        self.clock["still"], self.clock["stopped"] = job.still, False
        if self.stateful.size:  # the kernel keeps this copy only while it waits for settling
            self.memory.hidden[:, STATE_SIZE : 2 * STATE_SIZE] = self.memory.hidden[:, :STATE_SIZE]
        self.clock["stream"], self.clock["work"] = job.stream, 0

    def _run(self, job: Job, drive: Array, record: Array) -> int:
        return kernel.advance(*self._arguments(job, drive, record))

    def _arguments(self, job: Job, drive: Array, record: Array) -> tuple[Any, ...]:
        recorded, potentials = job.recorded, None
        if self.potentials:
            potentials, recorded = self.potentials.watching(recorded), recorded % self.netlist.size
        return (
            self.layout,
            self.memory,
            self.exact_sums,
            potentials,
            job.driven.astype(np.uint32),
            drive,
            recorded.astype(np.uint32),
            record,
            job.awaited.astype(np.uint32),
        )

    def _check_overflow(self) -> None:
        if self.clock["overflowed"] != NONE:
            raise overflow(self.netlist, int(self.clock["overflowed"]), self.tick)

    def _schedule(self, delay_slots: Array, values: Array, ticks: Array) -> None:
        self._make_room(delay_slots.size)
        wheel, pulses = self.memory.wheel, self.memory.pulses
        # Last first, so that each list keeps its order, and graded sums are rounded as before.
        for place in reversed(range(delay_slots.size)):
            due = ticks[place] % wheel.size
            pulses[place], wheel[due] = (values[place], delay_slots[place], wheel[due]), place
        self.clock["waiting"] = delay_slots.size

    def _make_room(self, needed: int) -> None:
        old = self.memory.pulses
        if SPARE * needed > old.size:
            with located(None, f"the pulses under way at tick {self.tick}"):
                limits.DELAY_LINES.check(int(needed) * old.itemsize)
            more = max(int(SPARE * needed) + 1 - old.size, old.size // 2, 1024)
            self.memory = self.memory._replace(pulses=np.concatenate([old, np.zeros(more, PULSE)]))
