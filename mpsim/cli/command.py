"""Makes a Typer command of a function that takes some of its options in groups."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Any

import typer

from mpsim.cli.console import PIPE_CLOSED


def add_command(app: typer.Typer, name: str, function: Callable[..., None]) -> None:
    """A parameter whose type is a dataclass stands for that class's fields."""
    own = inspect.signature(function).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in own if is_dataclass(p.annotation)}
    members = {key: inspect.signature(group).parameters for key, group in groups.items()}
    flat = [q for p in own for q in (members[p.name].values() if p.name in groups else [p])]

    def command(**given: Any) -> None:
        for key, group in groups.items():
            given[key] = group(**{field: given.pop(field) for field in members[key]})
        try:
            function(**given)
        except BrokenPipeError:  # Typer would exit with 1, which here means "refuted"
            raise typer.Exit(PIPE_CLOSED) from None

    signature = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in flat])
    command.__signature__ = signature  # type: ignore[attr-defined]
    command.__annotations__ = {p.name: p.annotation for p in flat}
    app.command(name, help=function.__doc__)(command)
