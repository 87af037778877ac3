"""Builds a function from a `logic` definition."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

from mpsim import limits
from mpsim.circuit.names import Shape
from mpsim.errors import MpsimError, counted, located, unknown
from mpsim.functions.function import Form, Function
from mpsim.functions.words import Number
from mpsim.language.elaboration.declarations import add_meta, as_lag, declare_once, shape_of
from mpsim.language.elaboration.references import path_of, select, split_at_slice
from mpsim.language.expressions import values as v
from mpsim.language.expressions.logic_scope import LogicScope
from mpsim.language.expressions.scope import Budget, Scope, deep_recursion, open_scope
from mpsim.language.expressions.signals import Signal, Signals
from mpsim.language.expressions.values import Blueprint
from mpsim.language.parsing import syntax as s
from mpsim.proofs.logic.gates import FALSE


def build_function(blueprint: Blueprint, budget: Budget | None, form: Form) -> Function:
    definition, budget = blueprint.definition, budget or Budget()
    assert isinstance(definition, s.Definition)
    signals = Signals(form)
    with deep_recursion(definition.place), located(definition.place):
        scope = open_scope(blueprint, budget, header=LogicScope(blueprint.file, budget, signals))
        function = _Builder(definition, signals).build(scope)
    function.in_form = partial(build_function, blueprint, None)
    return function


class _Builder:
    def __init__(self, definition: s.Definition, signals: Signals) -> None:
        self.definition, self.signals = definition, signals
        self.seen: dict[str, s.Declaration] = {}
        self.ports: dict[str, dict[str, Shape]] = {"input": {}, "output": {}}
        self.meta: dict[str, Any] = {}
        self.values: dict[int, tuple[int, s.Syntax]] = {}  # by output bit, with what sets it

    def build(self, scope: Scope) -> Function:
        definition, signals = self.definition, self.signals
        for keyword in self.ports:
            self._declare(keyword, scope)
        if not signals.outputs.count:
            raise MpsimError(f"`{definition.name}` has no output")
        for wiring in (False, True):
            for statement, inner in scope.walk(definition.body, wiring=wiring):
                with located(statement.place):
                    (self._connect if wiring else self._check)(statement, inner)
        values = [self._value(bit) for bit in range(signals.outputs.count)]
        ports, dont_cares = self.ports.values(), [FALSE] * len(values)
        inputs, outputs = ({n: shape for n, shape in p.items() if 0 not in shape} for p in ports)
        function = Function(definition.name, inputs, outputs, signals.gates, values, dont_cares)
        function.meta, function.place = self.meta, definition.place
        if definition.lag:
            function.lag = scope.evaluate(definition.lag, as_lag)
        return function

    def _declare(self, keyword: str, scope: Scope) -> None:
        """Skips all other statements, because a `let` may read an input that comes later."""
        body = s.only(
            self.definition.body,
            lambda item: isinstance(item, s.Declare) and item.keyword == keyword,
        )
        names = self.signals.inputs if keyword == "input" else self.signals.outputs
        for statement, inner in scope.walk(body, wiring=False):
            assert isinstance(statement, s.Declare)
            if statement.settings:
                raise MpsimError("the inputs of `logic` are bits", statement.place)
            for declaration in statement.declarations:
                name, shape = declaration.name, shape_of(declaration, inner)
                declare_once(self.seen, declaration)
                with located(declaration.place):
                    limits.FUNCTION_PORTS.check(names.count + math.prod(shape))
                    names.add(name, shape)
                self.ports[keyword][name] = shape
                if keyword == "input":
                    self._add_input(declaration, math.prod(shape))

    def _add_input(self, declaration: s.Declaration, size: int) -> None:
        name, definition = declaration.name, self.definition
        if name in definition.parameters or name in definition.body.lets:
            other = "a parameter" if name in definition.parameters else "defined by `let`"
            raise MpsimError(f"`{name}` is an input, and also {other}", declaration.place)
        for _ in range(size):
            self.signals.gates.input()

    def _check(self, statement: s.Syntax, scope: Scope) -> None:
        match statement:
            case s.Declare(keyword="cell" | "part" as keyword):
                raise MpsimError(f"`logic` has no `{keyword}`; that belongs in a `circuit`")
            case s.Mark(keyword=keyword):
                raise MpsimError(f"`{keyword}` belongs in an `fsm`")
            case s.Meta(name="lag"):
                hint = f"write `logic {self.definition.name} lag 2 {{`"
                raise MpsimError("the lag of `logic` comes before the brace", hint=hint)
            case s.Meta():
                add_meta(self.meta, statement, scope)

    def _connect(self, statement: s.Syntax, scope: Scope) -> None:
        match statement:
            case s.Join():
                self._set(statement.port, statement.signal, scope)
            case s.Declare(keyword="output"):
                for output in statement.declarations:
                    if output.shows:
                        self._set(s.Name(output.place, output.name), output.shows, scope)
            case s.Fiber() | s.Transition():
                hint = "set each output with `=`, as in `y = a & b`"
                raise MpsimError("`logic` has no fibers or transitions", hint=hint)

    def _set(self, port: s.Expr, expr: s.Expr, scope: Scope) -> None:
        signals = self.signals
        with located(port.place):
            path = path_of(port, scope)
            name = str(path[0])
            if name not in signals.outputs.entries:  # it may be declared under its flat name
                name, keys = split_at_slice(path)
            else:
                keys = path[1:]
            if (whole := signals.outputs.find(name)) is None:
                error = unknown("output", name, signals.outputs)
                error.hint = f"a value in between is written `let {path[0]} = ...`"
                raise error
            targets = select(whole, keys)
        value, bits = scope.evaluate(expr), targets.ravel().tolist()
        with located(expr.place):
            if v.is_list(value):
                items = list(self._flattened(value))
                if len(items) != len(bits):
                    found = counted(len(items), "value")
                    raise MpsimError(f"found {found} for {counted(len(bits), 'output bit')}")
                literals = list(map(self._one_bit, bits, items))
            elif targets.ndim:
                literals = signals.arithmetic.bits(self._number(value), len(bits))
            else:
                literals = [self._one_bit(bits[0], value)]
        for bit, literal in zip(bits, literals, strict=True):
            if bit in self.values:
                message, first = f"`{signals.outputs.name(bit)}` is set twice", self.values[bit][1]
                raise MpsimError(message, port.place, other=None if first is port else first.place)
            self.values[bit] = literal, port

    def _flattened(self, value: v.Value) -> Iterator[v.Value]:
        if v.is_list(value):
            limits.FUNCTION_PORTS.check(getattr(value, "size", v.length(value)))
            for item in value:
                yield from self._flattened(item)
        elif isinstance(value, Signal) and value.elements is not None:
            yield from map(self.signals.bit, value.elements.ravel().tolist())
        else:
            yield value

    def _number(self, value: v.Value) -> Number:
        is_signal = isinstance(value, Signal)
        return self.signals.number(value) if is_signal else v.as_whole(value, "an output")

    def _one_bit(self, bit: int, value: v.Value) -> int:
        signals, arithmetic = self.signals, self.signals.arithmetic
        if (literal := signals.as_bit(value)) is not None:
            return literal
        number, name = self._number(value), signals.outputs.name(bit)
        outside = signals.gates.or_(
            arithmetic.at_least(0, number, 1), arithmetic.at_least(number, 2)
        )
        if found := signals.example(outside, number, f"whether `{name}` is always 0 or 1"):
            hint = "write `(...) != 0` for whether it is not 0, or `(...) % 2` for its lowest bit"
            raise MpsimError(f"`{name}` is one bit, but it is {found[0]} for {found[1]}", hint=hint)
        return arithmetic.at_least(number, 1)

    def _value(self, bit: int) -> int:
        if bit not in self.values:
            outputs = self.signals.outputs
            port = outputs.owner(bit)
            raise MpsimError(
                f"the output `{outputs.name(bit)}` is never set", self.seen[port].place
            )
        return self.values[bit][0]
