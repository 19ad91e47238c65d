"""A Numba intrinsic that multiplies a few rows of 16-bit integers by a few columns.

It is plain LLVM vector code. On x86, LLVM selects the instruction that multiplies 16-bit integers
and adds adjacent products, which has twice the throughput of a 32-bit floating-point multiply-add.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from .lanes import intrinsic

# The sums of one tile fill 12 of the 16 registers of AVX2.
TILE_ROW_COUNT, TILE_COLUMN_COUNT = 6, 16

_INT32 = ir.IntType(32)
_SUMS = ir.VectorType(_INT32, TILE_COLUMN_COUNT)
_PAIRS = ir.VectorType(ir.IntType(16), 2 * TILE_COLUMN_COUNT)
_PRODUCTS = ir.VectorType(_INT32, 2 * TILE_COLUMN_COUNT)


@intrinsic
def multiply_tile(_: Any, rows: Any, panel: Any, sums: Any, first_row: Any, column: Any) -> Any:
    """Write the products of TILE_ROW_COUNT `rows` with `panel` to `sums[first_row:, column:]`.

    All arrays are contiguous. `rows` and `panel` hold pairs of int16 as int32, with the shapes
    [row_count, pair_count] and [pair_count, TILE_COLUMN_COUNT]. `sums` is int32.
    """

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        arrays = [
            context.make_array(array_type)(context, builder, value)
            for array_type, value in zip(signature.args[:3], arguments, strict=False)
        ]

        def get_pointer(argument_index: int, indices: list[Any], element_type: Any) -> Any:
            array_type, array = signature.args[argument_index], arrays[argument_index]
            pointer = cgutils.get_item_pointer(context, builder, array_type, array, indices)
            return builder.bitcast(pointer, element_type.as_pointer())

        index_type = arguments[3].type
        row_indices = [builder.add(arguments[3], index_type(i)) for i in range(TILE_ROW_COUNT)]
        totals = [cgutils.alloca_once_value(builder, _SUMS(None)) for _ in row_indices]
        with cgutils.for_range(builder, builder.extract_value(arrays[1].shape, 0)) as loop:
            columns = builder.load(get_pointer(1, [loop.index, index_type(0)], _PAIRS), align=4)
            for row_index, total in zip(row_indices, totals, strict=True):
                pair = builder.load(get_pointer(0, [row_index, loop.index], _INT32))
                products = _emit_pair_products(builder, pair, columns)
                builder.store(builder.add(builder.load(total), products), total)
        for row_index, total in zip(row_indices, totals, strict=True):
            pointer = get_pointer(2, [row_index, arguments[4]], _SUMS)
            builder.store(builder.load(total), pointer, align=4)
        return context.get_dummy_value()

    return types.none(rows, panel, sums, types.intp, types.intp), emit_code


def _emit_pair_products(builder: Any, pair: Any, columns: Any) -> Any:
    """Return the dot product of `pair` with each pair in `columns`."""
    first_lane = builder.insert_element(_SUMS(None), pair, _INT32(0))
    copies = builder.bitcast(builder.shuffle_vector(first_lane, first_lane, _SUMS(None)), _PAIRS)
    products = builder.mul(builder.sext(copies, _PRODUCTS), builder.sext(columns, _PRODUCTS))
    even, odd = (
        builder.shuffle_vector(products, products, _SUMS(list(range(start, _PRODUCTS.count, 2))))
        for start in (0, 1)
    )
    return builder.add(even, odd)
