"""A netlist as the arrays that the noisy engine's kernels read."""

from typing import Any, NamedTuple

import numpy as np

from mpsim.circuit import kinds
from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import index_by
from mpsim.circuit.netlist import Netlist
from mpsim.circuit.noise import NO_SIGNAL
from mpsim.engines.event.rules import variables_of
from mpsim.engines.noisy.lanes import LANES
from mpsim.engines.requirements import ROUNDED_BITS
from mpsim.engines.shared import draws
from mpsim.engines.shared.scaling import Scaled, for_decisions, largest_sums
from mpsim.engines.shared.shuffle import shuffle_key

# These fit in float32. Beyond them, a temperature changes no decision that is not a close call.
COLDEST, HOTTEST = 1e-30, 1e22
SCATTERED = -1


class Cells(NamedTuple):
    """The arrays up to `keys` have an entry for each signal, and are padded to whole vectors."""

    threshold: Array  # like the weights, times `unit`
    unit: Array
    slack: Array  # by how much rounded weights can make a sum wrong
    lowest: Array
    keeps: Array  # 1 for a cell that keeps its value in a tie
    temperature: Array  # 1 if a signal gives it
    source: Array  # the slot of that signal
    heat: Array  # the activation, times `unit`, at which the odds of a 1 are e to 1
    error: Array  # a cutoff for draws
    keys: Array  # four rows

    discrete: Array  # the signal numbers of the `step`, `sign` and `spin` cells
    # Runs of `discrete`: first, end, and the key of a random order or -1.
    runs: Array
    bit_inputs: Array
    senders: Array  # the signals with fibers that carry the value of the previous tick
    has_heat: bool
    has_error: bool


class Rows(NamedTuple):
    """Fibers in groups. Group k has the entries from `starts[k]` to `starts[k + 1]`."""

    starts: Array
    ends: Array  # the other end of each fiber
    weights: Array
    # For a group with a weight for each signal in a range, the first of these. Else SCATTERED.
    first: Array


class Graded(NamedTuple):
    """The graded signals, whose values have slots of their own. Slot 0 is always 1."""

    slot: Array  # of each signal; 0 for one that is not graded
    fibers: Rows  # a group for each slot
    # From slot 1 on:
    signals: Array
    kind: Array
    threshold: Array
    variables: Array


