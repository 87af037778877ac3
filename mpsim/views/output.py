"""Writes diagrams, pages and plots to files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from mpsim import limits
from mpsim.circuit.circuit import Circuit
from mpsim.designs import as_circuit
from mpsim.errors import MpsimError
from mpsim.machines.machine import Machine
from mpsim.signals.trace import Trace
from mpsim.simulation.simulator import Simulator, checked_count
from mpsim.support.files import PathLike, write_bytes
from mpsim.views import picture_format


def draw(
    design: Circuit | Machine,
    path: PathLike,
    *,
    depth: int | None = None,
    tick: int | None = None,
    stimulus: Mapping[str, object] | None = None,
    simulator: Simulator | None = None,
) -> None:
    """Writes a circuit diagram or a state diagram as `.svg`, `.png`, `.pdf` or `.dot`.

    Args:
        depth: how many levels of parts are open; by default as many as are easy to read.
        tick: colours what fires then, under `stimulus`.
        simulator: one of this circuit, to give it an `init`, stuck cells or a seed.
    """
    from mpsim.views.diagrams.circuit_diagram import diagram
    from mpsim.views.diagrams.render import is_picture, save_diagram
    from mpsim.views.diagrams.state_diagram import state_diagram

    path, past, stuck = Path(path), None, []
    if isinstance(design, Machine) and tick is None:
        save_diagram(state_diagram(design, is_picture(path)), path)
        return
    circuit = as_circuit(design)
    if tick is not None:
        simulator = simulator or Simulator(circuit)
        reach = int(simulator.netlist.reach.max(initial=1))
        limits.EXPLAINED_TICK.check(checked_count(tick, "a tick"))
        past = simulator.last_ticks(stimulus, tick + 1, reach)
        stuck = simulator.stuck.tolist()
    save_diagram(diagram(circuit, depth, past, is_picture(path), stuck).dot, path)


def view(
    circuit: Circuit,
    path: PathLike,
    *,
    depth: int | None = None,
    stimulus: Mapping[str, object] | None = None,
    simulator: Simulator | None = None,
) -> None:
    """Writes one offline page on which the circuit runs. The arguments are those of `draw`."""
    from mpsim.views.page import page

    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise MpsimError(f"a page is written as .html, not as `{Path(path).name}`")
    circuit = as_circuit(circuit)
    text = page(circuit, simulator or Simulator(circuit), stimulus or {}, depth)
    write_bytes(Path(path), text.encode())


def plot(trace: Trace, path: PathLike, style: Literal["wave", "raster"] | None = None) -> None:
    """Writes a trace as `.svg`, `.png` or `.pdf`: a waveform if it is small, and else a raster."""
    from mpsim.views.plots import traces as plots

    write_bytes(Path(path), plots.trace_picture(trace, picture_format(Path(path)), style))
