"""The LLVM instructions behind `wordkin.runtime.primitives`."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from wordkin.runtime import primitives

_I32, _I64 = ir.IntType(32), ir.IntType(64)


def _element(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """The address of element ``args[1]`` of the contiguous array ``args[0]``."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    return builder.gep(array.data, [context.cast(builder, args[1], signature.args[1], types.intp)])


type_callable(primitives.trailing_zeros)(lambda _: lambda bits: types.int64)
type_callable(primitives.eight_bytes)(lambda _: lambda data, start: types.uint64)
type_callable(primitives.prefetch)(lambda _: lambda array, index: types.none)


@lower_builtin(primitives.trailing_zeros, types.uint64)
def _trailing_zeros(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.cttz(args[0], cgutils.true_bit)


@lower_builtin(primitives.eight_bytes, types.Array, types.Integer)
def _eight_bytes(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address = builder.bitcast(_element(context, builder, signature, args), _I64.as_pointer())
    return builder.load(address, align=1)


@lower_builtin(primitives.prefetch, types.Array, types.Integer)
def _prefetch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address = builder.bitcast(_element(context, builder, signature, args), cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    for_reading, every_level, data_cache = _I32(0), _I32(3), _I32(1)
    builder.call(function, [address, for_reading, every_level, data_cache])
    return context.get_dummy_value()
