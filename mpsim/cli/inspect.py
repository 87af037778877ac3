"""The commands that judge files: check and test."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

import mpsim
from mpsim.circuit import exact
from mpsim.cli import options
from mpsim.cli.console import BAD_INPUT, FAILED, excerpt, report, say, width
from mpsim.engines.trace import Trace
from mpsim.errors import MpsimError, counted
from mpsim.testing import Mismatch, Outcome, source_files


def check(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files or folders.")],
    format: Annotated[
        Literal["text", "json"], typer.Option(help="JSON has a line a file.")
    ] = "text",
    top: options.Top = None,
    set_: options.Set = None,
    start: options.Start = None,
    include: options.Include = None,
    labels: options.Labels = None,
) -> None:
    """Find errors and likely mistakes, and measure a circuit."""
    params, files, code = options.params(set_), source_files(paths), 0
    if not files:
        raise MpsimError(f"found no .mp files in {', '.join(map(str, paths))}")
    for file in files:
        try:
            result = mpsim.check_file(
                file, params, top=top, start=start, include=include or (), labels=labels
            )
        except MpsimError as error:
            report(error)
            code = BAD_INPUT
        else:
            say(*([_as_json(file, result)] if format == "json" else _as_text(file, result)))
    raise typer.Exit(code)


def _as_text(file: Path, result: mpsim.Report) -> list[str]:
    sizes = zip(
        (result.inputs, result.outputs, result.cells, result.fibers),
        ("input", "output", "cell", "fiber"),
        strict=True,
    )
    return [
        *(f"{place or file}: warning: {message}" for message, place in result.warnings),
        f"{file}: {result.name}: {', '.join(counted(*size) for size in sizes)}, "
        f"latency {result.latency}, largest fan-in {result.largest_fan_in}, "
        f"largest weight {exact.text(result.largest_weight)}",
    ]


def _as_json(file: Path, result: mpsim.Report) -> str:
    warnings = [{"place": str(place or file), "message": text} for text, place in result.warnings]
    fields = {"file": str(file), **vars(result), "warnings": warnings}
    return json.dumps(
        fields | {"largest_weight": exact.compact(result.largest_weight)}, default=str
    )


def run_tests(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files or folders.")],
    engine: options.Engine = "auto",
    seed: options.Seed = 0,
    top: Annotated[
        str | None, typer.Option(metavar="NAME", help="Test only this definition.")
    ] = None,
    set_: options.Set = None,
    start: options.Start = None,
    include: options.Include = None,
    labels: options.Labels = None,
) -> None:
    """Run the test blocks of files and folders."""
    params, outcomes, broken = options.params(set_), [], 0
    for file in source_files(paths):
        try:
            found = mpsim.run_tests(
                file,
                params,
                top=top,
                start=start,
                include=include or (),
                labels=labels,
                engine=engine,
                seed=seed,
            )
        except MpsimError as error:
            report(error)
            broken += 1
            continue
        for outcome in found:
            _show(file, outcome)
        outcomes += [outcome.mismatch is None for outcome in found]
    if not outcomes and not broken:
        raise MpsimError(f"found no tests in {', '.join(map(str, paths))}")
    errors = f", {counted(broken, 'file')} with errors" if broken else ""
    say(f"{sum(outcomes)} passed, {outcomes.count(False)} failed{errors}")
    raise typer.Exit(BAD_INPUT if broken else 0 if all(outcomes) else FAILED)


def _show(file: Path, outcome: Outcome) -> None:
    wrong = outcome.mismatch
    say(f"{'FAIL' if wrong else 'ok  '}  {file}: {outcome.definition}: {outcome.name}")
    if wrong:
        values = f"expected {wrong.expected:.12g}, got {wrong.got:.12g}"
        say(*excerpt(wrong.place, f"`{wrong.signal}` at tick {wrong.tick}: {values}"))
        say("", *(f"    {line}" for line in _around(outcome.trace, wrong).splitlines()[:20]), "")


def _around(trace: Trace, wrong: Mismatch) -> str:
    from mpsim.views.terminal import waveform

    return waveform(trace.between(wrong.tick - 12, wrong.tick + 4), width() - 4)
