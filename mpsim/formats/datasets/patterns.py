"""Patterns of +1 and -1 for the memories, from tables, text art, images and IDX files."""

import math
import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from mpsim import limits
from mpsim.circuit import exact
from mpsim.circuit.cells import sized
from mpsim.circuit.exact import Array
from mpsim.circuit.names import Shape
from mpsim.errors import MpsimError, Place, located, option, unknown
from mpsim.formats.datasets import idx
from mpsim.formats.datasets.text_art import Drawing, is_text_art, read_text_art
from mpsim.formats.tables.frames import frame_table
from mpsim.formats.tables.matrices import read_npy
from mpsim.formats.tables.reader import Table, read_table
from mpsim.formats.tables.workbooks import WORKBOOKS
from mpsim.signals.frames import is_pandas
from mpsim.support.files import PathLike, files_below, is_folder, read_text
from mpsim.support.unicode import composed

_IMAGES = re.compile(r"\.(png|p[bgp]m|bmp|gif|jpe?g|jfif|tiff?|webp)", re.IGNORECASE)
LABEL_COLUMNS = ("label", "labels", "name", "class")
_TABLES = (".csv", ".tsv", *WORKBOOKS)
_DATA_FILES = (".txt", ".dat", ".data", ".pat", *_TABLES)
_NUMBERED = re.compile(r"[0-9]*|x\[[0-9]+\]")


@dataclass(frozen=True)
class Patterns:
    """Patterns of +1 and -1 that all have the same size. `len(patterns)` is their number.

    Attributes:
        values: An array of type int8, with a row for each pattern.
        shape: The shape of one pattern: (height, width) for a picture, or else (cells,).
        labels: A label for each pattern, or None.
        place: The file that they were read from, or None.
        titles: The titles of the table's columns, in lower case.
        left_out: The files of a folder that were not read, because they are of another kind.
        skipped: The number of rows that were left out because of a missing value.
    """

    values: Array
    shape: Shape
    labels: Sequence[str] | None = None
    place: Place | None = None
    titles: Sequence[str] = ()
    left_out: Sequence[Path] = ()
    skipped: int = 0

    @staticmethod
    def of(values: object, labels: Sequence[str] | None = None) -> "Patterns":
        """Makes patterns from data in memory, as in `Patterns.of([[1, 0], [0, 1]], ["a", "b"])`.

        Args:
            values: A list of rows or of pictures, an array, a DataFrame or a Series. The entries
                are +1 and -1, or 1 and 0. `Patterns` are returned unchanged.
            labels: A label for each pattern. By default, a DataFrame's labels come from its label
                column, or from its index if that is text.

        Returns:
            The patterns.

        Raises:
            MpsimError: A value is not binary, or the number of labels is wrong.
        """
        if isinstance(values, Patterns):
            return values
        if isinstance(values, str | os.PathLike):
            raise MpsimError(f"`{values}` is not a pattern", hint="`read_patterns` reads a file")
        labels = None if labels is None else [composed(str(label)) for label in labels]
        if is_pandas(values):
            found = _from_table(frame_table(values), None, None)
            labels = labels or found.labels or _text_index(values)
            _check_labels(labels, len(found))
            return replace(found, labels=labels)
        is_whole = isinstance(values, np.ndarray) and values.dtype.kind == "i"
        numbers = np.asarray(values) if is_whole else exact.array(values)
        return _from_array(numbers, None, None, labels)

    def __len__(self) -> int:
        return len(self.values)

    def label(self, index: int) -> str:
        """Names a pattern.

        Args:
            index: The position of the pattern, from 0.

        Returns:
            Its label, or its index as text if there are no labels.
        """
        return self.labels[index] if self.labels else str(index)

    def in_order_of(self, titles: Sequence[str]) -> Array:
        """Reorders the columns by their titles.

        Args:
            titles: The wanted titles, in lower case.

        Returns:
            The values with these columns. If either side has no titles, they are unchanged.

        Raises:
            MpsimError: A wanted title is missing, or occurs twice.
        """
        own, wanted = list(self.titles), list(titles)
        if own == wanted or not own or not wanted:
            return self.values
        column = {title: k for k, title in enumerate(own)}
        if absent := [title for title in wanted if title not in column]:
            if any(all(map(_NUMBERED.fullmatch, side)) for side in (own, wanted)):
                return self.values
            error = unknown("column", absent[0], own, self.place)
            error.hint = f"{error.hint}; without a header, columns are taken by position"
            raise error
        for title, count in (Counter(own) | Counter(wanted)).items():
            if count > 1:
                raise MpsimError(f"two columns are named `{title}`", self.place)
        return self.values.take([column[title] for title in wanted], axis=1)


