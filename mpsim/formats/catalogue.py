"""The table of file formats for circuits, machines and functions. A file's suffix selects one.

docs/contributing/format.md shows how to add one.
"""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import Literal

from mpsim import limits
from mpsim.designs import Design
from mpsim.errors import MpsimError, Place, located, unknown
from mpsim.formats.circuits.side_files import SideFiles
from mpsim.formats.reading import InputFile, LoadOptions
from mpsim.machines.regex import Regex
from mpsim.support.files import read_text

DesignKind = Literal["circuit", "machine", "function"]
Reader = Callable[[InputFile], Design | Regex]
Writer = Callable[..., str | bytes]  # it gets the design, `SideFiles`, and its `write_options`


@dataclass(frozen=True)
class Format:
    """One file format.

    Functions are named as `module:function`, and imported on first use, so that mpsim starts fast.

    Attributes:
        name: what messages call the format.
        suffixes: in lower case, with the dot. The first is the usual one.
        holds: what a file contains. `source` is any number of definitions in mpsim's language.
        limit: the size of the largest file that is read or written.
        reader: a `Reader`. There is none for source, which `Program` reads with its imports.
        writers: a `Writer` for each kind of design that can be written in this format.
        write_options: the keyword arguments of `save` that its writers take.
        pattern: for a format without a suffix of its own, what the text of its files matches.
        shares: the suffixes of other formats that such a file may have. An unknown one will do too.
    """

    name: str
    suffixes: tuple[str, ...]
    holds: DesignKind | Literal["source"]
    limit: limits.Limit
    reader: str | None = None
    writers: Mapping[DesignKind, str] = field(default_factory=dict)
    write_options: tuple[str, ...] = ()
    pattern: str | None = None
    shares: tuple[str, ...] = ()

    @property
    def is_readable(self) -> bool:
        return self.holds == "source" or self.reader is not None

    def can_write(self, kind: DesignKind | None) -> bool:
        return bool(self.writers) if kind is None else kind in self.writers

    def suits(self, path: Path) -> bool:
        """Whether a file of this format may have this name."""
        return _format_of(path) in (self, None) or path.suffix.lower() in self.shares

    def read(self, path: Path, options: LoadOptions) -> Design | Regex:
        assert self.reader is not None
        reader: Reader = resolve_name(self.reader)
        with located(Place(str(path))):
            return reader(InputFile(path, self.limit, options))

    def write(self, kind: DesignKind, design: Design, path: Path, **options: object) -> list[Path]:
        """Writes the file, and returns the other files that had to be written beside it."""
        writer: Writer = resolve_name(self.writers[kind])
        own = {name: options.get(name) for name in self.write_options}
        written = writer(design, beside := SideFiles(path), **own)
        content = written.encode() if isinstance(written, str) else written
        self.limit.check(len(content), Place(str(path)), "mpsim could not read it again")
        return beside.save(content)


SOURCE = Format(
    name="source",
    suffixes=(".mp",),
    holds="source",
    limit=limits.TEXT,
    writers={
        "circuit": "mpsim.language.writing.circuit_source:to_source",
        "machine": "mpsim.language.writing.machine_source:write_machine",
    },
)

TRUTH_TABLE = Format(
    name="truth table",
    suffixes=(".csv", ".tsv", ".xlsx"),
    holds="function",
    limit=limits.FUNCTION_FILE,
    reader="mpsim.formats.functions.truth_table:read_truth_table",
)

