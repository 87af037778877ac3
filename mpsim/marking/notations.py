"""Chooses the notation of a regular expression when the teacher has not named one.

`a+b` means "one or more `a`, then `b`" in Python, and "`a` or `b`" in textbooks. Python's notation
is used. But if only the textbook's would make a hand-in right, it is reported as ambiguous.
"""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

from mpsim.designs import Design
from mpsim.errors import MpsimError, option
from mpsim.machines.regex import Regex
from mpsim.proofs.equivalence.verdicts import Proved, Refuted, Verdict
from mpsim.proofs.equivalence.verification import AmbiguousError


class Notations(NamedTuple):
    hand_in: str
    spec: str


class Attempt(NamedTuple):
    """The hand-in as it was built under these notations, and its verdict."""

    notations: Notations
    design: Design
    verdict: Verdict


def likely_notation(design: Design | Regex, given: str | None) -> str:
    """The textbook's, if it was asked for or the expression has a sign such as `ε`.

    An expression that makes no sense in that notation, such as `[ab]*`, can only be Python's.
    """
    if given == "python" or not isinstance(design, Regex):
        return "python"
    if given is None and not design.textbook_sign:
        return "python"
    try:
        design.symbols("textbook")
    except MpsimError as error:
        try:
            design.symbols("python")
        except MpsimError:
            raise error from None
        return "python"
    return "textbook"


def fairest_attempt(
    verify: Callable[[Notations], Attempt], sides: list[Design | Regex], given: str | None
) -> Attempt:
    """Verifies the two sides, and tries the other notations unless that proves the hand-in."""
    outcome: Attempt | MpsimError
    likely = Notations(*(likely_notation(side, given) for side in sides))
    try:
        outcome = verify(likely if given else Notations("python", "python"))
    except AmbiguousError:
        raise
    except MpsimError as error:
        outcome = error
    is_proved = isinstance(outcome, Attempt) and isinstance(outcome.verdict, Proved)
    for notations in [] if is_proved or given else _with_textbook(sides):
        try:
            attempt = verify(notations)
        except AmbiguousError:
            raise _ambiguous(notations) from None
        except MpsimError:
            continue
        if isinstance(attempt.verdict, Proved):
            raise _ambiguous(notations)
        if notations == likely and isinstance(attempt.verdict, Refuted):
            outcome = attempt  # it is wrong in both notations, and this one shows the real mistake
    if isinstance(outcome, MpsimError):
        raise outcome
    return outcome


def _with_textbook(sides: list[Design | Regex]) -> list[Notations]:
    choices = [
        ["textbook", "python"] if isinstance(side, Regex) and side.has_two_readings else ["python"]
        for side in sides
    ]
    return [Notations(*pair) for pair in product(*choices) if "textbook" in pair]


def _ambiguous(notations: Notations) -> MpsimError:
    sides = zip(("it", "the specification"), notations, strict=True)
    subject = " and ".join(name for name, notation in sides if notation == "textbook")
    return MpsimError(
        f"ambiguous: it is right only if {subject} is read as in textbooks, with `+` for `or`",
        hint=f"give {option('notation', 'textbook')} or {option('notation', 'python')}",
    )
