"""The commands that make pictures of a circuit: draw and view."""

from pathlib import Path
from typing import Annotated

import typer

import mpsim
from mpsim.cli.options import common as options
from mpsim.cli.options.driving import Driving
from mpsim.cli.options.loading import Loading
from mpsim.cli.options.spelling import flag_words
from mpsim.designs import as_circuit, as_machine
from mpsim.errors import MpsimError

Depth = Annotated[
    int | None,
    typer.Option(
        metavar="N", help="Show the inside of parts N levels deep. By default, as deep as fits."
    ),
]


def draw(
    output: Annotated[
        Path,
        typer.Option(
            "-o", "--output", metavar="OUT", help="The picture: .svg, .png, .pdf or .dot."
        ),
    ],
    file: options.FileOrRegex = None,
    net: Annotated[
        bool, typer.Option("--net", help="Draw a machine's net instead of its states.")
    ] = False,
    depth: Depth = None,
    tick: Annotated[
        int | None, typer.Option(metavar="T", help="Colour the cells that fire at tick T.")
    ] = None,
    *,
    driving: Driving,
    loading: Loading,
    regex: options.Regex = None,
    alphabet: options.Alphabet = None,
    minimize: options.Minimize = False,
) -> None:
    """Draw the diagram of a circuit, or the state diagram of a machine.

    mpsim draw demo/machines/ends_in_abb.mp -o states.svg
    mpsim draw demo/basics/scaler.mp -i s=11 --tick 2 -o scaler.svg
    """
    if tick is None and driving != Driving(seed=driving.seed):
        raise MpsimError("a stimulus needs --tick, which says what moment to draw")
    design = loading.design(file, regex, alphabet)
    design = mpsim.minimize(as_machine(design)) if minimize else design
    design = as_circuit(design) if net else design
    mpsim.draw(design, output, depth=depth, tick=tick, **driving.keywords)


def view(
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="OUT.html", help="The web page to write.")
    ],
    file: options.FileOrRegex = None,
    depth: Depth = None,
    *,
    driving: Driving,
    loading: Loading,
    regex: options.Regex = None,
    alphabet: options.Alphabet = None,
) -> None:
    """Write a web page on which you can run a circuit step by step.

    mpsim view demo/basics/scaler.mp -i s=1101 -o scaler.html
    """
    design = loading.design(file, regex, alphabet)
    source = _source(file, loading, regex=regex, alphabet=alphabet)
    mpsim.view(design, output, depth=depth, source=source, **driving.keywords)


def _source(file: Path | None, loading: Loading, **more: str | None) -> list[str]:
    """The arguments with which `run` reads the same circuit."""
    words = [_shareable(file)] if file else []
    given = loading.keywords | more | {"include": list(map(_shareable, loading.include or ()))}
    for name, value in given.items():
        if value not in (None, False, []):
            words += flag_words(name, value)
    return words + [word for text in loading.set_ or () for word in ("--set", text)]


def _shareable(path: Path) -> str:
    """A page may be sent to others, so it does not name the folders above the current one."""
    if path.is_relative_to(Path.cwd()):
        return path.relative_to(Path.cwd()).as_posix()
    return path.name if path.is_absolute() else path.as_posix()
