"""A network as the textbook's cells: fibers of weight 1 and vetoes, all with delay 1."""

from mpsim.functions.function import Function
from mpsim.proofs.logic.gates import FALSE, TRUE
from mpsim.proofs.logic.threshold import Threshold
from mpsim.synthesis.network import Network, conjuncts
from mpsim.synthesis.timing import Schedule, TimedCell, chosen_lag


def unit_schedule(network: Network, function: Function, lag: int | None) -> Schedule:
    """For a network whose weights are 1 and -1. Cells are added that delay or negate a signal."""
    earliest = _earliest(network)
    lag = chosen_lag(function, lag, max(earliest[literal] for literal in network.outputs))
    # Going back from the outputs, each tick asks the tick before it for the literals that it reads.
    wanted = dict.fromkeys(network.outputs)
    layers = []
    for time in range(lag, 0, -1):
        layer = {}
        before: dict[int, None] = {}
        for literal in sorted(wanted, key=lambda literal: -earliest[literal]):
            sources, threshold = _sources(network, earliest, literal, time)
            is_and = threshold == len(sources)
            excite, vetoes = [], []
            for source in sources:
                is_cheaper = earliest[source ^ 1] < earliest[source] and source not in before
                if is_and and (source ^ 1 in before or is_cheaper):
                    vetoes.append(source ^ 1)
                else:
                    excite.append(source)
            layer[literal] = excite, vetoes, threshold - len(vetoes)
            before |= dict.fromkeys(excite + vetoes)
        layers.append(layer)
        wanted = before
    cells: dict[int, TimedCell] = {}
    nodes = {literal: literal >> 1 for literal in network.input_literals}
    for time, layer in enumerate(reversed(layers), 1):
        earlier, nodes = nodes, {}
        for literal, (excite, vetoes, threshold) in layer.items():
            rule = Threshold({earlier[source]: 1 for source in excite}, threshold)
            nodes[literal] = network.inputs + len(cells) + 1
            cells[nodes[literal]] = TimedCell(rule, time, tuple(earlier[v] for v in vetoes))
    return Schedule(cells, [nodes[literal] for literal in network.outputs], lag)


def _rule(network: Network, literal: int) -> Threshold:
    rule = network.cells[literal >> 1]
    return rule.negated() if literal & 1 else rule


def _direct_time(rule: Threshold, earliest: dict[int, int]) -> int:
    """An AND can read a source or be vetoed by its opposite. Other cells have no such choice."""
    if literals := conjuncts(rule):
        return 1 + max(min(earliest[source], earliest[source ^ 1]) for source in literals)
    return 1 + max(earliest[source] for source in rule.positive()[0])


def _earliest(network: Network) -> dict[int, int]:
    """The first time at which a signal can hold each literal."""
    earliest = {literal: literal & 1 for literal in range(2 * network.inputs + 2)}
    earliest[FALSE] = 1
    for node in network.cells:
        true, false = (_direct_time(_rule(network, 2 * node + k), earliest) for k in (0, 1))
        earliest[2 * node], earliest[2 * node + 1] = min(true, false + 1), min(false, true + 1)
    return earliest


def _sources(
    network: Network, earliest: dict[int, int], literal: int, time: int
) -> tuple[list[int], int]:
    """The literals that the cell for `literal` at `time` counts, and how many must be true."""
    if literal in (FALSE, TRUE):
        return [], int(literal == FALSE)
    if time > min(earliest[literal], earliest[literal ^ 1]):
        return [literal], 1
    weights, threshold = _rule(network, literal).positive()
    return list(weights), threshold
