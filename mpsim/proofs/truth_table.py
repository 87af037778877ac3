"""The truth table of a circuit without loops."""

from typing import NamedTuple

import numpy as np

from mpsim import limits
from mpsim.circuit import kinds, structure
from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.designs import Design, as_circuit
from mpsim.errors import MpsimError, command
from mpsim.functions.settled import check_settles
from mpsim.proofs.logic import lanes
from mpsim.signals.words import flat_inputs
from mpsim.simulation.simulator import Simulator

_INPUTS = limits.Limit(20, "inputs for a truth table")
_GROUP_ENTRIES = 2**24


class TruthTable(NamedTuple):
    """A truth table, as columns of equal length.

    Attributes:
        inputs: A column for each input bit, by name. The rows count up in binary, with the first
            input as the highest bit.
        outputs: A column for each output, by name.
    """

    inputs: dict[str, Array]
    outputs: dict[str, Array]


def truth_table(circuit: Design) -> TruthTable:
    """Computes the truth table of a circuit without loops.

    For each row, the circuit starts at tick 0 and its inputs stay constant until it has settled.

    Args:
        circuit: A circuit or a function with at most 20 input bits.

    Returns:
        The columns of the inputs and of the outputs.

    Raises:
        MpsimError: The circuit has a loop, a `real` input or no output, or the table is too large.
    """
    circuit = as_circuit(circuit)
    simulator = Simulator(circuit)
    netlist = simulator.netlist
    _check_has_table(netlist)
    names = flat_inputs(circuit.directory)
    _INPUTS.check(len(names))
    if not (outputs := circuit.directory.outputs.names.flat()):
        raise MpsimError(f"`{circuit.name}` has no output")
    limits.ENTRIES.check(len(outputs) << len(names))

    rows, ticks = lanes.counting(len(names)), structure.settling_time(netlist) + 1
    limits.STEPS.check(len(rows) * ticks * (netlist.size + netlist.fibers.size))
    size = max(1, _GROUP_ENTRIES // (ticks * (len(names) + len(outputs))))
    pieces = []
    for start in range(0, len(rows), size):
        group = rows[start : start + size]
        held = np.broadcast_to(group.T[..., None], (len(names), len(group), ticks))
        stimulus = dict(zip(names, held, strict=True))
        trace = simulator.run_batch(stimulus, ticks) if names else simulator.run(ticks=ticks)
        pieces.append([np.ravel(values[..., -1]) for values in trace.flat().values()])
    columns = map(np.concatenate, zip(*pieces, strict=True))
    inputs = dict(zip(names, rows.T, strict=True))
    return TruthTable(inputs, dict(zip(outputs, columns, strict=True)))


def _check_has_table(netlist: Netlist) -> None:
    if real := np.flatnonzero(netlist.is_kind(kinds.REAL_INPUT)).tolist():
        message = f"`{netlist.name(real[0])}` is `real`, so it has no truth table"
        raise MpsimError(message, netlist.place(real[0]))
    hint = f"try {command('extract')} for its machine, or {command('attractors')} for its cycles"
    check_settles(netlist, "there is no truth table", hint)
