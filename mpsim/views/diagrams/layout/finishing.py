"""Corrects a layout by Graphviz's `dot`, which may draw a line or a label across a label.

It also winds a wire that leads back to a part around that part. Both are put right in the text
that `dot -Tdot` writes, which Graphviz then draws as it is.
"""

import re
from typing import NamedTuple

import graphviz
import numpy as np

from mpsim.circuit.exact import Array
from mpsim.views.diagrams.drawing import EDGE_FONT, route, spot
from mpsim.views.diagrams.layout.labels import Label, beside, dotted, placed
from mpsim.views.diagrams.text import label_lines, text_size

# Graphviz starts a new line for each attribute, and no value has a line break.
_STATEMENT = re.compile(r"^\t+(\w+)(:\S+)?( -> \S+)?\s+\[(.*?)\s*\];$", re.MULTILINE | re.DOTALL)
_T = np.linspace(0, 1, 9)[:, None]
_BEZIER = np.hstack([(1 - _T) ** 3, 3 * _T * (1 - _T) ** 2, 3 * _T**2 * (1 - _T), _T**3])
_TRACK = 16  # between a wire that leads back and what it passes


class _Statement(NamedTuple):
    subject: str  # `graph`, `node` or `edge` for defaults, a node's name, or `->`
    attributes: dict[str, str]  # as they are written, with any quotation marks
    span: tuple[int, int]  # of the attributes in the text

    def text(self, key: str) -> str:
        value = self.attributes.get(key, "")
        return value[1:-1] if value.startswith('"') else value

    def numbers(self, *keys: str) -> Array:
        return np.array([float(n) for key in keys for n in self.text(key).split(",")])


def with_room(dot: graphviz.Digraph) -> str:
    """The source to lay out. Its labels are larger than they will be, to leave room around them."""
    roomy = dot.copy()
    roomy.edge_attr["fontsize"] = str(1.3 * EDGE_FONT)
    return str(roomy.source)


def finished(laid_out: str) -> str:
    """The same graph with better places, for Graphviz's layout `nop2`."""
    text = laid_out.replace("\\\n", "")
    text = _STATEMENT.sub(
        lambda found: "" if _statement(found).text("style") == "invis" else found[0], text
    )
    statements = [_statement(found) for found in _STATEMENT.finditer(text)]
    root, *frames = (s for s in statements if s.subject == "graph" and s.text("bb"))
    root.attributes.pop("lp", None)  # the caption goes below whatever the picture becomes
    root.attributes.update(layout="nop2", rankdir="TB")
    drawn = [s for s in statements if s.text("pos") and s.text("class") != "heading"]
    edges, nodes = (
        [s for s in drawn if (s.subject == "->") == is_edge] for is_edge in (True, False)
    )
    boxes = np.reshape(
        [[s.numbers("pos"), 36 * s.numbers("width", "height")] for s in nodes], (-1, 2, 2)
    )
    lines = [_line(edge.text("pos")) for edge in edges]
    outlines = [
        frame.numbers("bb")[[0, 1, 2, 1, 2, 3, 0, 3, 0, 1]].reshape(-1, 2) for frame in frames
    ]
    returning = [k for k, edge in enumerate(edges) if edge.text("class") == "returning"]
    for number, k in enumerate(sorted(returning, key=lambda k: np.ptp(lines[k][:, 0]))):
        passed = [line for n, line in enumerate(lines) if n not in returning]
        lines[k] = _way_back(edges[k], lines[k], boxes, passed, _TRACK * (number + 1))

    top = _move_labels(edges, frames, [*lines, *map(dotted, outlines)], boxes)
    for heading in (s for s in statements if s.text("class") == "heading"):
        heading.attributes["pos"] = _quoted(spot((heading.numbers("pos")[0], top + _TRACK)))
    return _rewritten(text, statements)


