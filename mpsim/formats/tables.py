"""The one reader of tables, as people and spreadsheets save them.

Commas, semicolons, tabs or blanks part the fields. Blank lines, empty columns and a title above
the header are passed over, and a number may have a decimal comma.
"""

import csv
import io
import re
from array import array
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np

from mpsim import limits
from mpsim.circuit import exact
from mpsim.circuit.exact import Array, Number
from mpsim.errors import MpsimError, Place, counted
from mpsim.files import read_text

_NUMBER = re.compile(r"[+\-\u2212]?([0-9]++[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?(/[0-9]+)?")
_GROUPED = re.compile(r"[+\-\u2212]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_BASED = re.compile("0b[01]+|0x[0-9a-fA-F]+")
_TRUTHS = {"true": 1.0, "false": 0.0}
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_MOST_TITLE_ROWS = 50

Row = tuple[int, list[str]]  # a line number and its fields


@dataclass
class Table:
    place: Place  # the whole file
    delimiter: str
    header: list[str] | None
    header_line: int
    columns: list[list[str]]  # as written, with any padding
    lines: Sequence[int]  # of the rows

    def row_place(self, row: int) -> Place:
        return self.place._replace(line=self.lines[row])

    def named_columns(self) -> list[int]:
        """All columns but one without a title, which is a data frame's index."""
        return [k for k in range(len(self.columns)) if not self.header or self.header[k]]

    def is_text(self, column: int) -> bool:
        """A few words among many numbers are mistakes, not labels."""
        words = sum(not (is_number(text) or is_missing(text)) for text in self.columns[column])
        return 2 * words > len(self.lines) or (words > 1 and 4 * words > len(self.lines))

    def numbers(self, chosen: Sequence[int]) -> Array:
        """The chosen columns as exact numbers, with a row for each row of the table."""
        texts = dict.fromkeys(chain.from_iterable(self.columns[k] for k in chosen))
        try:
            known = {text: _number(text) for text in texts}
        except MpsimError:
            raise self._first_fault(chosen) from None
        self._refuse_ambiguity(texts, chosen)
        all_floats = all(isinstance(number, float) for number in known.values())
        table = np.empty((len(chosen), len(self.lines)), np.float64 if all_floats else object)
        for column, k in zip(table, chosen, strict=True):
            numbers = map(known.__getitem__, self.columns[k])
            column[:] = np.fromiter(numbers, table.dtype, column.size)
        return exact.array(table.T)

    def _first_fault(self, chosen: Sequence[int]) -> MpsimError:
        for row, fields in enumerate(zip(*(self.columns[k] for k in chosen), strict=True)):
            for k, text in zip(chosen, fields, strict=True):
                try:
                    _number(text)
                except MpsimError as error:
                    return self.error(error.message, row, k)
        raise AssertionError("a field failed once and passed later")

    def error(self, message: str, row: int, column: int, hint: str | None = None) -> MpsimError:
        name = f"`{self.header[column]}`" if self.header else column + 1
        return MpsimError(f"column {name}: {message}", self.row_place(row), hint)

    def _refuse_ambiguity(self, texts: Collection[str], chosen: Sequence[int]) -> None:
        """`1,234` and `1.234` are decimals, unless the mark may group thousands in this file."""
        marked = {mark: [text for text in texts if mark in text] for mark in ",."}
        for mark, other in (",.", ".,"):
            doubtful = [text for text in marked[mark] if _GROUPED.fullmatch(text.strip())]
            is_usual = (mark == "." or self.delimiter == ";") and not marked[other]
            if doubtful and len(doubtful) == len(marked[mark]) and not is_usual:
                column = next(k for k in chosen if doubtful[0] in self.columns[k])
                message = f"`{doubtful[0].strip()}` may be a decimal or a number of thousands"
                hint = "write decimals with one mark throughout, and no mark between thousands"
                raise self.error(message, self.columns[column].index(doubtful[0]), column, hint)


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text.strip())) or text.strip().lower() in _TRUTHS


def is_missing(text: str) -> bool:
    return text.strip().casefold() in ("", "?", "na", "n/a", "#n/a", "nan", "null")


def _number(field: str) -> Number | float:
    """A float where one stands for the text, since those are quick."""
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


def read_table(path: Path, names: Collection[str] = (), may_be_numbered: bool = False) -> Table:
    """The header is the row with `names`, or else the fullest row above the numbers.

    With `may_be_numbered`, it can also be the 0, 1, 2, ... of a data frame without titles.
    """
    if path.suffix.lower() in WORKBOOKS:
        raise MpsimError("this is a workbook", Place(str(path)), "export the sheet as CSV")
    text = read_text(path)
    place = Place(str(path), text=text)
    delimiter, known = _delimiter(text), {name.casefold() for name in names}
    limits.TABLE_LINES.check(text.count("\n"), place)
    limits.ENTRIES.check(text.count(delimiter) if delimiter != " " else 0, place)
    if delimiter == "," and _is_one_column(text, known):
        delimiter = ";"
    rows = _rows(text, delimiter, place)
    top = list(islice(rows, _MOST_TITLE_ROWS))
    if not top:
        raise MpsimError("this table is empty", place)
    header, body = _split_top(top, known)
    if header is None and _is_numbered(body, may_be_numbered):
        header, *body = body

    counts = Counter(len(fields) for _, fields in body)
    width = len(header[1]) if header else counts.most_common(1)[0][0]
    titles = [_title(field) for field in header[1]] if header else [""] * width
    needed = max((k + 1 for k, title in enumerate(titles) if title), default=width)
    fields: list[str] = []
    lines = array("q")
    for line, row in chain(body, rows):
        if len(row) != width:
            row = _fitted(row, width, needed, bool(header), place._replace(line=line))
        fields += row
        lines.append(line)
        if len(fields) > limits.ENTRIES.most:
            limits.ENTRIES.check(len(fields), place)

    columns = [fields[k::width] for k in range(width)]
    kept = [k for k in range(width) if titles[k] or any(map(str.strip, columns[k]))]
    named = [titles[k] for k in kept] if header else None
    header_line = header[0] if header else 0
    return Table(place, delimiter, named, header_line, [columns[k] for k in kept], lines)


