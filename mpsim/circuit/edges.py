"""How a circuit's graph holds its fibers and arrays.

Between two single signals each fiber is an edge with plain numbers: `weight`, `delay`, `veto` and
`origin`. Where an end is an array, the fibers share one edge, and the vetoes another. Such an edge
adds `sources` and `targets`, the positions within its two nodes, and its `weight`, `delay` and
`origin` are arrays.

A user may change the graph, so all that is read back from it is checked.
"""

import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from mpsim.circuit import exact, fibers
from mpsim.circuit.cells import Node, cell_node
from mpsim.circuit.editable import EditableArray, editable
from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import NO_ORIGIN, FiberList, Fibers
from mpsim.circuit.kinds import CELL_KINDS, SETTINGS
from mpsim.circuit.names import Names, Shape, flat_names
from mpsim.errors import MpsimError, located

if TYPE_CHECKING:
    import networkx as nx


def add(graph: "nx.MultiDiGraph", names: Names, new: Fibers) -> None:
    nodes = list(names)
    is_array = np.array([bool(shape) for _, shape in names.entries.values()])
    source, target = names.owners(new.source), names.owners(new.target)
    lone = ~is_array[source] & ~is_array[target]
    for start, end, weight, delay, veto, origin in new.take(lone).rows():
        ends = names.owner(start), names.owner(end)
        graph.add_edge(*ends, weight=weight, delay=delay, veto=veto, origin=origin)

    shared = np.flatnonzero(~lone)
    for group in fibers.groups(((source * len(nodes) + target) * 2 + new.veto)[shared]):
        which = shared[group]
        ends = nodes[source[which[0]]], nodes[target[which[0]]]
        _merge(graph, names, ends, new.take(which))


def _merge(graph: "nx.MultiDiGraph", names: Names, ends: tuple[str, str], new: Fibers) -> None:
    veto = bool(new.veto[0])
    earlier = graph.get_edge_data(*ends, default={})
    key = next((k for k, e in earlier.items() if "sources" in e and e["veto"] == veto), None)
    if key is not None:
        new = fibers.concatenate([_bundle(names, *ends, earlier[key]), new])
    graph.add_edge(
        *ends,
        key,
        sources=(new.source - names.entries[ends[0]][0]).view(EditableArray),
        targets=(new.target - names.entries[ends[1]][0]).view(EditableArray),
        weight=editable(new.weight),
        delay=new.delay.view(EditableArray),
        veto=veto,
        origin=new.origin,
    )


def _bundle(names: Names, source: str, target: str, edge: dict[str, Any]) -> Fibers:
    (start, start_shape), (end, end_shape) = names.entries[source], names.entries[target]
    sources = start + positions(edge, "sources", math.prod(start_shape))
    targets = end + positions(edge, "targets", math.prod(end_shape))
    weight, delay, veto = edge.get("weight", 1), edge.get("delay", 1), edge.get("veto", False)
    return fibers.bundle(sources, targets, weight, delay, veto, edge.get("origin", NO_ORIGIN))


def positions(edge: Mapping[str, Any], key: str, size: int) -> Array:
    """An edge's `sources` or `targets`, within a node of `size` signals."""
    found = np.asarray(edge.get(key))
    if found.size and (found.dtype.kind not in "iu" or found.min() < 0 or found.max() >= size):
        raise MpsimError(f"`{key}` must hold whole numbers from 0 to {size - 1}")
    return found.astype(np.int32, copy=False)


def read(graph: "nx.MultiDiGraph", names: Names) -> Fibers:
    found = FiberList()
    for source, target, edge in graph.edges(data=True):
        (start, start_shape), (end, end_shape) = names.entries[source], names.entries[target]
        with located(None, f"edge `{source}` -> `{target}`"):
            if "sources" in edge:
                found.add(_bundle(names, source, target, edge))
            elif math.prod(start_shape + end_shape) > 1:
                raise MpsimError("an edge at an array needs `sources` and `targets`")
            else:
                weight = exact.number(edge.get("weight", 1))
                delay = fibers.checked_delay(edge.get("delay", 1))
                origin = edge.get("origin", NO_ORIGIN)
                found.add_one(start, end, weight, delay, edge.get("veto", False), origin)
    return found.collect()


def for_graph(node: Node) -> Node:
    """The node with arrays of its own, since the parts made from one definition share theirs."""
    arrays = (key for key in SETTINGS if isinstance(node.get(key), np.ndarray))
    return node | {key: editable(node[key]) for key in arrays}


def read_node(node: Node, shape: Shape, is_cell: bool) -> Node:
    """The attributes of a node that was declared with this shape, as a cell or as an input."""
    kind = node.get("kind", "step")
    if tuple(node.get("shape", ())) != shape or is_cell == (kind == "input"):
        hint = "mpsim.from_graph makes a circuit of the changed graph"
        raise MpsimError("its shape, or whether it is an input, was changed", hint=hint)
    if not is_cell:
        return node
    # The kind may have been changed, which leaves the settings of the old kind behind.
    known = CELL_KINDS[kind].all_settings if kind in CELL_KINDS else ()
    settings = {key: node[key] for key in known if key in node}
    # An element of a flattened array has an order, but no shape.
    checked_as = (1,) if "array" in node and not shape else shape
    checked = cell_node(kind, checked_as, node.get("order", "sync"), settings)
    if not shape:
        checked.pop("shape", None)
    return checked | {k: v for k, v in node.items() if k not in (*SETTINGS, "order")}


def elements(name: str, node: Node) -> Iterator[tuple[str, Node]]:
    """A node for each signal of `node`. Those of an array remember it as their `array`."""
    if "shape" not in node:
        yield name, node
        return
    common = {key: value for key, value in node.items() if key != "shape"} | {"array": name}
    varying = {
        key: exact.unpack(node[key]) for key in SETTINGS if isinstance(node.get(key), np.ndarray)
    }
    for i, flat in enumerate(flat_names(name, node["shape"])):
        yield flat, common | {key: values[i] for key, values in varying.items()}
