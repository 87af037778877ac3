"""The proof that a compiled circuit computes its function at every tick.

It reads only the lowered circuit and the function's AND gates, and trusts nothing in the compiler.
"""

from collections.abc import Callable

from mpsim.circuit.circuit import Circuit
from mpsim.circuit.discrete import whole_cells
from mpsim.circuit.kinds import STEP
from mpsim.circuit.netlist import lower
from mpsim.functions.function import Function
from mpsim.proofs.logic.gates import FALSE
from mpsim.proofs.logic.sat import Solver
from mpsim.proofs.logic.sums import Sums
from mpsim.proofs.logic.sweeping import Sweeper
from mpsim.proofs.logic.threshold import Threshold
from mpsim.synthesis.network import sources_first


class WrongNetError(Exception):
    """A compiled circuit differs from its function. That is a bug, and not the user's mistake."""


def prove(
    circuit: Circuit,
    function: Function,
    effort: int | None = None,
    on_cell: Callable[[int, int], None] = lambda done, total: None,
) -> bool:
    """Proves that the outputs at tick t + `meta lag` are the function of the inputs at tick t.

    Args:
        effort: how often the solver may be asked again about the outputs. By default, until it
            has decided.
        on_cell: is told the number of cells that are done, and of all cells.

    Returns:
        True, or False if the effort was not enough.

    Raises:
        WrongNetError: the circuit is wrong, or two paths to a cell take different times.
    """
    sweeper = Sweeper(function.gates.model(function.values + function.dont_cares))
    logic, wanted = sweeper.logic, sweeper.outputs
    found = _outputs(circuit, function, sweeper, on_cell)
    solver = Solver(logic)
    cases = zip(function.output_names, found, wanted, wanted[len(found) :], strict=False)
    for name, literal, value, is_free in cases:
        differs = logic.and_(logic.xor(literal, value), is_free ^ 1)
        is_wrong = bool(sweeper.value(differs))
        if not (is_wrong or differs == FALSE or sweeper.is_exhaustive):
            search = solver.solve([differs], 0)
            try:
                while effort is None or effort > 0:
                    next(search)
                    effort = effort and effort - 1
                return False
            except StopIteration as end:
                is_wrong = end.value
        if is_wrong:
            raise WrongNetError(f"the output `{name}` differs from the function")
    return True


def _outputs(
    circuit: Circuit, function: Function, sweeper: Sweeper, on_cell: Callable[[int, int], None]
) -> list[int]:
    """Each output as a literal of the inputs of `lag` ticks ago, after a check of the balance."""
    netlist, sums = lower(circuit), Sums(sweeper.logic)
    directory, lag = netlist.directory, circuit.meta["lag"]
    inputs = [signal for name in directory.inputs for signal in directory.find(name).flat]
    names = list(map(netlist.name, map(int, inputs))), directory.outputs.names.flat()
    if names != (function.input_names, function.output_names):
        raise WrongNetError("the ports differ from those of the function")
    cells = {cell.signal: cell for cell in whole_cells(netlist)}
    reads = {
        signal: Threshold({fiber[0]: 1 for fiber in (*cell.fibers, *cell.vetoes)}, 0)
        for signal, cell in cells.items()
    }
    literals = dict(zip(map(int, inputs), sweeper.logic.inputs, strict=True))
    times = dict.fromkeys(literals, 0)
    for done, signal in enumerate(order := sources_first(reads, directory.outputs.signals)):
        on_cell(done, len(order))
        _, kind, threshold, fibers, vetoes, _ = cells[signal]
        arrivals = {times.get(f[0], -f[1]) + f[1] for f in (*fibers, *vetoes)} or {lag}
        is_loop = not reads[signal].weights.keys() <= times.keys()
        if kind is not STEP or is_loop or len(arrivals) > 1 or min(arrivals) < 1:
            raise WrongNetError(f"the cell `{netlist.name(signal)}` is not balanced")
        (times[signal],) = arrivals
        rule = Threshold.of(((literals[source], w) for source, _, w in fibers), threshold)
        free = [literals[source] ^ 1 for source, _ in vetoes]
        literals[signal] = sweeper.merged(sweeper.logic.all([rule.encode(sums), *free]))
    if any(times[signal] != lag for signal in directory.outputs.signals):
        raise WrongNetError("an output does not answer at the lag")
    return [literals[signal] for signal in directory.outputs.signals]
