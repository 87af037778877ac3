"""Does what `check` and `test` do, for each definition of a file that is being written."""

import re
from collections.abc import Iterator

from mpsim.analysis.checking import check
from mpsim.analysis.testing import describe_failure, run_cases
from mpsim.errors import MpsimError, Place
from mpsim.language.elaboration.cases import cases_of
from mpsim.language.elaboration.elaborate import Elaboration
from mpsim.language.expressions.values import Blueprint
from mpsim.lsp.draft import Draft
from mpsim.lsp.facts import add_facts
from mpsim.lsp.outline import Outliner
from mpsim.lsp.results import Job, Problem, Result


def results_of(job: Job) -> Iterator[Result]:
    """The quickest results come first, because a newer edit may stop the work at any time."""
    try:
        draft = Draft(job)
    except MpsimError as error:
        yield _errors(error, Place(str(job.path)))
        return
    outliner = Outliner(draft)
    yield outliner.outline
    yield [_error(error, entry) for error, entry in draft.mistakes]
    # The statements that could not be read are missing, so further errors could be false.
    names = () if draft.mistakes else draft.file.definitions
    sound = []
    for blueprint in map(draft.blueprint, names):
        try:
            yield _warnings(draft, blueprint)
            sound.append(blueprint)
        except MpsimError as error:
            yield _errors(error, blueprint.place)
    add_facts(draft, outliner)
    yield outliner.outline
    for blueprint in sound:
        try:
            yield from _failures(draft, blueprint)
        except MpsimError as error:
            yield _errors(error, blueprint.place)


def _warnings(draft: Draft, blueprint: Blueprint) -> list[Problem]:
    if not all(blueprint.parameters.values()):
        return []  # it is checked where it is used, and by its tests
    elaboration = Elaboration(draft)
    report = check(elaboration.design(blueprint), elaboration.machines)
    return [
        _placed(Problem("warning", message, place or blueprint.place), blueprint.place)
        for message, place in report.warnings
    ]


def _failures(draft: Draft, blueprint: Blueprint) -> Iterator[list[Problem]]:
    cases = ((blueprint.definition.name, case) for case in cases_of(draft, blueprint, None))
    for outcome in run_cases(cases):
        if outcome.mismatch:
            message = f"the test `{outcome.name}` fails: " + "\n".join(describe_failure(outcome))
            yield [Problem("error", message, _whole_row(outcome.mismatch.place))]


def _whole_row(signal: Place) -> Place:
    rest = signal.source_line[signal.column - 1 + signal.width :]
    return signal._replace(width=signal.width + len(re.split("[;}#]", rest)[0].rstrip()))


def _errors(error: MpsimError, cause: Place) -> list[Problem]:
    return [_error(each, cause) for each in error.errors]


def _error(error: MpsimError, cause: Place) -> Problem:
    message = f"{error.message}\n{error.hint}" if error.hint else error.message
    related = ((error.other, "see also"),) if error.other else ()
    if error.other and error.other.file == cause.file:
        cause = error.other
    return _placed(Problem("error", message, error.place or cause, related), cause)


def _placed(problem: Problem, cause: Place) -> Problem:
    """Moves a problem of another file to its `cause` in this one."""
    if problem.place.file == cause.file:
        return problem
    related = ((problem.place, "the problem is here"), *problem.related)
    related = tuple(pair for pair in related if pair[0] != cause)
    return Problem(problem.severity, f"{problem.place}: {problem.message}", cause, related)
