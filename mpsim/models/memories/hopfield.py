"""The Hopfield net: `spin` cells that are all connected to each other."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from mpsim.circuit import exact
from mpsim.circuit.cells import sized
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.weights import weight_scale
from mpsim.errors import MpsimError, Place, counted, located, option, unknown
from mpsim.formats.datasets.patterns import Patterns
from mpsim.formats.datasets.stored_patterns import new_memory
from mpsim.formats.tables.matrices import read_matrix
from mpsim.models.memories import rules

RULES = {
    "projection": rules.projection,
    "ridge": rules.ridge,
    "hebb": rules.hebb,
    "storkey": rules.storkey,
}


def hopfield(
    patterns: object = None,
    rule: str | None = None,
    order: str = "sequential",
    *,
    weights: object = None,
    thresholds: object = None,
) -> Circuit:
    """Makes a Hopfield net, from patterns to store or from given weights.

    The cells are the array `x`, and a probe is their state at tick 0.

    Args:
        patterns: The patterns to store: `Patterns`, or anything that `Patterns.of` accepts. With
            `weights` they are optional, and only tell `recall` which states count as stored.
        rule: The learning rule: `projection` (the default), `ridge`, `hebb` or `storkey`. Hebb's
            rule is the one in the textbook, but it fails on correlated patterns.
        order: The order in which the cells are updated: `sequential`, `random`, or `sync` for all
            at once. With `sync`, the net can end in a cycle.
        weights: A square matrix, or its file, to use instead of a rule. Row i has the weights into
            cell i. It is used as it is. If it is not symmetric, or has a negative number on its
            diagonal, the net can end in a cycle.
        thresholds: With `weights`: one number for all cells, one for each cell, or their file.
            The default is 0.

    Returns:
        The net.

    Raises:
        MpsimError: The patterns or weights are not valid or too large, their sizes do not match,
            the rule or order is unknown, or both a rule and weights are given.
    """
    if weights is not None:
        if rule is not None:
            raise MpsimError(f"give {option('rule')} or {option('weights')}, but not both")
        return _from_weights(weights, thresholds, patterns, order)
    if thresholds is not None:
        raise MpsimError(f"{option('thresholds')} can be given only with {option('weights')}")
    if patterns is None:
        raise MpsimError(f"a Hopfield net needs patterns to store, or {option('weights')}")
    stored, rule = Patterns.of(patterns), "projection" if rule is None else rule
    if rule not in RULES:
        raise unknown("rule for a Hopfield net", rule, RULES)
    rules.check_size(stored)
    circuit = new_memory("hopfield", stored)
    circuit.meta["rule"] = rule
    cells = circuit.add_cell("x", stored.values.shape[1], kind="spin", order=order)
    learned = RULES[rule](stored) * weight_scale(circuit)
    circuit.connect_matrix(cells, cells, np.rint(learned).astype(np.int64))
    circuit.add_output("x")
    return circuit


def weight_unit(circuit: Circuit, size: int) -> int:
    """How many times larger the net's weights are than in books, where Hebb's rule divides by N."""
    rule = circuit.meta.get("rule") if circuit.meta.get("model") == "hopfield" else None
    return size if rule == "hebb" else weight_scale(circuit)


def _from_weights(weights: object, thresholds: object, patterns: object, order: str) -> Circuit:
    matrix, place = _numbers(weights, "weights")
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        hint = "give a row and a column for each cell, and nothing else"
        raise MpsimError(f"the weights are {sized(matrix.shape)}, not a square matrix", place, hint)
    size = matrix.shape[0]
    if patterns is None:
        circuit = Circuit("hopfield")
        circuit.meta["model"] = "hopfield"
    else:
        stored = Patterns.of(patterns)
        if (own := stored.values.shape[1]) != size:
            message = f"the patterns have {counted(own, 'cell')}, and the weights are for {size}"
            raise MpsimError(message, stored.place)
        circuit = new_memory("hopfield", stored)
    given, place = _numbers(0 if thresholds is None else thresholds, "thresholds")
    given = (given.toarray() if hasattr(given, "toarray") else given).ravel()
    if given.size not in (1, size):
        found = f"{counted(given.size, 'threshold')} for {counted(size, 'cell')}"
        raise MpsimError(f"found {found}", place)
    threshold = np.broadcast_to(given, size)
    cells = circuit.add_cell("x", size, kind="spin", order=order, threshold=threshold)
    circuit.connect_matrix(cells, cells, matrix)
    circuit.add_output("x")
    return circuit


def _numbers(given: object, name: str) -> tuple[Any, Place | None]:
    """An array of exact numbers or a sparse matrix, and the file that it came from."""
    place = None
    if isinstance(given, str | os.PathLike):
        with located(place := Place(str(given))):
            given = read_matrix(Path(given))
    with located(place, option(name)):
        return given if hasattr(given, "tocsr") else exact.array(given), place


def reasons_to_cycle(circuit: Circuit) -> list[str]:
    """Warnings about given weights with which the energy can rise."""
    from scipy import sparse

    fibers, size, found = circuit.fibers(), circuit.cell_count, []
    entries = fibers.weight.astype(float), (fibers.target, fibers.source)
    weights = sparse.csr_array(entries, shape=(size, size))
    rows, columns = (weights != weights.T).nonzero()
    if rows.size:
        i, j = rows[0], columns[0]
        there, back = (exact.text(exact.number(w)) for w in (weights[i, j], weights[j, i]))
        pair = f"`x[{j}]` to `x[{i}]` has {there}, and the way back has {back}"
        found.append(f"the weights are not symmetric: {pair}")
    if (negative := np.flatnonzero(weights.diagonal() < 0)).size:
        found.append(f"`x[{negative[0]}]` has a negative weight to itself")
    return [f"{reason}; so the net may go round a cycle and never settle" for reason in found]