def _text_index(frame: Any) -> list[str] | None:
    keys = list(frame.index) if frame.ndim == 2 else [frame.name]
    return list(map(composed, keys)) if all(isinstance(key, str) for key in keys) else None


def _check_labels(labels: Sequence[str] | None, count: int) -> None:
    if labels is not None and len(labels) != count:
        raise MpsimError(f"found {len(labels)} labels for {count} patterns")


def read_patterns(
    path: PathLike,
    first: int | None = None,
    threshold: float | None = None,
    *,
    skip_incomplete: bool = False,
) -> Patterns:
    """Reads patterns from a file or a folder.

    Args:
        path: A table, text art, an image, a `.npy` file, an IDX file, or a folder of pictures.
        first: Read only this many patterns.
        threshold: In a table, values above this are +1. Without it, a table must be binary. In an
            image, grey levels up to this are +1, where black is 0 and white is 255.
        skip_incomplete: Leave out the rows of a table that have a missing value.

    Returns:
        The patterns, with their labels if the file has any.

    Raises:
        MpsimError: The file cannot be read, a value is not binary, or the patterns differ in size.
    """
    path = Path(path)
    if first is not None and first < 1:
        raise MpsimError(f"at least one pattern is needed, not {first}")
    place = Place(str(path))
    with located(place):
        if is_folder(path):
            return _from_folder(path, first, threshold)
        if idx.is_idx(path):
            pixels = idx.read_idx(path, first)
            if pixels.ndim == 1:
                raise MpsimError("this IDX file holds labels, not images")
            labels = idx.labels_beside(path, len(pixels))
            return _from_array(pixels, 127 if threshold is None else threshold, place, labels)
        if path.suffix.lower() == ".npy":
            return _from_array(exact.array(np.atleast_2d(read_npy(path))[:first]), threshold, place)
        found = _table_or_drawings(path, threshold)
        if isinstance(found, Table):
            return _from_table(found, first, threshold, skip_incomplete)
        return _from_drawings(found[:first], place)


def as_patterns(
    data: object,
    first: int | None = None,
    threshold: float | None = None,
    skip_incomplete: bool = False,
) -> Patterns:
    """Reads the patterns if `data` is a path, and otherwise converts them."""
    if isinstance(data, str | os.PathLike):
        return read_patterns(data, first, threshold, skip_incomplete=skip_incomplete)
    if first is not None or threshold is not None or skip_incomplete:
        raise MpsimError("`first`, `threshold` and `skip_incomplete` apply only to a file")
    return Patterns.of(data)


def holds_pictures(path: Path) -> bool:
    """Whether this is an image, a folder of pictures, or text art."""
    if is_folder(path) or _IMAGES.fullmatch(path.suffix):
        return True
    if path.suffix.lower() in (".npy", *_TABLES) or idx.is_idx(path):
        return False
    return path.is_file() and is_text_art(read_text(path))  # a pipe can be read only once


def _from_folder(folder: Path, first: int | None, threshold: float | None) -> Patterns:
    """The patterns in a subfolder get its name as their label."""
    files = files_below(folder)
    images = [file for file in files if _IMAGES.fullmatch(file.suffix)]
    usable = images or _with_commonest_extension(files)
    chosen = [file for file in usable if file.parent == folder] or usable
    found: list[Drawing] = []
    for file in chosen[:first]:
        drawings = _drawings(file, threshold)
        is_sorted = file.parent != folder
        found += [
            d._replace(label=composed(file.parent.name)) if is_sorted else d for d in drawings
        ]
        limits.ENTRIES.check(len(found) * found[-1].pixels.size if found else 0)
    patterns = _from_drawings(found[:first], Place(str(folder)))
    return replace(patterns, left_out=sorted(set(files) - set(chosen)))


def _with_commonest_extension(files: list[Path]) -> list[Path]:
    """The files with the most frequent extension. Extensions of data files are preferred."""
    counts = Counter(file.suffix.lower() for file in files)
    kinds = [suffix for suffix in _DATA_FILES if suffix in counts] or counts
    usual = max(kinds, key=counts.__getitem__, default=None)
    return [file for file in files if file.suffix.lower() == usual]


def _table_or_drawings(path: Path, threshold: float | None) -> Table | list[Drawing]:
    place, name = Place(str(path)), composed(path.stem)
    if _IMAGES.fullmatch(path.suffix):
        from mpsim.formats.datasets.images import read_image

        return [Drawing(name, read_image(path, threshold), place)]
    text = None if path.suffix.lower() in _TABLES else read_text(path)
    if text is None or not is_text_art(text):
        return read_table(path, LABEL_COLUMNS, may_be_numbered=True, text=text)
    limits.TEXT_ART.check(len(text.encode()), place)
    found = read_text_art(text, str(path))
    return [found[0]._replace(label=found[0].label or name)] if len(found) == 1 else found


