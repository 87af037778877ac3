"""The arrays that the kernel of the `integrate` cells works on.

The cells are sorted by form, and each form is filled up to whole groups. A cell's place in that
order is its *position*. The single cells come last. The groups are divided into *parts*, which
different cores can update at the same time.
"""

import math
from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import index_by
from mpsim.circuit.kinds import INTEGRATE
from mpsim.circuit.netlist import Netlist
from mpsim.engines.event.potentials import pairs
from mpsim.engines.event.potentials.forms import (
    FORMS,
    GRADED,
    GROUP,
    IN_PYTHON,
    ORDERED,
    PAIR,
    SMALL,
    WIDE,
    Cells,
    settings_of,
)
from mpsim.engines.event.short_rows import BUFFER, PIECE
from mpsim.engines.shared.scaling import Scaled
from mpsim.engines.shared.simd import aligned

# The kinds of fiber, each with its own rows.
TO_SHORTS, TO_FLOATS, TO_PAIRS, VETOES, TO_SINGLES = range(5)
_TOTALS: list[np.dtype] = [np.dtype(np.int16), np.dtype(np.float64), PAIR]
_HUGE = 1e100  # sums of numbers below this cannot overflow

# A setting has a column with a number for each cell of a group. None stands for the potential's
# type. `least` is the least potential that fires.
COLUMNS = {
    **dict.fromkeys(["kept", "bias", "least", "reset", "floor", "minus_threshold"]),
    "divisor": np.dtype(np.float64),
    "refractory": np.dtype(np.int32),
    "prompted": np.dtype(np.int8),
    "subtract": np.dtype(np.int8),
}
# Groups with equal settings share one of these, and equal columns are shared too. So the settings
# of a uniform net stay in the cache.
SETTINGS = np.dtype(
    [
        *((name, "i8") for name in COLUMNS),  # where the column starts in `columns`
        ("limit", "f8"),
        ("form", "u1"),
        ("divides", "?"),
        ("may_overflow", "?"),  # so it is checked at every tick
        ("is_simple", "?"),  # its cells only leak, add, fire and reset
        ("is_uniform", "?"),  # its cells all have the same settings
        ("is_restless", "?"),  # it is updated at every tick
        ("is_constant", "?"),  # nothing changes while no pulse reaches it
    ],
    align=True,
)
# What an update tells about a group: in each of these, a bit for each cell. `MOVED` is `CHANGED`
# without the changes that are only rounding noise.
FIRED, MAY_FIRE, CHANGED, MOVED, TOO_LARGE = range(5)
# What `kinds.integrate` sees as `cell`, and what the kernel needs beside it.
_NUMBERS = (*INTEGRATE.state, "threshold", "divisor", *(s.name for s in INTEGRATE.settings))
_FLAGS = ("is_exact", "has_exact_sum", "is_in_python", "has_changed", "is_restless")
SINGLE = np.dtype([(n, "f8") for n in _NUMBERS] + [(n, "?") for n in _FLAGS], align=True)
SINGLE_FIBER = np.dtype([("weight", "f8"), ("slot", "u4"), ("is_veto", "?")], align=True)
# `pulses` and `fired` count those of the last tick. It is wide, so that no two share a cache line.
_COUNTERS = "first end first_row end_row pulses fired swept_at work overflowed has_outgrown witness"
PART = np.dtype({"names": _COUNTERS.split(), "formats": ["i8"] * 11, "itemsize": 192})


class Groups(NamedTuple):
    """The arrays from `small_v` on have an entry for each position whose form needs them."""

    updated_at: Array
    results: Array  # a row each for FIRED and the others
    run_end: Array  # the groups from this one up to that one can be updated by the same code
    settings_of: Array  # each group's place in `settings`
    settings: Array
    columns: Array  # bytes
    small_v: Array
    float_v: Array
    high_v: Array
    low_v: Array
    short_total: Array
    float_total: Array
    pair_total: Array
    rest: Array
    carried: Array  # the bits PULSE and VETO


