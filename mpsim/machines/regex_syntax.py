"""The notations of regular expressions: Python's, the textbooks' and JFLAP's."""

import re
import string
from typing import NamedTuple

from mpsim import limits
from mpsim.errors import MpsimError, Place

# Several characters look alike, and people type whichever they find.
EMPTY_WORD = "εϵɛλΛ"
_EMPTY_LANGUAGE = "∅Øø"
_UNION = "∪"  # noqa: RUF001
_DOTS = "·⋅∘"
_STAR, _PLUS = "∗", "⁺"  # noqa: RUF001
_ANY = "Σ"
NO_WORD = "(?!)"  # Python's way to match nothing at all
TEXTBOOK_SIGNS = " " + EMPTY_WORD + _EMPTY_LANGUAGE + _UNION + _DOTS + _STAR + _PLUS + _ANY

_COUNTED = re.compile(r"\{([0-9]{0,9})(,?)([0-9]{0,9})\}")
_COUNTS = {"*": (0, None), "+": (1, None), "?": (0, 1)}
_TEXTBOOK_COUNTS = [
    *((sign, _COUNTS["*"]) for sign in ("*", "^*", _STAR)),
    *((sign, _COUNTS["+"]) for sign in ("^+", _PLUS)),
    ("?", _COUNTS["?"]),
]
_NOT_IN_TEXTBOOKS = ".,[]{}^$!²³φϕΦ"
_CLASSES = {"d": string.digits, "w": string.ascii_letters + string.digits + "_"}


class Symbols(NamedTuple):
    members: str
    negated: bool = False


class Concatenation(NamedTuple):
    items: list["Node"]


class Choice(NamedTuple):
    items: list["Node"]


class Repeat(NamedTuple):
    item: "Node"
    least: int
    most: int | None


Node = Symbols | Concatenation | Choice | Repeat


class Parser:
    """The base of the parsers of all notations. `start` is the place of the first character."""

    def __init__(self, text: str, start: Place) -> None:
        self.text, self.at, self._start = text, 0, start
        self.named: set[str] = set()
        self.open_class: Place | None = None  # the first class that depends on the alphabet
        self._members = 0

    def whole(self) -> Node:
        tree = self._choice(0)
        if self.at < len(self.text):
            raise self._error("this `)` closes nothing")
        return tree

    def place(self, at: int) -> Place:
        start = self._start
        return start._replace(column=start.column + at) if start.line else start

    def _error(self, message: str, at: int | None = None, hint: str | None = None) -> MpsimError:
        return MpsimError(message, self.place(self.at if at is None else at), hint)

    def _take(self, wanted: str) -> bool:
        found = self.text.startswith(wanted, self.at)
        self.at += len(wanted) * found
        return found

    def _choice(self, depth: int) -> Node:
        raise NotImplementedError

    def _group(self, start: int, depth: int) -> Node:
        limits.NESTING.check(depth + 1, self.place(self.at))
        inner = self._choice(depth + 1)
        if not self._take(")"):
            raise self._error("this `(` is never closed", start)
        return inner

    def _symbols(self, found: Symbols, start: int) -> Symbols:
        if found.negated and self.open_class is None:
            self.open_class = self.place(start)
        if not found.members.isprintable():
            raise self._error("a symbol must be printable", start)
        self.named.update(found.members)
        self._members += len(found.members)
        limits.TRANSITIONS.check(self._members, self.place(start))
        return found

    def _characters(self) -> str:
        """One character, or the members of an escape such as `\\d`."""
        is_escape = self._take("\\")
        if self.at == len(self.text):
            raise self._error("the expression ends too soon")
        character = self.text[self.at]
        self.at += 1
        if is_escape and character.isascii() and character.isalnum():
            if character not in _CLASSES:
                raise self._error(f"`\\{character}` is not supported", self.at - 2)
            return _CLASSES[character]
        return character


