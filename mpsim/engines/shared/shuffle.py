"""The permutations of `order random`.

Each is a function of the seed, the array's name, the stream's number and the tick, so every engine
draws the same ones, however a run or a batch is split. A single run is stream 0. The arithmetic
keeps 32 bits, and is the same in Python and numba.
"""

import zlib
from collections.abc import MutableSequence

from mpsim.circuit.exact import Array
from mpsim.engines.shared.draws import mix


def shuffle_key(seed: int, name: str) -> int:
    return zlib.crc32(f"{seed} {name}".encode())


def shuffle(cells: Array | MutableSequence[int], key: int, tick: int, stream: int) -> None:
    # The stream enters after the tick, so that no stream is another one some ticks later.
    draw = mix(mix(key) + tick) ^ mix(stream)
    for i in range(1, len(cells)):
        j = mix(draw + mix(i)) * (i + 1) >> 32
        cells[i], cells[j] = cells[j], cells[i]
