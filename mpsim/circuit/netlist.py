"""A circuit in the form of arrays, which every engine and analysis reads."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from mpsim import limits
from mpsim.circuit import exact, kinds
from mpsim.circuit.cells import Node, check_values, kind_of, per_cell
from mpsim.circuit.circuit import Circuit, Origin, check_circuit
from mpsim.circuit.directory import Directory
from mpsim.circuit.exact import Array, Number
from mpsim.circuit.fibers import NO_ORIGIN, Fibers
from mpsim.circuit.kinds import KINDS, CellKind
from mpsim.circuit.noise import Noise, noise_of
from mpsim.errors import MpsimError, Place, located


class OrderedArray(NamedTuple):
    """Cells that update one at a time within a tick."""

    name: str
    first: int
    size: int
    random: bool


@dataclass(frozen=True)
class Netlist:
    """A circuit as arrays, indexed by signal number. Inputs and cells share one numbering.

    `threshold`, `init` and the fibers' weights are exact numbers, as `exact.py` describes them.
    """

    directory: Directory
    kind: Array  # the number of each signal's CellKind
    threshold: Array
    init: Array
    # The own settings of the kinds in use: one float for each signal, and 0 for other kinds.
    settings: Mapping[str, Array]
    # `bias`, `floor` and `reset` again, as exact numbers. A missing floor is 0 here.
    amounts: Mapping[str, Array]
    noise: Noise
    ordered: tuple[OrderedArray, ...]
    fibers: Fibers
    places: Mapping[str, Place]  # of the nodes' declarations
    origins: list[Origin]

    @property
    def size(self) -> int:
        return self.kind.size

    def kind_of(self, signal: int) -> CellKind:
        return KINDS[self.kind[signal]]

    def where(self, test: Callable[[CellKind], bool]) -> Array:
        """For each signal, whether its kind passes the test."""
        return np.array([test(kind) for kind in KINDS])[self.kind]

    def is_kind(self, *wanted: CellKind) -> Array:
        return self.where(lambda kind: kind in wanted)

    def first_other_than(self, allowed: Collection[CellKind]) -> int | None:
        """The first signal whose kind is not among these, if there is one."""
        is_other = ~self.is_kind(*allowed)
        return int(is_other.argmax()) if is_other.any() else None

    @cached_property
    def kinds(self) -> list[CellKind]:
        """The kinds that occur."""
        return [KINDS[number] for number in np.flatnonzero(np.bincount(self.kind))]

    @cached_property
    def state_names(self) -> list[str]:
        """The names of the hidden variables of the kinds that occur."""
        return list(dict.fromkeys(name for kind in self.kinds for name in kind.state))

    def settings_of(self, signals: Array | slice | int) -> SimpleNamespace:
        """The threshold and the own settings of these signals, as attributes that are arrays."""
        own = {name: column[signals] for name, column in self.settings.items()}
        return SimpleNamespace(threshold=self.threshold[signals], **own)

    def exact_settings(self, cell: int, unit: int = 1) -> SimpleNamespace:
        """What the rule of an exact `integrate` cell sees, with its amounts times `unit`."""
        own = {s.name: float(self.settings[s.name][cell]) for s in kinds.INTEGRATE.settings}
        found: dict[str, Number | float] = {
            k: int(v) if math.isfinite(v) else v for k, v in own.items()
        }
        for name, column in {"threshold": self.threshold, **self.amounts}.items():
            if math.isfinite(own.get(name, 0)):
                number = exact.number(column[cell]) * unit
                found[name] = number.numerator if number.denominator == 1 else number
        return SimpleNamespace(**found)

    @cached_property
    def integrating(self) -> Array:
        """The numbers of the `integrate` cells."""
        return np.flatnonzero(self.is_kind(kinds.INTEGRATE))

    @cached_property
    def is_input(self) -> Array:
        return self.where(lambda kind: kind.rule is None)

    @cached_property
    def is_bit(self) -> Array:
        return self.where(lambda kind: kind.values == kinds.BITS)

    @cached_property
    def is_graded(self) -> Array:
        return self.where(lambda kind: kind.values.is_graded)

    @cached_property
    def has_exact_sum(self) -> Array:
        """The cells that add up bits and signs, to compare the sum or to add it to a potential."""
        result = self.where(lambda kind: kind.only_compares or kind is kinds.INTEGRATE)
        result[self.fibers.target[self.is_graded[self.fibers.source] & ~self.fibers.veto]] = False
        return result

    @cached_property
    def is_exact(self) -> Array:
        """The cells that must decide without rounding. A partial leak rounds the potential."""
        leak = self.settings.get("leak", 0)
        return self.has_exact_sum & ((leak == 0) | (leak == 1))

    @cached_property
    def is_restless(self) -> Array:
        """The cells, other than `integrate` cells, that need no pulse to be other than 0."""
        quiet = np.zeros(self.size, bool)
        for kind in self.kinds:
            cells = self.is_kind(kind)
            quiet[cells] = kind.is_quiet(self.settings_of(cells))
        quiet[self.integrating] = True
        quiet[self.noise.cells] = False
        return ~quiet

    def first_noise(self) -> tuple[str, Place | None] | None:
        """For a refusal: words such as "the `error` of `g`" and their place, if there is noise."""
        if not self.noise.cells.size:
            return None
        cell = int(self.noise.cells[0])
        setting = "error" if self.noise.error[0] else "temperature"
        return f"the `{setting}` of `{self.name(cell)}`", self.place(cell)

    def refuse_noise(self, consequence: str, hint: str | None = None) -> None:
        if found := self.first_noise():
            raise MpsimError(f"{found[0]} is noise, so {consequence}", found[1], hint)

    @cached_property
    def reach(self) -> Array:
        """For how many ticks a signal's value matters: its longest delay, and at least 1."""
        result = np.ones(self.size, np.int32)
        slow = self.fibers.delay > 1
        np.maximum.at(result, self.fibers.source[slow], self.fibers.delay[slow])
        return result

    @cached_property
    def is_ordered(self) -> Array:
        """The cells of ordered arrays."""
        result = np.zeros(self.size, bool)
        for array in self.ordered:
            result[array.first : array.first + array.size] = True
        return result

    @cached_property
    def is_inner(self) -> Array:
        """The fibers that carry the newest value: those of delay 1 inside an ordered array."""
        if not self.ordered:
            return np.zeros(self.fibers.size, bool)
        owner = np.zeros(self.size, np.int32)
        for number, array in enumerate(self.ordered, 1):
            owner[array.first : array.first + array.size] = number
        source, target = owner[self.fibers.source], owner[self.fibers.target]
        return (source > 0) & (source == target) & (self.fibers.delay == 1)

    def name(self, signal: int) -> str:
        return self.directory.signals.name(signal)

    def place(self, signal: int) -> Place | None:
        return self.places.get(self.directory.signals.owner(signal))

    def origin(self, fiber: int) -> Origin | None:
        position = self.fibers.origin[fiber]
        return None if position == NO_ORIGIN else self.origins[position]

    def assign(self, values: Mapping[str, object]) -> tuple[Array, Array]:
        """The signals that `values` names and a checked float for each; the last one given wins."""
        chosen = np.full(self.size if values else 0, np.nan)
        for name, value in values.items():
            signals = self.directory.find(name)
            with located(None, f"`{name}`"):
                chosen[signals.ravel()] = per_cell(value, signals.shape)
                self.check_values(signals.ravel(), chosen[signals.ravel()])
        signals = np.flatnonzero(~np.isnan(chosen))
        return signals, chosen[signals]

    def check_values(self, signals: Array, values: Array) -> None:
        """`values` has an entry for each signal on its last axis."""
        numbers = self.kind[signals]
        for number in np.flatnonzero(np.bincount(numbers.ravel())).tolist():
            is_kind = numbers == number
            check_values(KINDS[number], values if is_kind.all() else values[..., is_kind])

    def initial_values(self, init: Mapping[str, object]) -> Array:
        """The cells' values at tick 0, with `init` in place of their own."""
        signals, values = self.assign(init)
        self.refuse_inputs(signals)
        result = self.init.astype(np.float64)
        result[signals] = values
        return result

    def refuse_inputs(self, signals: Array) -> None:
        if (inputs := signals[self.is_input[signals]]).size:
            name = self.name(int(inputs[0]))
            raise MpsimError(f"`{name}` is an input, and only a cell has an `init`")

    def with_stuck(self, signals: Array, values: Array) -> "Netlist":
        """Each of `signals` becomes a cell without fibers that stays at its value."""
        if not signals.size:
            return self
        kind = self.kind.copy()
        bit, graded = self.is_bit[signals], self.is_graded[signals]
        kind[signals] = np.select(
            [bit, graded], [kinds.STEP.number, kinds.LINEAR.number], kinds.SPIN.number
        )
        threshold = np.select([bit, graded], [1 - values, -values], 0)
        # An `integrate` cell keeps its kind, so that its potential can be watched. That stays 0.
        integrating = signals[self.is_kind(kinds.INTEGRATE)[signals]]
        kind[integrating] = kinds.INTEGRATE.number
        settings, amounts = dict(self.settings), dict(self.amounts)
        for columns in (settings, amounts) if integrating.size else ():
            for name, column in columns.items():
                columns[name] = column.copy()
                columns[name][integrating] = 0
        return replace(
            self,
            kind=kind,
            settings=settings,
            amounts=amounts,
            noise=self.noise.take(~np.isin(self.noise.cells, signals)),
            threshold=_put(self.threshold, signals, exact.array(threshold)),
            init=_put(self.init, signals, exact.array(values)),
            fibers=self.fibers.take(~np.isin(self.fibers.target, signals)),
        )


