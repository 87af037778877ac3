"""A part as a circuit of its own, so that it can be drawn without what surrounds it."""

from collections import defaultdict

import numpy as np

from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import Fibers
from mpsim.circuit.names import fresh
from mpsim.circuit.noise import NO_SIGNAL, noise_of
from mpsim.errors import unknown

PartPath = tuple[str, ...]


def inside(circuit: Circuit, path: PartPath) -> tuple[Circuit, Array]:
    """The part, and for each of its signals the number of that signal in the whole circuit."""
    if path not in circuit.parts:
        raise unknown("part", ".".join(path), map(".".join, circuit.parts))
    directory, prefix, nodes = circuit.directory, ".".join(path) + ".", dict(circuit.nodes())
    own = {name: node for name, node in nodes.items() if node.get("part", ())[: len(path)] == path}
    is_own = np.zeros(directory.signals.count, bool)
    for name in own:
        is_own[directory.signals.numbers(name)] = True
    ports = {name: some for name, some in directory.ports.items() if name.startswith(prefix)}
    every, noise = circuit.fibers(), noise_of(nodes, directory)
    fibers = every.take(is_own[every.target])
    is_heated = is_own[noise.cells] & (noise.source != NO_SIGNAL)
    needed = np.concatenate([fibers.source, noise.source[is_heated]])

    part, outer = Circuit(circuit.parts[path] or path[-1]), list[int]()
    for name, signals in _inputs(circuit, prefix, ports, is_own, needed).items():
        is_real = "real" in nodes[directory.signals.owner(signals.flat[0])]
        part.add_input(name, signals.shape, real=is_real)
        outer += signals.ravel().tolist()
    cells = np.flatnonzero(is_own)
    numbers, local = np.array([*outer, *cells], int), np.full(is_own.size, NO_SIGNAL, np.int32)
    local[numbers] = np.arange(numbers.size)
    for name, node in own.items():
        settings, below = dict(node), node["part"][len(path) :]
        del settings["part"]
        part.add_node(name.removeprefix(prefix), settings | ({"part": below} if below else {}))
    for name, node in part.nodes():
        if isinstance(node.get("temperature"), str):
            source = local[directory.find(own[prefix + name]["temperature"]).flat[0]]
            node["temperature"] = part.directory.signals.name(int(source))
    part.add_fibers(Fibers(local[fibers.source], local[fibers.target], *fibers[2:]))

    inner = (other for other in circuit.parts if other[: len(path)] == path != other)
    part.parts = {other[len(path) :]: circuit.parts[other] for other in inner}
    for flat, signals in ports.items():
        name, some = flat.removeprefix(prefix), np.asarray(local[signals])
        if (some == NO_SIGNAL).any():
            continue
        if "." in name:
            part.directory.ports.add(name, some)
            if flat in directory.input_ports:
                part.directory.input_ports.add(name)
        elif flat not in directory.input_ports:
            part.directory.outputs.add(name, some)
    return part, numbers


def _inputs(
    circuit: Circuit, prefix: str, ports: dict[str, Array], is_own: Array, needed: Array
) -> dict[str, Array]:
    """The input ports, and then any other signal from outside that the part reads.

    Fibers do not record the port that they pass. So ports with the same signals become one input,
    and a port that the part feeds itself is left out.
    """
    names = defaultdict(list)
    for flat, signals in ports.items():
        name = flat.removeprefix(prefix)
        if flat in circuit.directory.input_ports and "." not in name and not is_own[signals].all():
            names[signals.shape, signals.tobytes()].append(name)
    found = {", ".join(same): ports[prefix + same[0]] for same in names.values()}
    known = np.concatenate([np.flatnonzero(is_own), *(some.ravel() for some in found.values())])
    for signal in np.setdiff1d(needed, known).tolist():
        found[fresh(f"({circuit.directory.signals.name(signal)})", found)] = np.array(signal)
    return found
