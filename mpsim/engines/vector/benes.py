"""A Beneš network moves the bits of an array to any new places, in 2 log2(size) rounds of swaps.

Level k pairs each position with one that differs in bit k and agrees in the lower bits. After it,
the two halves never meet until level k comes again on the way out. As the lowest bit comes first,
the size need not be a power of two: a position whose partner is past the end is left alone.
"""

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.engines.shared.simd import (
    BITS,
    LEVELS,
    WORDS,
    aligned,
    exchange_down,
    exchange_up,
    load,
    store,
)
from mpsim.support.jit import kernel

BLOCK = 2 * BITS  # the size is a multiple of this


def _partners(level: int, count: int) -> Array:
    """The pairs that `exchange_up` and `route` make, with the lower bits of positions left out."""
    position = np.arange(count, dtype=np.int32) << level
    if level < 6:
        step = np.where(position & BITS, -1 << level, 1 << level)
        return ((position ^ BITS) & ~63 | position + step & 63).astype(np.uint32) >> level
    return (position ^ (1 << level | BITS * (level < LEVELS))).astype(np.uint32) >> level


@kernel
def _split(
    places: Array, size: int, partners: Array, room: Array, ways: Array, halves: Array
) -> None:
    """Sends the two bits of each pair into different halves, and likewise each pair of places.

    Each row of `places` is a network of its own, and `halves` gets two rows for it. `ways` gets the
    switches on the way in and on the way out.
    """
    unset, networks, origins, following = 2, len(places), room[0], room[1]
    for network in range(networks):
        own, half = places[network], ways[0, network]
        count = (size - network + networks - 1) // networks
        for bit in range(count):
            origins[own[bit]], half[bit] = bit, unset
        # If a bit is in half 0, so is the one that ends beside its partner. Finding all those first
        # is quicker than finding them on the way, where each load has to wait for the one before.
        for bit in range(count):
            other = partners[bit]
            end = partners[own[other]] if other < count else count
            following[bit] = origins[end] if end < count else bit
        # The last bit and the last place may have no partner, and then belong to half 0.
        for first in range(-1, count):
            bit = origins[count - 1] if first < 0 else first
            while half[bit] == unset:
                half[bit], half[partners[bit]] = 0, partners[bit] < count
                bit = following[bit]
        for bit in range(count):
            side, place = half[bit], own[bit]
            swaps_in, swaps_out = side ^ bit & 1, side ^ place & 1
            half[bit], ways[1, network, place] = swaps_in, swaps_out
            start = bit + swaps_in * (np.int64(partners[bit]) - bit)
            end = place + swaps_out * (np.int64(partners[place]) - place)
            halves[side * networks + network, start >> 1] = end >> 1


def switches(places: Array) -> Array:
    """The settings that move bit k to `places[k]`, in the order in which `route` reads them."""
    size, found = places.size, []
    if not size:
        return aligned(0)
    levels = (size - 1).bit_length()
    rows = np.pad(places.astype(np.uint32), (0, 2**levels - size))[None]
    for level in range(levels):
        count = rows.shape[1]
        ways = np.zeros((2, *rows.shape), np.uint8)
        halves = np.empty((2 * len(rows), count // 2), np.uint32)
        _split(rows, size, _partners(level, count), np.empty((2, count), np.uint32), ways, halves)
        distance, rows = max(1 << level, BITS), halves
        lower = ways.swapaxes(1, 2).reshape(2, -1, 2, distance)[:, :, 0].reshape(2, -1)
        pairs = size // (2 * distance) * distance + max(size % (2 * distance) - distance, 0)
        found.append(np.packbits(lower[:, :pairs], axis=1, bitorder="little").copy().view("<u8"))
    ways_in, ways_out = [way[0] for way in found], [way[1] for way in found]
    if levels > LEVELS:  # the two rounds in the middle have the same pairs
        ways_out[-1] = ways_out[-1] ^ ways_in.pop()
    first, last = (
        np.stack([row.reshape(-1, WORDS) for row in inner], axis=1).ravel()
        for inner in (ways_in[:LEVELS], ways_out[:LEVELS][::-1])
    )
    return aligned(np.concatenate([first, *ways_in[LEVELS:], *ways_out[LEVELS:][::-1], last]))


@kernel
def route(words: Array, masks: Array) -> None:
    at = 0
    for word in range(0, words.size, 2 * WORDS):
        exchange_up(words, word, masks, at)
        at += LEVELS * WORDS
    distance, is_rising = 2 * WORDS, True
    while 2 * WORDS <= distance < words.size:
        for first in range(0, words.size, 2 * distance):
            for lower in range(first, min(first + distance, words.size - distance), WORDS):
                a, b = load(words, lower), load(words, lower + distance)
                differ = (a ^ b) & load(masks, at)
                store(words, lower, a ^ differ)
                store(words, lower + distance, b ^ differ)
                at += WORDS
        is_rising &= 2 * distance < words.size
        distance = 2 * distance if is_rising else distance // 2
    for word in range(0, words.size, 2 * WORDS):
        exchange_down(words, word, masks, at)
        at += LEVELS * WORDS
