"""Flat names such as `grid[1][2]`, and the table that numbers them."""

import math
import re
from bisect import bisect_right
from collections.abc import Container, Iterator
from itertools import groupby, product
from operator import itemgetter

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.errors import MpsimError
from mpsim.support.unicode import composed

Shape = tuple[int, ...]

POTENTIAL = ".v"  # after the name of an `integrate` cell

_LAST_INDEX = re.compile(r"\[(0|[1-9][0-9]{0,17})\]\Z")


def flat_name(name: str, index: Shape) -> str:
    return name + "".join(f"[{i}]" for i in index)


def flat_names(name: str, shape: Shape) -> list[str]:
    indices = ([f"[{i}]" for i in range(length)] for length in shape)
    return list(map("".join, product([name], *indices)))


def readings(name: str) -> Iterator[tuple[str, Shape]]:
    """Each way to read `name` as an array and an index: `g[1]` at (2,), then `g` at (1, 2)."""
    index: Shape = ()
    while name.endswith("]") and (match := _LAST_INDEX.search(name, max(1, len(name) - 20))):
        name, index = name[: match.start()], (int(match[1]), *index)
        yield name, index


def full_shape(indices: Container[Shape], last: Shape, count: int) -> Shape | None:
    """The shape of the array that `count` indices up to `last` fill, if they fill one."""
    shape = tuple(i + 1 for i in last)
    filled = math.prod(shape) == count and all(i in indices for i in product(*map(range, shape)))
    return shape if filled else None


def fresh(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "_"
    return name


def check_name(name: object) -> None:
    if not isinstance(name, str) or not name or not name.isprintable():
        raise MpsimError(f"{name!r} is not a name", hint="a name is printable text, not empty")


class Names:
    """Gives each name a number, in the order of adding. An array gets consecutive numbers.

    Only flat names count: `x[0]` finds an element of the array `x`, and `x` finds things that
    were added one by one as `x[0]` and `x[1]`.
    """

    def __init__(self) -> None:
        self.count = 0
        self.entries: dict[str, tuple[int, Shape]] = {}  # name: first number, shape
        self._order: list[str] = []
        self._firsts: list[int] = []
        self._members: dict[str, dict[Shape, str]] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self._order)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self.find(name) is not None

    def copy(self) -> "Names":
        other = Names()
        other.count, other.entries = self.count, self.entries.copy()
        other._order, other._firsts = self._order.copy(), self._firsts.copy()
        other._members = {array: members.copy() for array, members in self._members.items()}
        return other

    def add(self, name: str, shape: Shape = ()) -> int:
        """Gives the first number of a new name."""
        name = composed(name)
        if (rival := self.rival(name, shape)) is not None:
            also = "" if rival == name else f", as `{rival}`"
            raise MpsimError(f"`{name}` is already declared{also}")
        first = self.count
        self.entries[name] = first, shape
        self._order.append(name)
        self._firsts.append(first)
        for array, index in readings(name):
            self._members.setdefault(array, {})[index] = name
        self.count += math.prod(shape)
        return first

    def rival(self, name: str, shape: Shape) -> str | None:
        """An entry that shares a flat name with the given one."""
        name = composed(name)
        if name in self.entries:
            return name
        if not self._members and not name.endswith("]"):
            return None
        for array, index in readings(name):
            if array in self.entries and _within(index, self.entries[array][1]):
                return array
        members = self._members.get(name, {})
        return next((other for index, other in members.items() if _within(index, shape)), None)

    def find(self, name: str) -> Array | None:
        """The numbers of an entry, a row or an element, in its own shape."""
        name = composed(name)
        if name in self.entries:
            return self.numbers(name)
        for array, index in readings(name):
            first, shape = self.entries.get(array, (0, ()))
            if len(index) <= len(shape) and _within(index, shape):
                rest = shape[len(index) :]
                row = int(np.ravel_multi_index(index, shape[: len(index)]))
                return _run(first + row * math.prod(rest), rest)
        members = self._members.get(name)
        if members and (shape_ := full_shape(members, max(members), len(members))):
            found = [self.numbers(members[index]) for index in sorted(members)]
            if len({part.shape for part in found}) == 1:
                return np.array(found).reshape(shape_ + found[0].shape)
        return None

    def numbers(self, name: str) -> Array:
        return _run(*self.entries[composed(name)])

    def owner(self, number: int) -> str:
        """The entry that `number` belongs to."""
        return self._order[bisect_right(self._firsts, number) - 1]

    def owners(self, numbers: Array) -> Array:
        """For each number, the position of its entry."""
        return np.searchsorted(self._firsts, numbers, side="right") - 1

    def locate(self, number: int) -> tuple[str, Shape]:
        name = self.owner(number)
        first, shape = self.entries[name]
        return name, tuple(map(int, np.unravel_index(number - first, shape))) if shape else ()

    def name(self, number: int) -> str:
        return flat_name(*self.locate(number))

    def names(self, numbers: Array) -> Iterator[str]:
        """Quicker than `name` for many numbers, if they are in order."""
        for position, run in groupby(
            zip(self.owners(numbers).tolist(), numbers.tolist(), strict=True), itemgetter(0)
        ):
            name = self._order[position]
            first, shape = self.entries[name]
            flat = flat_names(name, shape)
            yield from (flat[number - first] for _, number in run)

    def flat(self) -> list[str]:
        return [f for name, (_, shape) in self.entries.items() for f in flat_names(name, shape)]


def as_slice(numbers: Array) -> Array | slice:
    """A slice for consecutive numbers, because indexing with a slice copies nothing."""
    is_run = numbers.size and (np.diff(numbers) == 1).all()
    return slice(numbers[0], numbers[-1] + 1) if is_run else numbers


def _run(first: int, shape: Shape) -> Array:
    return np.arange(first, first + math.prod(shape), dtype=np.int32).reshape(shape)


def _within(index: Shape, shape: Shape) -> bool:
    return bool(shape) and all(i < size for i, size in zip(index, shape, strict=False))


def picture_shape(shape: object, size: int) -> Shape:
    """`meta shape`, if it suits an array of this size."""
    match shape:
        case [int(rows), int(columns)] if rows > 0 and rows * columns == size:
            return rows, columns
    return (size,)
