"""Tables of samples for the learners: numbers in, and targets that are numbers or classes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mpsim.circuit import exact
from mpsim.circuit.exact import Array
from mpsim.circuit.names import Shape
from mpsim.errors import MpsimError, Place, counted, located, unknown
from mpsim.files import PathLike
from mpsim.formats import idx
from mpsim.formats.matrices import read_npy
from mpsim.formats.patterns import Patterns, holds_pictures, read_patterns
from mpsim.formats.tables import Table, read_table

_TARGET_TITLES = ("class", "label", "target")
_SPELT_OUT = re.compile("true|false|0[0-9]+")


@dataclass(frozen=True)
class Samples:
    inputs: Array  # float64, a sample a row
    targets: Array | None = None  # float64 with a column a target, or one column of text
    input_names: Sequence[str] = ()  # where the table has a header
    target_names: Sequence[str] = ()
    target_columns: Sequence[int] = ()  # their positions among all the columns that were kept
    place: Place | None = None
    ignored_columns: Sequence[int] = ()  # positions among all the columns
    shape: Shape = ()  # of a sample that is a picture

    @staticmethod
    def of_pictures(patterns: Patterns) -> "Samples":
        """The inputs are +1 for ink and -1, and the labels are the classes."""
        targets = None if patterns.labels is None else np.array(patterns.labels)[:, None]
        inputs = patterns.values.astype(np.float64)
        return Samples(inputs, targets, place=patterns.place, shape=patterns.shape)

    @staticmethod
    def of(inputs: object, targets: object = None) -> "Samples":
        rows = _floats(inputs)
        if rows.ndim != 2 or not rows.size:
            raise MpsimError("the inputs are a table with a row for each sample")
        if targets is None:
            return Samples(rows)
        wanted = np.asarray(targets)
        if wanted.shape[:1] != rows.shape[:1]:
            raise MpsimError(f"there must be a target for each of {counted(len(rows), 'sample')}")
        is_text = wanted.dtype.kind == "U" or isinstance(wanted.flat[0], str)
        wanted = wanted.astype(str) if is_text else _floats(wanted)
        wanted = wanted.reshape(len(rows), -1)
        columns = range(rows.shape[1], rows.shape[1] + wanted.shape[1])
        return Samples(rows, wanted, target_columns=columns)

    def __len__(self) -> int:
        return len(self.inputs)

    def take(self, rows: Array) -> "Samples":
        targets = None if self.targets is None else self.targets[rows]
        return replace(self, inputs=self.inputs[rows], targets=targets)


def _floats(values: object) -> Array:
    """A table of sound floats is not copied. Its sum of squares tells at the speed of BLAS."""
    if isinstance(values, np.ndarray) and values.dtype == np.float64:
        return values if np.vdot(values, values) < 1e300 else exact.array(values).astype(np.float64)
    return exact.array(values).astype(np.float64)


class Sheet:
    """The columns of a data file, before it is known which of them are targets."""

    def __init__(self, path: PathLike, names: Sequence[str] = ()) -> None:
        path = Path(path)
        self.place = Place(str(path))
        self._table: Table | None = None
        with located(self.place):
            if path.suffix.lower() == ".npy":
                self._array = np.atleast_2d(exact.array(read_npy(path))).astype(np.float64)
            elif idx.is_idx(path):
                self._array = _labelled_images(path)
            else:
                self._table = read_table(path, names or _TARGET_TITLES, may_be_numbered=True)
            if not self._table and self._array.ndim != 2:
                raise MpsimError("expected a table with a row for each sample")
            if not len(self._table.lines if self._table else self._array):
                raise MpsimError("this table has no rows")
        self.header = self._table.header if self._table else None
        self.columns = self._table.named_columns() if self._table else [*range(len(self._array.T))]

    def find(self, name: str) -> int:
        """A column by its title, in any case, or by its number from 1; -1 is the last."""
        titles = self.header or []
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

    def samples(self, inputs: Sequence[int], targets: Sequence[int]) -> Samples:
        if not inputs:
            raise MpsimError("no column is left for the inputs", self.place)
        if self._table and (texts := list(filter(self._table.is_text, inputs))):
            hint = "inputs are numbers; name it with --target if it is the class, or with --ignore"
            first = self._table.columns[texts[0]][0].strip()
            raise self._table.error(f"`{first}` is not a number", 0, texts[0], hint)
        kept = sorted([*inputs, *targets])
        return Samples(
            self._numbers(inputs),
            self._targets(targets) if targets else None,
            [self.header[k] for k in inputs] if self.header else (),
            [self.header[k] for k in targets] if self.header else (),
            [kept.index(k) for k in targets],
            self.place,
            [position for position, k in enumerate(self.columns) if k not in kept],
        )

    def _numbers(self, chosen: Sequence[int]) -> Array:
        numbers = self._table.numbers(chosen) if self._table else self._array[:, chosen]
        return np.ascontiguousarray(numbers, np.float64)

    @staticmethod
    def _are_labels(table: Table, column: int) -> bool:
        """`true` and `007` read as numbers, but an answer should spell them as the table does."""
        texts = {text.strip().lower() for text in table.columns[column]}
        return table.is_text(column) or any(map(_SPELT_OUT.fullmatch, texts))

    def _targets(self, chosen: Sequence[int]) -> Array:
        if not (self._table and len(chosen) == 1 and self._are_labels(self._table, chosen[0])):
            return self._numbers(chosen)
        texts = [text.strip() for text in self._table.columns[chosen[0]]]
        for row in (row for row, text in enumerate(texts) if text in ("", "?")):
            raise self._table.error("a value is missing", row, chosen[0])
        return np.array(texts)[:, None]


def _labelled_images(path: Path) -> Array:
    images = idx.read_idx(path)
    rows = images.reshape(len(images), images[:1].size)
    labels = idx.labels_beside(path, len(images))
    if labels is None:
        raise MpsimError("a learner needs the labels' IDX file beside these images")
    return np.column_stack([rows, np.array(labels, np.uint8)])


def read_samples(
    path: PathLike, targets: Sequence[str] = (), ignore: Sequence[str] = ()
) -> Samples:
    """The target is the last column, unless `targets` names others by title or number."""
    if holds_pictures(Path(path)):
        if targets or ignore:
            raise MpsimError(
                "pictures have no columns; their labels are the classes", Place(str(path))
            )
        return Samples.of_pictures(read_patterns(path))
    sheet = Sheet(path)
    unused = {sheet.find(name) for name in ignore}
    columns = [k for k in sheet.columns if k not in unused]
    chosen = list(dict.fromkeys(map(sheet.find, targets))) or columns[-1:]
    return sheet.samples([k for k in columns if k not in chosen], chosen)
