"""The page of a machine, which reads the machine's state from the cells of its net."""

from mpsim.circuit.circuit import Circuit
from mpsim.circuit.netlist import Netlist
from mpsim.designs import Design
from mpsim.machines.canonical import state_cells
from mpsim.machines.machine import ACCEPT, Machine
from mpsim.signals.words import flat_inputs, symbol_inputs
from mpsim.views.page.pieces import Layout
from mpsim.views.page.saved_machines import MachineInNet, saved_machine


def machine_of(design: Design, circuit: Circuit, netlist: Netlist) -> MachineInNet | None:
    if isinstance(design, Machine):
        return MachineInNet(design, state_cells(design))
    return saved_machine(circuit, netlist)


def machine_layout(found: MachineInNet, circuit: Circuit, netlist: Netlist) -> Layout:
    directory, (machine, states) = circuit.directory, found
    inputs = [int(directory.find(name)) for name in flat_inputs(directory)]
    named = symbol_inputs(directory) if machine.symbols else {}
    symbols = {symbol: int(directory.find(name)) for symbol, name in named.items()}
    accept = directory.outputs.find(ACCEPT)
    answer = {
        "type": "machine",
        "states": [(state, list(cells.items())) for state, cells in states.items()],
        "symbols": list(symbols),
        "inputs": inputs,
        "accept": None if accept is None or accept.ndim else int(accept),
    }
    word = {"type": "word", "symbols": list(symbols), "signals": inputs}
    # A pattern lists its wires from the first, and a number would show them the other way round.
    wires = [{"type": "bit", "label": netlist.name(k), "signals": [k]} for k in inputs]
    fields = [word] if symbols else [word, *wires]
    return Layout(answer, fields if inputs else [], list(symbols.values()))
