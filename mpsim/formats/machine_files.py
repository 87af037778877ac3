"""Picks the reader for a machine file by its extension. The XML and DOT parsers load slowly."""

from dataclasses import replace
from pathlib import Path

from mpsim import limits
from mpsim.errors import MpsimError, Place
from mpsim.files import read_text
from mpsim.formats.kiss2 import read_kiss2
from mpsim.formats.labels import Reading, machine_name
from mpsim.machines.machine import Machine
from mpsim.machines.regex import regex_machine

_KISS2, _JFLAP, _DOT = (".kiss2", ".kiss"), (".jff", ".jflap"), (".dot", ".gv")
_REGEX = (".regex", ".re")
EXTENSIONS = _KISS2 + _JFLAP + _DOT + _REGEX


def is_machine_file(path: Path) -> bool:
    return path.suffix.lower() in EXTENSIONS


def read_machine(path: Path, reading: Reading) -> Machine:
    if path.suffix.lower() in _JFLAP:
        from mpsim.formats.jflap import read_jflap

        return read_jflap(path, reading)
    if path.suffix.lower() in _DOT:
        from mpsim.formats.dot import read_dot

        return read_dot(path, reading)
    return _read_regex(path) if path.suffix.lower() in _REGEX else read_kiss2(path)


def _read_regex(path: Path) -> Machine:
    text = read_text(path, limits.MACHINE_FILE)
    lines = [(k, line.strip()) for k, line in enumerate(text.split("\n"), 1) if line.strip()]
    if len(lines) != 1:
        raise MpsimError("a regular expression's file has just one line", Place(str(path)))
    ((number, line),) = lines
    try:
        machine = regex_machine(line)
    except MpsimError as error:
        column = error.place.column if error.place else 0
        error.place = Place(str(path), number, column, text="\n" * (number - 1) + line)
        raise
    return replace(machine, name=machine_name(path), place=Place(str(path)))
