"""A Beneš network moves the bits of a vector to any new places, in 2 log2(size) rounds of swaps."""

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.engines.shared.simd import BITS, WORDS, aligned, load, permute, store
from mpsim.support.jit import compiled, kernel

_INNER_LEVELS = BITS.bit_length() - 1


@compiled
def _split(places: Array, distance: int) -> tuple[Array, Array, Array]:
    """Sends the two bits of each pair into different halves, and likewise each pair of places.

    Returns the switches on the way in and out, at each pair's lower bit, and the places within.
    """
    origins, half = np.empty_like(places), np.full(places.size, -1, np.int8)
    for bit in range(places.size):
        origins[places[bit]] = bit
    for first in range(places.size):
        bit = first
        while half[bit] < 0:
            half[bit], half[bit ^ distance] = 0, 1
            bit = origins[places[bit ^ distance] ^ distance]
    way_in, way_out = np.zeros(places.size, np.bool_), np.zeros(places.size, np.bool_)
    for bit in range(places.size):
        offset, place = half[bit] * distance, places[bit]
        way_in[bit & ~distance] = offset != bit & distance
        way_out[place & ~distance] = offset != place & distance
        origins[bit & ~distance | offset] = place & ~distance | offset
    return way_in, way_out, origins


def switches(places: Array) -> Array:
    """The settings that move bit k to `places[k]`, in the order in which `route` reads them."""
    ways_in, within, ways_out = [], [], []
    places, distance = places.astype(np.int32), places.size // 2
    while distance:
        way_in, way_out, places = _split(places, distance)
        if distance >= BITS:
            ways_in.append(_words(way_in.reshape(-1, 2, distance)[:, 0]))
            ways_out.append(_words(way_out.reshape(-1, 2, distance)[:, 0]))
        else:
            within.append(_words(way_in | np.roll(way_out, distance)).reshape(-1, WORDS))
        distance //= 2
    return aligned(np.concatenate([*ways_in, np.stack(within, axis=1).ravel(), *ways_out[::-1]]))


def _words(bits: Array) -> Array:
    return np.packbits(bits.ravel(), bitorder="little").view("<u8")


@kernel
def _swap(words: Array, masks: Array, at: int, distance: int) -> int:
    for pair in range(0, words.size // 2, WORDS):
        lower = 2 * pair - (pair & distance - 1)
        a, b = load(words, lower), load(words, lower + distance)
        differ = (a ^ b) & load(masks, at + pair)
        store(words, lower, a ^ differ)
        store(words, lower + distance, b ^ differ)
    return at + words.size // 2


@kernel
def route(words: Array, masks: Array) -> None:
    at, distance = 0, words.size // 2
    while distance >= WORDS:
        at = _swap(words, masks, at, distance)
        distance //= 2
    for word in range(0, words.size, WORDS):
        store(words, word, permute(masks, at, load(words, word)))
        at += _INNER_LEVELS * WORDS
    distance = WORDS
    while distance < words.size:
        at = _swap(words, masks, at, distance)
        distance *= 2
