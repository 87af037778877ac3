"""Evaluates a wide and shallow model for a few cases, with one NumPy call for each level of gates.

`Model.evaluate` takes a step of Python for each gate, however few the cases are. That is slow for a
search that finds only one new state at each tick, as in a long ring of states.
"""

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.proofs.logic.gates import Model

WORD = 64  # the most cases at once
_LEAST_WIDTH = 30  # gates per level, on average; below this NumPy is not faster


class Levels:
    def __init__(self, model: Model, levels: Array) -> None:
        self._model, self._next = model, np.array(model.next, np.intp)
        order = np.argsort(levels, kind="stable")
        gates, starts = np.array(model.gates), np.flatnonzero(np.diff(levels[order])) + 1
        self._levels = [
            (2 * (some + model.first_gate), gates[some, 0], gates[some, 1])
            for some in np.split(order, starts)
        ]

    @classmethod
    def if_shallow(cls, model: Model) -> "Levels | None":
        levels = [0] * model.first_gate
        for a, b in model.gates:
            levels.append(1 + max(levels[a >> 1], levels[b >> 1]))
        is_shallow = len(model.gates) > _LEAST_WIDTH * max(levels)
        return cls(model, np.array(levels[model.first_gate :])) if is_shallow else None

    def step(self, cases: Array) -> tuple[int, Array]:
        """Returns the lanes in which the first output is true, and each case's next state.

        A case is a row with the values of the inputs and then of the latches.
        """
        model, places = self._model, np.arange(len(cases), dtype=np.uint64)[:, None]
        true = np.zeros(2 * model.size, np.uint64)
        true[2 : 2 * model.first_gate : 2] = np.bitwise_or.reduce(cases << places)
        true[1 : 2 * model.first_gate : 2] = ~true[: 2 * model.first_gate : 2]
        for literals, a, b in self._levels:
            true[literals] = values = true[a] & true[b]
            true[literals + 1] = ~values
        bad = int(true[model.outputs[0]]) & (1 << len(cases)) - 1
        return bad, (true[self._next] >> places & 1).astype(np.uint8)
