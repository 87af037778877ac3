"""The diagrams of a page: the states of a machine, the circuit, and the inside of its parts."""

import re
from contextlib import suppress
from typing import Any

import graphviz

from mpsim.circuit.circuit import Circuit
from mpsim.circuit.weights import weight_scale
from mpsim.errors import MpsimError
from mpsim.machines.machine import Machine
from mpsim.views.diagrams.circuit_diagram import diagram
from mpsim.views.diagrams.render import render
from mpsim.views.diagrams.state_diagram import state_diagram

_MOST_LAYOUTS = 12  # each takes a run of Graphviz
_MOST_PARTS = 200
_MOST_WORK = 2_000_000  # signals and fibers, which are all looked at for each part


def diagram_data(machine: Machine | None, circuit: Circuit, depth: int | None) -> dict[str, Any]:
    """`views` describes each diagram, and refers to one of `pictures`, which equal parts share.

    A diagram that cannot be drawn is left out, because the circuit runs without it.
    """
    numbers: dict[str, int] = {}
    pictures: list[str] = []

    def picture(dot: graphviz.Digraph) -> int:
        if dot.source not in numbers:
            svg = render(dot, "svg").decode()
            pictures.append(re.sub("<title>[^<]*</title>|<!--.*?-->", "", svg[svg.index("<svg") :]))
            numbers[dot.source] = len(pictures) - 1
        return numbers[dot.source]

    views: list[dict[str, Any]] = []
    if machine:
        with suppress(MpsimError):
            views.append({"isStates": True, "picture": picture(state_diagram(machine))})
    size = circuit.directory.signals.count + circuit.fiber_count
    most = min(_MOST_PARTS, _MOST_WORK // max(size, 1))
    with suppress(MpsimError):  # after one failure, which may have taken long, no more are tried
        for path in [(), *sorted(circuit.parts, key=len)[:most]]:
            found = diagram(circuit, None if path else depth, part=path)
            if len(pictures) < _MOST_LAYOUTS or found.dot.source in numbers:
                view = {"nodes": found.nodes, "edges": found.edges, "parts": found.parts}
                view |= {"weights": found.weights, "matrices": found.matrices}
                view |= {"path": path, "definition": circuit.parts.get(path, circuit.name)}
                views.append(view | {"picture": picture(found.dot)})
    return {"views": views, "pictures": pictures, "unit": weight_scale(circuit)}
