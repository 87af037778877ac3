"""One HTML file, without a network or a server, on which a circuit runs."""

import base64
import contextlib
import html
import json
import math
import re
from collections.abc import Mapping
from importlib import resources
from typing import Any

import numpy as np

from mpsim import limits
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import index_by
from mpsim.circuit.kinds import AMOUNTS, BITS, KINDS
from mpsim.circuit.netlist import Netlist
from mpsim.engines.shared.draws import draw_keys
from mpsim.engines.shared.scaling import scale, whole_numbers
from mpsim.engines.shared.shuffle import shuffle_key
from mpsim.errors import MpsimError
from mpsim.formats.datasets.stored_patterns import stored_patterns
from mpsim.signals.stimulus import Stimulus
from mpsim.simulation.simulator import Simulator
from mpsim.views.diagrams.circuit_diagram import diagram
from mpsim.views.diagrams.render import render

_SIGNALS = limits.Limit(50_000, "signals for a page")
_INPUTS = limits.Limit(4_096, "inputs for a page")
_FIBERS = limits.Limit(2_000_000, "fibers for a page")
_MOST_PATTERNS = 100
_MOST_COLUMNS = 64  # of the picture of a flat array


def page(
    circuit: Circuit, simulator: Simulator, stimulus: Mapping[str, Any], depth: int | None = None
) -> str:
    """The page starts as `simulator` does, and plays `stimulus` until an input is changed."""
    netlist = simulator.running
    _check_kinds(netlist)
    _SIGNALS.check(netlist.size)
    _INPUTS.check(int(netlist.is_input.sum()))
    _FIBERS.check(netlist.fibers.size)
    outputs = circuit.directory.outputs
    preset = _preset(simulator, stimulus)
    data = {
        "net": _net(simulator),
        "outputs": list(zip(outputs.names.flat(), outputs.signals, strict=True)),
        "preset": preset,
        "pictures": _pictures(circuit),
        "nodes": {},
        "edges": {},
    }
    svg = "<p>This circuit has no diagram: it is too large, or Graphviz is missing.</p>"
    with contextlib.suppress(MpsimError):  # the circuit runs all the same
        drawing = diagram(circuit, depth)
        svg = render(drawing.dot, "svg").decode()
        svg = re.sub("<title>[^<]*</title>|<!--.*?-->", "", svg[svg.index("<svg") :])
        data |= {"nodes": drawing.nodes, "edges": drawing.edges}

    parts = {
        "TITLE": html.escape(circuit.name),
        "DIAGRAM": svg,
        # Without `<`, no name can end the script.
        "DATA": json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        "STYLE": _file("page.css"),
        "SCRIPT": "".join(
            map(
                _file, ["kinds.js", "noise.js", "engine.js", "random.js", "views.js", "controls.js"]
            )
        ),
    }
    # In one pass, so that a name which looks like a placeholder stays a name.
    return re.sub(r"@@(\w+)@@", lambda found: parts[found[1]], _file("page.html"))


def _check_kinds(netlist: Netlist) -> None:
    """A page runs the kinds of cell that have a rule in `kinds.js`."""
    names = re.findall(r"^  (\w+):", _file("kinds.js"), re.MULTILINE)
    known = [kind for kind in KINDS if kind.rule is None or kind.name in names]
    if (cell := netlist.first_other_than(known)) is not None:
        message = f"a page cannot run the {netlist.kind_of(cell).noun} `{netlist.name(cell)}`"
        raise MpsimError(message, netlist.place(cell))


def _file(name: str) -> str:
    return (resources.files(__name__) / name).read_text(encoding="utf-8")


def _preset(simulator: Simulator, stimulus: Mapping[str, Any]) -> dict[str, Any]:
    given = Stimulus(simulator.netlist, stimulus, simulator.seed, simulator.stuck)
    length = given.ticks or 0
    limits.ENTRIES.check(50 * length * given.signals.size)
    random = [
        [
            signals.tolist(),
            chance,
            *(hex(generator.state["state"][key]) for key in ("state", "inc")),
        ]
        for signals, chance, generator in given.random_inputs()
    ]
    rows = given.block(0, length, 0).tolist()
    return {"signals": given.signals.tolist(), "rows": rows, "random": random}