def _drawings(path: Path, threshold: float | None) -> list[Drawing]:
    """In a folder, a table is the grid of one picture."""
    found = _table_or_drawings(path, threshold)
    if not isinstance(found, Table):
        return found
    grid = _from_table(found, None, threshold)
    if grid.labels:
        message = "this table has labelled rows, but in a folder each table is one picture"
        raise MpsimError(message, grid.place, "name the file itself, or join the tables into one")
    return [Drawing(composed(path.stem), grid.values, Place(str(path)))]


def _from_drawings(drawings: list[Drawing], place: Place) -> Patterns:
    if not drawings:
        raise MpsimError("there are no patterns here", place)
    shape = drawings[0].pixels.shape
    for drawing in drawings:
        if drawing.pixels.shape != shape:
            sizes = f"{sized(drawing.pixels.shape)}, and the first is {sized(shape)}"
            hint = "all patterns must have the same size"
            if drawing.place.line:
                hint += "; an empty line ends a pattern, so draw an empty row with `.`"
            raise MpsimError(f"this pattern is {sizes}", drawing.place, hint, drawings[0].place)
    labels = [drawing.label or str(k) for k, drawing in enumerate(drawings)]
    values = np.array([drawing.pixels.ravel() for drawing in drawings])
    return Patterns(values, shape, labels if any(d.label for d in drawings) else None, place)


def _from_table(
    table: Table, first: int | None, threshold: float | None, skip_incomplete: bool = False
) -> Patterns:
    titles = [title.casefold() for title in table.header or ()]
    named = [k for k, title in enumerate(titles) if title in LABEL_COLUMNS]
    label = next(iter(named or filter(table.is_text, table.named_columns())), None)
    chosen = [k for k in table.named_columns() if k != label and not table.is_index(k)]
    rows = len(table.lines)
    table = table.complete(chosen, skip_incomplete)
    numbers = table.numbers(chosen)[:first]
    if not numbers.size:
        raise MpsimError("this table has no patterns")

    def error(text: str, row: int, column: int) -> MpsimError:
        return table.error(text, row, chosen[column], _binary_hint())

    if len(table.columns) == 1 and label is None:  # as numpy.savetxt writes a single pattern
        values = _signs(table.numbers(chosen), threshold, error).T
        if len(table.lines) < rows:
            raise MpsimError("one column is one pattern, and a value of it is missing")
        return Patterns(values, _likely_shape(values.size), None, table.place._replace(text=""))
    return Patterns(
        _signs(numbers, threshold, error),
        _likely_shape(len(chosen)),
        None if label is None else [text.strip() for text in table.columns[label][:first]],
        table.place._replace(text=""),
        [titles[k] for k in chosen] if titles else (),
        skipped=rows - len(table.lines),
    )


def _from_array(
    numbers: Array,
    threshold: float | None,
    place: Place | None,
    labels: Sequence[str] | None = None,
) -> Patterns:
    numbers = np.atleast_2d(numbers)
    if not numbers.size or numbers.ndim > 3:
        found = f"{sized(numbers.shape)} values"
        raise MpsimError(f"expected a row or a picture for each pattern, not {found}")
    _check_labels(labels, len(numbers))

    def error(text: str, row: int, column: int) -> MpsimError:
        return MpsimError(f"row {row}, entry {column}: {text}", place, _binary_hint())

    values = _signs(numbers.reshape(len(numbers), -1), threshold, error)
    shape = numbers.shape[1:] if numbers.ndim == 3 else _likely_shape(values.shape[1])
    return Patterns(values, shape, labels, place)


def _binary_hint() -> str:
    return (
        f"a pattern has +1 and -1, or 1 and 0; to convert other values, use {option('threshold')}"
    )


def _signs(
    numbers: Array, threshold: float | None, error: Callable[[str, int, int], MpsimError]
) -> Array:
    if threshold is None and numbers.dtype.kind == "i" and (np.abs(numbers) == 1).all():
        return numbers.astype(np.int8)
    if threshold is None:
        low = -1 if (numbers == -1).sum() > (numbers == 0).sum() else 0
        for row, column in np.argwhere((numbers != 1) & (numbers != low))[:1].tolist():
            value = exact.text(exact.number(numbers[row, column]))
            raise error(f"{value} is not binary: the other values are 1 and {low}", row, column)
    return np.where(numbers > (threshold or 0), np.int8(1), np.int8(-1))


def _likely_shape(size: int) -> Shape:
    """A row of 16, 25, 36, ... values is nearly always a square picture."""
    side = math.isqrt(size)
    return (side, side) if side * side == size and side >= 4 else (size,)
