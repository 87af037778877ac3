"""Writes the library's keyword arguments as flags, and its functions as commands."""

from collections.abc import Mapping

from mpsim.cli.output.console import shell_line
from mpsim.errors import Spelling

_FLAGS = {
    "from_tick": "--from",
    "mapping": "--map",
    "params": "--set",
    "spec_params": "--spec-set",
    "stimulus": "-i",
    "targets": "--target",
}
_COMMANDS = {"save": "convert", "truth_table": "table", "mark": "verify", "run_tests": "test"}


def flag_words(name: str, value: object) -> list[str]:
    """`lag`, 2 gives `--lag 2`. Without a value, or with True, it is the flag alone."""
    flag = _FLAGS.get(name, "--" + name.replace("_", "-"))
    if value is None or value is True:
        return [flag]
    if isinstance(value, Mapping):
        return [flag, ",".join(f"{key}={item}" for key, item in value.items())]
    if not isinstance(value, list | tuple):
        return [flag, str(value)]
    if name == "include":
        return [word for folder in value for word in (flag, str(folder))]
    return [flag, ",".join(map(str, value))]


def _option(name: str, value: object) -> str:
    return shell_line(flag_words(name, value))


def _command(function: str) -> str:
    return f"`mpsim {_COMMANDS.get(function, function)}`"


# These are not lambdas, because the language server sends them to another process.
COMMAND_LINE = Spelling(_option, _command)
