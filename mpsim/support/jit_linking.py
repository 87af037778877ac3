"""Spares numba needless work on a kernel that another kernel calls.

numba would optimize it, wrap it for Python and make machine code of it, then link it into its
caller, and do all that again. Here only the kernel that Python calls gets these steps.
Importing this module imports numba.
"""

from typing import Any

import numba
from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher


class _Library(JITCodeLibrary):  # type: ignore[misc]
    """If numba renames these private methods, it only compiles more slowly."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _WholeLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Tells LLVM that nothing else calls the linked kernels.

    It can then drop the arguments that they do not use. numba passes a tuple of arrays as hundreds
    of arguments, which on a small net takes longer than the work.
    """

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        super()._optimize_final_module()


class _WholeCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _WholeLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class _Compiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.flags.no_compile = True
        result = super().compile_extra(function)
        # numba finds a callee by its entry point, which must be a built-in function of its own.
        key = object().__sizeof__
        result.target_context.insert_user_function(key, result.fndesc, [result.library])
        return result._replace(entry_point=key)


class Kernel(CPUDispatcher):  # type: ignore[misc]
    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        self._linked = numba.njit(
            function, **options, no_cpython_wrapper=True, pipeline_class=_Compiler
        )
        super().__init__(
            function, targetoptions={"nopython": True, **options}, pipeline_class=_WholeCompiler
        )

    @property
    def _numba_type_(self) -> Any:
        """What another kernel sees in place of this one."""
        return self._linked._numba_type_
