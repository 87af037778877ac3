"""Patterns drawn with characters, separated by blank lines. Each may have a label above it."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from mpsim import limits
from mpsim.circuit.cells import sized
from mpsim.circuit.exact import Array
from mpsim.errors import MpsimError, Place, counted

# Ordered from lightest to darkest. If a file uses two characters, the darker one is +1.
_BLANKS, _INKS = " ._-·0", "oO+*xX#@1█"
_MARKS = _BLANKS + _INKS
_MOST_TITLES = 50
_STRAY = re.compile(f"[^{re.escape(_MARKS)}]")
_SIZE_LINE = re.compile(r"\s*+([0-9]{1,9}(?:[ \t]+[0-9]{1,9}){1,2})[ \t]*+\n")

Line = tuple[Place, str]


class Drawing(NamedTuple):
    label: str | None
    pixels: Array
    place: Place


def is_text_art(text: str) -> bool:
    """Tells text art from a table.

    Numbers separated by spaces are a table, unless blank lines group them into pictures.
    """
    lines = text.rstrip().rsplit("\n", 5)[-5:]
    last = lines[-1]
    if re.search("[,;]|-1|[2-9]", last) or re.search(r"(?<!\S)-1\b", text):
        return False
    numeric = [line for line in lines if re.fullmatch(r"[\d.\s]+", line)]
    has_decimals = re.search(r"[2-9]\.\d|\.[01]*+[2-9]", "\n".join(numeric))
    top = [line.split() for line in text.lstrip().split("\n", 3)[:3]]
    has_two_line_samples = top[0][1:] == [str(len(row)) for row in top[1:]] and len(top) == 3
    if has_decimals or (has_two_line_samples and len(numeric) == len(lines)):
        return False
    if not re.search(r"\d[ \t]+\S", last):
        rows = ("".join(line.split()) for line in lines[-2:])
        return any(2 * len(_STRAY.findall(row)) <= len(row) for row in rows)
    # A blank line after every row, or below a title, does not make a table into pictures.
    return bool(re.search(r"\d[ \t]*+\n[ \t]*+\d[ \t\d]*+\n[ \t]*+\n\s*+\S", text))


def read_text_art(text: str, file: str) -> list[Drawing]:
    """An optional first line such as `5 7 10` gives the width, height and count, in any order."""
    size_line = _SIZE_LINE.match(text)
    sizes = sorted(map(int, size_line[1].split())) if size_line else [0]
    if not size_line or sizes[-1] < 2:
        return _drawings(text, file)
    line = size_line[0].count("\n")
    drawings = _drawings("\n" * line + text[size_line.end() :], file)
    if drawings and sizes != sorted([*drawings[0].pixels.shape, len(drawings)][: len(sizes)]):
        found = f"{counted(len(drawings), 'pattern')} of {sized(drawings[0].pixels.shape)}"
        message = f"this line gives sizes that do not fit the {found} below it"
        hint = "correct or delete it; a label ends in `:`"
        raise MpsimError(message, Place(file, line, text=text), hint)
    return drawings


def _drawings(text: str, file: str) -> list[Drawing]:
    numbered = enumerate(text.expandtabs().split("\n"), 1)
    labelled = list(_labelled((Place(file, k, text=text), s.rstrip()) for k, s in numbered))
    lines = [line for _, rows in labelled for line in rows]
    for place, row in lines:
        if stray := _STRAY.search(row):
            hint = "draw with `#` and `.`, and put a label on a line of its own, ending in `:`"
            spot = place._replace(column=stray.start() + 1)
            raise MpsimError(f"`{stray[0]}` is neither ink nor blank", spot, hint)

    marks = sorted(set().union(*(row for _, row in lines)) - {" "}, key=_MARKS.index)
    is_pair = len(marks) == 2 and (marks[0] in "oO" or marks[1] == "0")
    inks = marks[1:] if is_pair else [mark for mark in marks if mark in _INKS]
    for _, rows in () if is_pair else labelled:
        _refuse_unclear_o(rows, is_only_mark=len(marks) == 1)
    width = max((len(row) for _, row in lines), default=0)

    def cells(row: str) -> str:
        """Spaces are only separators, unless no other character stands for white."""
        return row.replace(" ", "") if len(inks) < len(marks) else row.ljust(width)

    limits.ENTRIES.check(width * len(lines), Place(file))
    return [_drawing(label, [(p, cells(row)) for p, row in rows], inks) for label, rows in labelled]


def _refuse_unclear_o(rows: list[Line], is_only_mark: bool) -> None:
    """`o` is black next to `.`, and white next to `x`. With both or neither, it is unclear."""
    used = set().union(*(row for _, row in rows))
    if circles := used & set("oO"):
        is_full = len({len(row) for _, row in rows}) == 1 and " " not in used
        if (used - circles) & set(_INKS) or (is_only_mark and is_full):
            message = f"`{min(circles)}` is ambiguous in this pattern: it may be ink or blank"
            raise MpsimError(message, rows[0][0], "draw with `#` for ink and `.` for blank")


def _labelled(lines: Iterable[Line]) -> Iterator[tuple[str | None, list[Line]]]:
    """Pairs each drawing with its label, which is the last line of text above it."""
    label = None
    for block in _blocks(lines):
        for _ in range(_MOST_TITLES):
            if not block or not _is_label(block[0][1].strip(), block[1:_MOST_TITLES]):
                break
            label = block.pop(0)[1].strip().removeprefix("# ").removesuffix(":").strip()
        if block:
            yield label, block
            label = None


def _blocks(lines: Iterable[Line]) -> Iterator[list[Line]]:
    block: list[Line] = []
    for place, row in lines:
        if block and (not row or row.endswith(":")):
            yield block
            block = []
        if row:
            block.append((place, row))
    yield block


def _is_label(text: str, below: list[Line]) -> bool:
    widths = {len(row.strip()) for _, row in below}
    # `X` and `O` can be pixels, but they are also common labels.
    is_letter = len(text) == 1 and text.isalnum() and len(widths) == 1 and widths != {1}
    # 0 and 1 can be pixels too, but not above a drawing that uses other characters.
    is_number = text.isdigit() and bool(below) and not any(re.search("[01]", r) for _, r in below)
    strays = _STRAY.findall(text)
    fits = not below or len(text) == len(below[0][1].strip())
    is_mistyped_row = fits and len(text) > 2 and len(strays) == 1
    is_words = any(map(str.isalnum, strays)) and not is_mistyped_row
    return text.endswith(":") or is_letter or is_number or is_words


def _drawing(label: str | None, rows: list[Line], inks: list[str]) -> Drawing:
    width = len(rows[0][1])
    for place, row in rows:
        if len(row) != width:
            found = counted(len(row), "mark")
            raise MpsimError(f"this row has {found}, and the first of its pattern {width}", place)
    marks = np.array([row for _, row in rows]).view("U1").reshape(len(rows), width)
    return Drawing(label, np.where(np.isin(marks, inks), np.int8(1), np.int8(-1)), rows[0][0])


def text_art(label: str, pixels: Array) -> str:
    rows = ("".join(row) for row in np.where(np.atleast_2d(pixels) > 0, "#", ".").tolist())
    return "".join(f"{line}\n" for line in [f"{' '.join(label.split())}:", *rows])
