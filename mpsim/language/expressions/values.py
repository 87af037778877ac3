"""What an expression can stand for, and Python's operators on those values."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any, Self

import numpy as np

from mpsim import limits
from mpsim.circuit import exact
from mpsim.designs import Design
from mpsim.errors import MpsimError, Place, unknown
from mpsim.functions.function import Function
from mpsim.language.parsing import syntax
from mpsim.machines.regex import Regex
from mpsim.support.unicode import composed

# A number, text, a List or range, a Blueprint, an imported File, or None for a test's `-`.
Value = Any
# Source still has to be built. A file of another format gives a finished design.
Definition = syntax.Definition | Design | Regex


class List(tuple[Value, ...]):
    """A list that knows its full size, since shared rows can make a huge one from little memory."""

    size: int
    depth: int
    members: frozenset[Value] | None = None  # made when `in` first searches the list

    def __new__(cls, items: Iterable[Value]) -> Self:
        self = super().__new__(cls, items)
        self.size, self.depth = len(self), 1
        if not set(map(type, self)).isdisjoint((List, range)):
            self.size = sum(max(_size(item), 1) for item in self)
            self.depth += max(getattr(item, "depth", 1) for item in self)
        limits.ENTRIES.check(self.size)
        limits.NESTING.check(self.depth)
        return self


def _size(value: Value) -> int:
    return value.size if isinstance(value, List) else length(value) if is_list(value) else 1


@dataclass(eq=False)
class File:
    """The definitions in one file, and the files that it imports."""

    path: Path
    definitions: dict[str, Definition] = field(default_factory=dict)
    imported: list[tuple["File", Place]] = field(default_factory=list)
    aliases: dict[str, "File"] = field(default_factory=dict)

    def find(self, name: str) -> "Blueprint | File | None":
        if name in self.definitions:
            return Blueprint(self.definitions[name], self)
        if name in self.aliases:
            return self.aliases[name]
        owners = {file: place for file, place in self.imported if name in file.definitions}
        if len(owners) > 1:
            first, second, *_ = owners
            message = f"both `{first.path.name}` and `{second.path.name}` define `{name}`"
            raise MpsimError(message, hint="import one of them `as` a name", other=owners[second])
        return next((file.find(name) for file in owners), None)

    def names(self) -> list[str]:
        imported = [name for file, _ in self.imported for name in file.definitions]
        return [*self.definitions, *self.aliases, *imported]


@dataclass(frozen=True)
class Blueprint:
    """A definition, with the parameters given to it so far."""

    definition: Definition
    file: File
    arguments: frozenset[tuple[str, Value]] = frozenset()

    @property
    def parameters(self) -> Mapping[str, syntax.Expr | None]:
        if isinstance(self.definition, Function):  # a file has no other way to state its lag
            return {"lag": None}
        return self.definition.parameters if isinstance(self.definition, syntax.Definition) else {}

    @property
    def place(self) -> Place:
        return getattr(self.definition, "place", None) or Place(str(self.file.path))

    def given(self, arguments: Mapping[str, Value]) -> "Blueprint":
        arguments = {composed(name): value for name, value in arguments.items()}
        for name in arguments:
            if name not in self.parameters:
                raise unknown(f"parameter of `{self.definition.name}`", name, self.parameters)
        merged = {**dict(self.arguments), **arguments}
        return Blueprint(self.definition, self.file, frozenset(merged.items()))


def from_python(value: object) -> Value:
    if isinstance(value, list | tuple | np.ndarray):
        return List(map(from_python, value))
    if isinstance(value, str):
        return composed(value)
    return value if isinstance(value, range) else exact.number(value)


def is_number(value: Value) -> bool:
    return isinstance(value, int | Fraction)


def is_list(value: Value) -> bool:
    return isinstance(value, List | range)


def length(values: Sequence[Value]) -> int:
    if isinstance(values, range):  # `len` fails past 2**63
        return max(0, -((values.start - values.stop) // values.step))
    return len(values)


def describe(value: Value) -> str:
    if is_number(value):
        return f"the number {exact.text(value)}"
    kinds = {str: "text", Blueprint: "a circuit", File: "an imported file", type(None): "`-`"}
    return kinds.get(type(value)) or getattr(value, "description", "a list")


def as_list(value: Value) -> Sequence[Value]:
    if not is_list(value):
        raise MpsimError(f"expected a list, found {describe(value)}")
    return value


def entries(value: Value) -> Sequence[Value]:
    """A list whose entries will all be created. A huge range is refused first."""
    limits.ENTRIES.check(_size(value))
    return as_list(value)


def as_number(value: Value) -> exact.Number:
    if not is_number(value):
        raise MpsimError(f"expected a number, found {describe(value)}")
    return value


def as_whole(value: Value, what: str) -> int:
    return value if type(value) is int else exact.whole(as_number(value), what)


def as_array(value: Value) -> exact.Array:
    """A number, or nested lists of numbers."""
    limits.DIMENSIONS.check(getattr(value, "depth", 0))
    if is_list(value):
        items = [entries(value)]
        while items and all(map(is_list, items)):
            items = [item for row in items for item in row]
        for item in items:
            if not is_list(item):
                as_number(item)
    return exact.array(value if is_list(value) else as_number(value))


def checked_key(key: int | slice, size: int) -> int | slice:
    """Checks an index or a slice. Unlike in Python, it must not be negative or pass the end."""
    if isinstance(key, int):
        if not 0 <= key < size:
            valid = f"indices run from 0 to {size - 1}" if size else "there are no entries"
            raise MpsimError(f"the index {key} is out of range", hint=valid)
        return key
    if key.step == 0:
        raise MpsimError("the step of a slice cannot be 0")
    for bound in (key.start, key.stop):
        if bound is not None and not 0 <= bound <= size:
            raise MpsimError(f"the bound {bound} is out of range", hint=f"the size is {size}")
    return key


def _shift_left(value: int, by: int) -> int:
    if value and by > 4 * limits.DIGITS.most:
        raise exact.too_many_digits()
    return value << by if value or by < 0 else 0


_ON_NUMBERS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": Fraction,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": exact.power,
}
_ON_WHOLES: dict[str, Callable[[int, int], int]] = {
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": _shift_left,
    ">>": operator.rshift,
}
_COMPARISONS = {
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


def unary(symbol: str, operand: Value) -> Value:
    if symbol == "not":
        return int(not operand)
    if symbol == "~":
        return exact.checked(~as_whole(operand, "the operand of `~`"))
    return -as_number(operand) if symbol == "-" else as_number(operand)


def binary(symbol: str, left: Value, right: Value) -> Value:
    try:
        if symbol in _ON_WHOLES:
            what = f"an operand of `{symbol}`"
            return exact.checked(_ON_WHOLES[symbol](as_whole(left, what), as_whole(right, what)))
        if is_number(left) and is_number(right):
            return exact.checked(_ON_NUMBERS[symbol](left, right))
    except ZeroDivisionError:
        raise MpsimError("division by zero") from None
    except ValueError:
        raise MpsimError("a shift cannot be negative") from None
    if symbol == "+" and is_list(left) and is_list(right):
        limits.ENTRIES.check(_size(left) + _size(right))
        return List([*left, *right])
    if symbol == "*" and int in (type(left), type(right)) and (is_list(left) or is_list(right)):
        items, times = (left, right) if is_list(left) else (right, left)
        limits.ENTRIES.check(_size(items) * max(times, 1))
        return List(tuple(items) * max(times, 0) if items else ())
    raise MpsimError(f"`{symbol}` does not work on {describe(left)} and {describe(right)}")


def searched(symbol: str, left: Value, right: Value) -> tuple[Value, ...]:
    """The operands whose entries `compare` has to read."""
    has_members = isinstance(right, List) and right.members is not None
    return (left,) if has_members and symbol in ("in", "not in") else (left, right)


def _contains(items: Sequence[Value], item: Value) -> bool:
    if not isinstance(items, List):
        return type(item) is int and item in items  # for other types, a range tries each entry
    if items.members is None:
        items.members = frozenset(items)
    return item in items.members


def compare(symbol: str, left: Value, right: Value) -> bool:
    if symbol in ("in", "not in"):
        return _contains(as_list(right), left) == (symbol == "in")
    try:
        return _COMPARISONS[symbol](left, right)
    except TypeError:
        raise MpsimError(f"cannot compare {describe(left)} with {describe(right)}") from None
