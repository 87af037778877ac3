"""The rules of the kinds of cell, compiled for the event kernel, and the numbers that they use.

Importing this module imports numba.
"""

from collections.abc import Callable, Sequence

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.kinds import CELL_KINDS, INTEGRATE, Cell, CellKind
from mpsim.circuit.netlist import Netlist
from mpsim.support.jit import kernel

_KINDS = [kind for kind in CELL_KINDS.values() if kind is not INTEGRATE]
STATE = tuple(dict.fromkeys(name for kind in _KINDS for name in kind.state))
STATE_SIZE = len(STATE)
# What a rule sees as `cell`. The copy of the hidden state is for telling whether it has settled.
_SETTINGS = tuple(dict.fromkeys(setting.name for kind in _KINDS for setting in kind.settings))
_FIELDS = [*STATE, *(f"previous {name}" for name in STATE), "threshold", *_SETTINGS]
VARIABLES = np.dtype([(name, "f8") for name in _FIELDS])


def _dispatcher(kinds: Sequence[CellKind]) -> Callable[[int, float, float, Cell], float]:
    """A chain of tests, one for each kind, which LLVM joins into one function."""
    if not kinds:
        return kernel(lambda kind, a, y, cell: np.nan)
    assert kinds[0].rule
    number, rule, others = kinds[0].number, kernel(kinds[0].rule), _dispatcher(kinds[1:])

    def respond(kind: int, a: float, y: float, cell: Cell) -> float:
        if kind == number:
            return rule(a, y, cell)
        return others(kind, a, y, cell)

    respond.__qualname__ += f"_{number}"  # compiled code from the cache is linked by name
    return kernel(respond)


respond = _dispatcher(_KINDS)


def variables_of(netlist: Netlist) -> tuple[Array, Array, Array]:
    """A VARIABLES row for each cell that needs one, each signal's row, and the cells with state.

    The cells with hidden state have the first rows. Cells that need no row share the last one.
    """
    stateful = np.flatnonzero(netlist.where(lambda kind: kind in _KINDS and bool(kind.state)))
    others = np.flatnonzero(netlist.where(lambda kind: bool(kind.settings) and not kind.state))
    owners = np.concatenate([stateful, others])
    variables = np.zeros(owners.size + 1, VARIABLES)
    settings = {name: netlist.settings[name] for name in _SETTINGS if name in netlist.settings}
    for name, column in {"threshold": netlist.threshold, **settings}.items():
        variables[name][:-1] = column[owners]
    rows = np.full(netlist.size, owners.size, np.uint32)
    rows[owners] = np.arange(owners.size)
    return variables, rows, stateful
