"""Compiling with numba, which is imported only when something is compiled."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

from mpsim.errors import MpsimError

Function = TypeVar("Function", bound=Callable[..., Any])

# About as many steps as Python takes in the time that numba needs to start.
_WORTH_COMPILING = 1_000_000


@cache
def _compile(function: Callable[..., Any], allocates: bool, any_order: bool) -> Any:
    import numba

    if numba.config.DISABLE_JIT:  # the kernels use machine instructions that Python lacks
        message = "mpsim needs numba's compiler for this job, but NUMBA_DISABLE_JIT turns it off"
        raise MpsimError(message, hint="unset that environment variable")
    dispatcher = numba.njit(
        function,
        error_model="numpy",
        fastmath={"reassoc", "contract"} if any_order else False,
        nogil=not allocates,
        _nrt=allocates,
    )
    # There is no cache if no folder is writable, or if numba has changed its private classes.
    with suppress(Exception):
        from mpsim.support.jit_cache import enable_caching

        enable_caching(dispatcher)
    return dispatcher


def compiled(function: Function) -> Function:
    return cast(Function, _compile(function, True, False))


def kernel(function: Function) -> Function:
    """Compiles a function that makes no new arrays.

    It then counts no references either, which on a small net costs more than the work.
    """
    return cast(Function, _compile(function, False, False))


def summing_kernel(function: Function) -> Function:
    """A kernel that may add floats in any order, and so with vector instructions."""
    return cast(Function, _compile(function, False, True))


def compiled_if_large(function: Function, steps: int) -> Function:
    return compiled(function) if steps > _WORTH_COMPILING else function
