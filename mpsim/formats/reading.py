"""What a reader is given: a file, and the options that the user chose for loading it."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TypedDict

from mpsim.errors import Place
from mpsim.limits import Limit
from mpsim.support.files import PathLike, read_bytes, read_text
from mpsim.support.unicode import composed


class LoadOptions(TypedDict, total=False):
    """The keyword arguments of `load`, and of every other function that reads a design.

    For example, `load("adders.mp", top="ripple")`. Each of them can be left out.

    Attributes:
        top: the name of the definition to build. The default is the last one in the file.
        start: the state in which a machine starts, instead of its own start state.
        include: more folders from which the file may import, or read matrices.
        labels: how to read the label of a JFLAP or DOT transition. With `"string"` each character
            is a symbol, with `"symbol"` the whole label is one symbol, and with `"list"` commas
            separate alternatives.
        notation: how to read a regular expression, `"python"` or `"textbook"`.
        alphabet: all the symbols, for a regular expression that has `.`, `[^a]` or `Σ`.
        targets: the columns of a truth table that are outputs. The default is the last column.
        partial: allow a truth table to lack rows. Any output is right for those inputs.
    """

    top: str | None
    start: str | None
    include: Iterable[PathLike]
    labels: str | None
    notation: str | None
    alphabet: Sequence[str] | None
    targets: Sequence[str] | None
    partial: bool


class InputFile(NamedTuple):
    """A file to read. `text` and `content` refuse one that is larger than its format's limit."""

    path: Path
    limit: Limit
    options: LoadOptions

    @property
    def name(self) -> str:
        """A name for the design, if the format does not store one."""
        return composed(self.path.stem) if self.path.stem.isprintable() else "machine"

    @property
    def place(self) -> Place:
        return Place(str(self.path))

    def text(self) -> str:
        """The decoded text, with Unix line ends and with its accents in one Unicode form."""
        return read_text(self.path, self.limit)

    def content(self) -> bytes:
        return read_bytes(self.path, self.limit)
