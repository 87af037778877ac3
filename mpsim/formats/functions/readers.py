"""The reader for each extension of a function file."""

from collections.abc import Callable
from pathlib import Path

from mpsim import limits
from mpsim.formats.functions.aiger import read_aiger
from mpsim.formats.functions.bench import read_bench
from mpsim.formats.functions.blif import read_blif
from mpsim.formats.functions.pla import read_pla
from mpsim.formats.reading import InputFile
from mpsim.functions.function import Function

READERS: dict[str, Callable[[InputFile], Function]] = {
    ".pla": read_pla,
    ".bench": read_bench,
    ".blif": read_blif,
    ".aig": read_aiger,
    ".aag": read_aiger,
}


def read_function(path: Path) -> Function:
    return READERS[path.suffix.lower()](InputFile(path, limits.FUNCTION_FILE, {}))
