"""Keeps BLAS, the library behind NumPy's matrix products, on one thread.

Its threads wait for each other by spinning, in every call. While the cores are busy with other
work, a job of many calls then takes many times as long. Their number also changes the rounding.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

_lock = Lock()
_limits: list[Any] = []  # the setting belongs to the whole process, so the last user restores it
_users = 0


@cache
def _controller(has_scipy: bool) -> Any:
    """It knows the libraries that are loaded, and SciPy brings a BLAS of its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    global _users
    with _lock:
        _users += 1
        libraries = _controller("scipy.linalg" in sys.modules).select(user_api="blas")
        if any(library.num_threads != 1 for library in libraries.lib_controllers):
            _limits.append(libraries.limit(limits=1))
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            while _limits and not _users:
                _limits.pop().restore_original_limits()
