"""Reads a hand-in or a specification, and records which files and definitions it uses."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mpsim.circuit.circuit import Circuit
from mpsim.designs import Design
from mpsim.formats.reading import LoadOptions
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
    design: Design | Regex  # a regular expression is built when its alphabet is known
    file: Path | None = None
    params: Params = field(default_factory=dict)
    start: str | None = None  # if the caller's start state was used
    imports: list[str] = field(default_factory=list)
    origins: list[Origin] = field(default_factory=list)  # of the top definition, then its parts
    machine_parts: int = 0

    @property
    def kind(self) -> str:
        return {Circuit: "circuit", Machine: "fsm", Regex: "regex"}[type(self.design)]


def read_entry(
    source: PathLike | Regex, shared: Params, own: Params, options: LoadOptions
) -> Entry:
    """The `shared` parameters and the start state are used only if the definition has them."""
    program, top, start = Program(source, options), options.get("top"), options.get("start")
    path = None if isinstance(source, Regex) else Path(source)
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
    return Entry(design, path, params, start, imports, origins, len(elaboration.machines))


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
