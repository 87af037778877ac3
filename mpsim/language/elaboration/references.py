"""Finds the slots that a reference such as `stage[i].x[0:4]` stands for."""

import re
from collections.abc import Iterable

import numpy as np

from mpsim import limits
from mpsim.circuit.exact import Array
from mpsim.circuit.names import Shape
from mpsim.errors import MpsimError, did_you_mean, unknown
from mpsim.language.elaboration.module import ONE, ZERO, Module
from mpsim.language.expressions import values as v
from mpsim.language.expressions.scope import Scope
from mpsim.language.parsing import syntax as s

Path = list[str | int | slice]  # a name, then indices and further names
Slots = int | Array  # an int for a single signal, which keeps long loops out of NumPy

LIST_HINT = "a number goes in as a list of bits, lowest first: 6 is `[0, 1, 1]`"
_STEP = re.compile(r"\[([0-9]{1,18})\]|\.([^.[]+)")


def path_of(expr: s.Expr, scope: Scope) -> Path:
    if isinstance(expr, s.Name):
        return [expr.text]
    if isinstance(expr, s.Index):
        _refuse_backwards(expr.key)
        return [*path_of(expr.base, scope), scope.key(expr.key)]
    if isinstance(expr, s.Member):
        return [*path_of(expr.base, scope), expr.name]
    raise MpsimError("expected a name", expr.place)


def _refuse_backwards(key: s.Expr) -> None:
    """Refuses a slice like Verilog's `[3:0]`, which would be empty. Computed bounds are allowed."""
    match key:
        case s.Slice(bounds=[s.Literal(value=int(start)), s.Literal(value=int(stop)), None]):
            if start > stop:
                hint = f"a slice runs upward and excludes its end: `[{stop}:{start + 1}]`"
                raise MpsimError(f"the slice `[{start}:{stop}]` is empty", key.place, hint)


def split_at_slice(path: Path) -> tuple[str, Path]:
    """Splits a path at its first slice, into a flat name and the remaining keys."""
    cut = next((k for k, step in enumerate(path) if isinstance(step, slice)), len(path))
    steps = (f".{step}" if isinstance(step, str) else f"[{step}]" for step in path[1:cut])
    return f"{path[0]}{''.join(steps)}", path[cut:]


def select(array: Array, keys: Path) -> Array:
    """Each key applies to its own axis, so `grid[0:2][0:2]` is a square."""
    return np.asarray(array[tuple(_checked(keys, array.shape))])


def _checked(keys: Path, shape: Shape) -> list[int | slice]:
    for key in keys:
        if isinstance(key, str):
            raise MpsimError(f"only a part has ports, so there is no `.{key}` here")
    if len(keys) > len(shape):
        raise MpsimError("too many indices" if shape else "this is not an array")
    numeric = (key for key in keys if not isinstance(key, str))
    return [v.checked_key(key, size) for key, size in zip(numeric, shape, strict=False)]


def resolve(module: Module, expr: s.Expr, scope: Scope) -> Slots:
    if (slot := _single_slot(module, expr)) is not None:
        return slot
    try:
        found = _locate(module, path_of(expr, scope))
    except MpsimError as error:
        error.place = error.place or expr.place
        raise
    return found if isinstance(found, int) or found.ndim else int(found)


def _single_slot(module: Module, expr: s.Expr) -> int | None:
    """A short way to a signal that is written out, such as `a` or `g[2][3]`. Otherwise None."""
    keys: list[int] = []
    while type(expr) is s.Index and type(expr.key) is s.Literal and type(expr.key.value) is int:
        keys.insert(0, expr.key.value)
        expr = expr.base
    entry = module.names.entries.get(expr.text) if type(expr) is s.Name else None
    if entry is None or len(entry[1]) != len(keys):
        return None
    offset = 0
    for axis, key in enumerate(keys):
        if key >= entry[1][axis]:
            return None
        offset = offset * entry[1][axis] + key
    return entry[0] + offset


def _locate(module: Module, path: Path) -> Slots:
    head = str(path[0])
    if head in module.names.entries and not any(isinstance(step, str) for step in path[1:]):
        first, shape = module.names.entries[head]
        return first + _offsets(shape, path[1:])
    name, rest = split_at_slice(path)
    if (found := module.names.find(name)) is not None:  # declared under its flat name
        return select(found, rest)
    if head in module.parts:
        return _port(module, head, path[1:])
    if head in module.names.entries:
        return select(module.names.numbers(head), path[1:])
    for match in _STEP.finditer(head):  # a quoted name that contains a path
        steps = list(_STEP.finditer(head, match.start()))
        start = head[: match.start()]
        spelt = start + "".join(step[0] for step in steps) == head
        if spelt and (start in module.parts or start in module.names.entries):
            return _locate(module, [start, *(step[2] or int(step[1]) for step in steps), *path[1:]])
    known = [*module.names, *module.parts]
    hint = did_you_mean(head, known) or did_you_mean(name, known)
    hint = hint or "declare it with `cell`, `input` or `part`"
    raise MpsimError(f"no cell or input named `{name}`", hint=hint)


