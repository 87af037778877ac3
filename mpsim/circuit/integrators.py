"""An exact `integrate` cell in whole numbers, and the bounds of its potential."""

import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from mpsim.circuit import exact, kinds
from mpsim.circuit.exact import Number
from mpsim.circuit.netlist import Netlist
from mpsim.errors import MpsimError


class Integrator(NamedTuple):
    """The settings of a cell, as multiples of `unit`. Those that have no effect are left out.

    With `leak 1` the potential has no effect, so it counts as 0 and the bias is in the threshold.
    """

    unit: Number  # the largest number of which every potential is a multiple
    threshold: int  # the least sum that fires
    keeps: bool  # whether its leak is 0
    bias: int
    floor: int | None
    reset: int
    subtracted: int | None  # what firing takes from the potential, if it has `subtract`
    refractory: int
    prompted: bool
    least: int  # what one tick can add to the potential, with the bias
    most: int

    @property
    def reaches_threshold_unaided(self) -> bool:
        """Whether that can happen at a tick at which no pulse arrives."""
        return self.bias > 0 or max(0, self.reset, self.floor or 0) + self.bias >= self.threshold

    @property
    def lowest(self) -> int | None:
        """The least potential, or None if it can fall for ever."""
        start = min(0, self.reset)
        if self.floor is not None:
            return min(start, self.floor)
        always_fires = start + self.least >= self.threshold and not (self.prompted and self.bias)
        return start if not self.keeps or self.least >= 0 or always_fires else None

    @property
    def highest(self) -> int | None:
        """The greatest potential, or None if it can rise for ever."""
        if self.prompted and self.bias > 0:
            return None
        if self.subtracted is not None and self.most > self.subtracted:
            return None
        rises = self.keeps and self.most > 0
        return max(0, self.reset, self.floor or 0, self.threshold - 1 if rises else 0)

    @property
    def potentials(self) -> tuple[int, int]:
        """The least and the greatest potential of a cell that `check_bounded` has passed."""
        assert self.lowest is not None
        assert self.highest is not None
        return self.lowest, self.highest


def integrator(
    netlist: Netlist, signal: int, fibers: Sequence[tuple[int, int, Number]]
) -> Integrator:
    """`fibers` are the source, delay and weight of each fiber that is not a veto."""
    own = {name: column[signal] for name, column in netlist.settings.items()}
    threshold = exact.number(netlist.threshold[signal])
    bias, floor, reset = (exact.number(netlist.amounts[name][signal]) for name in kinds.AMOUNTS)
    keeps = bool(own["leak"] == 0)
    subtracts = keeps and bool(own["subtract"])
    if not keeps:
        threshold, bias = threshold - bias, 0
    if subtracts or not keeps:
        reset = 0

    together: dict[tuple[int, int], Number] = defaultdict(int)
    for source, delay, weight in fibers:
        together[source, delay] += weight
    least = most = bias
    for (source, _), weight in together.items():
        terms = 0, weight, 0 if netlist.is_bit[source] else -weight
        least, most = least + min(terms), most + max(terms)
    has_floor = keeps and math.isfinite(own["floor"]) and (least < 0 or floor > min(0, reset))

    amounts = [bias, reset, floor * has_floor, threshold * subtracts, *(w for *_, w in fibers)]
    unit = common_unit(amounts)
    cell = Integrator(
        unit=unit,
        threshold=threshold // unit + 1 if own["strict"] else -(-threshold // unit),
        keeps=keeps,
        bias=bias // unit,
        floor=floor // unit if has_floor else None,
        reset=reset // unit,
        subtracted=threshold // unit if subtracts else None,
        refractory=int(own["refractory"]),
        prompted=bool(own["prompted"]),
        least=least // unit,
        most=most // unit,
    )
    return cell._replace(prompted=cell.prompted and cell.reaches_threshold_unaided)


def common_unit(numbers: Sequence[Number]) -> Number:
    """The greatest common divisor of fractions. It is 1 if they are all 0."""
    above = math.gcd(*(number.numerator for number in numbers)) or 1
    below = math.lcm(*(number.denominator for number in numbers))
    return above if below == 1 else Fraction(above, below)


def check_bounded(netlist: Netlist, signal: int, cell: Integrator, job: str) -> None:
    """Refuses a cell whose potential has no bound, and names a setting that would give it one."""
    if cell.lowest is None:
        cause, hint = "fall without limit", "a `floor` would bound it, such as `floor 0`"
    elif cell.highest is not None:
        return
    elif cell.prompted and cell.bias > 0:
        cause = "rise without limit, because it is `prompted` and has a `bias` above 0"
        hint = "leaving out `prompted` would bound it, and so would `leak 1`"
    else:
        cause = "rise without limit, because one tick can add more than `subtract` takes away"
        enough = exact.text(exact.number(cell.most * cell.unit))
        hint = f"`reset` in place of `subtract` would bound it, and so would `threshold {enough}`"
    message = f"{job} cannot take `{netlist.name(signal)}`: its potential can {cause}"
    raise MpsimError(message, netlist.place(signal), hint)
