"""Writes diagrams, interactive pages and plots to files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Unpack

from mpsim import limits
from mpsim.designs import Design, as_circuit
from mpsim.errors import MpsimError
from mpsim.machines.machine import Machine
from mpsim.proofs.attractors.landscape import Landscape
from mpsim.running import Setup, check_keywords, prepare
from mpsim.signals.trace import Trace
from mpsim.simulation.simulator import Simulator, Values, checked_count
from mpsim.support.files import PathLike, write_bytes
from mpsim.views import picture_format
from mpsim.views.inline_page import InlinePage

Style = Literal["wave", "raster"]


def draw(
    design: Design,
    path: PathLike,
    *,
    depth: int | None = None,
    tick: int | None = None,
    stimulus: Values | None = None,
    simulator: Simulator | None = None,
    **setup: Unpack[Setup],
) -> None:
    """Draws the diagram of a circuit, or the state diagram of a machine.

    Args:
        design: The circuit or machine. To draw a machine's net, pass `compile(machine)`.
        path: The file to write: `.svg`, `.png`, `.pdf`, or `.dot` for Graphviz source.
        depth: How many levels of parts to open. The default is as many as are easy to read.
        tick: Run the circuit up to this tick, and colour the cells that fire then.
        stimulus: The inputs for that run, as for `run`.
        simulator: A simulator of this circuit to use for that run. It is reset first.
        **setup: Other inputs, initial values and the seed for that run. See `Setup`.

    Raises:
        MpsimError: The extension is unknown, an input is wrong, or the picture would be too large.
    """
    from mpsim.views.diagrams.circuit_diagram import diagram
    from mpsim.views.diagrams.render import is_picture, save_diagram
    from mpsim.views.diagrams.state_diagram import state_diagram

    check_keywords(setup)
    path, past, stuck = Path(path), None, []
    if isinstance(design, Machine) and tick is None:
        save_diagram(state_diagram(design, is_picture(path)), path)
        return
    circuit = as_circuit(design)
    if tick is not None:
        simulator, given = prepare(simulator or circuit, stimulus, setup)
        reach = int(simulator.netlist.reach.max(initial=1))
        limits.EXPLAINED_TICK.check(checked_count(tick, "a tick"))
        past = simulator.last_ticks(given, tick + 1, reach)
        stuck = simulator.stuck.tolist()
    save_diagram(diagram(circuit, depth, past, is_picture(path), stuck).dot, path)


def draw_basins(landscape: Landscape, path: PathLike) -> None:
    """Draws the states of a small circuit, with an arrow from each state to the next.

    Each basin has a colour. If there are more than 64 states, they are dots, and a legend lists
    the attractors.

    Args:
        landscape: The result of `attractors`. If that did not try every state, because of `sample`
            or `period`, only the attractors are drawn.
        path: The file to write: `.svg`, `.png`, `.pdf`, or `.dot` for Graphviz source.

    Raises:
        MpsimError: The extension is unknown, or the picture would be too large.
    """
    from mpsim.views.diagrams.basin_diagram import basin_diagram
    from mpsim.views.diagrams.render import is_picture, save_diagram

    save_diagram(basin_diagram(landscape, is_picture(Path(path))), Path(path))


def view(
    circuit: Design,
    path: PathLike | None = None,
    *,
    depth: int | None = None,
    stimulus: Values | None = None,
    simulator: Simulator | None = None,
    source: Sequence[str] = (),
    **setup: Unpack[Setup],
) -> InlinePage | None:
    """Makes a web page on which you can run a circuit step by step. It works offline.

    Args:
        circuit: A circuit, or a machine, whose page also shows its states.
        path: The `.html` file to write. Leave it out to show the page in a notebook.
        depth: How many levels of parts to open. The default is as many as are easy to read.
        stimulus: The inputs that the page plays until you change one, as for `run`.
        simulator: A simulator of this circuit, from which the page takes its initial values, its
            stuck cells and its seed.
        source: The arguments that name the circuit in the `run` command that the page offers to
            copy, such as `["adder.mp"]`. The default is the circuit's name with `.mp`.
        **setup: Other inputs, initial values and the seed. See `Setup`.

    Returns:
        Without `path`, the page, which a notebook shows below the cell. Otherwise None.

    Raises:
        MpsimError: The file is not `.html`, an input is wrong, or the circuit is too large.
    """
    from mpsim.views.page import page

    if path is not None and Path(path).suffix.lower() not in (".html", ".htm"):
        raise MpsimError(f"a page is written as .html, not as `{Path(path).name}`")
    net = as_circuit(circuit)
    simulator, given = prepare(simulator or net, stimulus, setup)
    html = page(circuit, simulator, given, depth, source, net)
    if path is None:
        return InlinePage(html)
    write_bytes(Path(path), html.encode())
    return None


def plot(trace: Trace, path: PathLike, style: Style | None = None) -> None:
    """Draws a trace as a picture.

    Args:
        trace: The trace. Of a batch, the first stream is drawn.
        path: The file to write: `.svg`, `.png` or `.pdf`.
        style: `"wave"` for a line for each signal, or `"raster"` for a pixel for each value. The
            default is a waveform for up to 40 rows and 2,000 ticks, and a raster otherwise.

    Raises:
        MpsimError: The extension is unknown, or the trace is too large for a waveform.
    """
    from mpsim.views.plots.traces import trace_picture

    write_bytes(Path(path), trace_picture(trace, picture_format(Path(path)), style))
