"""Arranges a netlist for the event kernel.

The kernel knows only fibers of delay 1, which read *slots*. There are three kinds of slot:

- a signal;
- a *tap*, which repeats a signal d - 1 ticks later, for the fibers of delay d. A signal's taps
  follow one another, so a pulse under way waits for one tap at a time;
- a *shadow*, which has the newest value of a cell in an ordered array.

Most fibers are *pushed*: a slot that is not 0 adds to its targets. The rest are *pulled* by a cell
that is looked at anyway, and a cell's row of a dense matrix is pulled as one *span* of slots.
"""

from typing import NamedTuple

import numpy as np

from mpsim.circuit.cells import Kind
from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import index_by
from mpsim.circuit.netlist import Netlist
from mpsim.engines.shared.scaling import Scaled
from mpsim.engines.shared.shuffle import shuffle_key

CELL = np.dtype(
    [
        ("threshold", "f8"),
        ("slack", "f8"),
        ("factor", "f8"),
        ("shadow", "u4"),  # 0 for none
        ("kind", "u1"),
        ("pulls", "?"),
        ("is_plain", "?"),  # an exact `step` cell that needs no more than its pushed sum
    ],
    align=True,
)
_OVERRUN = 32  # entries past the end of a row that one vector may read
_WIDE_FAN_OUT = 32
_MOST_PULLED = 64
_SHORTEST_SPAN = 16


class Rows(NamedTuple):
    """Fibers sorted by one end: those of k are at `starts[k]:starts[k + 1]`."""

    starts: Array
    others: Array  # the other end; for spans, each row's first slot
    weights: Array


class Narrow(NamedTuple):
    """The fibers into `step` cells whose numbers are so small that they stay in the cache.

    A slot's row has its fibers, from `starts[2 * slot]`, and then its vetoes.
    """

    starts: Array
    fibers: Array  # the target in the high 24 bits, and the weight in the low 8
    cells: Array  # a row each: what it still needs to fire in this tick, and its threshold


class Taps(NamedTuple):
    """In slot order: by signal, then by age."""

    signal: Array
    age: Array


class Layout(NamedTuple):
    cells: Array
    narrow: Narrow
    pushed: Rows
    pushed_vetoes: Rows
    pulled: Rows
    pulled_vetoes: Rows
    spans: Rows
    follower: Array  # for each slot, the tap that repeats it, or 0
    wait: Array  # and how many ticks later
    reach: Array
    restless: Array  # the cells that are looked at on every tick, ordered arrays first
    shuffles: Array  # a row for each random array: position in `restless`, size, first cell, key


def arrange(netlist: Netlist, scaled: Scaled, seed: int) -> tuple[Layout, Taps, Array]:
    """The layout, its taps, and the slot that each fiber reads."""
    fibers, size = netlist.fibers, netlist.size
    reads, taps = _taps(netlist)
    runs = [np.arange(array.first, array.first + array.size) for array in netlist.ordered]
    ordered = np.concatenate([np.zeros(0, np.int64), *runs])
    slots = size + taps.signal.size + ordered.size

    cells = np.zeros(size, CELL)
    cells["threshold"], cells["slack"] = scaled.threshold, scaled.slack
    cells["factor"], cells["kind"] = netlist.factor, netlist.kind
    cells["shadow"][ordered] = np.arange(slots - ordered.size, slots)
    reads[netlist.is_inner] = cells["shadow"][reads[netlist.is_inner]]

    spanned, spans = _spans(netlist, scaled, reads, cells["shadow"] > 0)
    restless = _unprompted(netlist) | (np.diff(spans.starts) > 0)
    restless[ordered] = True
    pulled = (netlist.is_inner | _from_wide_slots(netlist, scaled, reads, restless)) & ~spanned
    pushed = ~pulled & ~spanned
    cells["pulls"][fibers.target[~pushed]] = True
    cells["is_plain"] = _exact_steps(netlist, scaled) & ~cells["pulls"] & (cells["shadow"] == 0)
    narrow = pushed & _narrow_cells(netlist, scaled, cells["is_plain"] & ~restless)[fibers.target]
    pushed &= ~narrow
    restless[ordered] = False

    def rows(chosen: Array, keys: Array, others: Array, count: int, weighted: bool) -> Rows:
        starts, order = index_by(keys[chosen], count)
        weights = scaled.weight[chosen][order] if weighted else np.zeros(0)
        return Rows(starts.astype(np.uint32), others[chosen][order].astype(np.uint32), weights)

    layout = Layout(
        cells,
        _narrow(netlist, scaled, reads, narrow, slots),
        rows(pushed & ~fibers.veto, reads, fibers.target, slots, True),
        rows(pushed & fibers.veto, reads, fibers.target, slots, False),
        rows(pulled & ~fibers.veto, fibers.target, reads, size, True),
        rows(pulled & fibers.veto, fibers.target, reads, size, False),
        spans,
        *_followers(taps, size, slots),
        netlist.reach,
        np.concatenate([ordered, np.flatnonzero(restless)]).astype(np.uint32),
        _shuffles(netlist, seed),
    )
    return layout, taps, reads


