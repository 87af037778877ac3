"""The learning rules that compute a memory's weights from all patterns at once, and its energy."""

import numpy as np

from mpsim import limits
from mpsim.circuit.circuit import Circuit, check_circuit
from mpsim.circuit.exact import Array
from mpsim.circuit.kinds import BISTABLE
from mpsim.circuit.netlist import lower
from mpsim.formats.datasets.patterns import Patterns
from mpsim.formats.datasets.stored_patterns import stored_titles
from mpsim.formats.tables.frames import frame_table
from mpsim.signals.frames import is_pandas
from mpsim.support.blas import one_blas_thread

_RIDGE = 10


def check_size(patterns: Patterns) -> None:
    """Refuses patterns that are too large for a net in which all cells are connected."""
    size = patterns.values.shape[1]
    hint = f"all {size:,} cells are connected to each other; use smaller patterns, or `hamming`"
    limits.FIBERS.check(size * (size - 1), patterns.place, hint)


def hebb(patterns: Patterns) -> Array:
    rows = patterns.values.astype(np.float64)
    return without_diagonal(rows.T @ rows)


@one_blas_thread()
def storkey(patterns: Patterns) -> Array:
    """Like Hebb's rule, but each pattern first takes away what the earlier ones add to its sums."""
    size = patterns.values.shape[1]
    weights = np.zeros((size, size))
    for x in patterns.values.astype(np.float64):
        # The rule's h[i][j] leaves cell j out of the sum of cell i, which gives the last term.
        half = np.outer(x, x / 2 - weights @ x) + weights
        weights = without_diagonal(weights + (half + half.T) / size)
    return weights


def projection(patterns: Patterns) -> Array:
    """X^T (X X^T)^+ X: the projection onto the space that the patterns span."""
    return _through_singular_values(patterns, ridge=0)


def ridge(patterns: Patterns) -> Array:
    """X^T (X X^T + 10 I)^-1 X."""
    return _through_singular_values(patterns, ridge=_RIDGE)


@one_blas_thread()
def _through_singular_values(patterns: Patterns, ridge: float) -> Array:
    _, values, axes = np.linalg.svd(patterns.values.astype(np.float64), full_matrices=False)
    kept = values > values[0] * 1e-10
    gains = values[kept] ** 2 / (values[kept] ** 2 + ridge)
    weights = axes[kept].T * gains @ axes[kept]
    return without_diagonal((weights + weights.T) / 2)


def without_diagonal(weights: Array) -> Array:
    np.fill_diagonal(weights, 0)
    return weights


def coupling(circuit: Circuit, source: str = "x", target: str = "x") -> Array:
    """The weights from one array to another, with a row for each target."""
    check_circuit(circuit)
    fibers = circuit.fibers()
    columns, rows = np.full((2, circuit.directory.signals.count), -1)
    sources, targets = (circuit.directory.find(name).ravel() for name in (source, target))
    columns[sources], rows[targets] = np.arange(sources.size), np.arange(targets.size)
    some = fibers.take((columns[fibers.source] >= 0) & (rows[fibers.target] >= 0) & ~fibers.veto)
    entries = rows[some.target] * sources.size + columns[some.source]
    weights = np.bincount(entries, some.weight.astype(float), targets.size * sources.size)
    return weights.reshape(targets.size, -1)


def energy(circuit: Circuit, states: object) -> Array:
    """Computes the energy of states of a Hopfield net or a bistable gradient network.

    Args:
        circuit: The net. Its weights and thresholds are used as they are, including any scale
            factor.
        states: One state, or an array or DataFrame of states. The last axis holds the cells of `x`.

    Returns:
        The energy of each state.

    Raises:
        MpsimError: The circuit has no array `x`, or a DataFrame lacks one of the net's columns.
    """
    x = np.asarray(states, np.float64)
    if is_pandas(states):
        titles = [title.casefold() for title in frame_table(states).header or ()]
        x = (
            Patterns(np.atleast_2d(x), (), titles=titles)
            .in_order_of(stored_titles(circuit, x.shape[-1]))
            .reshape(x.shape)
        )
    result = -np.sum(x @ coupling(circuit) * x, axis=-1) / 2
    netlist, cells = lower(circuit), circuit.directory.find("x").ravel()
    result += x @ netlist.threshold[cells].astype(np.float64)
    if netlist.kind_of(cells[0]) is BISTABLE:
        result += np.sum(x**4 / 4 - x**2 / 2, axis=-1)
    return result
