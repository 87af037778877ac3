"""The boxes of a diagram: inputs, cells, arrays and closed parts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from mpsim.circuit.cells import Node, changed_settings, kind_of
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.edges import elements
from mpsim.circuit.exact import Array
from mpsim.circuit.names import flat_name
from mpsim.circuit.weights import weight_scale
from mpsim.errors import counted
from mpsim.views.diagrams.inside import PartPath
from mpsim.views.diagrams.text import span

_MOST_PORTS = 16  # that are listed in the box of a part
_MOST_NAMED = 8  # inputs, and outputs, that keep their own boxes in a summary by tick

BoxKind = Literal["input", "cell", "array", "part", "output"]
# How much is shown: each cell, each array and part, each array of parts, or only a summary.
Detail = Literal["cells", "arrays", "arrays of parts", "summary"]


class Bus(NamedTuple):
    """An array, or a port of a part."""

    name: str
    signals: Array

    @property
    def title(self) -> str:
        return flat_name(self.name, self.signals.shape)


@dataclass
class Box:
    kind: BoxKind
    lines: list[str]
    signals: list[int] = field(default_factory=list)
    frame: PartPath = ()  # the open parts around it
    is_output: bool = False  # a cell that is shown under its own name
    array: str = ""  # the array of cells, parts or outputs of which this is one element
    bus: Bus | None = None  # the array that this box shows whole
    path: PartPath = ()  # of a closed part, or of the first of an array of parts
    inputs: list[Bus] = field(default_factory=list)  # the ports of a closed part
    outputs: list[Bus] = field(default_factory=list)


def boxes_of(
    circuit: Circuit, depth: int, detail: Detail, most: float, ticks: Array | None = None
) -> list[Box] | None:
    """The boxes in the order of declaration, with `depth` levels of parts open.

    None if there are more than `most`. With `ticks`, the single cells of each tick are one box.
    """
    boxes, closed, layers = [], dict[PartPath, Box](), dict[float, Box]()
    shown, scale = set(circuit.directory.outputs.names), weight_scale(circuit)
    named = {name for some in (circuit.inputs, shown) if len(some) <= _MOST_NAMED for name in some}
    for name, node in circuit.nodes():
        numbers, part = circuit.directory.signals.numbers(name), node.get("part", ())
        if path := _closed_as(node, depth, detail):
            if path not in closed:
                own = part[: len(path)]
                closed[path] = Box(
                    "part", [path[-1], circuit.parts.get(own, "")], [], path[:-1], path=own
                )
                boxes.append(closed[path])
            closed[path].signals += numbers.ravel().tolist()
        elif ticks is not None and not numbers.ndim and ticks[numbers] >= 0 and name not in named:
            if (tick := float(ticks[numbers])) not in layers:
                boxes.append(layers.setdefault(tick, Box("array" if tick else "input", [])))
            layers[tick].signals.append(int(numbers))
        else:
            boxes += _opened(name, node, numbers, detail == "cells", name in shown, scale)
        if len(boxes) > most:
            return None
    for box in (*closed.values(), *layers.values()):
        box.lines.append(counted(len(box.signals), "input" if box.kind == "input" else "cell"))
    for path, box in closed.items():
        if _folded(path[-1]) != path[-1]:
            box.array = ".".join((*path[:-1], _folded(path[-1])))
    if detail != "summary":
        _add_ports(circuit, {".".join(p): box for p, box in closed.items() if p == box.path})
    return boxes


def _opened(
    name: str, node: Node, numbers: Array, opens_arrays: bool, is_output: bool, scale: int
) -> Iterator[Box]:
    frame, signals = node.get("part", ()), numbers.ravel().tolist()
    title = name.removeprefix("".join(f"{step}." for step in frame))
    is_input = node["kind"] == "input"
    if "shape" in node and not opens_arrays:
        bus = Bus(title, numbers)
        lines = [bus.title, *_settings(node, scale)]
        yield Box("input" if is_input else "array", lines, signals, frame, is_output, bus=bus)
        return
    array = name if "shape" in node else node.get("array", "")
    for (text, element), signal in zip(elements(title, node), signals, strict=True):
        lines = [text, *_settings(element, scale)]
        yield Box("input" if is_input else "cell", lines, [signal], frame, is_output, array)


def box_of(circuit: Circuit, boxes: list[Box]) -> Array:
    """For each signal, the number of its box."""
    found = np.zeros(circuit.directory.signals.count, np.int64)
    for number, box in enumerate(boxes):
        if box.kind != "output":
            found[box.signals] = number
    return found


def _closed_as(node: Node, depth: int, detail: Detail) -> PartPath:
    """The path of the box that hides this node. In a summary, a machine's gates are one box."""
    part: PartPath = node.get("part", ())
    if len(part) <= depth:
        return ("transitions",) if detail == "summary" and node.get("is_gate") else ()
    return (*part[:depth], part[depth] if detail in ("cells", "arrays") else _folded(part[depth]))


def _folded(part: str) -> str:
    return re.sub(r"(\[[0-9]+\])+\Z", "[*]", part)


def _add_ports(circuit: Circuit, parts: dict[str, Box]) -> None:
    for flat, signals in circuit.directory.ports.items() if parts else ():
        path, _, name = flat.rpartition(".")
        if box := parts.get(path):
            side = box.inputs if flat in circuit.directory.input_ports else box.outputs
            side.append(Bus(name, signals))
    for box in parts.values():
        if max(len(box.inputs), len(box.outputs)) > _MOST_PORTS:
            box.inputs, box.outputs = [], []


def _settings(node: Node, scale: int) -> Iterator[str]:
    if node["kind"] == "input":
        if "real" in node:
            yield "real"
        return
    if node["kind"] != "step":
        yield node["kind"]
    if "order" in node:
        yield node["order"]
    yield f"{'≥' if kind_of(node).is_threshold_test else 'θ'} {span(node['threshold'], scale)}"
    for name, value in changed_settings(node).items():
        # A setting that is a signal is drawn as an arrow.
        if name != "threshold" and not isinstance(value, str):
            yield name if value is True else f"{name} {span(value)}"
