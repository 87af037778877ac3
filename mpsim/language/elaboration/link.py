"""The last step of loading: copies a module and its parts into one circuit, and resolves `=`."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mpsim.circuit.cells import cell_node, kind_of, names_a_signal
from mpsim.circuit.circuit import Circuit, Origin
from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import Fibers
from mpsim.circuit.kinds import BITS
from mpsim.circuit.names import fresh
from mpsim.errors import MpsimError, Place, located
from mpsim.language.elaboration.module import ONE, ZERO, Module

_NO_SIGNAL = -1


class _Instance(NamedTuple):
    module: Module
    first: int  # slot
    path: tuple[str, ...]  # the names of the parts around it


def link(top: Module, origins: list[Origin]) -> Circuit:
    circuit = Circuit(top.name)
    circuit.meta, circuit.origins = top.meta, origins
    instances = list(_instances(top, 0, ()))
    circuit.parts = {instance.path: instance.module.name for instance in instances[1:]}
    copies = defaultdict(list)
    for instance in instances:
        copies[instance.module].append(instance.first)
    firsts = {module: np.array(slots, np.int32)[:, None] for module, slots in copies.items()}
    joins = np.concatenate([_copied_joins(module, first) for module, first in firsts.items()])

    # The last two entries belong to the constants, whose slots are negative.
    signal = np.full(top.names.count + 2, _NO_SIGNAL, np.int32)
    is_bit, wants_bit = np.ones(signal.size, bool), np.zeros(signal.size, bool)
    for instance in instances:
        _add_nodes(circuit, instance, signal, is_bit, wants_bit)
    for slot, value in ((ZERO, 0), (ONE, 1)):
        if (joins[:, 1] == slot).any():
            node = cell_node("step", (), "sync", {"threshold": 1 - value, "init": value})
            name = fresh(fresh(f"const{value}", top.outputs), circuit.directory.signals)
            signal[slot] = circuit.add_node(name, node | {"constant": True})

    root = _roots(joins, signal.size)
    signal = signal[root]
    for port, _, origin in joins[signal[joins[:, 0]] == _NO_SIGNAL][:1]:
        message = f"`{top.slot_name(port)}` is joined in a circle, with no cell or input in it"
        raise MpsimError(message, _place(origins[origin]))
    for port, _, origin in joins[(wants_bit & ~is_bit[root])[joins[:, 0]]][:1]:
        name = circuit.directory.signals.name(signal[port])
        message = f"`{top.slot_name(port)}` is a bit input, and `{name}` is not a bit"
        raise MpsimError(message, _place(origins[origin]), "declare that input `real`")

    for module, first in firsts.items():
        source, target, *rest = module.fibers.collect()
        repeated = (np.tile(column, first.size) if first.size > 1 else column for column in rest)
        ends = (signal[(first + end).ravel()] for end in (source, target))
        circuit.add_fibers(Fibers(*ends, *repeated))
    _add_ports(circuit, instances, signal)
    _name_settings(circuit, instances, signal)
    return circuit


def _name_settings(circuit: Circuit, instances: list[_Instance], signal: Array) -> None:
    """Gives each setting that is a signal the flat name of that signal."""
    for module, first, path in instances:
        for (name, key), slot in module.setting_slots.items():
            if (cell := ".".join([*path, name])) in circuit.directory.signals.entries:
                node = circuit.node(cell)
                node[key] = circuit.directory.signals.name(signal[first + slot])
                if not names_a_signal(node[key]):
                    message = f"the `{key}` is the signal `{node[key]}`, which looks like a number"
                    raise MpsimError(message, node["place"], "give that signal another name")


def _place(origin: Origin) -> Place | None:
    return origin if isinstance(origin, Place) else None


def _instances(module: Module, first: int, path: tuple[str, ...]) -> Iterator[_Instance]:
    yield _Instance(module, first, path)
    for name, part in module.parts.items():
        for k, (inner, offset) in enumerate(zip(part.modules, part.firsts.tolist(), strict=True)):
            yield from _instances(inner, first + offset, (*path, part.name(name, k)))


def _copied_joins(module: Module, firsts: Array) -> Array:
    ports, signals, origins = module.joins.T
    columns = firsts + ports, np.where(signals < 0, signals, firsts + signals), origins
    return np.stack(np.broadcast_arrays(*columns), axis=-1).reshape(-1, 3)


def _add_nodes(
    circuit: Circuit, instance: _Instance, signal: Array, is_bit: Array, wants_bit: Array
) -> None:
    module, base, path = instance
    for name, node in module.nodes.items():
        first, shape = module.names.entries[name]
        size = math.prod(shape)
        slots = slice(base + first, base + first + size)
        if path and node["kind"] == "input":
            wants_bit[slots] = "real" not in node
        elif size:
            placed = node | {"part": path} if path else node
            with located(node.get("place")):
                start = circuit.add_node(".".join([*path, name]), placed)
            signal[slots] = np.arange(start, start + size)
            is_bit[slots] = kind_of(node).values == BITS


def _roots(joins: Array, size: int) -> Array:
    """For each slot, the end of its chain of joins. Each round doubles the distance followed."""
    root = np.arange(size, dtype=np.int32)
    ports = joins[:, 0]
    root[ports] = joins[:, 1] % size
    for _ in range(len(joins).bit_length()):
        root[ports] = root[root[ports]]
    return root


def _add_ports(circuit: Circuit, instances: list[_Instance], signal: Array) -> None:
    top = instances[0].module
    for name, slots in top.outputs.items():
        if slots.size:
            with located(top.places[name]):
                circuit.add_output(name, np.asarray(signal[slots]))
    ports = circuit.directory.ports
    for module, first, path in instances[1:]:
        for name in dict.fromkeys(module.port_names()):
            slots = module.outputs[name] if name in module.outputs else module.names.numbers(name)
            flat = ".".join([*path, name])
            if slots.size and ports.names.rival(flat, slots.shape) is None:
                ports.add(flat, np.asarray(signal[first + slots]))
                if name not in module.outputs:
                    circuit.directory.input_ports.add(flat)
