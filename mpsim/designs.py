"""A design is what a file defines: a circuit or a machine. Every design can become a circuit."""

from mpsim.circuit import structure
from mpsim.circuit.circuit import Circuit, check_circuit
from mpsim.circuit.netlist import lower
from mpsim.errors import MpsimError, option
from mpsim.machines.canonical import canonical_net
from mpsim.machines.machine import Machine

Design = Circuit | Machine


def as_circuit(design: Design) -> Circuit:
    """The circuit itself, or the canonical net of a machine."""
    if isinstance(design, Machine):
        return canonical_net(design)
    check_circuit(design)
    return design


def as_machine(design: Design) -> Machine:
    if not isinstance(design, Machine):
        check_circuit(design)
        hint = f"if the file has an `fsm` too, name it with {option('top')}"
        raise MpsimError(f"`{design.name}` is a circuit, not a machine", hint=hint)
    return design


def latency(circuit: Circuit) -> int:
    """Counts the ticks that a signal needs to get from the inputs to the outputs.

    Args:
        circuit: the circuit.

    Returns:
        The delay of the longest path from an input to an output. If the circuit has loops, each
        pair of an input and an output counts with its shortest path.

    Raises:
        MpsimError: the circuit is too large to search.
    """
    return structure.latency(lower(as_circuit(circuit)))
