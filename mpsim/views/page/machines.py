"""The page of a machine, which reads the machine's state from the cells of its net."""

from collections import defaultdict

from mpsim.circuit.circuit import Circuit
from mpsim.circuit.netlist import Netlist
from mpsim.designs import Design
from mpsim.machines.canonical import state_cells
from mpsim.machines.machine import ACCEPT, Machine
from mpsim.signals.words import flat_inputs, symbol_inputs
from mpsim.views.page.pieces import Layout


def machine_layout(design: Design, circuit: Circuit, netlist: Netlist) -> Layout | None:
    directory = circuit.directory
    inputs = [int(directory.find(name)) for name in flat_inputs(directory)]
    symbols = {s: int(directory.find(name)) for s, name in symbol_inputs(directory).items()}
    if isinstance(design, Machine):
        states = state_cells(design)
        symbols = symbols if design.symbols else {}
    elif len(symbols) == len(inputs) > 0 and (found := _saved_states(netlist, symbols)):
        states = found
    else:
        return None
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


def _saved_states(netlist: Netlist, symbols: dict[str, int]) -> dict[str, dict[int, int]]:
    """The states of a canonical net that was saved as a circuit, from the names of its cells.

    The cells that feed `c_Q_X` lead into the state Q, and so does the cell `c_X_to_Q`. A cell that
    leads into no state with a known name stands for a state of its own.
    """
    names, fibers = netlist.directory.signals.flat(), netlist.fibers
    if "start" not in names:
        return {}
    symbol_of = {signal: symbol for symbol, signal in symbols.items()}
    pairs = list(zip(fibers.source.tolist(), fibers.target.tolist(), strict=True))
    reads = {cell: symbol_of[source] for source, cell in pairs if source in symbol_of}
    states: dict[str, dict[int, int]] = defaultdict(dict)
    for source, cell in pairs:
        if cell in reads and names[cell].startswith(to := f"c_{reads[cell]}_to_"):
            states[names[cell].removeprefix(to)][cell] = 1
        elif cell in reads and source not in symbol_of and names[cell].startswith("c_"):
            states[names[cell][2:].removesuffix(f"_{reads[cell]}")][source] = 1
    placed = {cell for cells in states.values() for cell in cells}
    others = [cell for cell in (names.index("start"), *reads) if cell not in placed]
    return states and states | {f"after {names[cell]}": {cell: 1} for cell in others}
