"""Reads a hand-in or a specification, and records which files and definitions it uses."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mpsim.circuit.circuit import Circuit
from mpsim.designs import Design
from mpsim.errors import Place, located
from mpsim.formats.catalogue import TRUTH_TABLE, format_to_read
from mpsim.formats.functions.truth_table import TruthTable
from mpsim.formats.reading import InputFile, LoadOptions
from mpsim.language.elaboration.elaborate import Elaboration
from mpsim.language.expressions.values import File
from mpsim.language.program import Params, Program
from mpsim.machines.machine import Machine
from mpsim.machines.regex import Regex
from mpsim.support.files import LIBRARY, PathLike, bundled, identity, is_within


class Origin(NamedTuple):
    """Identifies a definition, even if its file is reached by different paths."""

    file: Hashable
    name: str


@dataclass(frozen=True)
class Entry:
    # A regular expression is built when its alphabet is known, and a table when its outputs are.
    design: Design | Regex | TruthTable
    file: Path | None = None
    params: Params = field(default_factory=dict)
    start: str | None = None  # if the caller's start state was used
    imports: list[str] = field(default_factory=list)
    origins: list[Origin] = field(default_factory=list)  # of the top definition, then its parts
    machine_parts: int = 0
    logic_parts: int = 0

    @property
    def kind(self) -> str:
        return {Circuit: "circuit", Machine: "fsm", Regex: "regex"}.get(type(self.design), "logic")

    @property
    def reads_a_table(self) -> bool:
        tables = (Path(name).suffix.lower() in TRUTH_TABLE.suffixes for name in self.imports)
        return isinstance(self.design, TruthTable) or any(tables)


def read_entry(
    source: PathLike | Regex, shared: Params, own: Params, options: LoadOptions
) -> Entry:
    """The `shared` parameters and the start state are used only if the definition has them."""
    path = None if isinstance(source, Regex) else Path(source)
    if path and format_to_read(path) is TRUTH_TABLE and not own:
        with located(Place(str(path))):
            table = TruthTable(InputFile(path, TRUTH_TABLE.limit, options))
        return Entry(table, path, origins=[Origin(identity(path), table.file.name)])
    program, top, start = Program(source, options), options.get("top"), options.get("start")
    if (expression := program.regex) and not own:
        origins = [Origin(identity(path), expression.name)] if path else []
        return Entry(expression, path, origins=origins)
    known = program.blueprint(top).parameters
    params = {name: value for name, value in shared.items() if name in known} | dict(own)
    elaboration, blueprint = Elaboration(program), program.blueprint(top, params)
    design = elaboration.design(blueprint)
    if isinstance(design, Machine) and start and (start in design.states or not design.starts):
        design = design.starting_at(start)
    else:
        start = None
    used = [blueprint, *elaboration.blueprints]
    origins = [Origin(identity(each.file.path), each.definition.name) for each in used]
    imports = list(dict.fromkeys(_imports(program.file, program.file.path.parent, set())))
    parts = len(elaboration.machines), len(elaboration.functions)
    return Entry(design, path, params, start, imports, origins, *parts)


def _imports(file: File, folder: Path, seen: set[File]) -> Iterator[str]:
    """What a file imports, and what those files import in turn, except inside the library."""
    for other in [*(other for other, _ in file.imported), *file.aliases.values()]:
        if is_within(other.path, bundled("circuits") / LIBRARY):
            yield LIBRARY + other.path.name
        elif other not in seen:
            seen.add(other)
            is_below = other.path.is_relative_to(folder)
            yield (other.path.relative_to(folder) if is_below else other.path).as_posix()
            yield from _imports(other, folder, seen)
