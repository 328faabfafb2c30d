"""The LLVM instructions behind `wordkin.runtime.primitives`."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from wordkin.runtime import primitives
from wordkin.runtime.primitives import LANES

_I32, _I64 = ir.IntType(32), ir.IntType(64)


def _element(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """The address of element ``args[1]`` of the contiguous array ``args[0]``."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    return builder.gep(array.data, [context.cast(builder, args[1], signature.args[1], types.intp)])


type_callable(primitives.trailing_zeros)(lambda _: lambda bits: types.int64)
type_callable(primitives.set_bits)(lambda _: lambda bits: types.int64)
type_callable(primitives.eight_bytes)(lambda _: lambda data, start: types.uint64)
type_callable(primitives.set_eight_bytes)(lambda _: lambda data, start, bits: types.none)
type_callable(primitives.prefetch)(lambda _: lambda array, index: types.none)


@lower_builtin(primitives.trailing_zeros, types.uint64)
def _trailing_zeros(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.cttz(args[0], cgutils.true_bit)


@lower_builtin(primitives.set_bits, types.uint64)
def _set_bits(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.ctpop(args[0])


@lower_builtin(primitives.eight_bytes, types.Array, types.Integer)
def _eight_bytes(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address = builder.bitcast(_element(context, builder, signature, args), _I64.as_pointer())
    return builder.load(address, align=1)


@lower_builtin(primitives.set_eight_bytes, types.Array, types.Integer, types.uint64)
def _set_eight_bytes(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address = builder.bitcast(_element(context, builder, signature, args), _I64.as_pointer())
    builder.store(args[2], address, align=1)
    return context.get_dummy_value()


@lower_builtin(primitives.prefetch, types.Array, types.Integer)
def _prefetch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address = builder.bitcast(_element(context, builder, signature, args), cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    for_reading, every_level, data_cache = _I32(0), _I32(3), _I32(1)
    builder.call(function, [address, for_reading, every_level, data_cache])
    return context.get_dummy_value()


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = types.float64 if dtype == types.float64 else types.float32
        super().__init__(f"Lanes({self.dtype})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        number = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(number, LANES))


type_callable(primitives.load_lanes)(lambda _: lambda block, row: _Lanes(block.dtype))
type_callable(primitives.store_lanes)(lambda _: lambda block, row, lanes: types.none)
type_callable(primitives.scale_lanes)(lambda _: lambda factor, lanes: lanes)
type_callable(primitives.add_lanes)(lambda _: lambda first, second: first)


def _row(context: Any, builder: Any, signature: Any, args: Any, vector: Any) -> Any:
    """The address of row ``args[1]`` of the contiguous block ``args[0]``."""
    row = context.cast(builder, args[1], signature.args[1], types.intp)
    block = context.make_array(signature.args[0])(context, builder, args[0])
    address = builder.gep(block.data, [builder.mul(row, row.type(vector.count))])
    return builder.bitcast(address, vector.as_pointer())


@lower_builtin(primitives.load_lanes, types.Array, types.Integer)
def _load_lanes(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    lanes = context.get_value_type(signature.return_type)
    if signature.args[0].dtype != types.uint32:
        return builder.load(_row(context, builder, signature, args, lanes), align=4)
    half = ir.VectorType(_I32, LANES // 2)
    words = builder.load(_row(context, builder, signature, args, half), align=4)
    shifted = builder.shl(words, half([16] * half.count))
    in_order = ir.VectorType(_I32, LANES)(list(range(LANES)))
    return builder.bitcast(builder.shuffle_vector(words, shifted, in_order), lanes)


@lower_builtin(primitives.store_lanes, types.Array, types.Integer, _Lanes)
def _store_lanes(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    builder.store(args[2], _row(context, builder, signature, args, args[2].type), align=4)
    return context.get_dummy_value()


@lower_builtin(primitives.scale_lanes, types.Float, _Lanes)
def _scale_lanes(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    factor = context.cast(builder, args[0], signature.args[0], signature.args[1].dtype)
    first = builder.insert_element(args[1].type(None), factor, _I32(0))
    spread = builder.shuffle_vector(first, first, ir.VectorType(_I32, LANES)(None))
    return builder.fmul(spread, args[1], flags=["contract"])


@lower_builtin(primitives.add_lanes, _Lanes, _Lanes)
def _add_lanes(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.fadd(*args, flags=["contract"])
