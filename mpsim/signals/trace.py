"""What a run recorded."""

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mpsim import limits
from mpsim.circuit.directory import Aliases
from mpsim.circuit.exact import Array
from mpsim.circuit.names import POTENTIAL, Names, flat_names
from mpsim.circuit.netlist import Netlist
from mpsim.errors import MpsimError, unknown
from mpsim.signals import potentials
from mpsim.support.display import Displayable

if TYPE_CHECKING:
    import pandas as pd


class NotRecordedError(MpsimError, KeyError):
    pass


class Columns(NamedTuple):
    """The recorded names, which number a trace's columns, and what is in each column."""

    names: Names
    signals: Array  # and potentials, as `potentials.py` numbers them
    is_bit: Array
    is_graded: Array
    circuit: str = "circuit"  # its name, which a VCD file shows
    picture_shape: object = None  # a memory's `meta shape`, by which a grid shows its array `x`
    arrays: Mapping[str, str] = {}  # `n.v` for `n[0].v`, if the whole array was asked for

    @staticmethod
    def of(netlist: Netlist, wanted: Iterable[str]) -> "Columns":
        """A flat name that is wanted twice is recorded once."""
        names, found, arrays = Names(), [np.zeros(0, np.int32)], dict[str, str]()
        for name in wanted:
            if (cells := potentials.cells_of(netlist, name)) is not None:
                signals, flats = netlist.size + cells, potentials.flat_potentials(name, cells)
                arrays |= dict.fromkeys(flats if cells.ndim else (), name)
            else:
                signals = netlist.directory.find(name)
                if names.rival(name, signals.shape) is None:
                    names.add(name, signals.shape)
                    found.append(signals.ravel())
                    continue
                flats = flat_names(name, signals.shape)
            for flat, signal in zip(flats, np.ravel(signals), strict=True):
                if flat not in names:
                    names.add(flat)
                    found.append(np.array([signal]))
        return Columns.numbered(netlist, names, np.concatenate(found), arrays)

    @staticmethod
    def numbered(
        netlist: Netlist, names: Names, numbers: Array, arrays: Mapping[str, str] = {}
    ) -> "Columns":
        if not netlist.integrating.size:
            return Columns(names, numbers, netlist.is_bit[numbers], netlist.is_graded[numbers])
        is_potential, signals = numbers >= netlist.size, numbers % netlist.size
        is_bit, is_graded = netlist.is_bit[signals], netlist.is_graded[signals]
        return Columns(
            names, numbers, is_bit & ~is_potential, is_graded | is_potential, arrays=arrays
        )

    @property
    def dtype(self) -> type:
        return np.float64 if np.count_nonzero(self.is_graded) else np.int8

    def table(self, *front: int) -> Array:
        """Room for values with these leading axes."""
        row = np.dtype(self.dtype).itemsize * max(self.signals.size, 1)
        limits.TRACE.check(math.prod(front) * row)
        return np.empty((*front, self.signals.size), self.dtype)


