"""Patterns as files that `read_patterns` takes: text art, a table, or a folder of images."""

import re
from pathlib import Path

from mpsim.errors import unknown
from mpsim.formats.datasets.patterns import Patterns
from mpsim.formats.datasets.text_art import text_art
from mpsim.formats.traces.text import csv_fields
from mpsim.support.files import PathLike, accessing, is_folder, write_bytes, write_together


def write_patterns(patterns: Patterns, path: PathLike) -> None:
    """To `.txt`, `.csv`, one `.png` or, without an extension, a folder with a PNG for each."""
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
        error.hint = "name a .txt or .csv file, a folder, or for one pattern a .png file"
        raise error


def _image_paths(folder: Path, labels: list[str]) -> list[Path]:
    with accessing(folder, "write"):
        folder.mkdir(exist_ok=True)
    stems = [re.sub(r"[^\w +-]", "_", label)[:60] or "_" for label in labels]
    if len({stem.casefold() for stem in stems}) < len(stems):
        stems = [f"{k:0{len(str(len(stems)))}}_{stem}" for k, stem in enumerate(stems)]
    return [folder / f"{stem}.png" for stem in stems]
