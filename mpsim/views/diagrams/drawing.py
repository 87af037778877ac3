"""Builds a Graphviz graph, and remembers which signals each node and edge shows.

A fiber ends in an arrowhead, and is dashed if its weight is negative; a veto ends in the textbook's
small circle. What fires is filled, and what carries a pulse is thick, so nothing depends on colour.
"""

from collections.abc import Sequence

import graphviz
import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import Fibers
from mpsim.signals.stimulus import number_of

FONT = {"fontname": "Helvetica", "fontsize": "11"}
_FIRING, _PULSE = "#ffc94d", "#b45309"


def label(*lines: str) -> str:
    """Escapes the lines, so that Graphviz shows backslashes, entities and HTML as plain text."""
    return graphviz.nohtml("\\n".join(graphviz.escape(s).replace("&", "&amp;") for s in lines if s))


def round_shape(lines: Sequence[str]) -> str:
    return "circle" if max(map(len, lines)) <= 6 else "ellipse"


def new_graph(name: str, **attributes: str) -> graphviz.Digraph:
    spacing = {"nodesep": "0.3", "ranksep": "0.45", "pad": "0.1"}
    return graphviz.Digraph(
        name,
        graph_attr={"rankdir": "LR", **spacing, **FONT, **attributes},
        node_attr={"margin": "0.03", **FONT},
        edge_attr={"arrowsize": "0.75", **FONT, "fontsize": "10"},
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

    def renumber(self, numbers: Array, path: tuple[str, ...]) -> None:
        """Makes the drawing of a part refer to the signals and parts of the whole circuit."""
        self.nodes = {id_: numbers[some].tolist() for id_, some in self.nodes.items()}
        self.edges = {k: [numbers[some].tolist(), ages] for k, (some, ages) in self.edges.items()}
        self.parts = {id_: path + inner for id_, inner in self.parts.items()}

    def node(
        self,
        lines: Sequence[str],
        signals: Sequence[int],
        within: graphviz.Digraph | None = None,
        is_bus: bool = False,
        /,
        **style: str,
    ) -> str:
        # A signal's name is not safe as an id: `node` is a keyword, and `:` starts a port.
        id_ = f"n{len(self.nodes)}"
        self.nodes[id_] = list(signals)
        if self._past is not None and signals:
            values = self._past[-1, signals]
            if is_bus:
                lines = [*lines, f"= {number_of(values)}"]
            elif len(signals) > 1:
                lines = [*lines, f"{np.count_nonzero(values > 0):,} above 0"]
            elif values[0] not in (0, 1):
                lines = [*lines, f"= {values[0]:.3g}"]
            if len(signals) == 1 and signals[0] in self.potentials:
                lines = [*lines, f"v = {self.potentials[signals[0]]:.3g}"]
            if held := len(self._stuck.intersection(signals)):
                lines = [*lines, "stuck" if len(signals) == 1 else f"{held:,} stuck"]
            if (values > 0).any():
                style["style"] = f"{style['style']},filled" if "style" in style else "filled"
                style["fillcolor"] = _FIRING
        (within or self.dot).node(id_, label(*lines), id=id_, **style)
        return id_

    def edge(self, source: str, target: str, carried: Fibers | Sequence[int], **style: str) -> None:
        """A fiber is active when it holds a pulse that arrives at the next tick."""
        if isinstance(carried, Fibers):
            pairs = np.array([carried.source, carried.delay - 1], np.int64)
        else:
            pairs = np.array([carried, [0] * len(carried)], np.int64)
        keys = np.unique(pairs[0] << 32 | pairs[1])
        signals, ages = keys >> 32, keys & 0xFFFFFFFF
        id_ = f"e{len(self.edges)}"
        self.edges[id_] = [signals.tolist(), ages.tolist()]
        if self._past is not None:
            known = ages < len(self._past)
            if (self._past[-1 - ages[known], signals[known]] > 0).any():
                style |= {"penwidth": "3", "color": _PULSE}
        self.dot.edge(source, target, id=id_, **style)
