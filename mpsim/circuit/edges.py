"""How a circuit's graph holds its fibers and arrays.

Between two single signals each fiber is an edge with plain numbers: `weight`, `delay`, `veto` and
`origin`. Where an end is an array, the fibers share one edge, and the vetoes another. Such an edge
adds `sources` and `targets`, the positions within its two nodes, and its `weight`, `delay` and
`origin` are arrays.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from mpsim.circuit import exact, fibers
from mpsim.circuit.cells import NUMERIC_SETTINGS, Node
from mpsim.circuit.fibers import NO_ORIGIN, FiberList, Fibers
from mpsim.circuit.names import Names, flat_names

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
        sources=new.source - names.entries[ends[0]][0],
        targets=new.target - names.entries[ends[1]][0],
        weight=new.weight,
        delay=new.delay,
        veto=veto,
        origin=new.origin,
    )


def _bundle(names: Names, source: str, target: str, edge: dict[str, Any]) -> Fibers:
    ends = edge["sources"] + names.entries[source][0], edge["targets"] + names.entries[target][0]
    return fibers.bundle(*ends, edge["weight"], edge["delay"], edge["veto"], edge["origin"])


def read(graph: "nx.MultiDiGraph", names: Names) -> Fibers:
    found = FiberList()
    for source, target, edge in graph.edges(data=True):
        if "sources" in edge:
            found.add(_bundle(names, source, target, edge))
        else:
            found.add_one(
                names.entries[source][0],
                names.entries[target][0],
                exact.number(edge.get("weight", 1)),
                fibers.checked_delay(edge.get("delay", 1)),
                edge.get("veto", False),
                edge.get("origin", NO_ORIGIN),
            )
    return found.collect()


def elements(name: str, node: Node) -> Iterator[tuple[str, Node]]:
    """A node for each signal of `node`. Those of an array remember it as their `array`."""
    if "shape" not in node:
        yield name, node
        return
    common = {key: value for key, value in node.items() if key != "shape"} | {"array": name}
    varying = {
        key: exact.unpack(node[key])
        for key in NUMERIC_SETTINGS
        if isinstance(node.get(key), np.ndarray)
    }
    for i, flat in enumerate(flat_names(name, node["shape"])):
        yield flat, common | {key: values[i] for key, values in varying.items()}
