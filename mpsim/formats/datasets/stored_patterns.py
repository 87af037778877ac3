"""The patterns that a memory stores, which its circuit keeps in `meta`."""

import io
from dataclasses import replace
from pathlib import Path

import numpy as np

from mpsim.circuit import exact
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.names import picture_shape
from mpsim.errors import MpsimError, located
from mpsim.formats.circuits.side_files import npy_bytes
from mpsim.formats.datasets.patterns import Patterns
from mpsim.formats.tables.matrices import read_matrix

_MOST_IN_META = 400  # cells in all patterns together; larger sets go to a file next to the net


def new_memory(model: str, patterns: Patterns) -> Circuit:
    """An empty circuit whose `meta` has the patterns, with their shape, labels and titles."""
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
    """The given patterns, or else those in `meta`. A net that was built by hand may have none."""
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
