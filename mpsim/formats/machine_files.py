"""Picks the reader for a machine file by its extension. The XML and DOT parsers load slowly."""

from pathlib import Path

from mpsim.formats.kiss2 import read_kiss2
from mpsim.formats.labels import Reading
from mpsim.machines.machine import Machine

_KISS2, _JFLAP, _DOT = (".kiss2", ".kiss"), (".jff", ".jflap"), (".dot", ".gv")
EXTENSIONS = _KISS2 + _JFLAP + _DOT


def is_machine_file(path: Path) -> bool:
    return path.suffix.lower() in EXTENSIONS


def read_machine(path: Path, reading: Reading) -> Machine:
    if path.suffix.lower() in _JFLAP:
        from mpsim.formats.jflap import read_jflap

        return read_jflap(path, reading)
    if path.suffix.lower() in _DOT:
        from mpsim.formats.dot import read_dot

        return read_dot(path, reading)
    return read_kiss2(path)
