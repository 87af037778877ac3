"""Runs a feed-forward net on samples, and scores its answers."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mpsim import limits
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.circuit.structure import latency
from mpsim.errors import MpsimError, counted, listing, percent
from mpsim.formats.datasets.categories import is_one_hot
from mpsim.formats.datasets.samples import Samples
from mpsim.formats.tables.fields import is_number, number_in
from mpsim.formats.traces.text import csv_fields
from mpsim.models.learners.net_inputs import meta_list, ports, samples_for
from mpsim.simulation.simulator import Simulator, checked_count


@dataclass(frozen=True)
class Prediction:
    """A net's answers for some samples, and its score if the samples have targets.

    Attributes:
        predictions: For each sample, a class, a number, or a list of numbers.
        outputs: The values of the output cells `y`, with a row for each sample.
        accuracy: The fraction of the samples that got the right class, or None.
        confusion: `confusion[a][b]` counts the samples of class `a` that were predicted as `b`.
            It is None unless the targets are classes.
        error: The mean squared error if the targets are numbers, or None.
        titles: The names of the target columns that the net was trained on.
        skipped: The number of rows that were left out because of a missing value.
    """

    predictions: list[Any]
    outputs: Array
    accuracy: float | None = None
    confusion: dict[Any, dict[Any, int]] | None = None
    error: float | None = None
    titles: Sequence[str] = ()
    skipped: int = 0

    @property
    def score(self) -> str | None:
        """The accuracy or the mean squared error in words, or None if there are no targets."""
        count = len(self.predictions)
        if self.accuracy is not None:
            right = round(self.accuracy * count)
            return f"accuracy {percent(right, count, 1)} ({right:,} of {count:,})"
        if self.error is not None:
            return f"mean squared error {self.error:.4g} on {counted(count, 'sample')}"
        return None

    @property
    def rows(self) -> list[list[Any]]:
        """The predictions as a table, with a list for each sample even if it has one value."""
        return [answer if isinstance(answer, list) else [answer] for answer in self.predictions]

    def to_json(self) -> str:
        """Returns the JSON text that `mpsim predict --format json` prints."""
        scores = {"accuracy": self.accuracy, "confusion": self.confusion, "error": self.error}
        fields = {"predictions": self.predictions, "outputs": self.outputs.tolist(), **scores}
        return json.dumps({key: value for key, value in fields.items() if value is not None})

    def to_csv(self) -> str:
        """Returns the table that `mpsim predict --format csv` prints."""
        titles, rows = list(self.titles), self.rows
        if len(titles) != len(rows[0]):
            # A net that was trained on several one-hot columns answers with a single class.
            titles = ["class"] if titles else [f"y[{k}]" for k in range(len(rows[0]))]
        return csv_fields([titles, *rows])


def predict(
    circuit: Circuit, data: object, *, engine: str = "auto", skip_incomplete: bool = False
) -> Prediction:
    """Runs a feed-forward net on each sample, and scores it if the samples have targets.

    Columns are found by title if both the data and the net have titles, and else by position.

    Args:
        circuit: A net with inputs `x` and outputs `y`.
        data: A file, a folder of pictures, `Samples`, `Patterns`, a DataFrame, or rows of inputs.
        engine: The name of the simulation engine.
        skip_incomplete: Leave out the rows of a file or a DataFrame that have a missing value.

    Returns:
        The answers, in the labels and units of the training data.

    Raises:
        MpsimError: The circuit is not a feed-forward net, or the data does not fit it.
    """
    ports(circuit)
    samples = samples_for(circuit, data, skip_incomplete)
    titles = circuit.meta.get("targets")
    found = _prediction(circuit, samples, engine)
    return replace(
        found, titles=titles if isinstance(titles, list) else (), skipped=samples.skipped
    )


def _prediction(circuit: Circuit, samples: Samples, engine: str) -> Prediction:
    x, y = ports(circuit)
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
    middle = 0.5 if simulator.netlist.kind_of(y.flat[0]).values.lowest == 0 else 0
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
    """Matches targets to the net's classes: a table may write `1` as 1.0, or `yes` as `Yes`."""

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
        message = f"the targets must be {counted(outputs.shape[1], 'number')} for each sample"
        raise MpsimError(message, samples.place)
    return float(np.mean((outputs - samples.targets) ** 2))
