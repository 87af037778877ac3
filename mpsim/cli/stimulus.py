"""The options that drive a circuit, and what they mean."""

import contextlib
import shlex
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from mpsim.circuit import exact
from mpsim.circuit.cells import Kind
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.netlist import Netlist, lower
from mpsim.cli.console import note
from mpsim.cli.options import assignments
from mpsim.engines.simulator import Simulator
from mpsim.engines.words import symbol_inputs, word_stimulus
from mpsim.errors import MpsimError, located
from mpsim.formats.matrices import read_matrix
from mpsim.formats.patterns import read_patterns
from mpsim.formats.stimuli import parse_values, read_stimulus

Input = Annotated[
    list[str] | None,
    typer.Option(
        "-i",
        "--input",
        metavar="NAME=VALUES",
        help="Drive an input: s=1101, x=0.5,-1, a=5,12, a=0b101 or s=random:0.3.",
    ),
]
Inputs = Annotated[
    Path | None,
    typer.Option(metavar="FILE.csv", help="A header of input names, then a row a tick."),
]
Word = Annotated[
    str | None, typer.Option(metavar="TEXT", help="A symbol, or else a bit pattern, a tick.")
]
Init = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME=VALUE", help="A cell's value at tick 0; an array also takes a file."
    ),
]
Stuck = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUE", help="Hold a cell at a value throughout.")
]


_TWO_VALUED = [Kind.INPUT, Kind.STEP, Kind.SIGN, Kind.SPIN, Kind.BISTABLE]


def simulator(
    circuit: Circuit, engine: str, seed: int, init: list[str] | None, stuck: list[str] | None
) -> Simulator:
    netlist = lower(circuit)
    settings = _states(netlist, "--init", init), _states(netlist, "--stuck", stuck)
    return Simulator(netlist, engine, seed, *settings)


def read(
    netlist: Netlist, typed: list[str] | None, table: Path | None, word: str | None
) -> dict[str, Any]:
    sources: list[dict[str, Any]] = [
        {
            name: parse_values(netlist, name, text)
            for name, text in assignments("-i", typed).items()
        },
        read_stimulus(table, netlist, note) if table else {},
        {} if word is None else word_stimulus(netlist.directory, _words(netlist, word)),
    ]
    stimulus: dict[str, Any] = {}
    for source in sources:
        for name in sorted(source.keys() & stimulus.keys()):
            raise MpsimError(f"the input `{name}` is driven twice")
        stimulus |= source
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


def watched(netlist: Netlist, given: list[str] | None) -> list[str]:
    names: list[str] = []
    for text in given or ():
        whole = netlist.directory.get(text) is not None
        names += [text] if whole else filter(None, map(str.strip, text.split(",")))
    return names


def _states(netlist: Netlist, flag: str, given: list[str] | None) -> dict[str, object]:
    found = {}
    for name, text in assignments(flag, given).items():
        with located(None, flag):
            found[name] = _state(netlist.kind[netlist.directory.find(name)], text.strip())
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


def _state(kinds: exact.Array, text: str) -> object:
    if Path(text).suffix[1:2].isalpha():
        pattern = _from_file(Path(text))
        pattern = pattern.ravel() if kinds.ndim == 1 else pattern
    elif len(text) == kinds.size > 1 and not text.strip("01") and np.isin(kinds, _TWO_VALUED).all():
        pattern = np.array(list(map(int, text)))
    else:
        numbers = [exact.parse(word) for word in text.strip("[]").split(",")]
        return numbers if len(numbers) > 1 else numbers[0]
    # A pattern is two-valued, and either way of writing its blanks means the cell's low value.
    if (
        np.isin(kinds, [Kind.SIGN, Kind.SPIN, Kind.BISTABLE]).all()
        and np.isin(pattern, [0, 1]).all()
    ):
        return 2 * pattern - 1
    if (kinds == Kind.STEP).all() and np.isin(pattern, [-1, 1]).all():
        return (pattern + 1) // 2
    return pattern
