"""The one operation of the network that takes time, written for the vector registers.

Numba's own loops keep their sums in memory. These stay in registers, and add in a fixed order with fused
multiplies, so every processor gives the same bits.
"""

from collections.abc import Callable
from typing import Any, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from craftlab.combat.compiled import Floats


def row_adder(width: int) -> Callable[[Floats, Floats, Floats], None]:
    """Makes `add(out, factors, rows)` for compiled code: `out += factors @ rows`.

    `out` and each row hold `width` adjacent 32-bit floats. `factors` may be a column of a matrix.
    """
    vector = ir.VectorType(ir.FloatType(), width)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kinds = signature.args
        arrays = [context.make_array(kind)(context, builder, it) for kind, it in zip(kinds, arguments, strict=True)]
        zero = context.get_constant(numba.intp, 0)

        def address(argument: int, *indexes: Any) -> Any:
            return cgutils.get_item_pointer(context, builder, kinds[argument], arrays[argument], indexes)

        fma_type = ir.FunctionType(vector, [vector] * 3)
        fma = cgutils.get_or_insert_function(builder.module, fma_type, f"llvm.fma.v{width}f32")
        out = builder.bitcast(address(0, zero), vector.as_pointer())
        total = cgutils.alloca_once_value(builder, builder.load(out, align=4))
        with cgutils.for_range(builder, builder.extract_value(arrays[1].shape, 0)) as loop:
            factor = builder.insert_element(vector(None), builder.load(address(1, loop.index)), zero)
            everywhere = builder.shuffle_vector(factor, factor, ir.VectorType(ir.IntType(32), width)(None))
            row = builder.load(builder.bitcast(address(2, loop.index, zero), vector.as_pointer()), align=4)
            builder.store(builder.call(fma, [everywhere, row, builder.load(total)]), total)
        builder.store(builder.load(total), out, align=4)

    def add(_context: object, out: Any, factors: Any, rows: Any) -> Any:
        fitting = out.layout == rows.layout == "C" and out.dtype == factors.dtype == rows.dtype == numba.float32
        return (numba.none(out, factors, rows), emit) if fitting else None

    return cast(Callable[[Floats, Floats, Floats], None], intrinsic(add))
