"""A circuit as a diagram, with its inputs on the left and its outputs on the right."""

from collections.abc import Iterator, Sequence

import graphviz
import numpy as np

from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import Fibers
from mpsim.circuit.netlist import lower
from mpsim.errors import counted
from mpsim.views.diagrams.canonical_grid import canonical_grid
from mpsim.views.diagrams.drawing import Drawing, label, round_shape
from mpsim.views.diagrams.inside import PartPath, inside
from mpsim.views.diagrams.sketch import Box, Link, Sketch, sketch, span

_WIDEST_BUS = 16  # bits that are shown as one number
_MOST_TIDY_LINKS = 120  # with more links, Graphviz is asked for a quicker layout
_FRAME = {"labeljust": "l", "style": "rounded", "color": "gray50"}
_PORT = {"shape": "box", "color": "transparent", "width": "0.3", "height": "0.25", "margin": "0.06"}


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
        drawing = diagram(inner, depth, summarise=summarise)
        drawing.renumber(numbers, part)
        return drawing
    if grid := canonical_grid(circuit, past, stuck):
        return grid
    view = sketch(circuit, depth, summarise)
    quick = {"nslimit": "2", "mclimit": "0.2"} if len(view.links) > _MOST_TIDY_LINKS else {}
    # Graphviz leaves no room for the label of a loop, and an array's has several lines.
    has_loops = any(k.source == k.target and k.fibers and k.fibers.size > 1 for k in view.links)
    roomy = {"nodesep": "0.7"} if has_loops else {}
    drawing = Drawing(past, stuck, label=label(view.caption), **quick, **roomy)
    is_bit = None
    if past is not None:
        netlist = lower(circuit)
        is_bit, last = netlist.is_bit, past[-1, netlist.size :].tolist()
        drawing.potentials = dict(zip(netlist.integrating.tolist(), last, strict=True))
    ids = _add_boxes(drawing, view, is_bit)
    for link in view.links:
        source, target = view.boxes[link.source], view.boxes[link.target]
        carried = link.fibers or np.intersect1d(source.signals, target.signals).tolist()
        drawing.edge(ids[link.source], ids[link.target], carried, **_link_style(view, link))
    for rank, boxes in _sides(view).items():
        with drawing.dot.subgraph(graph_attr={"rank": rank}) as side:
            for k in boxes:
                side.node(ids[k])
    return drawing


def _sides(view: Sketch) -> dict[str, list[int]]:
    """The boxes at the far left and at the far right, by Graphviz's name for that rank."""
    feeds_on = {link.source for link in view.links if link.fibers}
    sides: dict[str, list[int]] = {"source": [], "sink": []}
    for k, box in enumerate(view.boxes):
        if box.kind == "input":
            sides["source"].append(k)
        elif box.kind == "output" or (box.is_output and k not in feeds_on):
            sides["sink"].append(k)
    return sides


def _add_boxes(drawing: Drawing, view: Sketch, is_bit: Array | None) -> list[str]:
    frames: dict[tuple[str, ...], graphviz.Digraph] = {(): drawing.dot}
    ids = []
    for box in view.boxes:
        for path in (box.frame[: k + 1] for k in range(len(box.frame))):
            if path not in frames:
                style = {"label": label(path[-1]), **_FRAME}
                frames[path] = graphviz.Digraph(f"cluster{len(frames)}", graph_attr=style)
        is_bus = box.kind != "part" and 1 < len(box.signals) <= _WIDEST_BUS
        is_bus = is_bus and is_bit is not None and bool(is_bit[box.signals].all())
        ids.append(
            drawing.node(box.lines, box.signals, frames[box.frame], is_bus, **_box_style(box))
        )
        if box.path:
            drawing.parts[ids[-1]] = box.path
    for path in sorted(list(frames)[1:], key=len, reverse=True):
        frames[path[:-1]].subgraph(frames[path])
    return ids


def _box_style(box: Box) -> dict[str, str]:
    if box.kind in ("input", "output"):
        return _PORT
    outline = {
        "part": {"shape": "box", "style": "rounded", "margin": "0.1", "group": "parts"},
        "array": {"shape": "box3d", "margin": "0.12"},
        "cell": {"shape": round_shape(box.lines)},
    }
    return outline[box.kind] | ({"penwidth": "2.5"} if box.is_output else {})


def _link_style(view: Sketch, link: Link) -> dict[str, str]:
    if (some := link.fibers) is None:
        return {"arrowhead": "none", "color": "gray40", "weight": "0"}
    if view.boxes[link.target].kind == "part":
        signals = np.unique(some.source).size
        return {"label": counted(signals, "signal"), "penwidth": "1.8"} if signals > 1 else {}
    lines = list(_link_lines(some, is_loop=link.source == link.target))
    style = {"label": label(*lines)} if lines else {}
    if some.size > 1:
        style["penwidth"] = "1.8"
    if some.veto[0]:
        style |= {"arrowhead": "odot", "arrowsize": "1", "color": "firebrick"}
    elif (some.weight < 0).all():
        style |= {"style": "dashed", "color": "navy"}
    return style


def _link_lines(some: Fibers, is_loop: bool) -> Iterator[str]:
    if some.size > 1:
        yield counted(some.size, "veto fiber" if some.veto[0] else "fiber")
    if (some.weight != 1).any():
        weights = span(some.weight)
        if some.size == 1:
            yield weights
        elif is_loop and " to " in weights:
            # A loop's label stays narrow, so that it clears the fibers that arrive beside it.
            yield from ("weight", weights)
        else:
            yield f"weight {weights}"
    if (some.delay != 1).any():
        yield f"delay {span(some.delay)}"
