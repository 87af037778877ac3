"""Patterns of +1 and -1 for the memories, from tables, text art, images and IDX files."""

import math
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mpsim import limits
from mpsim.circuit import exact
from mpsim.circuit.cells import sized
from mpsim.circuit.exact import Array
from mpsim.circuit.names import Shape
from mpsim.errors import MpsimError, Place, located
from mpsim.files import PathLike, files_below, is_folder, read_text
from mpsim.formats import idx
from mpsim.formats.matrices import TABLES, read_npy
from mpsim.formats.tables import WORKBOOKS, read_table
from mpsim.formats.text_art import Drawing, read_text_art

_IMAGES = re.compile(r"\.(png|p[bgp]m|bmp|gif|jpe?g|jfif|tiff?|webp)", re.IGNORECASE)
_LABEL_COLUMNS = ("label", "labels", "name", "class")
_INDEX_COLUMNS = ("id", "index")
_HINT = "a pattern has +1 and -1, or 1 and 0; --threshold cuts other values in two"


@dataclass(frozen=True)
class Patterns:
    values: Array  # int8, a pattern a row
    shape: Shape  # of one pattern
    labels: Sequence[str] | None = None
    place: Place | None = None
    titles: Sequence[str] = ()  # of a table's columns, in lower case
    left_out: Sequence[Path] = ()  # a folder's other files

    @staticmethod
    def of(values: object, labels: Sequence[str] | None = None) -> "Patterns":
        """From rows or pictures of +1 and -1, or of 1 and 0."""
        if isinstance(values, Patterns):
            return values
        if isinstance(values, str | os.PathLike):
            raise MpsimError(f"`{values}` is not a pattern", hint="`read_patterns` reads a file")
        is_whole = isinstance(values, np.ndarray) and values.dtype.kind == "i"
        numbers = np.asarray(values) if is_whole else exact.array(values)
        return _from_array(numbers, None, None, labels)

    def __len__(self) -> int:
        return len(self.values)

    def label(self, index: int) -> str:
        return self.labels[index] if self.labels else str(index)


def read_patterns(
    path: PathLike, first: int | None = None, threshold: float | None = None
) -> Patterns:
    """Reads a file or a folder of them.

    Args:
        first: keep only this many.
        threshold: in a table, values above it are +1, and without it a table must be binary. In an
            image, grey levels up to it are +1.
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
        if path.suffix.lower() in (*TABLES, *WORKBOOKS) and not holds_pictures(path):
            return _from_table(path, first, threshold)
        return _from_drawings(_drawings(path, threshold)[:first], place)


def holds_pictures(path: Path) -> bool:
    """Whether this is an image, a folder of them, or text art."""
    if is_folder(path) or _IMAGES.fullmatch(path.suffix):
        return True
    # A pipe can be read only once.
    return path.suffix.lower() == ".txt" and path.is_file() and _is_art(read_text(path))


def _is_art(text: str) -> bool:
    """Numbers with blanks between them are a table, unless blank lines group them into pictures."""
    last = text.rstrip().rpartition("\n")[2]
    if re.search("[,;]|-1|[2-9]", last) or re.search(r"(?<!\S)-1\b", text):
        return False
    if not re.search(r"\d[ \t]+\S", last):
        return True
    # One blank line after every row, or below a title, only spaces a table out.
    return bool(re.search(r"\d[ \t]*+\n[ \t]*+\d[ \t\d]*+\n[ \t]*+\n\s*+\S", text))


def _from_folder(folder: Path, first: int | None, threshold: float | None) -> Patterns:
    """A folder inside gives its name to the patterns in it."""
    files = files_below(folder)
    images = [file for file in files if _IMAGES.fullmatch(file.suffix)]
    usable = images or [file for file in files if file.suffix.lower() == ".txt"]
    chosen = [file for file in usable if file.parent == folder] or usable
    found: list[Drawing] = []
    for file in chosen[:first]:
        drawings = _drawings(file, threshold)
        is_sorted = file.parent != folder
        found += [d._replace(label=file.parent.name) if is_sorted else d for d in drawings]
        limits.ENTRIES.check(len(found) * found[-1].pixels.size if found else 0)
    patterns = _from_drawings(found[:first], Place(str(folder)))
    return replace(patterns, left_out=sorted(set(files) - set(chosen)))


def _drawings(path: Path, threshold: float | None) -> list[Drawing]:
    if _IMAGES.fullmatch(path.suffix):
        from mpsim.formats.images import read_image

        return [Drawing(path.stem, read_image(path, threshold), Place(str(path)))]
    found = read_text_art(read_text(path, limits.TEXT_ART), str(path))
    return [found[0]._replace(label=found[0].label or path.stem)] if len(found) == 1 else found


def _from_drawings(drawings: list[Drawing], place: Place) -> Patterns:
    if not drawings:
        raise MpsimError("there are no patterns here", place)
    shape = drawings[0].pixels.shape
    for drawing in drawings:
        if drawing.pixels.shape != shape:
            sizes = f"{sized(drawing.pixels.shape)}, and the first is {sized(shape)}"
            hint = "all patterns need one size"
            if drawing.place.line:
                hint += "; an empty line ends a pattern, so draw an empty row with `.`"
            raise MpsimError(f"this pattern is {sizes}", drawing.place, hint, drawings[0].place)
    labels = [drawing.label or str(k) for k, drawing in enumerate(drawings)]
    values = np.array([drawing.pixels.ravel() for drawing in drawings])
    return Patterns(values, shape, labels if any(d.label for d in drawings) else None, place)


def _from_table(path: Path, first: int | None, threshold: float | None) -> Patterns:
    table = read_table(path, _LABEL_COLUMNS, may_be_numbered=True)
    titles = [title.casefold() for title in table.header or ()]
    named = [k for k, title in enumerate(titles) if title in _LABEL_COLUMNS]
    label = next(iter(named or filter(table.is_text, table.named_columns())), None)
    indices = [k for k, title in enumerate(titles) if title in _INDEX_COLUMNS]
    chosen = [k for k in table.named_columns() if k != label and k not in indices]
    numbers = table.numbers(chosen)[:first]
    if not numbers.size:
        raise MpsimError("this table has no patterns")

    def error(text: str, row: int, column: int) -> MpsimError:
        return table.error(text, row, chosen[column], _HINT)

    return Patterns(
        _signs(numbers, threshold, error),
        _likely_shape(len(chosen)),
        None if label is None else [text.strip() for text in table.columns[label][:first]],
        table.place._replace(text=""),
        [titles[k] for k in chosen] if titles else (),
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
    if labels is not None and len(labels) != len(numbers):
        raise MpsimError(f"found {len(labels)} labels for {len(numbers)} patterns")

    def error(text: str, row: int, column: int) -> MpsimError:
        return MpsimError(f"row {row}, entry {column}: {text}", place, _HINT)

    values = _signs(numbers.reshape(len(numbers), -1), threshold, error)
    shape = numbers.shape[1:] if numbers.ndim == 3 else _likely_shape(values.shape[1])
    return Patterns(values, shape, labels, place)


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
    """A long row of square length is nearly always a picture."""
    side = math.isqrt(size)
    return (side, side) if side * side == size and side >= 4 else (size,)