def _offsets(shape: Shape, keys: Path) -> Slots:
    """Positions in an array, without building the numbers of all its elements."""
    if not keys and not shape:
        return 0
    checked = _checked(keys, shape)
    offsets: Slots = 0
    for axis, size in enumerate(shape):
        key = checked[axis] if axis < len(checked) else slice(None)
        if isinstance(key, int):
            offsets = offsets * size + key
        else:
            chosen = range(size)[key]
            step = chosen.step if len(chosen) > 1 else 1
            offsets = np.add.outer(offsets * size, chosen.start + step * np.arange(len(chosen)))
    return offsets


def _port(module: Module, name: str, path: Path) -> Slots:
    part = module.parts[name]
    cut = next((k for k, step in enumerate(path) if isinstance(step, str)), len(path))
    positions, port = _offsets(part.shape, path[:cut]), path[cut:]
    if not port:
        ports = part.modules[0].port_names() if part.modules else []
        hint = f"name one of its ports, such as `.{ports[0]}`" if ports else None
        raise MpsimError(f"`{name}` is a part, not a signal", hint=hint)
    if isinstance(positions, int):
        return int(part.firsts[positions]) + _inner_port(part.modules[positions], port)
    inner = {m: _inner_port(m, port) for m in {part.modules[k] for k in positions.flat}}
    if len({np.shape(slots) for slots in inner.values()}) > 1:
        raise MpsimError(f"the ports `{port[0]}` of these parts differ in size")
    limits.PORTS.check(positions.size * max(map(np.size, inner.values()), default=0))
    slots = np.array([part.firsts[k] + inner[part.modules[k]] for k in positions.flat], np.int64)
    return slots.reshape(positions.shape + slots.shape[1:])


def _inner_port(module: Module, path: Path) -> Slots:
    head = str(path[0])
    known = head in module.names.entries or head in module.parts
    if not known and split_at_slice(path)[0] not in module.names:
        raise unknown(f"port of `{module.name}`", head, module.port_names())
    slots = _locate(module, path)
    if not module.is_port[slots].all():
        hint = f"only ports can be wired from outside: make it an output of `{module.name}`"
        raise MpsimError(f"`{split_at_slice(path)[0]}` is not a port", hint=hint)
    return slots


def joined(module: Module, expr: s.Expr, scope: Scope) -> Slots:
    """The right side of `=`: signals, the constants 0 and 1, and lists of those."""
    if isinstance(expr, s.Conditional):
        chosen = expr.then if scope.evaluate(expr.condition) else expr.otherwise
        return joined(module, chosen, scope)
    if isinstance(expr, s.ListOf):
        return _stacked(joined(module, item, scope) for item in expr.items)
    if isinstance(expr, s.Comprehension):
        return _stacked(joined(module, expr.item, inner) for inner in scope.passes(expr.clauses))
    if isinstance(expr, s.Binary) and expr.operator == "+" and _has_signals(module, expr, scope):
        halves = [joined(module, half, scope) for half in (expr.left, expr.right)]
        if any(isinstance(half, int) for half in halves):
            hint = "`+` joins lists end to end; to add signals, connect them to a cell with `->`"
            raise MpsimError("`=` takes no time, so it cannot compute", expr.place, hint)
        limits.PORTS.check(sum(map(np.size, halves)))
        return np.concatenate([np.ravel(half) for half in halves])
    if isinstance(expr, s.Name | s.Index | s.Member) and _has_signals(module, expr, scope):
        return resolve(module, expr, scope)
    if _has_signals(module, expr, scope):
        hint = "declare a cell, and connect the signals to it with `->`"
        raise MpsimError("`=` takes no time, so it cannot compute", expr.place, hint)
    return scope.evaluate(expr, _constants)


def _has_signals(module: Module, expr: s.Expr, scope: Scope) -> bool:
    match expr:
        case s.Name(text=name):
            declared = name in module.names.entries or name in module.parts
            return declared or expr.quoted or not (scope.has(name) or name in ("True", "False"))
        case s.Index(base=inner) | s.Member(base=inner) | s.Unary(operand=inner):
            return _has_signals(module, inner, scope)
        case s.Binary(left=left, right=right):
            return _has_signals(module, left, scope) or _has_signals(module, right, scope)
        case s.ListOf(items=items):
            return any(_has_signals(module, item, scope) for item in items)
    return isinstance(expr, s.Comprehension)


def _constants(value: v.Value) -> Slots:
    bits = v.as_array(value)
    if np.any((bits != 0) & (bits != 1)):
        raise MpsimError("only the constants 0 and 1 can be joined to a port", hint=LIST_HINT)
    slots = np.where(bits == 1, ONE, ZERO)
    return slots if slots.ndim else int(slots)


def _stacked(found: Iterable[Slots]) -> Array:
    """Items of the same shape become the rows of an array. Other items are concatenated."""
    items, size = [], 0
    for item in found:
        items.append(item)
        size += 1 if isinstance(item, int) else item.size
        limits.PORTS.check(size)
    if all(isinstance(item, int) for item in items) or len(set(map(np.shape, items))) == 1:
        return np.array(items, np.int64)
    return np.concatenate(list(map(np.ravel, items)))
