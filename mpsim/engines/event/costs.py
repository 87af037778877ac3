"""What a tick of the event engine takes on one core, in rough nanoseconds."""

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.engines import costs
from mpsim.engines.event.layout import Layout
from mpsim.engines.event.potentials.layout import Potentials

_CELL_BYTES = 20  # that a tick touches
_PULSES = (0.8, 1.0, 1.6, 1.0)  # for each kind of fiber into `integrate` cells
_GROUPS = np.array([12, 25, 30, 30, 30, 80])  # for a simple group of each form


def tick_cost(netlist: Netlist, net: Layout, potentials: Potentials | None, slots: Array) -> float:
    """While these slots are not 0."""
    slowdown = costs.slowdown(_CELL_BYTES * netlist.size)
    pushed, always = _fibers(net.pushed.starts, slots), net.always_updated
    pulses = pushed + _fibers(net.pushed_vetoes.starts, slots) + _fibers(net.int8.starts, slots, 2)
    reached, waiting = (
        min(pushed, netlist.size - always.size),
        np.count_nonzero(net.wait[slots] > 1),
    )
    return float(
        50
        + slowdown * (1.8 * pulses + 14 * slots.size + 25 * waiting)
        + 6 * reached
        + 2 * always.size
        + 8 * np.count_nonzero(netlist.is_graded[always])
        + 38 * netlist.noise.cells.size
        + 0.2 * net.dense_rows.weights.size
        + (_integrating(potentials, slots, slowdown) if potentials else 0)
    )


def _fibers(starts: Array, slots: Array, step: int = 1) -> int:
    return int((starts[step * slots + step] - starts[step * slots]).sum()) if starts.size else 0


def _integrating(own: Potentials, slots: Array, slowdown: float) -> float:
    pulses = [_fibers(starts, slots, own.pushed.parts) for starts in own.pushed.starts]
    settings, singles = own.groups.settings[own.groups.settings_of], own.singles
    groups = _GROUPS[settings["form"]] * np.where(settings["is_simple"], 1, 2.5)
    # A group that leaks pays for the ticks that it missed, when a pulse reaches it again.
    reached = min(sum(pulses) / max(groups.size, 1), 1)
    share = np.where(settings["is_constant"], reached, any(pulses))
    return float(
        150
        + slowdown * np.dot(pulses, _PULSES)
        + groups @ np.maximum(share, settings["is_restless"])
        + singles.fibers.size
        + np.where(singles.cells["is_in_python"], 5_000, 10).sum()
    )
