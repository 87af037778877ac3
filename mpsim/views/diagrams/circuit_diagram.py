"""A circuit as a diagram, with its inputs on the left and its outputs on the right."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import graphviz
import numpy as np

from mpsim.circuit import fibers
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import lower
from mpsim.views.diagrams import weight_pictures
from mpsim.views.diagrams.canonical_grid import canonical_grid
from mpsim.views.diagrams.drawing import EDGE_FONT, Drawing, route, spot
from mpsim.views.diagrams.inside import PartPath, inside
from mpsim.views.diagrams.layout.columns import Columns, columns, stacks
from mpsim.views.diagrams.layout.straight import Layout, straight_layout
from mpsim.views.diagrams.links import Link
from mpsim.views.diagrams.outlines import Outline, box_style, link_style, outlines
from mpsim.views.diagrams.sketch import MOST_TIDY_LINKS, Sketch, sketch
from mpsim.views.diagrams.text import label, text_size

_WIDEST_BUS = 16  # bits that are shown as one number
_FRAME = {"labeljust": "l", "style": "rounded", "color": "gray50"}
_HEADING = {"shape": "plain", "fontcolor": "gray35", "fontsize": "10", "class": "heading"}


def diagram(
    circuit: Circuit,
    depth: int | None = None,
    past: Array | None = None,
    summarise: bool = True,
    stuck: Sequence[int] = (),
    part: PartPath = (),
) -> Drawing:
    """With `part`, only the inside of that part is drawn, and no tick is shown."""
    if part:
        inner, numbers = inside(circuit, part)
        held = np.flatnonzero(np.isin(numbers, stuck)).tolist()
        drawing = diagram(inner, depth, None, summarise, held)
        drawing.renumber(numbers, part)
        return drawing
    if grid := canonical_grid(circuit, past, stuck):
        return grid
    view, drawing = sketch(circuit, depth, summarise), Drawing(past, stuck)
    _add_values(drawing, circuit, view, past)
    shapes, matrices = outlines(view.boxes), weight_pictures.matrices(circuit, view)
    placed = columns(view.boxes, view.links) if len(view.links) <= MOST_TIDY_LINKS else None
    dense = (m for m in matrices if m.fibers.size > np.unique(m.fibers.target).size)
    in_matrices = {k for matrix in dense for k in matrix.links if view.links[k].fibers.size == 1}
    layout = placed and straight_layout(view, placed, shapes, in_matrices)
    unlabelled = set()
    if placed and layout:
        unlabelled = {k for k in in_matrices if view.links[k].lines and k not in layout.labels}
        _draw_straight(drawing, view, shapes, layout, placed)
    else:
        _draw_curved(drawing, view, shapes, placed)
    shown = [
        matrix
        for matrix in matrices
        if unlabelled.intersection(matrix.links)
        or (weight_pictures.vary(matrix) and weight_pictures.is_memory(circuit, matrix))
    ]
    text = weight_pictures.caption(circuit, shown, view.caption) if shown else label(view.caption)
    drawing.dot.graph_attr["label"] = text
    drawing.matrices = list(weight_pictures.square_tables(circuit, shown))
    return drawing


def _add_values(drawing: Drawing, circuit: Circuit, view: Sketch, past: Array | None) -> None:
    is_bit = np.zeros(circuit.directory.signals.count, bool)
    if past is not None:
        netlist = lower(circuit)
        is_bit, last = netlist.is_bit, past[-1, netlist.size :].tolist()
        drawing.potentials = dict(zip(netlist.integrating.tolist(), last, strict=True))
    for box in view.boxes:
        is_bus = box.bus is not None and 1 < len(box.signals) <= _WIDEST_BUS
        box.lines += drawing.values(box.signals, is_bus and bool(is_bit[box.signals].all()))


def _add_link(drawing: Drawing, link: Link, ends: list[str], style: dict[str, str]) -> None:
    weighted = link.directions if link.kind == "fiber" else []
    drawing.edge(ends[0], ends[1], fibers.concatenate(link.directions), weighted, **style)


def _draw_straight(
    drawing: Drawing, view: Sketch, shapes: list[Outline], layout: Layout, placed: Columns
) -> None:
    drawing.dot.graph_attr.update(layout="nop2", rankdir="TB")
    ids = [
        drawing.node(box.lines, box.signals, pos=spot(centre), **box_style(box, shape))
        for box, shape, centre in zip(view.boxes, shapes, layout.centres, strict=True)
    ]
    for k, (link, line) in enumerate(zip(view.links, layout.lines, strict=True)):
        style = link_style(link)
        style["pos"] = route(line, link.kind != "output", link.back is not None)
        if k in layout.labels:
            style |= {"label": label(*link.lines), "lp": spot(layout.labels[k])}
        _add_link(drawing, link, [ids[link.source], ids[link.target]], style)
    tops = [y + shape.height / 2 for (_, y), shape in zip(layout.centres, shapes, strict=True)]
    tops += [
        y + text_size(view.links[k].lines, EDGE_FONT)[1] / 2 for k, (_, y) in layout.labels.items()
    ]
    for k, heading in enumerate(placed.headings):
        at = layout.centres[placed.of_box.index(k), 0], max(tops) + 16
        drawing.node([heading], [], pos=spot(at), **_HEADING)


def _draw_curved(
    drawing: Drawing, view: Sketch, shapes: list[Outline], placed: Columns | None
) -> None:
    """Graphviz's `dot` lays this out. It keeps the columns, if they are given."""
    ids = _add_boxes(drawing, view, shapes)
    if any(box.inputs for box in view.boxes):
        drawing.dot.graph_attr["ranksep"] = "0.8"  # wires bend to meet their ports
    for link in view.links:
        style, ends = link_style(link), [ids[link.source], ids[link.target]]
        if link.lines:
            style["label"] = label(*link.lines)
        if link.source_port is not None:
            ends[0] += f":o{link.source_port}:e"
        if link.target_port is not None:
            ends[1] += f":i{link.target_port}:w"
        length = placed.of_box[link.target] - placed.of_box[link.source] if placed else 1
        if abs(length) > 1:
            style["minlen"] = str(abs(length))
        if length <= 0 and link.source_port is not None and link.target_port is not None:
            style["class"] = "returning"
            style["xlabel"] = style.pop("label", "")  # which takes no room between the parts
        if length < 0:  # written from left to right, or Graphviz would choose which to turn
            ends.reverse()
            style = {"dir": "back", "arrowtail": style.get("arrowhead", "normal")} | style
        _add_link(drawing, link, ends, style)
    if placed:
        _keep_columns(drawing, view, ids, placed)
        return
    drawing.dot.graph_attr.update(nslimit="2", mclimit="0.2")
    for rank, kind in (("source", "input"), ("sink", "output")):
        with drawing.dot.subgraph(graph_attr={"rank": rank}) as side:
            for k in (k for k, box in enumerate(view.boxes) if box.kind == kind):
                side.node(ids[k])


