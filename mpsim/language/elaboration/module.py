"""One definition with its parameters filled in, before its parts are copied into a circuit.

A module numbers *slots*: first its inputs, then its cells, then all the slots of each part, then
its outputs that are not cells. A part's inputs and such outputs only stand for what is joined to
them. Sizes are known here, so a circuit that is too large is refused before any part is copied.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mpsim import limits
from mpsim.circuit.cells import Node
from mpsim.circuit.circuit import Circuit, Origin
from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import FiberList
from mpsim.circuit.names import Names, Shape, flat_name
from mpsim.errors import Place

ZERO, ONE = -1, -2  # the constants, where a slot would stand


class Part(NamedTuple):
    """One part, or an array of them, row by row."""

    shape: Shape
    modules: list["Module"]
    firsts: Array  # each one's first slot
    place: Place

    def name(self, name: str, position: int) -> str:
        return flat_name(name, tuple(map(int, np.unravel_index(position, self.shape))))


class Totals(NamedTuple):
    cells: int = 0
    fibers: int = 0
    parts: int = 0
    depth: int = 0

    def plus(self, part: "Totals", copies: int) -> "Totals":
        return Totals(
            self.cells + copies * part.cells,
            self.fibers + copies * part.fibers,
            self.parts + copies * (part.parts + 1),
            max(self.depth, part.depth + 1),
        )

    def check(self, passes: int) -> None:
        limits.CELLS.check(self.cells)
        limits.FIBERS.check(self.fibers)
        limits.PASSES.check(self.parts + passes)
        limits.NESTING.check(self.depth)


@dataclass(eq=False)
class Module:
    name: str
    names: Names = field(default_factory=Names)
    nodes: dict[str, Node] = field(default_factory=dict)  # inputs, then cells
    input_count: int = 0
    cells_end: int = 0
    parts: dict[str, Part] = field(default_factory=dict)
    outputs: dict[str, Array] = field(default_factory=dict)
    places: dict[str, Place] = field(default_factory=dict)  # of the outputs
    fibers: FiberList = field(default_factory=FiberList)
    joins: Array = field(default_factory=lambda: np.zeros((0, 3), np.int64))  # port, slot, origin
    # For a cell and a setting such as `temperature`, the slot of the signal that gives it.
    setting_slots: dict[tuple[str, str], int] = field(default_factory=dict)
    meta: dict[str, Any] = field(default_factory=dict)
    totals: Totals = field(default_factory=Totals)

    @staticmethod
    def of_net(net: Circuit, origins: list[Origin]) -> "Module":
        """A canonical net, whose signals are already numbered as slots are."""
        module = Module(net.name, net.directory.signals, dict(net.nodes()))
        module.cells_end = module.names.count
        module.input_count = module.cells_end - net.cell_count
        module.outputs = dict(net.directory.outputs.items())
        fibers = net.fibers()
        module.fibers.add(fibers._replace(origin=fibers.origin + len(origins)))
        origins += net.origins
        module.totals = Totals(net.cell_count, net.fiber_count)
        return module

    @cached_property
    def is_port(self) -> Array:
        """For each slot of the finished module."""
        found = np.zeros(self.names.count, bool)
        found[: self.input_count] = True
        for slots in self.outputs.values():
            found[slots] = True
        return found

    def port_names(self) -> list[str]:
        return [*(n for n, node in self.nodes.items() if node["kind"] == "input"), *self.outputs]

    def part_at(self, slot: int) -> tuple[str, "Module", int] | None:
        """The name and module of the part that holds `slot`, and the slot's number in there."""
        for name, part in self.parts.items():
            position = int(np.searchsorted(part.firsts, slot, side="right")) - 1
            if position >= 0 and slot - part.firsts[position] < part.modules[position].names.count:
                inner = slot - int(part.firsts[position])
                return part.name(name, position), part.modules[position], inner
        return None

    def slot_name(self, slot: int) -> str:
        if found := self.part_at(slot):
            return f"{found[0]}.{found[1].slot_name(found[2])}"
        return self.names.name(slot)
