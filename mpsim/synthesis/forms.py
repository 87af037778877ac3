"""Tries the forms of a function in turn, until one gives a net that meets the lag."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from mpsim.functions.function import Form, Function
from mpsim.synthesis.timing import LagError

T = TypeVar("T")


def first_in_time(function: Function, max_weight: int | None, build: Callable[[Function], T]) -> T:
    """What `build` makes of the first form for which it raises no `LagError`."""
    errors = []
    for form in _forms(function, max_weight):
        try:
            return build(form)
        except LagError as error:
            errors.append(error)
    raise min(errors, key=lambda error: error.least)


def _forms(function: Function, max_weight: int | None) -> Iterator[Function]:
    if function.in_form is None:
        yield function
        return
    usual = function if max_weight is None else function.in_form(Form(max_weight))
    yield usual
    flat = function.in_form(Form(max_weight, flat=True))
    if (flat.gates.gates, flat.values) != (usual.gates.gates, usual.values):
        yield flat
