"""Reads tables as people and spreadsheets save them, from text files and workbooks.

Fields are separated by commas, semicolons, tabs or spaces. Blank lines, empty columns and title
lines above the header are ignored. A number may have a decimal comma.
"""

import csv
import io
import re
from array import array
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, islice
from pathlib import Path

import numpy as np

from mpsim import limits
from mpsim.circuit import exact
from mpsim.circuit.exact import Array
from mpsim.errors import DECIMAL_COMMAS, MpsimError, Place, counted, option
from mpsim.formats.tables.fields import is_missing, is_number, missing_among, number_in
from mpsim.formats.tables.headers import (
    MOST_TITLE_ROWS,
    Row,
    is_one_column,
    size_line_error,
    split_top,
    title,
)
from mpsim.formats.tables.workbooks import WORKBOOKS, read_workbook
from mpsim.support.files import read_text

_GROUPED = re.compile(r"[+\-\u2212]?[1-9][0-9]{0,2}[.,][0-9]{3}")
INDEX_TITLES = ("id", "index", "unnamed: 0")  # pandas writes the last for an index that it has read


def skip_hint() -> str:
    return f"{option('skip_incomplete', True)} leaves out the rows with missing values"


@dataclass
class Table:
    place: Place  # the whole file
    delimiter: str
    header: list[str] | None
    header_line: int
    columns: list[list[str]]  # as written, with any padding
    lines: Sequence[int]  # of the rows
    empty_rows: Sequence[int] = ()  # the lines that have only empty fields, unlike blank lines

    def row_place(self, row: int) -> Place:
        return self.place._replace(line=self.lines[row])

    def named_columns(self) -> list[int]:
        """All columns except a DataFrame's index: a first, untitled column of unique values."""
        is_untitled = bool(self.header) and not (self.header or [""])[0]
        has_index = is_untitled and len(set(self.columns[0])) == len(self.lines)
        return list(range(has_index, len(self.columns)))

    def is_index(self, column: int) -> bool:
        return self.header is not None and self.header[column].casefold() in INDEX_TITLES

    def complete(self, chosen: Sequence[int], skip: bool) -> "Table":
        """Refuses a missing value in these columns or, with `skip`, leaves out its row."""
        gaps = {k: missing for k in chosen if (missing := missing_among(self.columns[k]))}
        if not gaps:
            return self
        is_whole = np.ones(len(self.lines), bool)
        for k, missing in gaps.items():
            is_whole &= [text not in missing for text in self.columns[k]]
        if not skip or not is_whole.any():
            row = int(is_whole.argmin())
            for k in chosen:  # for a row of units, report the text rather than the empty fields
                text = self.columns[k][row].strip()
                if not (is_number(text) or is_missing(text) or self.is_text(k)):
                    raise self.error(f"`{text[:50]}` is not a number", row, k)
            column = next(k for k in gaps if self.columns[k][row] in gaps[k])
            hint = skip_hint() if is_whole.any() else "every row has a missing value"
            raise self.error("a value is missing", row, column, hint)
        kept = is_whole.tolist()
        columns = [list(compress(column, kept)) for column in self.columns]
        return replace(self, columns=columns, lines=list(compress(self.lines, kept)))

    def is_text(self, column: int) -> bool:
        """Whether a column holds text. A few words among many numbers count as typing errors."""
        words = sum(not (is_number(text) or is_missing(text)) for text in self.columns[column])
        return 2 * words > len(self.lines) or (words > 1 and 4 * words > len(self.lines))

    def numbers(self, chosen: Sequence[int]) -> Array:
        """The chosen columns as exact numbers, with a row for each row of the table."""
        texts = dict.fromkeys(chain.from_iterable(self.columns[k] for k in chosen))
        try:
            known = {text: number_in(text) for text in texts}
        except MpsimError:
            raise self._first_error(chosen) from None
        self._refuse_ambiguity(texts, chosen)
        all_floats = all(isinstance(number, float) for number in known.values())
        table = np.empty((len(chosen), len(self.lines)), np.float64 if all_floats else object)
        for column, k in zip(table, chosen, strict=True):
            numbers = map(known.__getitem__, self.columns[k])
            column[:] = np.fromiter(numbers, table.dtype, column.size)
        return exact.array(table.T)

    def _first_error(self, chosen: Sequence[int]) -> MpsimError:
        for row, fields in enumerate(zip(*(self.columns[k] for k in chosen), strict=True)):
            for k, text in zip(chosen, fields, strict=True):
                try:
                    number_in(text)
                except MpsimError as error:
                    return self.error(error.message, row, k)
        raise AssertionError("a field failed once and passed later")

    def error(self, message: str, row: int, column: int, hint: str | None = None) -> MpsimError:
        name = f"`{self.header[column]}`" if self.header and self.header[column] else column + 1
        return MpsimError(f"column {name}: {message}", self.row_place(row), hint)

    def _refuse_ambiguity(self, texts: Collection[str], chosen: Sequence[int]) -> None:
        """Refuses `1,234` or `1.234` if, in this file, the mark could be a thousands separator."""
        marked = {mark: [text for text in texts if mark in text] for mark in ",."}
        for mark, other in (",.", ".,"):
            doubtful = [text for text in marked[mark] if _GROUPED.fullmatch(text.strip())]
            is_usual = (mark == "." or self.delimiter == ";") and not marked[other]
            if doubtful and len(doubtful) == len(marked[mark]) and not is_usual:
                column = next(k for k in chosen if doubtful[0] in self.columns[k])
                message = f"`{doubtful[0].strip()}` may be a decimal or a number of thousands"
                hint = "use the same decimal mark everywhere, and no thousands separators"
                raise self.error(message, self.columns[column].index(doubtful[0]), column, hint)


