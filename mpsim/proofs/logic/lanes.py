"""Bit-parallel evaluation: many cases are packed into one integer, with one bit (a lane) each."""

from collections.abc import Sequence

import numpy as np

from mpsim.circuit.exact import Array


def to_lanes(rows: Array) -> list[int]:
    """Packs each column into an integer, whose bit k comes from row k."""
    packed = np.packbits(rows.T, axis=1, bitorder="little")
    data, size = packed.tobytes(), packed.shape[1]
    return [int.from_bytes(data[k * size : (k + 1) * size], "little") for k in range(len(packed))]


def to_rows(numbers: Sequence[int], lanes: int) -> Array:
    size = (lanes + 7) // 8
    data = b"".join(number.to_bytes(size, "little") for number in numbers)
    packed = np.frombuffer(data, np.uint8).reshape(len(numbers), size)
    return np.unpackbits(packed, axis=1, count=lanes, bitorder="little").T


def known(numbers: Sequence[int], lanes: int) -> list[tuple[int, int]]:
    """Pairs each number with its complement, which is the form that `Model.evaluate` takes."""
    every = (1 << lanes) - 1
    return [(number, every ^ number) for number in numbers]


def first(lanes: int) -> int:
    """The number of the lowest lane that is 1."""
    return (lanes & -lanes).bit_length() - 1


def keys(rows: Array) -> list[bytes]:
    packed = np.packbits(rows, axis=1)
    data, size = packed.tobytes(), packed.shape[1]
    return [data[k * size : (k + 1) * size] for k in range(len(packed))]


def from_keys(found: Sequence[bytes], width: int) -> Array:
    packed = np.frombuffer(b"".join(found), np.uint8).reshape(len(found), (width + 7) // 8)
    return np.unpackbits(packed, axis=1, count=width)


def counting(width: int) -> Array:
    """All rows of `width` bits, counting up in binary. The last column is the lowest bit."""
    return (np.arange(2**width)[:, None] >> np.arange(width)[::-1] & 1).astype(np.uint8)
