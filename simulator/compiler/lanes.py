"""Teaches numba `primitives.lanes`. LLVM splits each operation to fit whatever registers there are."""

import operator
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import models, register_model

from ..core.primitives import lanes
from .lowering import primitive

_FLOATS, _INT = ir.VectorType(ir.FloatType(), lanes.LANES), ir.IntType(32)


class _Row(types.Type):  # type: ignore[misc]
    pass


register_model(_Row)(lambda manager, row: models.PrimitiveModel(manager, row, _FLOATS))
_ROW = _Row("Row")


def _only(signature: Any) -> Any:
    return lambda *given: signature if (*map(types.unliteral, given),) == signature.args else None


def _picked(builder: Any, row: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(row, row, ir.VectorType(_INT, len(places))(places))


@primitive(lanes.load, _only(_ROW(types.int64)))
def _load(builder: Any, address: Any, **_: Any) -> Any:
    return builder.load(builder.inttoptr(address, _FLOATS.as_pointer()), align=4)


@primitive(lanes.store, _only(types.none(types.int64, _ROW)))
def _store(builder: Any, address: Any, row: Any, **_: Any) -> None:
    builder.store(row, builder.inttoptr(address, _FLOATS.as_pointer()), align=4)


@primitive(lanes.filled, _only(_ROW(types.float64)))
def _filled(builder: Any, number: Any, **_: Any) -> Any:
    first = builder.insert_element(_FLOATS(None), builder.fptrunc(number, ir.FloatType()), _INT(0))
    return _picked(builder, first, [0] * lanes.LANES)


@primitive(lanes.where_positive, _only(_ROW(_ROW, _ROW)))
def _where_positive(builder: Any, test: Any, row: Any, **_: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", test, _FLOATS(None)), row, _FLOATS(None))


@primitive(lanes.square_root, _only(_ROW(_ROW)))
def _square_root(builder: Any, row: Any, **_: Any) -> Any:
    name, signature = f"llvm.sqrt.v{lanes.LANES}f32", ir.FunctionType(_FLOATS, [_FLOATS])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), [row])


@primitive(lanes.total, _only(types.float64(_ROW)))
def _total(builder: Any, row: Any, **_: Any) -> Any:
    while half := row.type.count // 2:
        row = builder.fadd(*(_picked(builder, row, [*range(first, first + half)]) for first in (0, half)))
    return builder.fpext(builder.extract_element(row, _INT(0)), ir.DoubleType())


def _on_each_lane(instruction: str) -> Any:
    return lambda builder, left, right, **_: getattr(builder, instruction)(left, right)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    primitive(getattr(operator, _name), _only(_ROW(_ROW, _ROW)), _Row)(_on_each_lane(_instruction))
