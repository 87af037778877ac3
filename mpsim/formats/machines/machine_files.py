"""Picks the reader for a machine file by its extension. The XML and DOT parsers load slowly."""

from pathlib import Path

from mpsim import limits
from mpsim.errors import MpsimError, Place
from mpsim.formats.machines.kiss2 import read_kiss2
from mpsim.formats.machines.labels import Reading, machine_name
from mpsim.machines.machine import Machine
from mpsim.machines.regex import Regex
from mpsim.support.files import read_text

_KISS2, _JFLAP, _DOT = (".kiss2", ".kiss"), (".jff", ".jflap"), (".dot", ".gv")
_REGEX = (".regex", ".re")
EXTENSIONS = _KISS2 + _JFLAP + _DOT + _REGEX


def is_machine_file(path: Path) -> bool:
    return path.suffix.lower() in EXTENSIONS


def is_regex_file(path: Path) -> bool:
    return path.suffix.lower() in _REGEX


def read_machine(path: Path, reading: Reading, notation: str | None = None) -> Machine:
    if path.suffix.lower() in _JFLAP:
        from mpsim.formats.machines.jflap import read_jflap

        return read_jflap(path, reading, notation)
    if path.suffix.lower() in _DOT:
        from mpsim.formats.machines.dot import read_dot

        return read_dot(path, reading)
    return read_regex(path).machine((), notation) if is_regex_file(path) else read_kiss2(path)


def read_regex(path: Path) -> Regex:
    text = read_text(path, limits.MACHINE_FILE)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if len(lines) != 1:
        raise MpsimError("a regular expression's file has just one line", Place(str(path)))
    ((number, line),) = lines
    column = len(line) - len(line.lstrip()) + 1
    return Regex(line.strip(), machine_name(path), Place(str(path), number, column, text=text))
