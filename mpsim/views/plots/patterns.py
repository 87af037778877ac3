"""Draws patterns side by side in the terminal, or as a grid in an image file."""

import io
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
from rich.cells import cell_len, set_cell_size

from mpsim.circuit.exact import Array

_GAP = 3
_WIDEST_SMALL = 12  # cells in a row of a small pattern
_LONGEST_CAPTION = 24


def _lines(pattern: Array) -> list[str]:
    """In a small pattern, a cell is two characters wide. In a large one, it is half a character."""
    rows = np.atleast_2d(pattern)
    if pattern.ndim == 1 or rows.shape[1] <= _WIDEST_SMALL:
        marks = ("·", "?", "█") if pattern.ndim == 1 else (" ·", " ?", "██")
        signs = np.sign(rows).astype(int).tolist()
        return ["".join(marks[sign + 1] for sign in row) for row in signs]
    ink = np.vstack([rows > 0, np.zeros((len(rows) % 2, rows.shape[1]), bool)])
    return ["".join(" ▀▄█"[code] for code in row) for row in (ink[::2] + 2 * ink[1::2]).tolist()]


def side_by_side(pictures: Sequence[tuple[str, Array]], width: int = 100) -> list[str]:
    """Draws each pattern under its caption, and starts a new row when `width` is full."""
    columns = [[caption[:_LONGEST_CAPTION], *_lines(pattern)] for caption, pattern in pictures]
    step = max((cell_len(line) for column in columns for line in column), default=0) + _GAP
    across = max(1, (width + _GAP) // step)
    lines = []
    for start in range(0, len(columns), across):
        band = zip_longest(*columns[start : start + across], fillvalue="")
        lines += ["".join(set_cell_size(piece, step) for piece in row).rstrip() for row in band]
        lines.append("")
    return lines


def sheet(pictures: Array, row_titles: Sequence[str], column_titles: Sequence[str]) -> bytes:
    """A PNG of pictures by row and column, from white at -1 to black at +1."""
    from PIL import Image, ImageDraw

    zoom, gap, left, top = 3, 8, 70, 24
    height, width = (zoom * size + gap for size in pictures.shape[2:])
    image = Image.new("L", (left + width * pictures.shape[1], top + height * len(pictures)), 255)
    pen = ImageDraw.Draw(image)
    for k, title in enumerate(column_titles):
        pen.text((left + k * width, 6), title, fill=0)
    for row, title in enumerate(row_titles):
        pen.text((6, top + row * height + height // 2 - gap), title, fill=0)
        for k, picture in enumerate(pictures[row]):
            greys = np.rint(120 - 120 * np.clip(picture, -1, 1)).astype(np.uint8)
            tile = Image.fromarray(greys.repeat(zoom, axis=0).repeat(zoom, axis=1))
            image.paste(tile, (left + k * width, top + row * height))
    stream = io.BytesIO()
    image.save(stream, "PNG")
    return stream.getvalue()


def table(rows: Sequence[Sequence[object]]) -> list[str]:
    """Text in columns: the first flush left, and the rest flush right."""
    texts = [list(map(str, row)) for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]

    def padded(text: str, column: int) -> str:
        blanks = " " * (widths[column] - cell_len(text))
        return blanks + text if column else text + blanks

    return ["  ".join(padded(text, k) for k, text in enumerate(row)).rstrip() for row in texts]
