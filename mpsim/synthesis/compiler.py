"""From a function to a proved circuit."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from mpsim.circuit.circuit import Circuit
from mpsim.errors import MpsimError, option
from mpsim.functions.function import Function
from mpsim.proofs.logic.gates import FALSE
from mpsim.synthesis.forms import best_net
from mpsim.synthesis.network import Network
from mpsim.synthesis.optimisation.search import Result, Search
from mpsim.synthesis.proof import prove
from mpsim.synthesis.smallest.one_cell import single_cells, unit_cells, with_cells
from mpsim.synthesis.timing import LagError, build, least_lag, to_circuit
from mpsim.synthesis.translation import translate
from mpsim.synthesis.unit import unit_schedule

# Gets the name of the present step, and the share of it that is done, from 0 to 1.
Progress = Callable[[str, float], None]

_PROOF_EFFORT = 100  # rounds of the SAT solver, before another net is tried


def balanced(
    network: Network, function: Function, lag: int | None = None, unit: bool = False
) -> Circuit:
    """The network as a circuit that takes a new input at every tick. Nothing is proved here."""
    if unit:
        return build(unit_schedule(network, function, lag), function)
    return to_circuit(network, function, lag)


def networks(
    function: Function,
    *,
    lag: int | None = None,
    max_weight: int | None = None,
    unit: bool = False,
    timeout: float | None = None,
    progress: Progress = lambda step, share: None,
) -> list[Network]:
    """The smallest network that was found for each lag, the best first. None of them is proved.

    The arguments are those of `synthesize`.
    """
    lag = function.lag if lag is None else lag
    untimed = replace(function, lag=None)

    def measure(network: Network) -> Result:
        if unit:
            timed = unit_schedule(network, untimed, None)
            return Result(network, timed.lag, len(timed.cells))
        return Result(network, least_lag(network), len(network.cells))

    deadline = math.inf if timeout is None else time.monotonic() + timeout
    report = partial(progress, "optimising")
    singles = single_cells(function, max_weight, unit, deadline)
    if len(singles) == len(function.values):
        empty = Network(len(function.gates.inputs), outputs=[FALSE] * len(singles))
        return [with_cells(empty, function, singles)]
    results = Search(function, lag, 1 if unit else max_weight, measure, deadline, report).run()
    return [with_cells(result.network, function, singles) for result in results]


def synthesize(
    function: Function,
    *,
    lag: int | None = None,
    max_weight: int | None = None,
    unit: bool = False,
    timeout: float | None = None,
    progress: Progress = lambda step, share: None,
) -> Circuit:
    """A small circuit that takes a new input at every tick, proved to compute the function.

    Args:
        lag: when the circuit answers. By default the function's own lag, or else whichever
            gives the best balance of cells and lag.
        max_weight: a bound on the size of the weights.
        unit: use only fibers of weight 1 and vetoes, all with delay 1.
        timeout: seconds after which the search ends with what it has. The proof is never cut.
            Without a timeout, the same function always gives the same circuit.
        progress: is called often, with the name of a step and the share of it that is done.

    Raises:
        LagError: no circuit was found that is so quick.
    """
    if max_weight is not None and max_weight < 1:
        raise MpsimError(f"{option('max_weight')} must be at least 1, not {max_weight}")
    start = time.monotonic()

    def build_form(form: Function) -> Circuit:
        left = timeout and max(timeout - (time.monotonic() - start), 0)
        return _proved_net(form, lag, max_weight, unit, left, progress)

    return best_net(function, build_form, lag, 1 if unit else max_weight)


def _proved_net(
    function: Function,
    lag: int | None,
    max_weight: int | None,
    unit: bool,
    timeout: float | None,
    progress: Progress,
) -> Circuit:
    def report(done: int, total: int) -> None:
        progress("proving", done / total)

    if unit and (cells := unit_cells(function, lag, timeout)):
        prove(cells, function, None, report)
        return cells
    best, *others = networks(
        function, lag=lag, max_weight=max_weight, unit=unit, timeout=timeout, progress=progress
    )
    first = balanced(best, function, lag, unit)
    if prove(first, function, _PROOF_EFFORT, report):
        return first
    # That net is too far from the gates for a quick proof. The translation never is.
    for network in [*others[:2], translate(function, 1 if unit else max_weight)]:
        with suppress(LagError):
            circuit = balanced(network, function, lag, unit)
            if prove(circuit, function, _PROOF_EFFORT, report):
                return circuit
    prove(first, function, None, report)
    return first
