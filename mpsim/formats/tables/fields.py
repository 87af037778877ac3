"""Recognises numbers and missing values in the fields of a table."""

import re
from collections.abc import Iterable

from mpsim.circuit import exact
from mpsim.circuit.exact import Number
from mpsim.errors import MpsimError

_NUMBER = re.compile(r"[+\-\u2212]?([0-9]++[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?(/[0-9]+)?")
_BASED = re.compile("0b[01]+|0x[0-9a-fA-F]+")
_TRUTHS = {"true": 1.0, "false": 0.0}


def is_number(text: str) -> bool:
    text = text.strip()
    return bool(_NUMBER.fullmatch(text) or _BASED.fullmatch(text)) or text.lower() in _TRUTHS


def is_missing(text: str) -> bool:
    return text.strip().casefold() in ("", "?", "na", "n/a", "#n/a", "nan", "null")


def missing_among(texts: Iterable[str]) -> set[str]:
    """The fields of a column that mean a missing value. In a text column, `null` can be a word."""
    distinct = set(texts)
    missing = set(filter(is_missing, distinct))
    others = [text.strip() for text in distinct - missing] if missing else []
    if all(map(is_number, others)):
        return missing
    are_codes = all(len(text) == 2 and text.isupper() for text in others)  # such as EU and NA
    words = {"null", "Null", "Na", "na", "Nan", *(["NA"] if are_codes else [])}
    return {text for text in missing if text.strip() not in words}


def number_in(field: str) -> Number | float:
    """Reads a number. It is a float, for speed, if no digit is lost by that, and else exact."""
    text = field.strip()
    if _BASED.fullmatch(text):
        return exact.checked(int(text, 0))
    if not is_number(text):
        fault = "a value is missing" if is_missing(text) else f"`{text[:50]}` is not a number"
        raise MpsimError(fault)
    if text.lower() in _TRUTHS:
        return _TRUTHS[text.lower()]
    text = text.replace(",", ".").replace("\u2212", "-")
    near = 0.0 if "/" in text else float(text)
    # The last form is how numpy.savetxt writes a float.
    if 1e-290 < abs(near) < 1e290 and (len(text) <= 15 or text in (repr(near), f"{near:.18e}")):
        return near
    number = exact.parse(text)
    return number if number else 0.0
