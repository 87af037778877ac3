"""The table engine: a tick is one look-up in a table of (state, inputs) that is filled as needed.

It is fastest for nets of `step` cells that visit few states, as machines do. The event engine
computes each new entry. Cells with the same outgoing fibers are twins, as in graph theory. They
have the same effect, so a state records only how many of them fire. If there are few inputs, a
second table jumps over several ticks at once. A table that is full is emptied and filled again.
"""

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.engines.engine import Job, State
from mpsim.engines.event.engine import EventEngine
from mpsim.engines.shared import relays
from mpsim.engines.shared.simd import SPREAD
from mpsim.engines.table import kernel
from mpsim.engines.table.kernel import STRIDE_BITS, Table
from mpsim.engines.table.twins import leaders

MOST_MOVES = 2**22
_MOST_KEYS = 2**23
_MOST_OUTPUT_BYTES = 2**25  # bytes
_MOST_JUMP_STATES = 512  # so that the second table stays in the cache
_MOST_JUMP_COLUMNS = 64
_FIRST_SHIFT, _MOST_SHIFT = 3, 18  # used if there are too many inputs to list all patterns
_JUMP_TICKS = {0: 8, 1: 8, 2: 4, 3: 2, 4: 2}  # by the number of inputs
_WORK = 2_000_000  # that one call may spend on new entries
_CHUNK = 2**15  # ticks at a time, so that their input codes stay in the cache