def _move_labels(
    edges: list[_Statement], frames: list[_Statement], lines: list[Array], boxes: Array
) -> float:
    """`lines` begins with those of the edges. Returns the height of the top of the picture."""
    owners, labels = [], []
    for k, edge in enumerate(edges):
        edge.attributes["fontsize"] = str(EDGE_FONT)
        if edge.text("xlabel"):
            edge.attributes["label"] = edge.attributes.pop("xlabel")
        if edge.text("label"):
            half = np.array(text_size(label_lines(edge.text("label")), EDGE_FONT)) / 2
            labels.append(beside(lines, k, half, edge.numbers("lp") if edge.text("lp") else None))
            owners.append(edge)
    labels += map(_title, frames)
    centres, _ = placed(labels, lines, boxes)
    for owner, centre in zip([*owners, *frames], centres, strict=True):
        owner.attributes["lp"] = _quoted(spot(centre))
    tops = [y + half[1] for (_, y), (half, *_) in zip(centres, labels, strict=True)]
    tops += [line[:, 1].max() for line in lines]
    return float(max([*tops, *boxes[:, :, 1].sum(axis=1)], default=0))


def _rewritten(text: str, statements: list[_Statement]) -> str:
    pieces, done = list[str](), 0
    for statement in statements:
        pieces += (
            text[done : statement.span[0]],
            ", ".join(map("=".join, statement.attributes.items())),
        )
        done = statement.span[1]
    return "".join(pieces) + text[done:]


def _quoted(value: str) -> str:
    return f'"{value}"'


def _statement(found: re.Match[str]) -> _Statement:
    pairs = (pair.partition("=")[::2] for pair in re.split(r",\n\t+", found[4]))
    return _Statement("->" if found[3] else found[1], dict(pairs), found.span(4))


def _line(pos: str) -> Array:
    """The points of an edge from its tail to its head, with the tips of its arrows."""
    marked: dict[str, list[list[float]]] = {"s": [], "": [], "e": []}
    for point in pos.replace(";", " ").split():
        *mark, x, y = point.split(",")
        marked["".join(mark)].append([float(x), float(y)])
    controls = np.array(marked[""])
    curves = [_BEZIER @ controls[k : k + 4] for k in range(0, len(controls) - 3, 3)]
    return dotted(np.vstack([*marked["s"], *curves, *marked["e"]]))


def _way_back(edge: _Statement, line: Array, boxes: Array, lines: list[Array], gap: float) -> Array:
    """Leads a wire out to the right, above or below all that lies between, and in from the left."""
    is_turned = edge.text("dir") == "back"
    start, end = line[[-1, 0] if is_turned else [0, -1]]
    low, high = boxes[:, 0] - boxes[:, 1], boxes[:, 0] + boxes[:, 1]
    between = (high[:, 0] > end[0]) & (low[:, 0] < start[0])
    left, right = low[between, 0].min() - gap - 4, high[between, 0].max() + gap - 4
    heights = [low[between, 1], high[between, 1]]
    heights += (some[(left < some[:, 0]) & (some[:, 0] < right), 1] for some in lines)
    bottom, top = np.concatenate(heights).min() - gap, np.concatenate(heights).max() + gap
    y = top if start[1] + end[1] > bottom + top else bottom
    corners = np.array([start, (right, start[1]), (right, y), (left, y), (left, end[1]), end])
    pos = route(corners[::-1], False, True) if is_turned else route(corners)
    edge.attributes["pos"] = _quoted(pos)
    return dotted(corners)


def _title(frame: _Statement) -> Label:
    """The name of an open part stands in its frame at the top or the bottom, or else above it."""
    (left, bottom, right, top), half = frame.numbers("bb"), 36 * frame.numbers("lwidth", "lheight")
    xs = np.linspace(left + half[0] + 7, right - half[0] - 7, 20)
    ys = top - half[1] - 5, bottom + half[1] + 5, top + half[1] + 3
    spots = np.array([(x, y) for y in ys for x in xs])
    return Label(half, spots, np.arange(len(spots)), np.zeros(len(spots)))
