"""Chooses the types in which each `integrate` cell is computed, and scales its settings."""

import math
from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.kinds import AMOUNTS, INTEGRATE
from mpsim.circuit.netlist import Netlist
from mpsim.engines.event.potentials import pairs
from mpsim.engines.shared.scaling import Scaled

GROUP = 64  # cells
# The kernel compares a potential with the limit of its form only once in 2**CHECK_BITS ticks.
CHECK_BITS = 6
_ROOM = 2 ** (CHECK_BITS + 2)  # a cell's numbers are this many times smaller than the limit
PAIR = np.dtype((np.int64, 2))


class Form(NamedTuple):
    potential: np.dtype
    total: np.dtype  # of the pulses in one tick
    limit: float  # that an exact potential must stay below; infinite if it is rounded


_FLOAT, _SHORT = np.dtype(np.float64), np.dtype(np.int16)
FORMS = (
    Form(np.dtype(np.int32), _SHORT, 2.0**30),
    Form(_FLOAT, _SHORT, math.inf),
    Form(_FLOAT, _FLOAT, 2.0**52),
    Form(_FLOAT, _FLOAT, math.inf),
    Form(_FLOAT, _FLOAT, math.inf),
    Form(PAIR, PAIR, 2.0 ** (62 + pairs.LOW_BITS)),
)
SMALL, SMALL_LEAKY, EXACT, LEAKY, GRADED, WIDE, ORDERED, IN_PYTHON = range(len(FORMS) + 2)
LIMITS = np.array([*(form.limit for form in FORMS), FORMS[EXACT].limit, math.inf])


class Cells(NamedTuple):
    """The arrays have an entry for each signal, except for `wide_weights`."""

    form: Array  # -1 for other kinds
    unit: Array  # Python ints: what the potential and the settings are multiplied by
    divisor: Array  # turns the sum of the scaled weights into that unit
    wide_amounts: dict[str, Array]  # Python ints: the threshold and `AMOUNTS` of the WIDE cells
    wide_weights: Array  # a pair for each fiber into them that is no veto
    position_bits: int  # a fiber with a small weight keeps it in the other bits of a uint32


def choose(netlist: Netlist, scaled: Scaled, sizes: Array) -> Cells:
    """`sizes` are the magnitudes of the potentials with which the cells must be able to start."""
    is_member, is_exact, fibers = netlist.is_kind(INTEGRATE), netlist.is_exact, netlist.fibers
    bits = (netlist.integrating.size + GROUP * len(FORMS)).bit_length()
    is_small, heavy = scaled.bound < 2**15, 2 ** (31 - bits)
    is_small[fibers.target[(scaled.weight >= heavy) | (scaled.weight <= -heavy)]] = False
    with np.errstate(over="ignore"):
        needed = _ROOM * np.maximum(scaled.bound, sizes * scaled.unit)
    is_wide = is_exact & (needed >= LIMITS[EXACT])
    choices = [
        (~is_member, -1),
        (netlist.is_ordered & is_wide, IN_PYTHON),
        (netlist.is_ordered, ORDERED),
        (is_wide, WIDE),
        (is_exact & is_small & (needed < LIMITS[SMALL]), SMALL),
        (is_exact, EXACT),
        (is_small, SMALL_LEAKY),
        (netlist.has_exact_sum, LEAKY),
    ]
    form = np.select([test for test, _ in choices], [form for _, form in choices], GRADED)
    unit = np.where(is_exact & ~is_wide, scaled.unit, 1).astype(np.int64).astype(object)
    cells = Cells(form, unit, np.where(is_exact, 1, scaled.unit), {}, np.zeros(0, PAIR), bits)
    return _with_wide_numbers(netlist, cells, sizes) if (form == WIDE).any() else cells


def _with_wide_numbers(netlist: Netlist, cells: Cells, sizes: Array) -> Cells:
    """Leaves to Python those of the WIDE cells whose numbers turn out to be too long."""
    fibers, form, size = netlist.fibers, cells.form, netlist.size
    wide, chosen = np.flatnonzero(form == WIDE), (form == WIDE)[fibers.target] & ~fibers.veto
    settings = {"threshold": netlist.threshold, **netlist.amounts}
    columns = [(fibers.target[chosen], fibers.weight[chosen])]
    columns += [(wide, column[wide]) for column in settings.values()]
    units, (weights, *amounts) = pairs.whole_pairs(size, columns)
    with np.errstate(all="ignore"):
        bound = sum(np.bincount(owners, np.abs(n.astype(float)), size) for owners, n in columns)
        fits = _ROOM * np.maximum(bound, sizes) * pairs.nearest_floats(units) < LIMITS[WIDE]
    fits &= np.bincount(fibers.target, minlength=size) < pairs.MOST_TERMS
    form[wide[~fits[wide]]] = IN_PYTHON
    return cells._replace(
        unit=np.where(form == WIDE, units, cells.unit),
        wide_amounts={k: pairs.join(v[fits[wide]]) for k, v in zip(settings, amounts, strict=True)},
        wide_weights=weights[fits[columns[0][0]]],
    )


def settings_of(netlist: Netlist, cells: Cells, form: int) -> dict[str, Array]:
    """The threshold and the settings of the cells of one form, in their units."""
    members = np.flatnonzero(cells.form == form)
    own = {s.name: netlist.settings[s.name][members] for s in INTEGRATE.settings}
    own["threshold"] = netlist.threshold[members].astype(np.float64)
    own["divisor"] = cells.divisor[members]
    if form == WIDE:
        floor = np.where(np.isfinite(own["floor"]), cells.wide_amounts["floor"], -math.inf)
        return own | cells.wide_amounts | {"floor": floor}
    unit = cells.unit[members].astype(np.float64)
    for name in ("threshold", *AMOUNTS):
        own[name] = np.where(unit > 1, np.rint(own[name] * unit), own[name])
    return own
