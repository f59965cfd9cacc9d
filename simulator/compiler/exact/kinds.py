"""The classes that a value may have in plain Python, which its compiled type does not tell.

One compiled type stands for `bool` and `np.bool_`, which add differently. A float may be a whole number in
Python, an `int64` may be an `np.int8`, and a tuple may be a global list.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from numba.core import types

from ...core.primitives.sets import SmallSet
from ..lowering import bare

# Each class comes with the way to it: a place in a tuple, or ANYWHERE, for each container that it lies in.
# An array has the class of its cells, and a dict lies as its pairs do.
Kinds = frozenset[tuple[tuple[int | None, ...], type]]
ANYWHERE = None
NOTHING: Kinds = frozenset()
BOOLS = (bool, np.bool_)
FLOATS = (float, np.floating)
_DEEPEST = 8


class Frozen:
    """A global list, set or range, which is compiled as a tuple or an array."""


def just(*classes: type) -> Kinds:
    return frozenset(((), one) for one in classes)


def classes(kinds: Kinds) -> set[type]:
    return {one for _, one in kinds}


def inside(kinds: Kinds, place: int | None = ANYWHERE) -> Kinds:
    return frozenset(((place, *way), one) for way, one in kinds if len(way) < _DEEPEST)


def together(parts: Iterable[Kinds]) -> Kinds:
    return NOTHING.union(*(inside(part, place) for place, part in enumerate(parts)))


def items(kinds: Kinds, place: int | None = ANYWHERE) -> Kinds:
    there = (pair for pair in kinds if not pair[0] or place is ANYWHERE or pair[0][0] in (ANYWHERE, place))
    return frozenset((way[1:], one) for way, one in there if way or issubclass(one, np.generic))


def is_narrow(one: type) -> bool:
    return issubclass(one, np.number) and np.dtype(one) not in (np.int64, np.float64)


def is_number(compiled: Any) -> bool:
    return isinstance(compiled, types.Number | types.Boolean)


def numpy_class(compiled: Any) -> Any:
    return np.dtype(str(getattr(compiled, "dtype", compiled))).type


def of_value(value: Any) -> Kinds:
    if isinstance(value, tuple):
        return together(map(of_value, value))
    if isinstance(value, list | set | frozenset | range):
        return just(Frozen) | inside(NOTHING.union(*map(of_value, value)))
    if isinstance(value, np.ndarray | np.generic):
        return just(value.dtype.type)
    return just(*[one for one in (bool, SmallSet, int, float) if isinstance(value, one)][:1])


@cache
def of_type(compiled: Any, source: str = "engine") -> Kinds:
    """`source` made the value. Any of the engine's whole numbers may be a set, and its floats whole."""
    compiled = bare(compiled)
    if isinstance(compiled, types.Array) or (is_number(compiled) and source == "numpy"):
        return just(numpy_class(compiled))
    if is_number(compiled):
        plain = type(numpy_class(compiled)().item())
        if source == "python" or plain is bool:
            return just(plain)
        return just(plain, int if plain is float else SmallSet, *filter(is_narrow, [numpy_class(compiled)]))
    if isinstance(compiled, types.BaseTuple):
        return together(of_type(one, source) for one in compiled)
    if isinstance(compiled, types.DictType):
        return inside(of_type(compiled.keyvalue_type, source))
    if isinstance(compiled, types.List | types.Set | types.RangeType):
        return inside(of_type(compiled.dtype, source))
    return NOTHING


def fitting(kinds: Kinds, compiled: Any) -> Kinds:
    """Less what a variable of this type cannot hold."""
    if not is_number(compiled):
        return kinds
    found = {one for way, one in kinds if not way and one is not Frozen}
    if isinstance(compiled, types.Boolean):
        return just(*found & {*BOOLS})
    return just(*(one for one in found if isinstance(compiled, types.Float) or not issubclass(one, FLOATS)))


@cache
def result_of(operation: Any, *operands: tuple[type, bool]) -> type | None:
    """Each operand is a class, and whether it is an array. None if Python or NumPy refuses them."""
    try:
        result = operation(*(np.ones(1, one) if is_array else one(1) for one, is_array in operands))
    except (TypeError, ValueError):
        return None
    return result.dtype.type if isinstance(result, np.ndarray) else type(result)
