"""The lines of a diagram: single fibers, bundles of fibers, and wires to ports and outputs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from mpsim.circuit import fibers
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import Fibers
from mpsim.circuit.names import flat_name
from mpsim.circuit.noise import NO_SIGNAL, noise_of
from mpsim.circuit.weights import weight_scale
from mpsim.errors import counted
from mpsim.views.diagrams.boxes import Box, Bus, box_of
from mpsim.views.diagrams.text import span

_MOST_APART = 32  # elements of an output that each get their own name
_NO_PORT = -1

# A wire leads into a closed part, which hides what it does with the signal.
LinkKind = Literal["fiber", "veto", "temperature", "wire", "output"]
_KINDS: tuple[LinkKind, ...] = ("fiber", "veto", "temperature", "wire")


@dataclass
class Link:
    kind: LinkKind
    source: int  # boxes
    target: int
    fibers: Fibers  # for a wire to a port or an output, one from each signal to itself
    lines: list[str] = field(default_factory=list)
    source_port: int | None = None
    target_port: int | None = None
    back: Fibers | None = None  # the fibers in the other direction, if they mirror `fibers`

    @property
    def directions(self) -> list[Fibers]:
        """All the fibers, once each. Within one array, `fibers` has both directions already."""
        return (
            [self.fibers, self.back] if self.back and self.source != self.target else [self.fibers]
        )


class Wiring:
    """Finds the links of one circuit for each choice of boxes."""

    def __init__(self, circuit: Circuit) -> None:
        self.circuit, self.scale = circuit, weight_scale(circuit)
        self.fibers = circuit.fibers()
        self.kinds = self.fibers.veto.astype(np.int8)
        noise = noise_of(dict(circuit.nodes()), circuit.directory)
        if (heated := noise.take(noise.source != NO_SIGNAL)).cells.size:
            arrows = fibers.bundle(heated.source, heated.cells)
            self.fibers = fibers.concatenate([self.fibers, arrows])
            self.kinds = np.append(self.kinds, [_KINDS.index("temperature")] * arrows.size)

    def links(self, boxes: list[Box], most: int) -> list[Link] | None:
        """A link for each fiber between single signals and for each bundle; None if over `most`."""
        ends, every = _Ends(self.circuit, boxes), self.fibers
        is_part = np.array([box.kind == "part" for box in boxes], bool)
        is_single = np.array([len(box.signals) == 1 for box in boxes], bool) & ~is_part
        source, target = ends.box[every.source], ends.box[every.target]
        seen = np.flatnonzero((source != target) | ~is_part[source])
        if wired := [
            p.signals.ravel() + np.int64(k << 32) for k, b in enumerate(boxes) for p in b.inputs
        ]:
            seen = seen[~np.isin(target[seen] << 32 | every.source[seen], np.concatenate(wired))]
        source, target = source[seen], target[seen]
        kinds = np.where(is_part[target], _KINDS.index("wire"), self.kinds[seen])
        bundles = (ends.outlet[every.source[seen]] * len(boxes) + target) * len(_KINDS) + kinds
        keys = np.where(is_single[source] & is_single[target], -1 - seen, bundles)
        if np.unique(keys).size > 2 * most:  # a symmetric pair will be one link
            return None
        links = []
        for group in fibers.groups(keys):
            links.append(
                ends.link(_KINDS[kinds[group[0]]], every.take(seen[group]), int(target[group[0]]))
            )
        links = [*_paired(links), *ends.wires()]
        if len(links) > most:
            return None
        for link in links:
            link.lines = list(_lines(link, boxes, self.scale))
        return links

    def add_outputs(self, boxes: list[Box], links: list[Link]) -> None:
        """Adds a box for each output that has a name of its own, and the lines that lead to it."""
        ends, directory = _Ends(self.circuit, boxes), self.circuit.directory
        for name, signals in directory.outputs.items():
            if name in directory.signals.entries:
                continue
            flat = signals.ravel()
            groups = fibers.groups(ends.outlet[flat])
            is_apart = 1 < len(groups) == flat.size <= _MOST_APART
            if not is_apart:
                bus = Bus(name, signals)
                boxes.append(Box("output", [bus.title], flat.tolist(), bus=bus))
            for group in groups:
                if is_apart:
                    index = tuple(map(int, np.unravel_index(group[0], signals.shape)))
                    own = flat[group].tolist()
                    boxes.append(Box("output", [flat_name(name, index)], own, array=name))
                links.append(ends.link("output", _wire(flat[group]), len(boxes) - 1))
                links[-1].lines = list(_lines(links[-1], boxes, self.scale))


class _Ends:
    """The box of each signal, and the port by which it leaves a closed part."""

    def __init__(self, circuit: Circuit, boxes: list[Box]) -> None:
        self.boxes, self.box = boxes, box_of(circuit, boxes)
        self.port = np.full(self.box.size, _NO_PORT)
        for number, box in enumerate(boxes):
            for k, port in reversed(list(enumerate(box.outputs))):
                flat = port.signals.ravel()
                self.port[flat[self.box[flat] == number]] = k
        self.outlet = (self.port - _NO_PORT) * len(boxes) + self.box  # one number for both

    def link(self, kind: LinkKind, some: Fibers, target: int, port: int | None = None) -> Link:
        source, leaves = int(self.box[some.source[0]]), int(self.port[some.source[0]])
        return Link(kind, source, target, some, [], None if leaves == _NO_PORT else leaves, port)

    def wires(self) -> Iterator[Link]:
        for number, box in enumerate(self.boxes):
            for k, port in enumerate(box.inputs):
                flat = port.signals.ravel()
                for group in fibers.groups(self.outlet[flat]):
                    yield self.link("wire", _wire(flat[group]), number, k)


def _wire(signals: Array) -> Fibers:
    return fibers.bundle(signals, signals)


def _paired(links: list[Link]) -> Iterator[Link]:
    """Joins each two links that are the same but for their direction."""
    waiting: dict[tuple[LinkKind, int, int], list[Link]] = {}
    for link in links:
        if link.kind in ("fiber", "veto"):
            others = waiting.get((link.kind, link.target, link.source), [])
            mirrors = (k for k in others if k.back is None and _are_mirrored(k.fibers, link.fibers))
            if link.source == link.target:
                has_pairs = (link.fibers.source != link.fibers.target).any()
                if has_pairs and _are_mirrored(link.fibers, link.fibers):
                    link.back = link.fibers
            elif other := next(mirrors, None):
                other.back = link.fibers
                continue
            waiting.setdefault((link.kind, link.source, link.target), []).append(link)
        yield link


def _are_mirrored(there: Fibers, back: Fibers) -> bool:
    """Whether each fiber has one in the other direction, with the same weight and delay."""
    if there.size != back.size:
        return False
    keys = [
        a.astype(np.int64) << 32 | b
        for a, b in ((there.source, there.target), (back.target, back.source))
    ]
    if keys[0].sum() != keys[1].sum():  # saves sorting
        return False
    one, other = (np.argsort(some, kind="stable") for some in keys)
    columns = keys, (there.weight, back.weight), (there.delay, back.delay)
    return all(np.array_equal(a[one], b[other]) for a, b in columns)


def _lines(link: Link, boxes: list[Box], scale: int) -> Iterator[str]:
    some, source, target = link.fibers, boxes[link.source], boxes[link.target]
    leaves = source.bus if link.source_port is None else source.outputs[link.source_port]
    enters = target.bus if link.target_port is None else target.inputs[link.target_port]
    if start := _slice(leaves, some.source):
        yield start
    if end := _slice(enters, some.target):
        yield f"to {end}"
    if link.kind == "temperature":
        yield "temperature"
    elif link.kind in ("wire", "output"):
        count = np.unique(some.source).size
        is_told = start or end or any(bus and bus.signals.size == count for bus in (leaves, enters))
        if count > 1 and not is_told:
            yield counted(count, "signal")
    else:
        if some.size > 1:
            count = some.size * len(link.directions)
            yield counted(count, "veto fiber" if link.kind == "veto" else "fiber")
        if link.kind == "fiber" and (scale != 1 or (some.weight != 1).any()):
            weights = span(some.weight, scale)
            yield weights if some.size == 1 and not (start or end) else f"weight {weights}"
        if (some.delay != 1).any():
            yield f"delay {span(some.delay)}"


def _slice(bus: Bus | None, signals: Array) -> str:
    """Such as `q[0:4]`, if the signals are one element or some rows of the bus, but not all."""
    if bus is None:
        return ""
    used = np.isin(bus.signals, signals)
    if used.all():
        return ""
    if used.sum() == 1:
        return flat_name(bus.name, tuple(np.argwhere(used)[0].tolist()))
    rows = np.flatnonzero(used.reshape(len(used), -1).any(axis=1))
    first, last = rows[0], rows[-1]
    if not used[first : last + 1].all():
        return ""
    return f"{bus.name}[{first}]" if first == last else f"{bus.name}[{first}:{last + 1}]"
