"""Fibers as parallel arrays, and the ways to connect two lists of signals."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from mpsim import limits
from mpsim.circuit import exact
from mpsim.circuit.cells import sized
from mpsim.circuit.exact import Array, Number
from mpsim.errors import DECIMAL_COMMAS, MpsimError, counted
from mpsim.support.jit import kernel

NO_ORIGIN = -1
_SORTED_BY_NUMPY = 2_000_000  # for more keys, a compiled counting sort is quicker


class Fibers(NamedTuple):
    """One entry for each fiber. A constant column may be a view that takes no memory."""

    source: Array  # int32 signal numbers
    target: Array
    weight: Array  # exact numbers; 1 for a veto
    delay: Array  # int32
    veto: Array  # bool
    origin: Array  # int32 positions in the circuit's `origins`

    @property
    def size(self) -> int:
        return self.source.size

    def take(self, which: Array | slice) -> "Fibers":
        return Fibers(*(column[which] for column in self))

    def rows(self) -> Iterator[tuple[int, int, Number, int, bool, int]]:
        source, target, weight, *rest = self
        columns = source.tolist(), target.tolist(), exact.unpack(weight)
        return zip(*columns, *(column.tolist() for column in rest), strict=True)


def bundle(
    source: Array,
    target: Array,
    weight: object = 1,
    delay: object = 1,
    veto: object = False,
    origin: object = NO_ORIGIN,
) -> Fibers:
    """A fiber from each source to the target at the same position."""
    if source.size != target.size:
        sizes = f"{counted(source.size, 'source')} with {counted(target.size, 'target')}"
        raise MpsimError(f"cannot pair {sizes}")

    def column(values: Array, what: str) -> Array:
        if values.ndim and values.size != source.size:
            found = counted(values.size, what)
            raise MpsimError(f"found {found} for {counted(source.size, 'fiber')}")
        return values.ravel() if values.ndim else np.broadcast_to(values, source.size)

    return Fibers(
        source.ravel().astype(np.int32, copy=False),
        target.ravel().astype(np.int32, copy=False),
        column(exact.array(weight), "weight"),
        column(_checked_delays(exact.array(delay)), "delay"),
        column(np.asarray(veto, dtype=bool), "veto"),
        column(np.asarray(origin, dtype=np.int32), "origin"),
    )


def checked_delay(value: object) -> int:
    delay = exact.whole(value, "a delay")
    if delay < 1:
        raise MpsimError(f"a delay is at least 1, not {delay}")
    limits.DELAY.check(delay)
    return delay


def _checked_delays(delays: Array) -> Array:
    if delays.size:
        suspects = [delays.min(), delays.max()] if delays.dtype == np.int64 else delays.flat
        for delay in suspects:
            checked_delay(delay)
    return delays.astype(np.int32)


def all_pairs(sources: Array, targets: Array) -> tuple[Array, Array]:
    """Every source for the first target, then for the next."""
    return np.tile(sources.ravel(), targets.size), np.repeat(targets.ravel(), sources.size)


class Matrix:
    """A row for each target and a column for each source, from lists, NumPy or SciPy."""

    def __init__(self, values: Any, sources: int, targets: int) -> None:
        self._sparse = hasattr(values, "tocsr")
        self._values: Any = values if self._sparse else exact.array(values)
        shape = self._values.shape
        vector = len(shape) < 2 and 1 in (sources, targets) and np.prod(shape) == sources * targets
        if shape != (targets, sources) and not vector:
            flipped = "; this one is the other way round" if shape == (sources, targets) else ""
            hint = f"a matrix has a row for each target and a column for each source{flipped}"
            message = f"the matrix is {sized(shape)}, and {targets} x {sources} is needed"
            is_split = shape == (targets, 2 * sources) and not flipped
            raise MpsimError(message, hint=f"{hint}; {DECIMAL_COMMAS}" if is_split else hint)
        self._values = self._values.reshape((targets, sources))

    def count(self) -> int:
        return int(self._values.nnz if self._sparse else np.count_nonzero(self._values))

    def nonzero(self) -> tuple[Array, Array, Array]:
        """The rows, columns and values of the entries that are not 0."""
        if not self._sparse:
            rows, columns = np.nonzero(self._values)
            return rows, columns, self._values[rows, columns]
        entries = self._values.tocsr(copy=True)
        entries.sum_duplicates()
        entries.eliminate_zeros()
        entries = entries.tocoo(copy=False)
        return entries.row, entries.col, entries.data

    def at(self, rows: Array, columns: Array) -> Array:
        values = self._values.tocsr() if self._sparse else self._values
        return np.asarray(values[rows, columns]).ravel() if rows.size else np.zeros(0, np.int64)


class FiberList:
    """Gathers fibers, one at a time or in bundles, up to the limit."""

    def __init__(self) -> None:
        self.size = 0
        self._bundles: list[Fibers] = []
        self._singles: list[tuple[int, int, Number, int, bool, int]] = []

    def make_room(self, count: int) -> None:
        limits.FIBERS.check(self.size + count)

    def add(self, fibers: Fibers) -> None:
        self.make_room(fibers.size)
        self._pack()
        self._bundles.append(fibers)
        self.size += fibers.size

    def add_one(
        self, source: int, target: int, weight: Number, delay: int, veto: bool, origin: int
    ) -> None:
        self.make_room(1)
        self._singles.append((source, target, weight, delay, veto, origin))
        self.size += 1
        if len(self._singles) > 65_536:  # a tuple takes four times the memory of a row
            self._pack()

    def collect(self) -> Fibers:
        self._pack()
        self._bundles = [concatenate(self._bundles)]
        return self._bundles[0]

    def _pack(self) -> None:
        if self._singles:
            source, target, weight, delay, veto, origin = zip(*self._singles, strict=True)
            ends = np.array(source), np.array(target)
            self._bundles.append(bundle(*ends, exact.pack(weight), np.array(delay), veto, origin))
            self._singles = []


def concatenate(bundles: Sequence[Fibers]) -> Fibers:
    bundles = [fibers for fibers in bundles if fibers.size]
    if len(bundles) < 2:
        return bundles[0] if bundles else bundle(np.zeros(0), np.zeros(0))
    source, target, weight, *rest = zip(*bundles, strict=True)
    ends = np.concatenate(source), np.concatenate(target)
    return Fibers(*ends, exact.concatenate(weight), *map(np.concatenate, rest))


def groups(keys: Array) -> list[Array]:
    """The positions of each distinct key, in the order of first appearance."""
    order = np.argsort(keys, kind="stable")
    cuts = np.flatnonzero(np.diff(keys[order])) + 1
    return sorted(np.split(order, cuts), key=lambda group: group[0]) if keys.size else []


def index_by(keys: Array, count: int) -> tuple[Array, Array]:
    """`order[starts[k]:starts[k + 1]]` are the positions of key k, for k below `count`."""
    starts = np.zeros(count + 1, np.int64)
    np.cumsum(np.bincount(keys, minlength=count), out=starts[1:])
    if keys.size < _SORTED_BY_NUMPY:
        return starts, np.argsort(keys, kind="stable")
    order = np.empty(keys.size, np.int32)
    kernel(_count_out)(keys, starts.copy(), order)
    return starts, order


def _count_out(keys: Array, places: Array, order: Array) -> None:
    for position, key in enumerate(keys):
        order[places[key]] = position
        places[key] += 1
