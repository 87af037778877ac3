"""Shows circuits and traces as diagrams, plots, web pages and text."""

from pathlib import Path

from mpsim.errors import unknown

PICTURES = (".svg", ".png", ".pdf")


def picture_format(path: Path) -> str:
    if path.suffix.lower() not in PICTURES:
        raise unknown("picture format", path.suffix, PICTURES)
    return path.suffix.lower()[1:]
