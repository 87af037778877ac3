"""What a diagram shows: boxes for cells, arrays and closed parts, and links between them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Literal

import numpy as np

from mpsim.circuit import exact, fibers
from mpsim.circuit.cells import Node, changed_settings, kind_of
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.edges import elements
from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import Fibers
from mpsim.circuit.names import flat_name
from mpsim.errors import MpsimError, counted
from mpsim.views.diagrams.render import too_large

# Up to these sizes a picture is easy to read. Above them, parts and arrays are closed if possible.
_FEW_BOXES, _FEW_LINKS = 22, 48  # the frame of an open part counts as a box
_SMALL_ARRAY = 8
_FEW_LINKS_OF_ELEMENTS = 30  # fibers between open arrays cross far more than others
MOST_LINKS = 400  # that Graphviz lays out in a few seconds
_MOST_LISTED = 200_000

BoxKind = Literal["input", "cell", "array", "part", "output"]


@dataclass
class Box:
    kind: BoxKind
    lines: list[str]
    signals: list[int] = field(default_factory=list)
    frame: tuple[str, ...] = ()  # the open parts around it
    is_output: bool = False  # a cell that is shown under its own name
    path: tuple[str, ...] = ()  # of a closed part, or of the first of an array of parts


@dataclass
class Link:
    source: int  # boxes
    target: int
    fibers: Fibers | None  # None for the line to an output's name


@dataclass
class Sketch:
    boxes: list[Box]
    links: list[Link]
    caption: str = ""


def sketch(circuit: Circuit, depth: int | None = None, summarise: bool = True) -> Sketch:
    """The most detailed view that is easy to read, with `depth` levels of parts open if given."""
    if depth is not None and depth < 0:
        raise MpsimError(f"a depth is at least 0, not {depth}")
    deepest = max((len(node.get("part", ())) for _, node in circuit.nodes()), default=0)
    every = circuit.fibers()
    levels = range(deepest, -1, -1) if depth is None else [depth]
    for level, opens_arrays in product(levels, (True, False)):
        boxes = _boxes(circuit, level, opens_arrays, lambda node: None)
        most = _FEW_LINKS_OF_ELEMENTS if opens_arrays else _FEW_LINKS
        shapes = len(boxes) + len({box.frame for box in boxes if box.frame})
        if shapes <= _FEW_BOXES and (links := _links(circuit, every, boxes, most)) is not None:
            return _with_outputs(circuit, boxes, links)
    if summarise and _links(circuit, every, boxes, _FEW_LINKS) is None:
        boxes = _boxes(circuit, levels[-1], False, lambda node: None, folds=True)
    links = _links(circuit, every, boxes, MOST_LINKS if summarise else _MOST_LISTED)
    if links is not None and (len(boxes) <= MOST_LINKS or not summarise):
        return _with_outputs(circuit, boxes, links)
    boxes = _boxes(circuit, 0, False, _family)
    links = _links(circuit, every, boxes, MOST_LINKS)
    if links is not None and len(boxes) <= MOST_LINKS:
        found = _with_outputs(circuit, boxes, links)
        cells = counted(circuit.cell_count, "cell")
        found.caption = f"A summary of {cells} and {counted(every.size, 'fiber')}"
        return found
    raise too_large(f"too large to draw: even a summary has over {MOST_LINKS} boxes or links")


def _family(node: Node) -> str | None:
    """In a summary, all of a machine's transitions are one box, and so is an array of parts."""
    if "part" in node:
        return _folded(node["part"][0])
    return "transitions" if node.get("is_gate") else None


def _folded(part: str) -> str:
    return re.sub(r"(\[[0-9]+\])+\Z", "[*]", part)