def _title(field: str) -> str:
    """numpy.savetxt writes `# ` before a header."""
    return field.strip().removeprefix("# ")


def _fitted(row: list[str], width: int, needed: int, has_header: bool, place: Place) -> list[str]:
    """Only empty fields at the end of a line may be missing or extra."""
    if len(row) < needed or "".join(row[width:]).strip():
        others = "the header has" if has_header else "the other rows have"
        message = f"this row has {counted(len(row), 'field')}, and {others} {needed}"
        hint = "decimal commas need semicolons between the fields" if len(row) > needed else None
        raise MpsimError(message, place, hint)
    return (row + [""] * width)[:width]


def _is_one_column(text: str, names: set[str]) -> bool:
    """One known title above single numbers, whose commas can then only be decimal ones."""
    lines = [line.strip() for line in text.split("\n", _MOST_TITLE_ROWS)[:_MOST_TITLE_ROWS]]
    return any(
        _title(line).casefold() in names and all(map(is_number, filter(None, lines[k + 1 :])))
        for k, line in enumerate(lines)
    )


def _is_numbered(rows: list[Row], may_be: bool) -> bool:
    """Whether the first row is 0, 1, 2, ..., and could hardly be data."""
    first, *rest = ([field.strip() for field in fields] for _, fields in rows)
    has_index = first[0] == "" and all(row[0] for row in rest)
    if not rest or first[has_index:] != list(map(str, range(len(first) - has_index))):
        return False
    if has_index or not may_be or len(first) < 3:
        return has_index
    columns = zip(*rest, strict=False)
    has_no_wholes = any(not any(field.lstrip("-").isdigit() for field in c) for c in columns)
    return len(first) > 5 or (len(rest) > 3 and has_no_wholes)


def _delimiter(text: str) -> str:
    """Judged by the last lines, which a title cannot disturb."""
    lines = [line.strip() for line in text.rstrip().rsplit("\n", 20)[-20:] if line.strip()]
    bare = [re.sub('"[^"]*"', "", line) for line in lines]
    for delimiter in ";\t,":
        is_in = [delimiter in line for line in bare]
        if is_in and (is_in[-1] or 2 * sum(is_in) > len(is_in)):
            return delimiter
    words = lines[-1].split() if lines else []
    return " " if len(words) > 1 and 2 * sum(map(is_number, words)) >= len(words) else ","


def _rows(text: str, delimiter: str, place: Place) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for fields in reader:
            if "".join(fields).strip():
                yield reader.line_num, fields
    except csv.Error as error:
        at = place._replace(line=reader.line_num)
        raise MpsimError(f"cannot read this row: {error}", at) from None


def _is_like_the_rest(first: list[str], rest: list[list[str]]) -> bool:
    """Whether a row with some numbers is data: its words recur below, or stand above words."""
    if not any(map(is_number, first)) or any(len(row) != len(first) for row in rest):
        return False
    columns = zip(first, *rest, strict=True)
    words = [(field, below) for field, *below in columns if not is_number(field)]
    recurs = any(word in below for word, below in words)
    return recurs or not any(any(map(is_number, below)) for _, below in words)


def _split_top(top: list[Row], names: set[str]) -> tuple[Row | None, list[Row]]:
    matches = [sum(_title(field).casefold() in names for field in fields) for _, fields in top]
    if any(matches):
        k = next(k for k, count in enumerate(matches) if count)
        # A title may hold a name too.
        while any(matches[k + 1 : k + 2]) and not any(map(is_number, top[k + 1][1])):
            k += 1
        return top[k], top[k + 1 :]

    def filled(row: Row) -> list[str]:
        return [field for field in row[1] if field.strip()]

    words = (sum(not (is_number(f) or is_missing(f)) for f in row[1]) for row in top)
    is_data = (2 * count <= len(filled(row)) for count, row in zip(words, top, strict=True))
    first = next((k for k, found in enumerate(is_data) if found), 1)
    if first == 0 or _is_like_the_rest(top[0][1], [fields for _, fields in top[1:]]):
        return None, top
    # A title has fewer fields than the header. A row of units below it is left to be refused.
    fullest = max(range(first), key=lambda k: (len(filled(top[k])), k * (len(filled(top[k])) == 1)))
    if top[first:] and len(filled(top[fullest])) == 1 < len(filled(top[first])):
        return None, top[first:]
    if _stands_apart(top[fullest], top[first:]):
        return None, top[first:]
    return top[fullest], top[fullest + 1 :]


def _stands_apart(title: Row, body: list[Row]) -> bool:
    """A line with too few fields for a header, and a gap below it, is a title with a comma."""
    if len(body) < 2 or len(title[1]) >= len(body[0][1]):
        return False
    return body[0][0] - title[0] > body[1][0] - body[0][0]
