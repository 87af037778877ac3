"""Hopfield's memory: `spin` cells that vote on one another."""

import numpy as np

from mpsim.circuit.circuit import Circuit
from mpsim.errors import unknown
from mpsim.formats.datasets.patterns import Patterns
from mpsim.formats.datasets.stored_patterns import new_memory
from mpsim.models.memories import rules

RULES = {"projection": rules.projection, "ridge": rules.ridge, "hebb": rules.hebb}

# Weights are whole numbers, so that a field which should be 0 is 0 and not rounding noise.
_UNIT = 2**30


def hopfield(patterns: object, rule: str = "projection", order: str = "sequential") -> Circuit:
    """The cells are the array `x`, and a probe is their state at tick 0.

    Args:
        rule: `projection`, `ridge`, or the textbook's `hebb`, which fails on correlated patterns.
        order: `sequential`, `random`, or `sync`, which can cycle.
    """
    stored = Patterns.of(patterns)
    if rule not in RULES:
        raise unknown("rule for a Hopfield net", rule, RULES)
    rules.check_size(stored)
    circuit = new_memory("hopfield", stored)
    circuit.meta["rule"] = rule
    cells = circuit.add_cell("x", stored.values.shape[1], kind="spin", order=order)
    weights = RULES[rule](stored) * (1 if rule == "hebb" else _UNIT)
    circuit.connect_matrix(cells, cells, np.rint(weights).astype(np.int64))
    circuit.add_output("x")
    return circuit
