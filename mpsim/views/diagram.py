"""A circuit as Graphviz DOT.

A cell shows its name above its threshold. A fiber ends in an arrowhead, and is dashed if its
weight is negative; a veto ends in the textbook's small circle. Nothing depends on colour.
"""

from collections import defaultdict
from typing import Any

import graphviz
import numpy as np

from mpsim import limits
from mpsim.circuit import exact, fibers
from mpsim.circuit.cells import Node
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.circuit.names import flat_name
from mpsim.errors import counted

FONT = {"fontname": "Helvetica", "fontsize": "11"}


def label(*lines: str) -> str:
    """Text that Graphviz shows as it is: no escape, entity or HTML in it has any effect."""
    return graphviz.nohtml("\\n".join(graphviz.escape(s).replace("&", "&amp;") for s in lines if s))


def diagram(circuit: Circuit) -> graphviz.Digraph:
    names = circuit.directory.signals
    single = np.array([not shape for _, shape in names.entries.values()], bool)
    every = circuit.fibers()
    lone = np.count_nonzero(single[names.owners(every.source)] & single[names.owners(every.target)])
    limits.FLAT_GRAPH.check(single.size + int(lone))

    dot = graphviz.Digraph(
        "circuit",
        graph_attr={
            "rankdir": "LR",
            "nodesep": "0.35",
            "ranksep": "0.45",
            **FONT,
        },
        node_attr={"margin": "0.04", **FONT},
        edge_attr={"arrowsize": "0.8", **FONT, "fontsize": "10"},
    )
    # Names never become ids, where `node` is a keyword and `:` starts a port.
    ids = {name: f"n{k}" for k, name in enumerate(names)}
    own = {name for name in circuit.directory.outputs.names if name in ids}
    parts = defaultdict(list)
    for name, node in circuit.nodes():
        parts[node.get("part", ())].append((ids[name], _node(name, node, name in own)))
    _add_parts(dot, parts)
    with dot.subgraph(graph_attr={"rank": "source"}) as left:
        for name in circuit.inputs:
            left.node(ids[name])
    for source, target, edge in circuit.graph.edges(data=True):
        dot.edge(ids[source], ids[target], **_edge(edge))
    _add_outputs(dot, circuit, ids)
    return dot


def _add_parts(dot: graphviz.Digraph, parts: dict[tuple[str, ...], list[Any]]) -> None:
    boxes: dict[tuple[str, ...], graphviz.Digraph] = {(): dot}
    for path, nodes in parts.items():
        for depth in range(1, len(path) + 1):
            if path[:depth] not in boxes:
                style = {"label": label(path[depth - 1]), "style": "rounded", "color": "gray50"}
                boxes[path[:depth]] = graphviz.Digraph(f"cluster{len(boxes)}", graph_attr=style)
        for id_, attributes in nodes:
            boxes[path].node(id_, **attributes)
    for path in sorted(boxes.keys() - {()}, key=lambda path: (-len(path), boxes[path].name)):
        boxes[path[:-1]].subgraph(boxes[path])


def _node(name: str, node: Node, is_output: bool) -> dict[str, str]:
    shape = node.get("shape", ())
    title = flat_name(
        name.removeprefix("".join(f"{part}." for part in node.get("part", ()))), shape
    )
    if node["kind"] == "input":
        return {
            "label": label(title, "real" * ("real" in node)),
            "shape": "plaintext",
            "width": "0.3",
        }
    kind = "" if node["kind"] == "step" else node["kind"]
    threshold = f"{'≥' if node['kind'] in ('step', 'sign') else 'θ'} {_span(node['threshold'])}"
    init = f"init {_span(node['init'])}" if np.any(node["init"] != 0) else ""
    lines = [title, f"{kind} {node.get('order', '')}".strip(), threshold, init]
    round_ = "circle" if max(map(len, lines)) <= 5 else "ellipse"
    outline = {"shape": "box3d", "margin": "0.1"} if shape else {"shape": round_}
    return {"label": label(*lines), **outline} | ({"penwidth": "2.5"} if is_output else {})


def _edge(edge: dict[str, Any]) -> dict[str, str]:
    weight, delay = edge["weight"], edge["delay"]
    many = np.size(weight) > 1
    lines = [
        counted(np.size(weight), "veto fiber" if edge["veto"] else "fiber") if many else "",
        ("weight " * many + _span(weight)) if np.any(weight != 1) else "",
        f"delay {_span(delay)}" if np.any(delay != 1) else "",
    ]
    style = {"label": label(*lines)} if any(lines) else {}
    style |= {"penwidth": "2"} if many else {}
    if edge["veto"]:
        return style | {"arrowhead": "odot", "arrowsize": "1", "color": "firebrick"}
    return style | ({"style": "dashed", "color": "navy"} if np.all(weight < 0) else {})


def _add_outputs(dot: graphviz.Digraph, circuit: Circuit, ids: dict[str, str]) -> None:
    """A cell that is shown under its own name has a heavy outline instead of a second label."""
    names, order = circuit.directory.signals, list(ids.values())
    right = graphviz.Digraph(graph_attr={"rank": "sink"})
    for k, (name, signals) in enumerate(circuit.directory.outputs.items()):
        if name in ids:
            continue
        right.node(f"o{k}", label(flat_name(name, signals.shape)), shape="plaintext", width="0.3")
        owners = names.owners(signals.ravel())
        for group in fibers.groups(owners):
            index = tuple(map(int, np.unravel_index(group[0], signals.shape)))
            which = {"label": label(flat_name("", index))} if len(group) == 1 and index else {}
            dot.edge(order[owners[group[0]]], f"o{k}", arrowhead="none", style="dotted", **which)
    dot.subgraph(right)


def _span(values: exact.Number | Array) -> str:
    low, high = (_short(exact.number(end(np.asarray(values)))) for end in (np.min, np.max))
    return low if low == high else f"{low} to {high}"


def _short(number: exact.Number) -> str:
    text = exact.text(number)
    return text if len(text) <= 10 else f"≈{float(number):.4g}"