def _boxes(
    circuit: Circuit,
    depth: int,
    opens_arrays: bool,
    family: Callable[[Node], str | None],
    folds: bool = False,
) -> list[Box]:
    """With `folds`, an array of closed parts is one box."""
    boxes, closed = [], dict[tuple[str, ...], Box]()
    shown = set(circuit.directory.outputs.names)
    for name, node in circuit.nodes():
        signals = circuit.directory.signals.numbers(name).ravel().tolist()
        part, group = node.get("part", ()), family(node)
        if group or len(part) > depth:
            path = (group,) if group else part[: depth + 1]
            path = (*path[:-1], _folded(path[-1])) if folds else path
            if path not in closed:
                lines = [path[-1], circuit.parts.get(part[: len(path)], "")]
                boxes.append(closed.setdefault(path, Box("part", lines, frame=path[:-1])))
                closed[path].path = part[: len(path)]
            closed[path].signals += signals
            continue
        title = name.removeprefix("".join(f"{step}." for step in part))
        if opens_arrays and len(signals) <= _SMALL_ARRAY:
            pairs = zip(elements(title, node), signals, strict=True)
            pieces = [(*element, [signal]) for element, signal in pairs]
        else:
            pieces = [(flat_name(title, node.get("shape", ())), node, signals)]
        for text, own, some in pieces:
            boxes.append(Box(_box_kind(own), [text, *_settings(own)], some, part, name in shown))
    for box in closed.values():
        box.lines.append(counted(len(box.signals), "cell"))
    return boxes


def _box_kind(node: Node) -> BoxKind:
    if node["kind"] == "input":
        return "input"
    return "array" if "shape" in node else "cell"


def _settings(node: Node) -> Iterator[str]:
    if node["kind"] == "input":
        if "real" in node:
            yield "real"
        return
    if node["kind"] != "step":
        yield node["kind"]
    if "order" in node:
        yield node["order"]
    yield f"{'≥' if kind_of(node).is_threshold_test else 'θ'} {span(node['threshold'])}"
    for name, value in changed_settings(node).items():
        if isinstance(value, str):
            yield f"{name} {value}"
        elif name != "threshold":
            yield name if value is True else f"{name} {span(value)}"


def _box_of(circuit: Circuit, boxes: list[Box]) -> Array:
    found = np.zeros(circuit.directory.signals.count, np.int64)
    for number, box in enumerate(boxes):
        found[box.signals] = number
    return found


def _links(circuit: Circuit, every: Fibers, boxes: list[Box], most: int) -> list[Link] | None:
    """A link for each fiber between single signals, and for each bundle. None if over `most`."""
    box = _box_of(circuit, boxes)
    is_part = np.array([box.kind == "part" for box in boxes], bool)
    is_single = np.array([len(box.signals) == 1 for box in boxes], bool) & ~is_part
    source, target = box[every.source], box[every.target]
    seen = np.flatnonzero((source != target) | ~is_part[source])
    source, target = source[seen], target[seen]
    # A closed part hides how it uses a signal, so a veto into it is drawn as a plain fiber.
    is_veto = every.veto[seen] & ~is_part[target]
    bundles = (source * len(boxes) + target) * 2 + is_veto
    keys = np.where(is_single[source] & is_single[target], -1 - seen, bundles)
    if np.unique(keys).size > most:
        return None
    groups = fibers.groups(keys)
    return [Link(int(source[g[0]]), int(target[g[0]]), every.take(seen[g])) for g in groups]


def _with_outputs(circuit: Circuit, boxes: list[Box], links: list[Link]) -> Sketch:
    box = _box_of(circuit, boxes)
    for name, signals in circuit.directory.outputs.items():
        if name in circuit.directory.signals.entries:
            continue
        owners = fibers.groups(box[signals.ravel()])
        is_apart = 1 < len(owners) == signals.size <= 4 * _SMALL_ARRAY
        for position, group in enumerate(owners):
            if is_apart or position == 0:
                index = np.unravel_index(group[0], signals.shape) if is_apart else signals.shape
                own = signals.ravel()[group] if is_apart else signals.ravel()
                boxes.append(Box("output", [flat_name(name, tuple(map(int, index)))], own.tolist()))
            links.append(Link(int(box[signals.flat[group[0]]]), len(boxes) - 1, None))
    return Sketch(boxes, links)


def span(values: exact.Number | Array) -> str:
    low, high = (_short(exact.number(end(np.asarray(values)))) for end in (np.min, np.max))
    return low if low == high else f"{low} to {high}"


def _short(number: exact.Number) -> str:
    text = exact.text(number)
    return text if len(text) <= 10 else f"≈{float(number):.3g}"
