"""Patterns drawn in text, with a blank line between them and perhaps a label above each."""

import re
from itertools import groupby
from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.errors import MpsimError, Place, counted

# From the least ink to the most. Of two marks in a file, the heavier is +1.
_BLANKS, _INKS = " ._-·0", "oO+*xX#@1█"
_MARKS = _BLANKS + _INKS


class Drawing(NamedTuple):
    label: str | None
    pixels: Array
    place: Place


def read_text_art(text: str, file: str) -> list[Drawing]:
    lines = [
        (Place(file, k, text=text), s.expandtabs().rstrip())
        for k, s in enumerate(text.split("\n"), 1)
    ]
    blocks = [list(run) for filled, run in groupby(lines, lambda line: bool(line[1])) if filled]
    labelled = [_without_label(block) for block in blocks]
    used = {mark for _, rows in labelled for _, row in rows for mark in row}
    for _, rows in labelled:
        for place, row in rows:
            if stray := re.search(f"[^{re.escape(_MARKS)}]", row):
                hint = "draw with `#` and `.`, and put a label on a line of its own, ending in `:`"
                spot = place._replace(column=stray.start() + 1)
                raise MpsimError(f"`{stray[0]}` is neither ink nor blank", spot, hint)

    marks = sorted(used - {" "}, key=_MARKS.index)
    inks = marks[1:] if len(marks) == 2 and marks[0] in "oO" else [m for m in marks if m in _INKS]
    # Blanks only part the marks, unless nothing else stands for white.
    width = max((len(row) for _, rows in labelled for _, row in rows), default=0)
    spaced = len(inks) < len(marks)
    return [
        _drawing(
            label,
            [(p, row.replace(" ", "") if spaced else row.ljust(width)) for p, row in rows],
            inks,
        )
        for label, rows in labelled
        if rows
    ]


def _without_label(block: list[tuple[Place, str]]) -> tuple[str | None, list[tuple[Place, str]]]:
    (_, first), *rest = block
    text, widths = first.strip(), {len(row.strip()) for _, row in rest}
    # `X` and `O` are both marks and likely labels.
    is_letter = len(text) == 1 and text.isalnum() and len(widths) == 1 and widths != {1}
    is_words = any(c.isalnum() and c not in _MARKS for c in text) and not _is_mistyped(text, rest)
    if text.endswith(":") or is_letter or is_words:
        return text.removeprefix("# ").removesuffix(":").strip(), rest
    return None, block


def _is_mistyped(text: str, rest: list[tuple[Place, str]]) -> bool:
    """Whether this looks like a row of the drawing with a stray character in it."""
    fits = not rest or len(text) == len(rest[0][1].strip())
    return fits and len(text) > 2 and sum(c not in _MARKS for c in text) == 1


def _drawing(label: str | None, rows: list[tuple[Place, str]], inks: list[str]) -> Drawing:
    width = len(rows[0][1])
    for place, row in rows:
        if len(row) != width:
            message = (
                f"this row has {counted(len(row), 'mark')}, and the first of its pattern {width}"
            )
            raise MpsimError(message, place)
    pixels = [[1 if mark in inks else -1 for mark in row] for _, row in rows]
    return Drawing(label, np.array(pixels, np.int8), rows[0][0])
