"""The `mpsim` command. Each subcommand reads its arguments, calls the library and prints."""

import io
import sys
from importlib import import_module
from typing import Annotated

import typer

from mpsim.cli.command import add_command
from mpsim.cli.help import Group
from mpsim.cli.options.spelling import COMMAND_LINE
from mpsim.cli.output.console import BAD_INPUT, INTERRUPTED, UNDECIDED, report, say
from mpsim.cli.process import set_up_process
from mpsim.errors import MpsimError, OutOfReachError, spelling
from mpsim.support.files import guarding_inputs

# The module and function of each command, under its heading in the help. To start quickly, only the
# command that is called gets imported.
_COMMANDS = {
    "Run and inspect a circuit": {
        "examples": "convert.examples",
        "run": "run.run",
        "why": "why.why",
        "draw": "pictures.draw",
        "view": "pictures.view",
    },
    "Find mistakes": {
        "check": "checks.check",
        "test": "checks.run_tests",
        "verify": "verify.verify",
        "lsp": "lsp.lsp",
    },
    "Describe what a circuit does": {
        "table": "analyses.table",
        "extract": "analyses.extract",
        "attractors": "analyses.attractors",
    },
    "Build and convert circuits": {
        "compile": "compile.compile_design",
        "convert": "convert.convert",
    },
    "Learn from data": {
        "recall": "recall.recall",
        "predict": "predict.predict",
        "experiment": "experiment.experiment",
        "train": "train.app.app",
    },
}


def _app(called: str) -> typer.Typer:
    app = typer.Typer(
        callback=_options,
        cls=Group,
        epilog="`mpsim COMMAND --help` explains a command and shows examples. To get the files "
        "that they use, run `mpsim examples demo`.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    rows = [(name, *row) for row in _COMMANDS.items() for name in row[1]]
    for name, heading, sources in [row for row in rows if row[0] == called] or rows:
        module, _, attribute = sources[name].rpartition(".")
        command = getattr(import_module(f"mpsim.cli.commands.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, cls=Group, rich_help_panel=heading)
        else:
            add_command(app, name, command, heading)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"mpsim {version('mpsim')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Write, run, test and draw McCulloch-Pitts nets and other neural circuits."""


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        set_up_process()
    words = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    previous = spelling.set(COMMAND_LINE)
    try:
        with guarding_inputs():
            _app("".join(words[:1]))(words, prog_name="mpsim")
    except MpsimError as error:
        report(error)
        sys.exit(UNDECIDED if isinstance(error, OutOfReachError) else BAD_INPUT)
    except MemoryError:
        report(MpsimError("this job needs more memory than the computer gives it"))
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        spelling.reset(previous)
