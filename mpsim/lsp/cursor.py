"""Looks at the text around the cursor.

It does not use the parser, because the statement there is usually unfinished, and because an answer
must not wait until a huge file has been parsed.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise, takewhile
from typing import NamedTuple

from mpsim.language.parsing.words import DEFINITIONS
from mpsim.support.unicode import composed

# A word is a name or a number. As in the grammar, any character beyond ASCII can be part of it.
WORD = re.compile(r"[^\s\x00-\x2f\x3a-\x40\x5b-\x5e\x60\x7b-\x7f\ufeff]+")
_TEXT_OR_COMMENT = r'"(?:[^"\\\n]|\\.)*+"?|#[^\n]*'
_TOKEN = re.compile(rf"{_TEXT_OR_COMMENT}|{WORD.pattern}|->|-\||[<>=!]=|[^\s\ufeff]|\n")
_BLOCK = re.compile(rf'{_TEXT_OR_COMMENT}|[{{}}]|\n(?=(?:{"|".join(DEFINITIONS)}) +[\w"])')
_REACH = 4_000  # characters of a statement that are looked at, on each side of the cursor


class Token(NamedTuple):
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_name(self) -> bool:
        return self.text.startswith('"') or bool(WORD.fullmatch(self.text))

    @property
    def name(self) -> str:
        """Without its quotes, and in the form in which the parser keeps names."""
        with suppress(ValueError):
            return composed(json.loads(self.text) if self.text.startswith('"') else self.text)
        return self.text[1:]


class Cursor:
    """A position in a text whose lines end with `\\n`.

    Attributes:
        word: the name, text or comment at the cursor. If there is none, it is empty.
        before: the tokens of the statement that come before the word.
        after: the tokens after the word, to the end of the line or, inside brackets, of the block.
        headers: for each block around the cursor, the tokens of the statement before its brace.
        brackets: the positions in `before` of the brackets that are still open.
    """

    def __init__(self, text: str, offset: int) -> None:
        self.text, self.offset = text, offset
        start = max(text.rfind("\n", 0, offset) + 1, offset - _REACH)
        near = list(_tokens(text, start, offset + _REACH))
        touched = [t for t in near if t.start <= offset <= t.end]
        words = [t for t in touched if t.is_name or (t.text[0] == "#" and t.start < offset)]
        self.word = words[-1] if words else Token("", offset)
        self.before = _statement(text, self.word.start)
        self.headers = [_header(text, brace) for brace in _open_braces(text, self.word.start)]
        self.brackets = _open_brackets(self.before)
        ends = ("{", "}", ";") if self.brackets else ("{", "}", ";", "\n")
        rest = (token for token in near if token.start >= self.word.end)
        self.after = list(takewhile(lambda token: token.text not in ends, rest))

    @property
    def definition(self) -> list[Token]:
        """The first line of the definition around the cursor, from its keyword on."""
        return self.headers[0] if self.headers else self.before

    @property
    def is_in_test(self) -> bool:
        return any(header and header[0].text == "test" for header in self.headers)

    @property
    def outer_words(self) -> list[str]:
        """The tokens of `before` that are not inside brackets."""
        words, depth = [], 0
        for token in self.before:
            words += [token.text] * (depth == 0)
            depth = max(depth + (token.text in "([") - (token.text in ")]"), 0)
        return words

    def owners(self, end: int | None = None) -> list[str] | None:
        """The names that lead to a word: `a` and `b` in `a[2].b.word`.

        It is None if something else is before a dot, as in `0.5`. `end` is the position in
        `before` of another word to use.
        """
        names: list[str] = []
        tokens = self.before[:end]
        while tokens and tokens[-1].text == ".":
            tokens.pop()
            while tokens and tokens[-1].text == "]":
                tokens = tokens[: (_open_brackets(tokens[:-1]) or [0])[-1]]
            if not tokens or not tokens[-1].is_name:
                return None
            names.insert(0, tokens.pop().name)
        return names

    def called(self) -> list[str] | None:
        """The dotted name of the call in which the word starts an argument, if there is one."""
        if not self.brackets or self.before[-1].text not in ("(", ","):
            return None
        bracket = self.brackets[-1]
        if self.before[bracket].text != "(" or not bracket:
            return None
        owners = self.owners(bracket - 1)
        return None if owners is None else [*owners, self.before[bracket - 1].name]

    def loop_variables(self) -> dict[str, Token]:
        """Those of the blocks around the cursor, and of the comprehensions in its statement."""
        statements = [*self.headers, [*self.before, self.word, *self.after]]
        pairs = (pair for tokens in statements for pair in pairwise(tokens))
        return {name.name: name for word, name in pairs if word.text == "for" and name.is_name}


def _tokens(text: str, start: int, end: int) -> Iterator[Token]:
    return (Token(found[0], found.start()) for found in _TOKEN.finditer(text, start, end))


def _statement(text: str, end: int) -> list[Token]:
    """The tokens of the statement that is unfinished at `end`."""
    start = max(end - _REACH, 0)
    if start:  # a whole line cannot begin inside a comment
        start = text.find("\n", start, end) + 1 or start
    tokens: list[Token] = []
    depth = 0
    for token in _tokens(text, start, end):
        continues = depth > 0 or (tokens and tokens[-1].text == ",")
        if token.text in ("{", "}", ";") or (token.text == "\n" and not continues):
            tokens, depth = [], 0
        elif token.text[0] not in "#\n" and (tokens or token.text != "else"):  # as in `else if`
            tokens.append(token)
            depth += (token.text in "([") - (token.text in ")]")
    return tokens


def _header(text: str, brace: int) -> list[Token]:
    """A brace can be on the line after its statement."""
    line_end = max(text.rfind("\n", 0, brace), 0)
    return _statement(text, brace if text[line_end:brace].strip() else line_end)


def _open_braces(text: str, end: int) -> list[int]:
    braces = []
    for found in _BLOCK.finditer(text, 0, end):
        if found[0] == "{":
            braces.append(found.start())
        elif found[0] == "}":
            del braces[-1:]
        elif found[0] == "\n":  # a new definition, even if the last one lacks its brace
            braces.clear()
    return braces[:1] + braces[1:][-20:]  # each header takes time, and the inner ones matter most


def _open_brackets(tokens: list[Token]) -> list[int]:
    brackets = []
    for position, token in enumerate(tokens):
        if token.text in ("(", "["):
            brackets.append(position)
        elif token.text in (")", "]"):
            del brackets[-1:]
    return brackets
