"""The options that say what to build from a file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from mpsim import api
from mpsim.circuit.circuit import Circuit
from mpsim.cli.console import note
from mpsim.cli.options import assignments
from mpsim.errors import MpsimError
from mpsim.machines.machine import Machine
from mpsim.machines.regex import regex_machine

_Top = Annotated[
    str | None, typer.Option(metavar="NAME", help="The definition to use. Default: the last.")
]
_Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Set a parameter of the top definition."),
]
_Include = Annotated[
    list[Path] | None,
    typer.Option(metavar="DIR", help="A further folder from which the circuit may read files."),
]
_Start = Annotated[str | None, typer.Option(metavar="STATE", help="A machine's start state.")]
_Labels = Annotated[
    str | None,
    typer.Option(metavar="string|symbol|list", help="How to read a JFLAP or DOT file's labels."),
]

_TEXTBOOK_SIGNS = " ελ∪∅·"  # noqa: RUF001


@dataclass(frozen=True)
class NetLoading:
    """For a file that cannot be a machine."""

    top: _Top = None
    set_: _Set = None
    include: _Include = None

    @property
    def params(self) -> dict[str, object]:
        return dict(assignments("--set", self.set_))

    @property
    def keywords(self) -> dict[str, Any]:
        return {"top": self.top, "include": self.include or ()}

    def design(self, file: Path | None, regex: str | None = None) -> Circuit | Machine:
        if (file is None) == (regex is None):
            raise MpsimError("give either a file or --regex")
        if file is None:
            note_textbook_signs(regex or "")
            return api.started(regex_machine(regex or ""), self.keywords.get("start"))
        found = api.read(file, self.params, **self.keywords)
        if isinstance(found, Machine) and not found.outputs:
            note(f"warning: {file}: this machine has no output")
        return found

    def circuit(self, file: Path | None, regex: str | None = None) -> Circuit:
        return api.as_circuit(self.design(file, regex))


@dataclass(frozen=True)
class Loading(NetLoading):
    start: _Start = None
    labels: _Labels = None

    @property
    def keywords(self) -> dict[str, Any]:
        return super().keywords | {"start": self.start, "labels": self.labels}


def note_textbook_signs(regex: str) -> None:
    if sign := next((sign for sign in _TEXTBOOK_SIGNS if sign in regex), None):
        note(f"warning: `{sign}` is a symbol like any other; write `a|b`, and `()` for no symbol")
