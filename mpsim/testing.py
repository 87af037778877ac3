"""Runs the `test` blocks of source files."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mpsim.api import Params, Program, as_circuit, is_json, started
from mpsim.engines.simulator import Simulator
from mpsim.engines.trace import Trace
from mpsim.errors import MpsimError, Place, located, unknown
from mpsim.files import PathLike, is_folder
from mpsim.language.cases import Case, cases_of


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


def source_files(paths: Iterable[PathLike], extensions: Container[str] = (".mp",)) -> list[Path]:
    """The given files, and those with these extensions in and below the given folders."""
    found: list[Path] = []
    for path in map(Path, paths):
        inside = (
            (p for p in path.rglob("*") if p.suffix.lower() in extensions and p.is_file())
            if is_folder(path)
            else [path]
        )
        # Hidden folders hold copies, such as the examples inside a virtual environment.
        found += sorted(
            p for p in inside if not any(s[0] == "." for s in p.relative_to(path).parts)
        )
    return list(dict.fromkeys(found))


def cases_in(
    program: Program, top: str | None, params: Params | None, start: str | None = None
) -> Iterator[tuple[str, Case]]:
    """The tests of `top`, or of every definition. Each takes those `params` that it has."""
    params = params or {}
    blueprints = [
        program.blueprint(name, None) for name in ([top] if top else program.file.definitions)
    ]
    known = [name for blueprint in blueprints for name in blueprint.parameters]
    for name in sorted(params.keys() - known):
        raise unknown("parameter", name, known, Place(str(program.file.path)))
    for bare in blueprints:
        name = bare.definition.name
        own = {key: value for key, value in params.items() if key in bare.parameters}
        first = start if bare is blueprints[-1] else None
        for case in cases_of(
            program.blueprint(top or name, own),
            program.sources,
            lambda variant, first=first: as_circuit(started(program.build(variant), first)),  # type: ignore[misc]
        ):
            yield name, case


def run_tests(
    path: PathLike,
    params: Params | None = None,
    *,
    top: str | None = None,
    start: str | None = None,
    include: Iterable[PathLike] = (),
    labels: str | None = None,
    engine: str = "auto",
    seed: int = 0,
) -> list[Outcome]:
    """Runs the tests of each definition in one file, or only those of `top`."""
    if is_json(path):
        raise MpsimError("a JSON file holds no tests", Place(str(path)))
    cases = cases_in(Program.read(path, include, labels), top, params, start)
    return [_run(definition, case, engine, seed) for definition, case in cases]


def _run(definition: str, case: Case, engine: str, seed: int) -> Outcome:
    ticks = case.lag + max(expected.values.size for expected in case.expected)
    watch = [*case.netlist.directory.inputs, *(expected.name for expected in case.expected)]
    simulator = Simulator(case.netlist, engine, seed, case.init)
    with located(case.place):
        trace = simulator.run(case.stimulus, ticks, watch)
    mismatches = []
    for expected in case.expected:
        got = trace[expected.name][case.lag : case.lag + expected.values.size]
        # The margin lets 0.1 be within 0.1 of 0.2, which it is not in floats.
        margin = case.tolerance + 4 * np.spacing(np.abs(got.astype(float)) + case.tolerance)
        for k in np.flatnonzero(np.abs(got - expected.values) > margin)[:1].tolist():
            values = float(expected.values[k]), float(got[k])
            mismatches.append(Mismatch(expected.name, case.lag + k, *values, expected.place))
    first = min(mismatches, key=lambda mismatch: mismatch.tick, default=None)
    return Outcome(definition, case.name, case.place, first, trace)
