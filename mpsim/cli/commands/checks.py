"""The commands that judge files: check and test."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

import mpsim
from mpsim.analysis.testing import Mismatch, Outcome
from mpsim.circuit import exact
from mpsim.cli.options import common as options
from mpsim.cli.options.loading import Loading
from mpsim.cli.output.console import BAD_INPUT, FAILED, excerpt, report, say, width
from mpsim.errors import MpsimError, counted
from mpsim.signals.trace import Trace
from mpsim.support.files import files_in


def check(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files or folders.")],
    format: Annotated[
        Literal["text", "json"], typer.Option(help="JSON has a line a file.")
    ] = "text",
    *,
    loading: Loading,
) -> None:
    """Find errors and likely mistakes, and measure a circuit."""
    (files, _), params, code = files_in(paths, [".mp"]), loading.params, 0
    if not files:
        raise MpsimError(f"found no .mp files in {', '.join(map(str, paths))}")
    for file in files:
        try:
            result = mpsim.check_file(file.checked(), params, **loading.keywords)
        except MpsimError as error:
            report(error)
            code = BAD_INPUT
        else:
            say(
                *(
                    [_as_json(file.path, result)]
                    if format == "json"
                    else _as_text(file.path, result)
                )
            )
    raise typer.Exit(code)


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


def _as_json(file: Path, result: mpsim.Report) -> str:
    warnings = [{"place": str(place or file), "message": text} for text, place in result.warnings]
    fields = {"file": str(file), **vars(result), "warnings": warnings}
    return json.dumps(fields, default=exact.for_json)


def run_tests(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files or folders.")],
    engine: options.Engine = "auto",
    seed: options.Seed = 0,
    *,
    loading: Loading,
) -> None:
    """Run the test blocks of files and folders; with --top, those of one definition."""
    (files, _), outcomes, broken = files_in(paths, [".mp"]), [], 0
    params, keywords = loading.params, loading.keywords
    for file in files:
        try:
            found = mpsim.run_tests(file.checked(), params, engine=engine, seed=seed, **keywords)
        except MpsimError as error:
            report(error)
            broken += 1
            continue
        for outcome in found:
            _show(file.path, outcome)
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
        if outcome.fitting_lag is not None:
            say(f"    with `lag {outcome.fitting_lag}` it would pass")
        say("", *(f"    {line}" for line in _around(outcome.trace, wrong).splitlines()[:20]), "")


def _around(trace: Trace, wrong: Mismatch) -> str:
    from mpsim.views.terminal import waveform

    return waveform(trace.between(wrong.tick - 12, wrong.tick + 4), width() - 4)
