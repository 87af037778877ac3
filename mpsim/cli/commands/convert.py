"""The commands that write files: compile, convert and examples."""

from pathlib import Path
from typing import Annotated

import typer

import mpsim
from mpsim.cli.options import common as options
from mpsim.cli.options.loading import Loading
from mpsim.cli.output.console import emit, note, say
from mpsim.designs import as_machine
from mpsim.errors import MpsimError, counted
from mpsim.support.files import read_text


def compile_machine(
    file: options.FileOrRegex = None,
    output: options.Source = None,
    regex: options.Regex = None,
    alphabet: options.Alphabet = None,
    minimize: options.Minimize = False,
    hold: options.Hold = False,
    *,
    loading: Loading,
) -> None:
    """Write a machine's canonical net as source."""
    machine = as_machine(loading.design(file, regex, alphabet))
    net = mpsim.canonical_net(mpsim.minimize(machine) if minimize else machine, hold=hold)
    if output is None:
        emit([mpsim.to_source(net)])
    else:
        mpsim.save(net, output)


def convert(
    file: Annotated[Path, typer.Argument(metavar="IN", help="A .mp, .json or machine file.")],
    out: Annotated[Path | None, typer.Argument(metavar="OUT", help="A .mp, .json or .v.")] = None,
    output: Annotated[Path | None, typer.Option("-o", "--output", help="The same as OUT.")] = None,
    *,
    loading: Loading,
) -> None:
    """Write a circuit as flat source, JSON or Verilog."""
    if (out and output) or not (target := out or output):
        raise MpsimError("name one file to write", hint="`mpsim convert IN OUT`")
    mpsim.save(loading.circuit(file), target)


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
