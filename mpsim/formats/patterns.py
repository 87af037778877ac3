"""Patterns of +1 and -1 for the memories, from tables, text art, images and IDX files."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mpsim import limits
from mpsim.circuit import exact
from mpsim.circuit.cells import sized
from mpsim.circuit.exact import Array
from mpsim.circuit.names import Shape
from mpsim.errors import MpsimError, Place, located
from mpsim.files import PathLike, accessing, read_text
from mpsim.formats import idx
from mpsim.formats.matrices import TABLES, read_npy
from mpsim.formats.tables import read_table
from mpsim.formats.text_art import Drawing, read_text_art

_IMAGES = (
    ".png",
    ".pbm",
    ".pgm",
    ".ppm",
    ".bmp",
    ".gif",
    ".jpg",
    ".jpeg",
    ".tif",
    ".tiff",
    ".webp",
)
_LABEL_COLUMNS = ("label", "labels", "name", "class")


@dataclass(frozen=True)
class Patterns:
    values: Array  # int8, a pattern a row
    shape: Shape  # of one pattern
    labels: Sequence[str] | None = None
    place: Place | None = None

    @staticmethod
    def of(values: object, labels: Sequence[str] | None = None) -> "Patterns":
        """From rows or pictures of +1 and -1, or of 1 and 0."""
        if isinstance(values, Patterns):
            return values
        is_whole = isinstance(values, np.ndarray) and values.dtype.kind == "i"
        return _from_array(
            np.asarray(values) if is_whole else exact.array(values), None, None, labels
        )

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
        threshold: in a table, values above it are +1. Without it, a table must be binary.
    """
    path = Path(path)
    if first is not None and first < 1:
        raise MpsimError(f"at least one pattern is needed, not {first}")
    place, suffix = Place(str(path)), path.suffix.lower()
    with located(place):
        if path.is_dir():
            return _from_drawings(_in_folder(path, first), place)
        if idx.is_idx(path):
            pixels = idx.read_idx(path, first)
            if pixels.ndim == 1:
                raise MpsimError("this IDX file holds labels, not images")
            labels = idx.labels_beside(path, len(pixels))
            return _from_array(pixels, 127 if threshold is None else threshold, place, labels)
        if suffix == ".npy":
            return _from_array(exact.array(np.atleast_2d(read_npy(path))[:first]), threshold, place)
        if suffix in TABLES and not (suffix == ".txt" and _is_art(read_text(path))):
            return _from_table(path, first, threshold)
        return _from_drawings(_drawings(path)[:first], place)


def _is_art(text: str) -> bool:
    """Numbers with blanks between them are a table, unless blank lines group them into pictures."""
    if re.search(r"[,;].*\Z|-1", text.strip().rpartition("\n")[2]) or re.search(
        r"(^|\s)-1\b", text
    ):
        return False
    return not re.search(r"\d[ \t]+\d.*\Z", text.strip()) or bool(
        re.search(r"\d\s*\n\s*\n\s*\S", text)
    )


def _in_folder(folder: Path, first: int | None) -> list[Drawing]:
    with accessing(folder):
        files = sorted(p for p in folder.iterdir() if p.is_file() and not p.name.startswith("."))
    images = [path for path in files if path.suffix.lower() in _IMAGES]
    found: list[Drawing] = []
    for path in (images or [path for path in files if path.suffix.lower() == ".txt"])[:first]:
        found += _drawings(path)
        limits.ENTRIES.check(len(found) * found[0].pixels.size if found else 0)
    return found[:first]


def _drawings(path: Path) -> list[Drawing]:
    if path.suffix.lower() in _IMAGES:
        from mpsim.formats.images import read_image

        return [Drawing(path.stem, read_image(path), Place(str(path)))]
    found = read_text_art(read_text(path), str(path))
    return [found[0]._replace(label=found[0].label or path.stem)] if len(found) == 1 else found


def _from_drawings(drawings: list[Drawing], place: Place) -> Patterns:
    if not drawings:
        raise MpsimError("there are no patterns here", place)
    shape = drawings[0].pixels.shape
    for drawing in drawings:
        if drawing.pixels.shape != shape:
            message = (
                f"this pattern is {sized(drawing.pixels.shape)}, and the first is {sized(shape)}"
            )
            raise MpsimError(message, drawing.place, other=drawings[0].place)
    labels = [drawing.label or str(k) for k, drawing in enumerate(drawings)]
    values = np.array([drawing.pixels.ravel() for drawing in drawings])
    return Patterns(values, shape, labels if any(d.label for d in drawings) else None, place)


def _from_table(path: Path, first: int | None, threshold: float | None) -> Patterns:
    table = read_table(path, _LABEL_COLUMNS)
    titles = [title.casefold() for title in table.header or ()]
    named = [k for k, title in enumerate(titles) if title in _LABEL_COLUMNS]
    label = next(iter(named or filter(table.is_text, table.named_columns())), None)
    chosen = [k for k in table.named_columns() if k != label]
    numbers = table.numbers(chosen)[:first]
    if not numbers.size:
        raise MpsimError("this table has no patterns")
    values = _signs(
        numbers, threshold, lambda text, row, k: table.error(text, row, chosen[k], _HINT)
    )
    labels = None if label is None else [text.strip() for text in table.columns[label][:first]]
    return Patterns(values, _likely_shape(len(chosen)), labels, table.place._replace(text=""))


_HINT = "a pattern has +1 and -1, or 1 and 0; --threshold cuts other values in two"


def _from_array(
    numbers: Array,
    threshold: float | None,
    place: Place | None,
    labels: Sequence[str] | None = None,
) -> Patterns:
    numbers = np.atleast_2d(numbers)
    if not numbers.size or numbers.ndim > 3:
        raise MpsimError(
            f"expected a row or a picture for each pattern, not {sized(numbers.shape)} values"
        )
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
