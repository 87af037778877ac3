"""A circuit from a networkx graph: a circuit's own, a flat one, or one made by hand."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np

from mpsim.circuit import exact, fibers
from mpsim.circuit.cells import Node, as_shape, cell_node, flag, input_node
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.edges import positions
from mpsim.circuit.fibers import NO_ORIGIN, FiberList
from mpsim.circuit.kinds import CELL_KINDS, SETTINGS
from mpsim.circuit.names import Shape, check_name, flat_names, full_shape, readings
from mpsim.errors import MpsimError, did_you_mean, located
from mpsim.support.unicode import composed

if TYPE_CHECKING:
    import networkx as nx

_NODE_KEYS = ("kind", "real", "order", "array", "shape")
_EDGE_KEYS = ("weight", "delay", "veto", "sources", "targets")


def from_graph(graph: "nx.DiGraph") -> Circuit:
    """Makes a circuit from a networkx graph.

    Args:
        graph: a directed graph. Its nodes and edges have the same attributes as in the JSON
            form, such as `threshold` and `weight`. A missing attribute gets its default.

    Returns:
        The new circuit.

    Raises:
        MpsimError: if the graph is not directed, or an attribute is misspelled or has a wrong
            value. The message names the node or edge.
    """
    if not graph.is_directed():
        raise MpsimError("a circuit's graph is directed")
    return assemble(graph.graph, graph.nodes(data=True), graph.edges(data=True))


def assemble(
    header: Mapping[str, Any],
    nodes: Iterable[tuple[object, Node]],
    edges: Iterable[tuple[object, object, Mapping[str, Any]]],
) -> Circuit:
    circuit = Circuit(header.get("name") or "circuit")
    for key, value in _mapping(header, "meta").items():
        check_name(key)
        circuit.meta[composed(key)] = meta_value(value)
    for name, members in _arrays(nodes):
        with located(None, f"node `{name}`"):
            circuit.add_node(name, _node(name, members))
    found = FiberList()
    for source, target, edge in edges:
        with located(None, f"edge `{source}` -> `{target}`"):
            _add_edge(found, circuit, str(source), str(target), edge)
    circuit.add_fibers(found.collect())
    for name, shape, shown in _outputs(_mapping(header, "outputs")):
        with located(None, f"output `{name}`"):
            signals = [circuit.directory.find(str(signal)) for signal in shown]
            if shape and any(signal.ndim for signal in signals):
                raise MpsimError("an element shows one signal, not an array")
            circuit.add_output(name, np.reshape(signals, shape or signals[0].shape))
    return circuit


def meta_value(value: object) -> Any:
    if isinstance(value, str):
        return composed(value)
    if isinstance(value, list | tuple | range | np.ndarray):
        return [meta_value(item) for item in value]
    if isinstance(value, int | float | Fraction | np.number):
        return exact.number(value)
    raise MpsimError("`meta` holds text, numbers and lists")


def _mapping(header: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    found = header.get(key, {})
    if not isinstance(found, Mapping):
        raise MpsimError(f"`{key}` must map names to values")
    return found


def _arrays(nodes: Iterable[tuple[object, Node]]) -> Iterator[tuple[str, dict[Shape, Node]]]:
    """Gathers the nodes that name the same `array`, by their index in it."""
    found: dict[str, dict[Shape, Node]] = {}
    for key, node in nodes:
        name, array = composed(str(key)), composed(str(node.get("array", key)))
        index = () if array == name else dict(readings(name)).get(array)
        if index is None:
            raise MpsimError(f"node `{name}` is no element of its array `{array}`")
        if index in found.setdefault(array, {}):
            raise MpsimError(f"there are two nodes named `{name}`")
        found[array][index] = node
    return iter(found.items())


def _node(name: str, members: dict[Shape, Node]) -> Node:
    shape = full_shape(members, max(members), len(members))
    if shape is None:
        raise MpsimError("some elements of this array are missing")
    checked = [_checked(members[index], bool(shape)) for index in sorted(members)]
    first = checked[0]
    if not shape:
        return first
    flags = [key for key, setting in SETTINGS.items() if setting.is_flag]
    signals = [key for key in SETTINGS if any(isinstance(node.get(key), str) for node in checked)]
    shared = ("kind", "real", "order", "shape", *flags, *signals)
    for key in (*shared, *SETTINGS):
        if len({node.get(key) if key in shared else key in node for node in checked}) > 1:
            raise MpsimError(f"the elements of an array must agree in `{key}`")
    if first["kind"] == "input":
        return input_node(shape, "real" in first)
    settings = {
        key: first[key] if key in shared else [node[key] for node in checked]
        for key in SETTINGS
        if key in first
    }
    return cell_node(first["kind"], shape, first.get("order", "sync"), settings)


def _checked(node: Node, is_element: bool) -> Node:
    # Another tool's `result` on a `step` cell is no misspelling of `reset`, which it cannot have.
    kind = CELL_KINDS.get(str(node.get("kind", "step")))
    others = {key: value for key, value in node.items() if key not in SETTINGS}
    absent = [key for key in (kind.all_settings if kind else ()) if key not in node]
    _refuse_misspelt(others, (*_NODE_KEYS, *absent))
    shape = (1,) if is_element else as_shape(node.get("shape", ()))
    if node.get("kind") == "input":
        return input_node(shape, flag(node, "real"))
    settings = {key: node[key] for key in SETTINGS if key in node}
    return cell_node(str(node.get("kind", "step")), shape, str(node.get("order", "sync")), settings)


def _add_edge(
    found: FiberList, circuit: Circuit, source: str, target: str, edge: Mapping[str, Any]
) -> None:
    _refuse_misspelt(edge, _EDGE_KEYS)
    start, end = circuit.directory.find(source), circuit.directory.find(target)
    veto, delay = flag(edge, "veto"), edge.get("delay", 1)
    weight = 1 if veto else edge.get("weight", 1)
    if isinstance(edge.get("sources"), np.ndarray):
        sources = start.ravel()[positions(edge, "sources", start.size)]
        targets = end.ravel()[positions(edge, "targets", end.size)]
        found.add(fibers.bundle(sources, targets, weight, delay, veto))
    elif start.ndim or end.ndim:
        raise MpsimError("an edge joins two single signals, not arrays")
    else:
        weight, delay = exact.number(weight), fibers.checked_delay(delay)
        found.add_one(int(start), int(end), weight, delay, veto, NO_ORIGIN)


def _refuse_misspelt(attributes: Mapping[str, Any], known: tuple[str, ...]) -> None:
    """Unknown keys are ignored, as other tools add their own. A typing error is refused."""
    absent = [key for key in known if key not in attributes]
    for key in attributes.keys() - {*known, "id", "source", "target", "key", "origin"}:
        text = str(key)
        near = [k for k in absent if abs(len(k) - len(text)) < 2 and k[0] == text[:1].lower()]
        if hint := did_you_mean(text, near):
            raise MpsimError(f"unknown attribute `{key}`", hint=hint)


def _outputs(outputs: Mapping[str, Any]) -> Iterator[tuple[str, Shape, list[object]]]:
    """Groups outputs such as `y[0]` and `y[1]` into arrays, where they fill one."""

    def reading(name: str) -> tuple[str, Shape]:
        check_name(name)
        return [(name, ()), *readings(name)][-1]

    runs = [(array, list(run)) for array, run in groupby(outputs, lambda name: reading(name)[0])]
    for array, names in runs:
        indices = {reading(name)[1] for name in names}
        shape = full_shape(indices, max(indices), len(names))
        if shape and array not in outputs:  # a tool may have sorted the keys
            yield array, shape, [outputs[name] for name in flat_names(array, shape)]
        else:
            yield from ((name, (), [outputs[name]]) for name in names)
