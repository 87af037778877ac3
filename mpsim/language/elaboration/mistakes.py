"""Collects the mistakes of meaning in a file, such as unknown names, to report them together."""

import re
from collections.abc import Callable
from typing import Self

from mpsim import limits
from mpsim.errors import MpsimError, Place, raise_all, too_many_errors
from mpsim.language.parsing import syntax as s

_STOPPED = too_many_errors(None).message


def stem(name: str) -> str:
    """The name without its indices and ports: `a` for `a[0].y`."""
    return name.partition("[")[0].partition(".")[0]


class Mistakes:
    """A `with` block that goes on after a step has failed, and raises all the errors at its end.

    A step that uses a name whose declaration has failed is left out, because its error could be
    false.
    """

    def __init__(self) -> None:
        self.errors: list[MpsimError] = []
        self._reported: set[object] = set()
        self._failed: set[s.Syntax] = set()
        self._missing: set[str] = set()
        self._failures = self._further_steps = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is not None and not (self.errors and isinstance(error, MpsimError)):
            return
        for each in error.errors if isinstance(error, MpsimError) else ():
            self._keep(each)
        if len(self.errors) > limits.ERRORS.most:
            self.errors[limits.ERRORS.most :] = [self._stopped()]
        raise_all(self.errors)

    def attempt(self, tree: s.Syntax, step: Callable[..., object], *arguments: object) -> None:
        """Runs the step that builds a statement or a declaration."""
        if self.errors:
            self._further_steps += 1
            if self._further_steps > limits.AFTER_ERROR.most:
                raise self._stopped()
            if tree in self._failed or not self._missing.isdisjoint(map(stem, s.names_in(tree))):
                self.leave_out(tree)
                return
        try:
            step(*arguments)
        except MpsimError as error:
            error.place = error.place or tree.place
            self.leave_out(tree)
            self.add(error)

    def leave_out(self, tree: s.Syntax) -> None:
        self._failed.add(tree)
        if isinstance(tree, s.Declaration):
            self._missing.add(stem(tree.name))

    def add(self, error: MpsimError) -> None:
        """Keeps an error, or raises it if it is too costly to go on."""
        # After a limit is passed, further steps would pass it too.
        if error.errors[-1].message.startswith((limits.TOO_LARGE, _STOPPED)):
            raise error
        # Repeated errors count too, because it takes time to search for a similar name.
        if (failures := self._failures + 1) > limits.ERRORS.most:
            raise self._stopped()
        self._failures = failures
        for each in error.errors:
            self._keep(each)

    def _keep(self, error: MpsimError) -> None:
        """One missing declaration is one mistake, however many statements use the name."""
        place = error.place
        keys: set[object] = {place[:3]} if place and place.line else set()
        if "`" in error.message or not keys:
            keys.add(re.sub(r"(`[^`[.]*)[^`]*`", r"\1`", error.message))
        if keys.isdisjoint(self._reported):
            self.errors.append(error)
        self._reported |= keys

    def _stopped(self) -> MpsimError:
        place = self.errors[0].place
        return too_many_errors(place and Place(place.file))
