"""The options that several commands share."""

import re
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from mpsim.circuit import exact
from mpsim.engines.catalogue import ENGINES
from mpsim.errors import MpsimError, located
from mpsim.formats.catalogue import readable_suffixes
from mpsim.support.unicode import composed
from mpsim.views import picture_format

_FILE = typer.Argument(
    metavar="FILE", help=f"A circuit, a machine or a function: {', '.join(readable_suffixes())}."
)
FORMAT = typer.Option(help="How to print the result.")
_machine_option = partial(typer.Option, rich_help_panel="Machines and regular expressions")

File = Annotated[Path, _FILE]
FileOrRegex = Annotated[Path | None, _FILE]
Net = Annotated[Path, typer.Argument(metavar="NET", help="A circuit that `mpsim train` wrote.")]
Regex = Annotated[
    str | None, _machine_option(metavar="TEXT", help="Use a regular expression instead of a file.")
]
Alphabet = Annotated[
    str | None,
    _machine_option(
        metavar="abc|a,b,c", help="All the symbols of the regular expression's alphabet."
    ),
]
Minimize = Annotated[
    bool,
    _machine_option(
        "--minimize", help="First make the machine deterministic, with as few states as possible."
    ),
]
Hold = Annotated[
    bool,
    _machine_option("--hold", help="Add cells that keep the state during a tick without a symbol."),
]
Source = Annotated[
    Path | None,
    typer.Option(
        "-o", "--output", metavar="OUT.mp", help="Write to this file instead of printing."
    ),
]
Seed = Annotated[int, typer.Option(metavar="N", min=0, help="The seed for all random choices.")]
Engine = Annotated[
    str, typer.Option(metavar="NAME", help=f"The simulation engine: {', '.join(ENGINES)}.")
]
Temperature = Annotated[
    float | None,
    typer.Option(
        metavar="T", help="Make the cells of the Hopfield net noisy, at this temperature."
    ),
]
Plot = Annotated[
    Path | None, typer.Option(metavar="OUT.png", help="Also draw a figure, as .png, .svg or .pdf.")
]
First = Annotated[int | None, typer.Option(metavar="N", help="Read only the first N patterns.")]
Threshold = Annotated[
    float | None,
    typer.Option(
        metavar="T",
        help="Treat numbers above T as +1. In an image, treat grey levels up to T as +1.",
    ),
]


def plot_format(path: Path | None) -> str:
    """Checks the extension of a picture. Call it before the work, which may take long."""
    return "" if path is None else picture_format(path)


def symbols_of(alphabet: str | None) -> list[str]:
    """Reads `abc`, and also `a,b,c` or `{a, b, c}`. Longer symbols need the commas."""
    if alphabet is None:
        return []
    text = composed(alphabet.strip())
    if text.startswith("{") and text.endswith("}") and len(text) > 2:
        text = text[1:-1]
    symbols = (
        [part.strip() for part in text.split(",")] if "," in text else [*"".join(text.split())]
    )
    if not symbols or not all(symbol and symbol.isprintable() for symbol in symbols):
        raise MpsimError(f"--alphabet takes symbols, as in `abc` or `a,b,c`, not `{alphabet}`")
    return list(dict.fromkeys(symbols))


def numbers(flag: str, text: str) -> list[exact.Number]:
    with located(None, flag):
        return [exact.parse(word) for word in text.split(",")]


def whole_numbers(flag: str, text: str) -> list[int]:
    return [exact.whole(number, f"each entry of {flag}") for number in numbers(flag, text)]


def assignments(flag: str, given: list[str] | None) -> dict[str, str]:
    """Reads `a=1`, and also `a=1,b=2`."""
    found: dict[str, str] = {}
    for text in given or ():
        for item in _split(text):
            name, equals, value = item.partition("=") if flag == "--set" else item.rpartition("=")
            name = composed(name)
            if not equals or not name.strip():
                raise MpsimError(f"{flag} takes NAME=VALUE, not `{item}`")
            if name.strip() in found:
                raise MpsimError(f"{flag} gives `{name.strip()}` twice")
            found[name.strip()] = composed(value) if flag == "--map" else value  # it may be a path
    return found


def _split(text: str) -> list[str]:
    items, begin = [], 0
    for comma in re.finditer(r",(?=\s*[^\W\d][^,=]*=(?!=))", text):
        item = text[begin : comma.start()]
        if "=" in item and item.count("(") == item.count(")"):
            items.append(item)
            begin = comma.end()
    return [*items, text[begin:]]
