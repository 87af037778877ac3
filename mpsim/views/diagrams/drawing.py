"""Builds a Graphviz graph, and remembers which signals each node and edge shows.

A fiber ends in an arrowhead, and is dashed if its weight is negative; a veto ends in the textbook's
small circle. What fires is filled, and what carries a pulse is thick, so nothing depends on colour.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import graphviz
import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import Fibers
from mpsim.signals.stimulus import number_of
from mpsim.views.diagrams.text import label

NODE_FONT, EDGE_FONT = 11, 10  # sizes in points
FONT = {"fontname": "Helvetica", "fontsize": str(NODE_FONT)}
_FIRING, _PULSE = "#ffc94d", "#b45309"
_ARROW = 8  # the length of an arrowhead, in points

Point = Sequence[float] | Array


def spot(point: Point) -> str:
    return f"{round(point[0], 1):g},{round(point[1], 1):g}"


def route(points: Sequence[Point] | Array, has_head: bool = True, has_tail: bool = False) -> str:
    """Graphviz's `pos` for straight lines through the points, with room for the arrowheads."""
    corners, tips = np.array(points, float), []
    for mark, end, before, is_drawn in (("s", 0, 1, has_tail), ("e", -1, -2, has_head)):
        if is_drawn:
            tips.append(f"{mark},{spot(corners[end])}")
            back = corners[before] - corners[end]
            corners[end] += _ARROW * back / np.linalg.norm(back)
    curve = [corners[0], *(point for a, b in pairwise(corners) for point in (a, b, b))]
    return " ".join([*tips, *map(spot, curve)])


def round_shape(lines: Sequence[str]) -> str:
    return "circle" if max(map(len, lines)) <= 6 else "ellipse"


def new_graph(name: str, **attributes: str) -> graphviz.Digraph:
    spacing = {"nodesep": "0.3", "ranksep": "0.45", "pad": "0.1"}
    return graphviz.Digraph(
        name,
        graph_attr={"rankdir": "LR", **spacing, **FONT, **attributes},
        node_attr={"margin": "0.03", **FONT},
        edge_attr={"arrowsize": "0.75", **FONT, "fontsize": str(EDGE_FONT)},
    )


class Drawing:
    """`past` has a row of all signals for each of the last ticks, if a tick is to be shown.

    `stuck` lists the signals that are held at one value, whatever their fibers bring.
    """

    def __init__(self, past: Array | None, stuck: Sequence[int], **attributes: str) -> None:
        self._stuck = set(stuck)
        self.dot, self._past = new_graph("circuit", **attributes), past
        self.potentials: dict[int, float] = {}  # of the `integrate` cells, at the tick shown
        self.nodes: dict[str, list[int]] = {}
        self.edges: dict[str, list[list[int]]] = {}  # the sources, and how many ticks ago
        self.parts: dict[str, tuple[str, ...]] = {}  # the path of each closed part
        # The sources and targets of the fibers whose weights an edge shows, for each direction.
        self.weights: dict[str, list[list[list[int]]]] = {}
        self.matrices: list[dict[str, Any]] = []  # see `weight_pictures.square_tables`

    def renumber(self, numbers: Array, path: tuple[str, ...]) -> None:
        """Makes the drawing of a part refer to the signals and parts of the whole circuit."""
        self.nodes = {id_: numbers[some].tolist() for id_, some in self.nodes.items()}
        self.edges = {k: [numbers[some].tolist(), ages] for k, (some, ages) in self.edges.items()}
        for ends in (ends for directions in self.weights.values() for ends in directions):
            ends[:] = [numbers[some].tolist() for some in ends]
        for matrix in self.matrices:
            matrix |= {end: numbers[matrix[end]].tolist() for end in ("sources", "targets")}
        self.parts = {id_: path + inner for id_, inner in self.parts.items()}

    def values(self, signals: Sequence[int], is_bus: bool = False) -> list[str]:
        """The lines of text that tell the state of these signals, where a colour is not enough."""
        lines = []
        if self._past is not None:
            values = self._past[-1, signals]
            if is_bus:
                lines.append(f"= {number_of(values)}")
            elif len(signals) > 1:
                lines.append(f"{np.count_nonzero(values > 0):,} above 0")
            elif values[0] not in (0, 1):
                lines.append(f"= {values[0]:.3g}")
            if len(signals) == 1 and signals[0] in self.potentials:
                lines.append(f"v = {self.potentials[signals[0]]:.3g}")
        if self._stuck and (held := len(self._stuck.intersection(signals))):
            lines.append("stuck" if len(signals) == 1 else f"{held:,} stuck")
        return lines

    def node(
        self,
        lines: Sequence[str],
        signals: Sequence[int],
        within: graphviz.Digraph | None = None,
        /,
        **style: str,
    ) -> str:
        # A signal's name is not safe as an id: `node` is a keyword, and `:` starts a port.
        id_ = f"n{len(self.nodes)}"
        self.nodes[id_] = list(signals)
        if self._past is not None and signals and (self._past[-1, signals] > 0).any():
            style["style"] = f"{style['style']},filled" if "style" in style else "filled"
            style["fillcolor"] = _FIRING
        (within or self.dot).node(id_, **{"label": label(*lines), "id": id_, **style})
        return id_

    def edge(
        self,
        source: str,
        target: str,
        carried: Fibers | Sequence[int],
        weighted: Sequence[Fibers] = (),
        /,
        **style: str,
    ) -> None:
        """A fiber is active when it holds a pulse that arrives at the next tick."""
        if isinstance(carried, Fibers):
            pairs = np.array([carried.source, carried.delay - 1], np.int64)
        else:
            pairs = np.array([carried, [0] * len(carried)], np.int64)
        keys = np.unique(pairs[0] << 32 | pairs[1])
        signals, ages = keys >> 32, keys & 0xFFFFFFFF
        id_ = f"e{len(self.edges)}"
        self.edges[id_] = [signals.tolist(), ages.tolist()]
        if weighted:
            self.weights[id_] = [
                [np.unique(end).tolist() for end in (some.source, some.target)] for some in weighted
            ]
        if self._past is not None:
            known = ages < len(self._past)
            if (self._past[-1 - ages[known], signals[known]] > 0).any():
                style |= {"penwidth": "3", "color": _PULSE}
        self.dot.edge(source, target, id=id_, **style)
