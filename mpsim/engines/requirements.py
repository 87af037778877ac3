"""What an engine may require of a netlist, besides its kinds of cell.

Each function returns None if the netlist meets the requirement. Otherwise it returns the words
that complete "this engine cannot run a circuit with ...".
"""

import numpy as np

from mpsim.circuit.netlist import Netlist
from mpsim.engines.shared.scaling import scale

_MATRIX_SIGNALS = 8192
_TABLE_INPUTS = 64
_SPARE_RELAYS = 4_096
_NETWORK_BITS = 2**24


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


def sums_fit_floats(netlist: Netlist) -> str | None:
    """For the engines that cannot fall back on `ExactSums`."""
    too_wide = netlist.is_exact.any() and (scale(netlist).slack > 0).any()
    return "exact sums that outgrow float64" if too_wide else None


def fits_network(netlist: Netlist) -> str | None:
    from mpsim.engines.vector.engine import network_size

    return "this many fibers" if network_size(netlist) > _NETWORK_BITS else None
