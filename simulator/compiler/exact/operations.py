"""The kinds of value that operators, attributes and indexes give, and which of them are declined."""

import operator
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import numpy as np
from numba.core import ir, types

from ...core.primitives.sets import SmallSet
from ..declining import NotCompilable
from ..lowering import Pointer, SeriesPointer, bare
from . import allowed, kinds
from .kinds import NOTHING, Frozen, Kinds, classes, inside, is_number, items, just, of_type, together

CHANGEABLE = types.List | types.Set | types.DictType
_SEQUENCES = SeriesPointer | types.List | types.BaseTuple | types.NumpyFlatType | types.UnicodeType
_NAMESPACES = Pointer | types.Module | types.Record | types.EnumClass


def operator_of(node: Any) -> Any:
    return node.immutable_fn if node.op == "inplace_binop" else node.fn


def index_of(node: Any) -> Any:
    """The variable that holds the index of a read or a write, if one does."""
    is_static = isinstance(node, ir.StaticSetItem) or getattr(node, "op", "") == "static_getitem"
    return node.index_var if is_static else node.index


def holds(place: Any, value: Any) -> bool:
    """Whether a value stays what it is in a place of that type."""
    place, value = bare(place), bare(value)
    if isinstance(place, types.BaseTuple) and isinstance(value, types.BaseTuple):
        return all(map(holds, place, value))
    if is_number(place) and is_number(value):
        return bool(np.can_cast(kinds.numpy_class(value), kinds.numpy_class(place)))
    return not is_number(place) and not is_number(value)


