"""The options that drive a circuit, and what they mean."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from mpsim.circuit.circuit import Circuit
from mpsim.circuit.netlist import Netlist, lower
from mpsim.cli.options.common import Seed, assignments
from mpsim.cli.output.console import note
from mpsim.errors import MpsimError
from mpsim.formats.traces.states import parse_states
from mpsim.formats.traces.stimuli import parse_stimulus, read_stimulus
from mpsim.signals.words import symbol_inputs, word_stimulus
from mpsim.simulation.simulator import Simulator
from mpsim.support.unicode import composed

_Input = Annotated[
    list[str] | None,
    typer.Option(
        "-i",
        "--input",
        metavar="NAME=VALUES",
        help="Drive an input: s=1101, x=0.5,-1, a=5,12, a=0b101 or s=random:0.3.",
    ),
]
_Inputs = Annotated[
    Path | None,
    typer.Option(metavar="FILE.csv", help="A header of input names, then a row a tick."),
]
_Word = Annotated[
    str | None, typer.Option(metavar="TEXT", help="A symbol, or else a bit pattern, a tick.")
]
_Init = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME=VALUE", help="A cell's value at tick 0; an array also takes a file."
    ),
]
_Stuck = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUE", help="Hold a cell at a value throughout.")
]


@dataclass(frozen=True)
class Driving:
    input_: _Input = None
    inputs: _Inputs = None
    word: _Word = None
    init: _Init = None
    stuck: _Stuck = None
    seed: Seed = 0

    def applied_to(
        self, circuit: Circuit, engine: str = "auto"
    ) -> tuple[Simulator, dict[str, Any]]:
        """A simulator that stands before tick 0, and its stimulus."""
        netlist = lower(circuit)
        titles = circuit.meta.get("titles")
        init = parse_states(netlist, "init", assignments("--init", self.init), titles)
        stuck = parse_states(netlist, "stuck", assignments("--stuck", self.stuck), titles)
        return Simulator(netlist, engine, self.seed, init, stuck), self._stimulus(netlist)

    def _stimulus(self, netlist: Netlist) -> dict[str, Any]:
        stimulus: dict[str, Any] = parse_stimulus(netlist, assignments("-i", self.input_))
        others = [read_stimulus(self.inputs, netlist, note)] if self.inputs else []
        if self.word is not None:
            others.append(word_stimulus(netlist.directory, _words(netlist, composed(self.word))))
        for other in others:
            if twice := other.keys() & stimulus.keys():
                raise MpsimError(f"the input `{min(twice)}` is driven twice")
            stimulus |= other
        return stimulus


def _words(netlist: Netlist, text: str) -> list[str]:
    """Blanks part symbols, and so do commas. A symbol that holds either goes in quotes."""
    symbols = symbol_inputs(netlist.directory)
    words = text.split()
    if '"' in text and not any('"' in symbol for symbol in symbols):
        try:
            words = shlex.split(text)
        except ValueError:
            raise MpsimError("--word has a quote that is never closed") from None
    if text in symbols:
        return [text]
    if any("," in symbol for symbol in symbols):
        return words
    return [part for word in words for part in word.split(",") if part]
