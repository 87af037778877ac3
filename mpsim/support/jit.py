"""Compiling with numba, which is imported only when something is compiled."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from typing import Any, TypeVar, cast

from mpsim.errors import MpsimError

Function = TypeVar("Function", bound=Callable[..., Any])

# About as many steps as Python takes in the time that numba needs to start.
_WORTH_COMPILING = 1_000_000
COMPILE_SECONDS = 4.0  # roughly, for an engine

# Each is called whenever numba starts on a function that is not in the cache.
on_compile: list[Callable[[], None]] = []
_dispatchers: list[Any] = []
_types: dict[bytes, Any] = {}


@cache
def _numba() -> Any:
    import numba
    from numba.core import event

    if numba.config.DISABLE_JIT:  # the kernels use machine instructions that Python lacks
        message = "mpsim needs numba's compiler for this job, but NUMBA_DISABLE_JIT turns it off"
        raise MpsimError(message, hint="unset that environment variable")

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: Any) -> None:
            for listener in on_compile:
                listener()

        def on_end(self, _: Any) -> None:
            pass

    event.register("numba:compile", Listener())
    return numba


@cache
def _compile(function: Callable[..., Any], allocates: bool, any_order: bool) -> Any:
    options = {
        "error_model": "numpy",
        "fastmath": {"reassoc", "contract"} if any_order else False,
        "nogil": not allocates,
        "_nrt": allocates,
        "no_cfunc_wrapper": True,
    }
    dispatcher = _numba().njit(function, **options)
    # Both of these build on numba's private classes, and only save time.
    if not allocates:
        with suppress(Exception):
            from mpsim.support.jit_linking import Kernel

            dispatcher = Kernel(function, options)
    with suppress(Exception):  # there is also no cache if no folder is writable
        from mpsim.support.jit_cache import enable_caching

        enable_caching(dispatcher)
    _dispatchers.append(dispatcher)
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


def bound(function: Any, *arguments: Any) -> "partial[Any]":
    """A compiled function with its arguments, whose types numba then need not check again."""
    types = tuple(_type_of(function, argument) for argument in arguments)
    return partial(function.compile(types), *arguments)


def _type_of(function: Any, argument: Any) -> Any:
    """numba takes a millisecond for a tuple of many arrays, so it goes by their fingerprint too."""
    with suppress(AttributeError, NotImplementedError):
        fingerprint = _numba()._dispatcher.compute_fingerprint(argument)
        if fingerprint not in _types:
            _types[fingerprint] = function.typeof_pyval(argument)
        return _types[fingerprint]
    return function.typeof_pyval(argument)


def is_worth_loading(module: str, seconds: float) -> bool:
    """Whether to use the kernels of a module and its neighbours, which would save these seconds.

    Kernels that are not in the cache must first be compiled. That waits until the time that they
    would have saved, in this run and in earlier ones, is as long as compiling takes.
    """
    import_module(module)
    family = module.removesuffix(".engine")
    kernels = [d for d in _dispatchers if f"{d.__module__}.".startswith(f"{family}.")]
    if not kernels or seconds >= COMPILE_SECONDS or any(d.signatures for d in kernels):
        return True
    with suppress(Exception):
        from mpsim.support import jit_cache

        is_cached = any(map(jit_cache.is_cached, kernels))
        return is_cached or jit_cache.adds_up_to(COMPILE_SECONDS, seconds, kernels[0])
    return False
