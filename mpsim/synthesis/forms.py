"""Chooses the form of a `logic` definition: the usual one, or the flat one for a short lag."""

from collections.abc import Callable
from contextlib import suppress

from mpsim.circuit.circuit import Circuit
from mpsim.errors import MpsimError
from mpsim.functions.function import Form, Function
from mpsim.synthesis.timing import LagError
from mpsim.synthesis.translation import translate

_HOPED_GAIN = 2  # the optimiser seldom divides the cells of a flat form by more


def best_net(
    function: Function,
    build: Callable[[Function], Circuit],
    lag: int | None = None,
    max_weight: int | None = None,
) -> Circuit:
    """The smallest net that `build` makes of a form. It raises `LagError` if one is too deep."""
    if function.in_form is None:
        return build(function)
    lag = function.lag if lag is None else lag
    usual = function if max_weight is None else function.in_form(Form(max_weight))
    try:
        net = build(usual)
    except LagError as late:
        if (flat := _flat(usual, max_weight)) is None:
            raise
        try:
            return build(flat)
        except LagError as again:
            raise min(late, again, key=lambda error: error.least) from None
    if lag is None or translate(usual, max_weight).depth <= lag:
        return net
    # The optimiser had to remove levels, which can take far more cells than the flat form has.
    flat = _flat(usual, max_weight)
    if flat and len(translate(flat, max_weight).cells) < _HOPED_GAIN * net.cell_count:
        with suppress(LagError):
            return min(net, build(flat), key=lambda each: each.cell_count)
    return net


def _flat(usual: Function, max_weight: int | None) -> Function | None:
    """The flat form, unless it is the same or too large."""
    assert usual.in_form is not None
    try:
        flat = usual.in_form(Form(max_weight, flat=True))
    except MpsimError:
        return None
    return None if (flat.gates.gates, flat.values) == (usual.gates.gates, usual.values) else flat
