"""The places of the boxes in a picture with straight lines: in layers, or in a ring."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.views.diagrams.drawing import EDGE_FONT
from mpsim.views.diagrams.layout.columns import stacks
from mpsim.views.diagrams.sketch import Sketch
from mpsim.views.diagrams.text import text_size

_GAP, _ROW_GAP = 56, 14

# Gives the centre of each box, for a picture that is larger than the smallest by some factor.
Places = Callable[[float], Array]


def in_layers(view: Sketch, column: list[int], halves: Array, has_long_lines: bool) -> Places:
    """Each layer is spread over the height of the tallest.

    The picture grows mostly in width, or in height if lines have to pass through a layer.
    """
    layers = [[k for k, own in enumerate(column) if own == n] for n in range(max(column) + 1)]
    height = max(len(layer) * (2 * halves[layer, 1].max() + _ROW_GAP) for layer in layers)
    feeding, widths_of_labels = defaultdict(list), defaultdict[int, list[float]](list)
    for link in view.links:
        left, right = sorted((link.source, link.target), key=column.__getitem__)
        feeding[right].append(left)
        widths_of_labels[column[right]] += [text_size(link.lines, EDGE_FONT)[0]] * bool(link.lines)
    labels = (widths_of_labels[n] for n in range(len(layers)))
    gaps = np.array(
        [max(_GAP, 0.3 * height, max(some, default=0) + 28 + 12 * len(some)) for some in labels]
    )
    y = np.zeros(len(column))
    stacked = stacks(view.boxes, view.links, column)
    for number, layer in enumerate(layers):
        own = [stack for stack in stacked if column[stack[0]] == number]
        # Each stack goes near the boxes that feed it.
        own.sort(
            key=lambda stack: -np.mean([y[n] for k in stack for n in feeding[k]] or 0).round(6)
        )
        order = [k for stack in own for k in stack]
        y[order] = ((len(layer) - 1) / 2 - np.arange(len(layer))) * height / len(layer)
    # The name of an output stands right beside its cell, if there is room for each.
    names = [link for link in view.links if link.kind == "output"]
    heights = [y[link.source] for link in names]
    if is_beside := len(names) == len(layers[-1]) and (np.diff(heights) < 0).all():
        y[[link.target for link in names]] = heights
    widths = np.array([halves[layer, 0].max() for layer in layers])

    def places(growth: float) -> Array:
        grown = gaps * growth ** (0.4 if has_long_lines else 1)
        if is_beside:
            grown[-1] = 24 + max(text_size(link.lines, EDGE_FONT)[0] for link in names)
        x = np.cumsum(grown + 2 * widths) - widths
        return np.column_stack([x[column], y * growth ** (1.3 if has_long_lines else 0.5)])

    return places


def in_a_ring(view: Sketch, halves: Array) -> Places | None:
    """For one array, or cells joined in symmetric pairs: clockwise from the top.

    An input or an output stands outside, beside its cell. None if it has no cell of its own.
    """
    cells = [k for k, box in enumerate(view.boxes) if box.kind not in ("input", "output")]
    among, outer = [], []
    for link in view.links:
        name, cell = sorted((link.source, link.target), key=cells.__contains__)
        if name in cells:
            among.append(link)
        else:
            outer.append((name, cell))
    arrays, beside = {view.boxes[k].array for k in cells}, dict(outer)
    is_one_array = len(arrays) == 1 and "" not in arrays
    if len(cells) < 3 or not among or not (is_one_array or all(link.back for link in among)):
        return None
    names = len(view.boxes) - len(cells)
    if not names == len(outer) == len(beside) == len(set(beside.values()).intersection(cells)):
        return None
    turns = np.array([cells.index(beside.get(k, k)) / len(cells) for k in range(len(view.boxes))])
    directions = np.column_stack([np.sin(2 * np.pi * turns), np.cos(2 * np.pi * turns)])
    radius = (halves.max() + _GAP / 2) / np.sin(np.pi / len(cells))
    beyond = np.isin(range(len(view.boxes)), list(beside)) * (2 * halves.max() + _GAP)
    return lambda growth: (growth * radius + beyond)[:, None] * directions
