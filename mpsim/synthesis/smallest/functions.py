"""The search for the fewest cells that compute a function."""

from collections.abc import Iterator
from functools import partial

from mpsim.circuit.circuit import Circuit
from mpsim.functions.function import Function
from mpsim.proofs.logic.threshold import Threshold
from mpsim.synthesis.compiler import balanced, synthesize
from mpsim.synthesis.network import Network, sources_first
from mpsim.synthesis.proof import prove
from mpsim.synthesis.smallest.exact_function import Bounds, find_net, lightened, symmetric_inputs
from mpsim.synthesis.smallest.record import Record, Searches, Smallest
from mpsim.synthesis.smallest.separation import sufficient_weight
from mpsim.synthesis.smallest.tables import Table, cone, table_of
from mpsim.synthesis.smallest.unknowns import Search, growing_weights
from mpsim.synthesis.timing import LagError, Schedule, TimedCell, build

_MOST_CELLS = 16
_SIZES_AT_ONCE = 4
_LARGEST_EQUAL_WEIGHT = 63


def fewest_cells(
    function: Function,
    lag: int | None,
    max_weight: int | None,
    unit: bool,
    record: Record,
) -> Smallest:
    """Starts from the compiler's net, and asks a SAT solver for smaller ones."""
    lag = function.lag if lag is None else lag
    outputs = range(len(function.values))
    table = table_of(*cone(function, outputs)) if len(outputs) <= _MOST_CELLS else None
    error = None
    try:
        share = record.timeout / 2 if table else record.timeout
        record.offer(
            synthesize(
                function,
                lag=lag,
                max_weight=max_weight,
                unit=unit,
                timeout=share,
                progress=record.progress,
            )
        )
    except LagError as late:
        error = late
    # At lag 1 each output is one cell, so the compiler has a net if there is one.
    if table and (lag is None or lag > (1 if error else 0)):
        record.take_turns(_Searches(function, table, lag, max_weight, unit, record).wanted)
    if error and record.best is None:
        raise error
    weights = "any weights" if max_weight is None else f"weights up to {max_weight}, no vetoes"
    weights = "the textbook's cells" if unit else weights
    lags = "any lag above 0" if lag is None else f"lag {lag}"
    return record.result(f"a balanced net with {weights} and {lags}")


class _Searches:
    def __init__(
        self,
        function: Function,
        table: Table,
        lag: int | None,
        max_weight: int | None,
        unit: bool,
        record: Record,
    ) -> None:
        self.function, self.table, self.record = function, table, record
        self.lag, self.max_weight, self.unit = lag, 1 if unit else max_weight, unit
        self.groups = symmetric_inputs(table)

    def wanted(self) -> Searches:
        """The smallest sizes that are still open, and the largest, which is the easiest to find."""
        sizes = self.record.open_sizes(_MOST_CELLS)
        found = {("parts", cells): partial(self._on_parts, cells) for cells in sizes[:1]}
        for cells in (*sizes[:_SIZES_AT_ONCE], *sizes[-1:]):
            if len(self.groups) < len(self.table.inputs):
                found["symmetric", cells] = partial(self._symmetric, cells)
            found["whole", cells] = partial(self._whole, cells)
        return found

    def _weights(self, table: Table, cells: int) -> list[int]:
        enough = sufficient_weight(len(table.inputs) + cells - 1)
        return growing_weights(min(enough, self.max_weight or enough))

    def _any_net(self, table: Table, cells: int) -> Search[Schedule | None]:
        for weight in self._weights(table, cells):
            if net := (yield from find_net(table, Bounds(cells, weight, self.lag, self.unit))):
                return net
            self.record.rule_out(cells, weight)
        self.record.rule_out(cells, None)
        return None

    def _whole(self, cells: int) -> Search[None]:
        if net := (yield from self._any_net(self.table, cells)):
            self._offer(net)

    def _on_parts(self, cells: int) -> Search[None]:
        """Holding some inputs never costs a cell, so a part of the table can rule a size out."""
        for part in reversed(list(_parts(self.table))):
            if not (yield from self._any_net(part, cells)):
                return

    def _symmetric(self, cells: int) -> Search[None]:
        """Gives equal weights to inputs that can be swapped. Finding no such net proves nothing."""
        for weight in self._weights(self.table, cells):
            bounds = Bounds(cells, weight, self.lag, self.unit)
            if weight > _LARGEST_EQUAL_WEIGHT:
                return
            if net := (yield from find_net(self.table, bounds, self.groups)):
                self._offer(net)
                return

    def _offer(self, net: Schedule) -> None:
        if not self.unit:
            net = lightened(net, self.table, self.max_weight, self.record.deadline)
        circuit = self._circuit(net)
        prove(circuit, self.function)
        self.record.offer(circuit)

    def _circuit(self, net: Schedule) -> Circuit:
        """Renumbers the nodes for all the function's inputs, and drops cells that nothing needs."""
        inputs = len(self.function.gates.inputs)
        new = {axis: place + 1 for axis, place in enumerate(self.table.inputs, 1)}
        new |= {node: inputs + node for node in net.cells}
        cells = {}
        for node, ((weights, threshold), tick, vetoes) in net.cells.items():
            rule = Threshold({new[source]: w for source, w in weights.items()}, threshold)
            tick = net.lag if node in net.outputs else tick
            cells[new[node]] = TimedCell(rule, tick, tuple(new[source] for source in vetoes))
        outputs = [new[node] for node in net.outputs]
        if not self.unit:
            rules = {node: cell.rule for node, cell in cells.items()}
            network = Network.of(inputs, rules, [2 * node for node in outputs])
            # That drops a cell which copies another, and so adds up the weights of the two.
            if self.max_weight is None or network.largest_weight <= self.max_weight:
                return balanced(network, self.function, self.lag)
        reads = {
            node: Threshold(cell.rule.weights | dict.fromkeys(cell.vetoes, 1), 0)
            for node, cell in cells.items()
        }
        needed = {node: cells[node] for node in sorted(sources_first(reads, outputs))}
        return build(Schedule(needed, outputs, net.lag), self.function)


def _parts(table: Table) -> Iterator[Table]:
    """Holds one input after another, each time so that the outputs keep the most changes."""

    def changes(part: Table) -> int:
        # The sum of 0 and 1 is 1, and no sum with FREE is.
        return sum(int((part.values.sum(axis) == 1).sum()) for axis in range(len(part.inputs)))

    while len(table.inputs) > 2:
        choices = (table.with_fixed(k, bit) for k in range(len(table.inputs)) for bit in (0, 1))
        yield (table := max(choices, key=changes))
