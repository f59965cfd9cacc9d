"""What rewritten code calls. It is only ever compiled, so the argument of a `by_type` function is a type."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import RefType, iternext_impl, lower_builtin
from numba.extending import models, overload, overload_method, register_model, type_callable

from ...core.primitives import sets
from ...core.primitives.bits import count_bits, highest_bit
from ...core.primitives.plain import plain
from ..linking import JIT_OPTIONS
from ..lowering import PRIMITIVES, are_whole, as_it_is, bare, primitive

_NUMBERS = (types.boolean, types.int64, types.float64)
_INLINED = JIT_OPTIONS | {"forceinline": True}
_FEW = 128
_WORD = ir.IntType(64)


def by_type(choose: Callable[..., Any]) -> Callable[..., Any]:
    """`choose` gives the function to compile for its arguments' types."""
    overload(choose, jit_options=_INLINED, strict=False)(choose)
    PRIMITIVES.add(choose)
    return choose


@type_callable(bool)  # type: ignore[untyped-decorator]
def _truth_typing(context: Any) -> Any:
    """numba knows no truth of a number that may be None. `exact` sees to the None."""
    return lambda value: types.boolean(bare(value)) if bare(value) in _NUMBERS else None


def _whole_number_method(choose: Callable[[Any], Any]) -> None:
    """One of Python's that numba lacks."""
    overload_method(types.Integer, choose.__name__, jit_options=_INLINED, strict=False)(choose)


@_whole_number_method
def bit_count(number: Any) -> Any:
    return lambda number: count_bits(abs(plain(number)))


@_whole_number_method
def bit_length(number: Any) -> Any:
    return lambda number: highest_bit(abs(plain(number))) + 1


@by_type
def as_float(value: Any) -> Any:
    """The base of a power that is written as negative."""
    return (lambda value: float(value)) if are_whole(value) else (lambda value: value)


def _sum_of_few(cells: Any, first: int, count: int) -> float:
    """Floats are added in NumPy's order, which decides the last digit."""
    if count > _FEW:
        raise OverflowError
    total, eights = 0.0, count - count % 8
    if eights:
        total = _every_eighth(cells, first, eights) + _every_eighth(cells, first + 2, eights)
        total += _every_eighth(cells, first + 4, eights) + _every_eighth(cells, first + 6, eights)
    for place in range(first + eights, first + count):
        total += cells[place]
    return total


def _every_eighth(cells: Any, first: int, count: int) -> float:
    """From `first`, and from the cell after it."""
    one, other = 0.0, 0.0
    for place in range(first, first + count, 8):
        one, other = one + cells[place], other + cells[place + 1]
    return one + other


def _by_halves(sum_of: Callable[[Any, int, int], float]) -> Callable[[Any, int, int], float]:
    def sum_of_halves(cells: Any, first: int, count: int) -> float:
        total, size = 0.0, count if count <= _FEW else count // 2 - count // 2 % 8
        while count:
            total += sum_of(cells, first, size)
            first, count, size = first + size, count - size, count - size
        return total

    return sum_of_halves


_sum_of_many: Callable[[Any, int, int], float] = _sum_of_few
for _ in range(15):  # recursion does not compile
    _sum_of_many = _by_halves(_sum_of_many)


@by_type
def total(cells: Any) -> Any:
    if isinstance(cells, types.Sequence):
        return lambda cells: total(np.array(cells))
    if not (isinstance(cells, types.Array) and isinstance(cells.dtype, types.Float)):
        return lambda cells: cells.sum()
    if cells.ndim == 1:
        return lambda cells: _sum_of_many(cells, 0, len(cells))
    return (lambda cells: total(cells.ravel())) if cells.layout == "C" else None


@by_type
def mean(cells: Any) -> Any:
    if isinstance(cells, types.Sequence):
        return lambda cells: mean(np.array(cells))
    if not isinstance(cells, types.Array):
        return lambda cells: cells.mean()
    if are_whole(cells.dtype):  # NumPy adds them as floats
        return lambda cells: _divided(_sum_of_many(cells.ravel(), 0, cells.size), cells.size)
    return lambda cells: _divided(total(cells), cells.size)


def _divided(number: float, count: int) -> float:
    return number / count if count else math.nan


@by_type
def variance(cells: Any) -> Any:
    return lambda cells: mean(np.square(np.asarray(cells) - mean(cells)))


@by_type
def deviation(cells: Any) -> Any:
    return lambda cells: math.sqrt(variance(cells))


