"""Gives the tokens of a text to Lark's parser, and keeps track of statements and brackets."""

import re
from typing import Any

from lark import UnexpectedToken

from mpsim import limits
from mpsim.errors import MpsimError
from mpsim.language.parsing.blocks import Blocks, OpenBlock
from mpsim.language.parsing.grammar import Context, lexer, new_parser
from mpsim.language.parsing.tokens import CLOSERS, END, END_OF_TEXT, Token, place_of
from mpsim.language.parsing.words import DEFINITIONS

_SPACE = re.compile(r"[^\S\n]{0,500}")
_STRUCTURE = frozenset([*"\n;()[]{}", ""])


class RefusedError(Exception):
    """The parser cannot take this token. `error` is given if the rule of the grammar was met."""

    def __init__(self, token: Token, expected: set[str], error: MpsimError | None = None) -> None:
        self.token, self.expected, self.error = token, expected, error


class Reader:
    """Here, the line that opens a block counts as a statement, which ends with its `{`.

    Attributes:
        first: the first token of the statement that is being read, or None between statements.
        last: the token that was read last.
        brackets: the `(` and `[` that are open.
        continued: where the statement last went on to another line: the token before the line
            end, the innermost open bracket if there is one, and the token after the line end.
    """

    def __init__(self, text: str, start: str) -> None:
        self.text, self.is_file = text, start == "file"
        self.parser = new_parser(start)
        self.last = next(lexer().tokens(""))
        self.blocks = Blocks(OpenBlock("file", self.last, -1, 1))
        self.definition = ""  # the keyword of the latest definition
        self.first: Token | None = None
        self.brackets: list[Token] = []
        self.continued: tuple[Token, Token | None, Token] | None = None

    @property
    def context(self) -> Context:
        return self.blocks.open[-1].context

    def indent(self, token: Token) -> int:
        """The indentation of the token's line."""
        return len(self._margin(token).expandtabs(4))

    def begins_line(self, token: Token) -> bool:
        return len(self._margin(token)) == token.column - 1

    def _margin(self, token: Token) -> str:
        return _SPACE.match(self.text, token.line_start)[0]  # type: ignore[index]

    def read(self, start: Token | None = None) -> Token:
        """Reads from a token to the end of the text, and returns the token for that end.

        A line end is dropped inside brackets, after a comma and before `{`.
        """
        feed, brackets, blocks = self.parser.feed_token, self.brackets, self.blocks.open
        line_end, last = None, self.last
        try:
            for following in lexer().tokens(self.text, start):
                is_structure = following in _STRUCTURE
                if is_structure and following == "\n":
                    line_end = line_end or following
                    continue
                if line_end is not None:
                    if self.first is None:
                        if following == "else":  # it must not be joined to the `}` before it
                            feed(token := line_end)
                    elif brackets or last == "," or following == "{":
                        self.continued = last, brackets[-1] if brackets else None, following
                    elif following or self.is_file:
                        feed(token := line_end)
                        self.first = None
                    line_end = None
                token = following
                if self.first is None:
                    if blocks[-1].is_guessed:
                        self._leave_guessed_blocks(token)
                    self.first, self.continued = token, None
                if not is_structure:
                    feed(token)
                elif token:
                    self._feed_structure(token)
                else:
                    break
                last = token
            if self.is_file and self.first is not token:
                feed(token.replaced("", END))
            return token
        except UnexpectedToken as error:
            raise RefusedError(token, error.expected) from None
        except MpsimError as error:
            raise RefusedError(token, set(), error) from None
        finally:
            self.last = last

    def _feed_structure(self, token: Token) -> None:
        self.parser.feed_token(token)
        if token in CLOSERS:
            self.brackets.append(token)
            limits.NESTING.check(len(self.brackets), place_of(token))
        elif token in ")]":
            self.brackets.pop()
        else:
            if token == "{":
                assert self.first is not None
                self._enter(self.first, token, self.indent(self.first))
            elif token == "}":
                self.blocks.leave(token, self.indent(token) if self.begins_line(token) else None)
            self.first = None

    def _enter(self, keyword: str, brace: Token, indent: int, is_guessed: bool = False) -> None:
        if self.context == "file" and keyword in DEFINITIONS:
            self.definition = keyword
        context: Context = "test" if keyword == "test" else "block"
        depth = len(self.parser.value_stack) + 1
        self.blocks.enter(OpenBlock(context, brace, indent, depth, is_guessed))
        limits.NESTING.check(len(self.blocks.open) - 2, place_of(brace))

    def finish(self, end: Token) -> Any:
        """The syntax tree."""
        try:
            if self.is_file:
                self.parser.feed_token(end.replaced("", END))
            return self.parser.feed_token(end.replaced("", END_OF_TEXT), is_end=True)
        except UnexpectedToken as error:
            raise RefusedError(end, error.expected) from None

    # The rest changes the state of the parser, so that it can go on after a mistake.

    def drop_statement(self, refused: Token) -> None:
        """Takes what has been read of the present statement off the parser's stack."""
        if self.first is not refused:
            depth = self.blocks.open[-1].depth
            del self.parser.value_stack[depth:], self.parser.state_stack[depth + 1 :]
        self.first = None
        self.brackets.clear()

    def guess_block(self, words: list[str], at: Token, indent: int) -> None:
        """Opens a block with these words, in place of a first line that is broken or missing."""
        for word in [*words, "{"]:
            self.parser.feed_token(at.replaced(word, next(lexer().tokens(word)).type))
        self._enter(words[0], at, indent, is_guessed=True)

    def add_closing_brace(self, at: Token) -> None:
        self.parser.feed_token(at.replaced("}", lexer().types["}"]))

    def _leave_guessed_blocks(self, token: Token) -> None:
        """In a definition, a guessed block also ends where the indentation says so."""
        if token and self.begins_line(token):
            blocks, indent = self.blocks.open, self.indent(token) + (token == "}")
            while len(blocks) > 2 and blocks[-1].is_guessed and indent <= blocks[-1].indent:
                self.add_closing_brace(token)
                self.blocks.abandon()
                self.blocks.in_doubt = True
