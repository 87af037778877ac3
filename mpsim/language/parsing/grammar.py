"""Lark's parser for the grammar, and trials of whether it accepts a statement."""

import contextlib
import zlib
from collections.abc import Iterable
from functools import cache
from operator import itemgetter
from typing import Any, Literal

import platformdirs
from lark import Lark, UnexpectedToken
from lark.grammar import Rule
from lark.parse_tree_builder import ExpandSingleChild
from lark.parsers.lalr_analysis import Reduce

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
    _lighten_rules(lark.parse_interactive("", "file").parser_state.parse_conf)
    return lark


class _LightRule:
    """What Lark's parser reads of a rule."""

    __slots__ = ("expansion", "origin")

    def __init__(self, rule: Rule) -> None:
        self.expansion, self.origin = rule.expansion, rule.origin


def _lighten_rules(conf: Any) -> None:
    """Saves the Python calls with which Lark hashes and compares a rule at every step."""
    light = {}
    for rule, callback in list(conf.callbacks.items()):
        light[id(rule)] = Reduce, (key := _LightRule(rule))
        only_passes_on = isinstance(callback, ExpandSingleChild) and len(rule.expansion) == 1
        conf.callbacks[key] = itemgetter(0) if only_passes_on else callback
    for actions in conf.states.values():
        for token_type, (action, rule) in actions.items():
            if action is Reduce and id(rule) in light:
                actions[token_type] = light[id(rule)]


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
