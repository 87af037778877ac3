"""Regular expressions that are simplified as they are built, by the laws of Kleene algebra."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True, slots=True)
class Expression:
    """Build one only with the functions of this module."""

    kind: Literal["symbols", "sequence", "choice", "star"]
    items: tuple["Expression", ...] = ()
    members: str = ""  # of `symbols`, in order
    size: int = field(default=0, compare=False)  # how many `symbols` it contains
    depth: int = field(default=0, compare=False)
    is_nullable: bool = field(default=False, compare=False)  # whether it matches the empty word


NOTHING = Expression("choice")
EMPTY = Expression("sequence", is_nullable=True)


def _node(kind: Literal["sequence", "choice", "star"], items: Iterable[Expression]) -> Expression:
    items = tuple(items)
    if len(items) == 1 and kind != "star":
        return items[0]
    nullable = (item.is_nullable for item in items)
    is_nullable = kind == "star" or (all if kind == "sequence" else any)(nullable)
    depth = 1 + max((item.depth for item in items), default=0)
    return Expression(kind, items, "", sum(item.size for item in items), depth, is_nullable)


def factors(x: Expression) -> tuple[Expression, ...]:
    return x.items if x.kind == "sequence" else (x,)


def alternatives(x: Expression) -> tuple[Expression, ...]:
    return x.items if x.kind == "choice" else (x,)


def without_empty(x: Expression) -> Expression:
    """For `x|ε` this is `x`. Any other expression is unchanged."""
    return _node("choice", (item for item in alternatives(x) if item != EMPTY))


def symbols(members: Iterable[str]) -> Expression:
    return Expression("symbols", members="".join(sorted(set(members))), size=1)


def sequence(*parts: Expression) -> Expression:
    if NOTHING in parts:
        return NOTHING
    items: list[Expression] = []
    for part in parts:
        rest = list(factors(part))
        # Each part is simplified already, so only the place where two parts meet can change.
        while items and rest and (joined := _joined(items[-1], rest[0])):
            items.pop()
            rest[0] = joined
        items += rest
    return _node("sequence", items)


def _joined(left: Expression, right: Expression) -> Expression | None:
    """A single star for two neighbours, if there is one."""
    for loop, other, side in ((left, right, -1), (right, left, 0)):
        if loop.kind != "star":
            continue
        if other.is_nullable and _is_within(other, loop):  # x* x? = x*
            return loop
        body = factors(other.items[0]) if other.kind == "star" else ()
        if len(body) > 1 and body[side] == loop:  # x* (y x*)* = (x* y)* x* = (x|y)*
            return star(choice(loop, _node("sequence", body[:-1] if side else body[1:])))
    return None


def _is_within(x: Expression, loop: Expression) -> bool:
    """Whether the star `loop` clearly matches every word of `x`."""
    bodies = alternatives(loop.items[0])
    if x in bodies:
        return True
    if x.kind == "symbols":
        return any(set(x.members) <= set(body.members) for body in bodies)
    return all(_is_within(item, loop) for item in x.items)


def choice(*parts: Expression) -> Expression:
    items: list[Expression] = []
    for new in (item for part in parts for item in alternatives(part)):
        k = 0
        while k < len(items):
            if merged := _merged(items[k], new) or _merged(new, items[k]):
                del items[k]
                new, k = merged, 0
            else:
                k += 1
        items.append(new)
    # A fixed order lets equal choices compare as equal.
    return _node("choice", sorted(items, key=lambda item: (item.size, _leading(item))))


def _leading(x: Expression) -> str:
    return _leading(x.items[0]) if x.items else x.members


def _merged(x: Expression, y: Expression) -> Expression | None:
    """One alternative for these two, if there is a shorter one."""
    if x == y or (y.kind == "star" and _is_within(x, y)):
        return y
    if x.kind == y.kind == "symbols":
        return symbols(x.members + y.members)
    left, right = factors(x), factors(y)
    if x == EMPTY:
        return y if y.is_nullable else _or_empty(right)
    start = _shared(left, right)
    end = _shared(left[start:][::-1], right[start:][::-1])
    if not start + end:
        return None
    middles = (_node("sequence", own[start : len(own) - end]) for own in (left, right))
    before, after = _node("sequence", left[:start]), _node("sequence", left[len(left) - end :])
    return sequence(before, choice(*middles), after)  # xy|xz = x(y|z), and the same at the end


def _or_empty(items: tuple[Expression, ...]) -> Expression | None:
    for loop, rest in ((items[-1], items[:-1]), (items[0], items[1:])):
        if loop.kind == "star" and factors(loop.items[0]) == rest:  # ε|x x* = x*
            return loop
        if rest and len(loop.items) == 2 and loop.kind == "choice" and loop.items[0] == EMPTY:
            others = [item for item in items if item != loop]
            if others == [loop.items[1]]:  # ε|x x? = x? x?
                return _node("sequence", [loop] * len(items))
    return None


def _shared(left: tuple[Expression, ...], right: tuple[Expression, ...]) -> int:
    pairs = enumerate(zip(left, right, strict=False))
    return next((k for k, (a, b) in pairs if a != b), min(len(left), len(right)))


def star(x: Expression) -> Expression:
    body = choice(*_loop_bodies(x))
    return EMPTY if body == NOTHING else _node("star", [body])


def _loop_bodies(x: Expression) -> list[Expression]:
    """Inside a star, inner stars and the empty word add nothing: (x*|y?)* = (x* y*)* = (x|y)*."""
    if x.kind == "choice" or x.is_nullable:
        return [body for item in x.items for body in _loop_bodies(item)]
    if x.kind == "sequence" and (loop := _or_empty(x.items)):
        return _loop_bodies(loop)
    return [x]
