"""Arranges a netlist for the clock-driven kernel.

The values of one tick are a *row*, with a *slot* for each signal. The cells come first, sorted by
kind and by number of fibers. They are computed in *slices* of four, whose sums are independent and
so overlap in the processor. Fibers read from a *window*: the last few rows, the oldest first.
"""

from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import index_by
from mpsim.circuit.netlist import Netlist
from mpsim.engines.clock.kinds import KINDS
from mpsim.engines.clock.numbers import Numbers

SLICE = 4
AHEAD = 64  # fibers, whose values the kernel may ask for early
BLOCK = np.dtype(
    [
        ("first", "i8"),
        ("end", "i8"),
        ("kind", "i8"),
        ("work", "i8"),  # in fibers, or the like
        ("has_slack", "?"),
        ("may_overflow", "?"),
    ],
    align=True,
)
SETTINGS = np.dtype([(s.name, "f8") for kind in KINDS for s in kind.settings])
BLOCK_CELLS = 256  # whose sums stay in the fastest cache until their rule has been applied
_BLOCK_FIBERS = 4_096  # so that blocks can be shared evenly between threads
_CELL_WORK = 4  # the rule of a cell takes about as long as this many fibers
_SHORTEST_DENSE = 32
_MOST_ZEROS = 2  # for each fiber, in a dense slice


class Slices(NamedTuple):
    """Those of slice s are at `starts[s]:starts[s + 1]`, with its four cells taking turns."""

    starts: Array
    reads: Array  # places in the window
    weights: Array


class DenseSlices(NamedTuple):
    """Slices that read most of a range of the window. Each cell has a whole row of weights."""

    starts: Array
    firsts: Array  # of the ranges
    weights: Array


class Layout(NamedTuple):
    blocks: Array  # a BLOCK each: slices of one kind, which one thread computes
    offsets: Array  # minus each cell's threshold
    close: Array  # as in `Numbers`
    fibers: Slices
    dense: DenseSlices
    vetoes: Slices
    settings: Array
    signals: Array  # of the slots
    reach: Array  # of the slots
    depth: int  # of the window, in rows


def slot_order(netlist: Netlist) -> tuple[Array, Array]:
    """The signal in each slot, and the slot of each signal.

    The last cell of a kind is repeated to fill its slice. The inputs follow the cells, and the
    very last slot is always 0.
    """
    fibers, size = netlist.fibers, netlist.size
    vetoes = np.bincount(fibers.target[fibers.veto], minlength=size)
    order = np.lexsort((-vetoes, vetoes - np.bincount(fibers.target, minlength=size)))
    groups = [order[netlist.is_kind(kind)[order]] for kind in netlist.kinds if kind.rule]
    groups = [np.pad(group, (0, -group.size % SLICE), "edge") for group in groups]
    signals = np.concatenate([*groups, np.flatnonzero(netlist.is_input)]).astype(np.int32)
    slots = np.empty(size, np.int32)
    slots[signals] = np.arange(signals.size)
    return signals, slots


