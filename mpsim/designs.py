"""A design is what a file defines: a circuit or a machine. Every design can become a circuit."""

from mpsim.circuit import structure
from mpsim.circuit.circuit import Circuit, check_circuit
from mpsim.circuit.netlist import lower
from mpsim.errors import MpsimError, option
from mpsim.machines.canonical import canonical_net
from mpsim.machines.machine import Machine

Design = Circuit | Machine


def as_circuit(design: Design) -> Circuit:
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
    """The longest delay from an input to an output; with loops, the largest shortest one."""
    return structure.latency(lower(as_circuit(circuit)))
