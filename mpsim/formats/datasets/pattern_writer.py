"""Writes patterns as text art, as a table or as images, which `read_patterns` can read again."""

import re
from pathlib import Path

from mpsim.errors import unknown
from mpsim.formats.datasets.patterns import Patterns
from mpsim.formats.datasets.text_art import text_art
from mpsim.formats.traces.text import csv_fields
from mpsim.support.files import PathLike, accessing, is_folder, write_bytes, write_together


def write_patterns(patterns: Patterns, path: PathLike) -> None:
    """Writes patterns and their labels to a file or a folder.

    Args:
        patterns: The patterns to write.
        path: A `.txt` file for text art, a `.csv` file for a table, or a `.png` file for a single
            pattern. A name without an extension is a folder, which gets a PNG file for each
            pattern.

    Raises:
        MpsimError: The extension is not one of these, or a file cannot be written.
    """
    path = Path(path)
    suffix = "" if is_folder(path) else path.suffix.lower()
    labels = [patterns.label(k) for k in range(len(patterns))]
    pictures = patterns.values.reshape(-1, *patterns.shape)
    if suffix == ".txt":
        write_bytes(path, "\n".join(map(text_art, labels, pictures)).encode())
    elif suffix == ".csv":
        titles = patterns.titles or [f"x[{k}]" for k in range(patterns.values.shape[1])]
        signs = (2 * (patterns.values > 0) - 1).tolist()
        rows = ([label, *row] for label, row in zip(labels, signs, strict=True))
        write_bytes(path, csv_fields([["label", *titles], *rows]).encode())
    elif suffix == "" or (suffix == ".png" and len(patterns) == 1):
        from mpsim.formats.datasets.images import png_bytes

        paths = [path] if suffix else _image_paths(path, labels)
        write_together(zip(paths, map(png_bytes, pictures), strict=True))
    else:
        error = unknown("format for patterns", suffix, ())
        error.hint = "use a .txt or .csv file, a folder, or a .png file for a single pattern"
        raise error


def _image_paths(folder: Path, labels: list[str]) -> list[Path]:
    with accessing(folder, "write"):
        folder.mkdir(exist_ok=True)
    stems = [re.sub(r"[^\w +-]", "_", label)[:60] or "_" for label in labels]
    if len({stem.casefold() for stem in stems}) < len(stems):
        stems = [f"{k:0{len(str(len(stems)))}}_{stem}" for k, stem in enumerate(stems)]
    return [folder / f"{stem}.png" for stem in stems]
