"""The commands that describe what a circuit does: table, extract and attractors."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

import mpsim
from mpsim.cli.options import common as options
from mpsim.cli.options.loading import Loading
from mpsim.cli.output.console import emit, note, say
from mpsim.errors import counted
from mpsim.formats.catalogue import writable_suffixes
from mpsim.formats.traces.text import csv_fields, csv_rows
from mpsim.proofs.attractors.finding import LIMIT, TIMEOUT

_MACHINE_HELP = (
    f"Write to this file instead of printing: {', '.join(writable_suffixes('machine'))}."
)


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
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="OUT", help=_MACHINE_HELP)
    ] = None,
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
    mpsim extract demo/basics/scaler.mp --lag 1 -o half.regex --notation textbook
    """
    machine = mpsim.extract(loading.circuit(file), lag=lag, symbols=symbols)
    if output is None:
        emit([mpsim.machine_source(machine)])
    else:
        mpsim.save_machine(machine, output, notation=loading.notation)
    note(f"{counted(len(machine.states), 'state')}, at lag {lag}")


def attractors(
    file: options.File,
    input_: Annotated[
        list[str] | None,
        typer.Option(
            "-i", "--input", metavar="NAME=VALUE", help="Keep an input at this value instead of 0."
        ),
    ] = None,
    stuck: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Keep a cell at one value; 0 knocks it out."),
    ] = None,
    sample: Annotated[
        int | None, typer.Option(metavar="N", help="Try N random initial states instead of all.")
    ] = None,
    period: Annotated[
        int | None,
        typer.Option(
            metavar="K",
            help="Find every fixed point and every cycle of up to K states, without trying the "
            "initial states. This works for large circuits, but gives no basins.",
        ),
    ] = None,
    limit: Annotated[
        int, typer.Option(metavar="N", help="With --period, give up past N attractors.")
    ] = LIMIT,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="With --period, give up after this time.")
    ] = TIMEOUT,
    format: Annotated[Literal["text", "csv", "json"], options.FORMAT] = "text",
    output: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--output",
            metavar="OUT.svg",
            help="Also draw the states and their basins, as .svg, .png, .pdf or .dot.",
        ),
    ] = None,
    seed: options.Seed = 0,
    *,
    loading: Loading,
) -> None:
    """List the fixed points and cycles of a circuit.

    The circuit runs from every initial state, with constant inputs. The basin of a fixed point or
    a cycle is the number of initial states that lead to it.

    mpsim attractors demo/basics/scaler.mp -i s=1 -o states.svg
    mpsim attractors demo/models/yeast.mp --period 4 --stuck Cdh1=0
    """
    found = mpsim.attractors(
        loading.circuit(file),
        options.assignments("-i", input_),
        stuck=options.assignments("--stuck", stuck),
        sample=sample,
        seed=seed,
        period=period,
        limit=limit,
        timeout=timeout,
    )
    # The list comes first, so that it is not lost if the picture is too large.
    if format == "text":
        say(*str(found).split("\n"))
    else:
        emit([found.to_csv() if format == "csv" else found.to_json() + "\n"])
    if output is not None:
        mpsim.draw_basins(found, output)
