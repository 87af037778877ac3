"""Checks the declaration of a cell or an input against the table of kinds."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from mpsim import limits
from mpsim.circuit import exact
from mpsim.circuit.exact import Array, Number
from mpsim.circuit.kinds import BIT_INPUT, BITS, CELL_KINDS, REAL_INPUT, SETTINGS, CellKind
from mpsim.circuit.names import Shape
from mpsim.errors import DECIMAL_COMMAS, MpsimError, located, unknown
from mpsim.support.unicode import composed

ORDERS = ("sync", "sequential", "random")

Node = dict[str, Any]  # the attributes of a node in a circuit's graph


def kind_of(node: Node) -> CellKind:
    if node["kind"] == "input":
        return REAL_INPUT if node.get("real") else BIT_INPUT
    return CELL_KINDS[node["kind"]]


def changed_settings(node: Node) -> dict[str, Number | Array | str]:
    """The settings of a cell that differ from their defaults."""
    return {
        name: node[name]
        for name, setting in kind_of(node).all_settings.items()
        if isinstance(node.get(name), np.ndarray)
        or node.get(name, setting.default) != setting.default
    }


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
    """The checked attributes of a cell or array. A setting has one value, or one for each cell."""
    if kind not in CELL_KINDS:
        raise unknown("kind of cell", kind, CELL_KINDS)
    if order not in ORDERS:
        raise unknown("order", order, ORDERS)
    known = CELL_KINDS[kind].all_settings
    defaults = {key: s.default for key, s in known.items() if not isinstance(s.default, float)}
    node: Node = {"kind": kind, **defaults}
    for key, value in settings.items():
        if key not in SETTINGS:
            raise unknown("setting", key, known)
        if key not in known:
            owners = " or ".join(k.a_noun for k in CELL_KINDS.values() if key in k.all_settings)
            raise MpsimError(f"{CELL_KINDS[kind].a_noun} has no `{key}`; only {owners} has")
        if known[key].takes_signal and names_a_signal(value):
            node[key] = composed(str(value))
            continue
        if known[key].is_flag:
            node[key] = flag(settings, key)
            continue
        with located(None, f"`{key}`"):
            node[key] = per_cell(value, shape)
            if known[key].requirement and not np.all(known[key].allows(node[key])):
                raise MpsimError(f"it must be {known[key].requirement}")
            if key == "init":
                check_values(CELL_KINDS[kind], node[key])
    if order != "sync":
        if not shape:
            raise MpsimError("only an array has an `order`")
        node["order"] = order
    if shape:
        node["shape"] = shape
    return node


def names_a_signal(value: object) -> bool:
    """Text such as "1/3" is a number, because JSON has no other way to write one."""
    return isinstance(value, str) and not all(map(exact.DECIMAL.fullmatch, value.split("/")))


def flag(attributes: Mapping[str, Any], key: str) -> bool:
    value = attributes.get(key, False)
    if isinstance(value, np.ndarray) or value not in (True, False):
        raise MpsimError(f"`{key}` is true or false, not {value!r}")
    return bool(value)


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


def check_values(kind: CellKind, values: Number | Array) -> None:
    """Refuses values that a signal of this kind cannot have."""
    if kind.values.is_graded or (isinstance(values, int) and values in (0, 1)):
        return
    found = np.asarray(values)
    lowest = int(kind.values.lowest)
    if found.dtype.kind == "b" or (found.dtype.kind in "iu" and _within(found, lowest)):
        return
    wrong = (found != 0) & (found != 1) & (found != lowest)
    if wrong.any():
        allowed = "0 or 1" if kind.values == BITS else "-1, 0 or 1"
        value = exact.text(exact.number(found[wrong][0]))
        raise MpsimError(f"{kind.a_noun} is {allowed}, not {value}")


def _within(wholes: Array, lowest: int) -> bool:
    if lowest == 0:  # read as unsigned, a negative number is huge, so one pass will do
        return bool(wholes.view(wholes.dtype.str.replace("i", "u")).max(initial=0) <= 1)
    return bool(lowest <= int(wholes.min(initial=0)) and wholes.max(initial=0) <= 1)


def sized(shape: Shape) -> str:
    return " x ".join(map(str, shape)) or "1"
