"""The flip engine: every cell keeps its sum, and one that changes adds its row of weights.

It is fastest for dense nets of `step`, `sign` and `spin` cells in which few cells change, such as a
Hopfield net near a fixed point.
Sums use the smallest integer type that holds them. The streams of a batch run on all cores.
"""

from typing import Any, NamedTuple

import numpy as np

from mpsim.circuit import kinds
from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.engines.batch import Batch, Endings, no_endings
from mpsim.engines.dense import weight_matrix
from mpsim.engines.engine import Job, State
from mpsim.engines.noisy.lanes import LANES, as_bits, convert, inlined, load
from mpsim.engines.shared import threads
from mpsim.engines.shared.intrinsics import compiled_shuffle, trailing_zeros
from mpsim.engines.shared.scaling import for_decisions
from mpsim.engines.shared.shuffle import shuffle_key
from mpsim.support.jit import kernel

INPUT, STEP, SPIN = kinds.BIT_INPUT.number, kinds.STEP.number, kinds.SPIN.number
_GROUP_ENTRIES = 2**21
_FEWEST_FOR_TABLES = 12  # streams
_TABLE_BYTES = 1024  # of a row, so that all the tables stay in the cache


class _Net(NamedTuple):
    weights: Array  # a row for each source
    vetoes: Array  # likewise, or without rows if there are none
    kinds: Array
    # A row for each range of cells: its first cell, its end, whether its cells update one at a
    # time, and the key of its random order (or -1).
    runs: Array


class _Streams(NamedTuple):
    """The state of some streams, with a row for each stream."""

    values: Array
    sums: Array  # minus the threshold
    vetoed: Array  # how many vetoes each cell has
    last: Array  # the tick at which the stream settled, or -1
    numbers: Array

    def take(self, rows: slice) -> "_Streams":
        return _Streams(*(part[rows] for part in self))


@kernel
def _add(sums: Array, row: Array, change: int) -> None:
    # Multiplying by `change` would be slower, because numba would use 64 bits for it.
    if change == 2:
        for k in range(len(sums)):
            sums[k] += row[k] + row[k]
    elif change == -2:
        for k in range(len(sums)):
            sums[k] -= row[k] + row[k]
    elif change == 1:
        for k in range(len(sums)):
            sums[k] += row[k]
    elif change == -1:
        for k in range(len(sums)):
            sums[k] -= row[k]


@kernel
def _add_rows(sums: Array, weights: Array, factors: Array) -> None:
    """Adds the product of `factors`, which are small, and `weights`."""
    for s in range(len(sums)):
        for source in range(len(weights)):
            _add(sums[s], weights[source], int(factors[s, source]))


@kernel
def _add_by_tables(sums: Array, weights: Array, factors: Array, bits: Array, tables: Array) -> None:
    """Adds `factors[k] * weights[k]` to the sums of each stream that has bit k.

    This is the method of the Four Russians. A table has the 16 sums that four rows can give, so a
    stream needs one addition for the four. Eight tables cover one word of `bits`.
    """
    for first in range(0, sums.shape[1], tables.shape[2]):
        end = min(first + tables.shape[2], sums.shape[1])
        for word in range(bits.shape[1]):
            for bit in range(min(32, len(weights) - 32 * word)):
                table, known, source = tables[bit >> 2], 1 << (bit & 3), 32 * word + bit
                row, is_doubled = weights[source][first:end], factors[source] == 2
                for entry in range(known):
                    old, new = table[entry], table[known + entry]
                    for k in range(len(row)):
                        new[k] = old[k] + row[k] + (row[k] if is_doubled else 0)
            for s in range(len(sums)):
                own, n = sums[s][first:end], bits[s, word]
                a, b = tables[0, n & 15], tables[1, n >> 4 & 15]
                c, d = tables[2, n >> 8 & 15], tables[3, n >> 12 & 15]
                e, f = tables[4, n >> 16 & 15], tables[5, n >> 20 & 15]
                g, h = tables[6, n >> 24 & 15], tables[7, n >> 28 & 15]
                for k in range(len(own)):
                    own[k] += a[k] + b[k] + c[k] + d[k] + e[k] + f[k] + g[k] + h[k]