def _put(numbers: Array, where: Array, new: Array) -> Array:
    both = exact.concatenate([numbers, new])
    both[where] = both[numbers.size :]
    return both[: numbers.size]


def lower(circuit: Circuit) -> Netlist:
    check_circuit(circuit)
    named = dict(circuit.nodes())
    nodes = list(named.values())
    sizes = [math.prod(node.get("shape", ())) for node in nodes]
    node_kinds = [kind_of(node) for node in nodes]
    amounts = kinds.AMOUNTS if kinds.INTEGRATE in node_kinds else ()
    netlist = Netlist(
        # A copy, because the circuit may still grow while the netlist is in use.
        directory=circuit.directory.copy(),
        kind=np.repeat(np.array([kind.number for kind in node_kinds], np.uint8), sizes),
        threshold=_column([node.get("threshold", 0) for node in nodes], sizes),
        init=_column([node.get("init", 0) for node in nodes], sizes),
        settings=_own_settings(nodes, node_kinds, sizes),
        amounts={name: _column([node.get(name, 0) for node in nodes], sizes) for name in amounts},
        noise=noise_of(named, circuit.directory),
        ordered=_ordered_arrays(named, circuit.directory),
        fibers=circuit.fibers(),
        places={name: node["place"] for name, node in named.items() if "place" in node},
        origins=circuit.origins,
    )
    _check_delay_lines(netlist)
    return netlist


