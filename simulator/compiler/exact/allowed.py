"""The calls and attributes that are known to keep Python's meaning. Any other is declined."""

import math
import operator
from typing import Any

import numpy as np
from numba.core import types

from ..declining import NotCompilable, declined


def _names(text: str) -> set[str]:
    return set(text.split())


def _from(module: Any, names: str) -> set[Any]:
    return {getattr(module, name) for name in names.split()}


COMPARISONS = _from(operator, "eq ne lt le gt ge")
TO_WHOLE = {int, round, math.floor, math.ceil, math.trunc}
# Where Python's raise, C's give an infinity or NaN.
RAISING = _from(math, "sqrt pow log log2 log10 log1p exp expm1 sin cos tan asin acos sinh cosh acosh atanh")
# Each gives Python's own numbers, whatever it is given.
PYTHON = {bool, float, len, range, slice, *TO_WHOLE, *RAISING} | _from(
    math, "fabs copysign gcd isfinite isinf isnan atan atan2 asinh tanh erf erfc degrees radians"
)
UFUNCS = _from(
    np,
    "add subtract multiply divide floor_divide mod negative abs sign square sqrt minimum maximum floor ceil "
    "rint trunc exp log log2 log10 log1p tanh sin cos isnan isinf isfinite equal not_equal less less_equal "
    "greater greater_equal logical_and logical_or logical_not logical_xor bitwise_and bitwise_or bitwise_xor",
)
# NumPy's functions and the methods of its arrays, by name. These take numbers of any width.
ANY_WIDTH = _names(
    "zeros ones empty full zeros_like ones_like empty_like full_like astype copy fill item reshape ravel "
    "flatten flip roll sort argsort unique min max amin amax argmin argmax any all sum nonzero "
    "flatnonzero argwhere count_nonzero array_equal bincount"
)
NUMPY = ANY_WIDTH | _names(
    "array asarray arange where clip cumsum prod cumprod diff searchsorted isin outer repeat concatenate "
    "append stack hstack vstack"
)
ATTRIBUTES = {
    types.Array: {*NUMPY, "shape", "size", "ndim", "dtype", "T", "flat"},
    types.List: _names("append extend insert pop remove clear copy index count reverse sort"),
    types.Set: _names(
        "add discard remove clear copy update union intersection difference issubset issuperset isdisjoint"
    ),
    types.DictType: _names("get pop keys values items clear copy __setitem__"),
    types.BaseTuple: {"index"},
    types.Integer: {"bit_count", "bit_length", "item"},
    types.Float: {"item"},
    types.RangeType: {"start", "stop", "step"},
    types.EnumMember: {"value"},
    (types.UnicodeType, types.StringLiteral): {"startswith", "endswith", "count", "find", "index"},
}
NUMBERS = {types.boolean, types.float32, types.float64, *types.integer_domain} - {types.uint64}

WIDE = "Put int() or float() round it, or use an array of int64 or float64"
NARROW = f"NumPy keeps this to a narrow or unsigned type, and compiled code does not. {WIDE}"
TOO_LARGE = f"this number is unsigned, complex, or too large for 64 bits. {WIDE}"
BOOLS = "NumPy's bools do not count as 0 and 1 here. Put int() round each"
INVERTED = "`~` of Python's True is -2. Use `not`"
FROZEN = (
    "a global list or set can only be indexed, searched and looped over here. Put list() or set() round it"
)
SET_ORDER = "a set has no fixed order. Loop over sorted() of it"
NOT_A_SET = "this is a number, not a set of cards. Combine sets with &, | and ^, and keep them in variables"
ITERATOR = "this can be read only once, so loop over it where it is made, or put list() round it"
MIXED = "this holds one kind of number and is given another. Start it with that kind, such as 0.0"
NOT_WHOLE = "this needs a whole number; use // or int()"
INDEX = "an array's index must be whole numbers and slices, a mask, or an array of whole numbers"
MASK = "a mask compiles only with one dimension. Use np.where(), or a loop"
TIES = "argsort leaves equal values in no fixed order. Pass kind='stable'"
DIGITS = "round() compiles with 0 to 15 digits, written out"
IDENTITY = "`is` compiles only with None. Use =="


def declined_at(place: Any, reason: str) -> NotCompilable:
    return declined(place.filename, place.line, reason)


def unknown(name: str) -> str:
    return f"`{name}` is not among what compiles"
