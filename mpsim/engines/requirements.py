"""What an engine may require of a netlist, besides its kinds of cell.

Each function returns None if the netlist meets the requirement. Otherwise it returns the words
that complete "this engine cannot run a circuit with ...".
"""

import numpy as np

from mpsim.circuit.netlist import Netlist
from mpsim.engines.shared.relays import Relayed
from mpsim.engines.shared.scaling import for_decisions, largest_sums

_MATRIX_SIGNALS = 8192
_TABLE_INPUTS = 64
_SPARE_RELAYS = 4_096
_SPARE_WINDOW = 2**20
_NETWORK_BITS = 2**24
_VECTOR_STEPS = 2**20
ROUNDED_BITS = 48  # of a sum whose weights the noisy engine has rounded to whole numbers


def fits_matrix(netlist: Netlist) -> str | None:
    return f"more than {_MATRIX_SIGNALS:,} signals" if netlist.size > _MATRIX_SIGNALS else None


def few_inputs(netlist: Netlist) -> str | None:
    too_many = np.count_nonzero(netlist.is_input) > _TABLE_INPUTS
    return f"more than {_TABLE_INPUTS} inputs" if too_many else None


def synchronous(netlist: Netlist) -> str | None:
    return "an update order" if netlist.ordered else None


def unit_delays(netlist: Netlist) -> str | None:
    return "a delay above 1" if netlist.reach.max(initial=1) > 1 else None


def short_delays(netlist: Netlist) -> str | None:
    """For the engines that replace each tick of a delay by a relay cell."""
    too_long = netlist.reach.sum(dtype=np.int64) > _SPARE_RELAYS + 8 * netlist.size
    return "long delays" if too_long else None


def fits_window(netlist: Netlist) -> str | None:
    """For the engine that keeps all signals for as long as the longest delay."""
    entries = int(netlist.reach.max(initial=1)) * netlist.size
    most = min(_SPARE_WINDOW + 8 * (netlist.size + netlist.fibers.size), 2**30)
    return "long delays" if entries > most else None


def none_prompted(netlist: Netlist) -> str | None:
    return "a `prompted` cell" if np.any(netlist.settings.get("prompted", 0)) else None


def sums_fit_floats(netlist: Netlist) -> str | None:
    """For the engines that cannot fall back on `close_calls.py`."""
    too_wide = netlist.is_exact.any() and (for_decisions(netlist).slack > 0).any()
    return "exact sums that outgrow float64" if too_wide else None


def sums_can_be_rounded(netlist: Netlist) -> str | None:
    scaled = for_decisions(netlist)
    too_large = (largest_sums(netlist, scaled)[scaled.slack > 0] >= 2**ROUNDED_BITS).any()
    return "weights or thresholds this large" if too_large else None


def graded_cells_apart(netlist: Netlist) -> str | None:
    """Graded signals may read any signal and give temperatures, but take no other part."""
    fibers, is_graded = netlist.fibers, netlist.is_graded
    if not is_graded.any():
        return None
    if (is_graded[fibers.source] & ~is_graded[fibers.target]).any():
        return "a fiber from a graded signal to a `step`, `sign` or `spin` cell"
    if (is_graded[fibers.target] & fibers.veto).any():
        return "a veto on a graded cell"
    is_ordered = any(is_graded[array.first] for array in netlist.ordered)
    return "an update order for graded cells" if is_ordered else None


def fits_network(netlist: Netlist) -> str | None:
    from mpsim.engines.vector.plan import plan_for

    plan = plan_for(Relayed(netlist).netlist)
    too_many = plan.network > _NETWORK_BITS or plan.steps > _VECTOR_STEPS
    return "this many fibers" if too_many else None
