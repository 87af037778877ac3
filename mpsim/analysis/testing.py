"""Runs the `test` blocks of source files."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from operator import itemgetter

import numpy as np

from mpsim import limits
from mpsim.circuit.circuit import Circuit
from mpsim.designs import as_circuit
from mpsim.errors import MpsimError, Place, located, unknown
from mpsim.language.elaboration.cases import Case, cases_of
from mpsim.language.expressions.values import Blueprint
from mpsim.loading import Params, Program, is_json, started
from mpsim.signals.trace import Trace, join
from mpsim.simulation.simulator import Simulator
from mpsim.support.files import PathLike

_FURTHER_LAGS = 16
_LEAST_SIZE = 1_000  # so that the traces of a small circuit's tests fit in memory too


@dataclass(frozen=True)
class Mismatch:
    signal: str
    tick: int
    expected: float
    got: float
    place: Place


@dataclass(frozen=True)
class Outcome:
    """One test that ran. `mismatch` is its earliest wrong value, or None if it passed."""

    definition: str
    name: str
    place: Place
    mismatch: Mismatch | None
    trace: Trace
    fitting_lag: int | None = None  # with which a test that failed would pass


def cases_in(
    program: Program, top: str | None, params: Params | None, start: str | None = None
) -> Iterator[tuple[str, Case]]:
    """The tests of `top`, or of every definition. Each takes those `params` that it has."""
    params = params or {}
    names = [top] if top else program.file.definitions
    blueprints = [program.blueprint(name, None) for name in names]
    known = [name for blueprint in blueprints for name in blueprint.parameters]
    for name in sorted(params.keys() - known):
        raise unknown("parameter", name, known, Place(str(program.file.path)))
    for bare in blueprints:
        name = bare.definition.name
        own = {key: value for key, value in params.items() if key in bare.parameters}
        first = start if bare is blueprints[-1] else None
        build = partial(_circuit, program, first)
        for case in cases_of(program.blueprint(top or name, own), program.sources, build):
            yield name, case


def _circuit(program: Program, start: str | None, variant: Blueprint) -> Circuit:
    return as_circuit(started(program.build(variant), start))


def run_tests(
    path: PathLike,
    params: Params | None = None,
    *,
    top: str | None = None,
    start: str | None = None,
    include: Iterable[PathLike] = (),
    labels: str | None = None,
    notation: str | None = None,
    engine: str = "auto",
    seed: int = 0,
) -> list[Outcome]:
    """Runs the tests of each definition in one file, or only those of `top`."""
    if is_json(path):
        raise MpsimError("a JSON file holds no tests", Place(str(path)))
    outcomes, steps = [], 0
    every = cases_in(Program.read(path, include, labels, notation), top, params, start)
    for definition, cases in groupby(every, key=itemgetter(0)):
        own = [case for _, case in cases]
        for case in own:
            size = max(case.netlist.size + case.netlist.fibers.size, _LEAST_SIZE)
            steps += case.ticks * size
            limits.STEPS.check(steps, case.place)
        outcomes += [_run(definition, case, engine, seed) for case in own]
    return outcomes


def _run(definition: str, case: Case, engine: str, seed: int) -> Outcome:
    watch = [*case.netlist.directory.inputs, *(expected.name for expected in case.expected)]
    simulator = Simulator(case.netlist, engine, seed, case.init)
    with located(case.place):
        trace = simulator.run(case.stimulus, case.ticks, watch)
    if (mismatch := _mismatch(case, trace, case.lag)) is None:
        return Outcome(definition, case.name, case.place, None, trace)
    fitting = None
    with suppress(MpsimError):  # the further ticks may overflow
        longer = join([trace, simulator.run({}, _FURTHER_LAGS, watch)])
        lags = range(max(case.lag - _FURTHER_LAGS, 0), case.lag + _FURTHER_LAGS + 1)
        fitting = next((lag for lag in lags if _mismatch(case, longer, lag) is None), None)
    is_telling = any((np.nan_to_num(expected.values) != 0).any() for expected in case.expected)
    return Outcome(
        definition, case.name, case.place, mismatch, trace, fitting if is_telling else None
    )


def _mismatch(case: Case, trace: Trace, lag: int) -> Mismatch | None:
    mismatches = []
    for expected in case.expected:
        got = trace[expected.name][lag : lag + expected.values.size]
        # The margin lets 0.1 be within 0.1 of 0.2, which it is not in floats.
        margin = case.tolerance + 4 * np.spacing(np.abs(got.astype(float)) + case.tolerance)
        if (is_wrong := np.abs(got - expected.values) > margin).any():
            k = int(is_wrong.argmax())
            values = float(expected.values[k]), float(got[k])
            mismatches.append(Mismatch(expected.name, lag + k, *values, expected.place))
    return min(mismatches, key=lambda mismatch: mismatch.tick, default=None)