class PythonParser(Parser):
    def whole(self) -> Node:
        self._take("^")
        return super().whole()

    def _choice(self, depth: int) -> Node:
        branches: list[list[Node]] = [[]]
        while self.at < len(self.text) and self.text[self.at] != ")":
            if self._take("|"):
                branches.append([])
            elif self.at == len(self.text) - 1 and self.text.endswith("$"):
                self.at += 1
            else:
                branches[-1].append(self._repeated(self._atom(depth)))
        return Choice([Concatenation(items) for items in branches])

    def _atom(self, depth: int) -> Node:
        start = self.at
        if self._count():
            hint = "a `\\` in front makes it a symbol"
            raise self._error("there is nothing to repeat here", start, hint)
        if self._take(NO_WORD):
            return Choice([])
        if self._take("("):
            if not self._take("?:") and self._take("?"):
                raise self._error("of the `(?` forms, only `(?:` and `(?!)` are supported", start)
            return self._group(start, depth)
        if self._take("^") or self._take("$"):
            raise self._error(
                "an anchor is allowed only at an end, because the whole word must match", start
            )
        if self._take("["):
            found = self._class()
        else:
            found = Symbols("", negated=True) if self._take(".") else Symbols(self._characters())
        return self._symbols(found, start)

    def _class(self) -> Symbols:
        start, negated, members = self.at - 1, self._take("^"), ""
        while not (members and self._take("]")):
            if self.at == len(self.text):
                raise self._error("this `[` is never closed", start)
            low = self._characters()
            if self.text.startswith("-]", self.at) or not self._take("-"):
                members += low
                continue
            high = self._characters()
            if len(low + high) != 2 or low > high:
                raise self._error(
                    "this range must go from a lower character to a higher one", start
                )
            members += "".join(map(chr, range(ord(low), ord(high) + 1)))
            limits.REGEX.check(len(members), self.place(start))
        return Symbols(members, negated)

    def _count(self) -> tuple[int, int | None] | None:
        if counts := _COUNTS.get(self.text[self.at : self.at + 1]):
            self.at += 1
            return counts
        if re.match(r"\{[0-9,]*[0-9]{10}", self.text[self.at : self.at + 25]):
            raise self._error("too large: this count has ten digits")
        match = _COUNTED.match(self.text, self.at)
        if match is None or match[0] == "{}":  # as in Python, such a brace is a symbol
            return None
        least = int(match[1] or 0)
        most = int(match[3]) if match[3] else None if match[2] else least
        if most is not None and most < least:
            raise self._error("the first count is above the second")
        self.at = match.end()
        return least, most

    def _repeated(self, item: Node) -> Node:
        if not (counts := self._count()):
            return item
        self._take("?")  # a lazy repeat matches the same whole words
        start = self.at
        if self._count():
            raise self._error("a repeat of a repeat needs parentheses", start)
        return Repeat(item, *counts)


class TextbookParser(Parser):
    """`+` means `or` and needs two sides, so Python's `a+` is an error here."""

    unions = "+|" + _UNION
    dots = _DOTS

    def _choice(self, depth: int) -> Node:
        if self._next() in ("", ")"):
            return Concatenation([])
        branches = [self._concatenation(depth)]
        while self._take_one_of(self.unions):
            branches.append(self._concatenation(depth))
        return Choice(branches)

    def _next(self) -> str:
        while self.text[self.at : self.at + 1].isspace():
            self.at += 1
        return self.text[self.at : self.at + 1]

    def _take_one_of(self, signs: str) -> bool:
        return bool(sign := self._next()) and sign in signs and self._take(sign)

    def _concatenation(self, depth: int) -> Node:
        items = [self._repeated(depth)]
        while self._take_one_of(self.dots) or self._next() not in ("", ")", *self.unions):
            items.append(self._repeated(depth))
        return Concatenation(items)

    def _repeated(self, depth: int) -> Node:
        start = self.at
        if self._next() in ("", ")", *self.unions, *self.dots):
            hint = "here `+` means `or`, and needs an expression on each side"
            raise self._error(
                "an expression is missing here", hint=hint if "+" in self.text else None
            )
        if self._count():
            raise self._error("there is nothing to repeat here", start)
        start = self.at
        item = self._group(start, depth) if self._take("(") else self._atom(start)
        is_optional = is_endless = False
        while counts := self._count():
            is_optional |= counts[0] == 0
            is_endless |= counts[1] is None
        return Repeat(item, int(not is_optional), None if is_endless else 1)

    def _count(self) -> tuple[int, int | None] | None:
        self._next()
        return next((counts for sign, counts in _TEXTBOOK_COUNTS if self._take(sign)), None)

    def _atom(self, start: int) -> Node:
        if self._take_one_of(EMPTY_WORD):
            return Concatenation([])
        if self._take_one_of(_EMPTY_LANGUAGE):
            return Choice([])
        if self._take(_ANY):
            return self._symbols(Symbols("", negated=True), start)
        if (sign := self._next()) in _NOT_IN_TEXTBOOKS:
            hint = (
                f"write `ab` for one after the other, `(a+b)` for either, `{_ANY}` for any symbol, "
                f"and `\\{sign}` for the symbol itself"
            )
            raise self._error(f"`{sign}` has no single meaning in textbooks", hint=hint)
        return self._symbols(Symbols(self._characters()), start)


class JflapParser(TextbookParser):
    """Only `+`, `*`, parentheses and the empty word are special. Even a blank is a symbol."""

    unions = "+"
    dots = ""

    def _next(self) -> str:
        return self.text[self.at : self.at + 1]

    def _count(self) -> tuple[int, int | None] | None:
        return _COUNTS["*"] if self._take("*") else None

    def _atom(self, start: int) -> Node:
        if self._take_one_of("!λε"):
            return Concatenation([])
        self.at += 1
        return self._symbols(Symbols(self.text[start]), start)
