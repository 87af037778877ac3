"""The kinds of signal, and the settings that each takes."""

import math
from collections.abc import Iterable, Mapping
from enum import IntEnum
from fractions import Fraction
from typing import Any

import numpy as np

from mpsim import limits
from mpsim.circuit import exact
from mpsim.circuit.exact import Array, Number
from mpsim.circuit.names import Shape
from mpsim.errors import DECIMAL_COMMAS, MpsimError, located, unknown


class Kind(IntEnum):
    """The order matters: bits come first, then signs, then the graded kinds."""

    INPUT = 0
    STEP = 1
    SIGN = 2
    SPIN = 3
    LINEAR = 4
    RAMP = 5
    SIGMOID = 6
    BIPOLAR = 7
    BISTABLE = 8
    REAL_INPUT = 9


CELL_KINDS = {kind.name.lower(): kind for kind in Kind if Kind.STEP <= kind <= Kind.BISTABLE}
ORDERS = ("sync", "sequential", "random")
NUMERIC_SETTINGS = ("threshold", "init", "scale", "dt")
_EXTRAS: dict[str, dict[str, Number]] = {"ramp": {"scale": 1}, "bistable": {"dt": Fraction(1, 20)}}

Node = dict[str, Any]  # the attributes of a node in a circuit's graph


def defaults(kind: str) -> dict[str, Number]:
    return {"threshold": int(kind == "step"), "init": 0, **_EXTRAS.get(kind, {})}


def kind_of(node: Node) -> Kind:
    if node["kind"] == "input":
        return Kind.REAL_INPUT if node.get("real") else Kind.INPUT
    return CELL_KINDS[node["kind"]]


def as_shape(shape: int | Iterable[int]) -> Shape:
    sizes = shape if isinstance(shape, Iterable) else [shape]
    result = tuple(exact.whole(size, "a size") for size in sizes)
    limits.DIMENSIONS.check(len(result))
    if any(size < 0 for size in result):
        raise MpsimError(f"a size cannot be negative, and this is {min(result)}")
    limits.CELLS.check(max((math.prod(result), *result)))
    return result


def input_node(shape: Shape, real: bool) -> Node:
    given = {"real": bool(real), "shape": shape}
    return {"kind": "input"} | {key: value for key, value in given.items() if value}


def cell_node(kind: str, shape: Shape, order: str, settings: Mapping[str, object]) -> Node:
    """The checked attributes of a cell, or of an array with one value or a value a cell."""
    if kind not in CELL_KINDS:
        raise unknown("kind of cell", kind, CELL_KINDS)
    if order not in ORDERS:
        raise unknown("order", order, ORDERS)
    node: Node = {"kind": kind, **defaults(kind)}
    for key, value in settings.items():
        if key not in node:
            owner = "ramp" if key == "scale" else "bistable"
            raise MpsimError(f"a `{kind}` cell has no `{key}`; only a `{owner}` cell has")
        with located(None, f"`{key}`"):
            node[key] = per_cell(value, shape)
            if key in ("scale", "dt") and np.any(node[key] <= 0):
                raise MpsimError("it must be above 0")
            if key == "init":
                check_values(CELL_KINDS[kind], node[key])
    if order != "sync":
        if not shape:
            raise MpsimError("only an array has an `order`")
        node["order"] = order
    if shape:
        node["shape"] = shape
    return node


def per_cell(value: object, shape: Shape) -> Number | Array:
    """One number for all cells of `shape`, or a flat array with a number for each."""
    if isinstance(value, int | float | Fraction | np.number):
        return exact.number(value)
    values = exact.array(value)
    size = math.prod(shape)
    if values.ndim and (values.size != size or values.squeeze().shape not in _layouts(shape)):
        hint = DECIMAL_COMMAS if values.shape == (size, 2) else None
        raise MpsimError(f"found {sized(values.shape)} values for {sized(shape)} cells", hint=hint)
    same = exact.uniform(values)
    return values.ravel() if same is None else same


def _layouts(shape: Shape) -> list[Shape]:
    return [(), (math.prod(shape),), tuple(size for size in shape if size != 1)]


def check_values(kind: Kind, values: Number | Array) -> None:
    """Refuses values that a signal of this kind cannot have."""
    if kind > Kind.SPIN:
        return
    found = np.asarray(values)
    lowest = -1 if kind > Kind.STEP else 0
    if found.dtype.kind == "b" or (found.dtype.kind in "iu" and _within(found, lowest)):
        return
    wrong = (found != 0) & (found != 1) & ((found != -1) | (kind <= Kind.STEP))
    if wrong.any():
        what = "a bit input" if kind == Kind.INPUT else f"a `{kind.name.lower()}` cell"
        allowed = "0 or 1" if kind <= Kind.STEP else "-1, 0 or 1"
        raise MpsimError(f"{what} is {allowed}, not {exact.text(exact.number(found[wrong][0]))}")


def _within(wholes: Array, lowest: int) -> bool:
    if lowest == 0:  # read as unsigned, a negative number is huge, so one pass will do
        return bool(wholes.view(wholes.dtype.str.replace("i", "u")).max(initial=0) <= 1)
    return bool(lowest <= int(wholes.min(initial=0)) and wholes.max(initial=0) <= 1)


def sized(shape: Shape) -> str:
    return " x ".join(map(str, shape)) or "1"
