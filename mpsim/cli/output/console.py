"""Prints results on standard output, and messages on standard error."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from mpsim.errors import MpsimError, Place
from mpsim.support.files import accessing, replacing

FAILED, BAD_INPUT, UNDECIDED = 1, 2, 3
INTERRUPTED, PIPE_CLOSED = 130, 141  # as a shell reports those signals
_WIDEST = 160  # characters of a source line


def printable(text: str) -> str:
    """Replaces control characters, so that an untrusted file cannot control the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)


def width() -> int:
    return shutil.get_terminal_size((100, 24)).columns


def shell_line(words: Iterable[str]) -> str:
    """A command line that the user can paste into their shell."""
    # Git Bash and Cygwin set SHELL. PowerShell and cmd do not.
    if sys.platform == "win32" and "SHELL" not in os.environ:
        return " ".join(map(_quoted_for_windows, words))
    return shlex.join(words)


def _quoted_for_windows(word: str) -> str:
    """Double quotes are the only ones that both PowerShell and cmd understand."""
    if re.fullmatch(r"-[\w-]+|[\w./\\][\w./\\:=+-]*", word):
        return word
    # Backslashes before a quote would escape it when Python splits the command line.
    word = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""')
    # PowerShell runs `$(...)` inside double quotes, and takes curly quotes for straight ones.
    return '"' + re.sub("[$`\u201c\u201d\u201e]", r"`\g<0>", word) + '"'


def note(message: str) -> None:
    with suppress(OSError):  # a message that cannot be shown is no reason to lose a result
        print(printable(message), file=sys.stderr)


def emit(pieces: Iterable[str], path: Path | None = None) -> None:
    """Writes a result to its file, or else to standard output."""
    if path is None:
        with accessing("standard output", "write"):
            sys.stdout.writelines(pieces)
            sys.stdout.flush()
        return
    with replacing(path) as stream:
        stream.writelines(piece.encode() for piece in pieces)


def say(*lines: str) -> None:
    emit(f"{printable(line)}\n" for line in lines)


def report(error: MpsimError) -> None:
    """Prints an error, and all that were found together with it."""
    for number, each in enumerate(error.errors):
        if number:
            note("")
        _report_one(each)


def _report_one(error: MpsimError) -> None:
    lines = [f"error: {error.message}", *excerpt(error.place, error.hint)]
    if error.other:
        lines += (
            excerpt(error.other, "see also") if error.other.line else [f"  = see {error.other}"]
        )
    for line in lines:
        note(line)


def excerpt(place: Place | None, remark: str | None = None) -> list[str]:
    """The lines that show a place: the file name, the source line, and a remark under the error."""
    from rich.cells import cell_len

    line = printable(place.source_line) if place else ""
    if place is None or not line.strip():
        return [f"  --> {place}"] * bool(place) + [f"  = {remark}"] * bool(remark)
    start = place.column - 1 if place.column else len(line) - len(line.lstrip())
    width = place.width if place.column else len(line.strip())
    if len(line) > _WIDEST:
        cut = max(0, start - _WIDEST // 2)
        line, start = line[cut : cut + _WIDEST], start - cut
    marks = " " * cell_len(line[:start]) + "^" * max(1, cell_len(line[start : start + width]))
    gutter = " " * len(str(place.line))
    below = [f" {gutter} | {marks} {remark or ''}".rstrip()]
    if remark and len(marks) > _WIDEST // 2:
        below = [f" {gutter} | {marks}", f" {gutter} = {remark}"]
    return [
        f" {gutter}--> {place}",
        f" {gutter} |",
        f" {place.line} | {line}".rstrip(),
        *below,
    ]
