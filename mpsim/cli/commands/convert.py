"""The commands that write files: convert and examples."""

from pathlib import Path
from typing import Annotated

import typer

import mpsim
from mpsim.cli.options.loading import Loading
from mpsim.cli.output.console import note, say
from mpsim.designs import as_circuit
from mpsim.errors import MpsimError, counted
from mpsim.formats.catalogue import SOURCE, format_to_write, writable_suffixes
from mpsim.machines.machine import Machine
from mpsim.support.files import read_text

_OUT_HELP = f"The file to write: {', '.join(writable_suffixes())}."


def convert(
    file: Annotated[
        Path, typer.Argument(metavar="IN", help="The circuit, machine or function to read.")
    ],
    out: Annotated[Path | None, typer.Argument(metavar="OUT", help=_OUT_HELP)] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="OUT", help="Another way to give OUT.")
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The format, if OUT does not tell it, such as `risp`."),
    ] = None,
    net: Annotated[
        bool, typer.Option("--net", help="Write a machine's net instead of its states.")
    ] = False,
    *,
    loading: Loading,
) -> None:
    """Write a circuit or a machine in another format.

    mpsim convert demo/basics/counter.mp counter.v --set bits=4
    mpsim convert demo/basics/scaler.mp scaler.json --format risp
    mpsim convert demo/machines/ends_in_abb.mp abb.jff
    mpsim convert abb.jff abb.regex
    mpsim convert abb.jff abb.mp
    """
    if (out and output) or not (target := out or output):
        raise MpsimError("name one file to write", hint="`mpsim convert IN OUT`")
    design = loading.design(file)
    design = as_circuit(design) if net else design
    if isinstance(design, Machine) and not format and format_to_write(target) is SOURCE:
        mpsim.save_machine(design, target)
    else:
        mpsim.save(design, target, format=format, notation=loading.notation, note=say)


def examples(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="The folder to copy them to.")
    ] = None,
) -> None:
    """List the example circuits, or copy them to a folder.

    mpsim examples
    mpsim examples demo
    """
    if folder is not None:
        note(f"copied {counted(len(mpsim.copy_examples(folder)), 'file')} to {folder}")
        return
    found = mpsim.examples()
    width = max(map(len, found))
    for name, path in found.items():
        summary = read_text(path).partition("\n")[0].removeprefix("# ")
        say(f"{name:{width}}  {summary}")
