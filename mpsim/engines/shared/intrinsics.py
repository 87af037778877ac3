"""What the kernels need and numba lacks. Importing this module imports numba."""

from typing import Any

import numba
from llvmlite import ir
from numba import extending
from numba.core import cgutils

from mpsim.engines.shared import draws, shuffle
from mpsim.support.jit import kernel

# Kernels can call these plain functions, which the reference engine uses without numba.
for _function in (
    draws.mix,
    draws.draw,
    draws.cutoff,
    draws.logistic,
    draws.chance_of_one,
    draws.opposite,
):
    extending.register_jitable(error_model="numpy")(_function)
compiled_shuffle = kernel(shuffle.shuffle)


class PythonObject:
    """A kernel can pass on an object of this class, which only Python code can use."""


class _PythonObject(numba.types.Opaque):  # type: ignore[misc]
    pass


extending.register_model(_PythonObject)(extending.models.OpaqueModel)
_PYTHON_OBJECT = _PythonObject("python_object")
extending.typeof_impl.register(PythonObject)(lambda _value, _context: _PYTHON_OBJECT)
extending.unbox(_PythonObject)(lambda _type, value, _context: extending.NativeValue(value))
extending.box(_PythonObject)(lambda _type, value, context: context.pyapi.incref(value) or value)


def _ask(_typing: Any, helper: Any, method: Any, *_numbers: Any) -> Any:
    """Calls a method of a `PythonObject` with whole numbers, and gives its result as a float.

    numba's `objmode` does the same, but takes longer to compile and to call.
    """
    if not isinstance(method, numba.types.StringLiteral):
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        lock = python.gil_ensure()
        numbers = zip(cgutils.unpack_tuple(builder, arguments[2]), signature.args[2], strict=True)
        objects = [
            python.long_from_longlong(context.cast(builder, number, type_, numba.int64))
            for number, type_ in numbers
        ]
        answer = python.call_method(arguments[0], method.literal_value, objects)
        for made in objects:
            python.decref(made)
        with builder.if_then(cgutils.is_null(builder, answer), likely=False):
            python.gil_release(lock)
            context.call_conv.return_exc(builder)
        result = python.float_as_double(answer)
        python.decref(answer)
        python.gil_release(lock)
        return result

    return numba.float64(helper, method, numba.types.StarArgTuple(_numbers)), generate


ask: Any = extending.intrinsic(prefer_literal=True)(_ask)


def _prefetch(_typing: Any, array: Any, index: Any) -> Any:
    """Asks the processor to start loading `array[index]`, which may lie past the end."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        offset = context.cast(builder, arguments[1], signature.args[1], numba.intp)
        address = builder.bitcast(builder.gep(data, [offset]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, every_cache, is_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(function, [address, for_reading, every_cache, is_data])

    return numba.void(array, index), generate


prefetch: Any = extending.intrinsic(_prefetch)


def _trailing_zeros(_typing: Any, word: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return word(word), generate


trailing_zeros: Any = extending.intrinsic(_trailing_zeros)


def _entry(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    table = context.make_array(signature.args[0])(context, builder, arguments[0])
    return cgutils.get_item_pointer(context, builder, signature.args[0], table, arguments[1:3])


def _atomic_load(_typing: Any, table: Any, row: Any, column: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(_entry(context, builder, signature, arguments), "acquire", 8)

    return numba.int64(table, numba.intp, numba.intp), generate


def _atomic_count(_typing: Any, table: Any, row: Any, column: Any, old: Any) -> Any:
    """Adds 1 to the entry if it is `old`, and says whether it was."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        entry, old = _entry(context, builder, signature, arguments), arguments[3]
        outcome = builder.cmpxchg(entry, old, builder.add(old, old.type(1)), "acq_rel", "acquire")
        return builder.extract_value(outcome, 1)

    return numba.boolean(table, numba.intp, numba.intp, numba.int64), generate


# For an entry of a table of int64 that threads share. A thread that loads the new number also sees
# all that was written before it was counted.
atomic_load: Any = extending.intrinsic(_atomic_load)
atomic_count: Any = extending.intrinsic(_atomic_count)