def _own_settings(
    nodes: list[Node], node_kinds: list[CellKind], sizes: list[int]
) -> dict[str, Array]:
    columns = {s.name: np.zeros(sum(sizes)) for kind in set(node_kinds) for s in kind.settings}
    for node, kind, size, end in zip(nodes, node_kinds, sizes, accumulate(sizes), strict=True):
        for name, default, *_ in kind.settings:
            columns[name][end - size : end] = node.get(name, default)
    return columns


def _column(settings: list[Number | Array], sizes: list[int]) -> Array:
    shared = [0 if isinstance(s, np.ndarray) else exact.number(s) for s in settings]
    column = np.repeat(exact.pack(shared), sizes)
    varying = [isinstance(setting, np.ndarray) for setting in settings]
    if not any(varying):
        return column
    values = exact.concatenate([s for s in settings if isinstance(s, np.ndarray)])
    return _put(column, np.flatnonzero(np.repeat(varying, sizes)), values)


def _ordered_arrays(nodes: Mapping[str, Node], directory: Directory) -> tuple[OrderedArray, ...]:
    orders = {n.get("array", name): n["order"] for name, n in nodes.items() if "order" in n}
    found = {name: directory.find(name) for name in orders}
    return tuple(
        OrderedArray(name, int(cells.flat[0]), cells.size, orders[name] == "random")
        for name, cells in found.items()
    )


def _check_delay_lines(netlist: Netlist) -> None:
    if netlist.fibers.size:
        ticks = netlist.reach.astype(np.int64) - 1
        longest = netlist.origin(int(netlist.fibers.delay.argmax()))
        place = longest if isinstance(longest, Place) else None
        limits.DELAY_LINES.check(int(ticks.sum() + 7 * ticks[netlist.is_graded].sum()), place)
