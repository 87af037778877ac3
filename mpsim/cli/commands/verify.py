"""The verify command."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import mpsim
from mpsim.cli.options import common as options
from mpsim.cli.options.loading import Loading
from mpsim.cli.output import verdicts
from mpsim.cli.output.console import BAD_INPUT, FAILED, UNDECIDED, emit, note, report, say
from mpsim.errors import MpsimError, counted
from mpsim.formats.traces.text import csv_fields
from mpsim.proofs.methods.portfolio import METHODS
from mpsim.support.files import is_folder

_CODES = {
    "proved": 0,
    "refuted": FAILED,
    "failed": FAILED,
    "error": BAD_INPUT,
    "undecided": UNDECIDED,
}

_Paths = Annotated[
    list[Path],
    typer.Argument(metavar="CIRCUIT... SPEC", help="Files or folders, then the specification."),
]
_From = Annotated[
    str | None, typer.Option("--from", metavar="T|latency", help="Ignore CIRCUIT's earlier ticks.")
]
_Map = Annotated[
    list[str] | None,
    typer.Option("--map", metavar="out=r,in=s", help="CIRCUIT's port = SPEC's port."),
]
_SpecSet = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUE", help="Set a parameter of SPEC alone.")
]
_Input = Annotated[
    list[str] | None,
    typer.Option("-i", "--input", metavar="NAME=VALUES", help="Fix a spare input: start=1."),
]
_Stuck = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=VALUE", help="Hold a spare input or a cell at one value."),
]
_Require = Annotated[
    str | None, typer.Option(metavar="RULE", help="A rule to keep, such as 'cells <= 5'.")
]
_EveryInput = Annotated[
    bool, typer.Option("--every-input", help="Compare two acceptors on every input, not on words.")
]


@dataclass(frozen=True)
class Proving:
    regex: Annotated[str | None, typer.Option(metavar="TEXT", help="In place of SPEC.")] = None
    lag: Annotated[int | None, typer.Option(metavar="N", help="Default: one that proves.")] = None
    max_lag: Annotated[int | None, typer.Option(metavar="N", help="Default: latency + 16.")] = None
    from_: _From = None
    partial: Annotated[bool, typer.Option("--partial", help="Compare nothing after a gap.")] = False
    hold: Annotated[bool, typer.Option("--hold", help="Allow ticks without a symbol.")] = False
    map_: _Map = None
    timeout: Annotated[float, typer.Option(metavar="S", help="Seconds for each proof.")] = 60
    method: Annotated[str, typer.Option(metavar="NAME", help=", ".join(METHODS) + ".")] = "auto"
    spec_top: Annotated[str | None, typer.Option(metavar="NAME", help="SPEC's definition.")] = None
    spec_set: _SpecSet = None
    alphabet: options.Alphabet = None
    every_input: _EveryInput = False
    input_: _Input = None
    stuck: _Stuck = None
    require: _Require = None

    @property
    def keywords(self) -> dict[str, Any]:
        start = self.from_
        if start not in (None, "latency") and not (start or "").isdecimal():
            raise MpsimError(f"--from takes a tick or `latency`, not `{start}`")
        same = "regex lag max_lag partial hold timeout method spec_top every_input require"
        return {key: getattr(self, key) for key in same.split()} | {
            "from_tick": int(start) if start and start.isdecimal() else start,
            "alphabet": options.symbols_of(self.alphabet) or None,
            "mapping": options.assignments("--map", self.map_),
            "stimulus": options.assignments("-i", self.input_),
            "stuck": options.assignments("--stuck", self.stuck),
            "spec_params": options.assignments("--set", self.spec_set),
        }


def verify(
    paths: _Paths,
    format: Literal["text", "csv", "json"] = "text",
    *,
    proving: Proving,
    loading: Loading,
) -> None:
    """Prove that circuits behave as a specification on every input, or refute it."""
    given, spec = (paths, None) if proving.regex is not None else (paths[:-1], paths[-1])
    are_several = len(set(given)) > 1 or any(map(is_folder, given))
    results = Counter[str]()

    def show(mark: mpsim.Mark) -> None:
        if mark.error:
            report(mark.error)
        if format == "csv":
            emit([csv_fields([*([] if results else [verdicts.COLUMNS]), verdicts.row(mark)])])
        elif format == "json" and (are_several or not mark.error):
            named = {"file": str(mark.file)} if are_several else {}
            emit([json.dumps(named | mark.as_json()), "\n"])
        elif are_several or not mark.error:
            say(*verdicts.lines(mark))
        results[mark.result] += 1

    keywords = proving.keywords | loading.keywords
    mpsim.mark(given, spec, params=loading.params, report=show, note=note, **keywords)
    if are_several:
        counts = ", ".join(f"{results[result]} {result}" for result in _CODES if results[result])
        note(f"{counted(results.total(), 'file')}: {counts}")
    raise typer.Exit(max(_CODES[result] for result in results))
