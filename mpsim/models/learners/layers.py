"""A feed-forward net as a circuit: inputs `x`, hidden arrays `h1`, `h2`, ..., and outputs `y`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.formats.datasets.samples import Samples


class Layer(NamedTuple):
    weights: Array  # a row for each cell
    thresholds: Array
    kind: str


def layered_net(
    model: str, layers: Sequence[Layer], samples: Samples, classes: list[Any] | None
) -> Circuit:
    circuit = Circuit(model)
    described = {
        "classes": classes,
        "inputs": samples.input_names,
        "targets": samples.target_names,
        "target_columns": samples.target_columns,
        "ignored_columns": samples.ignored_columns,
        "categories": [word for words in samples.categories for word in words],
        "category_counts": [len(words) for words in samples.categories],
        "shape": samples.shape,
    }
    circuit.meta = {"model": model, "depth": len(layers)}
    circuit.meta |= {key: list(value) for key, value in described.items() if value}
    below = circuit.add_input("x", layers[0].weights.shape[1], real=True)
    for number, (weights, thresholds, kind) in enumerate(layers, 1):
        name = "y" if number == len(layers) else f"h{number}"
        cells = circuit.add_cell(name, len(weights), kind=kind, threshold=thresholds)
        circuit.connect_matrix(below, cells, weights)
        below = cells
    circuit.add_output("y")
    return circuit
