"""The commands that write files: draw, compile, convert and examples."""

from pathlib import Path
from typing import Annotated

import typer

import mpsim
from mpsim.cli import options
from mpsim.cli.console import emit, note, say
from mpsim.errors import counted
from mpsim.files import read_text


def draw(
    file: options.File,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="OUT", help="A .svg, .png, .pdf or .dot file.")
    ],
    top: options.Top = None,
    set_: options.Set = None,
    start: options.Start = None,
    include: options.Include = None,
) -> None:
    """Draw a diagram of a circuit."""
    circuit = mpsim.load(file, options.params(set_), top=top, start=start, include=include or ())
    mpsim.draw(circuit, output)


def compile_machine(
    file: Annotated[Path, typer.Argument(metavar="MACHINE", help="A .mp or machine file.")],
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="OUT.mp", help="Default: standard output."),
    ] = None,
    hold: Annotated[
        bool,
        typer.Option("--hold", help="Keep the state on a tick without a symbol, as a part does."),
    ] = False,
    top: options.Top = None,
    set_: options.Set = None,
    start: options.Start = None,
    include: options.Include = None,
) -> None:
    """Write a machine's canonical net as source."""
    params = options.params(set_)
    machine = mpsim.load_machine(file, params, top=top, start=start, include=include or ())
    net = mpsim.canonical_net(machine, hold=hold)
    if output is None:
        emit([mpsim.to_source(net)])
    else:
        mpsim.save(net, output)


def convert(
    file: Annotated[Path, typer.Argument(metavar="IN", help="A .mp, .json or machine file.")],
    output: Annotated[Path, typer.Argument(metavar="OUT", help="A .mp or .json file.")],
    top: options.Top = None,
    set_: options.Set = None,
    start: options.Start = None,
    include: options.Include = None,
) -> None:
    """Write a circuit as flat source or as JSON."""
    circuit = mpsim.load(file, options.params(set_), top=top, start=start, include=include or ())
    mpsim.save(circuit, output)


def examples(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="Where to copy them.")
    ] = None,
) -> None:
    """List the bundled circuits, or copy them to a folder."""
    if folder is not None:
        note(f"copied {counted(len(mpsim.copy_examples(folder)), 'file')} to {folder}")
        return
    found = mpsim.examples()
    width = max(map(len, found))
    for name, path in found.items():
        summary = read_text(path).partition("\n")[0].removeprefix("# ")
        say(f"{name:{width}}  {summary}")
