"""The options that give a circuit its inputs and its initial values."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from mpsim.cli.options.common import assignments
from mpsim.cli.output.console import note

_option = partial(typer.Option, rich_help_panel="Inputs and initial values")

_Input = Annotated[
    list[str] | None,
    _option(
        "-i",
        "--input",
        metavar="NAME=VALUES",
        help="Give an input one value for each tick: bits (s=1101), whole numbers for an array "
        "(a=5,12), real numbers (x=0.5,-1) or random bits (s=random:0.3).",
    ),
]
_Inputs = Annotated[
    Path | None,
    _option(
        metavar="FILE.csv",
        help="Read the inputs from a table with a column for each input and a row for each tick.",
    ),
]
_Word = Annotated[
    str | None,
    _option(metavar="TEXT", help="Give one symbol (abba) or one bit pattern ('01 11') each tick."),
]
_Init = Annotated[
    list[str] | None,
    _option(
        metavar="NAME=VALUE",
        help="Set the value of a cell at tick 0. For an array, the value can be a pattern file.",
    ),
]
_Stuck = Annotated[
    list[str] | None,
    _option(metavar="NAME=VALUE", help="Keep a cell or an input at one value for the whole run."),
]
_Seed = Annotated[int, _option(metavar="N", min=0, help="The seed for all random choices.")]


@dataclass(frozen=True)
class Driving:
    input_: _Input = None
    inputs: _Inputs = None
    word: _Word = None
    init: _Init = None
    stuck: _Stuck = None
    seed: _Seed = 0

    @property
    def keywords(self) -> dict[str, Any]:
        return {
            "stimulus": assignments("-i", self.input_),
            "inputs": self.inputs,
            "word": self.word,
            "init": assignments("--init", self.init),
            "stuck": assignments("--stuck", self.stuck),
            "seed": self.seed,
            "note": note,
        }
