"""Evaluates the `test` blocks of a definition into inputs and expected values."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from mpsim import limits
from mpsim.circuit.cells import per_cell
from mpsim.circuit.exact import Array
from mpsim.circuit.names import POTENTIAL, flat_names
from mpsim.circuit.netlist import Netlist, lower
from mpsim.designs import as_circuit
from mpsim.errors import MpsimError, Place, counted, located
from mpsim.language.elaboration.elaborate import Elaboration
from mpsim.language.elaboration.references import path_of, select, split_at_slice
from mpsim.language.expressions import values as v
from mpsim.language.expressions.scope import Budget, Scope, deep_recursion, open_scope
from mpsim.language.expressions.values import Blueprint
from mpsim.language.parsing import syntax as s
from mpsim.language.program import Program
from mpsim.signals.potentials import cells_of, flat_potentials
from mpsim.signals.stimulus import bits_of
from mpsim.signals.words import word_stimulus

_TOLERANCE = 1e-9
_NAME_SIZE = 30  # a flat name takes about the memory of this many entries


@dataclass
class Expectation:
    name: str  # flat
    values: Array  # a float a tick from the case's `lag` on; NaN for anything
    place: Place


@dataclass
class Case:
    name: str
    place: Place
    netlist: Netlist
    lag: int = 0
    is_of_function: bool = False  # then the lag is that of its net, and the test cannot choose it
    tolerance: float = _TOLERANCE
    init: dict[str, float] = field(default_factory=dict)
    stimulus: dict[str, Array] = field(default_factory=dict)
    expected: list[Expectation] = field(default_factory=list)

    @property
    def ticks(self) -> int:
        return self.lag + max(expected.values.size for expected in self.expected)


def cases_of(program: Program, blueprint: Blueprint, start: str | None) -> list[Case]:
    definition = blueprint.definition
    if not isinstance(definition, s.Definition):
        return []
    netlists: dict[Blueprint, Netlist] = {}
    lags: dict[Blueprint, int | None] = {}
    cases, size = [], 0
    with deep_recursion(definition.place):
        for test, variant, scope in _tests(blueprint, definition):
            if variant not in netlists:
                design = Elaboration(program).design(variant, start)
                netlists[variant] = netlist = lower(circuit := as_circuit(design))
                lags[variant] = circuit.meta["lag"] if definition.keyword == "logic" else None
                size += netlist.size + netlist.fibers.size
            cases.append(case := _case(test, scope, netlists[variant], Elaboration(program)))
            if (lag := lags[variant]) is not None:
                _check_no_other_lag(case, test, lag if definition.lag else None)
                case.lag, case.is_of_function = lag, True
            rows = [*case.stimulus.values(), *(expected.values for expected in case.expected)]
            size += sum(map(len, rows)) + _NAME_SIZE * (len(rows) + len(case.init))
            limits.TESTS.check(size, test.place)
    return cases


def _check_no_other_lag(case: Case, test: s.Test, stated: int | None) -> None:
    if "lag" in test.settings and case.lag not in (0, stated):
        hint = "each answer stands in the column of its input, so leave the lag out"
        raise MpsimError(
            "a test of `logic` has no lag of its own", test.settings["lag"].place, hint
        )


def _tests(
    blueprint: Blueprint, definition: s.Definition
) -> Iterator[tuple[s.Test, Blueprint, Scope]]:
    # The other statements may need parameters that only the tests give.
    body = s.only(definition.body, lambda statement: isinstance(statement, s.Test))
    if not body.statements:
        return
    budget = Budget()
    root = open_scope(blueprint, budget, complete=False)
    for test, scope in root.walk(body, wiring=False):
        if isinstance(test, s.Test):
            with located(test.place):
                variant = blueprint.given(scope.arguments(test.parameters))
            yield test, variant, open_scope(variant, budget).inner(scope.below(root))


def _case(test: s.Test, scope: Scope, netlist: Netlist, elaboration: Elaboration) -> Case:
    case = Case(test.name, test.place, netlist)
    if (lag := test.settings.get("lag")) and lag.value:
        case.lag = scope.whole(lag.value, "a lag")
        limits.LAG.check(case.lag, lag.place)
    if (within := test.settings.get("within")) and within.value:
        case.tolerance = float(scope.evaluate(within.value, v.as_number))
    if min(case.lag, case.tolerance) < 0:
        raise MpsimError("`lag` and `within` cannot be negative", test.place)
    for row in test.rows:
        with located(row.place):
            _add_row(case, row, scope, elaboration)
    if all(np.isnan(expected.values).all() for expected in case.expected):
        hint = "add a row for an output or a cell"
        raise MpsimError(f"the test `{test.name}` has nothing to compare", test.place, hint)
    return case


def _add_row(case: Case, row: s.Row, scope: Scope, elaboration: Elaboration) -> None:
    netlist, directory = case.netlist, case.netlist.directory
    name, keys = split_at_slice(path_of(row.signal, scope))
    if name == "word" and not row.is_init and directory.get(name) is None:
        if isinstance(row.values, list):
            words = [word.text for word in row.values]
        else:
            words = [str(item) for item in scope.evaluate(row.values, v.entries)]
        _drive(case, word_stimulus(directory, words))
        return
    if keys[-1:] == ["v"]:  # as in `n[0:2].v`
        name, keys = name + POTENTIAL, keys[:-1]
    cells = None if row.is_init else cells_of(netlist, name)
    whole = directory.find(name) if cells is None else cells
    flats = flat_names(name, whole.shape) if cells is None else flat_potentials(name, cells)
    signals = select(whole, keys)
    names = select(np.reshape(flats, whole.shape), keys).ravel().tolist()
    if row.is_init:
        assert isinstance(row.values, s.Expr)
        values = np.empty(signals.size)
        values[:] = per_cell(elaboration.numbers(row.values, scope), signals.shape)
        netlist.refuse_inputs(signals.ravel())
        netlist.check_values(signals.ravel(), values)
        for twice in sorted(case.init.keys() & names):
            raise MpsimError(f"`{twice}` has two `init` rows")
        case.init.update(zip(names, values.tolist(), strict=True))
        return
    table = _table(row, scope, signals, cells is None and bool(netlist.is_bit[signals].all()))
    if name in directory.signals and netlist.is_input[signals].all():
        if np.isnan(table).any():
            raise MpsimError("an input needs a value at each tick, so it takes no `-`")
        netlist.check_values(signals.ravel(), table)
        _drive(case, dict(zip(names, table.T, strict=True)))
    else:
        case.expected += [Expectation(n, c, row.place) for n, c in zip(names, table.T, strict=True)]


def _drive(case: Case, columns: dict[str, Array]) -> None:
    for name in sorted(columns.keys() & case.stimulus.keys()):
        raise MpsimError(f"the input `{name}` is driven twice")
    case.stimulus.update(columns)


def _table(row: s.Row, scope: Scope, signals: Array, are_bits: bool) -> Array:
    """The values of a test's row, as an array with a row for each tick and a column for each
    signal.
    """
    values = row.values
    if isinstance(values, list) and len(values) == 1 and scope.has(values[0].text):
        values = values[0]
    if isinstance(values, list):
        entries = [bit for word in values for bit in _bits(word, signals.size, are_bits)]
    else:
        entries = scope.evaluate(values, v.entries)
    limits.ENTRIES.check(len(entries) * signals.size)
    table = np.empty((len(entries), signals.size))
    for tick, entry in enumerate(entries):
        if v.is_list(entry):
            flat = list(_flattened(entry))
            if len(flat) != signals.size:
                found = f"{counted(len(flat), 'value')} for {counted(signals.size, 'signal')}"
                raise MpsimError(f"column {tick} of this row has {found}")
            table[tick] = flat
        elif entry is None or signals.size == 1:
            table[tick] = next(_flattened(entry))
        elif are_bits:
            number = v.as_whole(entry, "an entry for an array of bits")
            table[tick] = bits_of(np.array(number, object), signals.size)
        else:
            raise MpsimError(f"each entry of this row is a list of {signals.size} values")
    return table


def _bits(word: s.Name, size: int, are_bits: bool) -> list[int | None]:
    text = word.text
    may_be_a_number = (text == "-1" and not are_bits) or (size > 1 and len(text) > 1)
    if text.strip("01-") or (may_be_a_number and text.strip("-")):
        hint = "values other than single bits go in brackets, such as `[5, -1, 0.5]`"
        raise MpsimError(f"`{text}` is not a run of bits for this row", word.place, hint)
    return [None if bit == "-" else int(bit) for bit in text]


def _flattened(entry: v.Value) -> Iterator[float]:
    if v.is_list(entry):
        for item in entry:
            yield from _flattened(item)
    else:
        yield np.nan if entry is None else float(v.as_number(entry))
