"""The user's mistakes, as data. A bug in mpsim is any other exception."""

import difflib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import NamedTuple

DECIMAL_COMMAS = "with decimal commas, each row of a table needs a semicolon"


class Place(NamedTuple):
    """A spot in a file. Lines and columns count from 1, and 0 means the whole file or line."""

    file: str
    line: int = 0
    column: int = 0
    width: int = 1
    text: str = ""  # the whole file: one string that all its places share

    def __str__(self) -> str:
        return ":".join([self.file, *(str(n) for n in (self.line, self.column) if n)])

    def __repr__(self) -> str:
        return f"Place({str(self)!r})"

    @property
    def source_line(self) -> str:
        lines = self.text.split("\n", self.line)
        return lines[self.line - 1] if 0 < self.line <= len(lines) else ""

    def through(self, last: "Place") -> "Place":
        """This place, stretched to the end of `last` if that is on the same line."""
        if last.line != self.line:
            return self
        width = last.column + last.width - self.column
        return Place(self.file, self.line, self.column, width, self.text)


class MpsimError(Exception):
    """Bad input: its cause, its place, a way out, and the other party to a conflict."""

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

    def __str__(self) -> str:
        text = f"{self.place}: {self.message}" if self.place else self.message
        if self.other:
            text += f" (see also {self.other})"
        return f"{text}; {self.hint}" if self.hint else text


class OutOfReachError(MpsimError):
    """A fair question, whose answer lies beyond a stated limit."""


@contextmanager
def located(place: Place | None, subject: str = "") -> Iterator[None]:
    """Gives a place, and a subject, to errors from code that does not know where it is."""
    try:
        yield
    except MpsimError as error:
        if error.place is None:
            error.place = place
            if subject:
                error.message = f"{subject}: {error.message}"
        raise


def _as_keyword(name: str, value: object) -> str:
    return f"`{name}`" if value is None else f"`{name}={value!r}`"


# The command line sets its own spelling, with flags.
option_spelling: ContextVar[Callable[[str, object], str]] = ContextVar("", default=_as_keyword)


def option(name: str, value: object = None) -> str:
    """A keyword argument as the caller would write it: `lag=2` in Python, or --lag 2."""
    return option_spelling.get()(name, value)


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
    """Only all is 100%, and only none is 0%."""
    step = 10**-decimals / 100
    share = part / whole if part in (0, whole) else min(max(part / whole, step), 1 - step)
    return f"{share:.{decimals}%}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")
