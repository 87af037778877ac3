"""One tick of the discrete cells in 32 streams at once, each stream in a lane of a vector.

Every cell adds up its fibers anew. The streams must update their cells in the same order.
"""

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.engines.noisy.decisions import MARGIN, close_call, cold_level, logit, magnitude
from mpsim.engines.noisy.lanes import LANES, as_bits, convert, load, store, where
from mpsim.engines.noisy.layout import Cells, Rows, Streams
from mpsim.engines.shared.draws import draw, opposite
from mpsim.support.jit import kernel


@kernel
def update(cells: Cells, fibers: Rows, streams: Streams, sums: Array, tick: int) -> None:
    values, numbers, keys = streams.values, load(streams.numbers, 0), cells.keys
    half = len(values) // 2  # from here on are the values of the previous tick
    for at in range(0, half, LANES):
        store(values, half + at, load(values, at))
    for cell in cells.discrete:
        at, group, lowest = cell * LANES, 2 * cell, cells.lowest[cell]
        total = convert(-cells.threshold[cell], sums.dtype)
        for k in range(fibers.starts[group], fibers.starts[group + 1]):
            carried = convert(load(values, fibers.ends[k] * LANES), sums.dtype)
            total = total + carried * fibers.weights[k]

        needed = heat = load(streams.temperatures, cells.source[cell] * LANES) * cells.heat[cell]
        if cells.heat[cell]:
            needed = logit(draw(keys[0, cell], keys[1, cell], tick, numbers)) * heat
        if as_bits(heat <= 0):
            needed = where(heat > 0, needed, cold_level(load(values, at), cells.keeps[cell]))
        margin = heat * MARGIN + cells.slack[cell]
        lead = convert(total, np.float32) - needed
        new = where(lead > 0, convert(1, np.int8), lowest)
        close = as_bits(magnitude(lead) <= margin)
        if close:
            store(sums, 0, total)
            store(values, at, new)
            for lane in range(LANES):
                if close >> lane & 1:
                    a, old = sums[lane], values[half + at + lane]
                    values[at + lane] = close_call(cells, streams, cell, lane, a, old, tick)
            new = load(values, at)
            store(values, at, load(values, half + at))  # the cell may have a veto on itself

        for k in range(fibers.starts[group + 1], fibers.starts[group + 2]):
            new = where(load(values, fibers.ends[k] * LANES) > 0, 0, new)
        if cells.error[cell]:
            errs = draw(keys[2, cell], keys[3, cell], tick, numbers) < cells.error[cell]
            new = where(errs, opposite(new, lowest), new)
        store(values, at, new)
