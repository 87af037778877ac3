"""From a network to a circuit that takes a new input at every tick.

Each cell gets a time: at tick t + time it holds its value for the inputs of tick t. A fiber's delay
is the difference between the times of its ends. So from tick `lag` on, no output depends on the
values that cells have at tick 0, or on the inputs before it.
"""

import math
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np

from mpsim.circuit import exact, fibers
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.names import Shape, flat_names, fresh, readings
from mpsim.errors import MpsimError
from mpsim.functions.function import Function
from mpsim.proofs.logic.threshold import Threshold
from mpsim.synthesis.network import Network, sources_first


class TimedCell(NamedTuple):
    rule: Threshold
    time: int
    vetoes: tuple[int, ...] = ()


class Schedule(NamedTuple):
    """Cells by node, each after its sources, and the node that each output shows at `lag`."""

    cells: dict[int, TimedCell]
    outputs: list[int]
    lag: int


class LagError(MpsimError):
    """No net was found that answers as early as it must. `least` is the least lag found."""

    def __init__(self, function: Function, lag: int, least: int) -> None:
        message = f"found no net for `{function.name}` with lag {lag}"
        super().__init__(f"{message}: the least lag found is {least}", function.place)
        self.least = least


def chosen_lag(function: Function, lag: int | None, least: int) -> int:
    """The required lag, else the function's own, else the least one but at least 1."""
    lag = function.lag if lag is None else lag
    if lag is not None and lag < least:
        raise LagError(function, lag, least)
    return max(least, 1) if lag is None else lag


def to_circuit(network: Network, function: Function, lag: int | None = None) -> Circuit:
    """The network as a balanced circuit with the function's ports. Nothing is proved here."""
    return build(schedule(network, chosen_lag(function, lag, least_lag(network))), function)


def least_lag(network: Network) -> int:
    only_wires = set(network.input_literals).issuperset(network.outputs)
    return 0 if only_wires else max(network.depth, 1)


def schedule(network: Network, lag: int) -> Schedule:
    """A cell is as early as it can be, except that an output's cell waits for `lag`.

    An output whose cell is needed earlier by other cells gets a second cell that copies it.
    """
    levels, shown = network.levels(), set(network.outputs)
    needed = sources_first(network.cells, (literal >> 1 for literal in network.outputs))
    read = {source for node in needed for source in network.cells[node].weights}
    cells: dict[int, TimedCell] = {}
    negated: set[int] = set()
    showing = {literal: literal >> 1 for literal in shown} if lag == 0 else {}

    def rule_of(literal: int) -> Threshold:
        weights, threshold = network.cells[literal >> 1]
        rule = Threshold.of(((2 * s + (s in negated), w) for s, w in weights.items()), threshold)
        return rule.negated() if literal & 1 else rule

    for node in sorted(needed, key=levels.__getitem__):
        # An inner cell may hold its opposite, and is easier to read with positive weights.
        literal = 2 * node + (sum(rule_of(2 * node).weights.values()) < 0)
        if literal not in shown and literal ^ 1 in shown:
            literal ^= 1
        cells[node] = TimedCell(rule_of(literal), levels[node] if node in read else lag)
        if literal & 1:
            negated.add(node)
        if node not in read:
            showing[literal] = node
    node = max(network.cells, default=network.inputs)
    for literal in network.outputs:
        if literal not in showing:
            source = literal >> 1
            if source in cells and source not in read:
                rule = rule_of(literal)
            else:
                rule = Threshold.of([(literal ^ (source in negated), 1)], 1)
            showing[literal] = node = node + 1
            cells[node] = TimedCell(rule, lag)
    return Schedule(cells, [showing[literal] for literal in network.outputs], lag)


def build(timed: Schedule, function: Function) -> Circuit:
    circuit = Circuit(function.name)
    circuit.meta = {**function.meta, "lag": timed.lag}
    for name, shape in function.inputs.items():
        circuit.add_input(name, shape)
    inputs = len(function.gates.inputs)
    signals = {node: node - 1 for node in range(1, inputs + 1)}
    ports = function.inputs, function.outputs
    for name, shape, nodes in declarations(timed.cells, timed.outputs, *ports):
        thresholds = np.array([timed.cells[node].rule.threshold for node in nodes], dtype=object)
        added = circuit.add_cell(name, shape, threshold=thresholds.reshape(shape).tolist())
        signals.update(zip(nodes, added.ravel().tolist(), strict=True))
    rows = [
        (signals[source], signals[node], weight, time - _time(timed.cells, source), is_veto)
        for node, (rule, time, vetoes) in timed.cells.items()
        for is_veto, weights in ((False, rule.weights), (True, dict.fromkeys(vetoes, 1)))
        for source, weight in sorted(weights.items())
    ]
    if rows:
        source, target, weight, delay, veto = map(list, zip(*rows, strict=True))
        ends = np.array(source), np.array(target)
        circuit.add_fibers(fibers.bundle(*ends, exact.array(weight), delay, veto))
    shown = (signals[node] for node in timed.outputs)
    for name, shape in function.outputs.items():
        circuit.add_output(name, np.reshape([next(shown) for _ in flat_names(name, shape)], shape))
    return circuit


def _time(cells: Mapping[int, TimedCell], node: int) -> int:
    return cells[node].time if node in cells else 0


def declarations(
    cells: Iterable[int], shown: Iterable[int], inputs: Iterable[str], ports: Mapping[str, Shape]
) -> list[tuple[str, Shape, list[int]]]:
    """Names, shapes and nodes. The hidden cells are h1, h2 and so on.

    An output's cells have the output's name. If an array shares cells, as when two of its
    elements are equal, its own cells are named y_0, y_1 and so on.
    """
    names = [*inputs, *ports]
    taken = {*names, *(array for port in names for array, _ in readings(port))}
    unnamed, outputs = dict.fromkeys(cells), iter(shown)
    found: list[tuple[str, Shape, list[int]]] = []
    for name, shape in ports.items():
        nodes = list(islice(outputs, math.prod(shape)))
        if len(unnamed.keys() & nodes) == len(nodes):
            found.append((name, shape, nodes))
        else:
            for node, k in {node: k for k, node in enumerate(nodes) if node in unnamed}.items():
                found.append((own := fresh(f"{name}_{k}", taken), (), [node]))
                taken.add(own)
        for node in nodes:
            unnamed.pop(node, None)
    return [(fresh(f"h{k}", taken), (), [node]) for k, node in enumerate(unnamed, 1)] + found