def _add_product(sums: Array, values: Array, weights: Array) -> None:
    """Adds `values @ weights`. A part of a sum may wrap around, since the whole sum fits."""
    if len(values) >= _FEWEST_FOR_TABLES:
        # Nearly every value is either 1 or the lowest of its signal.
        lowest, is_one = values.min(axis=0, initial=0), values > 0
        base = np.zeros_like(sums[:1])
        _add_rows(base, weights, lowest[None])
        sums += base
        octets = np.packbits(is_one, axis=1, bitorder="little")
        bits = np.pad(octets, ((0, 0), (0, -octets.shape[1] % 4))).view("<u4")
        tables = np.zeros((8, 16, _TABLE_BYTES // sums.itemsize), sums.dtype)
        _add_by_tables(sums, weights, 1 - lowest, bits, tables)
        values = (values == 0) * -lowest
    if values.any():
        _add_rows(sums, weights, values)


@inlined
def _next_doubtful(sums: Array, values: Array, cell: int, last: int) -> int:
    """Passes over cells whose sums agree with their values, but never beyond `last`."""
    while cell + LANES <= last:
        doubtful = as_bits(load(sums, cell) * convert(load(values, cell), sums.dtype) <= 0)
        if doubtful:
            return cell + trailing_zeros(doubtful)
        cell += LANES
    return cell


@kernel
def _advance(
    net: _Net,
    streams: _Streams,
    start: int,
    stop: int,
    settles: bool,
    driven: Array,
    drive: Array,
    recorded: Array,
    record: Array,
    turns: Array,
    changes: Array,
) -> None:
    size = len(net.kinds)
    for s in range(len(streams.values)):
        values, sums, vetoed = streams.values[s], streams.sums[s], streams.vetoed[s]

        def spread(source: Any, old: Any, new: Any, first: Any, end: Any) -> None:
            _add(sums[first:end], net.weights[source][first:end], new - old)  # noqa: B023
            if len(net.vetoes):
                _add(vetoed[first:end], net.vetoes[source][first:end], int(new > 0) - int(old > 0))  # noqa: B023

        for row, tick in enumerate(range(start, stop)):
            if streams.last[s] >= 0:
                break
            count = 0
            for first, end, is_ordered, key in net.runs[: len(net.runs) if tick else 0]:
                if key >= 0:
                    for k in range(first, end):
                        turns[k] = k
                    compiled_shuffle(turns[first:end], key, tick, streams.numbers[s])
                seen_end = first + (end - first) * is_ordered  # cells before it see changes at once
                k, skips = first, key < 0 and not len(net.vetoes)
                while k < end:
                    if skips and values[k]:
                        k = _next_doubtful(sums, values, k, end - 1)
                    cell = np.uint64(turns[k] if key >= 0 else k)
                    k += 1
                    a, old, kind = sums[cell], values[cell], net.kinds[cell]
                    # Most cells keep their value, so the processor predicts this branch well.
                    if (a * old > 0) & (vetoed[cell] == 0) & (kind != INPUT):
                        continue
                    new = int(a >= 0) - int(a < 0 and kind != STEP)
                    new = old if a == 0 and kind == SPIN else new
                    new = 0 if vetoed[cell] or kind == INPUT else new
                    if new != old:
                        values[cell] = new
                        spread(cell, old, new, first, seen_end)
                        changes[count, 0], changes[count, 1], changes[count, 2] = cell, old, new
                        changes[count, 3], changes[count, 4] = first, seen_end
                        count += 1
            # All cells have their new values, so the remaining sums can be updated.
            for cell, old, new, first, end in changes[:count]:
                spread(cell, old, new, 0, first)
                spread(cell, old, new, end, size)
            for k, signal in enumerate(driven):
                values[signal] = drive[s, row, k]
                spread(signal, 0, values[signal], 0, size)
            for k, signal in enumerate(recorded):
                record[s, row, k] = values[signal]
            if settles and tick and not count:
                streams.last[s] = tick


def _runs(netlist: Netlist, seed: int) -> Array:
    runs, at = [], 0
    for name, first, length, is_random in netlist.ordered:
        key = shuffle_key(seed, name) if is_random else -1
        runs += [(at, first, False, -1), (first, first + length, True, key)]
        at = first + length
    runs.append((at, netlist.size, False, -1))
    return np.array(runs, np.int64)


class FlipEngine:
    def __init__(self, netlist: Netlist, seed: int) -> None:
        scaled, fibers, size = for_decisions(netlist), netlist.fibers, netlist.size
        magnitudes = np.bincount(fibers.target, np.abs(scaled.weight), size)
        bound = (magnitudes + np.abs(scaled.threshold)).max(initial=0)
        int_type = next(t for t in (np.int16, np.int32, np.int64) if bound <= np.iinfo(t).max)
        weights = weight_matrix(netlist, scaled.weight).astype(int_type)
        self._threshold: Array = scaled.threshold.astype(int_type)
        vetoes = weight_matrix(netlist, fibers.veto) if fibers.veto.any() else np.zeros((0, size))
        self._net = _Net(weights, vetoes.astype(np.int32), netlist.kind, _runs(netlist, seed))
        self._tick, self._one = 0, self._streams(np.zeros((1, size), np.int8), 0)

    def _streams(self, values: Array, first: int) -> _Streams:
        """`first` is the number of the first stream."""
        net, count = self._net, len(values)
        sums, vetoed = np.tile(-self._threshold, (count, 1)), np.zeros(values.shape, np.int32)

        def add(rows: slice) -> None:
            _add_product(sums[rows], values[rows], net.weights)
            if net.vetoes.size:
                _add_product(vetoed[rows], (values[rows] > 0).view(np.int8), net.vetoes)

        step = max(-(-count // threads.cores()), 2**26 // (net.weights.size + 1), 1)
        threads.for_each(add, [slice(k, k + step) for k in range(0, count, step)])
        return _Streams(values, sums, vetoed, np.full(count, -1), first + np.arange(count))

    def _start(self, batch: Batch, group: range) -> _Streams:
        first = batch.run.stimulus.first_stream + group.start
        return self._streams(batch.initial(group, np.int8), first)

    def _run(
        self,
        streams: _Streams,
        ticks: range,
        settles: bool,
        driven: Array,
        drive: Array,
        recorded: Array,
    ) -> Array:
        size = len(self._net.kinds)
        record = np.empty((len(streams.values), len(ticks), recorded.size), np.int8)
        drive = np.ascontiguousarray(drive, np.int8)

        def run(rows: slice) -> None:
            scratch = np.empty(size, np.int64), np.empty((size, 5), np.int64)
            _advance(
                self._net,
                streams.take(rows),
                ticks.start,
                ticks.stop,
                settles,
                driven,
                drive[rows],
                recorded,
                record[rows],
                *scratch,
            )

        even_share = -(-len(record) // (4 * threads.cores()))
        worth_a_thread = 1 + 2**14 // max(size * len(ticks), 1)
        step = max(even_share, worth_a_thread)
        threads.for_each(run, [slice(k, k + step) for k in range(0, len(record), step)])
        return record

    def load(self, state: State) -> None:
        values = np.zeros((1, len(self._net.kinds)), np.int8)
        values[0, state.signal] = state.value
        self._tick, self._one = state.tick, self._streams(values, 0)

    def state(self) -> State:
        return State.initial(self._one.values[0].astype(np.float64))._replace(tick=self._tick)

    def advance(self, job: Job, drive: Array) -> Array:
        ticks = range(self._tick, self._tick + min(len(drive), self._slice(1)))
        self._tick, self._one.numbers[0] = ticks.stop, job.stream
        drive = drive[None, : len(ticks)]
        return self._run(self._one, ticks, False, job.driven, drive, job.recorded)[0]

    def _slice(self, streams: int) -> int:
        """How many ticks to run at once, so that Ctrl-C works even if every cell changes."""
        size = len(self._net.kinds)
        return max(4, 4 * threads.SLICE // (streams * (size + 1) * (8 + size // 16)))

    def _groups(self, batch: Batch) -> list[range]:
        size = len(self._net.kinds) + 1
        return list(batch.groups(max(1, min(_GROUP_ENTRIES // size, 2**31 // size**2))))

    def run_batch(self, batch: Batch) -> Array:
        run = batch.run
        driven, recorded = run.stimulus.signals, run.columns.signals
        table = run.columns.table(batch.streams, run.length)
        for group in self._groups(batch):
            streams = self._start(batch, group)
            step = self._slice(len(group))
            for first in range(0, run.length, step):
                ticks = range(first, min(first + step, run.length))
                drive = run.stimulus.blocks(first, len(ticks), group)
                found = self._run(streams, ticks, False, driven, drive, recorded)
                table[group.start : group.stop, ticks.start : ticks.stop] = found
        return table

    def settle(self, batch: Batch) -> Endings:
        run, endings, none = batch.run, no_endings(batch), np.zeros(0, np.int32)
        for group in self._groups(batch):
            streams, first = self._start(batch, group), 1
            while first < run.length and (moving := int(np.count_nonzero(streams.last < 0))):
                ticks = range(first, min(first + self._slice(moving), run.length))
                self._run(streams, ticks, True, none, np.zeros((len(group), len(ticks), 0)), none)
                first = ticks.stop
            rows = slice(group.start, group.stop)
            endings.values[rows] = streams.values.take(run.columns.signals, axis=1)
            endings.settled[rows] = streams.last >= 0
            endings.ticks[rows] = np.where(streams.last >= 0, streams.last, run.length - 1)
        return endings
