"""Reads a RISP network as a circuit of `integrate` cells."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from mpsim import limits
from mpsim.circuit import fibers
from mpsim.circuit.cells import cell_node, flag
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Number, whole
from mpsim.circuit.fibers import NO_ORIGIN
from mpsim.circuit.graphs import meta_value
from mpsim.errors import MpsimError, did_you_mean, located
from mpsim.formats.circuits.node_link import parse_json
from mpsim.formats.reading import InputFile

_LEAK_MODES = ("none", "all", "configurable")
_UNSUPPORTED = {
    "noisy_stddev": "noisy synapses",
    "stds": "noisy synapses",
    "inputs_from_weights": "inputs whose value chooses a weight",
    "fire_like_ravens": "neurons that fire one step late",
}
_PARAMETERS = (
    *_UNSUPPORTED,
    *("discrete", "leak_mode", "min_potential", "threshold_inclusive"),
    *("spike_value_factor", "weights", "max_weight"),
    # The others do not change the spikes.
    *("min_weight", "min_threshold", "max_threshold", "max_delay"),
    *("run_time_inclusive", "noisy_seed", "log"),
)
_NOUNS = {dict: "an object", list: "a list", str: "text", int | Fraction: "a number"}
_META = {"lag": int | Fraction, "original_names": list, "start_input": str}


def read_risp(file: InputFile) -> Circuit:
    data = parse_json(file.text(), str(file.path))
    nodes, edges = _get(data, "Nodes", list), _get(data, "Edges", list)
    limits.FLAT_GRAPH.check(len(nodes) + len(edges))
    processor = _Processor(_get(data, "Associated_Data", dict))
    properties = _get(data, "Properties", dict)
    neurons = dict(sorted(_neurons(nodes, properties, processor).items()))
    inputs, outputs = (_listed(data, key, neurons) for key in ("Inputs", "Outputs"))

    circuit, found = Circuit(file.name), fibers.FiberList()
    sources = {number: int(circuit.add_input(f"in{number}")) for number in inputs}
    cells = {number: circuit.add_node(f"n{number}", node) for number, node in neurons.items()}
    for number, source in sources.items():
        found.add_one(source, cells[number], processor.input_weight, 1, False, NO_ORIGIN)
    for source, target, weight, delay in _synapses(edges, properties, processor, neurons):
        found.add_one(cells[source], cells[target], weight, delay, False, NO_ORIGIN)
    circuit.add_fibers(found.collect())
    for number in outputs:
        circuit.add_output(f"n{number}")
    if "mpsim" in data["Associated_Data"]:
        circuit.meta = _meta(_get(data["Associated_Data"], "mpsim", dict))
    return circuit


def _meta(written: dict[str, Any]) -> dict[str, Any]:
    """What mpsim's writer has left for `verify`."""
    meta = {key: _get(written, key, type_) for key, type_ in _META.items() if key in written}
    for pair in meta.get("original_names", ()):
        if not isinstance(pair, list) or list(map(type, pair)) != [str, str]:
            raise MpsimError("`original_names` must be a list of pairs of names")
    return {key: meta_value(value) for key, value in meta.items()}


class _Processor:
    """What `proc_params` says about all neurons and synapses."""

    def __init__(self, associated: dict[str, Any]) -> None:
        other = associated.get("other")
        if isinstance(other, dict) and (name := other.get("proc_name", "risp")) != "risp":
            raise MpsimError(f"this network is for the processor {name!r}, and not for RISP")
        given = _get(associated, "proc_params", dict)
        for key, value in given.items():
            if key not in _PARAMETERS:
                hint = did_you_mean(key, _PARAMETERS)
                raise MpsimError(f"the RISP parameter `{key}` is not supported", hint=hint)
            if key in _UNSUPPORTED and (any(value) if isinstance(value, list) else value):
                message = f"`{key}` is not supported: mpsim cannot run {_UNSUPPORTED[key]}"
                raise MpsimError(message)
        self.floor = _number(given, "min_potential")
        if self.floor > 0:
            raise MpsimError("`min_potential` must be at most 0")
        self.is_strict = not flag({"threshold_inclusive": True} | given, "threshold_inclusive")
        self.leak_mode = given.get("leak_mode", "none")
        if self.leak_mode not in _LEAK_MODES:
            message = f"`leak_mode` is `none`, `all` or `configurable`, not {self.leak_mode!r}"
            raise MpsimError(message)
        self.weights = _numbers(given, "weights") if "weights" in given else []
        has_default = "max_weight" in given and "spike_value_factor" not in given
        factor = _number(given, "max_weight" if has_default else "spike_value_factor")
        self.input_weight = math.floor(factor) if flag(given, "discrete") else factor

    def weight(self, value: Number) -> Number:
        if not self.weights:
            return value
        if not 0 <= (index := whole(value, "with `weights`, a weight")) < len(self.weights):
            last = len(self.weights) - 1
            raise MpsimError(
                f"its weight is an index into `weights`, from 0 to {last}, not {index}"
            )
        return self.weights[index]


