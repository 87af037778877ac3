"""A learner's data from a file or a DataFrame, before inputs and targets are chosen."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from mpsim import limits
from mpsim.circuit import exact
from mpsim.circuit.exact import Array
from mpsim.errors import MpsimError, Place, located, unknown
from mpsim.formats.datasets import idx
from mpsim.formats.datasets.categories import Categories, one_hot, widths, words_of
from mpsim.formats.tables.matrices import read_npy
from mpsim.formats.tables.reader import Table, read_table, skip_hint
from mpsim.support.files import PathLike
from mpsim.support.unicode import composed

TARGET_TITLES = ("class", "label", "target")
_KEPT_AS_TEXT = re.compile("true|false|0[0-9]+")
_RANGE = re.compile(r"\s*([0-9]{1,9})-([0-9]{1,9})\s*")


class Sheet:
    """Gives the same access to the columns of a text table and of an array."""

    def __init__(self, data: Table | Array, place: Place) -> None:
        self.place, self._data = place, data
        self.header = data.header if isinstance(data, Table) else None
        if not isinstance(data, Table) and data.ndim != 2:
            raise MpsimError("expected a table with a row for each sample", place)
        self.columns = data.named_columns() if isinstance(data, Table) else [*range(len(data.T))]
        if not len(self):
            raise MpsimError("this table has no rows", place)

    @staticmethod
    def read(path: PathLike, names: Sequence[str] = (), words: Collection[str] = ()) -> "Sheet":
        """`names` are titles that the header may have. `words` are known not to be titles."""
        path = Path(path)
        place = Place(str(path))
        with located(place):
            if path.suffix.lower() == ".npy":
                return Sheet(np.atleast_2d(read_npy(path)), place)
            if idx.is_idx(path):
                return Sheet(_labelled_images(path), place)
            table = read_table(path, names or TARGET_TITLES, may_be_numbered=True, words=words)
            return Sheet(table, place)

    def __len__(self) -> int:
        return len(self._data.lines if isinstance(self._data, Table) else self._data)

    def title(self, column: int) -> str:
        return self.header[column] if self.header else ""

    def name(self, column: int) -> str:
        """What the user calls this column: its title, or else its number."""
        return self.title(column) or str(self.columns.index(column) + 1)

    def find(self, name: str) -> int:
        """Finds a column by its title, ignoring case, or by its number from 1. -1 is the last."""
        titles, name = self.header or [], composed(name)
        for spell in (str, str.casefold):
            found = [k for k, title in enumerate(titles) if spell(title) == spell(name.strip())]
            if len(found) > 1:
                raise MpsimError(f"two columns are named `{name}`", self.place)
            if found:
                return found[0]
        count = len(self.columns)
        if name.strip().removeprefix("-").isdecimal() and 1 <= abs(number := int(name)) <= count:
            return self.columns[number - (number > 0)]
        error = unknown("column", name, titles, self.place)
        error.hint = error.hint or f"without a header, columns have the numbers 1 to {count}"
        raise error

    def find_all(self, names: Sequence[str]) -> list[int]:
        """Like `find`, but also accepts ranges: `3-5` means the columns 3, 4 and 5."""
        found = []
        for name in map(str, names):
            ends = None if name.strip() in (self.header or ()) else _RANGE.fullmatch(name)
            if ends and (first := self.find(ends[1])) <= (last := self.find(ends[2])):
                found += [k for k in self.columns if first <= k <= last]
            else:
                found.append(self.find(name))
        return list(dict.fromkeys(found))

    def complete(self, chosen: Sequence[int], skip: bool) -> "Sheet":
        """Refuses a missing value in these columns or, with `skip`, leaves out its row."""
        if isinstance(self._data, Table):
            sheet = Sheet(self._data.complete(chosen, skip), self.place)
            sheet.columns = self.columns
            return sheet
        if self._data.dtype.kind != "f" or not (gaps := np.isnan(self._data[:, chosen])).any():
            return self
        if not skip:
            row, k = np.argwhere(gaps)[0]
            message = f"row {row + 1}, column {chosen[k] + 1}: a value is missing"
            raise MpsimError(message, self.place, skip_hint())
        return Sheet(self._data[~gaps.any(axis=1)], self.place)

    def categories(self, inputs: Sequence[int]) -> Categories:
        if not isinstance(self._data, Table):
            return [[] for _ in inputs]
        return [words_of(self._data, k, len(inputs) == 1) for k in inputs]

    def numbers(self, chosen: Sequence[int]) -> Array:
        if isinstance(self._data, Table):
            return np.ascontiguousarray(self._data.numbers(chosen), np.float64)
        numbers = self._data[:, chosen]
        with located(self.place):
            numbers = numbers if numbers.dtype == np.uint8 else exact.array(numbers)
        return np.ascontiguousarray(numbers, np.float64)

    def inputs(self, chosen: Sequence[int], categories: Categories) -> Array:
        if not any(categories):
            return self.numbers(chosen)
        if not isinstance(self._data, Table):
            raise MpsimError("this net has text inputs, and this file only numbers", self.place)
        limits.ENTRIES.check(len(self) * sum(widths(categories)), self.place)
        pairs = list(zip(chosen, categories, strict=True))
        numbers = iter(self.numbers([k for k, words in pairs if not words]).T)
        table = self._data
        return np.column_stack([one_hot(table, k, w) if w else next(numbers) for k, w in pairs])

    def targets(self, chosen: Sequence[int]) -> Array:
        if (
            isinstance(self._data, Table)
            and len(chosen) == 1
            and _are_labels(self._data, chosen[0])
        ):
            return np.array([text.strip() for text in self._data.columns[chosen[0]]])[:, None]
        return self.numbers(chosen)


def _are_labels(table: Table, column: int) -> bool:
    """Whether a target column is kept as text. `true` and `007` are, to keep their spelling."""
    texts = {text.strip().lower() for text in table.columns[column]}
    return table.is_text(column) or any(map(_KEPT_AS_TEXT.fullmatch, texts))


def _labelled_images(path: Path) -> Array:
    images = idx.read_idx(path)
    rows = images.reshape(len(images), images[:1].size)
    labels = idx.labels_beside(path, len(images))
    if labels is None:
        raise MpsimError("a learner needs the labels' IDX file beside these images")
    return np.column_stack([rows, np.array(labels, np.uint8)])
