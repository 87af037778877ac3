"""A regular expression as a machine: Glushkov's, with a state for each symbol or class in it."""

import re
import string
from collections.abc import Sequence
from typing import NamedTuple

from mpsim import limits
from mpsim.errors import MpsimError, Place, located
from mpsim.machines.machine import ACCEPT, Machine, Transition

_COUNTED = re.compile(r"\{([0-9]{0,9})(,?)([0-9]{0,9})\}")
_COUNTS = {"*": (0, None), "+": (1, None), "?": (0, 1)}
_CLASSES = {"d": string.digits, "w": string.ascii_letters + string.digits + "_"}


class _Symbols(NamedTuple):
    members: str
    negated: bool = False


class _Sequence(NamedTuple):
    items: list["_Node"]


class _Choice(NamedTuple):
    items: list["_Node"]


class _Repeat(NamedTuple):
    item: "_Node"
    least: int
    most: int | None


_Node = _Symbols | _Sequence | _Choice | _Repeat


def regex_machine(text: str, symbols: Sequence[str] = ()) -> Machine:
    """Accepts the words that match as a whole. `symbols` adds to those that the text names."""
    place = Place("<regex>", 1, text=text)
    limits.REGEX_TEXT.check(len(text), place)
    parser = _Parser(text, bool(symbols))
    tree = parser.whole()
    alphabet = sorted({*parser.named, *symbols})
    with located(place):
        limits.REGEX.check(_size(tree))
        builder = _Builder(alphabet)
        whole = builder.add(tree)
        builder.link([0], whole.first)
    states = [f"q{position}" for position in range(len(builder.members))]
    transitions = [
        Transition(states[a], symbol, states[b], cell=f"c_{builder.titles[b]}_to_{states[b]}")
        for a, b in builder.links
        for symbol in builder.members[b]
    ]
    accepting = {
        states[position]: frozenset([ACCEPT]) for position in whole.last + [0] * whole.empty
    }
    return Machine(
        "regex", states, ["q0"], transitions, {ACCEPT: ()}, alphabet, moore=accepting, place=place
    )


class _Parser:
    def __init__(self, text: str, has_alphabet: bool) -> None:
        self.text, self.at, self.has_alphabet = text, 0, has_alphabet
        self.named: set[str] = set()
        self._members = 0

    def whole(self) -> _Node:
        self._take("^")
        tree = self._choice(0)
        if self.at < len(self.text):
            raise self._error("this `)` closes nothing")
        return tree

    def _place(self, at: int) -> Place:
        return Place("<regex>", 1, at + 1, 1, self.text)

    def _error(self, message: str, at: int | None = None, hint: str | None = None) -> MpsimError:
        return MpsimError(message, self._place(self.at if at is None else at), hint)

    def _take(self, wanted: str) -> bool:
        found = self.text.startswith(wanted, self.at)
        self.at += len(wanted) * found
        return found

    def _choice(self, depth: int) -> _Node:
        limits.NESTING.check(depth, self._error("").place)
        branches: list[list[_Node]] = [[]]
        while self.at < len(self.text) and self.text[self.at] != ")":
            if self._take("|"):
                branches.append([])
            elif self.at == len(self.text) - 1 and self.text.endswith("$"):
                self.at += 1
            else:
                branches[-1].append(self._repeated(self._atom(depth)))
        return _Choice([_Sequence(items) for items in branches])

    def _atom(self, depth: int) -> _Node:
        start = self.at
        if self._count():
            hint = "a `\\` in front makes it a symbol"
            raise self._error("there is nothing to repeat here", start, hint)
        if self._take("("):
            if not self._take("?:") and self._take("?"):
                raise self._error("of the `(?` forms, only `(?:` is supported", start)
            inner = self._choice(depth + 1)
            if not self._take(")"):
                raise self._error("this `(` is never closed", start)
            return inner
        if self._take("^") or self._take("$"):
            raise self._error("an anchor stands only at an end, as words match as a whole", start)
        if self._take("["):
            found = self._class()
        else:
            found = _Symbols("", negated=True) if self._take(".") else _Symbols(self._characters())
        if found.negated and not self.has_alphabet:
            hint = "list them, as in `[abc]`"
            raise self._error("this needs to know all the symbols", start, hint)
        if not found.members.isprintable():
            raise self._error("a symbol must be printable", start)
        self.named.update(found.members)
        self._members += len(found.members)
        limits.TRANSITIONS.check(self._members, self._place(start))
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

    def _class(self) -> _Symbols:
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
                raise self._error("this range has no order", start)
            members += "".join(map(chr, range(ord(low), ord(high) + 1)))
            limits.REGEX.check(len(members), self._place(start))
        return _Symbols(members, negated)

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

    def _repeated(self, item: _Node) -> _Node:
        if not (counts := self._count()):
            return item
        self._take("?")  # a lazy repeat matches the same whole words
        start = self.at
        if self._count():
            raise self._error("a repeat of a repeat needs parentheses", start)
        return _Repeat(item, *counts)


def _size(node: _Node) -> int:
    if isinstance(node, _Symbols):
        return 1
    if isinstance(node, _Repeat):
        return max(_size(node.item), 1) * max(node.most or node.least, 1)
    return sum(map(_size, node.items))


class _Piece(NamedTuple):
    first: list[int]  # the positions at which its words can begin
    last: list[int]
    empty: bool  # whether it matches the empty word


class _Builder:
    def __init__(self, alphabet: list[str]) -> None:
        self.alphabet = alphabet
        self.members: list[list[str]] = [[]]  # of each position; 0 is the start
        self.titles = [""]
        self.links: dict[tuple[int, int], None] = {}
        self._transitions = self._members = 0

    def link(self, sources: list[int], targets: list[int]) -> None:
        if sources:
            self._transitions += len(sources) * sum(len(self.members[target]) for target in targets)
        limits.TRANSITIONS.check(self._transitions)
        self.links.update(((a, b), None) for a in sources for b in targets)

    def add(self, node: _Node) -> _Piece:
        if isinstance(node, _Symbols):
            chosen = set(node.members)
            members = sorted(set(self.alphabet) - chosen if node.negated else chosen)
            self.members.append(members)
            self._members += len(members)
            limits.TRANSITIONS.check(self._members)
            self.titles.append("".join(members) if len(members) < 5 else "class")
            return _Piece([len(self.members) - 1], [len(self.members) - 1], False)
        if isinstance(node, _Repeat):
            return self._repeat(node)
        pieces = [self.add(item) for item in node.items]
        if isinstance(node, _Choice):
            first = [position for piece in pieces for position in piece.first]
            last = [position for piece in pieces for position in piece.last]
            return _Piece(first, last, any(piece.empty for piece in pieces))
        return self._chain(pieces)

    def _chain(self, pieces: list[_Piece]) -> _Piece:
        first: list[int] = []
        last: list[int] = []
        empty = True
        for piece in pieces:
            self.link(last, piece.first)
            first += piece.first if empty else []
            last, empty = piece.last + (last if piece.empty else []), empty and piece.empty
        return _Piece(first, last, empty)

    def _repeat(self, node: _Repeat) -> _Piece:
        count = max(node.least, 1) if node.most is None else node.most
        copies = [self.add(node.item) for _ in range(count)]
        if node.most is None:
            self.link(copies[-1].last, copies[-1].first)
        # A copy may be left out only with all that follow it, which keeps the links few.
        whole = self._chain([copy._replace(empty=False) for copy in copies])
        least = 0 if copies and copies[0].empty else node.least
        last = [position for copy in copies[max(least - 1, 0) :] for position in copy.last]
        return _Piece(whole.first, last, least == 0)
