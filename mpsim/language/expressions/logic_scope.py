"""Evaluates the expressions of a `logic` definition, in which the inputs are values too."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

from mpsim import limits
from mpsim.circuit.exact import Array
from mpsim.errors import MpsimError, Place
from mpsim.functions.words import Number, bounds
from mpsim.language.expressions import values as v
from mpsim.language.expressions.scope import Budget, Scope
from mpsim.language.expressions.signals import Signal, Signals, has_signal
from mpsim.language.expressions.values import File, Value
from mpsim.language.parsing import syntax as s
from mpsim.proofs.logic.gates import FALSE, TRUE

_UNSUPPORTED = {
    "/": "use `//`, or multiply both sides of the comparison",
    "**": "for a power of two, write `1 << n`; for a square, write `a * a`",
}
_LONG_SHIFT = 64  # past this, only those bits of a shift are used that can really be 1


class LogicScope(Scope):
    __slots__ = ("signals",)
    _NAMED = "input, parameter or `let`"

    def __init__(
        self, file: File, budget: Budget, signals: Signals, parent: Scope | None = None
    ) -> None:
        super().__init__(file, budget, parent)
        self.signals = signals

    def _child(self) -> Scope:
        return LogicScope(self.file, self.budget, self.signals, self)

    def _let(self, name: str) -> Value:
        with self.signals.reached_if(TRUE):  # wherever it is first used, a `let` always runs
            return super()._let(name)

    def known(self) -> list[str]:
        return [*super().known(), *self.signals.inputs]

    def evaluate(self, expr: s.Expr, convert: Callable[[Value], Any] | None = None) -> Value:
        return super().evaluate(expr, convert and (lambda value: convert(_constant(value))))

    def _name(self, expr: s.Name) -> Value:
        signals, name = self.signals, expr.text
        if expr.quoted or not self.has(name):
            if (found := signals.input(name)) is not None:
                return found
            if name in signals.outputs.entries:
                hint = "give its value a name with `let`, and use that name in both places"
                raise MpsimError(f"`{name}` is an output, so it cannot be read", hint=hint)
        return super()._name(expr)

    def _as_list(self, value: Value) -> Sequence[Value]:
        if not isinstance(value, Signal):
            return v.as_list(value)
        if value.elements is None:
            hint = "for bit i of a number r, write `r >> i & 1`"
            raise MpsimError("only an input array or a slice of it has elements", hint=hint)
        return v.List(map(self.signals.bit, value.elements.ravel().tolist()))

    def _index(self, expr: s.Index) -> Value:
        base = self.evaluate(expr.base)
        key = self.key(expr.key) if isinstance(expr.key, s.Slice) else self.evaluate(expr.key)
        if isinstance(base, Signal) and (elements := base.elements) is not None:
            axis = _slices_before(expr) % elements.ndim
            size, entry = elements.shape[axis], partial(self._element, elements, axis)
        else:
            items = self._as_list(base)
            size, entry = v.length(items), partial(self._entry, items)
        if isinstance(key, slice):
            return entry(v.checked_key(key, size))
        index = self.signals.number(key) if isinstance(key, Signal) else v.as_whole(key, "an index")
        if isinstance(index, int) and (0 <= index < size or self.signals.reached == TRUE):
            return entry(v.checked_key(index, size))
        return self._looked_up(entry, size, index, expr.place)

    def _element(self, elements: Array, axis: int, key: int | slice) -> Value:
        return self.signals.array(elements[(*[slice(None)] * axis, key)])

    def _looked_up(
        self, entry: Callable[[int | slice], Value], size: int, index: Number, place: Place
    ) -> Value:
        signals, arithmetic = self.signals, self.signals.arithmetic
        outside = signals.gates.or_(
            arithmetic.at_least(index, 0) ^ 1, arithmetic.at_least(index, size)
        )
        if found := signals.example(outside, index, "whether this index is always in range"):
            hint = f"indices run from 0 to {size - 1}" if size else "there are no entries"
            raise MpsimError("the index {} is out of range for {}".format(*found), hint=hint)
        low, high = bounds(index)
        possible = range(max(low, 0), min(high + 1, size))
        self.budget.spend(v.length(possible), place)
        if not possible:  # then no input leads here
            return entry(v.checked_key(0, size))
        conditions = [(arithmetic.equals(index, k),) for k in possible]
        return self._merged(
            list(map(entry, possible)),
            lambda numbers: arithmetic.one_of(list(zip(conditions, numbers, strict=True))),
        )

    def _merged(self, values: list[Value], choose: Callable[[list[Number]], Number]) -> Value:
        """A choice between numbers. A choice between lists is made for each entry."""
        if not any(map(v.is_list, values)):
            return self.signals.value(choose(list(map(self.signals.number, values))))
        if not all(map(v.is_list, values)) or len(set(map(v.length, values))) > 1:
            raise MpsimError("an input can only choose between numbers, or lists of equal length")
        columns = zip(*map(v.entries, values), strict=True)
        return v.List(self._merged(list(column), choose) for column in columns)

    def _function(self, name: str, given: list[Value], place: Place) -> Value:
        signals, arithmetic = self.signals, self.signals.arithmetic
        given = list(map(_constant, given))
        most = {"abs": 1, "len": 1, "sum": 2}.get(name, len(given))
        if name == "range" or len(given) > most or not any(map(has_signal, given)):
            return super()._function(name, given, place)
        if name == "abs":
            return signals.value(arithmetic.absolute(signals.number(given[0])))
        items = self._as_list(given[0]) if name == "sum" or len(given) == 1 else given
        if name == "len":
            return v.length(items)
        self.budget.spend(v.length(items), place)
        if name == "sum":
            return signals.value(
                arithmetic.total((signals.number(item), 1) for item in (*items, *given[1:]))
            )
        if not items:
            raise MpsimError(f"an empty list has no `{name}`")
        extreme = partial(arithmetic.extreme, is_max=name == "max")
        return signals.value(reduce(extreme, map(signals.number, items)))

    def _unary(self, expr: s.Unary) -> Value:
        signals, arithmetic = self.signals, self.signals.arithmetic
        operand = self.evaluate(expr.operand)
        if expr.operator == "not":
            return self._choice(operand, lambda: 0, lambda: 1)
        if not isinstance(operand, Signal | int):
            return v.unary(expr.operator, operand)
        number = signals.number(operand)
        if expr.operator != "~":
            return signals.value(arithmetic.total([(number, -1 if expr.operator == "-" else 1)]))
        literal = signals.as_bit(operand)
        return signals.value(arithmetic.inverted(number), None if literal is None else literal ^ 1)

    def _binary(self, expr: s.Binary) -> Value:
        symbol, left, signals = expr.operator, self.evaluate(expr.left), self.signals
        if symbol == "and":
            falsy = 0 if isinstance(left, Signal) else left
            return self._choice(left, partial(self.evaluate, expr.right), lambda: falsy)
        if symbol == "or":
            return self._choice(left, lambda: left, partial(self.evaluate, expr.right))
        right = self.evaluate(expr.right)
        as_bit = None
        if symbol in ("&", "|", "^") and (bits := self._formula(left, right)):
            gates = signals.gates
            as_bit = {"&": gates.and_, "|": gates.or_, "^": gates.xor}[symbol](*bits)
        left, right = _constant(left), _constant(right)
        if symbol in ("<<", ">>") and isinstance(right, Signal | int):
            right = signals.value(self._shift(signals.number(right), symbol))
        if not isinstance(left, Signal) and not isinstance(right, Signal):
            self.budget.handle(result := v.binary(symbol, left, right))
            return result if as_bit is None else signals.value(result, as_bit)
        if symbol in _UNSUPPORTED:
            raise MpsimError(f"`{symbol}` works only on constants", hint=_UNSUPPORTED[symbol])
        numbers = signals.number(left), signals.number(right)
        if symbol in ("//", "%") and not (isinstance(numbers[1], int) and numbers[1] > 0):
            raise MpsimError(f"the right side of `{symbol}` must be a constant above 0")
        return signals.value(signals.arithmetic.binary(symbol, *numbers), as_bit)

    def _shift(self, amount: Number, symbol: str) -> Number:
        """Checks the amount of a shift."""
        signals, arithmetic = self.signals, self.signals.arithmetic
        is_negative = arithmetic.at_least(amount, 0) ^ 1
        if found := signals.example(is_negative, amount, "whether this shift is ever negative"):
            raise MpsimError("the shift is {}, which is negative, for {}".format(*found))
        if isinstance(amount, int):
            return max(amount, 0)
        if symbol == ">>" or amount.high <= _LONG_SHIFT:
            width = max(amount.high, 0).bit_length()
            return arithmetic.from_bits([*arithmetic.bits(amount, width), FALSE])
        for width in range(limits.WORD_BITS.most.bit_length()):
            is_wider = arithmetic.at_least(amount, 1 << width)
            if not (found := signals.example(is_wider, amount, "how large this shift can be")):
                return arithmetic.from_bits([*arithmetic.bits(amount, width), FALSE])
        raise MpsimError("too large: the shift is {} for {}".format(*found or ()))

    def _formula(self, *operands: Value) -> list[int] | None:
        """The literals of the operands, if all are bits and one of them has a `~`."""
        if not any(isinstance(each, Signal) and each.as_bit is not None for each in operands):
            return None
        literals = [
            literal for literal in map(self.signals.as_bit, operands) if literal is not None
        ]
        return literals if len(literals) == len(operands) else None

    def _conditional(self, expr: s.Conditional) -> Value:
        then, otherwise = (partial(self.evaluate, side) for side in (expr.then, expr.otherwise))
        return self._choice(self.evaluate(expr.condition), then, otherwise)

    def _choice(
        self, condition: Value, then: Callable[[], Value], otherwise: Callable[[], Value]
    ) -> Value:
        """As in Python, a side can fail only for the inputs for which it is chosen."""
        signals, gates = self.signals, self.signals.gates
        holds = signals.is_true(condition)
        (as_bit,) = self._formula(condition) or [holds]
        if holds == as_bit and holds in (TRUE, FALSE):
            return then() if holds == TRUE else otherwise()
        sides = []
        for side, flip in ((then, 0), (otherwise, 1)):
            is_chosen = gates.or_(holds ^ flip, as_bit ^ flip)
            with signals.reached_if(gates.and_(signals.reached, is_chosen)):
                sides.append(side())
        value = self._merged(sides, lambda numbers: signals.arithmetic.choose(holds, *numbers))
        if bits := self._formula(condition if as_bit != holds else 0, *sides):
            chosen = signals.arithmetic.choose_bit(as_bit, *bits[1:])
            return signals.value(signals.number(value), chosen)
        return value

    def _comparison(self, expr: s.Comparison) -> Value:
        signals, holds = self.signals, TRUE
        left = _constant(self.evaluate(expr.operands[0]))
        for symbol, operand in zip(expr.operators, expr.operands[1:], strict=True):
            with signals.reached_if(signals.gates.and_(signals.reached, holds)):
                right = _constant(self.evaluate(operand))
            holds, left = signals.gates.and_(holds, self._compared(symbol, left, right)), right
            if holds == FALSE:
                break
        return signals.bit(holds)

    def _compared(self, symbol: str, left: Value, right: Value) -> int:
        signals, arithmetic = self.signals, self.signals.arithmetic
        # Only a list of constants has been searched before.
        operands = (left, right) if has_signal(left) else v.searched(symbol, left, right)
        self.budget.handle(*operands, cost=20)
        if not any(map(has_signal, operands)):
            return TRUE if v.compare(symbol, left, right) else FALSE
        number = signals.number(left)
        if symbol not in ("in", "not in"):
            return arithmetic.compare(symbol, number, signals.number(right))
        items = v.as_list(right)
        if isinstance(items, range) and items.step == 1:
            ends = arithmetic.at_least(number, items.start), arithmetic.at_least(number, items.stop)
            return signals.gates.and_(ends[0], ends[1] ^ 1) ^ (symbol != "in")
        arithmetic.spend(v.length(items))
        found = signals.gates.any(arithmetic.equals(number, signals.number(x)) for x in items)
        return found ^ (symbol != "in")


def _constant(value: Value) -> Value:
    """A formula with `~` is a `Signal` even if it is constant. This gives the constant."""
    return value.number if isinstance(value, Signal) and isinstance(value.number, int) else value


def _slices_before(expr: s.Index) -> int:
    """Each pair of brackets has its own dimension, so in `g[:][0]` the 0 selects a column."""
    base = expr.base
    return _slices_before(base) + isinstance(base.key, s.Slice) if isinstance(base, s.Index) else 0
