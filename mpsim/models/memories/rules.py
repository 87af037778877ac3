"""What all memories share: the learning rules on whole sets of patterns, and their `meta`."""

import io
from dataclasses import replace
from pathlib import Path

import numpy as np

from mpsim import limits
from mpsim.circuit import exact
from mpsim.circuit.circuit import Circuit, check_circuit
from mpsim.circuit.exact import Array
from mpsim.circuit.names import picture_shape
from mpsim.errors import MpsimError, located
from mpsim.formats.circuits.side_files import npy_bytes
from mpsim.formats.datasets.patterns import Patterns
from mpsim.formats.tables.frames import frame_table
from mpsim.formats.tables.matrices import read_matrix
from mpsim.signals.frames import is_pandas

_MOST_IN_META = 400  # cells of all patterns; more go to a file beside the net
_RIDGE = 10


def check_size(patterns: Patterns) -> None:
    """For a net in which every cell feeds every other."""
    size = patterns.values.shape[1]
    hint = f"each of a pattern's {size:,} cells feeds all others; shrink them, or use `hamming`"
    limits.FIBERS.check(size * (size - 1), patterns.place, hint)


def hebb(patterns: Patterns) -> Array:
    rows = patterns.values.astype(np.float64)
    return without_diagonal(rows.T @ rows)


def projection(patterns: Patterns) -> Array:
    """X^T (X X^T)^+ X, which leaves the span of the patterns as it is."""
    return _through_singular_values(patterns, ridge=0)


def ridge(patterns: Patterns) -> Array:
    """X^T (X X^T + 10 I)^-1 X."""
    return _through_singular_values(patterns, ridge=_RIDGE)


def _through_singular_values(patterns: Patterns, ridge: float) -> Array:
    _, values, axes = np.linalg.svd(patterns.values.astype(np.float64), full_matrices=False)
    kept = values > values[0] * 1e-10
    gains = values[kept] ** 2 / (values[kept] ** 2 + ridge)
    weights = axes[kept].T * gains @ axes[kept]
    return without_diagonal((weights + weights.T) / 2)


def without_diagonal(weights: Array) -> Array:
    np.fill_diagonal(weights, 0)
    return weights


def new_memory(model: str, patterns: Patterns) -> Circuit:
    """An empty circuit that carries all that recall needs."""
    circuit = Circuit(model)
    circuit.meta = {"model": model, "shape": list(patterns.shape)}
    if patterns.labels:
        circuit.meta["labels"] = list(patterns.labels)
    if patterns.titles:
        circuit.meta["titles"] = list(patterns.titles)
    if patterns.values.size <= _MOST_IN_META:
        circuit.meta["patterns"] = patterns.values.tolist()
    else:
        circuit.meta["patterns"] = "patterns.npy"
        circuit.files["patterns.npy"] = npy_bytes(patterns.values)
    return circuit


def stored_patterns(circuit: Circuit, size: int, patterns: object = None) -> Patterns:
    """The given patterns, or else those in `meta`; none for a net written by hand without them."""
    if patterns is not None:
        found = Patterns.of(patterns)
        titles = stored_titles(circuit, size)
        values = found.in_order_of(titles)
        if values.shape[1] != size:
            message = f"the patterns have {values.shape[1]} cells, and the net has {size}"
            raise MpsimError(message, found.place)
        return replace(found, values=values, titles=titles or found.titles)
    given = circuit.meta.get("patterns")
    file = circuit.files.get(given) if isinstance(given, str) else None
    with located(None, "`meta patterns`"):
        if given is None:
            values = np.zeros((0, size), np.int8)
        elif isinstance(file, bytes):
            values = np.load(io.BytesIO(file), allow_pickle=False)
        elif isinstance(given, str) and not isinstance(file, Path):
            raise MpsimError(f"the file `{given}` is not beside the net")
        else:
            values = Patterns.of(read_matrix(file) if file else exact.array(given)).values
        if values.shape[1] != size:
            raise MpsimError(f"its patterns have {values.shape[1]} cells, and the net has {size}")
    labels, shape = circuit.meta.get("labels"), circuit.meta.get("shape")
    has_labels = isinstance(labels, list) and len(labels) == len(values)
    names = list(map(str, labels or ())) if has_labels else None
    return Patterns(values, picture_shape(shape, size), names, titles=stored_titles(circuit, size))


def stored_titles(circuit: Circuit, size: int) -> list[str]:
    """The titles of the table that the memory was trained on."""
    titles = circuit.meta.get("titles")
    return list(map(str, titles)) if isinstance(titles, list) and len(titles) == size else []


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
    """The energy of each state of a Hopfield net or a bistable gradient network.

    The cells of `x` are on the last axis.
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
    array = circuit.directory.signals.owner(circuit.directory.find("x").flat[0])
    if circuit.node(array)["kind"] == "bistable":
        result += np.sum(x**4 / 4 - x**2 / 2, axis=-1)
    return result
