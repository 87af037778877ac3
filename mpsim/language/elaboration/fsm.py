"""Builds a machine from an `fsm` definition."""

from collections import defaultdict
from itertools import product
from typing import Any

from mpsim import limits
from mpsim.circuit import exact
from mpsim.circuit.names import Names, Shape, check_name, flat_names
from mpsim.errors import MpsimError, counted, located, unknown
from mpsim.language.elaboration.declarations import add_meta, declare_once, shape_of
from mpsim.language.elaboration.mistakes import Mistakes
from mpsim.language.elaboration.references import path_of, split_at_slice
from mpsim.language.expressions import values as v
from mpsim.language.expressions.scope import Scope
from mpsim.language.parsing import syntax as s
from mpsim.machines.guards import is_pattern
from mpsim.machines.machine import ACCEPT, EMPTY_MOVE, Machine, Transition


def build_machine(definition: s.Definition, scope: Scope) -> Machine:
    builder = _Builder(definition)
    for statement, inner in scope.walk(definition.body, wiring=False):
        with located(statement.place):
            builder.declare(statement, inner)
    with located(definition.place):
        builder.close_declarations()
    with Mistakes() as mistakes:
        for statement, inner in scope.walk(definition.body, wiring=True):
            mistakes.attempt(statement, builder.connect, statement, inner)
    return builder.machine()


def _word(expr: s.Expr, scope: Scope) -> str:
    if type(expr) is s.Name:
        return expr.text
    with located(expr.place):
        name, rest = split_at_slice(path_of(expr, scope))
        if rest:
            raise MpsimError("a slice is not allowed here")
        return name


def _computed_guards(value: v.Value) -> list[str]:
    """A computed symbol or pattern, or a list of them."""
    if v.is_list(value):
        limits.PASSES.check(v.length(value))
    items = v.entries(value) if v.is_list(value) else [value]
    return [item if isinstance(item, str) else exact.text(v.as_number(item)) for item in items]


