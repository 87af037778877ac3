"""A circuit as a diagram, with its inputs on the left and its outputs on the right."""

import graphviz
import numpy as np

from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.errors import counted
from mpsim.views.canonical_grid import canonical_grid
from mpsim.views.drawing import Drawing, label
from mpsim.views.sketch import Box, Link, Sketch, sketch, span

_MOST_TIDY_LINKS = 120  # past this, Graphviz is told to be quick


def diagram(
    circuit: Circuit, depth: int | None = None, past: Array | None = None, summarise: bool = True
) -> Drawing:
    if grid := canonical_grid(circuit, past):
        return grid
    view = sketch(circuit, depth, summarise)
    hasty = {"nslimit": "2", "mclimit": "0.2"} if len(view.links) > _MOST_TIDY_LINKS else {}
    # Graphviz leaves no room for the label of a loop, and an array's has several lines.
    has_loops = any(k.source == k.target and k.fibers and k.fibers.size > 1 for k in view.links)
    roomy = {"nodesep": "0.7"} if has_loops else {}
    drawing = Drawing(past, label=label(view.caption), **hasty, **roomy)
    ids = _add_boxes(drawing, view)
    feeds_on = {link.source for link in view.links if link.fibers}
    for link in view.links:
        source, target = view.boxes[link.source], view.boxes[link.target]
        carried = link.fibers or np.intersect1d(source.signals, target.signals).tolist()
        drawing.edge(ids[link.source], ids[link.target], carried, **_link_style(view, link))
    is_last = [
        b.kind == "output" or (b.is_output and k not in feeds_on and b.kind != "input")
        for k, b in enumerate(view.boxes)
    ]
    for rank, chosen in (
        ("source", [box.kind == "input" for box in view.boxes]),
        ("sink", is_last),
    ):
        with drawing.dot.subgraph(graph_attr={"rank": rank}) as side:
            for id_ in np.compress(chosen, ids).tolist():
                side.node(id_)
    return drawing


def _add_boxes(drawing: Drawing, view: Sketch) -> list[str]:
    frames: dict[tuple[str, ...], graphviz.Digraph] = {(): drawing.dot}
    ids = []
    for box in view.boxes:
        for path in (box.frame[: k + 1] for k in range(len(box.frame))):
            if path not in frames:
                style = {
                    "label": label(path[-1]),
                    "labeljust": "l",
                    "style": "rounded",
                    "color": "gray50",
                }
                frames[path] = graphviz.Digraph(f"cluster{len(frames)}", graph_attr=style)
        ids.append(drawing.node(box.lines, box.signals, frames[box.frame], **_box_style(box)))
    for path in sorted(list(frames)[1:], key=len, reverse=True):
        frames[path[:-1]].subgraph(frames[path])
    return ids


def _box_style(box: Box) -> dict[str, str]:
    if box.kind in ("input", "output"):
        return {
            "shape": "box",
            "color": "transparent",
            "width": "0.3",
            "height": "0.25",
            "margin": "0.06",
        }
    outline = {
        "part": {"shape": "box", "style": "rounded", "margin": "0.1", "group": "parts"},
        "array": {"shape": "box3d", "margin": "0.12"},
        "cell": {"shape": "circle" if max(map(len, box.lines)) <= 6 else "ellipse"},
    }
    return outline[box.kind] | ({"penwidth": "2.5"} if box.is_output else {})


def _link_style(view: Sketch, link: Link) -> dict[str, str]:
    if (some := link.fibers) is None:
        return {"arrowhead": "none", "color": "gray40", "weight": "0"}
    if view.boxes[link.target].kind == "part":
        signals = np.unique(some.source).size
        return {"label": counted(signals, "signal"), "penwidth": "1.8"} if signals > 1 else {}
    is_veto, many = bool(some.veto[0]), some.size > 1
    # A loop's label stays narrow, so that it clears the fibers that arrive beside it.
    weights = span(some.weight)
    is_wrapped = many and link.source == link.target and " to " in weights
    lines = [
        counted(some.size, "veto fiber" if is_veto else "fiber") * many,
        "weight" * is_wrapped,
        ("weight " * (many and not is_wrapped) + weights) * bool((some.weight != 1).any()),
        f"delay {span(some.delay)}" * bool((some.delay != 1).any()),
    ]
    style = ({"label": label(*lines)} if any(lines) else {}) | ({"penwidth": "1.8"} if many else {})
    if is_veto:
        return style | {"arrowhead": "odot", "arrowsize": "1", "color": "firebrick"}
    return style | ({"style": "dashed", "color": "navy"} if (some.weight < 0).all() else {})
