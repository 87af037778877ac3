"""What the server asks of its worker, and what the worker finds out about a file."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from mpsim.errors import Place, Spelling


class Job(NamedTuple):
    """A request to check one open file."""

    path: Path
    texts: dict[Path, str]  # of all open files, which may differ from those on the disk
    include: list[Path]
    spelling: Spelling


class Problem(NamedTuple):
    """An error, a warning or a failed test. Its `place` is always in the file that was checked."""

    severity: Literal["error", "warning", "note"]
    message: str
    place: Place
    related: tuple[tuple[Place, str], ...] = ()


@dataclass(eq=False)
class Symbol:
    """A name that a file declares.

    Attributes:
        name: the name, without quotes.
        kind: the keyword that declares it, or "parameter" or "symbol".
        place: where the name is written.
        inside: the number of the scope in which the name after a dot is found.
        facts: what is known about it beyond its source, as lines of plain text.
        is_port: whether it is an input or an output.
    """

    name: str
    kind: str
    place: Place
    inside: int | None = None
    facts: list[str] = field(default_factory=list)
    is_port: bool = False


# A name can be declared several times: as a cell and an output, or on both sides of an `if`.
Names = dict[str, list[Symbol]]


@dataclass
class Outline:
    """All the names that a file can use.

    Attributes:
        scopes: the names in each file and in each definition. The first is the file itself. A
            symbol gives a scope by its number, so that a long chain of parts is not deeply nested.
        imports: the file that each `import` names.
        paths: each file that was read, by the name that its places have.
        has_facts: whether the symbols have their facts yet.
    """

    scopes: list[Names] = field(default_factory=lambda: [{}])
    imports: dict[str, Place] = field(default_factory=dict)
    paths: dict[str, Path] = field(default_factory=dict)
    has_facts: bool = False


# A later outline replaces an earlier one. Each list of problems adds to the earlier ones.
Result = Outline | list[Problem]
