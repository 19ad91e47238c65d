"""SIMD intrinsics for Numba, and a vector type of 1,024 one-bit lanes with `&`, `|` and `^`.

The type is an LLVM vector, so it is kept in whichever registers the CPU has: AVX-512, AVX2, NEON or
scalar. Numba passes a typing context as the first parameter of each intrinsic; callers omit it.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

# Numba's type hints do not express that an intrinsic is called without its first parameter.
intrinsic: Any = extending.intrinsic

WORDS_PER_VECTOR = 16  # 64-bit machine words.
LANE_COUNT = 64 * WORDS_PER_VECTOR
BYTES_PER_ROW = 64  # The row length that `count_equal_bytes` compares.
BYTES_PER_BLOCK = 32  # The bytes that `multiply_byte_rows` multiplies in one step.

_LLVM_VECTOR = ir.VectorType(ir.IntType(64), WORDS_PER_VECTOR)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_LANES_TYPE = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _LLVM_VECTOR)


def _emit_row_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    row = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.gep(builder.bitcast(data, _LLVM_VECTOR.as_pointer()), [row])


@intrinsic
def load_lanes(_: Any, table: Any, row: Any) -> Any:
    """Return `table[row]` from a contiguous uint64 array of shape [row_count, WORDS_PER_VECTOR]."""

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_emit_row_pointer(context, builder, signature, arguments), align=8)

    return _LANES_TYPE(table, row), emit_code


@intrinsic
def store_lanes(_: Any, table: Any, row: Any, lanes: Any) -> Any:
    """Write `lanes` to `table[row]`, where `table` is as in `load_lanes`."""

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = _emit_row_pointer(context, builder, signature, arguments)
        builder.store(arguments[2], pointer, align=8)
        return context.get_dummy_value()

    return types.none(table, row, lanes), emit_code


@intrinsic
def are_all_lanes_set(_: Any, lanes: Any) -> Any:
    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        reduce_and = builder.module.declare_intrinsic(
            f"llvm.vector.reduce.and.v{WORDS_PER_VECTOR}i64",
            fnty=ir.FunctionType(_LLVM_VECTOR.element, [_LLVM_VECTOR]),
        )
        conjunction = builder.call(reduce_and, arguments)
        return builder.icmp_signed("==", conjunction, _LLVM_VECTOR.element(-1))

    return types.boolean(lanes), emit_code


@intrinsic
def count_trailing_zeros(_: Any, word: Any) -> Any:
    """Return the index of the lowest set bit of the non-zero uint64 `word`."""

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return types.int64(types.uint64), emit_code


@intrinsic
def count_bits(_: Any, word: Any) -> Any:
    """Return the number of set bits in the uint64 `word`."""

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), emit_code


@intrinsic
def count_equal_bytes(_: Any, table: Any, first_row: Any, second_row: Any) -> Any:
    """Return the number of columns in which two rows of `table` are equal.

    `table` is a contiguous uint8 array of shape [row_count, BYTES_PER_ROW].
    """

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        rows = builder.bitcast(data, ir.VectorType(ir.IntType(8), BYTES_PER_ROW).as_pointer())
        first, second = (builder.load(builder.gep(rows, [row]), align=1) for row in arguments[1:])
        equal_mask = builder.icmp_unsigned("==", first, second)
        return builder.ctpop(builder.bitcast(equal_mask, ir.IntType(BYTES_PER_ROW)))

    return types.int64(table, types.intp, types.intp), emit_code


@intrinsic
def multiply_byte_rows(_: Any, table: Any, first_row: Any, second_row: Any) -> Any:
    """Return the dot product of two rows of `table`.

    `table` is a contiguous uint8 array whose row length is a multiple of BYTES_PER_BLOCK.
    """

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        block_type = ir.VectorType(ir.IntType(8), BYTES_PER_BLOCK)
        blocks = builder.bitcast(array.data, block_type.as_pointer())
        row_length = builder.extract_value(array.shape, 1)
        block_count = builder.udiv(row_length, row_length.type(BYTES_PER_BLOCK))
        integers = ir.VectorType(ir.IntType(32), BYTES_PER_BLOCK)
        sums = ir.VectorType(ir.IntType(32), BYTES_PER_BLOCK // 2)
        total = cgutils.alloca_once_value(builder, sums(None))
        with cgutils.for_range(builder, block_count) as loop:
            indices = (
                builder.add(builder.mul(row, block_count), loop.index) for row in arguments[1:]
            )
            rows = (builder.load(builder.gep(blocks, [index]), align=1) for index in indices)
            products = builder.mul(*(builder.zext(row, integers) for row in rows))
            # LLVM compiles a sum of adjacent products to one multiply-add instruction.
            even, odd = (
                builder.shuffle_vector(
                    products, products, sums(list(range(first, BYTES_PER_BLOCK, 2)))
                )
                for first in range(2)
            )
            builder.store(builder.add(builder.load(total), builder.add(even, odd)), total)
        reduce_add = builder.module.declare_intrinsic(
            f"llvm.vector.reduce.add.v{sums.count}i32", fnty=ir.FunctionType(sums.element, [sums])
        )
        return builder.call(reduce_add, [builder.load(total)])

    return types.int32(table, types.intp, types.intp), emit_code


def _register_operator(binary_operator: Callable[[Any, Any], Any], instruction: str) -> None:
    """Implement `binary_operator` on two lane vectors with the LLVM builder's `instruction`."""

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments)

    lower_builtin(binary_operator, _LanesType, _LanesType)(emit_code)
    type_callable(binary_operator)(
        lambda _: lambda left, right: _LANES_TYPE if left == right == _LANES_TYPE else None
    )


_register_operator(operator.and_, "and_")
_register_operator(operator.or_, "or_")
_register_operator(operator.xor, "xor")
