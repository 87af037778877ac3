"""Compiling with numba, which is imported only when something is compiled."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

# About as many steps as Python takes in the time that numba needs to start.
_WORTH_COMPILING = 1_000_000


@cache
def _compile(function: Callable[..., Any]) -> Any:
    import numba

    try:
        return numba.njit(cache=True, error_model="numpy")(function)
    except RuntimeError:  # no folder is writable
        return numba.njit(error_model="numpy")(function)


def compiled(function: Function) -> Function:
    return cast(Function, _compile(function))


def compiled_if_large(function: Function, steps: int) -> Function:
    return compiled(function) if steps > _WORTH_COMPILING else function