STATISTICS = {"sum": total, "mean": mean, "var": variance, "std": deviation}
HELPERS = (sets.checked, sets.holds, sets.size, _sum_of_many, _divided)


@by_type
def dot(left: Any, right: Any) -> Any:
    def of_vectors(left: Any, right: Any) -> Any:
        if len(left) != len(right):
            raise ValueError
        total = 0
        for place in range(len(left)):
            total += each(left)[place] * each(right)[place]
        return total

    def of_matrices(left: Any, right: Any) -> Any:
        cells = [dot(row, column) for row in left for column in right.T]
        return np.array(cells).reshape(len(left), len(right.T))

    if getattr(left, "ndim", 1) == 2:
        is_matrix = getattr(right, "ndim", 1) == 2
        return of_matrices if is_matrix else lambda left, right: np.array([dot(row, right) for row in left])
    if getattr(right, "ndim", 1) == 2:
        return lambda left, right: dot(right.T, left)
    return (lambda left, right: left * right) if isinstance(left, types.Number) else of_vectors


def look_up(keys: Any, values: Any, key: Any) -> Any:
    for place in range(len(keys)):
        if keys[place] == key:
            return values[place]
    raise KeyError


def get(keys: Any, values: Any, key: Any, default: Any) -> Any:
    for place in range(len(keys)):
        if keys[place] == key:
            return values[place]
    return default


class _Members(types.SimpleIteratorType):  # type: ignore[misc]
    """Iterates over a `SmallSet`. It points to the members that are left."""


_MEMBERS = _Members("set", types.int64)
register_model(_Members)(models.OpaqueModel)


def each(items: Any) -> Any:
    """The members of a `SmallSet`, a tuple's numbers in one type, and anything else as it is."""


def _each_typing(items: Any) -> Any:
    if isinstance(items, types.Integer):
        return _MEMBERS(types.int64)
    items = bare(items)
    if isinstance(items, types.Tuple) and items and all(one in _NUMBERS for one in items):
        items = types.UniTuple(types.float64 if types.float64 in items else types.int64, len(items))
    return items(items)


@primitive(each, _each_typing)
def _each(builder: Any, items: Any, context: Any, signature: Any) -> Any:
    if signature.return_type != _MEMBERS:
        return as_it_is(builder, items, context, signature)
    with cgutils.if_unlikely(builder, cgutils.is_true(builder, builder.and_(items, _WORD(~sets.PLACES)))):
        context.call_conv.return_user_exc(builder, TypeError)
    return builder.bitcast(cgutils.alloca_once_value(builder, items), cgutils.voidptr_t)


@lower_builtin("iternext", _Members)  # type: ignore[untyped-decorator]
@iternext_impl(RefType.UNTRACKED)  # type: ignore[untyped-decorator]
def _next_member(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    left = builder.bitcast(arguments[0], _WORD.as_pointer())
    word = builder.load(left)
    result.set_valid(cgutils.is_true(builder, word))
    result.yield_(builder.udiv(builder.cttz(word, cgutils.false_bit), _WORD(sets.WIDTH)))
    builder.store(builder.and_(word, builder.sub(word, _WORD(1))), left)


@by_type
def length(items: Any) -> Any:
    return (lambda items: sets.size(items)) if are_whole(items) else (lambda items: len(items))


@by_type
def contains(item: Any, items: Any) -> Any:
    def one_by_one(item: Any, items: Any) -> bool:
        """numba would first make the item one of their type, and find 0.5 among zeros."""
        for other in each(items):
            if other is None if item is None else other == item:
                return True
        return False

    if are_whole(items):
        return lambda item, items: sets.holds(items, item)
    held = getattr(items, "key_type", getattr(items, "dtype", None))
    is_exact = isinstance(items, types.BaseTuple | types.Array) or held in (None, types.unliteral(item))
    return (lambda item, items: item in each(items)) if is_exact else one_by_one


def in_any_order(items: Any) -> Any:
    """As `each`, for a loop whose result does not depend on the order. Only this may be given a set."""


primitive(in_any_order, _each_typing)(_each)


@by_type
def backwards(items: Any) -> Any:
    if isinstance(items, types.RangeType):
        return lambda items: range(
            items.start + (len(items) - 1) * items.step, items.start - items.step, -items.step
        )
    return (lambda items: list(items)[::-1]) if items == _MEMBERS else (lambda items: items[::-1])
