"""Turns a function into a Typer command. Options that belong together can be a dataclass."""

import glob
import inspect
import re
import sys
from collections.abc import Callable
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any, get_args

import typer
from typer.models import ArgumentInfo

from mpsim.cli.help import Command, split_docstring
from mpsim.cli.output.console import PIPE_CLOSED
from mpsim.errors import MpsimError, listing


def add_command(
    app: typer.Typer, name: str, function: Callable[..., None], heading: str | None = None
) -> None:
    """Adds a command. Each field of a parameter that is a dataclass becomes an option."""
    own = inspect.signature(function).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in own if is_dataclass(p.annotation)}
    members = {key: inspect.signature(group).parameters for key, group in groups.items()}
    flat = [q for p in own for q in (members[p.name].values() if p.name in groups else [p])]
    arguments = [p.name for p in flat if _is_argument(p)]

    def command(**given: Any) -> None:
        if sys.platform == "win32":
            given |= {name: _expanded(given[name]) for name in arguments}
        for key, group in groups.items():
            given[key] = group(**{field: given.pop(field) for field in members[key]})
        try:
            function(**given)
        except BrokenPipeError:  # Typer would exit with 1, which here means "refuted"
            raise typer.Exit(PIPE_CLOSED) from None

    signature = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in flat])
    command.__signature__ = signature  # type: ignore[attr-defined]
    command.__annotations__ = {p.name: p.annotation for p in flat}
    text, examples = split_docstring(function.__doc__)
    app.command(name, cls=Command, help=text, epilog=examples, rich_help_panel=heading)(command)


def _is_argument(parameter: inspect.Parameter) -> bool:
    return any(isinstance(note, ArgumentInfo) for note in get_args(parameter.annotation))


def _expanded(value: object) -> object:
    """Expands a pattern such as `*.mp`, which shells on Windows leave to the program.

    Typer could expand it, but would also treat `--watch *` and `--regex a*` as file names.
    """
    if isinstance(value, list):
        return [match for item in value for match in _matches(item)]
    first, *others = _matches(value)
    if others:
        names = listing([first, *others])
        raise MpsimError(f"`{value}` matches several files: {names}", hint="name one of them")
    return first


def _matches(value: object) -> list[object]:
    if not isinstance(value, Path) or not re.search(r"[*?]", str(value)):
        return [value]
    # On Windows, brackets are ordinary characters. `Path.glob` would also find hidden files.
    found = glob.glob(str(value).replace("[", "[[]"))  # noqa: PTH207
    return [*map(Path, sorted(found))] or [value]