def arrange(netlist: Netlist, numbers: Numbers, signals: Array, reads: Array) -> Layout:
    """`reads` gives each fiber's place in the window."""
    fibers = netlist.fibers
    cells = signals[: signals.size - np.count_nonzero(netlist.is_input)]
    weights, thresholds, close = numbers
    dtype = weights.dtype

    chosen, counts = _by_slot(netlist, ~fibers.veto, cells)
    dense, is_dense = _dense_slices(counts, reads[chosen], weights[chosen])
    chosen, counts = chosen[~is_dense.repeat(counts)], counts * ~is_dense
    sparse = _slices(counts, reads[chosen], weights[chosen], signals.size)
    chosen, counts = _by_slot(netlist, fibers.veto, cells)
    vetoes = _slices(counts, reads[chosen], np.zeros(0, dtype), signals.size)

    names = [name for name in netlist.settings if name in (SETTINGS.names or ())]
    settings = np.zeros(cells.size if names else 0, SETTINGS)
    for name in names:
        settings[name] = netlist.settings[name][cells]
    return Layout(
        _blocks(netlist, cells, close[1, cells], sparse.starts + dense.starts // 4 + vetoes.starts),
        -thresholds[cells],
        close.take(cells, axis=1),
        sparse,
        dense._replace(weights=dense.weights.astype(dtype)),
        vetoes,
        settings,
        signals,
        netlist.reach[signals],
        int(netlist.reach.max(initial=1)),
    )


def _by_slot(netlist: Netlist, wanted: Array, cells: Array) -> tuple[Array, Array]:
    """The numbers of the wanted fibers, cell after cell, and how many each cell has."""
    numbers = np.flatnonzero(wanted).astype(np.int32)
    starts, order = index_by(netlist.fibers.target[numbers], netlist.size)
    counts = np.diff(starts)[cells]
    return numbers[order[_ranges(starts[cells], counts, 1)]], counts


def _ranges(firsts: Array, counts: Array, step: int) -> Array:
    """`counts[k]` numbers from `firsts[k]`, for each k in turn."""
    numbers = np.arange(0, step * counts.sum(), step)
    numbers += np.repeat(firsts - step * (np.cumsum(counts) - counts), counts)
    return numbers


def _starts(widths: Array) -> Array:
    return np.concatenate([[0], np.cumsum(SLICE * widths, dtype=np.int64)])


def _slices(counts: Array, reads: Array, weights: Array, unused: int) -> Slices:
    """A cell with fewer fibers than the others in its slice reads the slot that is always 0."""
    starts = _starts(counts.reshape(-1, SLICE).max(axis=1))
    places = _ranges((starts[:-1, None] + np.arange(SLICE)).ravel(), counts, SLICE)
    padded = Slices(
        starts,
        np.full(starts[-1] + AHEAD, unused, np.uint32),
        np.zeros(starts[-1] if weights.size else 0, weights.dtype),
    )
    padded.reads[places] = reads
    if weights.size:
        padded.weights[places] = weights
    return padded


def _dense_slices(counts: Array, reads: Array, weights: Array) -> tuple[DenseSlices, Array]:
    """The dense slices, and whether each cell is in one."""
    totals = counts.reshape(-1, SLICE).sum(axis=1)
    firsts, widths = np.zeros_like(totals), np.zeros_like(totals)
    edges = (np.cumsum(totals) - totals)[totals > 0]
    firsts[totals > 0] = np.minimum.reduceat(reads, edges)
    widths[totals > 0] = np.maximum.reduceat(reads, edges) - firsts[totals > 0] + 1
    widths *= (widths >= _SHORTEST_DENSE) & (SLICE * widths <= (1 + _MOST_ZEROS) * totals)
    starts, is_dense = _starts(widths), (widths > 0).repeat(SLICE)
    rows = ((starts[:-1] - firsts)[:, None] + np.arange(SLICE) * widths[:, None]).ravel()
    chosen = is_dense.repeat(counts)
    places = rows[is_dense].repeat(counts[is_dense]) + reads[chosen]
    return DenseSlices(starts, firsts, np.bincount(places, weights[chosen], starts[-1])), is_dense


def _blocks(netlist: Netlist, cells: Array, slack: Array, work: Array) -> Array:
    """`work` counts the fibers before each slice."""
    kind = netlist.kind[cells[::SLICE]].astype(np.int64)
    load = work[:-1] // _BLOCK_FIBERS + np.arange(kind.size) // (BLOCK_CELLS // SLICE)
    firsts = np.flatnonzero(np.diff(kind, prepend=-1) | np.diff(load, prepend=-1))
    blocks = np.zeros(firsts.size, BLOCK)
    blocks["first"], blocks["kind"] = firsts, kind[firsts]
    blocks["end"] = np.append(firsts, kind.size)[1:]
    blocks["work"] = np.add.reduceat(np.diff(work) + SLICE * _CELL_WORK, firsts)
    blocks["has_slack"] = np.logical_or.reduceat(slack > 0, SLICE * firsts)
    blocks["may_overflow"] = np.logical_or.reduceat(~netlist.has_exact_sum[cells], SLICE * firsts)
    return blocks
