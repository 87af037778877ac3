"""The outputs of a function that need only one cell."""

import math
import time
from collections.abc import Iterator, Mapping

import numpy as np

from mpsim.circuit.circuit import Circuit
from mpsim.functions.function import Function
from mpsim.proofs.logic.gates import FALSE
from mpsim.proofs.logic.threshold import Threshold
from mpsim.synthesis.network import Network, as_literal, conjuncts
from mpsim.synthesis.smallest.separation import Separation, Weights
from mpsim.synthesis.smallest.tables import MOST_INPUTS, Table, binate_outputs, cone, table_of
from mpsim.synthesis.timing import Schedule, TimedCell, build

_MOST_WORK = 1_000_000  # gates and inputs, summed over the outputs that are examined
_SOLVER_WORK = 10  # for each gate, if a SAT solver must find the inputs that matter


def _tables(function: Function, deadline: float) -> Iterator[Table | None]:
    """For each output, its table if that is small and the output may be a threshold function."""
    work, binate = 0, binate_outputs(function)
    for output in range(len(function.values)):
        table = None
        if output not in binate and work < _MOST_WORK and time.monotonic() < deadline:
            model, places = cone(function, [output])
            work += len(model.gates) * (_SOLVER_WORK if model.inputs > MOST_INPUTS else 1)
            work += len(function.gates.inputs) // 10
            table = table_of(model, places)
        yield table if table and _is_unate(table) else None


def _is_unate(table: Table) -> bool:
    """Whether no input both raises and lowers the output. This spares most linear programs."""
    for axis in range(len(table.inputs)):
        low, high = table.values.take(0, axis), table.values.take(1, axis)
        if ((low == 0) & (high == 1)).any() and ((low == 1) & (high == 0)).any():
            return False
    return True


def _rule(found: Weights, places: list[int]) -> Threshold:
    terms = zip((2 * place + 2 for place in places), found.weights, strict=True)
    return Threshold.of(terms, found.threshold)


def single_cells(
    function: Function, max_weight: int | None, unit: bool, deadline: float
) -> dict[int, Threshold]:
    """The cell with the least weights, by output, for the outputs that can be one cell.

    With `unit`, a negative weight would cost a cell that negates, except as the veto of an AND.
    """
    cells, max_weight = {}, 1 if unit else max_weight
    for output, table in enumerate(_tables(function, deadline)):
        if table:
            rows, values = table.rows()
            lowest = max_weight and -max_weight
            if found := Separation(rows, values[:, 0]).least_weights(lowest, max_weight, deadline):
                rule = _rule(found, table.inputs)
                if not unit or min(found.weights, default=0) >= 0 or conjuncts(rule):
                    cells[output] = rule
    return cells


def with_cells(network: Network, function: Function, singles: Mapping[int, Threshold]) -> Network:
    """The network in which these outputs come from these cells."""
    cells, outputs = dict(network.cells), list(network.outputs)
    added: dict[object, int] = {}
    spare = max(cells, default=network.inputs) + 1
    for output, rule in singles.items():
        literal = outputs[output]
        # Other cells may read the old cell. With don't-cares, the new one may differ from it, and
        # if the new one only copies an input, their weights for that input would grow.
        is_same = function.dont_cares[output] == FALSE and as_literal(rule) is None
        if literal >> 1 in network.cells and is_same:
            cells[literal >> 1] = rule.negated() if literal & 1 else rule
        else:
            node = added.setdefault((*rule.weights.items(), rule.threshold), spare + output)
            cells[node], outputs[output] = rule, 2 * node
    return Network.of(network.inputs, cells, outputs)


def unit_cells(function: Function, lag: int | None, timeout: float | None) -> Circuit | None:
    """A net of lag 1, if each output can be one cell with vetoes and fibers of weight 1."""
    if (function.lag if lag is None else lag) not in (None, 1):
        return None
    deadline = math.inf if timeout is None else time.monotonic() + timeout
    cells: list[TimedCell] = []
    outputs = []
    for table in _tables(function, deadline):
        if not table or not (cell := _unit_cell(table, deadline)):
            return None
        cells += [cell] * (cell not in cells)
        outputs.append(cells.index(cell))
    first = len(function.gates.inputs) + 1
    return build(Schedule(dict(enumerate(cells, first)), [first + k for k in outputs], 1), function)


def _unit_cell(table: Table, deadline: float) -> TimedCell | None:
    rows, values = table.rows()
    is_true = values[:, 0] == 1
    # An input that is 0 in every true row can be a veto, and a veto never does harm there.
    vetoes = np.flatnonzero(~rows[is_true].any(axis=0)).tolist()
    is_free = ~rows[:, vetoes].any(axis=1)
    if not (found := Separation(rows[is_free], is_true[is_free]).least_weights(0, 1, deadline)):
        return None
    to_stop = rows[~is_true & (rows @ np.array(found.weights, int) >= found.threshold)]
    for veto in list(vetoes):
        if to_stop[:, others := [other for other in vetoes if other != veto]].any(axis=1).all():
            vetoes = others
    return TimedCell(_rule(found, table.inputs), 1, tuple(table.inputs[k] + 1 for k in vetoes))