class TableEngine:
    def __init__(self, netlist: Netlist, seed: int) -> None:
        self._relayed = relays.Relayed(netlist)
        net = self._relayed.netlist
        self._event, self._leader = EventEngine(net, seed), leaders(net)
        self._event.load(State(1, *np.zeros((3, 0), int)))
        by_leader = np.argsort(self._leader, kind="stable")
        self._next_twin = np.roll(by_leader, -1)[np.argsort(by_leader)].astype(np.int32)
        self._is_input, self._inputs = net.is_input, np.flatnonzero(net.is_input)
        self._table: Table | None = None
        self._tick = 0
        # The signals that fire, as long as the current state is not in the table.
        self._firing: Array | None = np.zeros(0, np.int64)
        self.misses = self.work = 0

    def load(self, state: State) -> None:
        self._tick, self._firing = state.tick, self._relayed.firing(state)

    def state(self) -> State:
        return self._relayed.state(self._tick, self._now())

    def _now(self) -> Array:
        """The signals that fire now. Of twins it picks any, since they have the same effect."""
        if self._firing is not None or self._table is None:
            return np.asarray(self._firing)
        table, counts = self._table, self._table.counts[0]
        state = counts["row"] >> table.shift
        key = table.keys[table.key_starts[state] : table.key_starts[state + 1]]
        twins = key.copy()
        for k in np.flatnonzero(key[1:] == key[:-1]):
            twins[k + 1] = self._next_twin[twins[k]]
        code = int(table.codes[counts["letter"]])
        is_on = [bool(code >> k & 1) for k in range(self._inputs.size)]
        return np.concatenate([twins, self._inputs[is_on]])

    def _empty(self, recorded: Array, shift: int) -> Table:
        """Makes an empty table. Its arrays of zeros take no memory until they are written."""
        self._firing = self._now()
        states = max(MOST_MOVES >> shift, 4)
        entries = max(min(MOST_MOVES, _MOST_OUTPUT_BYTES // max(recorded.size, 1)), 2)
        self._jumps = np.zeros(_MOST_JUMP_STATES << STRIDE_BITS, np.uint32)
        self._jumps_outputs = np.zeros((0, 0), np.uint32)
        self._table = Table(
            counts=np.zeros(1, kernel.COUNTS),
            shift=shift,
            moves=np.zeros(states << shift, np.int64),
            outputs=np.zeros((entries, recorded.size), np.int8),
            codes=np.zeros(1 << shift, np.uint64),
            letter_slots=np.zeros(max(8 << shift, 1024), np.int32),
            key_starts=np.zeros(states + 1, np.int64),
            keys=np.zeros(max(_MOST_KEYS, 4 * self._leader.size), np.int32),
            state_slots=np.zeros(2 * states, np.int32),
            leader=self._leader,
            next_twin=self._next_twin,
            driven=self._inputs,
            recorded=recorded,
        )
        if self._inputs.size in _JUMP_TICKS:  # a letter is then its own code
            for code in range(1 << self._inputs.size):
                kernel.letter_of(self._table, np.uint64(code))
        return self._table

    def _ready(self, recorded: Array) -> Table:
        """Returns a table that records these signals and contains the current state."""
        table, inputs = self._table, self._inputs.size
        if table is None:
            shift = inputs if inputs in _JUMP_TICKS else _FIRST_SHIFT
            table = self._empty(recorded.astype(np.int64), shift)
        elif not np.array_equal(table.recorded, recorded):
            table = self._empty(recorded.astype(np.int64), table.shift)
        while self._firing is not None:
            code = sum(1 << k for k in np.flatnonzero(np.isin(self._inputs, self._firing)).tolist())
            row = kernel.row_of(table, self._firing.astype(np.uint32))
            letter = kernel.letter_of(table, np.uint64(code))
            if min(row, letter) < 0:
                table = self._empty(table.recorded, table.shift)
            else:
                table.counts["row"], table.counts["letter"], self._firing = row, letter, None
        return table

    def advance(self, job: Job, drive: Array) -> Array:
        if self._tick == 0:
            cells = self._now()
            self._tick, self._firing = 1, np.concatenate([cells, job.driven[drive[0] > 0]])
            first, job.room = np.isin(job.recorded, self._firing).astype(np.int8)[None], None
            return np.vstack([first, self.advance(job, drive[1:])]) if len(drive) > 1 else first
        bits = np.ascontiguousarray(drive.T).view(np.uint8)
        if not np.array_equal(job.driven, self._inputs):
            bits = np.zeros((self._inputs.size, len(drive)), np.uint8)
            bits[np.searchsorted(self._inputs, job.driven)] = drive.T
        record = job.record(len(drive), np.int8)
        done, most_work = 0, self.work + _WORK
        while done < len(drive) and self.work < most_work:
            table = self._ready(job.recorded)
            jumped = self._jump(table, bits, done, record)
            done += jumped or self._walk(table, bits[:, done : done + _CHUNK], record[done:])
        for column in np.flatnonzero(self._is_input[job.recorded]):
            record[:done, column] = bits[np.searchsorted(self._inputs, job.recorded[column]), :done]
        self._tick += done
        return record[:done]

    def _walk(self, table: Table, bits: Array, record: Array) -> int:
        codes, entries = np.zeros(bits.shape[1], np.uint64), np.empty(bits.shape[1], np.intp)
        kernel.to_codes(np.ascontiguousarray(bits), codes)
        event, counts = self._event, table.counts[0]
        counts["work"], known = 0, int(counts["entries"])
        done = kernel.walk(
            table, event.layout, event.memory, event.exact_sums, codes, entries, _WORK
        )
        table.outputs.take(entries[:done], axis=0, out=record[:done], mode="clip")
        self.misses += int(counts["entries"]) - known
        self.work += int(counts["work"])
        if done < len(codes) and counts["work"] <= _WORK:
            has_no_letter = kernel.letter_of(table, codes[done]) < 0
            shift = table.shift + 2 if has_no_letter else table.shift
            self._empty(table.recorded, min(shift, _MOST_SHIFT))
        return done

    def _jump(self, table: Table, bits: Array, start: int, record: Array) -> int:
        """Takes known jumps, and then single ticks. Returns how many ticks it ran."""
        ticks, counts = _JUMP_TICKS.get(len(bits), 0), table.counts[0]
        is_too_large = counts["states"] >= _MOST_JUMP_STATES or record.shape[1] > _MOST_JUMP_COLUMNS
        if not ticks or is_too_large or len(record) - start < 2 * SPREAD:
            return 0
        if start == 0:  # a jump reads the inputs from one tick before
            return self._walk(table, bits[:, :1], record)
        row = counts["row"] >> table.shift << STRIDE_BITS
        end, row = kernel.jump(self._jumps, self._jumps_outputs, ticks, row, bits, start, record)
        counts["row"] = row >> STRIDE_BITS << table.shift
        counts["letter"] = sum(bit << k for k, bit in enumerate(bits[:, end - 1].tolist()))
        if len(record) - end >= 2 * SPREAD:  # a jump was not known
            end += self._walk(table, bits[:, end : end + _CHUNK], record[end:])
            if table is self._table and counts["states"] < _MOST_JUMP_STATES:
                self._compose(table, ticks)
        return end - start

    def _compose(self, table: Table, ticks: int) -> None:
        """Fills in every jump whose single ticks are all in the first table."""
        index = np.arange(int(table.counts[0]["states"]) + 1 << STRIDE_BITS)
        row, outputs = index >> STRIDE_BITS << table.shift, []
        for tick in range(ticks):
            letter = sum((index >> k * ticks + tick & 1) << k for k in range(self._inputs.size))
            move = table.moves[row + letter]  # row 0 stays unknown
            row = move & kernel.LOW_HALF
            outputs.append(table.outputs[move >> 32])
        self._jumps[: index.size] = row >> table.shift << STRIDE_BITS
        packed = np.packbits(np.hstack(outputs), axis=1, bitorder="little")
        self._jumps_outputs = np.pad(packed, ((0, 0), (0, -packed.shape[1] % 4))).view("<u4")
