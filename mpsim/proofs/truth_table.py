"""The truth table of a circuit without loops."""

from typing import NamedTuple

import numpy as np

from mpsim import limits
from mpsim.circuit import structure
from mpsim.circuit.cells import Kind
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.engines.simulator import Simulator
from mpsim.engines.words import flat_inputs
from mpsim.errors import MpsimError
from mpsim.proofs import lanes

_INPUTS = limits.Limit(20, "inputs for a truth table")
_GROUP_ENTRIES = 2**24


class TruthTable(NamedTuple):
    inputs: dict[str, Array]  # a column for each flat name; the first input changes slowest
    outputs: dict[str, Array]


def truth_table(circuit: Circuit) -> TruthTable:
    """Each row starts from tick 0, and holds its inputs until the circuit has settled."""
    simulator = Simulator(circuit)
    netlist = simulator.netlist
    for signal in np.flatnonzero(netlist.kind == Kind.REAL_INPUT)[:1].tolist():
        raise MpsimError(
            f"`{netlist.name(signal)}` is `real`, so it has no truth table", netlist.place(signal)
        )
    for signal in [*structure.loop_cells(netlist), *np.flatnonzero(netlist.kind == Kind.BISTABLE)][
        :1
    ]:
        hint = "`mpsim extract` gives its machine, and `mpsim attractors` where it ends up"
        raise MpsimError(
            f"`{netlist.name(signal)}` is in a loop, so there is no truth table",
            netlist.place(signal),
            hint,
        )
    names = flat_inputs(circuit.directory)
    _INPUTS.check(len(names))
    if not (outputs := circuit.directory.outputs.names.flat()):
        raise MpsimError(f"`{circuit.name}` has no output")
    limits.ENTRIES.check(len(outputs) << len(names))

    rows, ticks = lanes.counting(len(names)), structure.settling_time(netlist) + 1
    size, pieces = max(1, _GROUP_ENTRIES // (ticks * (len(names) + len(outputs)))), []
    for group in (rows[start : start + size] for start in range(0, len(rows), size)):
        held = {
            name: np.broadcast_to(c[:, None], (len(c), ticks))
            for name, c in zip(names, group.T, strict=True)
        }
        trace = simulator.run_batch(held, ticks) if names else simulator.run(ticks=ticks)
        pieces.append([np.ravel(values[..., -1]) for values in trace.flat().values()])
    columns = map(np.concatenate, zip(*pieces, strict=True))
    return TruthTable(
        dict(zip(names, rows.T, strict=True)), dict(zip(outputs, columns, strict=True))
    )
