"""Help pages with commands and options in groups, and with examples.

`rich_help_panel` names the group of a command or an option. Typer uses it only for pages that Rich
draws, but Rich would also put errors in boxes and treat `[x]` in a help text as markup.
"""

import inspect
from collections import defaultdict
from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperGroup


class Command(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[tuple[str, str]]] = defaultdict(list, Arguments=[], Options=[])
        for parameter in self.get_params(ctx):
            if row := parameter.get_help_record(ctx):
                heading = getattr(parameter, "rich_help_panel", None) or "Options"
                if isinstance(parameter, TyperArgument):  # without its Python type
                    heading, row = "Arguments", (parameter.metavar or row[0], row[1])
                groups[heading].append(row)
        _write(formatter, groups)

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        if self.epilog:
            with formatter.section("Examples"):  # not wrapped, so that they can be pasted
                formatter.write("".join(f"  {line}\n" for line in self.epilog.splitlines()))


class Group(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        groups = defaultdict(list)
        for name in self.list_commands(ctx):
            command: Any = self.commands[name]
            summary = " ".join((command.help or "").partition("\n\n")[0].split())
            heading = command.rich_help_panel
            groups[heading if isinstance(heading, str) else "Commands"].append((name, summary))
        _write(formatter, groups)


def _write(formatter: Any, groups: dict[str, list[tuple[str, str]]]) -> None:
    for heading, rows in groups.items():
        if rows:
            with formatter.section(heading):
                formatter.write_dl(rows)


def split_docstring(docstring: str | None) -> tuple[str, str]:
    """Returns the description, and the examples: the lines that begin with `mpsim `."""
    lines = inspect.cleandoc(docstring or "").splitlines()
    examples = [line for line in lines if line.startswith("mpsim ")]
    return "\n".join(line for line in lines if line not in examples), "\n".join(examples)
