"""Makes sure that every failed write to standard output is reported as an error."""

import io
import os
import sys
from contextlib import suppress
from typing import Any

from mpsim.cli.output.console import PIPE_CLOSED
from mpsim.support.files import accessing

_INPUT, _OUTPUT, _ERROR = 0, 1, 2


def set_up_streams() -> None:
    # If a standard stream is closed, the next file to be opened would get its number and its text.
    # So open the null device in its place: read-only for standard output, so that writes fail.
    for number, mode in ((_INPUT, os.O_RDONLY), (_OUTPUT, os.O_RDONLY), (_ERROR, os.O_WRONLY)):
        try:
            os.fstat(number)
        except OSError:
            os.open(os.devnull, mode)
    # A terminal stays as it is, because Windows writes to one in a special way.
    if sys.stdout is sys.__stdout__ and not os.isatty(_OUTPUT):
        sys.stdout = _buffered(_Results(_OUTPUT, "w", closefd=False), sys.stdout)
    if sys.stderr is sys.__stderr__ and not os.isatty(_ERROR):
        sys.stderr = _buffered(_Messages(_ERROR, "w", closefd=False), sys.stderr)


def _buffered(file: io.FileIO, original: Any) -> io.TextIOWrapper:
    """Without a buffer, as under PYTHONUNBUFFERED, Python ignores a write that is cut short."""
    by_line = original is None or original.line_buffering or original.write_through
    return io.TextIOWrapper(io.BufferedWriter(file), "utf-8", line_buffering=by_line)


class _Results(io.FileIO):
    _has_failed = False

    def write(self, content: Any, /) -> int:
        if self._has_failed:  # Python tries once more as it exits, and would complain
            return len(content)
        with accessing("standard output", "write"):
            try:
                return os.write(self.fileno(), content)
            except OSError as error:
                self._has_failed = True
                if isinstance(error, BrokenPipeError):  # Typer would exit with 1, or "refuted"
                    sys.exit(PIPE_CLOSED)
                raise


class _Messages(io.FileIO):
    def write(self, content: Any, /) -> int:
        with suppress(OSError):  # a message that cannot be shown must not change the exit code
            return os.write(self.fileno(), content)
        return len(content)
