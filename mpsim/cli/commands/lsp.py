"""The command that an editor starts: lsp."""

import signal
from typing import Annotated

import typer

import mpsim
from mpsim.cli.options.loading import Include


def lsp(
    include: Include = None,
    stdio: Annotated[
        bool, typer.Option("--stdio", help="Has no effect. Some editors always give this option.")
    ] = False,
) -> None:
    """Run the language server, which shows mistakes in your editor while you type.

    You do not run this command yourself. The editor starts it, and talks to it through standard
    input and output.
    """
    # The server writes no files, and an orderly exit would wait for the editor's next message.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_DFL)
    mpsim.language_server(include=include or ())
