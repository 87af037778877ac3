"""Picks the reader for a machine file by its extension."""

from pathlib import Path

from mpsim.formats.kiss2 import read_kiss2
from mpsim.machines.machine import Machine

_READERS = {".kiss2": read_kiss2, ".kiss": read_kiss2}
EXTENSIONS = tuple(_READERS)


def is_machine_file(path: Path) -> bool:
    return path.suffix.lower() in _READERS


def read_machine(path: Path) -> Machine:
    return _READERS[path.suffix.lower()](path)
