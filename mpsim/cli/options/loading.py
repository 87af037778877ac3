"""The options that say what to build from a file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from mpsim.circuit.circuit import Circuit
from mpsim.cli.options.common import assignments, symbols_of
from mpsim.cli.output.console import note
from mpsim.designs import as_circuit
from mpsim.loading import load_design
from mpsim.machines.machine import Machine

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
_Notation = Annotated[
    str | None,
    typer.Option(metavar="python|textbook", help="How to read a regular expression."),
]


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

    def circuit(self, file: Path) -> Circuit:
        return as_circuit(self._read(file))

    def _read(self, file: Path | None, **more: Any) -> Circuit | Machine:
        found = load_design(file, self.params, **self.keywords, **more)
        if isinstance(found, Machine) and not found.outputs:
            note(f"warning: {file}: this machine has no output")
        return found


@dataclass(frozen=True)
class Loading(NetLoading):
    start: _Start = None
    labels: _Labels = None
    notation: _Notation = None

    @property
    def keywords(self) -> dict[str, Any]:
        own = {"start": self.start, "labels": self.labels, "notation": self.notation}
        return super().keywords | own

    def design(
        self, file: Path | None, regex: str | None = None, alphabet: str | None = None
    ) -> Circuit | Machine:
        return self._read(file, regex=regex, alphabet=symbols_of(alphabet) or None)
