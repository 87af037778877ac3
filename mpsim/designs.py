"""A design is what a file defines: a circuit, a machine or a function. Each has a circuit."""

from contextlib import suppress

from mpsim.circuit import structure
from mpsim.circuit.circuit import Circuit, check_circuit
from mpsim.circuit.netlist import lower
from mpsim.errors import MpsimError, located, option
from mpsim.functions.function import Function
from mpsim.machines.canonical import canonical_net
from mpsim.machines.machine import Machine

Design = Circuit | Machine | Function


def as_circuit(design: Design) -> Circuit:
    """The circuit itself, the canonical net of a machine, or a net that computes a function."""
    if isinstance(design, Function):
        return _quick_net(design)
    if isinstance(design, Machine):
        return canonical_net(design)
    check_circuit(design)
    return design


def _quick_net(function: Function) -> Circuit:
    """Translates gate by gate. The compiler's search runs only if that misses the stated lag."""
    from mpsim.synthesis.compiler import balanced, synthesize
    from mpsim.synthesis.forms import best_net
    from mpsim.synthesis.timing import LagError
    from mpsim.synthesis.translation import translate

    with located(function.place):
        with suppress(LagError):
            return best_net(function, lambda form: balanced(translate(form), form))
        return synthesize(function)


def noun(design: Design) -> str:
    """What messages call a design."""
    if isinstance(design, Machine | Function):
        return type(design).__name__.lower()
    check_circuit(design)
    return "circuit"


def as_function(design: Design) -> Function:
    """The function itself, or what a circuit without loops computes once it has settled."""
    if isinstance(design, Machine):
        raise MpsimError(f"`{design.name}` is a machine, not a function")
    if isinstance(design, Function):
        return design
    from mpsim.functions.settled import settled_function

    return settled_function(design)


def as_machine(design: Design) -> Machine:
    if not isinstance(design, Machine):
        what = noun(design)
        hint = f"if the file has an `fsm` too, name it with {option('top')}"
        raise MpsimError(f"`{design.name}` is a {what}, not a machine", hint=hint)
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
