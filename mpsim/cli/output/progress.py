"""Shows how a long job is going, on standard error. A short job shows nothing."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from mpsim.cli.output.console import note

_QUIET_SECONDS = 1.0
_LOG_SECONDS = 5.0  # between lines, where there is no terminal to redraw


@contextmanager
def progress(
    what: str, form: str = "{done:,} of at most {total:,}"
) -> Iterator[Callable[[int, int], None]]:
    due = time.monotonic() + _QUIET_SECONDS
    show: Callable[[int, int], None] | None = None

    def report(done: int, total: int) -> None:
        nonlocal due, show
        if time.monotonic() < due or (done >= total and show is None):
            return
        if sys.stderr.isatty():
            show = show or stack.enter_context(_bar(what))
            show(done, total)
            due = time.monotonic() + 0.1
        else:
            note(f"{what}: {form.format(done=done, total=total)}")
            due = time.monotonic() + _LOG_SECONDS

    with ExitStack() as stack:
        yield report


@contextmanager
def steps() -> Iterator[Callable[[str, float], None]]:
    """For a job of several steps, which reports a step's name and the share of it that is done."""
    current: dict[str, Callable[[int, int], None]] = {}

    def report(step: str, share: float) -> None:
        if step not in current:
            stack.close()
            current.clear()
            current[step] = stack.enter_context(progress(step, "{done}%"))
        current[step](int(100 * share), 100)

    with ExitStack() as stack:
        yield report


@contextmanager
def _bar(what: str) -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(what)
        yield lambda done, total: bar.update(task, completed=done, total=total)
