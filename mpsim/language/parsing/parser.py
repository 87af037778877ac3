"""Parses source text, and gives syntax errors a hint about what was probably meant."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import platformdirs
from lark import Lark, Token, UnexpectedCharacters, UnexpectedToken

from mpsim import limits
from mpsim.circuit.kinds import CELL_KINDS, SETTINGS
from mpsim.errors import MpsimError, Place, did_you_mean
from mpsim.language.parsing import syntax
from mpsim.language.parsing.tree_builder import TreeBuilder, current_file, place_of
from mpsim.support.files import bundled
from mpsim.support.unicode import composed

# The token type of each word in the table of kinds. `init` is a keyword of the grammar itself.
CELL_WORDS = dict.fromkeys(CELL_KINDS, "CELL_KIND") | {
    name: "CELL_FLAG" if setting.is_flag else "CELL_SETTING"
    for name, setting in SETTINGS.items()
    if name != "init"
}
_VALUED = "|".join(word for word, type_ in CELL_WORDS.items() if type_ == "CELL_SETTING")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_STATEMENTS = "input output cell part let meta for if test symbols start state accept enable"
_MISTAKES = {
    r"\A\s*else\b": "write `} else {` on one line",
    r"\belif\b": "write `} else if ... {`",
    r"\A\s*(final|accepting)\s+\w": "accepting states are written `accept Q1, Q2`",
    r"\A\s*(alphabet|sigma)\b": "an alphabet is written `symbols a, b`",
    r"\A\s*initial\s+\w": "the start state is written `start Q0`",
    r"-+\s*\w+\s*-+>|->\s*\w+\s*[:\[]\s*(label|\w+\s*\Z)": "a transition is written `A -> B on 0`",
    r"[\u2010-\u2015\u2212][>|]": "this dash is not a hyphen: retype it, as in `a -> b`",
    r"=>|-->|<-|→|- >": "a fiber is written `a -> b`, and a veto `a -| b`",
    r"\A\s*//|/\*": "a comment starts with `#`",
    r"['“”‘’]": 'text goes in straight double quotes: "..."',  # noqa: RUF001
    rf"\b({_VALUED}|weights?|delays?|order)\s*[=:]": "a setting is written `threshold 2`",
    r"=.*(&&|\|\||!(?!=)|\b(xor|nand|nor|XOR|AND|OR|NOT)\s+\w)": (
        "the operators are Python's: `and`, `or`, `not`, and `^` for exclusive or"
    ),
    r"=.*\?.*:": "a choice is written `x if condition else y`",
    r"\w\[[^][]*,": "each index has its own brackets: `grid[1][2]`",
    r"\A\s*(for|if)\b.*:\s*\Z": "a block goes in braces: `{ ... }`",
    r":[-\d.\s]*,": "values other than bits go in brackets: `[5, 9]`",
    r"\A\s*if\s*\[": 'an array named `if` needs quotes: `"if"[0]`',
}


@cache
def _parser() -> Lark:
    # Lark's default cache is a pickle in the shared temporary folder, where others can write.
    folder = platformdirs.user_cache_path("mpsim")
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return Lark(
        (bundled("grammar") / "mpsim.lark").read_text(encoding="utf-8"),
        parser="lalr",
        lexer="basic",
        start=["file", "expr"],
        transformer=TreeBuilder(),
        cache=str(folder / "grammar.pickle"),
    )


def parse_file(text: str, name: str) -> list[syntax.Import | syntax.Definition]:
    return _parse(text, name, "file")


def parse_expression(text: str, name: str) -> syntax.Expr:
    return _parse(text, name, "expr")


def _parse(text: str, name: str, start: str) -> Any:
    text = re.sub("\r\n?", "\n", composed(text.removeprefix("\ufeff")))
    current_file.set(Place(name, text=text))
    parser = _parser().parse_interactive(text, start)
    tokens = _Tokens()
    try:
        for token in tokens.statements(parser.lexer_thread.lex(parser.parser_state)):
            parser.feed_token(token)
        if tokens.opened:
            raise tokens.unclosed()
        return parser.feed_eof(tokens.last)
    except UnexpectedCharacters as error:
        place = Place(name, error.line, error.column, 1, text)
        cause = "this quote is never closed" if error.char == '"' else _stray(error.char)
        raise MpsimError(cause, place, _common_mistake(place)) from None
    except UnexpectedToken as error:
        raise _unexpected(error, tokens) from None


class _Tokens:
    """Keeps track of open brackets, and drops the line ends that do not end a statement."""

    def __init__(self) -> None:
        self.opened: list[Token] = []
        self.last: Token | None = None
        self.statement: list[Token] = []  # its first two tokens
        self.is_machine = False
        self._braces = 0

    def statements(self, tokens: Iterable[Token]) -> Iterator[Token]:
        line_end = None
        for token in tokens:
            if token == "\n":
                if line_end is None and self._braces == len(self.opened) and self.last != ",":
                    line_end = token
                continue
            if line_end is not None and token != "{":
                yield line_end
                self.statement = []
            line_end = None
            self._note(token)
            yield token
            self.last = token

    def _note(self, token: Token) -> None:
        if token.type == "NAME" and not token.isidentifier():
            wrong = next((c for c in token if not f"a{c}".isidentifier()), token[0])
            place = place_of(token)
            hint = _common_mistake(place) or "such a name goes in double quotes"
            raise MpsimError(_stray(wrong), place, hint)
        token.type = CELL_WORDS.get(token.value, token.type)
        if token in ("circuit", "fsm", "logic") and not self.opened and not self.statement:
            self.is_machine = token == "fsm"
        if token in _CLOSERS:
            self.opened.append(token)
            self._braces += token == "{"
            depth = self._braces - 1 if token == "{" else len(self.opened) - self._braces
            limits.NESTING.check(depth, place_of(token))
        elif token in (")", "]", "}") and self.opened:
            if _CLOSERS[self.opened[-1]] != token:
                raise self.unclosed()
            self._braces -= self.opened.pop() == "{"
        if token in ("{", "}", ";"):
            self.statement = [*self.statement[:1], token] if token == "{" else []
        elif self.statement[-1:] == ["{"]:
            self.statement = [token]
        elif len(self.statement) < 2:
            self.statement.append(token)

    def unclosed(self) -> MpsimError:
        return MpsimError(f"this `{self.opened[-1]}` is never closed", place_of(self.opened[-1]))


def _stray(character: str) -> str:
    shown = f"`{character}`" if character.isprintable() else f"U+{ord(character):04X}"
    return f"unexpected character {shown}"


def _common_mistake(place: Place) -> str | None:
    line = place.source_line.partition("#")[0][:500]
    return next((hint for shape, hint in _MISTAKES.items() if re.search(shape, line)), None)


def _unexpected(error: UnexpectedToken, tokens: _Tokens) -> MpsimError:
    token = error.token
    place = place_of(token)
    inner = [opener for opener in tokens.opened if opener is not token][-1:]
    if token.type == "NAME" and tokens.statement[1:] == [token] and inner == ["{"]:
        first = tokens.statement[0]
        if first.type == "NAME" and (hint := did_you_mean(first, _STATEMENTS.split())):
            return MpsimError(f"no statement begins with `{first}`", place_of(first), hint)

    ending = {"$END": "the end of the text", "_END": "the end of the statement"}
    patterns = {terminal.name: terminal.pattern for terminal in _parser().terminals}
    words = [patterns[n].value for n in error.expected if n in patterns and n not in ending]
    cell_words = [word for word, type_ in CELL_WORDS.items() if type_ in error.expected]
    words = sorted([word for word in words if len(word) < 12] + cell_words)
    keywords = [word for word in words if word.isalpha()]
    if "ON" in error.expected and "NAME" not in error.expected and tokens.is_machine:
        hint = "expected `on` or `else`, as in `A -> B on 0`"
    elif "NAME" in error.expected:
        wanted = "a value" if "LPAR" in error.expected and "PLUS" in error.expected else "a name"
        hint = f"expected {wanted}"
    else:
        choices = keywords if len(words) > 12 else words
        choices = [word for word in choices if word not in ("and", "or", "not", "if")]
        hint = did_you_mean(token, keywords) or (
            "expected " + " or ".join(f"`{word}`" for word in choices) if choices else None
        )
    unclosed = inner and inner != ["{"] and inner[0].line != token.line
    found = f"reached {ending[token.type]} too soon" if token.type in ending else None
    return MpsimError(
        found or f"unexpected `{token[:40]}`",
        place,
        _common_mistake(place) or (f"is the `{inner[0]}` closed?" if unclosed else hint),
        place_of(inner[0]) if unclosed else None,
    )
