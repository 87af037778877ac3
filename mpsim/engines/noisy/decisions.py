"""Decides a cell with a temperature quickly, and yet exactly as the reference does.

A cell is 1 if its draw u, as a share of all draws, is below logistic(a / heat). That is the same
as a > heat * log(u / (1 - u)). The right side does not depend on a, so it can be computed ahead,
for many cells or streams at once, in float32. Only an activation that is too close to it for that
precision needs the reference's formula: about one in 20,000.
"""

from typing import Any

import numpy as np

from mpsim.engines.noisy.lanes import convert, inlined, view, where
from mpsim.engines.noisy.layout import Cells, Streams
from mpsim.engines.shared import draws, intrinsics  # noqa: F401 - lets kernels call `draws`
from mpsim.support.jit import kernel

# In units of the heat. The polynomial in `logit` is within 1.2e-5, and roundings add less.
MARGIN = 1e-4
_MANTISSA, _ONE = 0x007FFFFF, 0x3F800000  # in a float32


@inlined
def logit(drawn: Any) -> Any:
    """log(u / (1 - u)), from the exponent of that ratio and a polynomial in its mantissa."""
    below = convert(view(drawn, np.int32), np.float32) + 0.5
    above = convert(view(draws.DRAWS - 1 - drawn, np.int32), np.float32) + 0.5
    ratio = view(below / above, np.int32)
    m = view(ratio & _MANTISSA | _ONE, np.float32) - 1
    high = 0.28382318 + m * (-0.12995720 + m * 0.02980877)
    low = 0.00001145 + m * (0.99916640 + m * (-0.48969909 + m * high))  # log(1 + m)
    return low + convert((ratio >> 23) - 127, np.float32) * 0.6931471805599453


@inlined
def level(drawn: Any, heat: Any, cold: Any) -> Any:
    """The activation above which a cell is 1. Where the heat is 0, that is `cold`."""
    return where(heat > 0, logit(drawn) * heat, cold)


@inlined
def cold_level(old: Any, keeps: Any) -> Any:
    """Activations are whole numbers, so half a unit decides a tie and nothing else."""
    return (convert(old, np.float32) * keeps + (1 - keeps)) * -0.5


@inlined
def magnitude(x: Any) -> Any:
    return view(view(x, np.int32) & 0x7FFFFFFF, np.float32)


@kernel
def close_call(
    cells: Cells, streams: Streams, cell: int, lane: int, a: float, old: int, tick: int
) -> int:
    given = streams.reals[cells.source[cell] * len(streams.numbers) + lane]
    temperature, lowest = cells.temperature[cell] * given, cells.lowest[cell]
    drawn = draws.draw(cells.keys[0, cell], cells.keys[1, cell], tick, streams.numbers[lane])

    def value(a: float) -> int:
        if temperature > 0:
            chance = draws.chance_of_one(a / cells.unit[cell], temperature, lowest)
            return 1 if drawn < draws.cutoff(chance) else lowest
        return lowest if a < 0 else old if a == 0 and cells.keeps[cell] else 1

    slack = np.float64(cells.slack[cell])
    least = value(a - slack)
    streams.unsure[lane] |= least != value(a + slack)
    return least