def _keep_columns(drawing: Drawing, view: Sketch, ids: list[str], placed: Columns) -> None:
    """Invisible edges keep the headings in a row, and the elements of each array in order."""
    drawing.dot.graph_attr["newrank"] = "true"  # lets a column reach across frames
    headings = [drawing.node([text], [], **_HEADING) for text in placed.headings]
    for left, right in pairwise(headings):
        drawing.dot.edge(left, right, style="invis", weight="100")
    members = defaultdict(list)
    for id_, column in zip(ids, placed.of_box, strict=True):
        members[column].append(id_)
    for column, some in members.items():
        with drawing.dot.subgraph(graph_attr={"rank": "same"}) as same:
            for id_ in some + headings[column : column + 1]:
                same.node(id_)
    for stack in stacks(view.boxes, view.links, placed.of_box):
        for above, below in pairwise(stack):
            drawing.dot.edge(ids[above], ids[below], style="invis")


def _add_boxes(drawing: Drawing, view: Sketch, shapes: list[Outline]) -> list[str]:
    frames: dict[PartPath, graphviz.Digraph] = {(): drawing.dot}
    ids = []
    for box, shape in zip(view.boxes, shapes, strict=True):
        for path in (box.frame[: k + 1] for k in range(len(box.frame))):
            if path not in frames:
                style = {"label": label(path[-1]), **_FRAME}
                frames[path] = graphviz.Digraph(f"cluster{len(frames)}", graph_attr=style)
        ids.append(drawing.node(box.lines, box.signals, frames[box.frame], **box_style(box, shape)))
        if box.path:
            drawing.parts[ids[-1]] = box.path
    for path in sorted(list(frames)[1:], key=len, reverse=True):
        frames[path[:-1]].subgraph(frames[path])
    return ids
