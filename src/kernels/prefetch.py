"""A cache prefetch hint for kernels that read large arrays in a random order."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable

_PREFETCH_FLAGS = (0, 3, 1)  # For reading, into all cache levels, as data.


def prefetch_element(array: np.ndarray, index: Any) -> None:
    """Start loading `array[index]`, which need not exist. In the interpreter, do nothing."""


type_callable(prefetch_element)(lambda _: lambda array, index: types.none)


@lower_builtin(prefetch_element, types.Array, types.Integer)
def _emit_prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    address = builder.bitcast(builder.gep(data, [index]), ir.IntType(8).as_pointer())
    operands = [address, *map(ir.IntType(32), _PREFETCH_FLAGS)]
    function_type = ir.FunctionType(ir.VoidType(), [operand.type for operand in operands])
    prefetch = builder.module.declare_intrinsic("llvm.prefetch", [address.type], function_type)
    builder.call(prefetch, operands)
    return context.get_dummy_value()
