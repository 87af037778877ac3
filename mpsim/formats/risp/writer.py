"""Writes a circuit as a RISP network."""

import json
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from mpsim import limits
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.netlist import lower
from mpsim.designs import Design, as_circuit
from mpsim.errors import MpsimError, counted
from mpsim.formats.circuits.side_files import SideFiles
from mpsim.formats.risp.neurons import Network
from mpsim.formats.risp.translation import translate

_LARGEST = 2**31 - 1  # RISP checks that its limits fit a C `int`


class RispNetwork(NamedTuple):
    """A circuit as a network for the RISP processor.

    Attributes:
        text: the JSON text.
        shift: how many ticks later the outputs fire when mpsim reads the text again. RISP's own
            time is one less than mpsim's tick, so there they are `shift - 1` steps late.
        inputs: for each input of the circuit, such as `x[0]`, the id of its neuron.
        outputs: the same for each output.
        start: the id of an extra input neuron that needs one spike at time 0, or `None`.
    """

    text: str
    shift: int
    inputs: dict[str, int]
    outputs: dict[str, int]
    start: int | None


def write_risp(circuit: Circuit, _: SideFiles, note: Callable[[str], None]) -> str:
    network = to_risp(circuit)
    note(f"the outputs are shifted by {counted(network.shift, 'tick')}")
    if (start := network.start) is not None:
        note(f"there is an extra input, `in{start}`, which needs one start spike at time 0")
    return network.text


def to_risp(design: Design) -> RispNetwork:
    """Writes a circuit as a network for the RISP processor, with the same spikes at its outputs.

    Args:
        design: a circuit of `step` cells and exact `integrate` cells. For a machine or a function,
            its net is written.

    Returns:
        The text, and what you need to know to run it.

    Raises:
        MpsimError: a cell cannot be built from RISP's neurons, or the circuit is too large.
    """
    circuit = as_circuit(design)
    directory = circuit.directory
    limits.FLAT_GRAPH.check(directory.signals.count + circuit.fiber_count)
    network = translate(lower(circuit))
    inputs = {network.neurons[k].name: k for k in network.inputs if k != network.start}
    outputs = dict(zip(directory.outputs.names.flat(), network.outputs, strict=True))
    shift = network.lead + 1

    # The reader puts these in `meta`, so that `verify` can compare the network with its original.
    names = [[f"in{k}", name] for name, k in inputs.items()]
    names += [[f"n{k}", name] for name, k in outputs.items()]
    meta: dict[str, Any] = {"shift": shift, "original_names": names}
    if network.start is not None:
        meta["start_input"] = f"in{network.start}"
    if isinstance(lag := circuit.meta.get("lag"), int) and lag >= 0:
        meta["lag"] = lag + shift
    return RispNetwork(_text(network, meta), shift, inputs, outputs, network.start)


def _text(network: Network, meta: dict[str, Any]) -> str:
    has_leak = not all(neuron.leaks for neuron in network.neurons)
    nodes: list[object] = []
    edges: list[object] = []
    thresholds, weights, delays = {0, 1}, {0, 1}, {1}
    for number, neuron in enumerate(network.neurons):
        values = [neuron.threshold, *[int(neuron.leaks)] * has_leak]
        nodes.append({"id": number, "name": neuron.name, "values": values})
        edges += ({"from": s, "to": number, "values": [w, d]} for s, d, w in neuron.synapses)
        own = {weight for *_, weight in neuron.synapses}
        if max(map(abs, {neuron.threshold, network.floor * (not neuron.leaks), *own})) > _LARGEST:
            raise MpsimError(
                f"RISP cannot take `{neuron.name}`: when its weights and threshold are scaled to "
                f"whole numbers, one of them is larger than {_LARGEST:,}",
                hint="round them to fewer digits",
            )
        thresholds.add(neuron.threshold)
        weights |= own
        delays |= {delay for _, delay, _ in neuron.synapses}
    limits.FLAT_GRAPH.check(len(nodes) + len(edges))
    limits.DELAY.check(max(delays))

    # RISP loads a network only if `Properties` has exactly the ranges of `proc_params`.
    properties = {
        "node_properties": [
            *[_property("Leak", "B", 1, {0, 1})] * has_leak,
            _property("Threshold", "I", 0, thresholds),
        ],
        "edge_properties": [
            _property("Delay", "I", 1, delays),
            _property("Weight", "I", 0, weights),
        ],
        "network_properties": [],
    }
    parameters = {
        "discrete": True,
        "leak_mode": "configurable" if has_leak else "all",
        "max_delay": max(delays),
        "min_potential": network.floor,
        "min_threshold": min(thresholds),
        "max_threshold": max(thresholds),
        "min_weight": min(weights),
        "max_weight": max(weights),
        "spike_value_factor": 1,
        "threshold_inclusive": True,
    }
    associated = {"other": {"proc_name": "risp"}, "proc_params": parameters, "mpsim": meta}
    return (
        f'{{"Properties": {json.dumps(properties)},\n'
        f' "Nodes": {_lines(nodes)},\n "Edges": {_lines(edges)},\n'
        f' "Inputs": {network.inputs},\n "Outputs": {network.outputs},\n "Network_Values": [],\n'
        f' "Associated_Data": {json.dumps(associated)}}}\n'
    )


def _property(name: str, letter: str, index: int, values: set[int]) -> dict[str, object]:
    """RISP writes the type as a character's code: `I` for whole numbers, and `B` for 0 or 1."""
    place = {"name": name, "type": ord(letter), "index": index, "size": 1}
    return place | {"min_value": float(min(values)), "max_value": float(max(values))}


def _lines(items: Iterable[object]) -> str:
    return "[" + ",".join(f"\n  {json.dumps(item)}" for item in items) + "]"
