"""Builds a circuit from a description of what it should do."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from mpsim import limits
from mpsim.circuit import exact
from mpsim.circuit.circuit import Circuit
from mpsim.designs import Design, as_function, noun
from mpsim.errors import MpsimError, located, option
from mpsim.machines import minimize as minimization
from mpsim.machines.canonical import LAG, canonical_net
from mpsim.machines.machine import Machine

if TYPE_CHECKING:
    from mpsim.synthesis.smallest.exact_machine import Example
    from mpsim.synthesis.smallest.record import Smallest
    from mpsim.synthesis.smallest.summability import NotThreshold

_SEARCH_SECONDS = 60


def compile(
    design: Design,
    *,
    smallest: bool = False,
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
        smallest: Search for the fewest cells. `smallest_net` does the same, and also says whether
            fewer are possible.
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
    if smallest:
        return smallest_net(
            design,
            minimize=minimize,
            hold=hold,
            lag=lag,
            unit=unit,
            max_weight=max_weight,
            timeout=timeout,
            progress=progress,
        ).circuit
    lag, max_weight = _checked_numbers(lag, max_weight, timeout)
    if isinstance(design, Machine):
        _refuse(design, unit=unit, max_weight=max_weight is not None)
        if lag not in (None, LAG):
            hint = f"add {option('smallest', True)} to search for a net with {option('lag', lag)}"
            raise MpsimError(f"the canonical net of a machine has lag {LAG}", hint=hint)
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


def smallest_net(
    design: Design,
    *,
    minimize: bool = False,
    hold: bool = False,
    lag: int | None = None,
    unit: bool = False,
    max_weight: int | None = None,
    timeout: float | None = None,
    progress: Callable[[str, float], None] | None = None,
) -> "Smallest":
    """Searches for the net with the fewest cells, and finds out whether fewer are possible.

    Args:
        design: A function, a machine, or a circuit without loops, as for `compile`.
        minimize: First make a machine that reads symbols deterministic.
        hold: Keep the machine's state during a tick without a symbol.
        lag: After how many ticks the net answers. For a machine, the default is 2. For a function,
            it is the function's own lag, or else the one that needs the fewest cells.
        unit: Use only fibers of weight 1 and vetoes, all with delay 1. Only for a function.
        max_weight: The largest absolute value that a weight may have. Only for a function.
        timeout: The number of seconds after which the search ends with the best net so far. The
            default is 60. The proof of that net may take longer.
        progress: A function that is called often, as for `compile`.

    Returns:
        The net, which is proved to be right, and what is known about smaller nets.

    Raises:
        MpsimError: The circuit has a loop, no net with this lag was found, or an argument does not
            suit the design.
    """
    from mpsim.synthesis.smallest import functions, machines
    from mpsim.synthesis.smallest.record import Record

    lag, max_weight = _checked_numbers(lag, max_weight, timeout)
    record = Record(timeout or _SEARCH_SECONDS, progress or (lambda step, share: None))
    if not isinstance(design, Machine):
        _refuse(design, minimize=minimize, hold=hold)
        function = as_function(design)
        with located(function.place):
            return functions.fewest_cells(function, lag, max_weight, unit, record)
    _refuse(design, unit=unit, max_weight=max_weight is not None)
    machine = minimization.minimize(design) if minimize else design
    hold, lag = hold and bool(design.symbols), LAG if lag is None else lag
    return machines.fewest_cells(machine, lag, hold, partial(_mistake, design, hold), record)


def _mistake(machine: Machine, hold: bool, net: Circuit, seconds: float) -> "Example | None":
    from mpsim.proofs.equivalence.verdicts import Refuted, Undecided
    from mpsim.proofs.equivalence.verification import verify
    from mpsim.synthesis.smallest.exact_machine import Example

    # With a first tick, `verify` does not search for a later one that would give a proof.
    compare = partial(verify, net, machine, hold=hold, from_tick=0)
    # These nets have few states, so the search alone is about ten times as quick as all methods.
    if isinstance(verdict := compare(method="search", timeout=0.75 * seconds), Undecided):
        verdict = compare(timeout=0.25 * seconds)
    if isinstance(verdict, Undecided):
        raise TimeoutError
    if not isinstance(verdict, Refuted):
        return None
    rows = list(zip(*verdict.inputs.values(), strict=True))
    return Example(rows, machine.output_names.index(verdict.output), verdict.expected_so_far)


def why_not_threshold(design: Design) -> "NotThreshold | None":
    """Shows why no single cell computes a function of one output.

    Args:
        design: A function, or a circuit without loops.

    Returns:
        The proof, with as few rows as could be found. It uses no don't-care. It is None if the
        function is a threshold function, has several outputs, or depends on more than 12 inputs.

    Raises:
        MpsimError: The design is a machine, or a circuit with a loop.
    """
    from mpsim.synthesis.smallest.summability import equal_sums

    return equal_sums(as_function(design))


def _checked_numbers(
    lag: int | None, max_weight: int | None, timeout: float | None
) -> tuple[int | None, int | None]:
    """The lag and the largest weight as `int`, because `verify` ignores a `meta lag` of 3.0."""
    lag = None if lag is None else exact.whole(lag, "a lag")
    max_weight = None if max_weight is None else exact.whole(max_weight, "the largest weight")
    for name, number, least in (("lag", lag, 0), ("max_weight", max_weight, 1)):
        if number is not None and number < least:
            raise MpsimError(f"{option(name)} must be at least {least}, not {number}")
    limits.LAG.check(lag or 0)
    if timeout is not None and not timeout > 0:
        raise MpsimError(f"{option('timeout')} must be above 0")
    return lag, max_weight


def _refuse(design: Design, **are_given: bool) -> None:
    """Refuses the arguments that are only for another kind of design."""
    other = "function" if isinstance(design, Machine) else "machine"
    for name, is_given in are_given.items():
        if is_given:
            what = noun(design)
            raise MpsimError(f"{option(name)} is for a {other}, and `{design.name}` is a {what}")
