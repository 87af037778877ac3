"""What drives the inputs: checked values, handed to an engine a block of ticks at a time."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mpsim.circuit import exact
from mpsim.circuit.cells import check_values, sized
from mpsim.circuit.exact import Array
from mpsim.circuit.kinds import BIT_INPUT
from mpsim.circuit.names import Shape
from mpsim.circuit.netlist import Netlist
from mpsim.errors import MpsimError, located, unknown
from mpsim.signals import frames

_NARROW = 64  # signals in one input
_DRAWN_TOGETHER = 2**22  # random bits of a batch
_WHOLE = {int, bool, np.bool_, np.int8, np.uint8, np.int32, np.int64}
_REAL = {*_WHOLE, float, np.float64}
_LARGE = 1e15  # a number below this is within the limits, and its float stands for it


@dataclass(frozen=True)
class RandomBits:
    """An endless stimulus of random bits, which depend on the simulator's seed.

    Attributes:
        chance: the probability that a bit is 1, from 0 to 1.
    """

    chance: float


class _Draws(NamedTuple):
    """Random bits are drawn for a whole input, so that a stuck element changes no other."""

    chance: float
    first: int  # the input's first signal
    size: int
    kept: Array | slice = slice(None)

    def generator(self, seed: int, stream: int) -> "np.random.PCG64":
        return np.random.PCG64([seed, self.first, stream])

    def rows(self, seed: int, stream: int, tick: int, count: int) -> Array:
        # Jumping to the tick makes the bits the same however a run is split.
        bits = self.generator(seed, stream)
        bits.advance(tick * self.size)
        return np.random.Generator(bits).random((count, self.size))[:, self.kept] < self.chance


class Input(NamedTuple):
    """What one name in a stimulus stands for."""

    signals: Array
    are_bits: bool
    are_reals: bool

    @staticmethod
    def named(netlist: Netlist, name: str) -> "Input":
        signals = input_signals(netlist, name)
        are_bits, are_reals = netlist.is_bit[signals].all(), netlist.is_graded[signals].all()
        return Input(signals, bool(are_bits), bool(are_reals))


class _Feed(NamedTuple):
    signals: Array
    values: Array | _Draws  # by tick and signal, or in a batch by stream, tick and signal

    def without(self, signals: Array) -> "_Feed":
        kept = ~np.isin(self.signals, signals)
        if kept.all():
            return self
        if isinstance(self.values, _Draws):
            return _Feed(self.signals[kept], self.values._replace(kept=kept))
        return _Feed(self.signals[kept], self.values[..., kept])


class Stimulus:
    def __init__(
        self,
        netlist: Netlist,
        given: Mapping[str, object],
        seed: int,
        stuck: Array,
        *,
        batch: bool = False,
        first_stream: int = 0,
        known: dict[str, Input] | None = None,
    ) -> None:
        """`known` keeps the names that have been looked up, for the next stimulus."""
        known = {} if known is None else known
        self._seed, self.first_stream = seed, first_stream
        self._feeds: list[_Feed] = []
        for name, values in given.items():
            if str(name) not in known:
                known[str(name)] = Input.named(netlist, str(name))
            with located(None, f"input `{name}`"):
                self._feeds.append(_feed(netlist, known[str(name)], values, batch))
        self.signals = self._driven()
        ordered = np.sort(self.signals)
        if np.count_nonzero(ordered[1:] == ordered[:-1]):
            distinct, counts = np.unique(ordered, return_counts=True)
            name = netlist.name(int(distinct[counts.argmax()]))
            raise MpsimError(f"the input `{name}` is driven twice")
        tables = [feed.values for feed in self._feeds if isinstance(feed.values, np.ndarray)]
        self.ticks: int | None = max((table.shape[-2] for table in tables), default=None)
        self.endless = len(tables) < len(self._feeds)
        self.streams = {len(table) for table in tables} if batch else set()
        if stuck.size:
            free = (feed.without(stuck) for feed in self._feeds)
            self._feeds = [feed for feed in free if feed.signals.size]
            self.signals = self._driven()
        self._dtype = np.float64 if np.count_nonzero(netlist.is_graded[self.signals]) else np.int8

    def _driven(self) -> Array:
        return np.concatenate([np.zeros(0, np.int32), *(feed.signals for feed in self._feeds)])

    def random_inputs(self) -> Iterator[tuple[Array, float, "np.random.PCG64"]]:
        """For each: the signal that takes each draw of a tick, or -1; its chance; its generator."""
        for signals, draws in self._feeds:
            if isinstance(draws, _Draws):
                takers = np.full(draws.size, -1)
                takers[draws.kept] = signals
                yield takers, draws.chance, draws.generator(self._seed, self.first_stream)

    @property
    def widest(self) -> int:
        return max((feed.signals.size for feed in self._feeds), default=0)

    def parts(
        self, start: int, count: int, streams: range, first_tick: int = 0
    ) -> Iterator[tuple[slice, Array]]:
        """Rows `start` to `start + count` of a run that began at `first_tick`, for some streams.

        Each part has some columns, by stream, tick and column. It lacks the ticks after its end.
        """
        column = 0
        for signals, values in self._feeds:
            if isinstance(values, _Draws):
                part = np.empty((len(streams), count, signals.size), bool)
                for rows, stream in zip(part, streams, strict=True):
                    number = self.first_stream + stream
                    rows[:] = values.rows(self._seed, number, first_tick + start, count)
            else:
                chosen = values[streams.start : streams.stop] if values.ndim == 3 else values[None]
                part = chosen[:, start : start + count]
            if part.dtype == bool:  # a copy between equal types is a plain move of memory
                part = part.view(np.int8)
            yield slice(column, column + signals.size), part
            column += signals.size

    def blocks(self, start: int, count: int, streams: range, first_tick: int = 0) -> Array:
        """All the parts together.

        In memory, the ticks of one input follow each other, unless an input is a large array.
        Either way, the values are copied in long stretches.
        """
        block: Array = np.empty((len(streams), count, self.signals.size), self._dtype)
        if self.widest <= _NARROW:
            block = block.reshape(len(streams), self.signals.size, count).swapaxes(1, 2)
        for columns, part in self.parts(start, count, streams, first_tick):
            block[:, : part.shape[1], columns] = part
            block[:, part.shape[1] :, columns] = 0
        return block

    def by_tick(self, ticks: int, streams: range) -> Iterator[Array]:
        """For each tick from 0, a row for each stream."""
        # Starting a stream's generator costs far more than drawing a tick from it.
        step = 1 + self.endless * _DRAWN_TOGETHER // max(len(streams) * self.signals.size, 1)
        for start in range(0, ticks, step):
            yield from self.blocks(start, min(step, ticks - start), streams).swapaxes(0, 1)

    def block(self, start: int, count: int, first_tick: int, stream: int = 0) -> Array:
        return self.blocks(start, count, range(stream, stream + 1), first_tick)[0]


def input_signals(netlist: Netlist, name: str) -> Array:
    signals = netlist.directory.get(name)
    if signals is None:
        raise unknown("input", name, netlist.directory.inputs)
    if not netlist.is_input[signals].all():
        hint = unknown("input", name, netlist.directory.inputs).hint
        raise MpsimError(f"`{name}` is not an input", hint=hint)
    return signals


def _feed(netlist: Netlist, fed: Input, values: object, batch: bool) -> _Feed:
    signals, are_bits, are_reals = fed
    if isinstance(values, RandomBits):
        if not 0 <= values.chance <= 1:
            raise MpsimError(f"a chance is between 0 and 1, not {values.chance}")
        return _Feed(signals.ravel(), _Draws(values.chance, int(signals.flat[0]), signals.size))
    if frames.is_pandas(values):
        values = frames.values_of(values, netlist, signals)
    if isinstance(values, str):
        if signals.size > 1:
            raise MpsimError(
                "text gives one bit for each tick, but this input is an array", hint="give a list"
            )
        values = parse_bits(values)
    table = rows_of(values, signals.shape, are_bits, leading=1 + batch)
    if are_bits:
        check_values(BIT_INPUT, table)
    elif not are_reals:
        netlist.check_values(signals.ravel(), table)
    return _Feed(signals.ravel(), table)


def row_writer(fed: Input, row: Array) -> Callable[[Any], bool]:
    """A function that puts one tick's value of an input into the floats of `row`.

    It knows only the usual forms, and returns False for anything that `Stimulus` must look at.
    """
    signals, are_bits, are_reals = fed
    shape, size = signals.shape, signals.size
    entries: Any = row.data  # quicker than the array for one number

    def write_bit(value: Any) -> bool:
        if type(value) in _WHOLE and 0 <= value <= 1:
            entries[0] = 1.0 if value else 0.0
            return True
        return False

    def write_real(value: Any) -> bool:
        if type(value) in _REAL and -_LARGE < value < _LARGE:
            entries[0] = float(value) + 0.0  # an exact number is never -0
            return True
        return False

    def write_array(value: Any) -> bool:
        if type(value) in (list, tuple) and set(map(type, value)) <= _REAL:
            value = np.array(value)
        elif type(value) in _WHOLE and are_bits and 0 <= int(value) < 1 << size:
            octets = int(value).to_bytes(size // 8 + 1, "little")
            row[:] = np.unpackbits(np.frombuffer(octets, np.uint8), count=size, bitorder="little")
            return True
        if type(value) is not np.ndarray or value.dtype.type not in _REAL:
            return False
        if value.shape != shape and value.shape != (size,):
            return False
        row[:] = value.ravel()
        if value.dtype.kind == "b":
            return True
        if are_bits:
            return np.count_nonzero(row) == np.count_nonzero(row == 1)
        np.add(row, 0.0, out=row)
        return bool(are_reals and np.abs(row).max() < _LARGE)

    return write_array if shape else write_bit if are_bits else write_real


def parse_bits(text: str) -> Array:
    digits = "".join(text.split())
    if wrong := digits.strip("01"):
        raise MpsimError(f"`{wrong[0]}` is not a bit; a bit is 0 or 1")
    return np.frombuffer(digits.encode(), np.int8) - ord("0")


def rows_of(values: object, shape: Shape, are_bits: bool, leading: int = 1) -> Array:
    """`values` as a table with `leading` axes, then a column for each signal of `shape`."""
    size = math.prod(shape)
    table = _numbers(values, for_bit_array=are_bits and size > 1)
    if table.ndim < leading:
        each = "each tick of each stream" if leading > 1 else "each tick"
        raise MpsimError(f"expected a value for {each}")
    front, back = table.shape[:leading], table.shape[leading:]
    if back in (shape, (size,)) or 0 in front or (size == 1 and not back):
        table = table.reshape((*front, size))
        return table.astype(np.float64) if table.dtype == object else table
    if are_bits and not back:
        return bits_of(table, size)
    raise MpsimError(f"found {sized(back)} values a tick for {sized(shape)} signals")


def _numbers(values: object, for_bit_array: bool) -> Array:
    if not isinstance(values, np.ndarray | list | tuple) and isinstance(values, Iterable):
        if isinstance(values, Mapping | Set):  # its keys would pass for the values
            raise MpsimError(f"expected values in order, found a `{type(values).__name__}`")
        values = list(values)
    try:
        quick = exact.plain(values) if isinstance(values, np.ndarray) else np.asarray(values)
    except ValueError:
        raise MpsimError("its entries differ in length") from None
    if quick.dtype.kind in "biu":  # a long stimulus of whole numbers is not copied
        return quick
    if for_bit_array and quick.dtype.kind in "UO":
        for entry in np.array(values, object).flat:
            _refuse_bit_text(entry)
    return exact.array(values)


def _refuse_bit_text(entry: object) -> None:
    """The text "0101" could be a decimal, a binary number, or the bits from the lowest."""
    if isinstance(entry, str) and len(text := entry.strip()) > 1 and not text.strip("01"):
        hint = f"give a number, such as 0b{text[:64]}, or a list of the bits from the lowest"
        raise MpsimError(f'the text "{text[:64]}" is ambiguous for an array of bits', hint=hint)


def number_of(bits: Array) -> int:
    """The whole number that has these bits, the lowest first."""
    return int.from_bytes(np.packbits(bits > 0, bitorder="little").tobytes(), "little")


def bits_of(numbers: Array, size: int) -> Array:
    """Each whole number as `size` bits, the lowest first."""
    if numbers.dtype.kind not in "biu":
        wholes = [exact.whole(n, "an entry for an array of bits") for n in exact.unpack(numbers)]
        numbers = np.array(wholes, object).reshape(numbers.shape)
    for number in (int(numbers.min(initial=0)), int(numbers.max(initial=0))):
        if number < 0 or number.bit_length() > size:
            raise MpsimError(f"{number} does not fit in {size} bits")
    if numbers.dtype == object:
        packed = b"".join(n.to_bytes(size // 8 + 1, "little") for n in numbers.flat)
        octets = np.frombuffer(packed, np.uint8).reshape((*numbers.shape, size // 8 + 1))
    else:
        octets = np.ascontiguousarray(numbers, "<u8")[..., None].view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=size, bitorder="little")
