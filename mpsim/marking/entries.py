"""A hand-in or a specification as it was read from its file, with where its parts came from."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from mpsim.circuit.circuit import Circuit
from mpsim.formats.machines.machine_files import is_regex_file, read_regex
from mpsim.language.elaboration.elaborate import Elaboration
from mpsim.language.expressions.values import Blueprint, File
from mpsim.loading import Program, is_json, read, started
from mpsim.machines.machine import Machine
from mpsim.machines.regex import Regex
from mpsim.support.files import LIBRARY, bundled, identity, is_within


class Origin(NamedTuple):
    """Tells one definition from all others, by whatever path its file was reached."""

    file: Hashable
    name: str


@dataclass(frozen=True)
class Entry:
    design: Circuit | Machine | Regex  # an expression still waits for its alphabet and notation
    file: Path | None = None
    params: Mapping[str, object] = field(default_factory=dict)
    start: str | None = None  # if the caller's start state was used
    imports: list[str] = field(default_factory=list)
    origins: list[Origin] = field(default_factory=list)  # of the top definition, then its parts
    machine_parts: int = 0

    @property
    def kind(self) -> str:
        return {Circuit: "circuit", Machine: "fsm", Regex: "regex"}[type(self.design)]


def read_entry(
    path: Path,
    shared: Mapping[str, object],
    own: Mapping[str, object],
    top: str | None,
    start: str | None,
    options: Mapping[str, Any],
) -> Entry:
    """`shared` parameters and `start` are used only if the definition has them."""
    if is_regex_file(path) and not own:
        expression = read_regex(path)
        return Entry(expression, path, origins=[Origin(identity(path), expression.name)])
    if is_json(path):
        return Entry(read(path, own, top=top, **options), path)
    program = Program.read(path, **options)
    known = program.blueprint(top, None).parameters
    params = {name: value for name, value in shared.items() if name in known} | dict(own)
    elaboration, blueprint = Elaboration(program.sources), program.blueprint(top, params)
    design = elaboration.build(blueprint)
    if not isinstance(design, Machine) or (design.starts and start not in design.states):
        start = None
    used: list[Blueprint] = [blueprint, *elaboration.blueprints]
    origins = [Origin(identity(each.file.path), each.definition.name) for each in used]
    imports = list(dict.fromkeys(_imports(program.file, path.parent, set())))
    design = started(design, start)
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
