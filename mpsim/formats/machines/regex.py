"""Reads and writes a file that contains one regular expression."""

from mpsim.errors import MpsimError, Place
from mpsim.formats.circuits.side_files import SideFiles
from mpsim.formats.reading import InputFile
from mpsim.machines.kleene.elimination import to_regex
from mpsim.machines.machine import Machine
from mpsim.machines.regex import Regex


def read_regex(file: InputFile) -> Regex:
    text = file.text()
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if len(lines) != 1:
        raise MpsimError(f"expected one line with a regular expression, and found {len(lines)}")
    ((number, line),) = lines
    column = len(line) - len(line.lstrip()) + 1
    return Regex(line.strip(), file.name, Place(str(file.path), number, column, text=text))


def write_regex(machine: Machine, _: SideFiles, notation: str | None = None) -> str:
    return to_regex(machine, notation) + "\n"
