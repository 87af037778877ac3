"""Errors for bad input, and helpers for their messages. Any other exception is a bug in mpsim."""

import difflib
from collections.abc import Callable, Collection, Iterable
from contextvars import ContextVar
from itertools import islice
from typing import NamedTuple

DECIMAL_COMMAS = "with decimal commas, each row of a table needs a semicolon"


class Place(NamedTuple):
    """A position in a file, at which an error points.

    Attributes:
        file: The name of the file.
        line: The line, counted from 1. It is 0 if the whole file is meant.
        column: The column, counted from 1. It is 0 if the whole line is meant.
        width: How many characters are marked.
        text: The text of the whole file.
    """

    file: str
    line: int = 0
    column: int = 0
    width: int = 1
    text: str = ""

    def __str__(self) -> str:
        return ":".join([self.file, *(str(n) for n in (self.line, self.column) if n)])

    def __repr__(self) -> str:
        return f"Place({str(self)!r})"

    @property
    def source_line(self) -> str:
        """The text of the line, or an empty string if it is not known."""
        lines = self.text.split("\n", self.line)
        return lines[self.line - 1] if 0 < self.line <= len(lines) else ""

    def through(self, last: "Place") -> "Place":
        """Returns this place, extended to the end of another one on the same line.

        Args:
            last: The other place. If it is on another line, nothing is extended.
        """
        if last.line != self.line:
            return self
        width = last.column + last.width - self.column
        return tuple.__new__(Place, (self.file, self.line, self.column, width, self.text))


class MpsimError(Exception):
    """The error that mpsim raises for any bad input.

    Args:
        message: What is wrong.
        place: Where it is wrong, if the input came from a file.
        hint: A suggestion for how to correct it.
        other: A second place that is involved, such as the first of two equal names.

    Each argument is also an attribute of the same name. If a file has several mistakes, the error
    describes the first, and `errors` lists them all.
    """

    def __init__(
        self,
        message: str,
        place: Place | None = None,
        hint: str | None = None,
        other: Place | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.place = place
        self.hint = hint
        self.other = other
        self._further: list[MpsimError] = []

    @property
    def errors(self) -> list["MpsimError"]:
        """All the errors that were found together. The first is this one."""
        return [self, *self._further]

    def __str__(self) -> str:
        text = f"{self.place}: {self.message}" if self.place else self.message
        if self.other:
            text += f" (see also {self.other})"
        return f"{text}; {self.hint}" if self.hint else text


class OutOfReachError(MpsimError):
    """The input is valid, but the work that it needs is beyond one of the documented limits."""


def raise_all(errors: list[MpsimError]) -> None:
    """Raises the first of these errors, if there is one. It carries the others with it."""
    if errors:
        for error in errors:
            error._further = []
        first = errors[0]
        first._further = errors[1:]
        first.__notes__ = [str(error) for error in errors[1:]]  # a traceback shows these
        raise first from None


def too_many_errors(file: Place | None) -> MpsimError:
    """Stands at the end of a list of errors that is not complete."""
    return MpsimError("stopped looking for further errors", file, "correct those above first")


class located:
    """Adds a place and a subject to each error from a `with` block that has no place yet."""

    # It is entered for most names in a file, and a class is much quicker than `contextmanager`.
    __slots__ = ("_place", "_subject")

    def __init__(self, place: Place | None, subject: str = "") -> None:
        self._place, self._subject = place, subject

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, MpsimError) and error.place is None:
            error.place = self._place
            if self._subject:
                error.message = f"{self._subject}: {error.message}"


def _keyword_argument(name: str, value: object) -> str:
    return f"`{name}`" if value is None else f"`{name}={value!r}`"


class Spelling(NamedTuple):
    """How a message writes an option and a command. The defaults suit a Python caller."""

    option: Callable[[str, object], str] = _keyword_argument
    command: Callable[[str], str] = "`mpsim.{}`".format


# The command line sets its own spelling, with flags.
spelling = ContextVar("spelling", default=Spelling())  # noqa: B039 (a tuple cannot change)


def option(name: str, value: object = None) -> str:
    """A keyword argument as the caller would write it: `lag=2` in Python, or a flag."""
    return spelling.get().option(name, value)


def command(function: str) -> str:
    """A public function as the caller knows it: `mpsim.save` in Python, or the command for it."""
    return spelling.get().command(function)


def did_you_mean(name: str, known: Iterable[str]) -> str | None:
    # The bounds keep a typing error quick to report in a circuit of a million names.
    folded = {other.casefold(): other for other in islice(known, 20_000) if other != name}
    close = difflib.get_close_matches(name.casefold()[:200], folded, n=1)
    return f"did you mean `{folded[close[0]]}`?" if close else None


def listing(names: Iterable[object], most: int = 8) -> str:
    shown = [f"`{name}`" for name in islice(names, most + 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "") or "none"


def unknown(what: str, name: str, known: Iterable[str], place: Place | None = None) -> MpsimError:
    """The error for a name that is not among the `known` ones."""
    names = list(dict.fromkeys(islice(known, 20_000)))
    hint = did_you_mean(name, names) or (f"the choices are {listing(names)}" if names else None)
    return MpsimError(f"no {what} named `{name}`", place, hint)


def percent(part: int, whole: int, decimals: int = 0) -> str:
    """Formats a share. It never rounds up to 100% or down to 0%."""
    step = 10**-decimals / 100
    share = part / whole if part in (0, whole) else min(max(part / whole, step), 1 - step)
    return f"{share:.{decimals}%}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def left_out_files(files: Collection[object]) -> str:
    """The note about the files in a folder that were not read."""
    return f"left out {counted(len(files), 'file')} of other kinds: {listing(files, 20)}"
