"""Converts between mpsim's places and the editor's positions.

A place counts characters, after the parser has dropped a byte order mark and composed the accents.
The editor counts in the text as it is, and usually in UTF-16 units.
"""

import re
from bisect import bisect_right

from lsprotocol import types
from pygls.workspace import PositionCodec

from mpsim.errors import Place
from mpsim.support.unicode import composed


class Lines:
    """A text with `\\n` as its only line end.

    The lines of pygls would also end at a form feed or at U+2028, where those of editors do not.
    """

    def __init__(self, text: str, codec: PositionCodec) -> None:
        self.text = re.sub("\r\n?", "\n", text)
        self._lines, self._codec = self.text.split("\n"), codec

    def offset(self, position: types.Position) -> int:
        row = min(position.line, len(self._lines) - 1)
        line = self._lines[row]
        character = min(position.character, self._codec.client_num_units(line))
        found = self._codec.position_from_client_units([line], types.Position(0, character))
        return sum(map(len, self._lines[:row])) + row + found.character

    def between(self, start: int, end: int) -> types.Range:
        """The range for two offsets on one line."""
        first = self.text.rfind("\n", 0, start) + 1
        return self._range(self.text.count("\n", 0, start), start - first, end - first)

    def range_of(self, place: Place) -> types.Range:
        """A place without a line is the first line, and one without a column is its whole line."""
        row = min(max(place.line, 1), len(self._lines)) - 1
        line = self._lines[row]
        if not place.column:
            return self._range(row, 0, len(line))
        start = place.column - 1
        return self._range(row, _column(line, start), _column(line, start + place.width))

    def _range(self, row: int, *columns: int) -> types.Range:
        line = self._lines[row]
        start, end = (types.Position(row, self._codec.client_num_units(line[:c])) for c in columns)
        return types.Range(start, end)


def _column(line: str, count: int) -> int:
    """How much of the line the parser sees as `count` characters."""
    if line.isascii():
        return count

    def seen(end: int) -> int:
        return len(composed(line[:end].removeprefix("\ufeff")))

    return bisect_right(range(len(line) + 1), count, key=seen) - 1
