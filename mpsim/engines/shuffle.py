"""The permutations of `order random`.

Each is a function of the seed, the array's name and the tick, so every engine draws the same
ones, however a run is split. The arithmetic keeps 32 bits, and is the same in Python and numba.
"""

import zlib
from collections.abc import MutableSequence

from mpsim.circuit.exact import Array


def shuffle_key(seed: int, name: str) -> int:
    return zlib.crc32(f"{seed} {name}".encode())


def shuffle(cells: Array | MutableSequence[int], key: int, tick: int) -> None:
    def mix(x: int) -> int:  # MurmurHash3's finalizer
        x &= 0xFFFFFFFF
        x = (x ^ x >> 16) * 0x85EBCA6B & 0xFFFFFFFF
        x = (x ^ x >> 13) * 0xC2B2AE35 & 0xFFFFFFFF
        return x ^ x >> 16

    stream = mix(mix(key) + tick)
    for i in range(1, len(cells)):
        j = mix(stream + mix(i)) * (i + 1) >> 32
        cells[i], cells[j] = cells[j], cells[i]
