"""Explains a syntax error, and says how to correct it.

Each row of `_HABITS` and `_EDITS` describes a kind of mistake and how to change the text. A changed
statement is only shown if the parser accepts it.
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from mpsim.errors import MpsimError, listing
from mpsim.language.parsing.grammar import Context, first_refused, lexer
from mpsim.language.parsing.reader import Reader, RefusedError
from mpsim.language.parsing.tokens import CLOSERS, END, END_OF_TEXT, STRAY, Token, place_of
from mpsim.language.parsing.words import CELL_WORDS, DEFINITIONS, keywords

_LONGEST = 200  # characters in a statement that is shown corrected
_MOST_CHANGES = 12


class _Fix(NamedTuple):
    pattern: str
    replacement: str | None  # None if there is only advice
    advice: str
    only_in: str = ""  # `fsm`, `circuit`, `test` or `file`


_VALUED = "|".join(word for word, type_ in CELL_WORDS.items() if type_ == "CELL_SETTING")
_KINDS = "|".join(word for word, type_ in CELL_WORDS.items() if type_ == "CELL_KIND")
_SETTING = rf"(?:{_VALUED}|weights?|delays?|order|init|lag|within)"
_ONLY_CELLS = "only a cell has settings, as in `output y; cell y threshold 2`"
_FIBER = "a fiber is written `a -> b`, and a veto `a -| b`"
_TRANSITION = "a transition is written `A -> B on 0`"
_OPERATORS = "the operators are Python's: `and`, `or`, `not`, and `^` for exclusive or"
_COMMENT = "a comment starts with `#`"
_LOOP = "a loop is written `for i in range(4) { ... }`"
_BRACES = "a block goes in braces: `{ ... }`"

# What people write who are used to another notation.
_HABITS = [
    _Fix(r"\A(//|--|%)|/\*", None, _COMMENT),
    _Fix(r"\Aelse\b", None, "write `} else {` on one line"),
    _Fix(r"\b(elif|elsif|elseif)\b", None, "write `} else if ... {`"),
    _Fix(r"\A(end|endif|endfor|endmodule|done|begin)\Z", None, _BRACES),
    _Fix(
        r"\A(final|accepting)\s+(?=\w)", "accept ", "accepting states are written `accept Q1, Q2`"
    ),
    _Fix(r"\A(alphabet|sigma)\b\s*[=:]?\s*", "symbols ", "an alphabet is written `symbols a, b`"),
    _Fix(r"\Ainitial\s+(?=\w)", "start ", "the start state is written `start Q0`"),
    _Fix(r"\s*-+\s*(\w+)\s*-+>\s*(\w+)", r" -> \2 on \1", _TRANSITION, "fsm"),
    _Fix(r"(->\s*\w+)\s*(:|with\b|when\b|if\b)\s*", r"\1 on ", _TRANSITION, "fsm"),
    _Fix(r"->\s*\w+\s*\[\s*label", None, _TRANSITION),
    _Fix(r"[\u2010-\u2015\u2212]", "-", "this dash is not a hyphen, so retype it"),
    _Fix(r"=>|--+>|→|- >", "->", _FIBER),
    _Fix(r"\A(.+?)\s*<-\s*([^\s,]+)", r"\2 -> \1", _FIBER),
    _Fix(r"['“”‘’]", '"', "text goes in straight double quotes"),  # noqa: RUF001
    _Fix(rf"\b({_SETTING})\s*[=:]\s*", r"\1 ", "a setting is written `threshold 2`"),
    _Fix(r"\s*&&\s*", " and ", _OPERATORS),
    _Fix(r"\s*\|\|\s*", " or ", _OPERATORS),
    _Fix(r"!(?!=)\s*", "not ", _OPERATORS),
    _Fix(r"=.*\b(xor|nand|nor|XOR|AND|OR|NOT)\s+[\w(]", None, _OPERATORS),
    _Fix(
        r"=\s*(.+?)\s*\?\s*(.+?)\s*:\s*",
        r"= \2 if \1 else ",
        "a choice is written `x if condition else y`",
    ),
    _Fix(r"(\w\[[^][,]*),\s*", r"\1][", "each index has its own brackets"),
    _Fix(r"\bin\s+(\w+)\s*\.\.\s*(\w+)", r"in range(\1, \2)", "`range(0, 4)` counts from 0 to 3"),
    _Fix(r"\Afor\s*\(\s*(\w+\s+in\b.*)\)", r"for \1", "`for` has no brackets around it"),
    _Fix(r"\Afor\s*(\(|\w+\s*=.*\bto\b)|\Awhile\b", None, _LOOP),
    _Fix(
        r"\A(symbols|accept|start|state|input|output)\s*=?\s*\{(.*)\}",
        r"\1 \2",
        "no braces are needed",
    ),
    _Fix(r"(\bon\b.*?)\s*(/|\boutput\b)\s*", r"\1 emit ", "an output comes after `emit`", "fsm"),
    _Fix(rf"\b({_SETTING}\s+-?\d+),(?=\d)", r"\1.", "a number has a decimal point"),
    _Fix(rf"\A(input|output)\s.*\s({_VALUED}|{_KINDS})\b(?!,)", None, _ONLY_CELLS),
    _Fix(r"\A((?:for|if|test|circuit|fsm|logic)\b.*?)\s*:\Z", r"\1 {", _BRACES),
    _Fix(r":\s*([-\d.\s]*,[-\d.,\s]*)\Z", r": [\1]", "values with commas go in brackets", "test"),
    _Fix(r"\Aif\s*\[", None, 'an array named `if` needs quotes: `"if"[0]`'),
    _Fix(
        r"\Atest\s+(?!lag |with |within )(\w[\w ]*?)\s*\{",
        r'test "\1" {',
        "the name goes in quotes",
    ),
    _Fix(r"\Aimport\s+([\w./-]+)", r'import "\1"', "the name of a file goes in quotes"),
    _Fix(rf"\A({_KINDS})\s+(?:cell\s+)?(\w\S*)", r"cell \2 \1", "the kind comes after the name"),
    _Fix(rf"\Acell\s+({_KINDS})\s+(\w\S*)", r"cell \2 \1", "the kind comes after the name"),
    _Fix(r"\A(input|output|cell)\s*(\[[^][]*\])\s*(\w+)", r"\1 \3\2", "the size follows the name"),
    _Fix(r"\A((?:input|output|cell)\b.*?\w)\((\w+)\)", r"\1[\2]", "a size goes in square brackets"),
    _Fix(r"\Acell\s+\w+\s*=", None, "a cell gets its value through fibers, as in `a -> b`"),
    _Fix(r"\Ainput\s+\w+\s*=", None, "an input gets its values from a `test` or from the stimulus"),
]

# Small changes at the token that the parser refused, whose start is marked with `@`.
_EDITS = [
    _Fix(r"@//", "#", _COMMENT),
    _Fix(r"\Acell(.*)@,\s*", r"cell\1; cell ", "each `cell` statement has one set of settings"),
    _Fix(r"\A(input|part|let|meta)(.*)@,\s*", r"\1\2; \1 ", "this needs a statement of its own"),
    _Fix(r"\s+@(?=(input|output|cell|part|let|meta)\s+\w)", "; ", "two statements need a `;`"),
    _Fix(rf",\s*({_SETTING}|each|all)\s*@", r" \1 ", "settings are not separated by commas"),
    _Fix(rf"@,(?=\s*({_SETTING}|each|all)\b)", "", "settings are not separated by commas"),
    _Fix(rf"\s@with(?=\s+{_SETTING})", "", "a setting is written `threshold 2`"),
    _Fix(
        r"\A(cell\s+\S+)\s+@(?=[-\d])", r"\1 threshold ", "a number needs the name of its setting"
    ),
    _Fix(r"(->\s*\S+?)\s*@:?\s*(?=[-\d])", r"\1 weight ", "a weight needs its name", "circuit"),
    _Fix(r"(->\s*\S+)\s+@", r"\1 on ", _TRANSITION, "fsm"),
    _Fix(r"\A((?:let|meta|part)\s+\S+?)\s*@:?\s*", r"\1 = ", "a `=` is missing"),
    _Fix(r"\A(for\s+\w+)\s*@=?\s*", r"\1 in ", "a loop needs `in`"),
    _Fix(r"\A(if\b.*)@=", r"\1==", "a comparison is written `==`"),
    _Fix(r"@(==|:=)", "=", "a value is given with `=`"),
    _Fix(r"\A(\S+?)\s*@=?\s*(?=[-\d\[])", r"\1: ", "a row of a test has a `:`", "test"),
    _Fix(r"\A(\w+)\s*@:\s*", r"\1 ", "no `:` is needed"),
    _Fix(r"\s*@(>|-|to\b)\s*", " -> ", _FIBER),
    _Fix(r"(\d)@(?=[^\W\d])", r"\1 * ", "a product needs `*`"),
    _Fix(r"@(\d+)([^\W\d]\w*)", r"\2\1", "a name cannot start with a digit"),
    _Fix(r"\s+@(?=[\w\"\[])", ", ", "the items of a list are separated by commas"),
    _Fix(r"(\w)@-(?=[^\W\d])", r"\1_", "a name cannot contain `-`"),
    _Fix(r"\s*@\Z", " {", _BRACES),
    _Fix(r"\s*@[,.:)\]]", "", "this character is not needed"),
]

# Words that people use in place of a keyword at the start of a statement.
_SYNONYMS = {
    "cell": "neuron neurons node nodes unit units gate wire reg hidden",
    "input": "in",
    "output": "out return",
    "let": "var const constant int float set param parameter define",
    "part": "instance component subcircuit use",
    "circuit": "module net network def function class entity",
    "fsm": "machine automaton dfa nfa",
    "import": "include require",
    "symbols": "letters",
}
_STATEMENTS = "input output cell part let meta for if test symbols start state accept enable"
_FIRST_WORDS: dict[Context, list[str]] = {
    "file": [*DEFINITIONS, "import"],
    "block": _STATEMENTS.split(),
    "test": ["init"],
}


def unexpected(token: Token, hint: str | None = None) -> MpsimError:
    place = place_of(token)
    if token.type == STRAY and token[0] == '"':
        return MpsimError("this quote is never closed", place._replace(width=1), hint)
    if token.type == STRAY:
        wrong = next((c for c in token if not f"a{c}".isidentifier()), token[0])
        shown = f"`{wrong}`" if wrong.isprintable() else f"U+{ord(wrong):04X}"
        if not token.isascii():
            hint = hint or "such a name goes in double quotes"
        return MpsimError(f"unexpected character {shown}", place, hint)
    if token.type in (END, END_OF_TEXT):
        what = "the statement" if token else "the text"
        return MpsimError(f"reached the end of {what} too soon", place, hint)
    return MpsimError(f"unexpected `{token[:40]}`", place, hint)


def unfinished(token: Token, hint: str | None = None) -> MpsimError:
    """The error for a bracket or a comma, after which the statement does not go on."""
    if token == ",":
        return MpsimError("nothing follows this comma", place_of(token), "remove it")
    hint = hint or f"add the `{CLOSERS[token]}`"
    return MpsimError(f"this `{token}` is never closed", place_of(token), hint)


def misplaced(first: Token, needed: Context) -> MpsimError:
    if needed == "test":
        message, hint = "this row is outside a test", "put it in `test { ... }`"
    else:
        message = "this statement is outside a definition"
        hint = "put it in `circuit NAME { ... }`, or in an `fsm` or `logic`"
    return MpsimError(message, place_of(first), hint)


def explain(
    refusal: RefusedError, reader: Reader, first: Token, brackets: list[Token]
) -> MpsimError:
    """The error for a refused token. `first` begins its statement, and `brackets` are open."""
    token = refusal.token
    statement = _Statement(reader, first, token)
    if token.type == STRAY and token[0] == '"':
        return unexpected(token)
    if habit := statement.habit():
        return unexpected(token, habit)
    if error := statement.wrong_first_word():
        return error
    if brackets and (fixed := statement.with_closer(brackets[-1])) is not None:
        return unfinished(brackets[-1], fixed)
    hint = statement.misspelling() or statement.edit() or statement.misplacement()
    if hint is None and (error := statement.unknown_first_word()):
        return error
    if hint is None and token.type != STRAY:
        hint = _expected(refusal.expected, statement.where)
    return unexpected(token, hint)


def _expected(types: set[str], where: str) -> str | None:
    if "NAME" in types:
        return "expected a value" if {"LPAR", "PLUS"} <= types else "expected a name"
    if "ON" in types and where == "fsm":
        return "expected `on` or `else`, as in `A -> B on 0`"
    if "EXCITES" in types and "ON" not in types:
        return _TRANSITION if where == "fsm" else _FIBER
    if "PLUS" in types:  # the parser has not yet found out what the expression is a part of
        return "expected an operator, or the end of the expression"
    if "CELL_SETTING" in types:
        return "expected a kind of cell, or a setting such as `threshold 2`"
    if "WEIGHT" in types:
        return "expected a setting such as `weight 2` or `delay 2`"
    choices = sorted(
        word for word, type_ in lexer().types.items() if type_ in types and word not in "}"
    )
    return f"expected {'one of ' * (len(choices) > 1)}{listing(choices)}" if choices else None


class _Statement:
    """The text of a broken statement, on which corrections are tried."""

    def __init__(self, reader: Reader, first: Token, refused: Token) -> None:
        self.first, self.refused, self.context = first, refused, reader.context
        self.where: str = reader.context
        if reader.context == "block":
            self.where = "fsm" if reader.definition == "fsm" else "circuit"
        source = reader.text[first.start : first.start + _LONGEST]
        self.at, self.text = refused.start - first.start, ""
        self.words: list[Token] = []
        for token in lexer().tokens(source):
            is_end = token.type == END or not token or (token == "}" and "{" not in self.words)
            if token.start >= self.at and is_end:
                if token.start < _LONGEST:  # or else the statement is too long
                    break
                self.text = ""
                break
            self.text = source[: token.end]
            self.words.append(token)
            if token == "{" and token.start > self.at:
                break
        self.at = min(self.at, len(self.text))
        if not reader.is_file:
            self.text, self.words = "", []

    def _refused_at(self, text: str, context: Context | None = None) -> int | None:
        tokens = [token for token in lexer().tokens(text) if token != "\n"]
        if text.endswith((",", *CLOSERS)) and self.at < len(self.text) - 1:
            tokens.pop()  # the statement goes on in the next line
        refused = first_refused(tokens, context or self.context)
        return None if refused is None else refused.start

    def _corrected(self, text: str, changes: int = 1) -> str | None:
        """The text, if it is right. It may need further edits, as `input a, b c` does."""
        if (at := self._refused_at(text)) is None:
            return text
        for fix in self._fixes(_EDITS) if changes < _MOST_CHANGES else ():
            if edited := self._edited(fix, text, at):
                return self._corrected(edited, changes + 1)
        return None

    def _edited(self, fix: _Fix, text: str, at: int) -> str | None:
        """The text after an edit, if the parser then gets further than before."""
        assert fix.replacement is not None
        marked = f"{text[:at]}@{text[at:]}"
        edited, count = re.subn(fix.pattern, fix.replacement, marked, count=1)
        if not count:
            return None
        refused = self._refused_at(edited)
        return edited if refused is None or len(edited) - refused < len(text) - at - 1 else None

    def _fixes(self, fixes: list[_Fix]) -> Iterator[_Fix]:
        return (fix for fix in fixes if self.text and fix.only_in in ("", self.where))

    def habit(self) -> str | None:
        matching = [fix for fix in self._fixes(_HABITS) if re.search(fix.pattern, self._code)]
        text, used = self.text, []
        for fix in matching:
            if fix.replacement is None:
                return fix.advice
            changed = re.sub(fix.pattern, fix.replacement, text)
            refused = self._refused_at(changed)
            if refused is None or len(changed) - refused < len(self.text) - self.at - 1:
                text = changed
                used.append(fix)
            if refused is None:
                break
        if not used:
            return None
        return _with_text(used[0].advice, self._corrected(text))

    @property
    def _code(self) -> str:
        """The text without the content of its strings."""
        return re.sub(r'"[^"]*"', '""', self.text)

    def edit(self) -> str | None:
        for fix in self._fixes(_EDITS):
            edited = self._edited(fix, self.text, self.at)
            if edited and (text := self._corrected(edited)) and not self._is_unknown_word(fix):
                return _with_text(fix.advice, text)
        return None

    def _is_unknown_word(self, fix: _Fix) -> bool:
        """`connect a -> b` is accepted with a comma, but that is not what it means."""
        return fix.replacement == ", " and self._begins_with_two_words and len(self.first) > 3

    @property
    def _begins_with_two_words(self) -> bool:
        second = self.words[1] if len(self.words) > 1 else None
        return second is not None and second.start == self.at and second.isidentifier()

    def wrong_first_word(self) -> MpsimError | None:
        word, known = self.first.lower(), _FIRST_WORDS[self.context]
        if not self.text or not word.isidentifier() or self.first in known:
            return None
        meant = [key for key in known if word in _SYNONYMS.get(key, "").split()]
        for keyword in meant or get_close_matches(word, known, n=2):
            text = self._corrected(keyword + self.text[len(word) :])
            if text and (meant or len(word) > 3 or text.endswith(self.text[len(word) :])):
                hint = _with_text(f"did you mean `{keyword}`?", text)
                return MpsimError(self._no_such_statement, place_of(self.first), hint)
        return None

    def unknown_first_word(self) -> MpsimError | None:
        if self.context == "file" and self.at == 0 and self.first.isidentifier():
            hint = "a file holds `import`, `circuit`, `fsm` and `logic`"
        elif (
            self.context == "block" and self._begins_with_two_words and self.first not in keywords()
        ):
            rest = self.text[self.at :]
            if self._refused_at(rest) is None:
                hint = _with_text("leave this word out", rest)
            elif self.where == "fsm":
                hint = _TRANSITION
            else:
                hint = "a cell is declared as `cell y`, and a fiber is written `a -> b`"
        else:
            return None
        return MpsimError(self._no_such_statement, place_of(self.first), hint)

    @property
    def _no_such_statement(self) -> str:
        return f"no statement begins with `{self.first[:40]}`"

    def misspelling(self) -> str | None:
        word, end = self.refused, self.at + len(self.refused)
        if not self.text or not word.isidentifier():
            return None
        for keyword in get_close_matches(word.lower(), [*keywords(), *CELL_WORDS], cutoff=0.7):
            if self._refused_at(self.text[: self.at] + keyword + self.text[end:]) is None:
                return f"did you mean `{keyword}`?"
        return None

    def with_closer(self, bracket: Token) -> str | None:
        """Advice, if the mistake is that the bracket is not closed."""
        closer, before, rest = CLOSERS[bracket], self.text[: self.at].rstrip(), self.text[self.at :]
        if self.refused in CLOSERS.values() and self.refused != closer:
            choices = [before + closer + rest, before + closer + rest[1:]]
        elif self.refused.type in (END, END_OF_TEXT) or self.refused in ("{", "}"):
            choices = [f"{before}{closer} {rest}".rstrip()]
        else:
            text = f"{before}{closer} {rest}"
            return _with_text("", text) if self.text and self._refused_at(text) is None else None
        right = (text for text in choices if self.text and self._refused_at(text) is None)
        return _with_text("", next(right, None))

    def misplacement(self) -> str | None:
        if self.context == "test" and self.text and self._refused_at(self.text, "block") is None:
            return "a test holds only rows, such as `x: 0 1 1`"
        if self.context != "file" and self.text and self._refused_at(self.text, "file") is None:
            return f"`{self.first}` belongs outside all braces"
        return None


def _with_text(advice: str, text: str | None) -> str:
    if text is None or "\n" in text:
        return advice
    joint = " " if advice.endswith("?") else "; " if advice else ""
    return f"{advice}{joint}{'Write' if advice.endswith('?') else 'write'} `{text}`"
