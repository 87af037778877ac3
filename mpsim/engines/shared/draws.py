"""The random draws of `temperature` and `error`, and what they decide.

A draw is a hash of the cell's key, the tick and the stream's number, so it needs no generator
with a state. The arithmetic keeps 32 bits, and is the same in Python, in numba and in the page's
`noise.js`. Compiled code can call these functions once `intrinsics.py` has been imported.
"""

import hashlib

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist

DRAWS = 2**31  # a draw is below this, so that a cutoff for the chance 1 also fits in 32 bits


def draw_keys(netlist: Netlist, cells: Array, seed: int) -> Array:
    """For each cell, two words for the draws of its `temperature` and two for its `error`.

    With only one word, some cells of a large net would share all their draws.
    """
    names = netlist.directory.signals.names(cells)
    hashes = (hashlib.blake2b(f"{seed} {name}".encode(), digest_size=16) for name in names)
    return np.frombuffer(b"".join(found.digest() for found in hashes), "<u4").reshape(-1, 4)


def mix(x: int) -> int:
    """MurmurHash3's finalizer."""
    x = x & 0xFFFFFFFF
    x = (x ^ x >> 16) * 0x85EBCA6B & 0xFFFFFFFF
    x = (x ^ x >> 13) * 0xC2B2AE35 & 0xFFFFFFFF
    return x ^ x >> 16


def draw(first_key: int, second_key: int, tick: int, stream: int) -> int:
    """In a loop over streams only the outermost `mix` is new, and in one over cells only two."""
    return mix(mix(first_key ^ mix(tick + mix(tick >> 32))) + (second_key ^ mix(stream))) >> 1


def cutoff(chance: float) -> int:
    """An event with this chance happens if the draw is below the cutoff."""
    return int(chance * DRAWS + 0.5)


def logistic(x: float) -> float:
    """1 / (1 + e**-x), to within 1e-10.

    The last bit of `exp` differs between libraries, while `+`, `*` and `/` give the same bits
    everywhere. So this takes the series of e**(x / 64), and squares it six times.
    """
    y = min(abs(x), 24.0) / 64
    high_terms = 1 / 24 + y * (1 / 120 + y * (1 / 720 + y * (1 / 5040 + y * (1 / 40320))))
    power = 1 + y * (1 + y * (1 / 2 + y * (1 / 6 + y * high_terms)))
    for _ in range(6):
        power *= power
    return 1 - 1 / (1 + power) if x >= 0 else 1 / (1 + power)


def chance_of_one(a: float, temperature: float, lowest: float) -> float:
    """The chance that a cell is 1 and not its `lowest` value, at a temperature above 0."""
    return logistic((1 - lowest) * a / temperature)


def opposite(value: float, lowest: float) -> float:
    """What an `error` makes of the value of a cell whose `lowest` value is 0 or -1."""
    return 1 + lowest - value
