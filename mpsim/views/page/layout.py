"""Decides from a circuit's `meta` and shapes what its page asks for, and what it answers."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mpsim.circuit import structure
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.circuit.names import flat_names
from mpsim.circuit.netlist import Netlist
from mpsim.errors import MpsimError, located
from mpsim.language.writing.circuit_source import quoted
from mpsim.views.page.machines import machine_layout
from mpsim.views.page.models import learner_layout, memory_layout
from mpsim.views.page.pieces import Layout, Piece, picture
from mpsim.views.page.saved_machines import MachineInNet


def layout_data(machine: MachineInNet | None, circuit: Circuit, netlist: Netlist) -> dict[str, Any]:
    """`answer` names a script in `answers/`, and each of `fields` one of `panels/inputs.js`."""
    own = (
        (machine and machine_layout(machine, circuit, netlist))
        or memory_layout(circuit, netlist)
        or learner_layout(circuit, netlist)
        or _tape_layout(circuit)
        or Layout({"type": "outputs", "lag": _lag(circuit, netlist)})
    )
    directory = circuit.directory
    arrays = {name: directory.signals.numbers(name) for name in directory.signals.entries}
    inputs = {name: arrays[name] for name in directory.inputs}
    outputs = dict(directory.outputs.items())
    taken = {signal for field in own.fields for signal in field["signals"]}
    fields = list(own.fields)
    for name, signals in inputs.items():
        if taken.isdisjoint(signals.ravel().tolist()):
            fields += _input_fields(name, signals, netlist)
    for name, signals in outputs.items():
        if signals.ndim == 2 and taken.isdisjoint(signals.ravel().tolist()):
            fields.append(_board(name, signals, netlist))
    return {
        "answer": own.answer,
        "fields": fields,
        "pulses": own.pulses,
        "stopOn": _stop_signals(circuit),
        "inputs": _groups(inputs, netlist),
        "outputs": _groups(outputs, netlist),
        "cells": _groups({k: v for k, v in arrays.items() if k not in inputs}, netlist),
    }


def _groups(arrays: dict[str, Array], netlist: Netlist) -> list[Piece]:
    return [
        {
            "name": name,
            "quoted": quoted(name),
            "shape": signals.shape,
            "signals": signals.ravel().tolist(),
            "isBit": bool(netlist.is_bit[signals].all()),
        }
        for name, signals in arrays.items()
    ]


def _input_fields(name: str, signals: Array, netlist: Netlist) -> Iterator[Piece]:
    flat = signals.ravel().tolist()
    if not netlist.is_bit[signals].all():
        for label, signal in zip(flat_names(name, signals.shape), flat, strict=True):
            yield {"type": "real", "label": label, "signals": [signal]}
    elif signals.ndim == 2:
        yield picture(name, signals, signals.shape, low=0) | {"draws": "inputs"}
    elif flat:
        yield {"type": "number" if len(flat) > 1 else "bit", "label": name, "signals": flat}


def _lag(circuit: Circuit, netlist: Netlist) -> int | None:
    """After how many ticks steady inputs give steady outputs. None if the circuit remembers."""
    has_memory = any(kind.has_memory or kind.reads_previous != "never" for kind in netlist.kinds)
    if has_memory or netlist.noise.cells.size or structure.loop_cells(netlist).size:
        return None
    return structure.settling_time(netlist) if circuit.inputs else None


def _board(name: str, signals: Array, netlist: Netlist) -> Piece:
    """Drawing sets the `init` of cells in a loop. On other cells it would last only one tick."""
    board = picture(name, signals, signals.shape, low=0 if netlist.is_bit[signals].all() else -1)
    looped = structure.loop_cells(netlist)
    for cells in (signals.ravel(), _copied(signals.ravel(), netlist)):
        if cells.size and np.isin(cells, looped).all():
            return board | {"draws": "start", "start": cells.tolist()}
    return board


def _copied(cells: Array, netlist: Netlist) -> Array:
    """The source of each cell, if each has just one, apart from vetoes. Otherwise nothing."""
    fibers = netlist.fibers.take(~netlist.fibers.veto)
    source = np.zeros(netlist.size, int)
    source[fibers.target] = fibers.source
    sources, counts = source[cells], np.bincount(fibers.target, minlength=netlist.size)[cells]
    is_copy = (counts == 1).all() and np.unique(sources).size == cells.size
    return (
        sources if is_copy and (netlist.kind[sources] == netlist.kind[cells]).all() else cells[:0]
    )


def _named(circuit: Circuit, key: str, name: object) -> Array:
    with located(None, f"`meta {key}`"):
        if not isinstance(name, str):
            raise MpsimError("expected the name of a signal, in quotes")
        return circuit.directory.find(name)


def _stop_signals(circuit: Circuit) -> list[tuple[str, list[int]]]:
    given = circuit.meta.get("stop_on", [])
    names = given if isinstance(given, list) else [given]
    return [(name, _named(circuit, "stop_on", name).ravel().tolist()) for name in names]


def _tape_layout(circuit: Circuit) -> Layout | None:
    if not circuit.meta.keys() >= {"tape", "head"}:
        return None
    tape, head = (_named(circuit, key, circuit.meta[key]) for key in ("tape", "head"))
    if tape.ndim != 1 or head.shape[:1] != tape.shape:
        raise MpsimError("`meta head` must name an array with a row for each cell of `meta tape`")
    rows = head.reshape(tape.size, -1).tolist()
    return Layout({"type": "tape", "tape": tape.tolist(), "head": rows})