class Operations:
    statement: Any  # the one that is being followed

    def __init__(self, type_of: Callable[[Any], Any]) -> None:
        self.type_of = type_of
        self.kinds: dict[str, Kinds] = defaultdict(frozenset)
        self.checks: dict[Any, set[type]] = defaultdict(set)
        self.faults: list[NotCompilable | tuple[Any, str]] = []

    def _need(self, condition: object, reason: str) -> None:
        if not condition:
            self.faults.append((self.statement.loc, reason))

    def _of(self, variable: Any) -> Kinds:
        return self.kinds[variable.name]

    def _give(self, variable: Any, found: Kinds) -> None:
        self.kinds[variable.name] |= kinds.fitting(found, self.type_of(variable))

    def _each(self, variable: Any, in_order: bool = True) -> Kinds:
        compiled = self.type_of(variable)
        self._need(not (in_order and isinstance(compiled, types.Set)), allowed.SET_ORDER)
        if isinstance(compiled, SeriesPointer):
            return of_type(compiled.iterator_type.yield_type, "python")
        if is_number(compiled):
            self._need(SmallSet in classes(self._of(variable)), allowed.NOT_A_SET)
            return just(int)
        found = items(self._of(variable))
        return items(found, 0) if isinstance(compiled, types.DictType) else found

    def _not_frozen(self, *variables: Any) -> None:
        self._need(all(Frozen not in classes(self._of(one)) for one in variables), allowed.FROZEN)

    def _whole(self, *variables: Any) -> None:
        """NumPy's bools are no counts or places."""
        self._need(all(((), np.bool_) not in self._of(one) for one in variables), allowed.BOOLS)

    def _not_float32(self, variables: Sequence[Any]) -> None:
        """NumPy rounds the other number to 32 bits, even to compare them."""
        self._need(all(np.float32 not in classes(self._of(one)) for one in variables), allowed.NARROW)

    def _operation(self, node: Any, operation: Any, operands: Sequence[Any], result: Any) -> Kinds:
        compiled = [self.type_of(one) for one in operands]
        if operation in (operator.is_, operator.is_not):
            self._need(types.none in compiled or isinstance(compiled[0], types.EnumMember), allowed.IDENTITY)
        if operation is operator.contains:  # in a chain of comparisons
            self._need(getattr(compiled[0], "dtype", None) == compiled[1], allowed.MIXED)
        if operation in (operator.is_, operator.is_not, operator.not_, operator.contains):
            return just(bool)
        self._not_frozen(*operands)
        self._not_float32(operands)
        if all(is_number(one) or isinstance(one, types.Array) for one in compiled):
            return self._arithmetic(node, operation, operands, result)
        self._whole(*operands)
        has_array = any(isinstance(one, types.Array) for one in compiled)
        self._need(not has_array, "an array is combined only with a number or another array. Use np.array()")
        found = NOTHING.union(*(items(self._of(one)) for one in operands if not is_number(self.type_of(one))))
        if operation in allowed.COMPARISONS:
            return just(bool, *(np.bool_ for one in classes(found) if issubclass(one, np.generic)))
        return inside(found)

    def _arithmetic(self, node: Any, operation: Any, operands: Sequence[Any], result: Any) -> Kinds:
        are_arrays = [isinstance(self.type_of(one), types.Array) for one in operands]
        is_numpys = any(are_arrays) or isinstance(operation, np.ufunc)
        if any(are_arrays) and operation.__name__.endswith(("shift", "pow")):
            is_square = operation.__name__.endswith("pow") and node.op != "call" and node.static_rhs == 2
            self._need(is_square, "a shift or a power of an array compiles only as `** 2`. Use a loop")
        compiled, found = kinds.numpy_class(result), set()
        for given in product(*(classes(self._of(one)) - {Frozen} for one in operands)):
            made = kinds.result_of(operation, *zip(given, are_arrays, strict=True))
            are_bools = all(one in kinds.BOOLS for one in given)
            reason = allowed.BOOLS if are_bools else allowed.NARROW
            if made is None:
                self._need(False, allowed.BOOLS if are_bools else allowed.MIXED)
                continue
            found.add(made)
            if is_numpys:
                self._need(np.dtype(made) == compiled or (made, compiled) == (np.int64, np.float64), reason)
            elif operation is operator.invert and are_bools:
                self._need((made is np.bool_) == (compiled is np.bool_), allowed.INVERTED)
            elif kinds.is_narrow(made):
                self._need(isinstance(result, types.Integer), reason)
                self.checks[node].add(made)
            elif isinstance(result, types.Float) and not any(issubclass(one, kinds.FLOATS) for one in given):
                self._need(operation is not operator.pow or made is int, allowed.MIXED)
                self.checks[node].add(int)
            self._need(is_numpys or not (operation is operator.add and made is np.bool_), allowed.BOOLS)
        return just(*found)

    def _attribute(self, owner: Any, name: str, result: Any) -> Kinds:
        compiled, found = self.type_of(owner), self._of(owner)
        if isinstance(compiled, _NAMESPACES):
            return of_type(result, "engine" if isinstance(compiled, Pointer) else "python")
        if name in getattr(compiled, "fields", ()):
            return items(found, compiled.fields.index(name))
        is_known = any(isinstance(compiled, one) and name in its for one, its in allowed.ATTRIBUTES.items())
        self._need(is_known, allowed.unknown(f".{name}"))
        self._need(((), Frozen) not in found or name == "index", allowed.FROZEN)
        if name == "bit_length":
            self._need(classes(found) <= {bool, int, SmallSet}, "NumPy has no `bit_length`. Use int() first")
        return found if name in ("T", "flat") else of_type(result, "python")

    def _index(self, owner: Any, index: Any) -> None:
        compiled, chosen = self.type_of(owner), self.type_of(index)
        if isinstance(compiled, types.DictType):
            self._need(holds(compiled.key_type, chosen), allowed.MIXED)
        elif isinstance(compiled, types.Array):
            self._not_frozen(index)
            parts = [*map(bare, chosen)] if isinstance(chosen, types.BaseTuple) else [chosen]
            arrays = [one for one in parts if isinstance(one, types.Array)]
            self._need(
                all(isinstance(one, types.Integer | types.SliceType | types.Array) for one in parts)
                and (len(parts) == 1 or len(arrays) <= (compiled.ndim == 2))
                and (arrays or not classes(self._of(index)) & {*kinds.BOOLS}),
                allowed.INDEX,
            )
            self._need(all(one.ndim == 1 or one.dtype != types.boolean for one in arrays), allowed.MASK)
            is_one_place = parts == [chosen] and not arrays
            self._need(is_one_place or ((), Frozen) not in self._of(owner), allowed.FROZEN)
        else:
            is_known = isinstance(compiled, _SEQUENCES)
            self._need(is_known, "this cannot be indexed in compiled code")
            self._whole(index)

    def _item(self, node: Any, target: Any) -> Kinds:
        owner, index, compiled = node.value, index_of(node), self.type_of(node.value)
        if index is not None:
            self._index(owner, index)
        if isinstance(compiled, SeriesPointer):
            return of_type(self.type_of(target), "python")
        found = self._of(owner)
        if isinstance(node.index, slice) or (index and isinstance(self.type_of(index), types.SliceType)):
            is_tuple = isinstance(compiled, types.BaseTuple)
            return inside(items(found)) | found & just(Frozen) if is_tuple else found
        is_dict = isinstance(compiled, types.DictType)
        if isinstance(self.type_of(target), CHANGEABLE):
            self._give(owner, inside(inside(self._of(target), 1) if is_dict else self._of(target)))
        if isinstance(compiled, types.BaseTuple) and isinstance(node.index, int):
            return items(self._of(owner), node.index % len(compiled))
        return items(items(self._of(owner)), 1) if is_dict else items(self._of(owner))

    def _store(self, owner: Any, index: Any, value: Any) -> None:
        self._index(owner, index)
        compiled, given = self.type_of(owner), self.type_of(value)
        if isinstance(compiled, types.Array):
            fits = hasattr(given, "dtype") and holds(compiled.dtype, given.dtype)
            self._need(fits or is_number(given) or isinstance(given, types.Array), allowed.MIXED)
        elif isinstance(compiled, types.DictType):
            self._need(holds(compiled.value_type, given), allowed.MIXED)
            self._give(owner, inside(together([self._of(index), self._of(value)])))
        elif isinstance(self.type_of(index), types.SliceType):
            self._extend(owner, value)
        elif isinstance(compiled, types.List):
            self._put(owner, value)

    def _put(self, owner: Any, value: Any) -> None:
        self._need(holds(self.type_of(owner).dtype, self.type_of(value)), allowed.MIXED)
        self._give(owner, inside(self._of(value)))

    def _extend(self, owner: Any, more: Any) -> None:
        compiled, given = self.type_of(owner), self.type_of(more)
        if not is_number(given):
            parts = given if isinstance(given, types.BaseTuple) else [getattr(given, "dtype", types.none)]
            self._need(all(holds(compiled.dtype, one) for one in parts), allowed.MIXED)
            self._give(owner, inside(self._each(more, isinstance(compiled, types.List))))
