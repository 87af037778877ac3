"""The commands that show a circuit at work: draw and view."""

from pathlib import Path
from typing import Annotated

import typer

import mpsim
from mpsim.cli.options import common as options
from mpsim.cli.options.driving import Driving
from mpsim.cli.options.loading import Loading
from mpsim.designs import as_circuit, as_machine
from mpsim.errors import MpsimError

Depth = Annotated[
    int | None,
    typer.Option(metavar="N", help="Open parts this many levels deep. Default: what fits."),
]


def draw(
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="OUT", help="A .svg, .png, .pdf or .dot file.")
    ],
    file: options.FileOrRegex = None,
    net: Annotated[
        bool, typer.Option("--net", help="Draw a machine's net, not its states.")
    ] = False,
    depth: Depth = None,
    tick: Annotated[
        int | None, typer.Option(metavar="T", help="Colour what fires at this tick.")
    ] = None,
    regex: options.Regex = None,
    alphabet: options.Alphabet = None,
    minimize: options.Minimize = False,
    *,
    driving: Driving,
    loading: Loading,
) -> None:
    """Draw a circuit, or a machine's state diagram."""
    design = loading.design(file, regex, alphabet)
    design = mpsim.minimize(as_machine(design)) if minimize else design
    if tick is None:
        if driving != Driving(seed=driving.seed):
            raise MpsimError("a stimulus needs --tick, which says what moment to draw")
        mpsim.draw(as_circuit(design) if net else design, output, depth=depth)
        return
    circuit = as_circuit(design)
    simulator, given = driving.applied_to(circuit)
    mpsim.draw(circuit, output, depth=depth, tick=tick, stimulus=given, simulator=simulator)


def view(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="OUT.html", help="The page.")],
    file: options.FileOrRegex = None,
    depth: Depth = None,
    regex: options.Regex = None,
    alphabet: options.Alphabet = None,
    *,
    driving: Driving,
    loading: Loading,
) -> None:
    """Write one offline page on which the circuit runs."""
    circuit = as_circuit(loading.design(file, regex, alphabet))
    simulator, given = driving.applied_to(circuit)
    mpsim.view(circuit, output, depth=depth, stimulus=given, simulator=simulator)