class Streams(NamedTuple):
    """A row for each group of streams. In a row, the lanes of one signal follow each other."""

    values: Array  # of the discrete signals; then room for a copy
    reals: Array  # by slot
    temperatures: Array  # the same as float32, and 0 or from COLDEST to HOTTEST
    numbers: Array
    unsure: Array  # whether another engine must repeat the stream's ticks

    @staticmethod
    def of(rows: Array, first: int, graded: Graded, lanes: int) -> "Streams":
        """`rows` has the signals of each stream. Spare lanes repeat the last stream."""
        count, size = -(-len(rows) // lanes), rows.shape[1]
        streams = np.minimum(np.arange(count * lanes), len(rows) - 1).reshape(count, lanes)
        given = rows[streams].swapaxes(1, 2)
        values = np.zeros((count, 2 * padded(size), lanes), np.int8)
        np.copyto(values[:, :size], given, "unsafe", where=graded.slot[:, None] == 0)
        reals: Array = np.ones((count, 1 + graded.signals.size, lanes))
        reals[:, 1:] = given[:, graded.signals]
        reals, numbers = reals.reshape(count, -1), (first + streams).astype(np.uint32)
        temperatures, unsure = np.zeros(reals.shape, np.float32), np.zeros(streams.shape, bool)
        return Streams(values.reshape(count, -1), reals, temperatures, numbers, unsure)

    def rows(self, graded: Graded) -> Array:
        count, lanes = self.numbers.shape
        found = self.values.reshape(count, -1, lanes)[:, : graded.slot.size]
        if graded.signals.size:
            found = found.astype(np.float64)
            found[:, graded.signals] = self.reals.reshape(count, -1, lanes)[:, 1:]
        return found.swapaxes(1, 2).reshape(count * lanes, graded.slot.size)


def padded(size: Any) -> Any:
    return -(-size // LANES) * LANES


def slots(netlist: Netlist) -> Array:
    return np.cumsum(netlist.is_graded) * netlist.is_graded


def rounded(netlist: Netlist) -> Scaled:
    """Like `scale`, but also rounds the numbers of wide cells, so that their sums cannot drift."""
    scaled, target = for_decisions(netlist), netlist.fibers.target
    is_wide = scaled.slack > 0
    if not is_wide.any():
        return scaled._replace(slack=np.zeros(netlist.size))
    _, bits = np.frexp(largest_sums(netlist, scaled))
    factor = np.ldexp(1.0, np.minimum(ROUNDED_BITS - bits, 53) * is_wide)
    return scaled._replace(
        weight=np.rint(scaled.weight * factor[target]),
        threshold=np.rint(scaled.threshold * factor),
        # Each term is off by at most a half, and the floats' own errors add up to less than 1.
        slack=(np.bincount(target, minlength=netlist.size) / 2 + 2) * is_wide,
        unit=scaled.unit * factor,
    )


def cells_of(netlist: Netlist, scaled: Scaled, seed: int) -> Cells:
    noise, fibers, size = netlist.noise, netlist.fibers, padded(netlist.size)

    def column(values: Array, dtype: type, signals: Array | slice = slice(netlist.size)) -> Array:
        result: Array = np.zeros((size, *values.shape[1:]), dtype)
        result[signals] = values
        return np.ascontiguousarray(result.T)

    is_discrete, has_source = netlist.has_exact_sum, noise.source != NO_SIGNAL
    vetoes = np.bincount(fibers.target[fibers.veto], minlength=netlist.size)
    bound = np.maximum(largest_sums(netlist, scaled), vetoes)
    sum_type = np.int16 if bound[is_discrete].max(initial=0) < 2**15 else np.float64
    lowest = netlist.is_bit - 1
    temperature = np.where(has_source, 1, noise.temperature)
    heat = temperature.clip(COLDEST, HOTTEST) * (scaled.unit / (1 - lowest))[noise.cells]
    chances, which = np.unique(noise.error, return_inverse=True)
    errors = np.array([draws.cutoff(chance) for chance in chances.tolist()])[which]
    discrete = np.flatnonzero(is_discrete)
    is_sent = is_discrete[fibers.target] & ~netlist.is_inner
    return Cells(
        threshold=column(scaled.threshold * is_discrete, sum_type),
        unit=column(scaled.unit, np.float64),
        slack=column(scaled.slack, np.float32),
        lowest=column(lowest, np.int8),
        keeps=column(netlist.is_kind(kinds.SPIN), np.float32),
        temperature=column(temperature, np.float64, noise.cells),
        source=column(slots(netlist)[noise.source] * has_source, np.uint32, noise.cells),
        heat=column(heat * (temperature > 0), np.float32, noise.cells),
        error=column(errors, np.uint32, noise.cells),
        keys=column(draws.draw_keys(netlist, noise.cells, seed), np.uint32, noise.cells),
        discrete=discrete.astype(np.uint32),
        runs=_runs(netlist, discrete, seed),
        bit_inputs=np.flatnonzero(netlist.is_kind(kinds.BIT_INPUT)),
        senders=np.flatnonzero(np.bincount(fibers.source[is_sent])),
        has_heat=bool(temperature.any()),
        has_error=bool(errors.any()),
    )


def _runs(netlist: Netlist, discrete: Array, seed: int) -> Array:
    runs, at = [], 0
    for array in (array for array in netlist.ordered if array.random):
        first = int(np.searchsorted(discrete, array.first))
        runs += [(at, first, -1), (first, first + array.size, shuffle_key(seed, array.name))]
        at = first + array.size
    return np.array([*runs, (at, discrete.size, -1)], np.int64)


def _rows(groups: Array, count: int, ends: Array, weights: Array) -> Rows:
    starts, order = index_by(groups, count)
    first = np.full(count, SCATTERED)
    return Rows(starts.astype(np.uint32), ends[order].astype(np.uint32), weights[order], first)


def by_target(netlist: Netlist, scaled: Scaled, sum_type: np.dtype[Any]) -> Rows:
    """For each signal, a group of the fibers into it and a group of the vetoes.

    A source that must be read at the previous tick has its number plus the padded size.
    """
    kept = netlist.has_exact_sum[netlist.fibers.target]
    fibers = netlist.fibers.take(kept)
    reads = fibers.source + padded(netlist.size) * ~netlist.is_inner[kept]
    weights: Array = scaled.weight[kept].astype(sum_type)
    return _rows(2 * fibers.target + fibers.veto, 2 * netlist.size, reads, weights)


def by_source(netlist: Netlist, scaled: Scaled, sum_type: np.dtype[Any]) -> Rows:
    """For each signal four groups: the fibers and vetoes that act at once, then those that wait.

    A veto has the weight 1, and its target has its number plus the padded size.
    """
    kept, count = netlist.has_exact_sum[netlist.fibers.target], 4 * netlist.size
    fibers = netlist.fibers.take(kept)
    groups = 4 * fibers.source + 2 * ~netlist.is_inner[kept] + fibers.veto
    targets = fibers.target + padded(netlist.size) * fibers.veto
    rows = _rows(groups, count, targets, scaled.weight[kept] + fibers.veto)

    # A group that reaches many of the signals in a range is filled up with zeros, and can then
    # be added with vector instructions.
    starts, ends = rows.starts.astype(np.int64), rows.ends.astype(np.int64)
    sizes, first, span = np.diff(starts), np.zeros(count, int), np.zeros(count, int)
    used = sizes > 0
    first[used] = np.minimum.reduceat(ends, starts[:-1][used])
    span[used] = np.maximum.reduceat(ends, starts[:-1][used]) + 1 - first[used]
    is_filled = (sizes >= 16) & (span <= 4 * sizes)
    starts_now = np.concatenate([[0], np.cumsum(np.where(is_filled, padded(span), sizes))])
    places = np.where(is_filled.repeat(sizes), ends, np.arange(ends.size))
    places += (starts_now[:-1] - np.where(is_filled, first, starts[:-1])).repeat(sizes)
    ends_now = np.zeros(starts_now[-1], np.uint32)
    ends_now[places] = ends
    weights: Array = np.bincount(places, rows.weights, ends_now.size).astype(sum_type)
    first[~is_filled] = SCATTERED
    return Rows(starts_now.astype(np.uint32), ends_now, weights, first)


def graded_of(netlist: Netlist) -> Graded:
    slot, signals = slots(netlist), np.flatnonzero(netlist.is_graded)
    fibers = netlist.fibers.take(netlist.is_graded[netlist.fibers.target])
    weights = fibers.weight.astype(np.float64)
    rows = _rows(slot[fibers.target], 1 + signals.size, fibers.source, weights)
    threshold = netlist.threshold[signals].astype(np.float64)
    variables, own, _ = variables_of(netlist)
    return Graded(slot, rows, signals, netlist.kind[signals], threshold, variables[own[signals]])
