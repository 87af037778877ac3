"""How the process of a command starts and ends."""

import atexit
import gc
import os
import signal
import sys
from functools import cache
from typing import Any

from mpsim.cli.output.console import INTERRUPTED, note
from mpsim.cli.output.streams import set_up_streams
from mpsim.support import jit
from mpsim.support.files import remove_drafts

_SHOW_CURSOR = "\x1b[?25h"


def set_up_process() -> None:
    # Garbage collection would only cost time: imports and parsing make many objects but few
    # reference cycles, and nothing needs to be collected at exit.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    set_up_streams()
    # People set this to debug their own programs, and the engines cannot run without the compiler.
    os.environ.pop("NUMBA_DISABLE_JIT", None)
    if os.isatty(2):
        jit.on_compile.append(_announce_compiling)
    sys.unraisablehook = _end_if_asked
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            # Exit through an exception, so that unfinished files are removed.
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))


@cache
def _announce_compiling() -> None:
    note("compiling code for this kind of job; later runs will start sooner")


def _end_if_asked(lost: Any) -> None:
    """Exits if a signal arrives in a callback of numba's compiler, which ignores exceptions."""
    if not isinstance(lost.exc_value, KeyboardInterrupt | SystemExit):
        sys.__unraisablehook__(lost)
        return
    remove_drafts()
    if sys.stderr.isatty():  # a progress bar may have hidden it
        print(_SHOW_CURSOR, file=sys.stderr, flush=True)
    os._exit(getattr(lost.exc_value, "code", INTERRUPTED))
