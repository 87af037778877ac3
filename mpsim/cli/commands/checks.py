"""The commands that look for mistakes in files: check and test."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

import mpsim
from mpsim.analysis.testing import Mismatch, Outcome, describe_failure
from mpsim.circuit import exact
from mpsim.cli.options import common as options
from mpsim.cli.options.loading import Loading
from mpsim.cli.output.console import BAD_INPUT, FAILED, excerpt, report, say, width
from mpsim.errors import counted
from mpsim.signals.trace import Trace
from mpsim.views.terminal import waveform

_Paths = Annotated[
    list[Path], typer.Argument(metavar="PATH...", help="Files, or folders to search for .mp files.")
]


def check(
    paths: _Paths,
    format: Annotated[Literal["text", "json"], options.FORMAT] = "text",
    *,
    loading: Loading,
) -> None:
    """Report errors and likely mistakes, and count the cells and fibers of a circuit.

    mpsim check demo/basics/counter.mp demo/machines
    """

    def show(found: mpsim.FileResult[mpsim.Report]) -> None:
        if found.error:
            report(found.error)
        elif found.result:
            say(*(_as_json if format == "json" else _as_text)(found.file, found.result))

    results = mpsim.check_files(paths, loading.params, report=show, **loading.keywords)
    raise typer.Exit(BAD_INPUT if any(found.error for found in results) else 0)


def _as_text(file: Path, result: mpsim.Report) -> Iterator[str]:
    for message, place in result.warnings:
        yield f"{place or file}: warning: {message}"
    figures = [
        counted(result.inputs, "input"),
        counted(result.outputs, "output"),
        counted(result.cells, "cell"),
        counted(result.fibers, "fiber"),
        f"latency {result.latency}",
        f"largest fan-in {result.largest_fan_in}",
        f"largest weight {exact.text(result.largest_weight)}",
    ]
    if result.quickest_path not in (None, result.latency):
        figures.append(f"quickest path {result.quickest_path}")
    yield f"{file}: {result.name}: {', '.join(figures)}"


def _as_json(file: Path, result: mpsim.Report) -> Iterator[str]:
    warnings = [{"place": str(place or file), "message": text} for text, place in result.warnings]
    fields = {"file": str(file), **vars(result), "warnings": warnings}
    yield json.dumps(fields, default=exact.for_json)


def run_tests(
    paths: _Paths,
    engine: options.Engine = "auto",
    seed: options.Seed = 0,
    *,
    loading: Loading,
) -> None:
    """Run the tests that are written in circuit files.

    With --top, only the tests of that definition are run.

    mpsim test demo/machines
    """

    def show(found: mpsim.FileResult[list[Outcome]]) -> None:
        if found.error:
            report(found.error)
        for outcome in found.result or ():
            _show(found.file, outcome)

    keywords = loading.keywords | {"engine": engine, "seed": seed}
    results = mpsim.run_test_files(paths, loading.params, report=show, **keywords)
    outcomes = [outcome.mismatch is None for found in results for outcome in found.result or ()]
    broken = sum(found.error is not None for found in results)
    errors = f", {counted(broken, 'file')} with errors" if broken else ""
    say(f"{sum(outcomes)} passed, {outcomes.count(False)} failed{errors}")
    raise typer.Exit(BAD_INPUT if broken else 0 if all(outcomes) else FAILED)


def _show(file: Path, outcome: Outcome) -> None:
    wrong = outcome.mismatch
    say(f"{'FAIL' if wrong else 'ok  '}  {file}: {outcome.definition}: {outcome.name}")
    if wrong:
        first, *hints = describe_failure(outcome)
        say(*excerpt(wrong.place, first), *(f"    {hint}" for hint in hints))
        say("", *(f"    {line}" for line in _around(outcome.trace, wrong).splitlines()[:20]), "")


def _around(trace: Trace, wrong: Mismatch) -> str:

    return waveform(trace.between(wrong.tick - 12, wrong.tick + 4), width() - 4)
