"""The commands that describe what a circuit does: table, extract and attractors."""

import json
from typing import Annotated, Literal

import typer

import mpsim
from mpsim.cli.options import common as options
from mpsim.cli.options.loading import Loading
from mpsim.cli.output.console import emit, note, say
from mpsim.errors import counted
from mpsim.formats.traces.text import csv_fields, csv_rows

_MOST_SHOWN = 20  # attractors, and states of each


def table(
    file: options.File,
    format: Annotated[Literal["text", "csv", "json"], options.FORMAT] = "text",
    *,
    loading: Loading,
) -> None:
    """Print the truth table of a circuit without loops.

    mpsim table demo/std/adders.mp --top full_adder
    """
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
        int, typer.Option(metavar="N", help="Let the machine answer N ticks before the circuit.")
    ] = 0,
    symbols: Annotated[
        bool, typer.Option("--symbols", help="Treat inputs s_a, s_b, ... as symbols a, b, ...")
    ] = False,
    *,
    loading: Loading,
) -> None:
    """Find the smallest machine that behaves like a circuit.

    mpsim extract demo/basics/scaler.mp --lag 1 -o half.mp
    """
    machine = mpsim.extract(loading.circuit(file), lag=lag, symbols=symbols)
    if output is None:
        emit([mpsim.machine_source(machine)])
    else:
        mpsim.save_machine(machine, output)
    note(f"{counted(len(machine.states), 'state')}, at lag {lag}")


def attractors(
    file: options.File,
    input_: Annotated[
        list[str] | None,
        typer.Option(
            "-i", "--input", metavar="NAME=VALUE", help="Keep an input at this value instead of 0."
        ),
    ] = None,
    sample: Annotated[
        int | None, typer.Option(metavar="N", help="Try N random initial states instead of all.")
    ] = None,
    format: Annotated[Literal["text", "json"], options.FORMAT] = "text",
    seed: options.Seed = 0,
    *,
    loading: Loading,
) -> None:
    """List the fixed points and cycles of a circuit.

    The circuit runs from every initial state, with constant inputs. The basin of a fixed point or
    a cycle is the number of initial states that lead to it.

    mpsim attractors demo/basics/scaler.mp -i s=1
    """
    held = options.assignments("-i", input_)
    found = mpsim.attractors(loading.circuit(file), held, sample=sample, seed=seed)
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
        say(f"{counted(found.unfinished, 'start')} did not reach a cycle within the limit on ticks")
