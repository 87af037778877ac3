"""One HTML file, without a network or a server, on which a circuit runs."""

import html
import json
import re
from collections.abc import Mapping, Sequence
from importlib import resources
from typing import Any

from mpsim import limits
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.kinds import KINDS
from mpsim.circuit.netlist import Netlist
from mpsim.designs import Design, as_circuit
from mpsim.errors import MpsimError
from mpsim.functions.function import Function
from mpsim.simulation.simulator import Simulator
from mpsim.views.page.drawings import diagram_data
from mpsim.views.page.layout import layout_data
from mpsim.views.page.machines import machine_of
from mpsim.views.page.net import net_data, preset_data

_SIGNALS = limits.Limit(50_000, "signals for a page")
_INPUTS = limits.Limit(4_096, "inputs for a page")
_FIBERS = limits.Limit(2_000_000, "fibers for a page")

# The scripts in these folders only define things, so their order is free. `main.js` starts them.
_SCRIPT_FOLDERS = ("engine", "answers", "panels")


def page(
    design: Design,
    simulator: Simulator,
    stimulus: Mapping[str, Any],
    depth: int | None = None,
    source: Sequence[str] = (),
    circuit: Circuit | None = None,
) -> str:
    """The page starts as `simulator` does, and plays `stimulus` until an input is changed.

    `circuit` is the design's net, if that is built already. A function's net can take a search.
    """
    netlist = simulator.running
    _check_kinds(netlist)
    _SIGNALS.check(netlist.size)
    _INPUTS.check(int(netlist.is_input.sum()))
    _FIBERS.check(netlist.fibers.size)
    circuit = circuit or as_circuit(design)
    machine = machine_of(design, circuit, simulator.netlist)
    data = {
        "net": net_data(simulator),
        "preset": preset_data(simulator, stimulus),
        **layout_data(machine, circuit, simulator.netlist),
        "drawings": diagram_data(machine and machine.machine, circuit, depth),
        "source": list(source) or [f"{circuit.name}.mp"],
        # A test of `logic` has each answer in the column of its input.
        "testLag": circuit.meta["lag"] if isinstance(design, Function) else 0,
    }
    parts = {
        "TITLE": html.escape(circuit.name),
        # Without `<`, no name can end the script.
        "DATA": json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        "STYLE": _file("page.css"),
        "SCRIPT": "\n".join(map(_file, _scripts())),
    }
    # In one pass, so that a name which looks like a placeholder stays a name.
    return re.sub(r"@@(\w+)@@", lambda found: parts[found[1]], _file("page.html"))


def _check_kinds(netlist: Netlist) -> None:
    """A page runs the kinds of cell that have a rule in `kinds.js`."""
    names = re.findall(r"^  (\w+):", _file("engine/kinds.js"), re.MULTILINE)
    known = [kind for kind in KINDS if kind.rule is None or kind.name in names]
    if (cell := netlist.first_other_than(known)) is not None:
        message = f"a page cannot run the {netlist.kind_of(cell).noun} `{netlist.name(cell)}`"
        raise MpsimError(message, netlist.place(cell))


def _scripts() -> list[str]:
    found = (
        f"{folder}/{file.name}"
        for folder in _SCRIPT_FOLDERS
        for file in (resources.files(__name__) / folder).iterdir()
    )
    return [*sorted(name for name in found if name.endswith(".js")), "main.js"]


def _file(name: str) -> str:
    return (resources.files(__name__) / name).read_text(encoding="utf-8")