class Trace(Displayable, Mapping[str, Array]):
    """The values that a run recorded, by name.

    `trace["y"][5]` is the value of `y` at the sixth recorded tick. If `y` is an array, its axes
    follow the axis of the ticks. In a batch, the first axis is the stream: `trace["y"][0][5]`.
    Bits and signs are int8. Graded values are float64, and so are potentials such as
    `trace["n.v"]`. A name that was not recorded raises an
    `MpsimError` that is also a `KeyError`.

    Attributes:
        first: the tick of the first row.
        stopped: whether the run ended because its `until` came true.
        first_stream: in a batch, the number of the first stream.
        table: all values, with a row for each tick and a column for each signal.
        columns: the names and types of those columns.
    """

    def __init__(
        self,
        columns: Columns,
        table: Array,
        first: int = 0,
        stopped: bool = False,
        first_stream: int = 0,
    ) -> None:
        self.columns = columns
        self.table = table
        self.first = first
        self.stopped = stopped
        self.first_stream = first_stream

    @staticmethod
    def of(rows: Mapping[str, Array]) -> "Trace":
        """Makes a trace from bits and signs that do not come from a run.

        Args:
            rows: for each name, an array with a row for each tick. Short ones are padded with 0.

        Returns:
            The trace, which starts at tick 0.
        """
        names = Names()
        for name, values in rows.items():
            names.add(name, values.shape[1:])
        table = np.zeros((max(1, *map(len, rows.values())), names.count), np.int8)
        for name, values in rows.items():
            table[: len(values), names.numbers(name)] = values
        is_bit = np.asarray((table >= 0).all(axis=0))
        return Trace(Columns(names, np.arange(names.count), is_bit, np.zeros_like(is_bit)), table)

    @property
    def ticks(self) -> int:
        """The number of recorded ticks."""
        return self.table.shape[-2]

    def __getitem__(self, name: str) -> Array:
        found = self.columns.names.find(name)
        if found is None and name.endswith(POTENTIAL):
            found = self._potentials.find(name.removesuffix(POTENTIAL))
        if found is None:
            hint = unknown("signal", name, self).hint
            raise NotRecordedError(f"`{name}` was not recorded, so add it to `watch`", hint=hint)
        if name in self.columns.names.entries:
            run = slice(found.flat[0], found.flat[-1] + 1)
            values = self.table[..., run].reshape(self.table.shape[:-1] + found.shape)
        else:
            values = self.table[..., found]
        return values if self.columns.is_graded[found].any() else values.astype(np.int8, copy=False)

    @cached_property
    def _potentials(self) -> Aliases:
        """Finds the columns `n[0].v` and `n[1].v` together, by the name `n`."""
        found = Aliases()
        for name, (column, shape) in self.columns.names.entries.items():
            if name.endswith(POTENTIAL) and not shape:
                found.add(name.removesuffix(POTENTIAL), np.array(column))
        return found

    def __iter__(self) -> Iterator[str]:
        names, arrays = self.columns.names, self.columns.arrays
        return iter(dict.fromkeys(arrays.get(name, name) for name in names) if arrays else names)

    def __len__(self) -> int:
        return sum(1 for _ in self) if self.columns.arrays else len(self.columns.names.entries)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Trace)
            and self.columns.names.flat() == other.columns.names.flat()
            and np.array_equal(self.table, other.table)
        )

    def __repr__(self) -> str:
        return f"<Trace of {', '.join(self)}: {self.ticks} ticks>"

    def between(self, start: int, stop: int) -> "Trace":
        """Cuts out some ticks.

        Args:
            start: the first tick to keep.
            stop: the tick after the last one to keep.

        Returns:
            A trace of those ticks, as far as they were recorded.
        """
        start = max(start, self.first)
        rows = slice(start - self.first, max(stop - self.first, 0))
        return Trace(self.columns, self.table[..., rows, :], start, first_stream=self.first_stream)

    def flat(self) -> dict[str, Array]:
        """Splits the arrays into single signals.

        Returns:
            The values of each recorded signal, under a name such as `y[0]`.
        """
        flat = {}
        for k, name in enumerate(self.columns.names.flat()):
            values = self.table[..., k]
            flat[name] = values if self.columns.is_graded[k] else values.astype(np.int8, copy=False)
        return flat

    def to_pandas(self) -> "pd.DataFrame":
        """Converts the trace to a pandas DataFrame.

        Returns:
            A frame with a column for each signal. Its index is `tick`, or in a batch `stream`
            and `tick`.

        Raises:
            MpsimError: if pandas is not installed.
        """
        try:
            import pandas as pd
        except ImportError:
            raise MpsimError("`to_pandas` needs pandas", hint="pip install pandas") from None

        index = pd.RangeIndex(self.first, self.first + self.ticks, name="tick")
        if self.table.ndim == 3:
            streams = pd.RangeIndex(len(self.table), name="stream") + self.first_stream
            index = pd.MultiIndex.from_product([streams, index])
        # In int8, a user's `frame["y"] * 200` would overflow.
        columns = {
            name: values.astype(np.result_type(values, np.int64)).ravel()
            for name, values in self.flat().items()
        }
        return pd.DataFrame(columns, index, copy=False)


def join(pieces: Iterable[Trace], ticks: int = 0) -> Trace:
    """One trace from the pieces that `Simulator.stream` yields, of at least this many ticks."""
    kept, size = [], 0
    for piece in pieces:
        kept.append(piece)
        size += piece.table.nbytes
        limits.TRACE.check(max(size, ticks * piece.table.shape[-1] * piece.table.itemsize))
    table = np.concatenate([piece.table for piece in kept])
    return Trace(kept[0].columns, table, kept[0].first, kept[-1].stopped)
