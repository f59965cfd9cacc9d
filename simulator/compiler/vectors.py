"""Teaches numba `primitives.vectors`. LLVM splits each operation to fit whatever registers there are."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import models, register_model

from ..core.primitives import vectors
from .lowering import primitive

_SHORT, _INT, _WORD = map(ir.IntType, (16, 32, 64))
_LANES = ir.VectorType(_SHORT, vectors.UNITS)
_PAIRS = vectors.UNITS // 2


class _Sums(types.Type):  # type: ignore[misc]
    pass


@register_model(_Sums)
class _SumsModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, sums: Any) -> None:
        super().__init__(manager, sums, _LANES)


_SUMS = _Sums("Sums")


def _row_typing(weights: Any, number: Any) -> Any:
    is_array = isinstance(weights, types.Array)
    fits = is_array and (weights.dtype, weights.ndim, weights.layout) == (types.int16, 2, "C")
    return _SUMS(weights, types.int64) if fits and isinstance(number, types.Integer) else None


@primitive(vectors.unchecked_row, _row_typing)
def _row(builder: Any, weights: Any, number: Any, context: Any, signature: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, weights).data
    return builder.load(builder.gep(builder.bitcast(data, _LANES.as_pointer()), [number]), align=2)


@primitive(vectors.plus, lambda *both: _SUMS(*both) if both == (_SUMS, _SUMS) else None)
def _plus(builder: Any, left: Any, right: Any, **_: Any) -> Any:
    return builder.add(left, right)


@primitive(vectors.rectified_product, lambda *both: types.int64(*both) if both == (_SUMS, _SUMS) else None)
def _rectified_product(builder: Any, sums: Any, factors: Any, **_: Any) -> Any:
    zero, ints, words = _LANES(None), ir.VectorType(_INT, vectors.UNITS), ir.VectorType(_WORD, _PAIRS)
    rectified = builder.select(builder.icmp_signed(">", sums, zero), sums, zero)
    products = builder.mul(builder.sext(rectified, ints), builder.sext(factors, ints))
    # To multiply and add neighbours is one instruction. Two products fit 32 bits, but more may not.
    lanes = (ir.VectorType(_INT, _PAIRS)([*range(first, 2 * _PAIRS, 2)]) for first in (0, 1))
    even, odd = (builder.shuffle_vector(products, products, chosen) for chosen in lanes)
    name = f"llvm.vector.reduce.add.v{_PAIRS}i64"
    total = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_WORD, [words]), name)
    return builder.call(total, [builder.sext(builder.add(even, odd), words)])
