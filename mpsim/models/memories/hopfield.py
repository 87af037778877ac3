"""The Hopfield net: `spin` cells that are all connected to each other."""

import numpy as np

from mpsim.circuit.circuit import Circuit
from mpsim.errors import unknown
from mpsim.formats.datasets.patterns import Patterns
from mpsim.formats.datasets.stored_patterns import new_memory
from mpsim.models.memories import rules

RULES = {"projection": rules.projection, "ridge": rules.ridge, "hebb": rules.hebb}

# The weights are integers, so that rounding errors cannot change a weighted sum of 0.
_UNIT = 2**30


def hopfield(patterns: object, rule: str = "projection", order: str = "sequential") -> Circuit:
    """Stores patterns in a Hopfield net.

    The cells are the array `x`, and a probe is their state at tick 0.

    Args:
        patterns: The patterns to store: `Patterns`, or anything that `Patterns.of` accepts.
        rule: The learning rule: `projection`, `ridge` or `hebb`. Hebb's rule is the one in the
            textbook, but it fails on correlated patterns.
        order: The order in which the cells are updated: `sequential`, `random`, or `sync` for all
            at once. With `sync`, the net can end in a cycle.

    Returns:
        The net.

    Raises:
        MpsimError: The patterns are not valid or too large, or the rule or order is unknown.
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