def _neurons(nodes: list[Any], properties: dict[str, Any], processor: _Processor) -> dict[int, Any]:
    has_leak = processor.leak_mode == "configurable"
    columns = _columns(properties, "node_properties", ["Threshold", *["Leak"] * has_leak])
    neurons = {}
    for position, node in enumerate(nodes):
        with located(None, f"entry {position} of `Nodes`"):
            number = _id(node, "id")
            if number in neurons:
                raise MpsimError(f"there are two neurons with the id {number}")
            threshold, *leak = _values(node, columns)
            settings = {
                "threshold": threshold,
                "leak": int(any(leak) or processor.leak_mode == "all"),
                "floor": processor.floor,
                "prompted": True,
                "strict": processor.is_strict,
            }
            neurons[number] = cell_node("integrate", (), "sync", settings)
            if isinstance(name := node.get("name"), str) and name and name.isprintable():
                neurons[number]["note"] = name
    return neurons


def _synapses(
    edges: list[Any], properties: dict[str, Any], processor: _Processor, neurons: dict[int, Any]
) -> Iterator[tuple[int, int, Number, int]]:
    columns = _columns(properties, "edge_properties", ["Weight", "Delay"])
    seen = set()
    for position, edge in enumerate(edges):
        with located(None, f"entry {position} of `Edges`"):
            source, target = (_known(_id(edge, key), neurons) for key in ("from", "to"))
            if (source, target) in seen:
                raise MpsimError(f"RISP allows only one synapse from {source} to {target}")
            seen.add((source, target))
            weight, delay = _values(edge, columns)
            yield source, target, processor.weight(weight), fibers.checked_delay(delay)


def _columns(properties: dict[str, Any], key: str, names: list[str]) -> dict[str, int]:
    """Where each of the named properties stands in `values`."""
    listed, columns = _get(properties, key, list), {}
    for name in names:
        found = next((p for p in listed if isinstance(p, dict) and p.get("name") == name), None)
        if found is None:
            raise MpsimError(f"`{key}` has no property `{name}`")
        with located(None, f"the property `{name}`"):
            columns[name] = _id(found, "index")
    return columns


def _values(item: dict[str, Any], columns: dict[str, int]) -> list[Number]:
    values = _numbers(item, "values")
    for name, index in columns.items():
        if index >= len(values):
            raise MpsimError(f"`values` has no entry {index}, which is the `{name}`")
    return [values[index] for index in columns.values()]


def _listed(data: dict[str, Any], key: str, neurons: dict[int, Any]) -> list[int]:
    numbers = _numbers(data, key)
    with located(None, f"`{key}`"):
        if len(set(numbers)) < len(numbers):
            raise MpsimError("a neuron is listed twice")
        return [_known(whole(number, "an id"), neurons) for number in numbers]


def _known(number: int, neurons: dict[int, Any]) -> int:
    if number not in neurons:
        raise MpsimError(f"there is no neuron {number}")
    return number


def _get(item: Any, key: str, type_: Any) -> Any:
    if not isinstance(item, dict) or key not in item:
        raise MpsimError(f"`{key}` is missing")
    if not isinstance(item[key], type_):
        raise MpsimError(f"`{key}` must be {_NOUNS[type_]}")
    return item[key]


def _number(item: Any, key: str) -> Number:
    return _get(item, key, int | Fraction) + 0  # `true` counts as 1


def _numbers(item: Any, key: str) -> list[Number]:
    if not all(isinstance(value, int | Fraction) for value in _get(item, key, list)):
        raise MpsimError(f"`{key}` must be a list of numbers")
    return [value + 0 for value in item[key]]


def _id(item: Any, key: str) -> int:
    if (number := whole(_number(item, key), f"`{key}`")) < 0:
        raise MpsimError(f"`{key}` must be at least 0, not {number}")
    return number
