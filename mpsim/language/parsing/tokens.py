"""Splits source text into the terminals of the grammar.

Lark's own lexer stops at the first bad character. This one returns it as a token that no rule
accepts, and it can start again at any token.
"""

import re
from collections.abc import Iterable, Iterator
from contextvars import ContextVar

from lark.lexer import TerminalDef

from mpsim.errors import Place
from mpsim.language.parsing.words import CELL_WORDS

END, STRAY, END_OF_TEXT = "_END", "STRAY", "$END"  # types of token
CLOSERS = {"(": ")", "[": "]"}

# All files share one parser, so the file that is being parsed is stored outside it.
current_file: ContextVar[Place] = ContextVar("current_file")


class Token(str):
    __slots__ = ("column", "line", "start", "type")
    type: str
    line: int
    column: int
    start: int  # the position in the text

    @property
    def end(self) -> int:
        return self.start + len(self)

    @property
    def line_start(self) -> int:
        return self.start - self.column + 1

    def replaced(self, text: str, type_: str) -> "Token":
        """Another token at the same place."""
        token = Token(text)
        token.type, token.line, token.column, token.start = (
            type_,
            self.line,
            self.column,
            self.start,
        )
        return token


def place_of(token: Token) -> Place:
    file = current_file.get()
    # This is twice as quick as `Place(...)`, and nearly every token needs it.
    return tuple.__new__(Place, (file.file, token.line, token.column, len(token), file.text))


class Lexer:
    def __init__(self, terminals: Iterable[TerminalDef], ignored: Iterable[str]) -> None:
        patterns = {terminal.name: terminal.pattern for terminal in terminals}
        space = "|".join(patterns.pop(name).to_regexp() for name in ignored)
        fixed = {p.value: name for name, p in patterns.items() if p.type == "str"}
        signs = sorted((text for text in fixed if not text.isalpha()), key=len, reverse=True)
        groups = {name: p.to_regexp() for name, p in patterns.items() if p.type == "re"}
        groups["SIGN"] = "|".join(map(re.escape, signs))
        groups[STRAY] = r'".*|.|\Z'  # a quote that is never closed takes the rest of its line
        choices = "|".join(f"(?P<{name}>{pattern})" for name, pattern in groups.items())
        self._pattern = re.compile(f"(?:{space})*+(?:{choices})")
        self.types = fixed | CELL_WORDS | {"": END_OF_TEXT}

    def tokens(self, text: str, first: Token | None = None) -> Iterator[Token]:
        """The tokens from `first` on, or else from the start. The last is `END_OF_TEXT`."""
        start, line, before_line = 0, 1, -1
        if first is not None:
            start, line, before_line = first.start, first.line, first.line_start - 1
        type_of = self.types.get
        for match in self._pattern.finditer(text, start):
            group: str = match.lastgroup  # type: ignore[assignment]
            token = Token(word := match[group])
            token.type = type_of(word, group)
            token.line = line
            token.start = start = match.start(group)
            token.column = start - before_line
            if word == "\n":
                line, before_line = line + 1, start
            elif group == "NAME" and not word.isidentifier():
                token.type = STRAY
            yield token
            if not word:
                return
