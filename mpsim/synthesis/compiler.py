"""From a function to a proved circuit."""

from collections.abc import Callable

from mpsim.circuit.circuit import Circuit
from mpsim.functions.function import Function
from mpsim.synthesis.network import Network
from mpsim.synthesis.proof import prove
from mpsim.synthesis.timing import build, to_circuit
from mpsim.synthesis.translation import translate
from mpsim.synthesis.unit import unit_schedule

# Gets the name of the present step, and the share of it that is done, from 0 to 1.
Progress = Callable[[str, float], None]


def balanced(
    network: Network, function: Function, lag: int | None = None, unit: bool = False
) -> Circuit:
    """The network as a circuit that takes a new input at every tick. Nothing is proved here."""
    if unit:
        return build(unit_schedule(network, function, lag), function)
    return to_circuit(network, function, lag)


def synthesize(
    function: Function,
    *,
    lag: int | None = None,
    max_weight: int | None = None,
    unit: bool = False,
    timeout: float | None = None,
    progress: Progress = lambda step, share: None,
) -> Circuit:
    """A small balanced circuit, proved to compute the function."""
    circuit = balanced(translate(function, 1 if unit else max_weight), function, lag, unit)
    prove(circuit, function, None, lambda done, total: progress("proving", done / total))
    return circuit
