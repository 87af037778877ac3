"""Arranges a netlist for the event kernel.

The kernel knows only fibers of delay 1. They read *slots*, which are places in one array of values:

- every signal has a slot;
- a *delay slot* repeats a signal d - 1 ticks later, for the fibers of delay d. The delay slots of
  one signal form a chain, so a pulse on its way waits for one of them at a time;
- a cell in an ordered array has a second slot with its *newest* value, for the cells after it.

Most fibers are *pushed*: a slot that is not 0 adds to the sums of its targets. The others are
*pulled*: a cell that is updated anyway reads its sources. A cell with fibers from most of a range
of slots has a *dense row*, and pulls them as one dot product.
"""

from typing import NamedTuple

import numpy as np

from mpsim.circuit import kinds
from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import index_by
from mpsim.circuit.netlist import Netlist
from mpsim.engines.event.noise import noise_rows
from mpsim.engines.event.short_rows import PIECE
from mpsim.engines.shared.scaling import Scaled
from mpsim.engines.shared.shuffle import shuffle_key

CELL = np.dtype(
    [
        ("threshold", "f8"),
        ("slack", "f8"),
        ("row", "u4"),  # in `Memory.variables`
        ("newest", "u4"),  # the slot for its newest value, or 0
        ("noise", "u4"),  # 1 for the first noisy cell, and so on; or 0
        ("kind", "u1"),
        ("pulls", "?"),
        ("is_plain", "?"),  # an exact `step` cell that needs no more than its pushed sum
    ],
    align=True,
)
_WIDE_FAN_OUT = 32
_MOST_PULLED = 64
_SHORTEST_DENSE_ROW = 16


class Rows(NamedTuple):
    """Fibers sorted by one end: those of k are at `starts[k]:starts[k + 1]`."""

    starts: Array
    others: Array  # the other end; for dense rows, each row's first slot
    weights: Array


class Int8Fibers(NamedTuple):
    """The fibers into `step` cells whose numbers are so small that they stay in the cache.

    A slot's row has its fibers, from `starts[2 * slot]`, and then its vetoes.
    """

    starts: Array
    fibers: Array  # the target in the high 24 bits, and the weight in the low 8; a veto's target
    cells: Array  # a row each: what it still needs to fire in this tick, and its threshold


class DelaySlots(NamedTuple):
    """In slot order: by signal, then by age."""

    signal: Array
    age: Array


class Layout(NamedTuple):
    cells: Array
    int8: Int8Fibers
    pushed: Rows
    pushed_vetoes: Rows
    pulled: Rows
    pulled_vetoes: Rows
    dense_rows: Rows
    follower: Array  # for each slot, the delay slot that repeats it, or 0
    wait: Array  # and how many ticks later
    reach: Array
    always_updated: Array  # the cells that are updated on every tick, ordered arrays first
    # A row for each random array: its position in `always_updated`, its size, first cell and key.
    shuffles: Array
    noise: Array | None


def arrange(netlist: Netlist, scaled: Scaled, seed: int) -> tuple[Layout, DelaySlots, Array]:
    """The layout, its delay slots, and the slot that each fiber reads."""
    fibers, size = netlist.fibers, netlist.size
    reads, delay_slots = _delay_slots(netlist)
    runs = [np.arange(array.first, array.first + array.size) for array in netlist.ordered]
    ordered = np.concatenate([np.zeros(0, np.int64), *runs])
    slots = size + delay_slots.signal.size + ordered.size

    cells = np.zeros(size, CELL)
    cells["threshold"], cells["slack"] = scaled.threshold, scaled.slack
    cells["kind"] = netlist.kind
    cells["noise"][netlist.noise.cells] = 1 + np.arange(netlist.noise.cells.size)
    cells["newest"][ordered] = np.arange(slots - ordered.size, slots)
    reads[netlist.is_inner] = cells["newest"][reads[netlist.is_inner]]

    in_dense_row, dense_rows = _dense_rows(netlist, scaled, reads)
    always_updated = netlist.is_restless | (np.diff(dense_rows.starts) > 0)
    always_updated[ordered] = True
    pulled = (
        netlist.is_inner | _from_wide_slots(netlist, scaled, reads, always_updated)
    ) & ~in_dense_row
    pushed = ~pulled & ~in_dense_row
    is_own = ~netlist.is_kind(kinds.INTEGRATE)[fibers.target]  # `potentials` has the others
    cells["pulls"][fibers.target[~pushed]] = True
    pushed &= is_own
    pulled &= is_own
    cells["is_plain"] = _exact_steps(netlist, scaled) & ~cells["pulls"] & (cells["newest"] == 0)
    int8 = pushed & _int8_cells(netlist, scaled, cells["is_plain"] & ~always_updated)[fibers.target]
    pushed &= ~int8
    always_updated[ordered] = False

    layout = Layout(
        cells,
        _narrow(netlist, scaled, reads, int8, slots),
        _rows(pushed & ~fibers.veto, reads, fibers.target, slots, scaled.weight),
        _rows(pushed & fibers.veto, reads, fibers.target, slots),
        _rows(pulled & ~fibers.veto, fibers.target, reads, size, scaled.weight),
        _rows(pulled & fibers.veto, fibers.target, reads, size),
        dense_rows,
        *_followers(delay_slots, size, slots),
        netlist.reach,
        np.concatenate([ordered, np.flatnonzero(always_updated)]).astype(np.uint32),
        _shuffles(netlist, seed),
        noise_rows(netlist, scaled, seed),
    )
    return layout, delay_slots, reads


