"""Exact numbers, alone and in arrays.

A lone number is an `int` or a `Fraction`. An array takes the cheapest type that holds all its
entries: int64, float64 or object. A float stands for its shortest decimal, so 0.1 is one tenth.
"""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mpsim import limits
from mpsim.errors import MpsimError

Number = int | Fraction
Array = NDArray[Any]

WHOLE_FLOATS = 2**53  # float64 holds every whole number below this
_TOO_LARGE = 10**limits.DIGITS.most
DECIMAL = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE]([+-]?[0-9]+))?")


def too_many_digits() -> MpsimError:
    most = f"{limits.DIGITS.most} digits on either side of its point"
    return MpsimError(f"too large or too fine: a number has at most {most}")


def checked(value: Number) -> Number:
    """`value` in its simplest type, if it is within the limit."""
    if abs(value.numerator) >= _TOO_LARGE:
        raise too_many_digits()
    # The smallest floats have longer denominators, and any float in a matrix must be writable.
    if value.denominator >= _TOO_LARGE and not isinstance(compact(value), float):
        raise too_many_digits()
    return value.numerator if value.denominator == 1 else value


def parse(text: str) -> Number:
    """A whole number, a decimal, or a ratio such as `1/3`."""
    if len(text) < 19 and text.isascii() and text.isdigit():
        return int(text)
    above, slash, below = (part.strip() for part in text.partition("/"))
    if not slash:
        return _parse_decimal(above, text)
    denominator = _parse_decimal(below, text)
    if denominator == 0:
        raise MpsimError(f"`{text}` divides by zero")
    return checked(Fraction(_parse_decimal(above, text), denominator))


def _parse_decimal(text: str, whole_text: str) -> Number:
    match = DECIMAL.fullmatch(text) if len(text) <= 4 * limits.DIGITS.most else None
    if match is None:
        if text[:50].lstrip("+-").replace(".", "").isdigit() and len(text) > limits.DIGITS.most:
            raise too_many_digits()
        raise MpsimError(f"`{whole_text[:50]}` is not a number")
    if abs(int(match[1] or 0)) > 4 * limits.DIGITS.most:
        raise too_many_digits()
    return checked(Fraction(Decimal(text)))


def number(value: object) -> Number:
    if isinstance(value, int | np.integer | np.bool_):
        return checked(int(value))
    if isinstance(value, Fraction):
        return checked(value)
    if isinstance(value, float | np.floating | Decimal | str):
        return parse(str(value))
    found = "a list" if isinstance(value, list | tuple | range | np.ndarray) else f"`{value}`"
    raise MpsimError(f"expected a number, found {found}")


def compact(value: Number) -> Number | float:
    """The float that stands for a fraction, if there is one; else `value` itself."""
    if isinstance(value, int):
        return value
    near = float(value)
    return near if Decimal(repr(near)).as_integer_ratio() == value.as_integer_ratio() else value


def nearest(value: Number | float) -> float:
    """The nearest float, which is infinite for a number that has outgrown them all."""
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def for_json(value: Fraction) -> float | str:
    """The float that stands for a fraction or, if there is none, its ratio as text."""
    near = compact(value)
    return near if isinstance(near, float) else str(value)


def text(value: Number) -> str:
    return str(compact(value))


def array(values: object) -> Array:
    """Exact numbers from a number, nested lists or a NumPy array."""
    if not isinstance(values, np.ndarray):
        try:
            values = np.array(values, dtype=object)
        except ValueError:
            raise MpsimError("the rows of this list differ in length") from None
    values = plain(values)
    if values.dtype.kind == "f":
        return _from_floats(values)
    if values.dtype.kind in "biu" and (values.dtype != np.uint64 or values.max(initial=0) < 2**63):
        return values.astype(np.int64)
    if values.dtype.kind not in "uO":
        raise MpsimError(f"expected numbers, found values of type {values.dtype}")
    entries = values.ravel().tolist()
    if any(isinstance(entry, list | tuple | range) for entry in entries):
        raise MpsimError("the rows of this list differ in length")
    return pack([number(entry) for entry in entries]).reshape(values.shape)


def plain(values: Array) -> Array:
    """A plain NumPy array, because a subclass such as `np.matrix` behaves differently."""
    if type(values) is not np.ndarray and np.ma.is_masked(values):
        raise MpsimError("some values of this array are masked")
    return np.asarray(values)


def _from_floats(values: Array) -> Array:
    if not np.isfinite(values).all():
        index = np.argwhere(~np.isfinite(np.atleast_1d(values)))[0].tolist()
        raise MpsimError(f"entry {index} is not a finite number")
    if values.dtype != np.float64:
        # Widening would turn float32's 0.1 into 0.10000000149011612.
        distinct, where = np.unique(values, return_inverse=True)
        values = distinct.astype(str).astype(np.float64)[where].reshape(values.shape)
    largest = float(np.abs(values).max(initial=0))
    if largest >= float(_TOO_LARGE):
        raise too_many_digits()
    whole = largest < WHOLE_FLOATS and (values == np.rint(values)).all()
    return np.array(values, dtype=np.int64 if whole else np.float64)


def _is_float(value: Number) -> bool:
    return -WHOLE_FLOATS < value < WHOLE_FLOATS and not isinstance(compact(value), Fraction)


def pack(numbers: Sequence[Number]) -> Array:
    """The cheapest array that holds `numbers`."""
    distinct = set(numbers)
    if all(isinstance(n, int) and abs(n) < 2**63 for n in distinct):
        return np.array(numbers, dtype=np.int64)
    if all(map(_is_float, distinct)):
        return np.array(numbers, dtype=np.float64)
    return np.array(numbers, dtype=object)


def unpack(values: Array) -> list[Number]:
    """The entries, row by row."""
    entries = values.ravel().tolist()
    if values.dtype != np.float64:
        return entries
    exact = {entry: parse(repr(entry)) for entry in set(entries)}
    return [exact[entry] for entry in entries]


def concatenate(arrays: Sequence[Array]) -> Array:
    arrays = [values for values in arrays if values.size] or [np.zeros(0, np.int64)]
    kinds = {values.dtype.kind for values in arrays}
    whole = (values for values in arrays if values.dtype.kind == "i")
    if len(kinds) == 1 or (kinds == {"i", "f"} and all(largest(v) < WHOLE_FLOATS for v in whole)):
        return np.concatenate(arrays)
    return np.concatenate([np.array(unpack(values), dtype=object) for values in arrays])


def largest(values: Array) -> Number:
    """The largest magnitude, or 0 for no entries."""
    return max(number(values.max(initial=0)), -number(values.min(initial=0)))


def uniform(values: Array) -> Number | None:
    """The number that all entries share, if they do."""
    return number(values.flat[0]) if values.size and (values == values.flat[0]).all() else None


def whole(value: object, what: str) -> int:
    result = value if type(value) is int else number(value)
    if not isinstance(result, int):
        raise MpsimError(f"{what} is a whole number, not {text(result)}")
    return result


def power(base: Number, exponent: Number) -> Number:
    """Exact for a whole exponent; otherwise Python's float result."""
    if base not in (0, 1, -1):
        digits = math.log10(max(abs(base.numerator), base.denominator)) * abs(float(exponent))
        if digits > 2 * limits.DIGITS.most:
            raise too_many_digits()
    if isinstance(exponent, int):
        return checked(Fraction(base) ** exponent)
    if base < 0:
        raise MpsimError("a negative number has no fractional power")
    try:
        return number(float(base) ** float(exponent))
    except OverflowError:
        raise too_many_digits() from None
