"""Runs a feed-forward net on samples in the simulator, and answers in the data's own terms."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from mpsim import limits
from mpsim.circuit.cells import Kind, sized
from mpsim.circuit.circuit import Circuit, check_circuit
from mpsim.circuit.exact import Array
from mpsim.circuit.structure import latency
from mpsim.engines.simulator import Simulator, checked_count
from mpsim.errors import MpsimError, counted, listing
from mpsim.files import PathLike
from mpsim.formats.patterns import Patterns, holds_pictures, read_patterns
from mpsim.formats.samples import Samples, Sheet
from mpsim.formats.table_fields import is_number


@dataclass(frozen=True)
class Prediction:
    """The last three need targets: `accuracy` and `confusion` classes, and `error` numbers."""

    predictions: list[Any]  # for each sample a class, a number, or a list of numbers
    outputs: Array  # the values of `y`
    accuracy: float | None = None
    confusion: dict[Any, dict[Any, int]] | None = None  # by true class, then by predicted class
    error: float | None = None  # mean squared


def _ports(circuit: Circuit) -> tuple[Array, Array]:
    check_circuit(circuit)
    x, y = circuit.directory.get("x"), circuit.directory.get("y")
    if x is None or y is None or "x" not in {name.partition("[")[0] for name in circuit.inputs}:
        hint = "that has inputs `x` and outputs `y`; a memory takes `recall`"
        raise MpsimError(f"`{circuit.name}` is not a feed-forward net", hint=hint)
    return x, y


def _meta_list(circuit: Circuit, key: str) -> list[Any]:
    value = circuit.meta.get(key, [])
    if not isinstance(value, list) or any(isinstance(item, list) for item in value):
        raise MpsimError(f"`meta {key}` must be a list of text or numbers")
    return value


def read_for(circuit: Circuit, path: PathLike) -> Samples:
    """A table for this net, with or without targets. Titles count where both sides have them."""
    count, outputs = (port.size for port in _ports(circuit))
    if holds_pictures(Path(path)):
        return _pictures_for(circuit, read_patterns(path))
    inputs, targets = (list(map(str, _meta_list(circuit, key))) for key in ("inputs", "targets"))
    sheet = Sheet(path, [name for name in inputs if not is_number(name)])
    titles = {title.casefold() for title in sheet.header or ()}
    known = {name.casefold() for name in inputs}
    if titles and known and len(known) == len(inputs):
        given = targets if titles >= {name.casefold() for name in targets} else []
        return sheet.samples(list(map(sheet.find, inputs)), list(map(sheet.find, given)))

    columns = sheet.columns
    if len(columns) == count:
        return sheet.samples(columns, [])
    usual = range(count, count + (1 if "classes" in circuit.meta else outputs))
    positions = _meta_list(circuit, "target_columns") or list(usual)
    ignored = _meta_list(circuit, "ignored_columns")
    if ignored and len(columns) != count + len(positions) + len(ignored):
        message = "without titles, it is unclear which of these columns are the net's inputs"
        hint = "give the inputs alone, or all the columns of training"
        raise MpsimError(message, sheet.place, hint)
    columns = [k for position, k in enumerate(columns) if position not in ignored]
    if len(columns) != count + len(positions) or not set(positions) <= set(range(len(columns))):
        found = counted(len(columns), "column")
        message = f"this table has {found}, and the net has {counted(count, 'input')}"
        hint = f"with targets it would have {count + len(positions)}"
        raise MpsimError(message, sheet.place, hint)
    chosen = [columns[k] for k in positions]
    return sheet.samples([k for k in columns if k not in chosen], chosen)


def _pictures_for(circuit: Circuit, patterns: Patterns) -> Samples:
    """A label counts as a target only if the net knows it; a file's name may be anything."""
    if tuple(_meta_list(circuit, "shape")) != patterns.shape:
        message = f"this net was not trained on pictures of {sized(patterns.shape)}"
        raise MpsimError(message, patterns.place)
    are_classes = set(patterns.labels or ()) <= set(_meta_list(circuit, "classes"))
    return Samples.of_pictures(patterns if are_classes else replace(patterns, labels=None))


def predict(circuit: Circuit, data: object, *, engine: str = "auto") -> Prediction:
    """`data` is `Samples`, `Patterns`, or rows of inputs. They go through the net one a tick."""
    x, y = _ports(circuit)
    data = _pictures_for(circuit, data) if isinstance(data, Patterns) else data
    samples = data if isinstance(data, Samples) else Samples.of(data)
    if samples.inputs.shape[1] != x.size:
        sizes = f"{counted(samples.inputs.shape[1], 'input')}, and the net has {x.size}"
        raise MpsimError(f"a sample has {sizes}", samples.place)
    simulator = Simulator(circuit, engine)
    depth = checked_count(circuit.meta.get("depth") or latency(simulator.netlist), "`meta depth`")
    limits.LAG.check(depth)
    limits.STEPS.check(depth * (simulator.netlist.size + circuit.fiber_count))
    trace = simulator.run({"x": samples.inputs}, len(samples) + depth, "y")
    outputs = trace["y"][depth:].reshape(len(samples), y.size)

    classes = _meta_list(circuit, "classes")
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
    truths = _as_labels(samples.targets[:, 0].tolist(), labels)
    if not set(truths) & set(labels):
        message = f"no target is one of the net's classes, which are {listing(labels)}"
        raise MpsimError(message, samples.place)
    pairs = Counter(zip(truths, predictions, strict=True))
    confusion = {t: {p: pairs[t, p] for p in labels} for t in dict.fromkeys([*labels, *truths])}
    accuracy = sum(pairs[label, label] for label in labels) / len(truths)
    return Prediction(predictions, outputs, accuracy, confusion)


def _as_labels(targets: list[Any], labels: list[Any]) -> list[Any]:
    """A table may show as the number 1.0 what the net knows as 1 or as the text `1`."""

    def key(value: Any) -> Any:
        is_decimal = isinstance(value, str) and value.replace(".", "", 1).isdecimal()
        return float(value) if is_decimal else value

    known = {key(label): label for label in labels} | {label: label for label in labels}
    return [known.get(target, known.get(key(target), target)) for target in targets]


def _error(outputs: Array, samples: Samples) -> float | None:
    if samples.targets is None:
        return None
    if samples.targets.dtype.kind == "U" or samples.targets.shape != outputs.shape:
        message = f"this net answers with {counted(outputs.shape[1], 'number')}"
        raise MpsimError(message, samples.place)
    return float(np.mean((outputs - samples.targets) ** 2))
