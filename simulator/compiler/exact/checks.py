"""Writes a user's machine code, with a check wherever it could part from Python or leave an array."""

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numba.core import cgutils, ir, types
from numba.np import arrayobj

from ..lowering import bare
from ..rewriting import meanings
from . import allowed
from .flow import OPERATIONS
from .kinds import is_number
from .numbers import OVERFLOW, WORD, CheckedNumbers
from .operations import index_of, operator_of

_OUTSIDE = "an index is out of range"
_DICT_CHANGED = -2  # as numba's runtime says it


def _variable(name: str) -> str:
    """numba numbers the versions of a variable."""
    return name.partition(".")[0]


def _all_within(indexes: Any, size: int) -> bool:
    return indexes.size == 0 or (-size <= indexes.min() and indexes.max() < size)  # type: ignore[no-any-return]


def _are_numbers(items: Any) -> bool:
    for item in items:
        if item != item:
            return False
    return True


def _are_counts(items: Any) -> bool:
    return len(items) == 0 or min(items) >= 0


def _fill(field: Any, value: Any) -> None:
    field[:] = value


class CheckedLower(CheckedNumbers):
    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.instead: dict[str, Any] = {}  # values that stand in for variables, for one statement
        empty = (one for one in self.flow.statements if getattr(getattr(one, "value", 0), "op", "") == "null")
        self.is_set = dict.fromkeys(_variable(one.target.name) for one in empty if not one.target.is_temp)

    def loadvar(self, name: str) -> Any:
        return self.instead[name] if name in self.instead else super().loadvar(name)

    def typeof(self, name: str) -> Any:
        return bare(super().typeof(name)) if name in self.instead else super().typeof(name)

    def _typed(self, variable: Any) -> tuple[Any, Any]:
        return self._load(variable), self.type_of(variable)

    def _may_be_none(self, *variables: Any) -> bool:
        return any(isinstance(self.typeof(one.name), types.Optional | types.NoneType) for one in variables)

    def _internal(self, function: Any, result: Any, *given: tuple[Any, Any]) -> Any:
        values, compiled = zip(*given, strict=True)
        return self.plain.compile_internal(self.builder, function, result(*compiled), values)

    def _parts(self, value: Any, compiled: Any) -> Any:
        return self.plain.make_helper(self.builder, compiled, value)

    def _shape(self, value: Any, compiled: Any) -> list[Any]:
        return list(cgutils.unpack_tuple(self.builder, self._parts(value, compiled).shape))

    def _within(self, index: Any, compiled: Any, size: Any) -> Any:
        builder, index = self.builder, self.plain.cast(self.builder, index, compiled, types.int64)
        place = builder.select(cgutils.is_neg_int(builder, index), builder.add(index, size), index)
        self.require(builder.icmp_unsigned("<", place, size), _OUTSIDE)
        return place

    def _check_index(self, owner: Any, index: Any) -> None:
        """numba checks only the index of a single cell."""
        builder, compiled, chosen = self.builder, self.type_of(owner), self.type_of(index)
        if isinstance(compiled, types.NumpyFlatType):
            size = self.plain.get_function(len, types.intp(compiled))(builder, [self._load(owner)])
            place = self._within(self._load(index), chosen, size)
            self.instead[index.name] = self.context.cast(builder, place, types.int64, chosen)
            return
        is_tuple = isinstance(chosen, types.BaseTuple)
        parts = [*map(bare, chosen)] if is_tuple else [chosen]
        if len(parts) == compiled.ndim and all(isinstance(one, types.Integer) for one in parts):
            return
        sizes, whole = iter(self._shape(*self._typed(owner))), self._load(index)
        values = cgutils.unpack_tuple(builder, whole, len(parts)) if is_tuple else [whole]
        for value, part in zip(values, parts, strict=True):
            if isinstance(part, types.Array) and part.dtype == types.boolean:
                for length in self._shape(value, part):
                    self.require(builder.icmp_signed("==", length, next(sizes)), "a mask has another length")
                continue
            size = next(sizes)
            if isinstance(part, types.Array):
                fits = self._internal(_all_within, types.boolean, (value, part), (size, types.int64))
                self.require(fits, _OUTSIDE)
            elif isinstance(part, types.Integer):
                self._within(value, part, size)

    def _update(self, node: Any, wanted: Any) -> Any:
        """For `row += other`. NumPy checks the shapes, and reads all of `other` before it writes."""
        builder, operation = self.builder, node.fn
        target, source = both = self._typed(node.lhs), self._typed(node.rhs)
        self.require(cgutils.true_bit if source[1].ndim <= target[1].ndim else cgutils.false_bit, _OUTSIDE)
        for size, other in zip(self._shape(*target)[::-1], self._shape(*source)[::-1], strict=False):
            is_same, is_one = (builder.icmp_signed("==", other, one) for one in (size, WORD(1)))
            self.require(builder.or_(is_same, is_one), "the arrays have different lengths")
        extents = []
        for value, compiled in both:
            array = self.plain.make_array(compiled)(self.plain, builder, value)
            layout = self._shape(value, compiled), cgutils.unpack_tuple(builder, array.strides), array.data
            extents += arrayobj.get_array_memory_extents(self.plain, builder, compiled, array, *layout)

        def update(target: Any, source: Any, overlap: bool) -> None:
            if overlap:
                operation(target, source.copy())
            else:
                operation(target, source)

        overlap = arrayobj.extents_may_overlap(self.plain, builder, *extents)
        self._internal(update, types.none, target, source, (overlap, types.boolean))
        self.incref(target[1], target[0])
        return self.plain.cast(builder, *target, wanted)

    def lower_inst(self, statement: Any) -> None:
        self._check_set(statement)
        self.instead.clear()
        is_write = isinstance(statement, ir.SetItem | ir.StaticSetItem | ir.SetAttr)
        owner = self.type_of(statement.target) if is_write else None
        if isinstance(owner, types.Array | types.NumpyFlatType):
            self._check_index(statement.target, index_of(statement))
            self._store(statement, getattr(owner, "array_type", owner).dtype)
        elif isinstance(owner, types.Record):
            self._store_field(statement, owner, owner.typeof(statement.attr))
        else:
            super().lower_inst(statement)

    def _store_field(self, statement: Any, record: Any, field: Any) -> None:
        if not isinstance(field, types.Array) or field == self.type_of(statement.value):
            return self._store(statement, field)
        self._stored(statement.value, field.dtype)
        read = self.plain.get_getattr(record, statement.attr)
        cells = read(self.plain, self.builder, record, self._load(statement.target), statement.attr)
        self._internal(_fill, types.none, (cells, field), self._typed(statement.value))

    def _store(self, statement: Any, cell: Any) -> None:
        self._stored(statement.value, cell)
        checked, self.context = self.context, self.plain
        super().lower_inst(statement)
        self.context = checked

    def _check_set(self, statement: Any) -> None:
        """numba reads 0 from a variable that was never set. The optimiser drops the flags that stay true."""
        if not self.is_set or isinstance(statement, ir.Del):
            return
        for name, flag in self.is_set.items():
            self.is_set[name] = flag or cgutils.alloca_once(self.builder, cgutils.bool_t)
        target = statement.target if isinstance(statement, ir.Assign) else None
        read = [_variable(one.name) for one in statement.list_vars() if one is not target]
        written = _variable(target.name) if target is not None else ""
        if written and (
            getattr(statement.value, "op", "") == "null"
            or (isinstance(statement.value, ir.Var) and read == [written])
        ):
            return  # numba's own, where paths meet
        for name in dict.fromkeys(name for name in read if name in self.is_set):
            self.require(self.builder.load(self.is_set[name]), f"`{name.partition('·')[0]}` has no value yet")
        if written in self.is_set:
            self.builder.store(cgutils.true_bit, self.is_set[written])

    def _check_dicts(self, value: Any, compiled: Any) -> None:
        """Of a loop that has ended. numba ends it in silence if its dict has changed."""
        if isinstance(compiled, types.DictIteratorType):
            step = self.module.get_global("numba_dict_iter_next")
            unread = cgutils.alloca_once(self.builder, cgutils.voidptr_t)
            status = self.builder.call(step, [self._parts(value, compiled).state, unread, unread])
            is_same = self.builder.icmp_signed("!=", status, status.type(_DICT_CHANGED))
            self.require(is_same, "a dict gains or loses a key in a loop over it. Loop over list() of it")
        elif isinstance(compiled, types.ZipType | types.EnumerateType):
            model = self.plain.data_model_manager[compiled]
            for place in range(model.field_count):
                self._check_dicts(model.get(self.builder, value, place), model.get_type(place))

    def _is_none(self, variable: Any) -> Any:
        if not isinstance(compiled := self.typeof(variable.name), types.Optional):
            return cgutils.bool_t(compiled == types.none)
        valid = self._parts(self.loadvar(variable.name), compiled).valid
        return self.builder.not_(cgutils.as_bool_bit(self.builder, valid))

    def _test(self, test: Any, operands: Sequence[Any], lower: Callable[[Any], Any], wanted: Any) -> Any:
        """For `bool`, `==` and `!=`. numba raises if an operand turns out to be None."""
        builder, first, last = self.builder, self._is_none(operands[0]), self._is_none(operands[-1])
        are_none = builder.and_(first, last)
        if_none = are_none if test is operator.eq else builder.not_(are_none)
        answer = cgutils.alloca_once_value(builder, if_none)
        if types.none not in map(self.type_of, operands):
            with builder.if_then(builder.not_(builder.or_(first, last))):
                self._compared(operands[0], operands[-1])
                builder.store(lower(types.boolean), answer)
        return self.plain.cast(builder, builder.load(answer), types.boolean, types.unliteral(wanted))

    def lower_expr(self, wanted: Any, node: Any) -> Any:
        if node.op in ("getitem", "static_getitem"):
            if self._may_be_none(node.value):
                self.instead[node.value.name] = self._load(node.value)
            if isinstance(self.type_of(node.value), types.Array | types.NumpyFlatType):
                self._check_index(node.value, index_of(node))
        elif node.op == "iternext":
            pair = super().lower_expr(wanted, node)
            with self.builder.if_then(self.builder.not_(self.plain.pair_second(self.builder, pair, wanted))):
                self._check_dicts(*self._typed(node.value))
            return pair
        elif node.op in ("binop", "inplace_binop", "unary"):
            operation = operator_of(node)
            operands = [node.value] if node.op == "unary" else [node.lhs, node.rhs]
            compiled = [self.type_of(one) for one in operands]
            is_bool = bare(self.fndesc.calltypes[node].return_type) == types.boolean
            if operation in (operator.eq, operator.ne) and is_bool and self._may_be_none(*operands):
                return self._test(operation, operands, partial(super().lower_expr, expr=node), wanted)
            if operation in allowed.COMPARISONS:
                self._compared(*operands)
            elif all(map(is_number, compiled)) and not is_bool:
                return self._arithmetic(node, operation, operands, wanted)
            elif node.op == "inplace_binop" and all(isinstance(one, types.Array) for one in compiled):
                return self._update(node, wanted)
            elif operation is operator.mul and any(isinstance(one, types.List) for one in compiled):
                times = self._load(operands[is_number(compiled[1])], types.int64)
                self.require(self.builder.icmp_signed("<", times, WORD(2**31)), "a list is too long")
        return super().lower_expr(wanted, node)

    def lower_call(self, wanted: Any, node: Any) -> Any:
        (function, owner), given = self.flow.callee(node), node.args
        compiled, held = [self.type_of(one) for one in given], owner and self.type_of(owner)
        if function is bool and self._may_be_none(*given):
            return self._test(bool, given, partial(super().lower_call, expr=node), wanted)
        if function in (*OPERATIONS, divmod, *allowed.RAISING) and all(map(is_number, compiled)):
            return self._arithmetic(node, OPERATIONS.get(function, function), given, wanted)
        if function in (min, max):
            return self._best(function, given, wanted)
        if function in allowed.TO_WHOLE and compiled == [types.int64] and not node.kws:
            return self._cast_var(given[0], wanted)  # numba would go by way of a float
        if function is round and len(given) == 2:
            self._check_rounding(*given)
        elif function in allowed.TO_WHOLE and compiled and isinstance(compiled[0], types.Float):
            self.require(self._is_under(self._load(given[0], types.float64), 2.0**63), OVERFLOW)
        elif function in (range, math.gcd) and len(given) > 1:  # numba subtracts or negates them
            for one in given:
                word = self._cast_var(one, types.int64)
                self.require(self._is_between(word, 1 - 2**62, 2**62 - 1), OVERFLOW)
        elif function is meanings.contains and compiled[0] in (types.int64, types.float64):
            self._check_search(*given)
        elif isinstance(function, types.NumberClass):
            self._stored(given[0], function.dtype)
        elif function in (np.full, np.full_like) or (function == "fill" and isinstance(held, types.Array)):
            for value in [*given[owner is None :], *(one for _, one in node.kws)][:1]:
                self._stored(value, (held or bare(wanted)).dtype)
        elif function is np.bincount:  # numba counts a negative first one from the end
            self.require(self._internal(_are_counts, types.boolean, self._typed(given[0])), _OUTSIDE)
        elif function == "sort" and isinstance(held, types.List) and "float" in str(held):
            items = self.loadvar(node.func.name)  # a method's value is its owner's
            self.require(self._internal(_are_numbers, types.boolean, (items, held)), "NaN has no order")
        return super().lower_call(wanted, node)