class _Builder:
    def __init__(self, definition: s.Definition) -> None:
        self.definition = definition
        self.seen: dict[str, s.Declaration] = {}
        self.ports: dict[str, dict[str, Shape]] = {"input": {}, "output": {}}
        self.names = {"input": Names(), "output": Names()}
        self.symbols: dict[str, None] = {}
        self.enable: str | None = None
        self.accepts = False
        self.meta: dict[str, Any] = {}
        self.states: dict[str, None] = {}
        self.starts: dict[str, None] = {}
        self.moore: dict[str, frozenset[str]] = defaultdict(frozenset)
        self.transitions: list[Transition] = []

    def declare(self, statement: s.Syntax, scope: Scope) -> None:
        match statement:
            case s.Declare(keyword="input" | "output" as keyword):
                for declaration in statement.declarations:
                    if statement.settings or declaration.shows:
                        raise MpsimError("a machine's ports are plain bits", declaration.place)
                    declare_once(self.seen, declaration)
                    self._add_port(keyword, declaration.name, shape_of(declaration, scope))
            case s.Declare(keyword=keyword):
                raise MpsimError(f"a machine has no `{keyword}`; that belongs in a `circuit`")
            case s.Mark(keyword="symbols"):
                for expr in statement.words:
                    self._add_symbols(expr, scope)
            case s.Mark(keyword="enable"):
                if self.enable:
                    raise MpsimError("a machine has only one `enable`")
                self.enable = _word(statement.words[0], scope)
            case s.Mark(keyword="accept"):
                self.accepts = True
            case s.Meta():
                add_meta(self.meta, statement, scope)

    def _add_port(self, keyword: str, name: str, shape: Shape) -> None:
        if 0 not in shape:
            self.ports[keyword][name] = shape
            self.names[keyword].add(name, shape)

    def _add_symbols(self, expr: s.Expr, scope: Scope) -> None:
        is_computed = isinstance(expr, s.Computed)
        for symbol in (
            scope.evaluate(expr, _computed_guards) if is_computed else [_word(expr, scope)]
        ):
            with located(expr.place):
                check_name(symbol)
            if symbol in self.symbols:
                raise MpsimError(f"the symbol `{symbol}` is already declared", expr.place)
            self.symbols[symbol] = None

    def close_declarations(self) -> None:
        if self.symbols and (self.ports["input"] or self.enable):
            hint = "as a part, a symbol machine keeps its state by itself" if self.enable else None
            raise MpsimError("a machine has `symbols` or wires, not both", hint=hint)
        if self.enable in self.seen:
            place, hint = self.seen[self.enable].place, "`enable` declares its own input"
            raise MpsimError(f"`{self.enable}` is already declared", place, hint)
        if self.accepts and ACCEPT not in self.ports["output"]:
            self._add_port("output", ACCEPT, ())

    def connect(self, statement: s.Syntax, scope: Scope) -> None:
        match statement:
            case s.Transition():
                self._add_transitions(statement, scope)
            case s.Mark(keyword="start" | "state" | "accept" as keyword):
                emits = self._emits(statement.emits, scope)
                for expr in statement.words:
                    state = self._state(expr, scope)
                    if keyword == "start":
                        self.starts[state] = None
                    self.moore[state] |= {ACCEPT} if keyword == "accept" else emits
            case s.Fiber():
                raise MpsimError("a transition needs `on ...` or `else`")
            case s.Join():
                raise MpsimError("a machine has no `=`; that belongs in a `circuit`")

    def _state(self, expr: s.Expr, scope: Scope) -> str:
        state = _word(expr, scope)
        if state not in self.states:
            with located(expr.place):
                check_name(state)
            self.states[state] = None
        return state

    def _emits(self, exprs: list[s.Expr], scope: Scope) -> frozenset[str]:
        found: set[str] = set()
        for expr in exprs:
            name = _word(expr, scope)
            outputs = self.names["output"].find(name)
            if outputs is None:
                raise unknown("output", name, self.names["output"].flat(), expr.place)
            found.update(flat_names(name, outputs.shape))
        return frozenset(found)

    def _add_transitions(self, statement: s.Transition, scope: Scope) -> None:
        sources = [self._state(expr, scope) for expr in statement.sources]
        targets = [self._state(expr, scope) for expr in statement.targets]
        guards: list[str | None] = [None]
        if statement.guards is not None:
            guards = [guard for expr in statement.guards for guard in self._guards(expr, scope)]
        emits = self._emits(statement.emits, scope)
        limits.TRANSITIONS.check(len(self.transitions) + len(sources) * len(guards) * len(targets))
        self.transitions += [
            Transition(source, guard, target, emits, place=statement.place)
            for source, guard, target in product(sources, guards, targets)
        ]

    def _guards(self, expr: s.Expr, scope: Scope) -> list[str]:
        is_variable = isinstance(expr, s.Name) and not expr.quoted and scope.has(expr.text)
        if isinstance(expr, s.Computed) or (is_variable and _word(expr, scope) not in self.symbols):
            guards = scope.evaluate(expr, _computed_guards)
        else:
            guards = [_word(expr, scope)]
        width = self.names["input"].count
        for guard in guards:
            if guard == EMPTY_MOVE or guard in self.symbols:
                continue
            if self.symbols:
                raise unknown("symbol", guard, self.symbols, expr.place)
            if not width:
                raise MpsimError("this machine declares no `symbols` and no `input`", expr.place)
            if not is_pattern(guard, width):
                hint = f"write one of 0, 1 and - for each of its {counted(width, 'input')}"
                raise MpsimError(f"`{guard}` is not a pattern for this machine", expr.place, hint)
        return guards

    def machine(self) -> Machine:
        return Machine(
            name=self.definition.name,
            states=list(self.states),
            starts=list(self.starts),
            transitions=self.transitions,
            outputs=self.ports["output"],
            symbols=list(self.symbols),
            inputs=self.ports["input"],
            moore={state: outputs for state, outputs in self.moore.items() if outputs},
            enable=self.enable,
            meta=self.meta,
            place=self.definition.place,
        )
