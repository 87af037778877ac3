"""Builds a circuit from a description of what it should do."""

from collections.abc import Callable

from mpsim import limits
from mpsim.circuit.circuit import Circuit
from mpsim.designs import Design, as_function, noun
from mpsim.errors import MpsimError, located, option
from mpsim.machines import minimize as minimization
from mpsim.machines.canonical import LAG, canonical_net
from mpsim.machines.machine import Machine


def compile(
    design: Design,
    *,
    minimize: bool = False,
    hold: bool = False,
    lag: int | None = None,
    unit: bool = False,
    max_weight: int | None = None,
    timeout: float | None = None,
    progress: Callable[[str, float], None] | None = None,
) -> Circuit:
    """Builds a net of `step` cells for a function or a machine.

    A function becomes a small net without loops, which is proved to compute it. The net takes a
    new input at every tick, and answers `meta["lag"]` ticks later. A machine becomes its canonical
    net, whose outputs come two ticks after its inputs.

    Args:
        design: A function or a machine, for example from `load_design`. A circuit without loops
            stands for the function that it computes once it has settled.
        minimize: First make the machine deterministic, with as few states as possible. This is
            only for a machine that reads symbols.
        hold: Add cells that keep the machine's state during a tick without a symbol.
        lag: After how many ticks the net answers. The default is the function's own lag, if it
            has one. Otherwise the compiler chooses.
        unit: Use only fibers of weight 1 and vetoes, all with delay 1.
        max_weight: The largest absolute value that a weight may have.
        timeout: The number of seconds after which the search ends with the best net so far. The
            proof is never cut short.
        progress: A function that is called often, with the name of the present step and the share
            of it that is done, from 0 to 1.

    Returns:
        The net. `save` writes it to a file, and `to_source` gives it as text.

    Raises:
        MpsimError: The circuit has a loop, the lag cannot be met, an argument does not suit the
            design, or the net would be too large.
    """
    _check_numbers(lag, max_weight, timeout)
    if isinstance(design, Machine):
        _refuse(design, lag=lag not in (None, LAG), unit=unit, max_weight=max_weight is not None)
        return canonical_net(minimization.minimize(design) if minimize else design, hold=hold)
    from mpsim.synthesis.compiler import synthesize

    _refuse(design, minimize=minimize, hold=hold)
    function = as_function(design)
    with located(function.place):
        return synthesize(
            function,
            lag=lag,
            unit=unit,
            max_weight=max_weight,
            timeout=timeout,
            progress=progress or (lambda step, share: None),
        )


def _check_numbers(lag: int | None, max_weight: int | None, timeout: float | None) -> None:
    for name, number, least in (("lag", lag, 0), ("max_weight", max_weight, 1)):
        if number is not None and number < least:
            raise MpsimError(f"{option(name)} must be at least {least}, not {number}")
    limits.LAG.check(lag or 0)
    if timeout is not None and not timeout > 0:
        raise MpsimError(f"{option('timeout')} must be above 0")


def _refuse(design: Design, **are_given: bool) -> None:
    """Refuses the arguments that are only for another kind of design."""
    other = "function" if isinstance(design, Machine) else "machine"
    for name, is_given in are_given.items():
        if is_given:
            what = noun(design)
            raise MpsimError(f"{option(name)} is for a {other}, and `{design.name}` is a {what}")
