"""The commands that answer for every input: table, extract and attractors."""

import json
from typing import Annotated, Literal

import typer

import mpsim
from mpsim.circuit.netlist import lower
from mpsim.cli.options import common as options
from mpsim.cli.options.loading import Loading
from mpsim.cli.output.console import emit, note, say
from mpsim.errors import MpsimError, counted
from mpsim.formats.traces.stimuli import parse_values
from mpsim.formats.traces.text import csv_fields, csv_rows

_MOST_SHOWN = 20  # attractors, and states of each


def table(
    file: options.File,
    format: Literal["text", "csv", "json"] = "text",
    *,
    loading: Loading,
) -> None:
    """Print the truth table of a circuit without loops."""
    found = mpsim.truth_table(loading.circuit(file))
    inputs, outputs = ({name: column.tolist() for name, column in side.items()} for side in found)
    if format == "json":
        emit([json.dumps({"inputs": inputs, "outputs": outputs}), "\n"])
        return
    rows = zip(*inputs.values(), *outputs.values(), strict=True)
    if format == "csv":
        emit([csv_fields([[*inputs, *outputs]]), csv_rows(rows)])
        return
    columns = *inputs.items(), *outputs.items()
    widths = [max(len(name), *(len(f"{v:.6g}") for v in set(c))) for name, c in columns]
    fields = [f"{{:>{width}}}" for width in widths]
    line = " ".join([*fields[: len(inputs)], "|", *fields[len(inputs) :]]) + "\n"
    emit([line.format(*inputs, *outputs)])
    emit(line.format(*(f"{value:.6g}" for value in row)) for row in rows)


def extract(
    file: options.File,
    output: options.Source = None,
    lag: Annotated[
        int, typer.Option(metavar="N", help="The machine answers this many ticks sooner.")
    ] = 0,
    symbols: Annotated[
        bool, typer.Option("--symbols", help="The s_X inputs are one symbol a tick.")
    ] = False,
    *,
    loading: Loading,
) -> None:
    """Write the smallest machine that behaves as a circuit."""
    if output and output.suffix.lower() != ".mp":
        raise MpsimError(f"a machine is written as .mp, not as `{output.name}`")
    machine = mpsim.extract(loading.circuit(file), lag=lag, symbols=symbols)
    emit([mpsim.machine_source(machine)], output)
    note(f"{counted(len(machine.states), 'state')}, at lag {lag}")


def attractors(
    file: options.File,
    input_: Annotated[
        list[str] | None,
        typer.Option("-i", "--input", metavar="NAME=VALUE", help="Hold an input. Default: at 0."),
    ] = None,
    sample: Annotated[
        int | None, typer.Option(metavar="N", help="Follow only N random starts.")
    ] = None,
    format: Literal["text", "json"] = "text",
    seed: options.Seed = 0,
    *,
    loading: Loading,
) -> None:
    """List a circuit's fixed points and cycles, with the size of each one's basin."""
    circuit = loading.circuit(file)
    held = {}
    for name, text in options.assignments("-i", input_).items():
        values = parse_values(lower(circuit), name, text)
        if isinstance(values, mpsim.RandomBits) or len(values) != 1:
            raise MpsimError(f"`{name}` is held, so it takes one value")
        held[name] = values[0]
    found = mpsim.attractors(circuit, held, sample=sample, seed=seed)
    if format == "json":
        emit([json.dumps(vars(found) | {"attractors": list(map(vars, found.attractors))}), "\n"])
        return
    starts = counted(found.starts, "random start" if found.is_sample else "start")
    cells = " ".join(found.cells[:40]) + " ..." * (len(found.cells) > 40)
    say(f"{counted(len(found.attractors), 'attractor')} from {starts}; the columns are {cells}")
    for attractor in found.attractors[:_MOST_SHOWN]:
        length = len(attractor.states)
        kind = "fixed point" if length == 1 else f"cycle of {length:,}"
        say(f"{kind}, basin {attractor.basin:,} ({attractor.basin / found.starts:.1%})")
        for state in attractor.states[:_MOST_SHOWN]:
            say("  " + "".join("-01"[value + 1] for value in state))
        if length > _MOST_SHOWN:
            say("  ...")
    if len(found.attractors) > _MOST_SHOWN:
        say("... and more; --format json lists them all")
    if found.unfinished:
        say(f"{counted(found.unfinished, 'start')} met no state twice within the limit")
