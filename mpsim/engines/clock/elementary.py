"""`exp` and `tanh` in plain arithmetic, so that a loop over them can use vector instructions.

Those of the C library are calls, which take several times as long. These agree with them to
within a few units in the last place. Importing this module imports numba.
"""

import math
from typing import Any

import numba
from numba import extending

_LN2_HIGH = float.fromhex("0x1.62e42feep-1")  # so short that a whole multiple of it is exact
_LN2_LOW = float.fromhex("0x1.a39ef35793c76p-33")  # ln 2 minus that
_PER_LN2 = 1 / math.log(2)
_ROUNDER = 1.5 * 2**52  # adding it rounds to a whole number, which then stands in the low bits
_TAYLOR = tuple(1 / math.factorial(n) for n in range(13, 1, -1))

_inlined: Any = numba.njit(error_model="numpy", fastmath={"contract"}, forceinline=True, _nrt=False)


@extending.intrinsic  # type: ignore[untyped-decorator]
def _power_of_two(_typing: Any, rounded: Any) -> Any:
    """2**k, from `k + _ROUNDER`."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(arguments[0], context.get_value_type(numba.int64))
        exponent = builder.shl(builder.add(bits, bits.type(1023)), bits.type(52))
        return builder.bitcast(exponent, arguments[0].type)

    return numba.float64(numba.float64), generate


def _reduce(x: float) -> tuple[float, float]:
    """A whole k and a small p, for which exp(x) is 2**k * (1 + p)."""
    k = x * _PER_LN2 + _ROUNDER - _ROUNDER
    r = x - k * _LN2_HIGH - k * _LN2_LOW
    series = 0.0
    for coefficient in _TAYLOR:
        series = series * r + coefficient
    return k, series * r * r + r


_reduced = _inlined(_reduce)


def _exp(x: float) -> float:
    k, p = _reduced(min(max(x, -750.0), 710.0))
    # In two factors, because 2**k alone may not be a normal float.
    half = k / 2 + _ROUNDER
    return (1 + p) * _power_of_two(half) * _power_of_two(k - (half - _ROUNDER) + _ROUNDER)


def _tanh(x: float) -> float:
    k, p = _reduced(min(2 * abs(x), 40.0))
    power = _power_of_two(k + _ROUNDER)
    excess = power * p + (power - 1)  # exp(2|x|) - 1, which is accurate near 0 too
    return math.copysign(excess / (excess + 2), x)


exp, tanh = _inlined(_exp), _inlined(_tanh)
