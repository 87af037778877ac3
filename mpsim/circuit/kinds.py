"""The table of the kinds of cell. `docs/contributing/kind-of-cell.md` shows how to add one.

A rule is called as `rule(a, y, cell)` and returns the cell's new value:

- `a` is the activation: the sum over the cell's fibers, minus its threshold;
- `y` is the cell's value at the previous tick;
- `cell` has the kind's own settings and its hidden state as attributes. If the kind has any of
  these, `cell.threshold` is there too. The rule may assign to the hidden state.

A vetoed cell is 0, and its rule is not called. The reference engine calls the rules as they are,
and the event engine compiles them with numba, so a rule uses only arithmetic and `math`.

`integrate` is the one exception, because its potential must stay exact and may leak while the
event engine skips the cell. Each engine calls `integrate`, below, from code of its own.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NamedTuple

from mpsim.circuit.exact import Array, Number

Cell = Any  # its attributes depend on the kind


class Range(NamedTuple):
    """The values that a rule can give. Those that are not graded are `BITS` or `SIGNS`."""

    lowest: float
    highest: float
    is_graded: bool = True


BITS = Range(0, 1, is_graded=False)
SIGNS = Range(-1, 1, is_graded=False)
REALS = Range(-math.inf, math.inf)


class Setting(NamedTuple):
    """A number that a declaration can give, such as `scale 2`, or a flag that it can turn on.

    A flag has the default `False`. A default that is a float is not stored in the circuit's
    graph or its files. An infinite one suits a bound that may be left out.
    """

    name: str
    default: Number | float
    allows: Callable[[Number | Array], bool | Array] = lambda value: True
    requirement: str = ""  # what `allows` asks for, to complete "it must be ..."
    takes_signal: bool = False  # whether the name of a signal may stand for the number

    @property
    def is_flag(self) -> bool:
        return self.default is False


def _share(name: str, default: Number | float) -> Setting:
    return Setting(name, default, lambda value: (value >= 0) & (value <= 1), "from 0 to 1")


NOISE = (Setting("temperature", 0.0, takes_signal=True), _share("error", 0.0))


@dataclass(frozen=True, eq=False)
class CellKind:
    """All that mpsim knows about one kind of cell, or of input.

    Attributes:
        name: the word for it in source text and in JSON.
        values: the range of its values.
        rule: gives its next value. An input has none.
        threshold: its default threshold.
        settings: those that it has besides `threshold`, `init` and `order`.
        state: the names of its hidden variables. Each is a float that is 0 at tick 0.
        only_compares: whether the rule uses only the sign of `a`. Such a cell decides without
            rounding, and an engine may multiply `a` by any positive number.
        is_quiet: whether the cell is 0, and keeps its hidden state, at every tick at which its
            fibers carry nothing. It is given the threshold and the settings, as arrays.
        reads_previous: when the rule uses `y`. A tie is an activation of 0.
        takes_noise: whether it also has the settings in `NOISE`, which its rule does not see.
    """

    name: str
    values: Range
    rule: Callable[[float, Any, Cell], float] | None = None
    threshold: Number = 0
    settings: tuple[Setting, ...] = ()
    state: tuple[str, ...] = ()
    only_compares: bool = False
    is_quiet: Callable[[Cell], bool | Array] = lambda cell: False
    reads_previous: Literal["never", "in a tie", "always"] = "never"
    takes_noise: bool = False

    def __reduce__(self) -> tuple[Callable[[int], "CellKind"], tuple[int]]:
        """Kinds are compared by identity, so a copy must be the same row of the table."""
        return _by_number, (self.number,)

    @cached_property
    def number(self) -> int:
        """Stands for the kind in arrays. The order of the numbers means nothing."""
        return KINDS.index(self)

    @cached_property
    def all_settings(self) -> dict[str, Setting]:
        common = Setting("threshold", self.threshold), Setting("init", 0)
        noise = NOISE if self.takes_noise else ()
        return {setting.name: setting for setting in (*common, *self.settings, *noise)}

    @property
    def has_memory(self) -> bool:
        """Whether its value depends on its own past, even when its fibers decide clearly."""
        return self.reads_previous == "always" or bool(self.state)

    @property
    def is_threshold_test(self) -> bool:
        """Whether its value says only if its sum reaches its threshold."""
        return self.only_compares and self.reads_previous == "never" and not self.state

    @property
    def noun(self) -> str:
        """For messages: "bit input", or "`step` cell"."""
        return self.name if self.rule is None else f"`{self.name}` cell"

    @property
    def a_noun(self) -> str:
        return f"{'an' if self.name[0] in 'aeiou' else 'a'} {self.noun}"


def _by_number(number: int) -> CellKind:
    return KINDS[number]


def _positive(name: str, default: Number) -> Setting:
    return Setting(name, default, lambda value: value > 0, "above 0")


def _step(a: float, y: float, cell: Cell) -> float:
    return 1 if a >= 0 else 0


def _sign(a: float, y: float, cell: Cell) -> float:
    return 1 if a >= 0 else -1


def _spin(a: float, y: float, cell: Cell) -> float:
    return 1 if a > 0 else -1 if a < 0 else y


def _linear(a: float, y: float, cell: Cell) -> float:
    return a


def _ramp(a: float, y: float, cell: Cell) -> float:
    return min(max(a / cell.scale, 0.0), 1.0)


def _sigmoid(a: float, y: float, cell: Cell) -> float:
    small = math.exp(-abs(a))  # never overflows
    return (1.0 if a >= 0 else small) / (1 + small)


def _bipolar(a: float, y: float, cell: Cell) -> float:
    return math.tanh(a / 2)


def _bistable(a: float, y: float, cell: Cell) -> float:
    return y + cell.dt * (y - y * y * y + a)


def integrate(total: Any, carried: int, cell: Cell) -> int:
    """One tick of an `integrate` cell, in floats or in exact numbers.

    `total` is the sum over its fibers, and `carried` has the bits `PULSE` and `VETO`.
    """
    if cell.rest > 0:
        cell.rest -= 1
        return 0
    if carried & VETO:
        return 0
    u = (1 - cell.leak) * cell.v + cell.bias + total
    is_enough = u > cell.threshold if cell.strict else u >= cell.threshold
    if not is_enough or (cell.prompted and not carried):
        cell.v = max(u, cell.floor)
        return 0
    cell.v = max(u - cell.threshold, cell.floor) if cell.subtract else cell.reset
    cell.rest = cell.refractory
    return 1


PULSE, VETO = 1, 2  # some fiber carries a value other than 0; a veto is active
AMOUNTS = ("bias", "floor", "reset")  # the settings that are measured in the same unit as `v`
_LONGEST_REFRACTORY = 10**9

BIT_INPUT = CellKind("bit input", BITS, is_quiet=lambda cell: True)
REAL_INPUT = CellKind("`real` input", REALS, is_quiet=lambda cell: True)
STEP = CellKind(
    "step",
    BITS,
    _step,
    threshold=1,
    only_compares=True,
    is_quiet=lambda cell: cell.threshold > 0,
    takes_noise=True,
)
SIGN = CellKind("sign", SIGNS, _sign, only_compares=True, takes_noise=True)
SPIN = CellKind(
    "spin", SIGNS, _spin, only_compares=True, reads_previous="in a tie", takes_noise=True
)
LINEAR = CellKind("linear", REALS, _linear, is_quiet=lambda cell: cell.threshold == 0)
RAMP = CellKind(
    "ramp",
    Range(0, 1),
    _ramp,
    settings=(_positive("scale", 1),),
    is_quiet=lambda cell: cell.threshold >= 0,
)
SIGMOID = CellKind("sigmoid", Range(0, 1), _sigmoid)
BIPOLAR = CellKind("bipolar", Range(-1, 1), _bipolar, is_quiet=lambda cell: cell.threshold == 0)
BISTABLE = CellKind(
    "bistable",
    REALS,
    _bistable,
    settings=(_positive("dt", Fraction(1, 20)),),
    reads_previous="always",
)
INTEGRATE = CellKind(
    "integrate",
    BITS,
    integrate,
    threshold=1,
    settings=(
        _share("leak", 0),
        Setting("bias", 0),
        Setting("floor", -math.inf),
        Setting("reset", 0),
        Setting("subtract", False),
        Setting(
            "refractory",
            0,
            lambda value: (value >= 0) & (value <= _LONGEST_REFRACTORY) & (value % 1 == 0),
            f"a whole number of ticks, from 0 to {_LONGEST_REFRACTORY:,}",
        ),
        Setting("prompted", False),
        Setting("strict", False),
    ),
    state=("v", "rest"),  # the potential, and the refractory ticks that are left
)

KINDS = (
    BIT_INPUT,
    STEP,
    SIGN,
    SPIN,
    LINEAR,
    RAMP,
    SIGMOID,
    BIPOLAR,
    BISTABLE,
    REAL_INPUT,
    INTEGRATE,
)

CELL_KINDS = {kind.name: kind for kind in KINDS if kind.rule}
# Kinds may share the name of a setting. It is then a flag for all of them, or for none.
SETTINGS = {name: s for kind in CELL_KINDS.values() for name, s in kind.all_settings.items()}
