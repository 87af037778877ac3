"""Parses source text into a syntax tree, and reports all its syntax errors."""

import re
from typing import NamedTuple

from mpsim.errors import MpsimError, Place, raise_all
from mpsim.language.parsing import syntax
from mpsim.language.parsing.reader import Reader, RefusedError
from mpsim.language.parsing.tokens import current_file
from mpsim.support.unicode import composed


class Parsed(NamedTuple):
    """The good statements of a file, and its syntax errors in the order of their lines.

    If the first line of a block is broken, the statements in the block are kept: in a definition
    without parameters, in a test without a name, or under `if 0`. A definition whose name is not
    known is named `_`.
    """

    items: list[syntax.Import | syntax.Definition]
    errors: list[MpsimError]


def parse_partly(text: str, name: str) -> Parsed:
    """Reads as much of a file as it can. It raises no error for bad input."""
    reader, refusal = _reader(text, name, "file"), None
    try:
        end = reader.read()
        if reader.context == "file":
            return Parsed(reader.finish(end), [])
    except RefusedError as error:
        refusal = error
    # Most files have no mistake, and then the command starts sooner without this module.
    from mpsim.language.parsing.recovery import Recovery

    return Parsed(*Recovery(reader, name).read(refusal))


def parse_file(text: str, name: str) -> list[syntax.Import | syntax.Definition]:
    items, errors = parse_partly(text, name)
    raise_all(errors)
    return items


def parse_expression(text: str, name: str) -> syntax.Expr:
    reader = _reader(text.strip("\r\n"), name, "expr")
    try:
        return reader.finish(reader.read())
    except RefusedError as refusal:
        from mpsim.language.parsing.advice import explain

        first = reader.first or refusal.token
        raise refusal.error or explain(refusal, reader, first, reader.brackets) from None


def _reader(text: str, name: str, start: str) -> Reader:
    text = re.sub("\r\n?", "\n", composed(text.removeprefix("\ufeff")))
    current_file.set(Place(name, text=text))
    return Reader(text, start)
