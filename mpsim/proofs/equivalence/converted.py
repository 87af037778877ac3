"""Compares a converted circuit, such as a RISP network, with the one that it was made from.

Its `meta original_names` pairs each port with its earlier name, and its `meta start_input` names an
extra input that needs one pulse at tick 0.
"""

from mpsim.circuit.cells import cell_node
from mpsim.circuit.circuit import Circuit
from mpsim.designs import Design


def original_names(design: Design) -> dict[str, str]:
    pairs = design.meta.get("original_names") if isinstance(design, Circuit) else None
    found = [pair for pair in pairs if isinstance(pair, list)] if isinstance(pairs, list) else []
    return {str(pair[0]): str(pair[1]) for pair in found if len(pair) == 2}


def partner_names(circuit: Design, spec: Design) -> dict[str, str]:
    """For each port of the circuit, its name in the specification, if one side is converted."""
    ours, theirs = original_names(circuit), original_names(spec)
    if ours:
        return {} if ours == theirs else ours  # two copies of one network have the same ports
    return {original: name for name, original in theirs.items()}


def self_starting(circuit: Circuit) -> Circuit:
    """The circuit with a cell that fires at tick 0, in place of its start input."""
    if (start := circuit.meta.get("start_input")) not in circuit.inputs:
        return circuit
    copy = Circuit(circuit.name)
    copy.meta, copy.origins = circuit.meta, circuit.origins
    for name, node in circuit.nodes():
        pulse = name == start and cell_node("step", node.get("shape", ()), "sync", {"init": 1})
        copy.add_node(name, pulse or node)
    copy.add_fibers(circuit.fibers())
    for name, signals in circuit.directory.outputs.items():
        copy.add_output(name, signals)
    return copy