def _exact_steps(netlist: Netlist, scaled: Scaled) -> Array:
    """The `step` cells whose float sums need no referee."""
    return (netlist.kind == Kind.STEP) & netlist.is_exact & (scaled.slack < 0)


def _narrow_cells(netlist: Netlist, scaled: Scaled, is_plain: Array) -> Array:
    """A sum must fit in 16 bits, a weight in 8, and the cell's number in 24."""
    target, magnitude = netlist.fibers.target, np.abs(scaled.weight)
    is_narrow = is_plain & (np.bincount(target, magnitude, netlist.size) + scaled.threshold < 2**15)
    is_narrow[target[magnitude >= 2**7]] = is_narrow[2**24 :] = False
    return is_narrow


def _narrow(netlist: Netlist, scaled: Scaled, reads: Array, chosen: Array, slots: int) -> Narrow:
    fibers = netlist.fibers
    starts, order = index_by((2 * reads + fibers.veto)[chosen], 2 * slots)
    weight_bytes = scaled.weight[chosen].astype(np.int8).view(np.uint8)
    packed = fibers.target[chosen].astype(np.uint32) << 8 | weight_bytes
    thresholds = np.clip(scaled.threshold, 1, 2**15 - 1).astype(np.int16)
    return Narrow(
        starts.astype(np.uint32),
        np.pad(packed[order], (0, _OVERRUN)),
        np.column_stack([thresholds, thresholds]),
    )


def _taps(netlist: Netlist) -> tuple[Array, Taps]:
    fibers = netlist.fibers
    slow = fibers.delay > 1
    keys = fibers.source[slow].astype(np.int64) << 32 | (fibers.delay[slow] - 1)
    distinct, which = np.unique(keys, return_inverse=True)
    reads = fibers.source.copy()
    reads[slow] = netlist.size + which
    return reads, Taps(distinct >> 32, distinct & 0xFFFFFFFF)


def _followers(taps: Taps, size: int, slots: int) -> tuple[Array, Array]:
    own = size + np.arange(taps.signal.size)
    is_first = np.diff(taps.signal, prepend=-1) != 0
    leader = np.where(is_first, taps.signal, own - 1)
    follower, wait = np.zeros(slots, np.uint32), np.zeros(slots, np.uint32)
    follower[leader] = own
    wait[leader] = np.where(is_first, taps.age, np.diff(taps.age, prepend=0))
    return follower, wait


def _unprompted(netlist: Netlist) -> Array:
    """The cells that may be other than 0 when no pulse reaches them."""
    kind, threshold = netlist.kind, netlist.threshold
    quiet = netlist.is_input | ((kind == Kind.STEP) & (threshold > 0))
    quiet |= (kind == Kind.RAMP) & (threshold >= 0)
    quiet |= np.isin(kind, [Kind.LINEAR, Kind.BIPOLAR]) & (threshold == 0)
    return ~quiet


def _spans(netlist: Netlist, scaled: Scaled, reads: Array, is_ordered: Array) -> tuple[Array, Rows]:
    """Dense rows whose sources are seldom 0, so that skipping silent ones would gain nothing."""
    fibers, size = netlist.fibers, netlist.size
    busy = np.where(is_ordered[fibers.target], netlist.is_inner, ~netlist.is_bit[fibers.source])
    busy &= ~fibers.veto
    cell, slot = fibers.target[busy], reads[busy]
    first, last = np.full(size, 2**31 - 1, np.int32), np.full(size, -1, np.int32)
    np.minimum.at(first, cell, slot)
    np.maximum.at(last, cell, slot)
    count, width = np.bincount(cell, minlength=size), last.astype(np.int64) - first + 1
    dense = (count >= _SHORTEST_SPAN) & (width <= 4 * count)

    starts = np.concatenate([[0], np.cumsum(np.where(dense, width, 0))])
    spanned = busy & dense[fibers.target]
    position = (starts[:-1] - first)[fibers.target[spanned]] + reads[spanned]
    weights = np.bincount(position, scaled.weight[spanned], starts[-1]).astype(np.float64)
    return spanned, Rows(starts.astype(np.uint32), first.astype(np.uint32), weights)


def _from_wide_slots(netlist: Netlist, scaled: Scaled, reads: Array, restless: Array) -> Array:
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
    safe &= _exact_steps(netlist, scaled) & ~restless
    safe &= np.bincount(cell, minlength=size) <= _MOST_PULLED
    return wide & safe[fibers.target]


def _shuffles(netlist: Netlist, seed: int) -> Array:
    rows, position = [], 0
    for name, first, size, random in netlist.ordered:
        if random:
            rows.append((position, size, first, shuffle_key(seed, name)))
        position += size
    return np.array(rows, np.int64).reshape(-1, 4)
