"""Lark's parser for the grammar, and trials of whether it accepts a statement."""

import contextlib
import zlib
from collections.abc import Iterable
from functools import cache
from typing import Any, Literal

import platformdirs
from lark import Lark, UnexpectedToken

from mpsim.errors import MpsimError
from mpsim.language.parsing.tokens import END, END_OF_TEXT, Lexer, Token
from mpsim.language.parsing.tree_builder import TreeBuilder
from mpsim.language.parsing.words import grammar_text

# Where a statement stands: outside all braces, in a definition, or in a test.
Context = Literal["file", "block", "test"]
_BEFORE = {"file": "", "block": "circuit c {", "test": "circuit c { test {"}


@cache
def _lark() -> Lark:
    # Lark's default cache is a pickle in the shared temporary folder, where others can write.
    folder = platformdirs.user_cache_path("mpsim")
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    grammar = grammar_text()
    lark = Lark(
        grammar,
        parser="lalr",
        lexer="basic",
        start=["file", "expr"],
        transformer=TreeBuilder(),
        # With one name for all, two versions of mpsim would keep replacing each other's file.
        cache=str(folder / f"grammar-{zlib.crc32(grammar.encode()):08x}.pickle"),
    )
    _share_rules(lark.parse_interactive("", "file").parser_state.parse_conf)
    return lark


def _share_rules(conf: Any) -> None:
    """Makes the callbacks use the rules of the parse table as their keys.

    From its cache, Lark loads two copies of each rule, and would compare them at every step.
    """
    rules = {id(arg): arg for actions in conf.states.values() for _, arg in actions.values()}
    for rule in rules.values():
        if rule in conf.callbacks:
            conf.callbacks[rule] = conf.callbacks.pop(rule)


@cache
def lexer() -> Lexer:
    return Lexer(_lark().terminals, _lark().lexer_conf.ignore)


def new_parser(start: str) -> Any:
    """Lark's `ParserState` for a rule of the grammar. It is given one token at a time."""
    return _lark().parse_interactive("", start).parser_state


def first_refused(tokens: Iterable[Token], context: Context) -> Token | None:
    """The first token that cannot stand where it does, if the tokens begin a statement."""
    parser = new_parser("file")
    for token in list(lexer().tokens(_BEFORE[context]))[:-1]:
        parser.feed_token(token)
    for token in tokens:
        try:
            parser.feed_token(token.replaced("", END) if token.type == END_OF_TEXT else token)
        except (UnexpectedToken, MpsimError):
            return token
    return None
