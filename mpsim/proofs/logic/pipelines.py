"""Removes time from a model, by following each path back to the tick at which it starts.

In a pipeline, an output at one tick needs each gate at only one earlier tick. So the gates that it
needs are about as many as the model has, whatever the lag. A full unrolling would copy every gate
for every tick.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.proofs.logic.gates import FALSE, TRUE, Logic, Model

MOST_BITS = 2**29  # nodes times lanes, in one call of `over_time`


def without_twins(model: Model) -> Model:
    """Merges the gates and latches that have the same sources, in a model without loops."""
    logic, new = Logic(), [FALSE] * (2 * model.size)
    for node in model.depths or ():
        if node >= model.first_gate:
            literal = model.copy_gate(node, logic, new)
        elif (latch := node - 1 - model.inputs) >= 0:
            init = model.init[latch]
            literal = logic.delayed(new[model.next[latch]] ^ init, 1) ^ init
        else:
            literal = logic.input() if node else FALSE
        new[2 * node : 2 * node + 2] = literal, literal ^ 1
    return logic.model([new[literal] for literal in model.outputs])


def over_time(model: Model, inputs: Iterable[tuple[int, int]], ticks: int, runs: int) -> list[int]:
    """Like `Model.evaluate`, for all ticks of several runs at once, in a model without loops.

    Lane `tick * runs + run` stands for that tick of that run, so a latch only shifts the lanes.
    """
    every, at_start = (1 << ticks * runs) - 1, (1 << runs) - 1
    true = [0, every, *(half for pair in inputs for half in pair)]
    true += [0] * (2 * model.size - len(true))
    for node in model.depths or ():
        if rule := model.sums.get(node):
            true[2 * node : 2 * node + 2] = rule.evaluate(true)
        elif node >= model.first_gate:
            a, b = model.gates[node - model.first_gate]
            true[2 * node : 2 * node + 2] = true[a] & true[b], true[a ^ 1] | true[b ^ 1]
        elif (latch := node - 1 - model.inputs) >= 0:
            init = model.init[latch]
            first, source = 2 * node + (not init), model.next[latch] ^ (not init)
            true[first] = true[source] << runs & every | at_start
            true[first ^ 1] = true[source ^ 1] << runs & every
    return true


class Aligned(NamedTuple):
    """Gates without latches that compute a model's first output at some ticks."""

    logic: Logic
    outputs: list[int]
    places: list[tuple[int, int]]  # for each input: the tick, and the node of the model

    def rows(self, values: Sequence[bool], ticks: int, inputs: int) -> Array:
        """The model's inputs, with a row for each tick, from values for the inputs of `logic`."""
        rows = np.zeros((ticks, inputs), bool)
        for (tick, node), value in zip(self.places, values, strict=True):
            rows[tick, node - 1] = value
        return rows


def aligned(
    model: Model, ticks: Sequence[int], known: Sequence[int] = (), from_anywhere: bool = False
) -> Aligned:
    """The gates that the first output needs at these ticks.

    Args:
        known: for each literal, the ticks (as lanes) at which it is true whatever the inputs are.
        from_anywhere: whether the latches at tick 0 are inputs, and do not have their first values.
    """

    def constant(node: int, tick: int) -> int | None:
        if known and (known[2 * node] | known[2 * node + 1]) >> tick & 1:
            return TRUE if known[2 * node] >> tick & 1 else FALSE
        return None if node else FALSE

    output, first_gate = model.outputs[0], model.first_gate
    needed = defaultdict[int, set[int]](set, {tick: {output >> 1} for tick in ticks})
    for tick in range(max(ticks), -1, -1):
        stack = list(now := needed[tick])
        while stack:
            if constant(node := stack.pop(), tick) is None:
                sources = {literal >> 1 for literal in model.sources(node)}
                if node < first_gate:
                    needed[tick - 1] |= sources
                else:
                    stack += sources - now
                    now |= sources

    found, new = Aligned(logic := Logic(), [], []), dict[int, int]()
    for tick in range(max(ticks) + 1):
        before, new = new, {}
        for node in sorted(needed[tick]):
            latch = node - 1 - model.inputs
            if (literal := constant(node, tick)) is not None:
                pass
            elif node >= first_gate:
                literal = model.copy_gate(node, logic, new)
            elif latch >= 0 and tick > 0:
                literal = before[model.next[latch]]
            elif latch >= 0 and not from_anywhere:
                literal = int(model.init[latch])
            else:
                literal = logic.input()
                found.places.append((tick, node))
            new[2 * node], new[2 * node + 1] = literal, literal ^ 1
        if tick in ticks:
            found.outputs.append(new[output])
    return found
