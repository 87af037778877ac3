"""The options that drive a circuit, and what they mean."""

import contextlib
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from mpsim.circuit import exact
from mpsim.circuit.cells import Kind
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.netlist import Netlist, lower
from mpsim.cli.console import note
from mpsim.cli.options import Seed, assignments
from mpsim.engines.simulator import Simulator, takes_a_number
from mpsim.engines.stimulus import bits_of
from mpsim.engines.words import symbol_inputs, word_stimulus
from mpsim.errors import MpsimError, located
from mpsim.formats.matrices import read_matrix
from mpsim.formats.patterns import read_patterns
from mpsim.formats.stimuli import parse_values, read_stimulus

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


_TWO_VALUED = [Kind.INPUT, Kind.STEP, Kind.SIGN, Kind.SPIN, Kind.BISTABLE]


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
        init, stuck = _states(netlist, "--init", self.init), _states(netlist, "--stuck", self.stuck)
        return Simulator(netlist, engine, self.seed, init, stuck), self._stimulus(netlist)

    def _stimulus(self, netlist: Netlist) -> dict[str, Any]:
        typed = assignments("-i", self.input_).items()
        stimulus: dict[str, Any] = {name: parse_values(netlist, name, text) for name, text in typed}
        others = [read_stimulus(self.inputs, netlist, note)] if self.inputs else []
        if self.word is not None:
            others.append(word_stimulus(netlist.directory, _words(netlist, self.word)))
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


def _states(netlist: Netlist, flag: str, given: list[str] | None) -> dict[str, object]:
    found = {}
    for name, text in assignments(flag, given).items():
        with located(None, flag):
            signals = netlist.directory.find(name)
            if flag == "--init":
                netlist.refuse_inputs(signals.ravel())
            found[name] = _state(netlist, signals, text.strip())
    return found


def _from_file(path: Path) -> exact.Array:
    """Any numbers from a matrix file, or else one pattern in any of a memory's formats."""
    if path.suffix.lower() in (".npy", ".csv", ".tsv"):
        with contextlib.suppress(MpsimError):  # it may have a label, which a matrix has not
            return exact.array(read_matrix(path))
    patterns = read_patterns(path)
    if len(patterns) > 1:
        raise MpsimError(f"`{path}` holds {len(patterns)} patterns, and one is needed")
    return patterns.values[0]


def _state(netlist: Netlist, signals: exact.Array, text: str) -> object:
    kinds = netlist.kind[signals]
    are_bits = kinds.size > 1 and bool((kinds <= Kind.STEP).all())
    if Path(text).suffix[1:2].isalpha():
        pattern = _from_file(Path(text))
        pattern = pattern.ravel() if kinds.ndim == 1 else pattern
    elif len(text) == kinds.size > 1 and not text.strip("01") and np.isin(kinds, _TWO_VALUED).all():
        pattern = np.array(list(map(int, text)))
    elif are_bits and re.fullmatch("0b[01]+", text):
        return bits_of(np.array(int(text, 2), object), kinds.size)
    else:
        numbers = [exact.parse(word) for word in text.strip("[]").split(",")]
        if are_bits and len(numbers) == 1 and isinstance(numbers[0], int) and numbers[0] > 1:
            hint = f"one value goes to every bit; as a number, write 0b{numbers[0]:b}"
            raise MpsimError(f"a bit is 0 or 1, not {text}", hint=hint)
        if takes_a_number(netlist, signals) and numbers == [1]:
            ones = "1" * kinds.size if kinds.size <= 64 else f"a run of {kinds.size:,} ones"
            hint = f"write 0b1 for the number one, or {ones} to set every bit"
            raise MpsimError(f"`{text}` is ambiguous for an input array of bits", hint=hint)
        if are_bits and numbers == [1]:
            note(f"1 sets all {kinds.size:,} bits; the number one is 0b1")
        return numbers if len(numbers) > 1 else numbers[0]
    # A pattern is two-valued, and either way of writing its blanks means the cell's low value.
    are_signs = np.isin(kinds, [Kind.SIGN, Kind.SPIN, Kind.BISTABLE]).all()
    if are_signs and np.isin(pattern, [0, 1]).all():
        return 2 * pattern - 1
    if (kinds == Kind.STEP).all() and np.isin(pattern, [-1, 1]).all():
        return (pattern + 1) // 2
    return pattern
