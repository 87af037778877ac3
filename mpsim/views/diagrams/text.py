"""The text in diagrams: how numbers are written, how names are escaped, and the room it takes."""

import html
import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

import graphviz
import numpy as np

from mpsim.circuit import exact
from mpsim.circuit.exact import Array

_LONGEST_EXACT = 10  # characters of a number
LINE_HEIGHT = 1.25  # times the size of the font


def label(*lines: str) -> str:
    """Escapes the lines, so that Graphviz shows backslashes, entities and HTML as plain text."""
    escaped = (
        graphviz.escape(s).replace("&", "&amp;") for line in lines for s in line.splitlines()
    )
    return graphviz.nohtml("\\n".join(escaped))


def label_lines(text: str) -> list[str]:
    """The lines that `label` was given."""
    plain = re.sub(r"\\(.)", lambda found: "\n" if found[1] == "n" else found[1], text)
    return plain.replace("&amp;", "&").split("\n")


def in_table(text: str) -> str:
    """Escapes text for one of Graphviz's HTML-like labels."""
    return html.escape(" ".join(text.splitlines()).replace("\\", "\\\\"))


def span(values: exact.Number | Array, scale: int = 1) -> str:
    """The lowest and the highest of the values, each divided by `scale`."""
    ends = (exact.number(end(np.asarray(values))) for end in (np.min, np.max))
    low, high = (short(Fraction(end) / scale) for end in ends)
    return low if low == high else f"{low} to {high}"


def short(number: exact.Number) -> str:
    """The exact number if it is short, and otherwise three digits, with any zeros at their end."""
    text = exact.text(exact.number(number))
    if len(text) <= _LONGEST_EXACT:
        return text
    rounded = Decimal(f"{Decimal(number.numerator) / number.denominator:.2e}")
    return f"{rounded:f}" if -4 <= rounded.adjusted() < 6 else f"{rounded:e}"


def text_size(lines: Sequence[str], font_size: float) -> tuple[float, float]:
    """The width and height in points, with room for a font that is wider than Helvetica."""
    widths = [sum(map(_width, line)) for line in lines if line]
    return font_size * max(widths, default=0), font_size * LINE_HEIGHT * len(widths)


def _width(character: str) -> float:
    if character in " .,:;'[]()-/fijlrtI":
        return 0.38
    if character in "mwMW@%&":
        return 1
    if unicodedata.east_asian_width(character) in "WF":
        return 1.3
    return 0.62 if character.isascii() and not character.isupper() else 0.78
