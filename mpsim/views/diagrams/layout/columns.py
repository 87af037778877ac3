"""Puts each box of a diagram in a column, so that signals flow from left to right."""

from bisect import insort
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import numpy as np

from mpsim.views.diagrams.boxes import Box
from mpsim.views.diagrams.links import Link


class Columns(NamedTuple):
    of_box: list[int]
    headings: list[str]  # for a net without loops, the tick of each column


def columns(boxes: list[Box], links: list[Link]) -> Columns:
    """The names of outputs get a last column of their own."""
    inner = [link for link in links if link.kind != "output"]
    ticks = _ticks(boxes, inner)
    found = ticks or _layers(boxes, inner) or _by_flow(boxes, inner)
    used = sorted({found[k] for k, box in enumerate(boxes) if box.kind != "output"})
    number = {value: k for k, value in enumerate(used)}
    of_box = [len(used) if b.kind == "output" else number[found[k]] for k, b in enumerate(boxes)]
    has_headings = ticks and len(used) > 2 and any(box.kind == "input" for box in boxes)
    headings = [f"tick t + {tick}" if tick else "tick t" for tick in used]
    return Columns(of_box, headings if has_headings else [])


def is_layered(boxes: list[Box], links: list[Link]) -> bool:
    """Whether every fiber joins two neighbouring columns."""
    column = columns(boxes, links).of_box
    return all(abs(column[k.source] - column[k.target]) == 1 for k in links if k.kind != "output")


def stacks(boxes: list[Box], links: list[Link], column: list[int]) -> list[list[int]]:
    """The boxes that stand together in a column, from the top down. Most stand alone.

    An array keeps its order. Inputs that go to the same places take turns: a[0], b[0], a[1], b[1].
    The inputs that go to only one part follow the order of its ports.
    """
    targets, arrays, ports = defaultdict(set), defaultdict[object, list[int]](list), {}
    for link in links:
        targets[link.source].add(link.target)
        if link.target_port is not None and boxes[link.source].kind == "input":
            ports[link.source] = link.target_port
    for k, box in enumerate(boxes):
        if not box.array and k in ports and len(targets[k]) == 1:
            insort(arrays[frozenset(targets[k]), column[k]], k, key=ports.__getitem__)
        else:
            arrays[box.array or k, column[k]].append(k)
    alike = defaultdict(list)
    for key, members in arrays.items():
        wiring = tuple(frozenset(targets[k]) for k in members)
        takes_turns = boxes[members[0]].kind == "input" and 1 < len(set(wiring)) == len(members)
        alike[wiring if takes_turns else key].append(members)
    return [[k for turn in zip(*some, strict=True) for k in turn] for some in alike.values()]


def _ticks(boxes: list[Box], links: list[Link]) -> list[int] | None:
    """The longest delay on the way to each box. None if there are loops or closed parts."""
    if any(link.back for link in links) or any(box.kind == "part" for box in boxes):
        return None
    arriving = defaultdict(list)
    for link in links:
        arriving[link.target].append(link)
    order = TopologicalSorter({box: [k.source for k in some] for box, some in arriving.items()})
    arrival = np.zeros(1 + max((max(box.signals) for box in boxes), default=0), np.int64)
    try:
        for box in order.static_order():
            for some in (link.fibers for link in arriving[box]):
                np.maximum.at(arrival, some.target, arrival[some.source] + some.delay)
    except CycleError:
        return None
    ticks = [int(arrival[box.signals].max()) for box in boxes]
    return ticks if all(ticks[link.source] < ticks[link.target] for link in links) else None


def _groups(boxes: list[Box]) -> list[int]:
    """For each box, the first box of its array of signals, or else the box itself."""
    firsts: dict[str, int] = {}
    return [
        firsts.setdefault(box.array, k) if box.array and box.kind != "part" else k
        for k, box in enumerate(boxes)
    ]


def _layers(boxes: list[Box], links: list[Link]) -> list[int] | None:
    """The layers of a net of symmetric pairs, such as an associative memory."""
    others = [link for link in links if not link.back]
    if len(others) == len(links) or any(boxes[link.source].kind != "input" for link in others):
        return None
    group, neighbours = _groups(boxes), defaultdict(list)
    for link in links:
        neighbours[group[link.source]].append(group[link.target])
        neighbours[group[link.target]].append(group[link.source])
    layer: dict[int, int] = {}
    for first in sorted(group, key=lambda k: boxes[k].kind != "input"):
        reached = [] if first in layer else [first]
        second = layer.setdefault(first, 0) + 1 + (boxes[first].kind == "input")
        for k in reached:  # the loop appends to this list
            for other in (other for other in neighbours[k] if other not in layer):
                # Single cells make only two layers, or the first would get a layer of its own.
                is_single = boxes[other].kind == "cell" and not boxes[other].array
                layer[other] = layer[k] + (-1 if is_single and layer[k] >= second else 1)
                reached.append(other)
    found = [layer[k] for k in group]
    return found if all(abs(found[k.source] - found[k.target]) == 1 for k in links) else None


def _by_flow(boxes: list[Box], links: list[Link]) -> list[int]:
    """Each box comes after those that feed it, except where a fiber closes a loop.

    An array is one column. If its elements feed each other, it is a row.
    """
    group, members, following = _groups(boxes), defaultdict(list), defaultdict(list)
    for k, first in enumerate(group):
        members[first].append(k)
    rows = set()
    for link in sorted(links, key=lambda link: link.target):
        following[group[link.source]].append(group[link.target])
        if link.source != link.target and group[link.source] == group[link.target]:
            rows.add(group[link.source])
    order = _in_order(sorted(members, key=lambda k: boxes[k].kind != "input"), following)
    width = {k: len(members[k]) if k in rows else 1 for k in order}
    position, column = {k: n for n, k in enumerate(order)}, dict[int, int]()
    earlier = defaultdict(list)
    for k in order:
        for other in following[k]:
            if other != k:
                first, last = sorted((k, other), key=position.__getitem__)
                earlier[last].append(first)
    for k in order:
        ends = (column[other] + width[other] for other in earlier[k])
        column[k] = max(ends, default=int(boxes[k].kind != "input"))
    last = max(column.values(), default=0)
    for k in order:
        if boxes[k].is_output and boxes[k].kind != "input" and not following[k]:
            column[k] = last
    return [column[k] + (members[k].index(n) if k in rows else 0) for n, k in enumerate(group)]


def _in_order(starts: list[int], following: dict[int, list[int]]) -> list[int]:
    """The reverse of the order in which a depth-first search leaves the boxes."""
    left, seen = [], set()
    stack = [(-1, iter(starts))]
    while stack:
        box = next((k for k in stack[-1][1] if k not in seen), None)
        if box is None:
            left.append(stack.pop()[0])
        else:
            seen.add(box)
            stack.append((box, iter(following[box])))
    return left[-2::-1]
