"""Runs the `test` blocks of source files."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Unpack

import numpy as np

from mpsim import limits
from mpsim.errors import MpsimError, Place, located, unknown
from mpsim.formats.catalogue import format_to_read
from mpsim.formats.reading import LoadOptions
from mpsim.language.elaboration.cases import Case, cases_of
from mpsim.language.program import Params, Program
from mpsim.signals.trace import Trace, join
from mpsim.simulation.simulator import Simulator
from mpsim.support.files import PathLike
from mpsim.support.unicode import composed

_FURTHER_LAGS = 16
_LEAST_SIZE = 1_000  # so that the traces of a small circuit's tests fit in memory too


@dataclass(frozen=True)
class Mismatch:
    """A value that differs from what a test expects.

    Attributes:
        signal: the name of the signal.
        tick: the tick of the run, including the test's lag.
        expected: the value in the test.
        got: the value in the run.
        place: the row of the test in the source.
        input_tick: in a test of `logic`, the tick of the input that got this answer. Else None.
    """

    signal: str
    tick: int
    expected: float
    got: float
    place: Place
    input_tick: int | None = None


@dataclass(frozen=True)
class Outcome:
    """The result of one test.

    Attributes:
        definition: the name of the circuit or machine that has the test.
        name: the name of the test.
        place: where the test is in the source.
        mismatch: the earliest wrong value, or None if the test passed.
        trace: the inputs and the compared signals during the run.
        fitting_lag: another lag with which a failed test would pass, or None.
    """

    definition: str
    name: str
    place: Place
    mismatch: Mismatch | None
    trace: Trace
    fitting_lag: int | None = None


def cases_in(program: Program, params: Params) -> Iterator[tuple[str, Case]]:
    """The tests of `top`, or of every definition. Each takes those `params` that it has."""
    top = program.options.get("top")
    blueprints = [program.blueprint(name) for name in ([top] if top else program.file.definitions)]
    params = {composed(name): value for name, value in params.items()}
    known = [name for blueprint in blueprints for name in blueprint.parameters]
    for name in sorted(params.keys() - known):
        raise unknown("parameter", name, known, Place(str(program.file.path)))
    for blueprint in blueprints:
        name = blueprint.definition.name
        own = {key: value for key, value in params.items() if key in blueprint.parameters}
        start = program.options.get("start") if blueprint is blueprints[-1] else None
        for case in cases_of(program, program.blueprint(top or name, own), start):
            yield name, case


def run_tests(
    path: PathLike,
    params: Params | None = None,
    *,
    engine: str = "auto",
    seed: int = 0,
    **options: Unpack[LoadOptions],
) -> list[Outcome]:
    """Runs the `test` blocks of every definition in a file, or only those of `top`.

    Args:
        path: a source file.
        params: values for parameters. Each definition takes those that it has.
        engine: the engine that runs the tests, as for `Simulator`.
        seed: the seed for random inputs and random update orders.
        **options: how to read the file. See `LoadOptions`.

    Returns:
        An `Outcome` for each test. A test that fails has a `mismatch`, and raises no error.

    Raises:
        MpsimError: the file cannot be read or has a mistake, or its tests are too long to run.
    """
    if (format := format_to_read(Path(path))).holds == "circuit":
        raise MpsimError(f"a {format.name} file holds no tests", Place(str(path)))
    return list(run_cases(cases_in(Program(path, options), params or {}), engine, seed))


def run_cases(
    every: Iterable[tuple[str, Case]], engine: str = "auto", seed: int = 0
) -> Iterator[Outcome]:
    """Runs tests, each of which comes with the name of its definition."""
    steps = 0
    for definition, cases in groupby(every, key=itemgetter(0)):
        own = [case for _, case in cases]
        for case in own:
            size = max(case.netlist.size + case.netlist.fibers.size, _LEAST_SIZE)
            steps += case.ticks * size
            limits.STEPS.check(steps, case.place)
        yield from (_run(definition, case, engine, seed) for case in own)


def describe_failure(outcome: Outcome) -> list[str]:
    """The wrong value of a failed test, and then any hints."""
    wrong = outcome.mismatch
    assert wrong is not None
    values = f"expected {wrong.expected:.12g}, got {wrong.got:.12g}"
    lines = [f"`{wrong.signal}` at tick {wrong.tick}: {values}"]
    if wrong.input_tick is not None:
        lines.append(f"that is its answer to the input at tick {wrong.input_tick}")
    if outcome.fitting_lag is not None:
        lines.append(f"with `lag {outcome.fitting_lag}` it would pass")
    return lines


def _run(definition: str, case: Case, engine: str, seed: int) -> Outcome:
    watch = [*case.netlist.directory.inputs, *(expected.name for expected in case.expected)]
    simulator = Simulator(case.netlist, engine, seed, case.init)
    with located(case.place):
        trace = simulator.run(case.stimulus, case.ticks, watch)
    if (mismatch := _mismatch(case, trace, case.lag)) is None:
        return Outcome(definition, case.name, case.place, None, trace)
    if case.is_of_function:
        mismatch = replace(mismatch, input_tick=mismatch.tick - case.lag)
        return Outcome(definition, case.name, case.place, mismatch, trace)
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
