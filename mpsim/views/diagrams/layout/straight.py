"""Lays out a net with straight lines.

The picture grows until every line clears the boxes and every label has a free place beside its
line. If that fails there is no layout here, and Graphviz finds one with curved lines.
"""

from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.views.diagrams.drawing import EDGE_FONT
from mpsim.views.diagrams.layout.columns import Columns
from mpsim.views.diagrams.layout.labels import beside, dotted, placed
from mpsim.views.diagrams.layout.places import in_a_ring, in_layers
from mpsim.views.diagrams.outlines import Outline
from mpsim.views.diagrams.sketch import Sketch
from mpsim.views.diagrams.text import text_size

_MOST_BOXES = 40
_MOST_LABELLED = 16  # lines whose weights a picture could show instead
_MOST_PAST_A_LAYER = 4  # lines, in a net without loops
_GROWTH = (1, 1.25, 1.5, 1.8, 2.2, 2.7)
_CLEARANCE = 4


class Layout(NamedTuple):
    centres: Array  # x and y of each box
    lines: Array  # the two ends of each link
    labels: dict[int, Array]  # the centre of each label that is shown, by its link


def straight_layout(
    view: Sketch, columns: Columns, shapes: list[Outline], optional: set[int]
) -> Layout | None:
    """`optional` has the links whose labels may be left out, all together."""
    pairs = {frozenset((link.source, link.target)) for link in view.links}
    has_curves = len(pairs) < len(view.links) or any(len(pair) == 1 for pair in pairs)
    has_parts = any(box.frame or box.kind == "part" for box in view.boxes)
    if has_curves or has_parts or not 0 < len(view.boxes) <= _MOST_BOXES:
        return None
    column, halves = columns.of_box, np.array([shape[1:] for shape in shapes]) / 2
    long = sum(
        abs(column[k.target] - column[k.source]) > 1 for k in view.links if k.kind != "output"
    )
    ring = in_a_ring(view, halves) if long and not columns.headings else None
    if not ring and long > (_MOST_PAST_A_LAYER if columns.headings else 0):
        return None
    places = ring or in_layers(view, column, halves, has_long_lines=long > 0)
    labelled = {k for k, link in enumerate(view.links) if link.lines}
    choices = [labelled] * (len(optional) <= _MOST_LABELLED) + [labelled - optional] * bool(
        optional
    )
    for wanted in map(sorted, choices):
        for centres in map(places, _GROWTH):
            ends = _ends(view, shapes, centres, in_layers=not ring)
            lines = list(map(dotted, ends))
            if _are_clear(view, shapes, centres, lines):
                sizes = (np.array(text_size(view.links[k].lines, EDGE_FONT)) for k in wanted)
                labels = [beside(lines, k, size / 2) for k, size in zip(wanted, sizes, strict=True)]
                spots, are_free = placed(labels, lines, np.stack([centres, halves], axis=1))
                if are_free:
                    return Layout(centres, ends, dict(zip(wanted, spots, strict=True)))
    return None


def _distance(shape: Outline, offsets: Array, margin: float = 0) -> Array:
    """How far each offset is from the centre of a box, where its outline counts as 1."""
    halves = np.array(shape[1:]) / 2 + margin
    return np.asarray(np.linalg.norm(offsets / halves, 2 if shape.is_round else np.inf, axis=-1))


def _ends(view: Sketch, shapes: list[Outline], centres: Array, in_layers: bool) -> Array:
    """Each line ends on the outlines. In layers it keeps to their sides, away from neighbours."""
    found = np.zeros((len(view.links), 2, 2))
    for ends, link in zip(found, view.links, strict=True):
        for end, (own, other) in enumerate(
            [(link.source, link.target), (link.target, link.source)]
        ):
            towards = centres[other] - centres[own]
            if in_layers:
                is_name = view.boxes[own].kind in ("input", "output")
                towards[1] *= 0 if is_name else (shapes[own].height / shapes[own].width) ** 2
            ends[end] = centres[own] + towards / _distance(shapes[own], towards)
    return found


def _are_clear(view: Sketch, shapes: list[Outline], centres: Array, lines: list[Array]) -> bool:
    for k, shape in enumerate(shapes):
        pairs = zip(view.links, lines, strict=True)
        others = [line for link, line in pairs if k not in (link.source, link.target)]
        if others and (_distance(shape, np.vstack(others) - centres[k], _CLEARANCE) < 1).any():
            return False
    return True
