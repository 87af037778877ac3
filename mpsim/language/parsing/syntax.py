"""The syntax tree. Every node knows its place."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields, replace
from typing import Any

from mpsim.circuit.exact import Number
from mpsim.errors import Place


@dataclass(slots=True, eq=False, repr=False)
class Syntax:
    place: Place


class Expr(Syntax):
    __slots__ = ()


@dataclass(slots=True, eq=False, repr=False)
class Literal(Expr):
    value: Number | None  # None is the `-` of a test row


@dataclass(slots=True, eq=False, repr=False)
class Name(Expr):
    """A name. In quotes it is text, except where a signal is expected."""

    text: str
    quoted: bool = False


@dataclass(slots=True, eq=False, repr=False)
class Slice(Expr):
    bounds: list[Expr | None]  # start, stop, step


@dataclass(slots=True, eq=False, repr=False)
class Index(Expr):
    base: Expr
    key: Expr


@dataclass(slots=True, eq=False, repr=False)
class Member(Expr):
    base: Expr
    name: str


@dataclass(slots=True, eq=False, repr=False)
class Keyword(Expr):
    name: str
    value: Expr


@dataclass(slots=True, eq=False, repr=False)
class Call(Expr):
    function: Expr
    arguments: list[Expr]


@dataclass(slots=True, eq=False, repr=False)
class Unary(Expr):
    operator: str
    operand: Expr


@dataclass(slots=True, eq=False, repr=False)
class Binary(Expr):
    operator: str
    left: Expr
    right: Expr


@dataclass(slots=True, eq=False, repr=False)
class Comparison(Expr):
    operators: list[str]
    operands: list[Expr]


@dataclass(slots=True, eq=False, repr=False)
class Conditional(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr


@dataclass(slots=True, eq=False, repr=False)
class ListOf(Expr):
    items: list[Expr]
    value: Any = None  # kept after its first use, if it is long and holds only numbers


@dataclass(slots=True, eq=False, repr=False)
class Loop(Syntax):
    variable: str
    values: Expr


@dataclass(slots=True, eq=False, repr=False)
class Comprehension(Expr):
    item: Expr
    clauses: list[Loop | Expr]


@dataclass(slots=True, eq=False, repr=False)
class Computed(Expr):
    """An expression in parentheses, at a place where a plain word would be taken literally."""

    value: Expr


@dataclass(slots=True, eq=False, repr=False)
class Declaration(Syntax):
    name: str
    sizes: list[Expr]
    shows: Expr | None = None  # of an output


@dataclass(slots=True, eq=False, repr=False)
class Setting(Syntax):
    key: str
    value: Expr | None


@dataclass(slots=True, eq=False, repr=False)
class Declare(Syntax):
    keyword: str  # input, output, cell or part
    declarations: list[Declaration]
    settings: dict[str, Setting] = field(default_factory=dict)
    circuit: Expr | None = None  # of a part


@dataclass(slots=True, eq=False, repr=False)
class Let(Syntax):
    name: str
    value: Expr


@dataclass(slots=True, eq=False, repr=False)
class Meta(Syntax):
    name: str
    value: Expr


@dataclass(slots=True, eq=False, repr=False)
class Fiber(Syntax):
    stops: list[list[Expr]]
    vetoes: list[bool]  # of the hop after each stop
    settings: dict[str, Setting] = field(default_factory=dict)


@dataclass(slots=True, eq=False, repr=False)
class Join(Syntax):
    port: Expr
    signal: Expr


@dataclass(slots=True, eq=False, repr=False)
class Mark(Syntax):
    """A machine's `symbols`, `start`, `state`, `accept` or `enable`."""

    keyword: str
    words: list[Expr]
    emits: list[Expr] = field(default_factory=list)


@dataclass(slots=True, eq=False, repr=False)
class Transition(Syntax):
    sources: list[Expr]
    targets: list[Expr]
    guards: list[Expr] | None  # None for `else`
    emits: list[Expr]


@dataclass(slots=True, eq=False, repr=False)
class Row(Syntax):
    signal: Expr
    values: list[Name] | Expr
    is_init: bool = False


@dataclass(slots=True, eq=False, repr=False)
class Test(Syntax):
    name: str
    parameters: list[Keyword]
    settings: dict[str, Setting]
    rows: list[Row]


Conditions = list[tuple[Expr, bool]]


@dataclass(slots=True, eq=False, repr=False)
class Block:
    statements: list[Syntax]
    # Each `let` of this block and of its `if`s, with the conditions under which it holds.
    lets: dict[str, list[tuple[Conditions, Let]]]
    has_structure: bool  # anything but wiring: a declaration, a loop or a test


@dataclass(slots=True, eq=False, repr=False)
class For(Syntax):
    loop: Loop
    body: Block


@dataclass(slots=True, eq=False, repr=False)
class If(Syntax):
    condition: Expr
    then: Block
    otherwise: Block


@dataclass(slots=True, eq=False, repr=False)
class Definition(Syntax):
    name: str
    keyword: str  # circuit, fsm or logic
    parameters: dict[str, Expr | None]
    body: Block
    lag: Expr | None = None


@dataclass(slots=True, eq=False, repr=False)
class Import(Syntax):
    path: str
    alias: str | None


def only(block: Block, is_wanted: Callable[[Syntax], bool]) -> Block:
    """Keeps only the wanted statements, with the loops and the `if`s around them."""
    kept: list[Syntax] = []
    for item in block.statements:
        if is_wanted(item):
            kept.append(item)
        elif isinstance(item, For) and (body := only(item.body, is_wanted)).statements:
            kept.append(replace(item, body=body))
        elif isinstance(item, If):
            then, otherwise = only(item.then, is_wanted), only(item.otherwise, is_wanted)
            if then.statements or otherwise.statements:
                kept.append(replace(item, then=then, otherwise=otherwise))
    return replace(block, statements=kept)


def names_in(tree: object) -> Iterator[str]:
    if isinstance(tree, Name):
        yield tree.text
    elif isinstance(tree, Syntax):
        for part in fields(tree):
            yield from names_in(getattr(tree, part.name))
    elif isinstance(tree, list):
        for item in tree:
            yield from names_in(item)
