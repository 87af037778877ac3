"""The arrays that the kernel of the `integrate` cells works on."""

from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.kinds import AMOUNTS, INTEGRATE
from mpsim.circuit.netlist import Netlist
from mpsim.engines.event.layout import Rows, rows
from mpsim.engines.shared.scaling import Scaled
from mpsim.engines.shared.simd import aligned

BLOCK = 256  # the cells that a sweep takes at a time
LARGEST = 2.0**52  # of a scaled potential that float64 can add a tick's sum to without error
LISTED = 4  # in `carried`, beside PULSE and VETO: the next tick must apply the whole rule
SWEPT = ("leak", "bias", "floor", "threshold", "divisor")  # the settings that a sweep needs

# What the rule sees as `cell`. Cells with the same settings share one, so `v` and `rest` are
# copied in before each use, and out after it.
_NUMBERS = (
    *INTEGRATE.state,
    "threshold",
    *(setting.name for setting in INTEGRATE.settings if not setting.is_flag),
    "ceiling",  # a potential that does not rise while nothing reaches the cell, if there is one
    "unit",  # what the potential and the settings were multiplied by
    "divisor",  # turns the pushed sum into that unit
)
_FLAGS = (*(s.name for s in INTEGRATE.settings if s.is_flag), "is_exact", "has_exact_sum")
SETTINGS = np.dtype([(n, "f8") for n in _NUMBERS] + [(n, "?") for n in _FLAGS], align=True)
CELL = np.dtype(
    [
        ("updated_at", "i8"),  # unless a sweep came later
        ("rest", "u4"),
        ("settings", "u4"),
        ("has_changed", "?"),  # at `updated_at`
        ("is_wide", "?"),
        ("is_ordered", "?"),
    ],
    align=True,
)
_COUNTERS = "listed swept_at sweeps_left is_sweeping witness"
CLOCK = np.dtype([(name, "i8") for name in _COUNTERS.split()])


class Potentials(NamedTuple):
    """The arrays from `cells` to `carried` have an entry for each signal."""

    clock: Array
    members: Array  # the `integrate` cells
    ordered: int  # how many cells of any kind are in ordered arrays, if some of these integrate
    marks_pulses: bool  # whether a sweep must know which cells were reached, and not only the sums
    pushed: Rows
    pushed_vetoes: Rows
    settings: Array
    cells: Array
    v: Array  # in the cell's unit; for a wide cell, the nearest float without a unit
    total: Array
    carried: Array
    agenda: Array
    # A row for each block: its first signal, whether it divides, and a place in `columns` for each
    # of SWEPT. Blocks with equal settings share these places, which then stay in the cache.
    blocks: Array
    columns: Array
    watched: Array  # a row each: a column of the trace, and the cell whose potential it shows


def arrange(netlist: Netlist, scaled: Scaled, reads: Array, slots: int) -> Potentials:
    members, fibers = netlist.integrating, netlist.fibers
    is_member, size = netlist.is_kind(INTEGRATE), -(-netlist.size // BLOCK) * BLOCK
    own = _settings(netlist, scaled)
    is_new = np.concatenate([[True], own[1:] != own[:-1]])
    cells = np.zeros(size, CELL)
    cells["settings"][members] = np.cumsum(is_new) - 1
    for array in netlist.ordered:
        cells["is_ordered"][array.first : array.first + array.size] = True

    pushed = is_member[fibers.target] & ~netlist.is_inner
    # A quarter of the bytes, if every sum is a small whole number.
    is_small = netlist.has_exact_sum[members].all() and scaled.bound[members].max() < 2**15
    dtype = np.int16 if is_small else np.float64
    has_order = cells["is_ordered"][members].any()
    return Potentials(
        np.zeros(1, CLOCK),
        members.astype(np.uint32),
        sum(array.size for array in netlist.ordered) if has_order else 0,
        bool(own["prompted"].any() or (scaled.slack[members] > 0).any()),
        rows(pushed & ~fibers.veto, reads, fibers.target, slots, scaled.weight, dtype),
        rows(pushed & fibers.veto, reads, fibers.target, slots),
        own[is_new],
        cells,
        aligned(size).view(np.float64),
        np.zeros(size, dtype),
        np.zeros(size, np.uint8),
        np.zeros(members.size + 1, np.uint32),
        *_blocks(own, members, size),
        np.zeros((0, 2), np.int64),
    )


def _settings(netlist: Netlist, scaled: Scaled) -> Array:
    members = netlist.integrating
    own = np.zeros(members.size, SETTINGS)
    for setting in INTEGRATE.settings:
        own[setting.name] = netlist.settings[setting.name][members]
    own["threshold"] = netlist.threshold[members]
    own["is_exact"], own["has_exact_sum"] = (
        netlist.is_exact[members],
        netlist.has_exact_sum[members],
    )
    own["unit"] = np.where(own["is_exact"], scaled.unit[members], 1)
    own["divisor"] = np.where(own["is_exact"], 1, scaled.unit[members])
    is_scaled = own["unit"] > 1
    for name in ("threshold", *AMOUNTS):
        own[name][is_scaled] = np.rint(own[name][is_scaled] * own["unit"][is_scaled])
    with np.errstate(all="ignore"):
        # The potential tends to bias / leak. A little above that, rounding cannot lift it.
        limit = own["bias"] / own["leak"]
        limit += 1e-9 * np.abs(limit)
    own["ceiling"] = np.maximum(np.where(np.isfinite(limit), limit, -np.inf), own["floor"])
    return own


def _blocks(own: Array, members: Array, size: int) -> tuple[Array, Array]:
    used = np.unique(members // BLOCK)
    # Any other signal gets settings with which it stays at 0, and never needs the rule.
    fillers = {"threshold": np.inf, "divisor": 1.0}
    numbers: dict[bytes, int] = {}
    places = []
    for name in SWEPT:
        column = np.full(size, fillers.get(name, 0.0))
        column[members] = own[name]
        pieces = column.reshape(-1, BLOCK)[used]
        places.append([numbers.setdefault(piece.tobytes(), len(numbers)) for piece in pieces])
    divides = np.isin(used, members[own["divisor"] != 1] // BLOCK)
    columns = aligned(np.frombuffer(b"".join(numbers), np.uint64)).view(np.float64)
    return np.column_stack([used * BLOCK, divides, *np.multiply(places, BLOCK)]).astype(
        np.int64
    ), columns