def _packed(values: Array, dtype: str) -> str:
    return base64.b64encode(np.ascontiguousarray(values, dtype).tobytes()).decode()


def _net(simulator: Simulator) -> dict[str, Any]:
    netlist = simulator.running
    starts, order = index_by(netlist.fibers.target, netlist.size)
    scaled, fibers = scale(netlist), netlist.fibers.take(order)
    wide = {}
    for cell in np.flatnonzero(scaled.slack > 0).tolist():
        whole = whole_numbers(netlist, cell, fibers.weight[starts[cell] : starts[cell + 1]])
        wide[cell] = list(map(hex, (whole.unit, whole.threshold, *whole.weights)))
    exact_settings = {}
    for cell in netlist.integrating[netlist.is_exact[netlist.integrating]].tolist():
        unit = int(wide[cell][0], 16) if cell in wide else int(scaled.unit[cell])
        own = vars(netlist.exact_settings(cell, unit))
        exact_settings[cell] = {
            name: hex(own[name])
            for name in ("threshold", "leak", *AMOUNTS)
            if own[name] != -math.inf
        }
    keys = draw_keys(netlist, netlist.noise.cells, simulator.seed)
    shuffled = [array for array in netlist.ordered if array.random]
    return {
        "names": netlist.directory.signals.flat(),
        "kindTable": [
            {"name": k.name, "isInput": not k.rule, "isBit": k.values == BITS, "state": k.state}
            for k in KINDS
        ],
        "kinds": netlist.kind.tolist(),
        "init": simulator.initial.tolist(),
        "thresholds": scaled.threshold.tolist(),
        "plainThresholds": netlist.threshold.astype(np.float64).tolist(),
        "units": scaled.unit.tolist(),
        "settings": {name: _packed(column, "<f8") for name, column in netlist.settings.items()},
        "starts": starts.tolist(),
        "sources": _packed(fibers.source, "<u4"),
        "delays": _packed(np.where(netlist.is_inner[order], 0, fibers.delay), "<u4"),
        "weights": _packed(scaled.weight[order], "<f8"),
        "vetoes": _packed(fibers.veto, "u1"),
        "wide": wide,  # for a cell: its unit, its threshold and its weights, as whole numbers
        "exactSettings": exact_settings,  # of the exact `integrate` cells, in the same whole units
        "noise": list(zip(*(column.tolist() for column in (*netlist.noise, keys)), strict=True)),
        "shuffles": [[a.first, a.size, shuffle_key(simulator.seed, a.name)] for a in shuffled],
    }


def _pictures(circuit: Circuit) -> list[dict[str, Any]]:
    """A memory's `x`, on which one can draw, and each output that has rows and columns."""
    found = [
        {"name": name, "columns": signals.shape[1], "signals": signals.ravel().tolist()}
        for name, signals in circuit.directory.outputs.items()
        if signals.ndim == 2
    ]
    cells = circuit.directory.get("x")
    kind = dict(circuit.nodes()).get("x", {}).get("kind")
    is_memory = kind in ("spin", "bistable") or circuit.meta.get("model") == "hamming"
    if cells is None or not is_memory:
        return found
    stored = stored_patterns(circuit, cells.size)
    shape = cells.shape if cells.ndim == 2 else stored.shape
    shown = stored.values[:_MOST_PATTERNS].tolist()
    memory = {
        "name": "x",
        "columns": min(shape[0], _MOST_COLUMNS) if len(shape) == 1 else shape[1],
        "signals": cells.ravel().tolist(),
        "patterns": [[stored.label(k), row] for k, row in enumerate(shown)],
    }
    return [memory, *(picture for picture in found if picture["name"] != "x")]