def read_table(
    path: Path,
    names: Collection[str] = (),
    may_be_numbered: bool = False,
    *,
    words: Collection[str] = (),
    marks: Collection[str] = (),
    text: str | None = None,
) -> Table:
    """Reads a table. The header is the row with `names`, or else the fullest row above the data.

    Args:
        path: A text file or a workbook.
        names: Titles that the header is likely to have.
        may_be_numbered: Accept 0, 1, 2, ... as a header, as pandas writes it.
        words: Text that is known to be data, so that its row is not the header.
        marks: Fields that count as numbers when the header is looked for, such as `-`.
        text: The file's text, if it has been read already.
    """
    known = {name.casefold() for name in names}
    empty_rows = array("q")
    if path.suffix.lower() in WORKBOOKS:
        place, delimiter, filled = Place(str(path)), "\t", read_workbook(path)
        lines_used = {line for line, _ in filled}
        empty_rows.extend(k for k in range(1, max(lines_used, default=0)) if k not in lines_used)
        rows = iter(filled)
    else:
        text = read_text(path) if text is None else text
        place, delimiter = Place(str(path), text=text), _delimiter(text)
        limits.TABLE_LINES.check(text.count("\n"), place)
        limits.ENTRIES.check(text.count(delimiter) if delimiter != " " else 0, place)
        if delimiter == "," and is_one_column(text, known):
            delimiter = "\t"
        rows = _rows(text, delimiter, place, empty_rows)
    top = list(islice(rows, MOST_TITLE_ROWS))
    if not top:
        raise MpsimError("this table is empty", place)
    header, body = split_top(top, known, may_be_numbered, {w.casefold() for w in words}, marks)
    if header is None and (fault := size_line_error([fields for _, fields in body])):
        raise MpsimError(fault[0], place._replace(line=body[0][0]), fault[1])

    counts = Counter(len(fields) for _, fields in body)
    width = len(header[1]) if header else counts.most_common(1)[0][0]
    titles = [title(field) for field in header[1]] if header else [""] * width
    needed = max((k + 1 for k, text in enumerate(titles) if text), default=width)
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
    return Table(
        place, delimiter, named, header_line, [columns[k] for k in kept], lines, empty_rows
    )


def _fitted(row: list[str], width: int, needed: int, has_header: bool, place: Place) -> list[str]:
    """Pads or cuts a row to `width`. Only empty fields at its end may be missing or extra."""
    if len(row) < needed or "".join(row[width:]).strip():
        others = "the header has" if has_header else "the other rows have"
        message = f"this row has {counted(len(row), 'field')}, and {others} {needed}"
        may_be_decimals = len(row) > needed or (len(row), needed) == (1, 2)
        hint = DECIMAL_COMMAS if may_be_decimals else None
        raise MpsimError(message, place, hint)
    return (row + [""] * width)[:width]


def _delimiter(text: str) -> str:
    """Guesses the delimiter from the last lines, because the first lines may be titles."""
    lines = [line.strip() for line in text.rstrip().rsplit("\n", 20)[-20:] if line.strip()]
    bare = [re.sub('"[^"]*"', "", line) for line in lines]
    for delimiter in ";\t,":
        is_in = [delimiter in line for line in bare]
        if is_in and (is_in[-1] or 2 * sum(is_in) > len(is_in)):
            return delimiter
    split = [line.split() for line in lines]
    are_numbers = [
        len(words) > 1 and 2 * sum(map(is_number, words)) >= len(words) for words in split
    ]
    widths = {len(words) for words in split[-3:]}
    are_aligned = len(split) > 1 and len(widths) == 1 and min(widths) > 1
    is_spaced = are_numbers and (are_numbers[-1] or 2 * sum(are_numbers) >= len(split) > 2)
    return " " if is_spaced or are_aligned else ","


def _rows(text: str, delimiter: str, place: Place, empty_rows: "array[int]") -> Iterator[Row]:
    """Yields the rows with content. The line numbers of empty rows are added to `empty_rows`."""
    has_empty_quotes = '\n""\n' in text  # how a lone empty field is written
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for fields in reader:
            if "".join(fields).strip():
                yield reader.line_num, list(filter(None, fields)) if delimiter == " " else fields
            elif delimiter != " " and (len(fields) > 1 or (fields and has_empty_quotes)):
                empty_rows.append(reader.line_num)
    except csv.Error as error:
        at = place._replace(line=reader.line_num)
        raise MpsimError(f"cannot read this row: {error}", at) from None
