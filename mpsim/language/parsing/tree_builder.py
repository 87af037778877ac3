"""Builds the syntax tree while Lark parses: a method for each rule of the grammar."""

import json
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from sys import intern
from typing import Any

from mpsim.circuit import exact
from mpsim.circuit.kinds import CELL_KINDS
from mpsim.circuit.names import check_name
from mpsim.errors import MpsimError, Place, located
from mpsim.language.parsing import syntax as s
from mpsim.language.parsing.tokens import Token, place_of
from mpsim.support.unicode import composed

Children = list[Any]


def _text(token: Token) -> str:
    if token.type != "STRING":
        return intern(str(token))  # a large file uses each name many times
    try:
        return composed(json.loads(token, strict=False))
    except ValueError:
        hint = "escapes are JSON's: write `\\\\` for a backslash, or `/` in a path"
        raise MpsimError("this text has a bad escape", place_of(token), hint) from None


def _name(token: Token) -> str:
    name = _text(token)
    if not (name and name.isprintable()):
        with located(place_of(token)):
            check_name(name)
    return name


@lru_cache(maxsize=4096)  # a large file often has few different weights
def _number(text: str) -> exact.Number:
    digits = text.replace("_", "")
    if text[:2].lower() in ("0x", "0b", "0o") and digits[2:]:
        return exact.checked(int(digits, 0))
    if digits.isdigit() and digits[0] == "0" and digits.strip("0"):
        hint = f"write 0b{digits[:40]} for binary, or leave out the leading zeros"
        raise MpsimError(f"the number `{text[:40]}` is ambiguous", hint=hint)
    return exact.parse(digits)


def _settings(settings: Iterable[s.Setting]) -> dict[str, s.Setting]:
    found: dict[str, s.Setting] = {}
    for setting in settings:
        _add_setting(found, setting)
    return found


def _add_setting(found: dict[str, s.Setting], setting: s.Setting) -> None:
    key = "kind" if setting.key in CELL_KINDS else setting.key
    if key in found:
        raise MpsimError(f"the {key} is given twice", setting.place, other=found[key].place)
    found[key] = setting


def _block(statements: list[s.Syntax]) -> s.Block:
    lets: dict[str, list[tuple[s.Conditions, s.Let]]] = defaultdict(list)
    has_structure = False
    for statement in statements:
        if isinstance(statement, s.Let):
            lets[statement.name].append(([], statement))
        elif isinstance(statement, s.If):
            for branch, holds in ((statement.then, True), (statement.otherwise, False)):
                has_structure |= branch.has_structure
                for name, found in branch.lets.items():
                    lets[name] += [([(statement.condition, holds), *c], let) for c, let in found]
        else:
            has_structure |= not isinstance(statement, s.Fiber | s.Join | s.Transition)
    return s.Block(statements, dict(lets), has_structure)


def _words(tokens: list[Token]) -> list[s.Name]:
    """Joins tokens that have no space between them into one word, such as `1-0`."""
    runs: list[list[Token]] = []
    for token in tokens:
        last = runs[-1][-1] if runs else None
        if last is not None and last.end == token.start and '"' not in (last[0], token[0]):
            runs[-1].append(token)
        else:
            runs.append([token])
    return [
        s.Name(place_of(r[0]).through(place_of(r[-1])), "".join(map(_text, r)), r[0][0] == '"')
        for r in runs
    ]


def _given(children: Children) -> Children:
    return [child for child in children if child is not None]


