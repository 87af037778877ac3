"""The graph of states: an arrow leads from each state to the next, and each basin has a colour."""

import textwrap

import graphviz
import numpy as np

from mpsim import limits
from mpsim.errors import MpsimError, option
from mpsim.proofs.attractors.landscape import Landscape, StateGraph
from mpsim.views.diagrams.drawing import new_graph
from mpsim.views.diagrams.text import label

_PICTURE = limits.Limit(2**11, "states in a picture")
_MOST_LABELLED = 64  # states. A larger graph has dots, and a legend for the attractors.
_MOST_IN_LEGEND = 20
_LINE = 24  # characters
_DOTS_LAYOUT = {
    "layout": "sfdp",
    "K": "0.6",
    "pack": "20",
    "outputorder": "edgesfirst",
    "fontsize": "20",
    "labeljust": "l",
}
_NUMBERED = {"shape": "doublecircle", "style": "filled", "width": "0.3", "fontsize": "16"}
# A light colour to fill with, and a dark one for dots and arrows.
_COLOURS = [
    ("#cfe3f5", "#2b6ca3"),
    ("#ffe2b3", "#b45309"),
    ("#cdeedd", "#1b7f5c"),
    ("#f3d4e6", "#a23b78"),
    ("#e0dbf5", "#5b4ba8"),
    ("#f6d0c8", "#b3392b"),
    ("#e4e4e4", "#555555"),
]


def basin_diagram(landscape: Landscape, is_picture: bool) -> graphviz.Digraph:
    """If the states were not all tried, the diagram has only the attractors."""
    if landscape.graph is None and landscape.period is None and not landscape.is_sample:
        message = f"too large: a graph of basins has at most {limits.DRAWN_STATES.most:,} states"
        raise MpsimError(message, hint=f"with {option('period')}, only the attractors are drawn")
    graph = landscape.graph or _only_attractors(landscape)
    if is_picture:
        _PICTURE.check(len(graph.states), hint="write a .dot file instead")
    states, successors = graph.states.tolist(), graph.successors.tolist()
    numbers = {tuple(state): number for number, state in enumerate(states)}
    predecessors: list[list[int]] = [[] for _ in states]
    for number, successor in enumerate(successors):
        predecessors[successor].append(number)

    has_dots = landscape.graph is not None and len(states) > _MOST_LABELLED
    dot = new_graph("states")
    if has_dots:
        dot.graph_attr.update(_DOTS_LAYOUT, label=_legend(landscape))
        dot.node_attr.update(shape="point", width="0.06")
        dot.edge_attr.update(arrowsize="0.4", penwidth="0.6")
    else:
        dot.node_attr.update(shape="box", style="rounded,filled", margin="0.08", height="0.3")
        dot.graph_attr.update(pack="12", packmode="array_it")  # a grid, not one tall column
        if landscape.signs:  # in other fonts, a run of minus signs looks like one line
            dot.node_attr.update(fontname="Courier")
    for k, attractor in enumerate(landscape.attractors):
        light, dark = _COLOURS[k % len(_COLOURS)]
        basin = graphviz.Digraph(f"basin{k}" if has_dots else f"cluster{k}")
        basin.graph_attr.update(label=landscape.title(attractor), color="gray75")
        basin.node_attr.update(color=dark, fillcolor=dark if has_dots else light)
        basin.edge_attr.update(color=dark)
        members = [numbers[tuple(state)] for state in attractor.states]
        on_cycle = set(members)
        for number in members:  # the loop appends to this list
            members += (before for before in predecessors[number] if before not in on_cycle)
        for number in reversed(members):  # what comes last is drawn on top
            if not has_dots:
                text = landscape.describe(states[number])
                lines = textwrap.wrap(text, _LINE, break_on_hyphens=False, break_long_words=False)
                basin.node(f"n{number}", label(*lines), peripheries=str(1 + (number in on_cycle)))
            elif number in on_cycle:
                basin.node(f"n{number}", str(k + 1), fillcolor=light, **_NUMBERED)
            basin.edge(f"n{number}", f"n{successors[number]}")
        dot.subgraph(basin)
    return dot


def _legend(landscape: Landscape) -> str:
    """A line for each of the first attractors, aligned to the left."""
    lines = []
    for k, attractor in enumerate(landscape.attractors[:_MOST_IN_LEGEND], 1):
        states = " -> ".join(map(landscape.describe, attractor.states))
        line = textwrap.shorten(f"{k}. {landscape.title(attractor)}: {states}", 110)
        lines.append(label(line) + "\\l")
    return graphviz.nohtml("".join(lines))


def _only_attractors(landscape: Landscape) -> StateGraph:
    states: list[list[int]] = []
    successors: list[int] = []
    for attractor in landscape.attractors:
        first = len(states)
        states += attractor.states
        successors += [*range(first + 1, len(states)), first]
    limits.DRAWN_STATES.check(len(states))
    return StateGraph(np.array(states), np.array(successors))
