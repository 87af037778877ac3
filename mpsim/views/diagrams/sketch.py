"""Chooses how much of a circuit a diagram shows."""

import math
from dataclasses import dataclass

from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import lower
from mpsim.circuit.structure import arrival_times
from mpsim.errors import MpsimError, counted
from mpsim.views.diagrams.boxes import Box, Detail, boxes_of
from mpsim.views.diagrams.layout.columns import is_layered
from mpsim.views.diagrams.links import Link, Wiring
from mpsim.views.diagrams.render import too_large

# Up to these sizes a picture is easy to read. Above them, parts and arrays are closed if possible.
_FEW_BOXES, _FEW_LINKS = 22, 48  # the frame of an open part counts as a box
_SMALL_ARRAY = 10
_FEW_LINKS_OF_ELEMENTS = 30  # fibers between open arrays cross far more than others
_FEW_LINKS_OF_LAYERS = 80  # straight lines stay readable for longer
MOST_TIDY_LINKS = 120  # that are worth a careful layout
MOST_LINKS = 400  # that Graphviz lays out in a few seconds
_MOST_LISTED = 200_000


@dataclass
class Sketch:
    boxes: list[Box]
    links: list[Link]
    caption: str = ""


def sketch(circuit: Circuit, depth: int | None = None, summarise: bool = True) -> Sketch:
    """The most detailed view that is easy to read, with `depth` levels of parts open if given."""
    if depth is not None and depth < 0:
        raise MpsimError(f"a depth is at least 0, not {depth}")
    wiring = Wiring(circuit)
    found = _chosen(circuit, wiring, depth, summarise)
    wiring.add_outputs(found.boxes, found.links)
    return found


def _chosen(circuit: Circuit, wiring: Wiring, depth: int | None, summarise: bool) -> Sketch:
    def attempt(
        level: int, detail: Detail, most_boxes: float, most_links: int, ticks: Array | None = None
    ) -> Sketch | None:
        boxes = boxes_of(circuit, level, detail, most_boxes, ticks)
        if boxes is None or len(boxes) + len({b.frame for b in boxes if b.frame}) > most_boxes:
            return None
        links = wiring.links(boxes, most_links)
        return None if links is None else Sketch(boxes, links)

    deepest = max((len(node.get("part", ())) for _, node in circuit.nodes()), default=0)
    levels = range(deepest, -1, -1) if depth is None else [depth]
    for level in levels:
        if _may_open_arrays(circuit, level):
            found = attempt(level, "cells", _FEW_BOXES, _FEW_LINKS_OF_LAYERS)
            if found and (
                len(found.links) <= _FEW_LINKS_OF_ELEMENTS or _is_layers_of_arrays(found)
            ):
                return found
        if found := attempt(level, "arrays", _FEW_BOXES, _FEW_LINKS):
            return found
    if summarise:
        found = attempt(levels[-1], "arrays", MOST_LINKS, _FEW_LINKS)
        found = found or attempt(levels[-1], "arrays of parts", MOST_LINKS, MOST_LINKS)
    else:
        found = attempt(levels[-1], "arrays", math.inf, _MOST_LISTED)
    if found and (not summarise or depth is not None or len(found.links) <= MOST_TIDY_LINKS):
        return found
    summary = None if found else attempt(0, "summary", MOST_LINKS, MOST_LINKS)
    if summary is None and (ticks := arrival_times(lower(circuit))) is not None:
        summary = attempt(0, "summary", MOST_LINKS, MOST_TIDY_LINKS if found else MOST_LINKS, ticks)
    if summary:
        cells, fibers = counted(circuit.cell_count, "cell"), counted(circuit.fiber_count, "fiber")
        summary.caption = f"A summary of {cells} and {fibers}"
    if found := summary or found:
        return found
    raise too_large(f"too large to draw: even a summary has over {MOST_LINKS} boxes or links")


def _may_open_arrays(circuit: Circuit, depth: int) -> bool:
    """Arrays are opened only if all are small, and no part in the picture has a bus as a port."""
    shapes = [n.get("shape", ()) for _, n in circuit.nodes() if len(n.get("part", ())) <= depth]
    ports = circuit.directory.ports.names.entries.items()
    has_bus = any(
        math.prod(shape) > 1 for name, (_, shape) in ports if name.count(".") <= depth + 1
    )
    return not has_bus and all(math.prod(shape) <= _SMALL_ARRAY for shape in shapes)


def _is_layers_of_arrays(view: Sketch) -> bool:
    """Then the lines can do without labels, because a picture can show the weights."""
    has_only_weights = all(k.kind == "fiber" and k.fibers.delay[0] == 1 for k in view.links)
    has_only_arrays = all(box.array and box.kind != "part" for box in view.boxes)
    return has_only_weights and has_only_arrays and is_layered(view.boxes, view.links)