class Pushed(NamedTuple):
    """The row of a slot and a part starts at `starts[kind][slot * parts + part]`."""

    starts: tuple[Array, ...]  # empty for a kind of fiber that does not occur
    targets: tuple[Array, ...]  # positions; those of TO_SHORTS have the weight in their high bits
    float_weights: Array
    pair_weights: Array
    position_bits: int
    parts: int
    are_bits: bool  # whether every pulse has the value 1
    marks_pulses: bool  # whether it matters which cells were reached, and not only their sums


class Singles(NamedTuple):
    cells: Array  # a SINGLE each
    starts: Array
    fibers: Array
    ordered: int  # how many cells of any kind are in ordered arrays, if some of these integrate
    unordered: Array  # the signals of the other singles


class Potentials(NamedTuple):
    groups: Groups
    pushed: Pushed
    singles: Singles
    signal_at: Array  # each position
    position_of: Array  # each signal; -1 for other kinds
    all_groups: Array  # their numbers
    board: Array  # of the `Team`
    parts: Array  # a PART for each one in use, which has a row in each of the next four
    awake: Array  # a bit for each group that the next tick must update
    agenda: Array  # those groups as a list
    fired: Array  # signals
    buffer: Array
    watched: Array  # a row for each column of the trace that shows a potential: it, position, unit


