"""Runs a feed-forward net on samples in the simulator, and answers in the data's own terms."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from mpsim import limits
from mpsim.circuit.cells import Kind
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.circuit.structure import latency
from mpsim.errors import MpsimError, counted, listing
from mpsim.formats.datasets.categories import is_one_hot
from mpsim.formats.datasets.samples import Samples
from mpsim.formats.tables.fields import is_number, number_in
from mpsim.models.learners.net_inputs import meta_list, ports, samples_for
from mpsim.simulation.simulator import Simulator, checked_count


@dataclass(frozen=True)
class Prediction:
    """The last three need targets: `accuracy` and `confusion` classes, and `error` numbers."""

    predictions: list[Any]  # for each sample a class, a number, or a list of numbers
    outputs: Array  # the values of `y`
    accuracy: float | None = None
    confusion: dict[Any, dict[Any, int]] | None = None  # by true class, then by predicted class
    error: float | None = None  # mean squared


def predict(circuit: Circuit, data: object, *, engine: str = "auto") -> Prediction:
    """`data` is `Samples`, `Patterns`, a DataFrame or rows. They go through the net one a tick."""
    x, y = ports(circuit)
    samples = samples_for(circuit, data)
    if samples.inputs.shape[1] != x.size:
        sizes = f"{counted(samples.inputs.shape[1], 'input')}, and the net has {x.size}"
        raise MpsimError(f"a sample has {sizes}", samples.place)
    simulator = Simulator(circuit, engine)
    depth = checked_count(circuit.meta.get("depth") or latency(simulator.netlist), "`meta depth`")
    limits.LAG.check(depth)
    limits.STEPS.check(depth * (simulator.netlist.size + circuit.fiber_count))
    trace = simulator.run({"x": samples.inputs}, len(samples) + depth, "y")
    outputs = trace["y"][depth:].reshape(len(samples), y.size)

    classes = meta_list(circuit, "classes")
    if not classes:
        predictions = (outputs if y.size > 1 else outputs[:, 0]).tolist()
        return Prediction(predictions, outputs, error=_error(outputs, samples))
    if len(classes) != max(y.size, 2):
        message = f"`meta classes` has {len(classes)} entries for {counted(y.size, 'output')}"
        raise MpsimError(message)
    middle = 0.5 if simulator.netlist.kind[y.flat[0]] in (Kind.STEP, Kind.SIGMOID, Kind.RAMP) else 0
    winners = outputs.argmax(axis=1) if y.size > 1 else (outputs[:, 0] >= middle).astype(int)
    labels = [label if isinstance(label, str | int) else float(label) for label in classes]
    predictions = [labels[k] for k in winners.tolist()]
    if samples.targets is None:
        return Prediction(predictions, outputs)
    if samples.targets.shape[1] == 1:
        truths = _as_labels(samples.targets[:, 0].tolist(), labels)
    elif is_one_hot(samples.targets) and samples.targets.shape[1] == len(labels):
        truths = [labels[k] for k in samples.targets.argmax(axis=1).tolist()]
    else:
        message = f"the targets must be one column of classes, or {len(labels)} with one 1 in a row"
        raise MpsimError(message, samples.place)
    if not set(truths) & set(labels):
        message = f"no target is one of the net's classes, which are {listing(labels)}"
        raise MpsimError(message, samples.place)
    pairs = Counter(zip(truths, predictions, strict=True))
    confusion = {t: {p: pairs[t, p] for p in labels} for t in dict.fromkeys([*labels, *truths])}
    accuracy = sum(pairs[label, label] for label in set(labels)) / len(truths)
    return Prediction(predictions, outputs, accuracy, confusion)


def _as_labels(targets: list[Any], labels: list[Any]) -> list[Any]:
    """A table may show the net's class `1` as 1.0, and its `yes` as `Yes`."""

    def key(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        return float(number_in(value)) if is_number(value) else value.casefold()

    known = {key(label): label for label in labels} | {label: label for label in labels}
    return [known.get(target, known.get(key(target), target)) for target in targets]


def _error(outputs: Array, samples: Samples) -> float | None:
    if samples.targets is None:
        return None
    if samples.targets.dtype.kind == "U" or samples.targets.shape != outputs.shape:
        message = f"this net answers with {counted(outputs.shape[1], 'number')}"
        raise MpsimError(message, samples.place)
    return float(np.mean((outputs - samples.targets) ** 2))