class TreeBuilder:
    parameters = staticmethod(_given)
    words = staticmethod(_words)

    def empty(self, c: Children) -> Children:
        return []

    def first(self, c: Children) -> Children:
        return c

    def appended(self, c: Children) -> Children:
        c[0].append(c[1])
        return c[0]

    def unchanged(self, c: Children) -> Children:
        return c[0]

    def block(self, c: Children) -> s.Block:
        return _block(c[0] + c[1:])

    def import_(self, c: Children) -> s.Import:
        return s.Import(place_of(c[0]), _text(c[0]), c[1] and _name(c[1]))

    def definition(self, c: Children) -> s.Definition:
        c[0].body = c[1]
        return c[0]

    def definition_head(self, c: Children) -> s.Definition:
        keyword, name, parameters, lag = c
        if lag and keyword != "logic":
            hint = (
                "a circuit can record its lag with `meta lag = 2`" if keyword == "circuit" else None
            )
            raise MpsimError("only `logic` can have a `lag` here", lag.place, hint)
        defaults: dict[str, s.Expr | None] = {}
        for token, default in parameters or ():
            if _name(token) in defaults:
                raise MpsimError(f"the parameter `{token}` is declared twice", place_of(token))
            defaults[_name(token)] = default
        return s.Definition(place_of(name), _name(name), str(keyword), defaults, _block([]), lag)

    def parameter(self, c: Children) -> Children:
        return c

    def for_(self, c: Children) -> s.For:
        place, loop = c[0]
        return s.For(place, loop, c[1])

    def for_head(self, c: Children) -> tuple[Place, s.Loop]:
        return place_of(c[0]), self.loop(c)

    def if_(self, c: Children) -> s.If:
        otherwise = c[3] if isinstance(c[3], s.Block) else _block(_given([c[3]]))
        return s.If(place_of(c[0]), c[1], c[2], otherwise)

    def let(self, c: Children) -> s.Let:
        return s.Let(place_of(c[0]), _name(c[0]), c[1])

    def meta(self, c: Children) -> s.Meta:
        return s.Meta(place_of(c[0]), _name(c[0]), c[1])

    def input(self, c: Children) -> s.Declare:
        real = [self.flag(c[1:])] if c[1] else []
        return s.Declare(c[0][0].place, "input", c[0], _settings(real))

    def output(self, c: Children) -> s.Declare:
        return s.Declare(c[0].place, "output", c)

    def shown(self, c: Children) -> s.Declaration:
        c[0].shows = c[1]
        return c[0]

    def cell(self, c: Children) -> s.Declare:
        return s.Declare(c[0][0].place, "cell", c[0], _settings(c[1:]))

    def part(self, c: Children) -> s.Declare:
        return s.Declare(c[0][0].place, "part", c[0], circuit=c[1])

    def declaration(self, c: Children) -> s.Declaration:
        return s.Declaration(place_of(c[0]), _name(c[0]), c[1:])

    def flag(self, c: Children) -> s.Setting:
        return s.Setting(place_of(c[0]), str(c[0]), None)

    def order(self, c: Children) -> s.Setting:
        return s.Setting(place_of(c[1]), "order", s.Name(place_of(c[1]), _text(c[1]), True))

    def setting(self, c: Children) -> s.Setting:
        return s.Setting(place_of(c[0]).through(c[1].place), _text(c[0]), c[1])

    def hops(self, c: Children) -> s.Fiber:
        sources, arrow, targets = c
        place = sources[0].place.through(targets[-1].place)
        return s.Fiber(place, [sources, targets], [arrow == "-|"], {})

    def further_hop(self, c: Children) -> s.Fiber:
        fiber, arrow, targets = c
        fiber.place = fiber.place.through(targets[-1].place)
        fiber.stops.append(targets)
        fiber.vetoes.append(arrow == "-|")
        return fiber

    def with_setting(self, c: Children) -> s.Fiber:
        _add_setting(c[0].settings, c[1])
        return c[0]

    def join(self, c: Children) -> s.Join:
        return s.Join(c[0].place, c[0], c[1])

    def numeral(self, c: Children) -> s.Name:
        return s.Name(place_of(c[0]), str(c[0]), True)

    def named(self, c: Children) -> s.Name:
        return s.Name(place_of(c[0]), _text(c[0]), c[0].type == "STRING")

    def index(self, c: Children) -> s.Index:
        base, key = c
        if isinstance(key, s.Slice) and not key.place.line:
            key.place = base.place
        file, line, column, width, text = base.place.through(key.place)
        return s.Index(tuple.__new__(Place, (file, line, column, width + 1, text)), base, key)

    def member(self, c: Children) -> s.Member:
        return s.Member(c[0].place.through(place_of(c[1])), c[0], _name(c[1]))

    def symbols(self, c: Children) -> s.Mark:
        return s.Mark(place_of(c[0]), str(c[0]), c[1], (c[2:] and c[2]) or [])

    start = accept = state = symbols

    def enable(self, c: Children) -> s.Mark:
        return s.Mark(place_of(c[0]), "enable", [self.named(c[1:])])

    def transition(self, c: Children) -> s.Transition:
        hops, *guards, emits = c
        if hops.vetoes != [False]:
            raise MpsimError("a transition has exactly one `->`", hops.place)
        sources, targets = hops.stops
        return s.Transition(
            hops.place, sources, targets, guards[0] if guards else None, emits or []
        )

    def emit(self, c: Children) -> Children:
        return c[0]

    filter = emit

    def pattern(self, c: Children) -> s.Name:
        first, *more = _words(c)
        if more:
            hint = "a pattern is one word, and patterns are separated by commas: `1-0, 011`"
            raise MpsimError("a space or a comma is not allowed here", more[0].place, hint)
        first.quoted = True
        return first

    def computed(self, c: Children) -> s.Computed:
        return s.Computed(c[0].place, c[0])

    def test(self, c: Children) -> s.Test:
        c[0].rows = c[1] + c[2:]
        return c[0]

    def test_head(self, c: Children) -> s.Test:
        keyword, name, *rest = c
        return s.Test(
            place_of(name or keyword),
            _text(name) if name else f"line {keyword.line}",
            [keyword for item in rest if isinstance(item, list) for keyword in item],
            _settings(item for item in rest if isinstance(item, s.Setting)),
            [],
        )

    def with_(self, c: Children) -> Children:
        return c[1:]

    def row(self, c: Children) -> s.Row:
        return s.Row(c[0].place, c[0], c[1])

    def init(self, c: Children) -> s.Row:
        return s.Row(c[0].place, c[0], c[1], is_init=True)

    def conditional(self, c: Children) -> s.Conditional:
        return s.Conditional(c[0].place.through(c[3].place), c[2], c[0], c[3])

    def binary(self, c: Children) -> s.Binary:
        return s.Binary(c[0].place.through(c[2].place), str(c[1]), c[0], c[2])

    def unary(self, c: Children) -> s.Unary:
        return s.Unary(place_of(c[0]).through(c[1].place), str(c[0]), c[1])

    def comparison(self, c: Children) -> s.Comparison:
        return s.Comparison(c[0].place.through(c[-1].place), c[1::2], c[::2])

    def comparator(self, c: Children) -> str:
        return " ".join(c)

    def number(self, c: Children) -> s.Literal:
        place = place_of(c[0])
        if len(c[0]) < 19 and c[0].isdigit() and (c[0][0] != "0" or c[0] == "0"):
            return s.Literal(place, int(c[0]))
        with located(place):
            return s.Literal(place, _number(c[0]))

    def anything(self, c: Children) -> s.Literal:
        return s.Literal(place_of(c[0]), None)

    def call(self, c: Children) -> s.Call:
        return s.Call(c[0].place, c[0], _given(c[1:]))

    def slice(self, c: Children) -> s.Slice:
        bounds = _given(c)
        return s.Slice(bounds[-1].place if bounds else Place(""), [*c, None, None][:3])

    def keyword(self, c: Children) -> s.Keyword:
        return s.Keyword(place_of(c[0]), _name(c[0]), c[1])

    def bracketed(self, c: Children) -> s.Comprehension:
        return c[1]

    def comprehension(self, c: Children) -> s.Comprehension:
        return s.Comprehension(c[0].place, c[0], c[1:])

    def loop(self, c: Children) -> s.Loop:
        return s.Loop(c[2].place, _name(c[1]), c[2])

    def list(self, c: Children) -> s.ListOf:
        return s.ListOf(place_of(c[0]), _given(c[1:]))
