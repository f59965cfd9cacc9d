"""Teaches numba `primitives.vectors`. LLVM splits each operation to fit the registers."""

import operator
from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import models, register_model

from ..core.primitives import vectors
from .lowering import primitive

_SHORT, _INT, _WORD = map(ir.IntType, (16, 32, 64))
_LANES, _FLOATS = ir.VectorType(_SHORT, vectors.UNITS), ir.VectorType(ir.FloatType(), vectors.LANES)
_PAIRS = vectors.UNITS // 2


class _Vector(types.Type):  # type: ignore[misc]
    pass


_SUMS, _ROW = _Vector("Sums"), _Vector("Row")
_HELD_AS = {_SUMS: _LANES, _ROW: _FLOATS}
register_model(_Vector)(lambda manager, vector: models.PrimitiveModel(manager, vector, _HELD_AS[vector]))


def _only(signature: Any) -> Any:
    return lambda *given: signature if (*map(types.unliteral, given),) == signature.args else None


def _picked(builder: Any, row: Any, places: Sequence[int]) -> Any:
    return builder.shuffle_vector(row, row, ir.VectorType(_INT, len(places))([*places]))


def _row_typing(weights: Any, number: Any) -> Any:
    is_array = isinstance(weights, types.Array)
    fits = is_array and (weights.dtype, weights.ndim, weights.layout) == (types.int16, 2, "C")
    return _SUMS(weights, types.int64) if fits and isinstance(number, types.Integer) else None


@primitive(vectors.unchecked_row, _row_typing)
def _row(builder: Any, weights: Any, number: Any, context: Any, signature: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, weights).data
    return builder.load(builder.gep(builder.bitcast(data, _LANES.as_pointer()), [number]), align=2)


@primitive(vectors.rectified_product, _only(types.int64(_SUMS, _SUMS)))
def _rectified_product(builder: Any, sums: Any, factors: Any, **_: Any) -> Any:
    zero, ints, words = _LANES(None), ir.VectorType(_INT, vectors.UNITS), ir.VectorType(_WORD, _PAIRS)
    rectified = builder.select(builder.icmp_signed(">", sums, zero), sums, zero)
    products = builder.mul(builder.sext(rectified, ints), builder.sext(factors, ints))
    # To multiply and add neighbours is one instruction. Two products fit 32 bits, but more may not.
    even, odd = (_picked(builder, products, range(first, vectors.UNITS, 2)) for first in (0, 1))
    name = f"llvm.vector.reduce.add.v{_PAIRS}i64"
    total = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_WORD, [words]), name)
    return builder.call(total, [builder.sext(builder.add(even, odd), words)])


@primitive(vectors.load, _only(_ROW(types.int64)))
def _load(builder: Any, address: Any, **_: Any) -> Any:
    return builder.load(builder.inttoptr(address, _FLOATS.as_pointer()), align=4)


@primitive(vectors.store, _only(types.none(types.int64, _ROW)))
def _store(builder: Any, address: Any, row: Any, **_: Any) -> None:
    builder.store(row, builder.inttoptr(address, _FLOATS.as_pointer()), align=4)


@primitive(vectors.filled, _only(_ROW(types.float64)))
def _filled(builder: Any, number: Any, **_: Any) -> Any:
    first = builder.insert_element(_FLOATS(None), builder.fptrunc(number, ir.FloatType()), _INT(0))
    return _picked(builder, first, [0] * vectors.LANES)


@primitive(vectors.where_positive, _only(_ROW(_ROW, _ROW)))
def _where_positive(builder: Any, test: Any, row: Any, **_: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", test, _FLOATS(None)), row, _FLOATS(None))


@primitive(vectors.positive_lanes, _only(types.int64(_ROW)))
def _positive_lanes(builder: Any, row: Any, **_: Any) -> Any:
    lanes = builder.fcmp_ordered(">", row, _FLOATS(None))
    return builder.zext(builder.bitcast(lanes, ir.IntType(vectors.LANES)), _WORD)


@primitive(vectors.square_root, _only(_ROW(_ROW)))
def _square_root(builder: Any, row: Any, **_: Any) -> Any:
    name, signature = f"llvm.sqrt.v{vectors.LANES}f32", ir.FunctionType(_FLOATS, [_FLOATS])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), [row])


@primitive(vectors.total, _only(types.float64(_ROW)))
def _total(builder: Any, row: Any, **_: Any) -> Any:
    while half := row.type.count // 2:
        row = builder.fadd(*(_picked(builder, row, range(first, first + half)) for first in (0, half)))
    return builder.fpext(builder.extract_element(row, _INT(0)), ir.DoubleType())


def _on_each_lane(instruction: str) -> Any:
    return lambda builder, left, right, **_: getattr(builder, instruction)(left, right)


primitive(vectors.plus, _only(_SUMS(_SUMS, _SUMS)))(_on_each_lane("add"))
for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    primitive(getattr(operator, _name), _only(_ROW(_ROW, _ROW)), _Vector)(_on_each_lane(_instruction))