FORMATS = [
    SOURCE,
    Format(
        name="JSON",
        suffixes=(".json",),
        holds="circuit",
        limit=limits.TEXT,
        reader="mpsim.formats.circuits.node_link:read_json",
        writers={"circuit": "mpsim.formats.circuits.node_link:write_json"},
    ),
    Format(
        name="RISP",
        suffixes=(),
        holds="circuit",
        limit=limits.TEXT,
        reader="mpsim.formats.risp.reader:read_risp",
        writers={"circuit": "mpsim.formats.risp.writer:write_risp"},
        write_options=("note",),
        pattern=r'(?s)\s*\{(?!.*?"nodes"\s*:\s*\[).*?"(Nodes|Edges|Associated_Data)"\s*:',
        shares=(".json",),
    ),
    Format(
        name="Verilog",
        suffixes=(".v",),
        holds="circuit",
        limit=limits.TEXT,
        writers={"circuit": "mpsim.formats.circuits.verilog:write_verilog"},
    ),
    Format(
        name="KISS2",
        suffixes=(".kiss2", ".kiss"),
        holds="machine",
        limit=limits.MACHINE_FILE,
        reader="mpsim.formats.machines.kiss2:read_kiss2",
    ),
    Format(
        name="JFLAP",
        suffixes=(".jff", ".jflap"),
        holds="machine",
        limit=limits.MACHINE_FILE,
        reader="mpsim.formats.machines.jflap:read_jflap",
        writers={"machine": "mpsim.formats.machines.jflap_writer:write_jflap"},
    ),
    Format(
        name="DOT",
        suffixes=(".dot", ".gv"),
        holds="machine",
        limit=limits.DOT_FILE,
        reader="mpsim.formats.machines.dot:read_dot",
    ),
    Format(
        name="regular expression",
        suffixes=(".regex", ".re"),
        holds="machine",
        limit=limits.MACHINE_FILE,
        reader="mpsim.formats.machines.regex:read_regex",
        writers={"machine": "mpsim.formats.machines.regex:write_regex"},
        write_options=("notation",),
    ),
    TRUTH_TABLE,
    Format(
        name="PLA",
        suffixes=(".pla",),
        holds="function",
        limit=limits.FUNCTION_FILE,
        reader="mpsim.formats.functions.pla:read_pla",
    ),
    Format(
        name="bench",
        suffixes=(".bench",),
        holds="function",
        limit=limits.FUNCTION_FILE,
        reader="mpsim.formats.functions.bench:read_bench",
    ),
    Format(
        name="BLIF",
        suffixes=(".blif",),
        holds="function",
        limit=limits.FUNCTION_FILE,
        reader="mpsim.formats.functions.blif:read_blif",
    ),
    Format(
        name="AIGER",
        suffixes=(".aig", ".aag"),
        holds="function",
        limit=limits.FUNCTION_FILE,
        reader="mpsim.formats.functions.aiger:read_aiger",
    ),
]

# Data and pictures. Reading one as source would give a confusing syntax error.
_OTHER_FILES = (".npy", ".npz", ".svg", ".png", ".pdf", ".vcd", ".html")
# Other programs' designs, with the way to get one into mpsim.
_AS_BLIF = "a synthesis tool such as Yosys can turn logic without registers into a `.blif` file"
_FOREIGN_FILES = {
    ".v": ("Verilog", _AS_BLIF),
    ".sv": ("SystemVerilog", _AS_BLIF),
    ".vhd": ("VHDL", _AS_BLIF),
    ".vhdl": ("VHDL", _AS_BLIF),
    ".nir": ("NIR", "it reads spiking networks in RISP's format"),
    ".bnet": ("BoolNet", "write each rule with `step` cells, in a `.mp` file"),
}


def _format_of(path: Path) -> Format | None:
    return next((format for format in FORMATS if path.suffix.lower() in format.suffixes), None)


def _is_text_table(path: Path) -> bool:
    """A `.txt` file may also be source, but source has braces or imports."""
    return path.suffix.lower() == ".txt" and not re.search(r'\{|\bimport\s*"', read_text(path))


def _recognised(path: Path) -> Format | None:
    """The format of a file, if its content tells that and not its suffix."""
    if path.suffix.lower() in _OTHER_FILES or not os.path.isfile(path):  # noqa: PTH113 (it never raises)
        return None
    for format in FORMATS:
        if format.pattern and format.suits(path) and re.match(format.pattern, read_text(path)):
            return format
    return TRUTH_TABLE if _is_text_table(path) else None


def format_to_read(path: Path) -> Format:
    """The format of a file. A file with an unknown suffix, or with none, is read as source."""
    if foreign := _FOREIGN_FILES.get(path.suffix.lower()):
        message = f"mpsim cannot read {foreign[0]} files (`{path.suffix}`)"
        raise MpsimError(message, Place(str(path)), foreign[1])
    format = _recognised(path) or _format_of(path)
    if not (format.is_readable if format else path.suffix.lower() not in _OTHER_FILES):
        raise MpsimError(
            f"a {path.suffix} file holds no circuit, machine or function", Place(str(path))
        )
    return format or SOURCE


def format_to_write(path: Path, kind: DesignKind | None = None, name: str | None = None) -> Format:
    """The format of a file. It must have a writer, for this kind of design if one is given.

    The suffix selects the format, unless the format's `name` is given.
    """
    if name is not None:
        writable = {row.name.lower(): row for row in FORMATS if row.can_write(kind)}
        if (named := writable.get(name.lower())) is None:
            raise unknown("format to write", name, writable)
        if not named.suits(path):
            hint = f"give it the suffix `{(*named.suffixes, *named.shares)[0]}`"
            raise MpsimError(f"a {named.name} file cannot be named `{path.name}`", hint=hint)
        return named
    format = _format_of(path)
    if format is None or not format.can_write(kind):
        raise unknown(f"{kind or 'circuit'} format", path.suffix, writable_suffixes(kind))
    return format


def readable_suffixes() -> list[str]:
    return [suffix for format in FORMATS if format.is_readable for suffix in format.suffixes]


def writable_suffixes(kind: DesignKind | None = None) -> list[str]:
    return [suffix for format in FORMATS if format.can_write(kind) for suffix in format.suffixes]