def arrange(
    netlist: Netlist, scaled: Scaled, cells: Cells, reads: Array, slots: int, board: Array
) -> Potentials:
    members = [np.flatnonzero(cells.form == form) for form in range(IN_PYTHON + 1)]
    sizes = [-(-m.size // GROUP) * GROUP for m in members[:ORDERED]]
    firsts = np.cumsum([0, *sizes, *(m.size for m in members[ORDERED:])])
    signal_at, position_of = np.zeros(firsts[-1], np.uint32), np.full(netlist.size, -1, np.int32)
    for first, signals in zip(firsts, members, strict=False):
        signal_at[first : first + signals.size] = signals
        position_of[signals] = first + np.arange(signals.size)

    groups, parts = _groups(netlist, scaled, cells, sizes), np.zeros(len(board) - 1, PART)
    bounds = part_bounds(groups, parts.size)
    kinds = np.array([*(_TOTALS.index(form.total) for form in FORMS), TO_SINGLES, TO_SINGLES, -1])
    kind = kinds.astype(np.int8)[cells.form][netlist.fibers.target]
    kind[netlist.fibers.veto & (kind >= 0) & (kind != TO_SINGLES)] = VETOES
    pushed = _pushed(netlist, scaled, cells, kind, reads, slots, position_of, GROUP * bounds)
    longest_row = max(int(np.diff(s[:: parts.size]).max(initial=0)) for s in pushed.starts)

    def for_parts(size: int, dtype: type) -> Array:
        return np.zeros((parts.size, size + 32), dtype)  # with room between their cache lines

    return Potentials(
        groups,
        pushed,
        _singles(netlist, scaled, cells, kind == TO_SINGLES, reads, position_of - firsts[ORDERED]),
        signal_at,
        position_of,
        np.arange(groups.run_end.size, dtype=np.uint32),
        board,
        parts,
        for_parts(groups.run_end.size // 64, np.uint64),
        for_parts(groups.run_end.size, np.uint32),
        for_parts(GROUP * groups.run_end.size, np.uint32),
        for_parts(BUFFER + longest_row + PIECE, np.uint32),
        np.zeros((0, 3), np.int64),
    )


def part_bounds(groups: Groups, parts: int) -> Array:
    """The first group of each part, and the number of groups."""
    return np.arange(parts + 1) * groups.run_end.size // parts


def _pushed(
    netlist: Netlist,
    scaled: Scaled,
    cells: Cells,
    kind: Array,
    reads: Array,
    slots: int,
    position_of: Array,
    bounds: Array,
) -> Pushed:
    parts = bounds.size - 1
    part_of = (np.searchsorted(bounds, position_of, "right") - 1).astype(np.int8)
    all_starts, all_targets, float_weights, pair_weights = [], [], np.zeros(0), np.zeros(0, PAIR)
    for number in range(TO_SINGLES):
        chosen, starts, targets = kind == number, np.zeros(0), np.zeros(0, np.int32)
        if chosen.any():
            # Each step frees the array before it, because these arrays set the peak of the memory.
            targets = reads[chosen] * parts + part_of[netlist.fibers.target[chosen]]
            starts, order = index_by(targets, slots * parts)
            targets = np.zeros(chosen.size, np.int32)
            if number == TO_SHORTS:
                np.copyto(targets, scaled.weight, "unsafe", chosen)
                targets <<= cells.position_bits
            elif number == TO_FLOATS:
                float_weights = scaled.weight[chosen][order]
            elif number == TO_PAIRS:
                pair_weights = cells.wide_weights[order]
            targets |= position_of[netlist.fibers.target]
            targets = targets[chosen]
            targets = targets[order]
        all_starts.append(starts.astype(np.uint32))
        all_targets.append(np.pad(targets.view(np.uint32), (0, PIECE)))
    return Pushed(
        tuple(all_starts),
        tuple(all_targets),
        float_weights,
        pair_weights,
        cells.position_bits,
        parts,
        bool(netlist.is_bit.all()),
        bool(netlist.settings["prompted"].any()),
    )


def _singles(
    netlist: Netlist, scaled: Scaled, cells: Cells, chosen: Array, reads: Array, number_of: Array
) -> Singles:
    ordered, in_python = (np.flatnonzero(cells.form == form) for form in (ORDERED, IN_PYTHON))
    members = np.concatenate([ordered, in_python])
    own = np.zeros(members.size, SINGLE)
    for name, column in settings_of(netlist, cells, ORDERED).items():
        own[name][: ordered.size] = column
    own["is_exact"] = netlist.is_exact[members]
    own["has_exact_sum"] = netlist.has_exact_sum[members]
    own["is_in_python"][ordered.size :] = True

    starts, order = index_by(number_of[netlist.fibers.target[chosen]], members.size)
    rows, fibers = np.flatnonzero(chosen)[order], np.zeros(order.size, SINGLE_FIBER)
    fibers["weight"], fibers["slot"] = scaled.weight[rows], reads[rows]
    fibers["is_veto"] = netlist.fibers.veto[rows]
    unordered = members[~netlist.is_ordered[members]].astype(np.uint32)
    turns = np.count_nonzero(netlist.is_ordered) if unordered.size < members.size else 0
    return Singles(own, starts, fibers, int(turns), unordered)


def _groups(netlist: Netlist, scaled: Scaled, cells: Cells, sizes: list[int]) -> Groups:
    """`sizes` are the numbers of positions of the forms."""
    has_vetoes = np.zeros(netlist.size, bool)
    has_vetoes[netlist.fibers.target[netlist.fibers.veto]] = True
    shared = _SharedColumns()
    settings = np.zeros(sum(sizes) // GROUP, SETTINGS)
    for form, rows in enumerate(np.split(settings, np.cumsum(sizes)[:-1] // GROUP)):
        if rows.size:
            own = settings_of(netlist, cells, form)
            _describe(rows, form, own, has_vetoes[cells.form == form], shared)
    numbers = [scaled.weight, netlist.threshold, *netlist.amounts.values()]
    is_huge = any(max(n.max(initial=0), -int(n.min(initial=0))) > _HUGE for n in numbers)
    settings["may_overflow"] = (settings["form"] == GRADED) | is_huge
    distinct, which = np.unique(settings.view(f"V{SETTINGS.itemsize}"), return_inverse=True)
    # Uniform settings are read only once for a run.
    keys = np.column_stack(
        [settings["form"], settings["is_simple"], settings["is_uniform"] * (which + 1)]
    )
    ends = np.append(np.flatnonzero(np.diff(keys, axis=0).any(axis=1)) + 1, settings.size)

    def zeros(field: str, dtype: np.dtype) -> Array:
        spans = zip(FORMS, sizes, np.cumsum(sizes).tolist(), strict=True)
        size = max(
            (end for f, size, end in spans if size and getattr(f, field) == dtype), default=0
        )
        return aligned(size * dtype.itemsize // 8).view(dtype.base)

    high_v, low_v = zeros("potential", PAIR).reshape(2, -1)
    return Groups(
        np.zeros(settings.size, np.int64),
        np.zeros((TOO_LARGE + 1, settings.size), np.uint64),
        ends.repeat(np.diff(ends, prepend=0)).astype(np.uint32),
        which.astype(np.uint32),
        distinct.view(SETTINGS),
        aligned(np.frombuffer(b"".join(shared.starts), np.uint64)).view(np.uint8),
        zeros("potential", np.dtype(np.int32)),
        zeros("potential", np.dtype(np.float64)),
        high_v,
        low_v,
        zeros("total", _TOTALS[TO_SHORTS]),
        zeros("total", _TOTALS[TO_FLOATS]),
        zeros("total", PAIR).reshape(-1, 2),
        aligned(sum(sizes) // 2).view(np.int32),
        np.zeros(sum(sizes), np.uint8),
    )


class _SharedColumns:
    def __init__(self) -> None:
        self.starts: dict[bytes, int] = {}
        self._size = 0

    def start_of(self, column: Array) -> int:
        content = column.tobytes()
        if content not in self.starts:
            self.starts[content] = self._size
            self._size += len(content)
        return self.starts[content]


def _describe(
    rows: Array, form: int, own: dict[str, Array], has_vetoes: Array, shared: _SharedColumns
) -> None:
    """Fills in the SETTINGS of the groups of one form."""
    potential, _, limit = FORMS[form]
    leak, bias, floor, reset, threshold = (
        own[name] for name in ("leak", "bias", "floor", "reset", "threshold")
    )
    if math.isfinite(limit):
        kept = (leak == 0).astype(np.int64)
        least = threshold + own["strict"].astype(np.int64)
        below = least - 1
    else:
        kept = 1 - leak
        least = np.where(own["strict"], np.nextafter(threshold, np.inf), threshold)
        below = np.nextafter(least, -np.inf)
    has_floor = floor > -math.inf
    # A higher potential never leads to a lower one than a lower potential does, even in floats. So
    # if the highest silent potential stays silent without a pulse, then so do all others.
    may_fire = ((kept * below + bias >= least) | (floor >= least)) & (own["prompted"] == 0)
    drifts = (kept == 1) & ((bias > 0) | ((bias < 0) & ~has_floor))
    is_raised = (floor > 0) | (floor > reset)
    changes = (leak != 0) | (bias != 0) | (own["refractory"] != 0) | is_raised
    is_special = has_vetoes | has_floor | (reset >= least)
    for name in ("refractory", "prompted", "subtract"):
        is_special |= own[name] != 0

    def by_group(column: Array, filler: object) -> Array:
        padding = np.full(-column.size % GROUP, filler, column.dtype)
        return np.concatenate([column, padding]).reshape(-1, GROUP)

    rows["form"], rows["limit"] = form, limit
    rows["divides"] = by_group(own["divisor"] != 1, False).any(axis=1)
    rows["is_simple"] = ~by_group(is_special, False).any(axis=1)
    rows["is_restless"] = by_group(may_fire | drifts, False).any(axis=1)
    rows["is_constant"] = ~by_group(changes, False).any(axis=1)
    if form in (SMALL, WIDE):  # whole numbers have no infinity, and multiply by 1 with a mask
        floor, kept = np.where(has_floor, floor, -2 * int(limit)), -kept
    columns = own | {"kept": kept, "least": least, "floor": floor, "minus_threshold": -threshold}
    rows["is_uniform"] = True
    for name, dtype in COLUMNS.items():
        # The positions that fill up the last group stay at 0, and never fire.
        column = by_group(columns[name], int(name in ("least", "divisor")))
        rows["is_uniform"] &= (column == column[:, :1]).all(axis=1)
        if dtype is None and form == WIDE:
            halves = pairs.split(column.astype(object).ravel()).reshape(-1, GROUP, 2)
            column = halves.transpose(0, 2, 1)
        else:
            column = column.astype(potential if dtype is None else dtype)
        rows[name] = [shared.start_of(piece) for piece in column]
