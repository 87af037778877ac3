"""Evaluates expressions, with the names that are defined at their place in a definition."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from itertools import pairwise
from typing import Any

from mpsim import limits
from mpsim.errors import MpsimError, Place, counted, option, unknown
from mpsim.language.expressions import values as v
from mpsim.language.expressions.values import Blueprint, File, List, Value
from mpsim.language.parsing import syntax as s
from mpsim.support.files import LIBRARY, bundled

_MISSING = object()
_LONG_LIST = 16  # to keep shorter lists would cost more memory than it saves time
FUNCTIONS = ("min", "max", "abs", "len", "sum", "range")
_CONSTANTS = {"True": 1, "False": 0}


@contextmanager
def deep_recursion(place: Place) -> Iterator[None]:
    try:
        with limits.room_to_recurse():
            yield
    except RecursionError:
        hint = "for a long chain of operators, use `sum` or a list"
        raise MpsimError("something here is nested too deeply", place, hint) from None


def _undefined(what: str, name: str, known: list[str]) -> MpsimError:
    error = unknown(what, name, known)
    for path in (bundled("circuits") / LIBRARY).glob("*.mp"):
        if name in re.findall(r"(?m)^circuit (\w+)", path.read_text(encoding="utf-8")):
            error.hint = f'`import "{LIBRARY}{path.name}"` brings in a circuit of that name'
    return error


class Budget:
    """Counts the loop passes and the work on lists of one elaboration."""

    def __init__(self) -> None:
        self.passes = 0
        self._entries = 0

    def handle(self, *values: Value, cost: int = 1) -> None:
        """Counts the entries of lists, because one operation on a long list can be slow."""
        self._entries += cost * sum(value.size for value in values if isinstance(value, List))
        limits.LIST_WORK.check(self._entries)

    def spend(self, passes: int, place: Place) -> None:
        self.passes += passes
        limits.PASSES.check(self.passes, place)


class Scope:
    __slots__ = ("_lets", "_parent", "_pending", "budget", "file", "variables")
    _NAMED = "constant, parameter or circuit"  # what a name can stand for, in messages

    def __init__(self, file: File, budget: Budget, parent: "Scope | None" = None) -> None:
        self.file, self.budget, self._parent = file, budget, parent
        self.variables: dict[str, Value] = {}
        self._lets: dict[str, list[tuple[s.Conditions, s.Let]]] = {}
        self._pending: tuple[str, ...] = ()

    def _child(self) -> "Scope":
        return Scope(self.file, self.budget, self)

    def _as_list(self, value: Value) -> Sequence[Value]:
        return v.as_list(value)

    def inner(self, variables: dict[str, Value], block: s.Block | None = None) -> "Scope":
        scope = self._child()
        scope.variables = variables
        if block and block.lets:
            scope._lets = block.lets
            for name in block.lets.keys() & variables.keys():
                raise MpsimError(f"`{name}` is already defined", block.lets[name][0][1].place)
        return scope

    def below(self, root: "Scope") -> dict[str, Value]:
        """The variables that the loops between `root` and this scope have set."""
        if self is root or self._parent is None:
            return {}
        for name in self._lets:
            self._let(name)
        return self._parent.below(root) | self.variables

    def has(self, name: str) -> bool:
        return self._variable(name) is not _MISSING

    def _variable(self, name: str) -> Value:
        scope: Scope | None = self
        while scope is not None:
            value = scope.variables.get(name, _MISSING)
            if value is _MISSING and name in scope._lets:
                value = scope._let(name)
            if value is not _MISSING:
                return value
            scope = scope._parent
        return _MISSING

    def _let(self, name: str) -> Value:
        """Evaluates a `let` on first use, so that the order of statements does not matter."""
        if name in self._pending:
            raise MpsimError(f"`{name}` is defined in terms of itself")
        if name not in self.variables:
            before, self._pending = self._pending, (*self._pending, name)
            try:
                self._evaluate_let(name)
            finally:
                self._pending = before
        return self.variables.get(name, _MISSING)

    def _evaluate_let(self, name: str) -> None:
        lets = [
            let
            for conditions, let in self._lets[name]
            if all(bool(self.evaluate(condition)) == holds for condition, holds in conditions)
        ]
        if len(lets) > 1:
            raise MpsimError(f"`{name}` is already defined", lets[1].place, other=lets[0].place)
        if lets:
            self.variables[name] = self.evaluate(lets[0].value)

    def known(self) -> list[str]:
        outer = self._parent.known() if self._parent else self.file.names()
        return [*self.variables, *self._lets, *outer]

    def walk(self, block: s.Block, *, wiring: bool) -> Iterator[tuple[s.Syntax, "Scope"]]:
        """Each statement that runs, with its scope.

        The first walk, without `wiring`, counts the loop passes. It skips loops that only wire,
        so that too many passes are refused before any is made.
        """
        for statement in block.statements:
            if isinstance(statement, s.For):
                loop, body = statement.loop, statement.body
                items = self._items(loop, counting=not wiring)
                for item in items if wiring or body.has_structure else ():
                    yield from self.inner({loop.variable: item}, body).walk(body, wiring=wiring)
            elif isinstance(statement, s.If):
                holds = self.evaluate(statement.condition)
                branch = statement.then if holds else statement.otherwise
                yield from self.walk(branch, wiring=wiring)
            elif isinstance(statement, s.Let):
                self._let(statement.name)
            else:
                yield statement, self

    def passes(self, clauses: Sequence[s.Loop | s.Expr]) -> Iterator["Scope"]:
        """A scope for each entry of a comprehension."""
        if not clauses:
            yield self
        elif isinstance(loop := clauses[0], s.Loop):
            for item in self._items(loop, counting=True):
                yield from self.inner({loop.variable: item}).passes(clauses[1:])
        elif self.evaluate(loop):
            yield from self.passes(clauses[1:])

    def _items(self, loop: s.Loop, counting: bool) -> Sequence[Value]:
        items = self.evaluate(loop.values, self._as_list)
        if counting:
            self.budget.spend(v.length(items), loop.place)
        return items

    def evaluate(self, expr: s.Expr, convert: Callable[[Value], Any] | None = None) -> Value:
        try:
            value = _RULES[type(expr)](self, expr)
            return value if convert is None else convert(value)
        except MpsimError as error:
            error.place = error.place or expr.place
            raise

    def whole(self, expr: s.Expr, what: str) -> int:
        return self.evaluate(expr, lambda value: v.as_whole(value, what))

    def key(self, expr: s.Expr) -> int | slice:
        if type(expr) is s.Literal and type(expr.value) is int:
            return expr.value
        if isinstance(expr, s.Slice):
            return slice(*(bound and self.whole(bound, "a bound") for bound in expr.bounds))
        return self.whole(expr, "an index")

    def _name(self, expr: s.Name) -> Value:
        if expr.quoted:
            return expr.text
        value = self._variable(expr.text)
        if value is _MISSING:
            value = self.file.find(expr.text) or _CONSTANTS.get(expr.text)
            if value is None:
                raise _undefined(self._NAMED, expr.text, self.known())
        return value

    def _index(self, expr: s.Index) -> Value:
        items = self.evaluate(expr.base, v.as_list)
        return self._entry(items, v.checked_key(self.key(expr.key), v.length(items)))

    def _entry(self, items: Sequence[Value], key: int | slice) -> Value:
        found = items[key]
        if type(found) is tuple:
            self.budget.handle(found := List(found))
        return found

    def _list(self, expr: s.ListOf) -> List:
        """A long list of plain numbers is made only once, even if it stands in a loop."""
        if expr.value is not None:
            return expr.value
        value = List([self.evaluate(item) for item in expr.items])
        if len(value) >= _LONG_LIST and _is_constant(expr):
            expr.value = value
        return value

    def _member(self, expr: s.Member) -> Value:
        file = self.evaluate(expr.base)
        if not isinstance(file, File):
            raise MpsimError(f"{v.describe(file)} has no `{expr.name}`")
        if expr.name not in file.definitions:
            raise unknown(f"definition in `{file.path.name}`", expr.name, file.definitions)
        return file.find(expr.name)

    def blueprint(self, value: Value) -> Blueprint:
        found = self.file.find(value) if isinstance(value, str) else value
        if isinstance(value, str) and found is None:
            raise unknown("circuit", value, self.file.names())
        if not isinstance(found, Blueprint):
            raise MpsimError(f"expected a circuit, found {v.describe(found)}")
        return found

    def _call(self, expr: s.Call) -> Value:
        given = [self.evaluate(a) for a in expr.arguments if not isinstance(a, s.Keyword)]
        keywords = [a for a in expr.arguments if isinstance(a, s.Keyword)]
        if isinstance(expr.function, s.Name) and not self.has(name := expr.function.text):
            if name in FUNCTIONS and given and not keywords:
                return self._function(name, given, expr.place)
            if self.file.find(name) is None:
                raise _undefined("function or circuit", name, [*FUNCTIONS, *self.file.names()])
        blueprint = self.evaluate(expr.function, self.blueprint)
        if len(given) > len(blueprint.parameters):
            takes = counted(len(blueprint.parameters), "parameter")
            raise MpsimError(f"`{blueprint.definition.name}` has {takes}, not {len(given)}")
        positional = zip(blueprint.parameters, given, strict=False)
        return blueprint.given(self.arguments(keywords, positional))

    def arguments(self, keywords: list[s.Keyword], positional: Any = ()) -> dict[str, Value]:
        found = dict(positional)
        for keyword in keywords:
            if keyword.name in found:
                raise MpsimError(f"`{keyword.name}` is given twice", keyword.place)
            found[keyword.name] = self.evaluate(keyword.value)
        return found

    def _function(self, name: str, given: list[Value], place: Place) -> Value:
        most = {"abs": 1, "len": 1, "sum": 2, "range": 3}.get(name, len(given))
        if len(given) > most:
            raise MpsimError(f"`{name}` takes at most {counted(most, 'argument')}")
        if name == "abs":
            return abs(v.as_number(given[0]))
        if name == "len":
            return v.length(v.as_list(given[0]))
        if name == "range":
            if given[2:] == [0]:
                raise MpsimError("the step of a range cannot be 0")
            return range(*(v.as_whole(bound, "an argument of `range`") for bound in given))
        items = v.as_list(given[0]) if name == "sum" or len(given) == 1 else given
        self.budget.handle(items, cost=20)
        if isinstance(items, range):
            self.budget.spend(v.length(items), place)
        if name == "sum":
            total = given[1] if given[1:] else 0
            for item in items:
                self.budget.handle(total := v.binary("+", total, item))
            return total
        if not items:
            raise MpsimError(f"an empty list has no `{name}`")
        best = items[0]
        for item in items:
            best = item if v.compare("<" if name == "min" else ">", item, best) else best
        return best

    def _unary(self, expr: s.Unary) -> Value:
        return self.evaluate(expr.operand, partial(v.unary, expr.operator))

    def _conditional(self, expr: s.Conditional) -> Value:
        return self.evaluate(expr.then if self.evaluate(expr.condition) else expr.otherwise)

    def _binary(self, expr: s.Binary) -> Value:
        left = self.evaluate(expr.left)
        if expr.operator in ("and", "or"):
            return self.evaluate(expr.right) if bool(left) == (expr.operator == "and") else left
        result = v.binary(expr.operator, left, self.evaluate(expr.right))
        if type(result) is List:
            self.budget.handle(result)
        return result

    def _comparison(self, expr: s.Comparison) -> Value:
        pairs = pairwise(self.evaluate(operand) for operand in expr.operands)
        for operator, pair in zip(expr.operators, pairs, strict=True):
            self.budget.handle(*v.searched(operator, *pair))
            if not v.compare(operator, *pair):
                return 0
        return 1


def _is_constant(expr: s.Expr) -> bool:
    """Whether it is a number, or nested lists of numbers."""
    if isinstance(expr, s.ListOf):
        return all(map(_is_constant, expr.items))
    is_negative = isinstance(expr, s.Unary) and expr.operator == "-" and _is_constant(expr.operand)
    return is_negative or isinstance(expr, s.Literal)


_RULES: dict[type, Callable[[Scope, Any], Value]] = {
    s.Literal: lambda _, e: e.value,
    s.Name: lambda scope, e: scope._name(e),
    s.Index: lambda scope, e: scope._index(e),
    s.Member: lambda scope, e: scope._member(e),
    s.Call: lambda scope, e: scope._call(e),
    s.Unary: lambda scope, e: scope._unary(e),
    s.Binary: lambda scope, e: scope._binary(e),
    s.Comparison: lambda scope, e: scope._comparison(e),
    s.Computed: lambda scope, e: scope.evaluate(e.value),
    s.Conditional: lambda scope, e: scope._conditional(e),
    s.ListOf: lambda scope, e: scope._list(e),
    s.Comprehension: lambda scope, e: List([p.evaluate(e.item) for p in scope.passes(e.clauses)]),
}


def open_scope(
    blueprint: Blueprint, budget: Budget, complete: bool = True, header: Scope | None = None
) -> Scope:
    """The scope of a definition's body: its parameters, then its `let`s.

    Unless `complete`, a parameter without a value is left out, and so is a default that needs it.
    `header` is an empty scope to use for the parameters, if it must be of another class.
    """
    definition = blueprint.definition
    assert isinstance(definition, s.Definition)
    given, header = dict(blueprint.arguments), header or Scope(blueprint.file, budget)
    for name, default in definition.parameters.items():
        if name in given:
            header.variables[name] = given[name]
        elif default is not None:
            with nullcontext() if complete else suppress(MpsimError):
                header.variables[name] = header.evaluate(default)
        elif complete:
            message = f"`{definition.name}` needs a value for its parameter `{name}`"
            hint = f"give `{name} = ...` where it is used, or set it with {option('params')}"
            raise MpsimError(message, definition.place, hint)
    return header.inner(dict(header.variables), definition.body)
