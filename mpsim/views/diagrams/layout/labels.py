"""Finds a place for each label beside its line, clear of boxes, other labels and other lines."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array

_STEP = 2  # between the points of a line
_MOST_SQUARES = 1_500  # each way, of the grid in which those points are counted
_CLEARANCE = 3  # by which other lines are further from a label than its own
_TIP = 7  # half the size of an arrowhead
_ALONG = np.linspace(0.08, 0.92, 43)  # the places on a line at which its label may stand
_AWAY = (1.5, 5, 12, 24, 48)  # how far from the line
# What speaks against a place. To be a point further from the best place costs 1.
_CROWDED, _NEAR_A_LINE, _ON_A_LINE, _ON_TEXT = 60, 1e3, 1e5, 1e8


class Label(NamedTuple):
    half: Array  # of its width and height
    spots: Array  # where its centre may be
    costs: Array
    gaps: Array  # between each spot and its line
    line: int | None = None  # its own


def dotted(corners: Array) -> Array:
    """Evenly spaced points on the straight lines through these corners."""
    lengths = np.cumsum([0, *(np.hypot(*(b - a)) for a, b in pairwise(corners))])
    steps = np.linspace(0, lengths[-1], 3 + int(lengths[-1] / _STEP))
    return np.column_stack([np.interp(steps, lengths, corners[:, k]) for k in (0, 1)])


def beside(lines: list[Array], line: int, half: Array, best: Array | None = None) -> Label:
    """A label on either side of a line. It is best near `best`, or else above the middle."""
    points = lines[line]
    at = np.rint(_ALONG * (len(points) - 1)).astype(int)
    normals = np.gradient(points, axis=0)[at, ::-1] * [-1, 1]
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-9)
    # Beside a slanted line, a label touches the point with its corner.
    offsets = half * np.clip(4 * normals * np.abs(normals), -1, 1)
    offsets += normals * (np.abs(normals) @ half - (offsets * normals).sum(axis=1))[:, None]
    sides = [(side, away) for away in _AWAY for side in (1, -1)]
    spots = np.concatenate([points[at] + side * (offsets + away * normals) for side, away in sides])
    best = points[len(points) // 2] + [0, half[1]] if best is None else best
    gaps = np.repeat([away for _, away in sides], at.size)
    costs = np.linalg.norm(spots - best, axis=1) + gaps * np.where(gaps > _AWAY[1], 100, 10)
    return Label(half, spots, costs, gaps, line)


def placed(labels: list[Label], lines: list[Array], boxes: Array) -> tuple[list[Array], bool]:
    """The centre of each label, and whether all are close to their lines and clear of the rest.

    `boxes` has a centre and a half size for each box. If no place is free, a label rather lies on
    a line than on a box or on another label.
    """
    if not labels:
        return [], True
    counts = _Counts(lines)
    tips = np.array([[line[end], (_TIP, _TIP)] for line in lines for end in (0, -1)])
    costs = []
    for label in labels:
        spots, half = label.spots, label.half
        own = lines[label.line] if label.line is not None else np.zeros((0, 2))
        cost = label.costs + _NEAR_A_LINE * _overlaps(spots, half - 2, tips)
        for times, price in ((1, _NEAR_A_LINE), (2, _CROWDED), (4, _CROWDED)):
            room = half + label.gaps[:, None] + times * _CLEARANCE
            cost += price * (counts.within(spots, room) > counts.within(spots, room, own))
        cost += _ON_A_LINE * np.sqrt(counts.within(spots, half - 0.5))
        cost += _ON_TEXT * _overlaps(spots, half + 1, boxes)
        costs.append(cost)
    found, worst = np.zeros((len(labels), 2, 2)), 0.0
    order = sorted(range(len(labels)), key=lambda k: np.sum(costs[k] < _NEAR_A_LINE))
    for done, k in enumerate(order):  # the labels with the fewest free places choose first
        spots, half, taken = labels[k].spots, labels[k].half, found[order[:done]]
        cost = costs[k] + _ON_TEXT * _overlaps(spots, half + np.array([3, 1]), taken)
        cost += _CROWDED * _overlaps(spots, half + 3 * _CLEARANCE, taken)
        found[k], worst = (spots[cost.argmin()], half), max(worst, cost.min())
    return list(found[:, 0]), worst < _NEAR_A_LINE


def _overlaps(spots: Array, half: Array, boxes: Array) -> Array:
    """For a rectangle at each spot, whether it overlaps one of the boxes."""
    centres, reach = boxes[:, 0], boxes[:, 1] + half
    near = ((centres + reach > spots.min(axis=0)) & (centres - reach < spots.max(axis=0))).all(
        axis=1
    )
    return np.asarray(
        (np.abs(spots[:, None] - centres[near]) < reach[near]).all(axis=2).any(axis=1)
    )


class _Counts:
    """Counts the points of lines in any rectangle at once, with a summed-area table."""

    def __init__(self, lines: list[Array]) -> None:
        points = np.concatenate(lines)
        self.low, extent = points.min(axis=0), np.ptp(points, axis=0)
        self.step = np.maximum(1, extent / _MOST_SQUARES)
        self.shape = (extent // self.step).astype(int) + 1
        table = np.zeros(self.shape + 1, np.int32)
        np.add.at(table, tuple(self._square(points).T + 1), 1)
        self.sums = table.cumsum(axis=0, dtype=np.int32).cumsum(axis=1, dtype=np.int32)

    def _square(self, points: Array) -> Array:
        return np.asarray((points - self.low) // self.step, int)

    def within(self, spots: Array, half: Array, only: Array | None = None) -> Array:
        low = np.clip(self._square(spots - half), 0, self.shape)
        high = np.clip(self._square(spots + half) + 1, 0, self.shape)
        if only is not None:
            x, y = self._square(only).T
            inside = (low[:, :1] <= x) & (x < high[:, :1]) & (low[:, 1:] <= y) & (y < high[:, 1:])
            return np.asarray(inside.sum(axis=1))
        (left, bottom), (right, top), sums = low.T, high.T, self.sums
        return np.asarray(
            sums[right, top] - sums[left, top] - sums[right, bottom] + sums[left, bottom]
        )
