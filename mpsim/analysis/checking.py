"""Finds errors in a file, warns about likely mistakes, and measures the circuit."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Unpack

import numpy as np

from mpsim.analysis.testing import cases_in
from mpsim.circuit import exact, structure
from mpsim.circuit.cells import Node
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist, lower
from mpsim.designs import Design, as_circuit
from mpsim.errors import MpsimError, Place, listing
from mpsim.formats.reading import LoadOptions
from mpsim.language.elaboration.elaborate import Elaboration
from mpsim.language.elaboration.mistakes import Mistakes
from mpsim.language.program import Params, Program
from mpsim.machines.machine import Machine
from mpsim.support.files import LIBRARY, PathLike


class Remark(NamedTuple):
    """A warning.

    Attributes:
        message: what is probably wrong.
        place: where it is in the source, or None.
    """

    message: str
    place: Place | None


@dataclass(frozen=True)
class Report:
    """The size of a circuit, and warnings about it.

    Attributes:
        name: the name of the circuit.
        inputs: the number of input signals. Each element of an array counts.
        outputs: the number of output signals.
        cells: the number of cells.
        fibers: the number of fibers.
        latency: the result of `latency`.
        quickest_path: the shortest delay from an input to an output, or None if there are loops.
        largest_fan_in: the largest number of fibers that end on one cell.
        largest_weight: the largest absolute value of a weight.
        warnings: likely mistakes, each with a `message` and a `place`.
    """

    name: str
    inputs: int
    outputs: int
    cells: int
    fibers: int
    latency: int
    quickest_path: int | None
    largest_fan_in: int
    largest_weight: exact.Number
    warnings: list[Remark]


def check(design: Design, machine_parts: Iterable[Machine] = ()) -> Report:
    """Measures a circuit or a machine, and warns about likely mistakes.

    For example, it warns about a cell that can never fire, and about a state that is never reached.

    Args:
        design: a circuit, a machine or a function. The last two are measured by their nets.
        machine_parts: machines that the circuit uses as parts, to get their warnings too.

    Returns:
        The figures and the warnings.

    Raises:
        MpsimError: the machine has no canonical net, or the circuit is too large.
    """
    circuit = as_circuit(design)
    netlist = lower(circuit)
    machines = [design] if isinstance(design, Machine) else list(machine_parts)
    warnings = [remark for machine in machines for remark in _machine_warnings(machine)]
    if not circuit.directory.outputs.signals:
        warnings.append(Remark(f"`{circuit.name}` has no output", None))
    if isinstance(design, Circuit):
        warnings += _circuit_warnings(circuit, netlist)
    fibers = netlist.fibers
    return Report(
        name=circuit.name,
        inputs=netlist.size - circuit.cell_count,
        outputs=len(circuit.directory.outputs.signals),
        cells=circuit.cell_count,
        fibers=fibers.size,
        latency=structure.latency(netlist),
        quickest_path=structure.quickest_path(netlist),
        largest_fan_in=structure.largest_fan_in(netlist),
        largest_weight=exact.largest(fibers.weight[~fibers.veto]),
        warnings=list(dict.fromkeys(warnings)),
    )


def check_file(
    path: PathLike, params: Params | None = None, **options: Unpack[LoadOptions]
) -> Report:
    """Looks for errors in a file, and then does what `check` does for its top definition.

    Unless you give `top`, the other definitions and their tests are checked for errors too.

    Args:
        path: a source file, a JSON file or a machine file.
        params: values for the parameters of the top definition, as for `load`.
        **options: how to read the file. See `LoadOptions`.

    Returns:
        The figures and the warnings for the top definition.

    Raises:
        MpsimError: the file cannot be read, or has a mistake.
    """
    program, top = Program(path, options), options.get("top")
    elaboration, blueprint = Elaboration(program), program.blueprint(top, params)
    with Mistakes() as mistakes:
        try:
            design = elaboration.design(blueprint, options.get("start"))
            report = check(design, elaboration.machines)
        except MpsimError as error:
            mistakes.add(error)
        for other in map(program.blueprint, () if top else program.file.definitions):
            if other.definition is not blueprint.definition and all(other.parameters.values()):
                try:
                    as_circuit(Elaboration(program).design(other))
                except MpsimError as error:
                    mistakes.add(error)
    if not params:  # the tests were written for the default values
        list(cases_in(program, {}))
    return report


def _circuit_warnings(circuit: Circuit, netlist: Netlist) -> Iterator[Remark]:
    yield from _about(circuit, netlist, structure.silent_cells(netlist), "can never fire")
    if circuit.directory.outputs.signals:
        dead = structure.dead_signals(netlist)
        yield from _about(circuit, netlist, dead, "is dead: no output depends on it")


def _about(circuit: Circuit, netlist: Netlist, signals: Array, what: str) -> Iterator[Remark]:
    """One warning for each declaration, even if it declares many cells or is used many times."""
    nodes = list(circuit.nodes())
    owners, firsts, counts = np.unique(
        netlist.directory.signals.owners(signals), return_index=True, return_counts=True
    )
    found = defaultdict(list)
    for owner, first, count in zip(owners, signals[firsts], counts, strict=True):
        name, node = nodes[owner]
        if _is_the_users(node):
            found[node.get("place") or name].append((first, count))
    for members in found.values():
        first, more = int(members[0][0]), sum(count for _, count in members) - 1
        others = f" (and {more:,} more like it)" if more else ""
        yield Remark(f"`{netlist.name(first)}` {what}{others}", netlist.place(first))


def _is_the_users(node: Node) -> bool:
    """Whether the user wrote this cell: it is not a constant, nor from a machine or the library."""
    is_generated = "note" in node or ("place" in node and node["place"].file.startswith(LIBRARY))
    return not node.get("constant") and not ("part" in node and is_generated)


def _machine_warnings(machine: Machine) -> Iterator[Remark]:
    import networkx as nx

    places = {t.target: t.place for t in reversed(machine.transitions)}
    places |= {t.source: t.place for t in reversed(machine.transitions)}
    for state, guards in machine.gaps():
        if guards:
            message = f"gap: the state `{state}` has no transition on {listing(guards)}"
        else:
            message = f"the state `{state}` has too many patterns to search for gaps"
        yield Remark(message, places.get(state, machine.place))
    graph = nx.DiGraph((t.source, t.target) for t in machine.transitions if t.target is not None)
    graph.add_edges_from(((), state) for state in machine.starts)
    reached = nx.descendants(graph, ())
    for state in (state for state in machine.states if state not in reached):
        message = f"the state `{state}` is never reached, so its cells can never fire"
        yield Remark(message, places.get(state, machine.place))
    emitted = {name for t in machine.transitions for name in t.emits}.union(*machine.moore.values())
    if silent := [name for name in machine.output_names if name not in emitted]:
        yield Remark(f"nothing emits {listing(silent)}, which can never fire", machine.place)
