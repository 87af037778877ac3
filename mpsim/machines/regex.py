"""Turns a regular expression into a machine by Glushkov's construction: a state for each symbol."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mpsim import limits
from mpsim.errors import MpsimError, Place, located, option, unknown
from mpsim.machines.machine import ACCEPT, Machine, Transition, alphabet_symbols
from mpsim.machines.regex_syntax import (
    TEXTBOOK_SIGNS,
    Choice,
    Node,
    Parser,
    PythonParser,
    Repeat,
    Symbols,
    TextbookParser,
)
from mpsim.support.unicode import composed

NOTATIONS: dict[str, type[Parser]] = {"python": PythonParser, "textbook": TextbookParser}
_ESCAPE_OR_SIGN = re.compile(rf"\\.|([{TEXTBOOK_SIGNS}])")


class AmbiguousNotationError(MpsimError):
    """No notation was chosen, and the expression has a sign that textbooks use."""


def regex_machine(text: str, alphabet: Sequence[str] = (), notation: str | None = None) -> Machine:
    """Builds a machine that accepts exactly the words that match a regular expression.

    For example, `regex_machine("(a|b)*ab")` accepts the words that end in `ab`.

    Args:
        text: the expression. It must match the whole word.
        alphabet: more symbols, besides those in the expression. `.`, `[^a]` and `Σ` need this.
        notation: `"python"` or `"textbook"`. The default is Python's, but then an expression with a
            space or with a textbook's sign, such as `ε`, is refused as ambiguous.

    Returns:
        A machine with the output `accept`. It may be nondeterministic.

    Raises:
        MpsimError: the expression has a mistake, is ambiguous or too large, or needs an alphabet.
    """
    return Regex(text).machine(alphabet, notation)


def check_notation(notation: str | None) -> None:
    if notation is not None and notation not in NOTATIONS:
        raise unknown("notation", notation, NOTATIONS)


@dataclass(frozen=True)
class Regex:
    """A regular expression whose notation and alphabet have not been chosen yet."""

    text: str
    name: str = "regex"
    place: Place | None = None  # of its first character, if it stands in a file

    def machine(
        self, alphabet: Sequence[str] | None = None, notation: str | None = None
    ) -> Machine:
        return self.read_by(self._parser_for(notation), alphabet or ())

    @property
    def textbook_sign(self) -> re.Match[str] | None:
        """The first space, or sign such as `ε`, without a backslash before it."""
        return next((found for found in _ESCAPE_OR_SIGN.finditer(self.text) if found[1]), None)

    @property
    def has_two_readings(self) -> bool:
        """Whether it has a sign that means something else in textbooks than in Python."""
        return any(sign in self.text for sign in "+" + TEXTBOOK_SIGNS)

    def needs_alphabet(self, notation: str | None = None) -> bool:
        """Whether it has `.`, `[^a]` or `Σ`, whose meaning depends on the alphabet."""
        return self._parsed(self._parser_for(notation))[0].open_class is not None

    def symbols(self, notation: str | None = None) -> list[str]:
        """The symbols that it names."""
        return sorted(self._parsed(self._parser_for(notation))[0].named)

    def read_by(self, kind: type[Parser], alphabet: Sequence[str] = ()) -> Machine:
        parser, tree = self._parsed(kind)
        if parser.open_class and not alphabet:
            hint = f"give them as in {option('alphabet', 'abc')}"
            raise MpsimError("this needs to know all the symbols", parser.open_class, hint)
        return _machine(
            self.name, tree, sorted({*parser.named, *alphabet_symbols(alphabet)}), self._whole
        )

    @property
    def _start(self) -> Place:
        return self.place or Place("<regex>", 1, 1, text=composed(self.text))

    @property
    def _whole(self) -> Place:
        return self._start._replace(column=0)

    def _parsed(self, kind: type[Parser]) -> tuple[Parser, Node]:
        limits.REGEX_TEXT.check(len(self.text), self._whole)
        parser = kind(composed(self.text), self._start)
        with limits.room_to_recurse():
            return parser, parser.whole()

    def _parser_for(self, notation: str | None) -> type[Parser]:
        check_notation(notation)
        if notation is None and (sign := self.textbook_sign):
            what = "a space" if sign[1] == " " else f"`{sign[1]}`"
            raise AmbiguousNotationError(
                f"this expression is ambiguous: {what} is a symbol in Python, but not in textbooks",
                self._start._replace(column=self._start.column + sign.start()),
                f"choose {option('notation', 'textbook')}, where `+` means `or`, "
                f"or {option('notation', 'python')}",
            )
        return NOTATIONS[notation or "python"]


def _machine(name: str, tree: Node, alphabet: list[str], place: Place) -> Machine:
    with located(place), limits.room_to_recurse():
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
        name, states, ["q0"], transitions, {ACCEPT: ()}, alphabet, moore=accepting, place=place
    )


def _size(node: Node) -> int:
    if isinstance(node, Symbols):
        return 1
    if isinstance(node, Repeat):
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

    def add(self, node: Node) -> _Piece:
        if isinstance(node, Symbols):
            chosen = set(node.members)
            members = sorted(set(self.alphabet) - chosen if node.negated else chosen)
            self.members.append(members)
            self._members += len(members)
            limits.TRANSITIONS.check(self._members)
            self.titles.append("".join(members) if len(members) < 5 else "class")
            return _Piece([len(self.members) - 1], [len(self.members) - 1], False)
        if isinstance(node, Repeat):
            return self._repeat(node)
        pieces = [self.add(item) for item in node.items]
        if isinstance(node, Choice):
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

    def _repeat(self, node: Repeat) -> _Piece:
        count = max(node.least, 1) if node.most is None else node.most
        copies = [self.add(node.item) for _ in range(count)]
        if node.most is None:
            self.link(copies[-1].last, copies[-1].first)
        # A copy may be left out only with all that follow it, which keeps the links few.
        whole = self._chain([copy._replace(empty=False) for copy in copies])
        least = 0 if copies and copies[0].empty else node.least
        last = [position for copy in copies[max(least - 1, 0) :] for position in copy.last]
        return _Piece(whole.first, last, least == 0)