def _rows(
    chosen: Array, keys: Array, others: Array, count: int, weights: Array | None = None
) -> Rows:
    """The chosen fibers, sorted by their keys. Vetoes have no weights."""
    starts, order = index_by(keys[chosen], count)
    kept = np.zeros(0) if weights is None else weights[chosen][order]
    return Rows(starts.astype(np.uint32), others[chosen][order].astype(np.uint32), kept)


def _exact_steps(netlist: Netlist, scaled: Scaled) -> Array:
    """The `step` cells whose float sums are exact, and which have no noise."""
    found = netlist.is_kind(kinds.STEP) & netlist.is_exact & (scaled.slack < 0)
    found[netlist.noise.cells] = False
    return found


def _int8_cells(netlist: Netlist, scaled: Scaled, is_plain: Array) -> Array:
    """A sum must fit in 16 bits, a weight in 8, and the cell's number in 24."""
    target, magnitude = netlist.fibers.target, np.abs(scaled.weight)
    fits_int8 = is_plain & (np.bincount(target, magnitude, netlist.size) + scaled.threshold < 2**15)
    fits_int8[target[magnitude >= 2**7]] = fits_int8[2**24 :] = False
    return fits_int8


def _narrow(
    netlist: Netlist, scaled: Scaled, reads: Array, chosen: Array, slots: int
) -> Int8Fibers:
    fibers = netlist.fibers
    starts, order = index_by((2 * reads + fibers.veto)[chosen], 2 * slots)
    packed = fibers.target[chosen].astype(np.uint32)
    np.left_shift(packed, 8, out=packed, where=~fibers.veto[chosen])
    packed |= scaled.weight[chosen].astype(np.int8).view(np.uint8)
    thresholds = np.clip(scaled.threshold, 1, 2**15 - 1).astype(np.int16)
    return Int8Fibers(
        starts.astype(np.uint32),
        np.pad(packed[order], (0, PIECE)),
        np.column_stack([thresholds, thresholds]),
    )


def _delay_slots(netlist: Netlist) -> tuple[Array, DelaySlots]:
    fibers = netlist.fibers
    slow = fibers.delay > 1
    keys = fibers.source[slow].astype(np.int64) << 32 | (fibers.delay[slow] - 1)
    distinct, which = np.unique(keys, return_inverse=True)
    reads = fibers.source.copy()
    reads[slow] = netlist.size + which
    return reads, DelaySlots(distinct >> 32, distinct & 0xFFFFFFFF)


def _followers(delay_slots: DelaySlots, size: int, slots: int) -> tuple[Array, Array]:
    own = size + np.arange(delay_slots.signal.size)
    is_first = np.diff(delay_slots.signal, prepend=-1) != 0
    leader = np.where(is_first, delay_slots.signal, own - 1)
    follower, wait = np.zeros(slots, np.uint32), np.zeros(slots, np.uint32)
    follower[leader] = own
    wait[leader] = np.where(is_first, delay_slots.age, np.diff(delay_slots.age, prepend=0))
    return follower, wait


def _dense_rows(netlist: Netlist, scaled: Scaled, reads: Array) -> tuple[Array, Rows]:
    """Dense rows whose sources are seldom 0, so that skipping silent ones would gain nothing."""
    fibers, size = netlist.fibers, netlist.size
    busy = np.where(
        netlist.is_ordered[fibers.target], netlist.is_inner, ~netlist.is_bit[fibers.source]
    )
    busy &= ~fibers.veto & ~netlist.is_kind(kinds.INTEGRATE)[fibers.target]
    cell, slot = fibers.target[busy], reads[busy]
    first, last = np.full(size, 2**31 - 1, np.int32), np.full(size, -1, np.int32)
    np.minimum.at(first, cell, slot)
    np.maximum.at(last, cell, slot)
    count, width = np.bincount(cell, minlength=size), last.astype(np.int64) - first + 1
    dense = (count >= _SHORTEST_DENSE_ROW) & (width <= 4 * count)

    starts = np.concatenate([[0], np.cumsum(np.where(dense, width, 0))])
    in_dense_row = busy & dense[fibers.target]
    position = (starts[:-1] - first)[fibers.target[in_dense_row]] + reads[in_dense_row]
    weights = np.bincount(position, scaled.weight[in_dense_row], starts[-1]).astype(np.float64)
    return in_dense_row, Rows(starts.astype(np.uint32), first.astype(np.uint32), weights)


def _from_wide_slots(
    netlist: Netlist, scaled: Scaled, reads: Array, always_updated: Array
) -> Array:
    """Fibers from slots that fan out far more than the rest, where they cannot fire a cell alone.

    Such a cell needs no visit until another fiber reaches it. In a canonical net this spares
    each input a visit to a cell of every state.
    """
    fibers, size = netlist.fibers, netlist.size
    fan_out = np.bincount(reads)
    mean_fan_out = fibers.size / max(int(np.count_nonzero(fan_out)), 1)
    is_wide = fan_out >= max(_WIDE_FAN_OUT, 8 * mean_fan_out)
    wide = is_wide[reads] & netlist.is_bit[fibers.source]
    cell = fibers.target[wide]
    safe = np.bincount(cell, np.maximum(scaled.weight[wide], 0), size) < scaled.threshold
    safe &= _exact_steps(netlist, scaled) & ~always_updated
    safe &= np.bincount(cell, minlength=size) <= _MOST_PULLED
    return wide & safe[fibers.target]


def _shuffles(netlist: Netlist, seed: int) -> Array:
    rows, position = [], 0
    for name, first, size, random in netlist.ordered:
        if random:
            rows.append((position, size, first, shuffle_key(seed, name)))
        position += size
    return np.array(rows, np.int64).reshape(-1, 4)
