"""The `mpsim` command: arguments in, one call, result out."""

import io
import sys
from typing import Annotated

import typer

from mpsim.cli import answers, experiment, files, inspect, proofs, run, train, verify
from mpsim.cli.console import BAD_INPUT, UNDECIDED, report
from mpsim.errors import MpsimError, OutOfReachError
from mpsim.files import guarding_inputs

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("run")(run.run)
app.command("check")(inspect.check)
app.command("test")(inspect.run_tests)
app.command("draw")(files.draw)
app.command("compile")(files.compile_machine)
app.command("convert")(files.convert)
app.command("verify")(verify.verify)
app.command("table")(proofs.table)
app.command("extract")(proofs.extract)
app.command("attractors")(proofs.attractors)
app.add_typer(train.app, name="train")
app.command("recall")(answers.recall)
app.command("predict")(answers.predict)
app.command("experiment")(experiment.experiment)
app.command("examples")(files.examples)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"mpsim {version('mpsim')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Write, run, test and draw McCulloch-Pitts nets and other neural circuits."""


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with guarding_inputs():
            app(arguments, prog_name="mpsim")
    except MpsimError as error:
        report(error)
        sys.exit(UNDECIDED if isinstance(error, OutOfReachError) else BAD_INPUT)
    except MemoryError:
        report(MpsimError("this job needs more memory than the machine gives it"))
        sys.exit(BAD_INPUT)
