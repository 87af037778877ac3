"""What a circuit without loops computes when its inputs are held until it has settled."""

import math
import time
from collections.abc import Mapping
from graphlib import TopologicalSorter

import numpy as np

from mpsim.circuit import kinds, structure
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.discrete import whole_cells
from mpsim.circuit.names import flat_names
from mpsim.circuit.netlist import Netlist, lower
from mpsim.errors import MpsimError, option
from mpsim.functions.function import Function, as_ports, renamed_outputs
from mpsim.functions.gates import Gates
from mpsim.proofs.logic.encoding import Value, check_encodable
from mpsim.proofs.logic.gates import FALSE, TRUE, Logic
from mpsim.proofs.logic.threshold import Encoder


def check_settles(netlist: Netlist, consequence: str, hint: str | None = None) -> None:
    """Refuses a circuit with memory. The message ends with `consequence`."""
    is_read = np.bincount(netlist.fibers.target, minlength=netlist.size) > 0
    remembers = netlist.where(lambda kind: kind.has_memory)
    remembers &= is_read | ~netlist.is_kind(kinds.SPIN)  # a stuck cell is a spin without fibers
    for cell in np.flatnonzero(remembers)[:1].tolist():
        what = f"{netlist.kind_of(cell).a_noun}, which remembers its past"
        raise MpsimError(f"`{netlist.name(cell)}` is {what}, so {consequence}", netlist.place(cell))
    netlist.refuse_noise(consequence)
    for cell in structure.loop_cells(netlist)[:1].tolist():
        message = f"`{netlist.name(cell)}` is in a loop, so {consequence}"
        raise MpsimError(message, netlist.place(cell), hint)


def encode_settled(
    logic: Logic,
    sums: Encoder,
    netlist: Netlist,
    inputs: Mapping[str, int],
    deadline: float = math.inf,
) -> dict[str, Value]:
    """Adds gates for the settled circuit, given a literal for each input. Returns its outputs.

    Raises `TimeoutError` when the deadline passes.
    """
    directory = netlist.directory
    values = {int(directory.find(name)): Value(literal) for name, literal in inputs.items()}
    cells = {cell.signal: cell for cell in whole_cells(netlist)}
    sources = {s: [fiber[0] for fiber in (*c.fibers, *c.vetoes)] for s, c in cells.items()}
    for signal in filter(cells.__contains__, TopologicalSorter(sources).static_order()):
        if time.monotonic() > deadline:
            raise TimeoutError
        _, kind, threshold, fibers, vetoes, _ = cells[signal]
        if kind is kinds.SPIN:
            sign = -threshold or netlist.init[signal]
            values[signal] = Value(TRUE if sign > 0 else FALSE, TRUE if sign < 0 else FALSE)
            continue
        terms = [(values[source].above, weight) for source, _, weight in fibers]
        terms += [(values[source].below, -weight) for source, _, weight in fibers]
        reached = sums.at_least(terms, threshold)
        free = [values[source].above ^ 1 for source, _ in vetoes]
        below = FALSE if kind is kinds.STEP else logic.all([reached ^ 1, *free])
        values[signal] = Value(logic.all([reached, *free]), below)
    outputs = zip(directory.outputs.names.flat(), directory.outputs.signals, strict=True)
    return {name: values[signal] for name, signal in outputs}


def settled_function(circuit: Circuit) -> Function:
    """The function of a circuit without loops, with the same ports."""
    netlist, gates = lower(circuit), Gates()
    check_encodable(netlist, "the compiler")
    hint = f"if the file has an `fsm` or `logic` too, name it with {option('top')}"
    check_settles(netlist, f"`{circuit.name}` is not a function, and not a machine", hint)
    directory = netlist.directory
    inputs = {name: directory.find(name).shape for name in directory.inputs}
    literals = {flat: gates.input() for port in inputs.items() for flat in flat_names(*port)}
    values = encode_settled(gates, gates, netlist, literals)
    if not values:
        raise MpsimError(f"`{circuit.name}` has no output")
    for name, value in values.items():
        if value.below != FALSE:
            message = f"the output `{name}` can be -1, and the outputs of a function are bits"
            raise MpsimError(message, netlist.place(int(directory.find(name))))
    outputs = {name: signals.shape for name, signals in directory.outputs.items()}
    if outputs.keys() & inputs.keys() or values.keys() & literals.keys():
        outputs = as_ports(renamed_outputs(list(literals), list(values)), list(literals))
    bits = [value.above for value in values.values()]
    return Function(circuit.name, inputs, outputs, gates, bits, [FALSE] * len(bits))
