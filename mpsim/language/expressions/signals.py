"""The values of a `logic` definition that depend on its inputs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.names import Names
from mpsim.errors import MpsimError
from mpsim.functions.arithmetic import Arithmetic
from mpsim.functions.function import Form, row_text
from mpsim.functions.gates import Gates
from mpsim.functions.search import InputSearch
from mpsim.functions.words import Number, is_bit
from mpsim.language.expressions import values as v
from mpsim.proofs.logic.gates import FALSE, TRUE

_SEARCH_WORK = 2_000  # a call of the SAT solver counts as this many terms


@dataclass(eq=False)
class Signal:
    """A number that is computed from the inputs.

    Attributes:
        number: its value in Python. It is None for an input array until that is needed.
        elements: the literals of an input array or of its slice.
        as_bit: for a formula of bits that has `~`, its literal if `~` means the opposite bit.
    """

    number: Number | None
    elements: Array | None = None
    as_bit: int | None = None
    description = "a value that depends on the inputs"

    def __bool__(self) -> bool:
        if isinstance(self.number, int):
            return bool(self.number)
        hint = "to choose by an input, write `x if condition else y`"
        raise MpsimError("this condition depends on the inputs, and must be constant", hint=hint)


def has_signal(value: v.Value) -> bool:
    return isinstance(value, Signal) or (type(value) is v.List and any(map(has_signal, value)))


class Signals:
    """The inputs of one definition, and the gates that have been built from them.

    Attributes:
        reached: the literal that says whether Python would evaluate the present expression.
    """

    def __init__(self, form: Form) -> None:
        self.gates = Gates()
        self.arithmetic = Arithmetic(self.gates, form)
        self.inputs, self.outputs = Names(), Names()
        self.reached = TRUE
        self._search = InputSearch(self.gates)
        self._read: dict[str, v.Value] = {}

    def input(self, name: str) -> v.Value | None:
        if name not in self._read and (numbers := self.inputs.find(name)) is not None:
            literals = [self.gates.inputs[k] for k in np.ravel(numbers)]
            self._read[name] = self.array(np.reshape(literals, np.shape(numbers)))
        return self._read.get(name)

    def array(self, literals: Array) -> v.Value:
        """Some bits of the inputs, or a single one."""
        return Signal(None, literals) if np.ndim(literals) else self.bit(int(literals))

    def value(self, number: Number, as_bit: int | None = None) -> v.Value:
        return (
            number if isinstance(number, int) and as_bit is None else Signal(number, None, as_bit)
        )

    def bit(self, literal: int) -> v.Value:
        return self.value(self.arithmetic.from_literal(literal))

    def number(self, value: v.Value) -> Number:
        if not isinstance(value, Signal):
            return v.as_whole(value, "a number that is combined with an input")
        if value.number is None:
            assert value.elements is not None
            value.number = self.arithmetic.from_bits([*value.elements.ravel().tolist(), FALSE])
        return value.number

    def is_true(self, value: v.Value) -> int:
        if not isinstance(value, Signal):
            return TRUE if value else FALSE
        return self.arithmetic.is_true(self.number(value))

    def as_bit(self, value: v.Value) -> int | None:
        """The literal of a bit, or of a formula of bits. None for any other value."""
        if isinstance(value, Signal) and value.as_bit is not None:
            return value.as_bit
        is_whole = isinstance(value, Signal | int)
        return self.is_true(value) if is_whole and is_bit(self.number(value)) else None

    @contextmanager
    def reached_if(self, literal: int) -> Iterator[None]:
        before, self.reached = self.reached, literal
        try:
            yield
        finally:
            self.reached = before

    def example(self, condition: int, number: Number, question: str) -> tuple[int, str] | None:
        """If an input makes `condition` true here: the number's value then, and that input."""
        if (literal := self.gates.and_(self.reached, condition)) != FALSE:
            self.arithmetic.spend(_SEARCH_WORK)
        if (row := self._search.find(literal, question)) is None:
            return None
        terms = self.arithmetic.terms(number)
        values = self.gates.model([literal for literal, _ in terms]).run([list(map(bool, row))])
        total = sum(weight * bit for (_, weight), (bit,) in zip(terms, values, strict=True))
        return total, row_text(dict(zip(self.inputs.flat(), row, strict=True)))
