"""The options that say what to build from a file."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from mpsim.circuit.circuit import Circuit
from mpsim.cli.options.common import assignments, symbols_of
from mpsim.cli.output.console import note
from mpsim.designs import Design, as_circuit
from mpsim.loading import load_design
from mpsim.machines.machine import Machine

_option = partial(typer.Option, rich_help_panel="Reading the file")

_Top = Annotated[
    str | None, _option(metavar="NAME", help="Use this definition instead of the file's last one.")
]
_Set = Annotated[
    list[str] | None,
    _option("--set", metavar="NAME=VALUE", help="Set a parameter of that definition."),
]
Include = Annotated[
    list[Path] | None,
    _option(metavar="DIR", help="Also let the circuit read files from this folder."),
]
_Start = Annotated[str | None, _option(metavar="STATE", help="Start a machine in this state.")]
_Labels = Annotated[
    str | None,
    _option(
        metavar="string|symbol|list",
        help="Read a label of a JFLAP or DOT file as a string of symbols, as one symbol, or as a "
        "list of alternatives.",
    ),
]
_Notation = Annotated[
    str | None,
    _option(
        metavar="python|textbook",
        help="The notation of a regular expression. In textbook notation, + means `or`.",
    ),
]
_Target = Annotated[
    list[str] | None,
    _option(metavar="NAME,...", help="The output columns of a truth table, if not only the last."),
]
_Partial = Annotated[
    bool, _option("--partial", help="Allow any output for the rows that a truth table lacks.")
]


@dataclass(frozen=True)
class NetLoading:
    """For a file that cannot be a machine."""

    top: _Top = None
    set_: _Set = None
    include: Include = None

    @property
    def params(self) -> dict[str, object]:
        return dict(assignments("--set", self.set_))

    @property
    def keywords(self) -> dict[str, Any]:
        return {"top": self.top, "include": self.include or ()}

    def circuit(self, file: Path) -> Circuit:
        return as_circuit(self._read(file))

    def _read(self, file: Path | None, **more: Any) -> Design:
        found = load_design(file, self.params, **self.keywords, **more)
        if isinstance(found, Machine) and not found.outputs:
            note(f"warning: {file}: this machine has no output")
        return found


@dataclass(frozen=True)
class MarkLoading(NetLoading):
    """For `verify`, whose own `--partial` has a wider meaning."""

    start: _Start = None
    labels: _Labels = None
    notation: _Notation = None
    target: _Target = None

    @property
    def keywords(self) -> dict[str, Any]:
        own = {"start": self.start, "labels": self.labels, "notation": self.notation}
        targets = [name.strip() for text in self.target or () for name in text.split(",")]
        return super().keywords | own | {"targets": targets or None}


@dataclass(frozen=True)
class Loading(MarkLoading):
    partial: _Partial = False

    @property
    def keywords(self) -> dict[str, Any]:
        return super().keywords | {"partial": self.partial}

    def design(
        self, file: Path | None, regex: str | None = None, alphabet: str | None = None
    ) -> Design:
        return self._read(file, regex=regex, alphabet=symbols_of(alphabet) or None)
