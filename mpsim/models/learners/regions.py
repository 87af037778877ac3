"""Nets that tell whether a point is inside some polygons. They need no training."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from mpsim.circuit import exact
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Number
from mpsim.errors import MpsimError, located

Point = tuple[Number, Number]
Polygon = list[Point]


def regions(polygons: Sequence[object]) -> Circuit:
    """Builds a net whose output `y` fires if the point `x` is inside a polygon or on its edge.

    The polygons are cut into convex pieces. The first layer has a cell for each side of a piece,
    and the second has an AND for each piece. If there are several pieces, a third layer is their
    OR.

    Args:
        polygons: Each polygon is a list of its (x, y) corners, in order.

    Returns:
        The net, which `predict` can run.

    Raises:
        MpsimError: There are no polygons, or one has no area or has sides that cross or touch.
    """
    pieces: list[Polygon] = []
    for number, corners in enumerate(polygons):
        with located(None, f"polygon {number}"):
            pieces += _convex_pieces(_checked(corners))
    if not pieces:
        raise MpsimError("there are no polygons")
    sides = [side for piece in pieces for side in _sides(piece)]

    circuit = Circuit("regions")
    circuit.meta = {"model": "regions", "depth": 2 + (len(pieces) > 1), "classes": [0, 1]}
    point = circuit.add_input("x", 2, real=True)
    weights = [(p[1] - q[1], q[0] - p[0]) for p, q in sides]
    thresholds = [a * p[0] + b * p[1] for (a, b), (p, _) in zip(weights, sides, strict=True)]
    planes = circuit.add_cell("side", len(sides), threshold=thresholds)
    circuit.connect_matrix(point, planes, weights)
    counts = list(map(len, pieces))
    ands = circuit.add_cell("y" if len(pieces) == 1 else "piece", len(pieces), threshold=counts)
    circuit.connect(planes, np.repeat(ands, counts), each=True)
    if len(pieces) > 1:
        circuit.connect(ands, circuit.add_cell("y", 1))
    circuit.add_output("y")
    return circuit


def _sides(polygon: Polygon) -> list[tuple[Point, Point]]:
    return list(zip(polygon, polygon[1:] + polygon[:1], strict=True))


def _turn(p: Point, q: Point, r: Point) -> Number:
    """Positive if r is to the left of the line from p to q, and 0 if it is on that line."""
    return (q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0])


def _corner(polygon: Polygon, k: int) -> tuple[Point, Point, Point]:
    return polygon[k - 1], polygon[k], polygon[(k + 1) % len(polygon)]


def _without_straight_corners(polygon: Polygon) -> Polygon:
    return [point for k, point in enumerate(polygon) if _turn(*_corner(polygon, k)) != 0]


def _checked(corners: object) -> Polygon:
    """The corners in counterclockwise order."""
    numbers = exact.array(corners)
    if numbers.ndim != 2 or numbers.shape[1] != 2:
        raise MpsimError("a polygon is a list of (x, y) corners")
    flat = exact.unpack(numbers)
    polygon = [p for p, q in _sides(list(zip(flat[::2], flat[1::2], strict=True))) if p != q]
    polygon = _without_straight_corners(polygon)
    if len(polygon) < 3:
        raise MpsimError("it has no area")
    for (i, first), (j, second) in combinations(enumerate(_sides(polygon)), 2):
        if j - i not in (1, len(polygon) - 1) and _meet(first, second):
            raise MpsimError("its sides cross or touch")
    area = sum(_turn((0, 0), p, q) for p, q in _sides(polygon))
    return polygon if area > 0 else polygon[::-1]


def _meet(first: tuple[Point, Point], second: tuple[Point, Point]) -> bool:
    both_ways = (first, second), (second, first)
    straddle = all(_turn(*line, p) * _turn(*line, q) <= 0 for line, (p, q) in both_ways)
    return straddle and max(min(first), min(second)) <= min(max(first), max(second))


def _convex_pieces(polygon: Polygon) -> Iterator[Polygon]:
    """Cuts off triangles until what is left is convex."""
    while any(_turn(*_corner(polygon, k)) < 0 for k in range(len(polygon))):
        k = next(k for k in range(len(polygon)) if _is_ear(polygon, k))
        yield list(_corner(polygon, k))
        polygon = _without_straight_corners(polygon[:k] + polygon[k + 1 :])
    yield polygon


def _is_ear(polygon: Polygon, k: int) -> bool:
    ear = list(_corner(polygon, k))
    others = (point for point in polygon if point not in ear)
    is_empty = not any(all(_turn(p, q, point) >= 0 for p, q in _sides(ear)) for point in others)
    return _turn(*ear) > 0 and is_empty
