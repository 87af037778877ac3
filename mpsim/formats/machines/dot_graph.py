"""The nodes and edges of a DOT text, as Graphviz would find them."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise, product
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedInput

from mpsim import limits
from mpsim.errors import MpsimError, Place
from mpsim.support.files import bundled

Attributes = dict[str, str]

# The rest only say how a machine looks, and each edge would have a copy of them.
_MEANINGFUL = {
    *("label", "key", "shape", "peripheries", "style", "color", "margin"),
    *("dir", "arrowhead", "arrowtail", "is_final"),
}


class Html(str):
    """An HTML label, which is written between `<` and `>`."""


class Edge(NamedTuple):
    source: str
    target: str
    attributes: Attributes


class _Block(NamedTuple):
    statements: list[Any]
    name: str | None = None


class _Defaults(NamedTuple):
    kind: str
    attributes: Attributes


class _Chain(NamedTuple):
    """A statement such as `a -> b -> c`. With only one end, it declares nodes."""

    ends: list[list[str] | _Block]
    attributes: Attributes


class _Builder(Transformer[Token, Any]):
    graph = assignment = staticmethod(tuple)
    block = staticmethod(_Block)
    nodes = staticmethod(list[str])

    def attributes(self, c: list[tuple[str, str]]) -> Attributes:
        return {key: value for key, value in c if key in _MEANINGFUL}

    def defaults(self, c: list[Any]) -> _Defaults:
        return _Defaults(c[0].lower(), c[1])

    def chain(self, c: list[Any]) -> _Chain:
        if any(isinstance(end, Token) for end in c):
            raise MpsimError("a machine is a `digraph`, whose edges are written `->`, not `--`")
        return _Chain(c[:-1], c[-1] or {})

    def subgraph(self, c: list[Any]) -> _Block:
        return c[-1]._replace(name=c[0] if c[1:] else None)

    def node(self, c: list[str]) -> str:
        """What follows a colon only says where an arrow meets the node."""
        return str(c[0])

    def word(self, c: list[Token]) -> str:
        return str(c[0])

    def quoted(self, c: list[Token]) -> str:
        """Any other backslash stays, for a label to interpret."""
        escapes = {'\\"': '"', "\\\n": ""}
        text = "".join(token[1:-1] for token in c)
        return re.sub(r"(?s)\\.", lambda found: escapes.get(found[0], found[0]), text)

    def html(self, c: list[Token]) -> Html:
        return Html(c[0][1:-1])


@cache
def _parser() -> Lark:
    grammar = (bundled("grammar") / "dot.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer="basic", start="graph", transformer=_Builder())


@dataclass
class _Subgraph:
    """A subgraph. If it has a name, a later statement can add to it."""

    defaults: dict[str, Attributes] = field(default_factory=lambda: defaultdict(dict))
    members: dict[str, None] = field(default_factory=dict)
    inner: dict[str, "_Subgraph"] = field(default_factory=dict)


@dataclass
class Graph:
    is_strict: bool
    nodes: dict[str, Attributes] = field(default_factory=dict)
    edges: dict[Hashable, Edge] = field(default_factory=dict)
    _work: int = 0

    def add(self, block: _Block, within: list[_Subgraph]) -> None:
        """Adds statements.

        A default attribute applies to the nodes and edges that first appear after it.
        """
        limits.NESTING.check(len(within) - 1)
        for statement in block.statements:
            if isinstance(statement, _Defaults):
                within[-1].defaults[statement.kind].update(statement.attributes)
            elif isinstance(statement, _Chain):
                self._add_chain(statement, within)

    def _add_chain(self, chain: _Chain, within: list[_Subgraph]) -> None:
        ends = [self._add_end(end, within) for end in chain.ends]
        if len(ends) == 1 and not isinstance(chain.ends[0], _Block):
            for name in ends[0]:
                self.nodes[name] = self.nodes[name] | chain.attributes
        for sources, targets in pairwise(ends):
            self._spend(len(sources) * len(targets))
            defaults = _defaults(within, "edge")
            for pair in product(sources, targets):
                self._add_edge(*pair, chain.attributes, defaults)

    def _add_end(self, end: list[str] | _Block, within: list[_Subgraph]) -> Collection[str]:
        if isinstance(end, _Block):
            inner = _Subgraph()
            inner = inner if end.name is None else within[-1].inner.setdefault(end.name, inner)
            self.add(end, [*within, inner])
            return inner.members
        self._spend(len(end) * (len(within) - 1))
        defaults = _defaults(within, "node")
        for name in end:
            self.nodes.setdefault(name, defaults)
        for subgraph in within[1:]:
            subgraph.members.update(dict.fromkeys(end))
        return end

    def _spend(self, work: int) -> None:
        self._work += work
        limits.TRANSITIONS.check(self._work)

    def _add_edge(self, source: str, target: str, given: Attributes, defaults: Attributes) -> None:
        """In a strict graph, or under the same `key`, a second edge only changes the first."""
        key = source, target, None if self.is_strict else given.get("key", len(self.edges))
        earlier = self.edges[key].attributes if key in self.edges else defaults
        self.edges[key] = Edge(source, target, earlier | given)


def _defaults(within: list[_Subgraph], kind: str) -> Attributes:
    return {key: value for subgraph in within for key, value in subgraph.defaults[kind].items()}


def parse_digraph(text: str, place: Place) -> Graph:
    try:
        parsed: Any = _parser().parse(text)
    except UnexpectedInput as error:
        at = place._replace(line=max(error.line, 1), column=max(error.column, 1), text=text)
        raise MpsimError(
            "this is not valid DOT, or the file does not hold exactly one graph", at
        ) from None
    strict, kind, _, block = parsed
    if kind.lower() != "digraph":
        raise MpsimError("a machine is a `digraph`", place)
    graph = Graph(strict is not None)
    graph.add(block, [_Subgraph()])
    return graph
