"""The verify command."""

import json
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import mpsim
from mpsim.cli.options import common as options
from mpsim.cli.options.loading import MarkLoading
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

_spec = partial(typer.Option, rich_help_panel="The specification")
_timing = partial(typer.Option, rich_help_panel="Timing")
_scope = partial(typer.Option, rich_help_panel="What is compared")

_Paths = Annotated[
    list[Path],
    typer.Argument(
        metavar="CIRCUIT... SPEC",
        help="The files or folders to verify, and last the specification: a circuit, a machine "
        "or a function that is known to be right.",
    ),
]
_Require = Annotated[
    str | None,
    typer.Option(metavar="RULE", help="Also require a rule to hold, such as 'cells <= 5'."),
]
_Timeout = Annotated[float, typer.Option(metavar="S", help="Give up on a circuit after S seconds.")]
_Method = Annotated[
    str, typer.Option(metavar="NAME", help=f"The proof method: {', '.join(METHODS)}.")
]
_Regex = Annotated[
    str | None, _spec(metavar="TEXT", help="Use a regular expression instead of the file SPEC.")
]
_Never = Annotated[
    str | None, _spec(metavar="SIGNAL", help="Instead of SPEC: prove that SIGNAL never fires.")
]
_SpecTop = Annotated[str | None, _spec(metavar="NAME", help="The definition to use in SPEC.")]
_SpecSet = Annotated[
    list[str] | None, _spec(metavar="NAME=VALUE", help="Set a parameter of SPEC only.")
]
_Map = Annotated[
    list[str] | None,
    _spec("--map", metavar="out=r,in=s", help="Match ports of CIRCUIT (left) and SPEC (right)."),
]
_Lag = Annotated[
    int | None,
    _timing(metavar="N", help="CIRCUIT answers N ticks after SPEC. By default, the lag is found."),
]
_MaxLag = Annotated[
    int | None, _timing(metavar="N", help="Try lags up to N. The default is the latency plus 16.")
]
_From = Annotated[
    str | None,
    _timing("--from", metavar="T|latency", help="Ignore the outputs of CIRCUIT before this tick."),
]
_Settled = Annotated[
    bool, _timing("--settled", help="Hold each input, and compare the outputs once they settle.")
]
_Partial = Annotated[
    bool, _scope("--partial", help="Compare nothing where SPEC lacks a transition or a row.")
]
_Hold = Annotated[bool, _scope("--hold", help="Allow ticks without a symbol inside a word.")]
_Alphabet = Annotated[
    str | None, _scope(metavar="abc|a,b,c", help="The symbols that words can contain.")
]
_EveryInput = Annotated[
    bool, _scope("--every-input", help="Compare two acceptors on every input, not only on words.")
]
_Input = Annotated[
    list[str] | None,
    _scope("-i", "--input", metavar="NAME=VALUES", help="Give an input these values, and then 0."),
]
_Stuck = Annotated[
    list[str] | None, _scope(metavar="NAME=VALUE", help="Keep an input or a cell at one value.")
]


@dataclass(frozen=True)
class Proving:
    require: _Require = None
    timeout: _Timeout = 60
    method: _Method = "auto"
    regex: _Regex = None
    never: _Never = None
    spec_top: _SpecTop = None
    spec_set: _SpecSet = None
    map_: _Map = None
    lag: _Lag = None
    max_lag: _MaxLag = None
    from_: _From = None
    settled: _Settled = False
    partial: _Partial = False
    hold: _Hold = False
    alphabet: _Alphabet = None
    every_input: _EveryInput = False
    input_: _Input = None
    stuck: _Stuck = None

    @property
    def keywords(self) -> dict[str, Any]:
        start = self.from_
        if start not in (None, "latency") and not (start or "").isdecimal():
            raise MpsimError(f"--from takes a tick or `latency`, not `{start}`")
        same = "regex lag max_lag settled partial hold timeout method spec_top every_input require"
        return {key: getattr(self, key) for key in same.split()} | {
            "never": self.never,
            "from_tick": int(start) if start and start.isdecimal() else start,
            "alphabet": options.symbols_of(self.alphabet) or None,
            "mapping": options.assignments("--map", self.map_),
            "stimulus": options.assignments("-i", self.input_),
            "stuck": options.assignments("--stuck", self.stuck),
            "spec_params": options.assignments("--set", self.spec_set),
        }


def verify(
    paths: _Paths,
    format: Annotated[Literal["text", "csv", "json"], options.FORMAT] = "text",
    *,
    proving: Proving,
    loading: MarkLoading,
) -> None:
    """Prove that a circuit matches a specification, or find an input on which it fails.

    To mark a class, give a folder. Each file in it gets a verdict.

    mpsim verify demo/basics/scaler.mp demo/machines/half.mp
    mpsim verify demo/machines/ends_in_abb.mp --regex '[ab]*abb'
    mpsim verify demo/basics/scaler.mp --never r --stuck s=0
    """
    has_spec = proving.regex is None and proving.never is None
    given, spec = (paths[:-1], paths[-1]) if has_spec else (paths, None)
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
