"""Writes a user's machine code, with a check wherever it could part from Python or leave an array."""

import operator
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import ir as llvm
from numba.core import cgutils, ir, types
from numba.core.lowering import Lower
from numba.np import arrayobj

from ..declining import STOP
from ..rewriting import meanings
from . import allowed
from .flow import OPERATIONS, Flow, index_of, operator_of
from .kinds import bare, is_number, numpy_class

_WORD, _FLOAT = llvm.IntType(64), llvm.DoubleType()
_WHOLE = types.Integer | types.Boolean
_OVERFLOWING = {operator.add: "sadd", operator.sub: "ssub", operator.mul: "smul"}
_DIVIDING = (operator.truediv, operator.floordiv, operator.mod, divmod)
_EXACT = 2.0**53  # a float holds every whole number up to this
_OVERFLOW = "a whole number outgrows 64 bits. Use floats, or keep it small with %"
_INEXACT = "a whole number is too large to be mixed with floats. Put float() round it"
_NO_ROOM = "a number does not fit its NumPy type"
_OUTSIDE = "an index is out of range"


class _Casting:
    """numba's context, but that a cast which would change a value stops the code."""

    def __init__(self, lower: "CheckedLower") -> None:
        self._lower = lower

    def cast(self, builder: Any, value: Any, source: Any, target: Any) -> Any:
        self._lower.check_cast(value, source, target)
        return self._lower.plain.cast(builder, value, source, target)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._lower.plain, name)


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


def _fill(field: Any, value: Any) -> None:
    field[:] = value


class CheckedLower(Lower):  # type: ignore[misc]
    context: Any

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.plain, self.context = self.context, _Casting(self)
        self.flow = Flow(self.func_ir, self.fndesc.typemap, self.fndesc.calltypes, self.fndesc.argtypes)
        if self.flow.usual.fault:
            raise self.flow.usual.fault
        self.metadata[Flow], self.type_of = self.flow, self.flow.type_of
        self.instead: dict[str, Any] = {}  # values that stand in for variables, for one statement
        empty = (one for one in self.flow.statements if getattr(getattr(one, "value", 0), "op", "") == "null")
        self.is_set = dict.fromkeys(_variable(one.target.name) for one in empty if not one.target.is_temp)

    def require(self, condition: Any, reason: str) -> None:
        builder, text = self.builder, f"{Path(self.loc.filename).name}, line {self.loc.line}: {reason}"
        with cgutils.if_unlikely(builder, builder.not_(condition)):
            signature = llvm.FunctionType(llvm.VoidType(), [cgutils.voidptr_t])
            stop = cgutils.get_or_insert_function(builder.module, signature, STOP)
            stop.attributes.add("cold")
            builder.call(stop, [self.plain.insert_const_string(builder.module, text)])
            self.return_exception(ArithmeticError)

    def loadvar(self, name: str) -> Any:
        return self.instead[name] if name in self.instead else super().loadvar(name)

    def _load(self, variable: Any, wanted: Any = None) -> Any:
        value, compiled = self.loadvar(variable.name), self.typeof(variable.name)
        return self.plain.cast(self.builder, value, compiled, wanted or bare(compiled))

    def _internal(self, function: Any, result: Any, *given: tuple[Any, Any]) -> Any:
        values, compiled = zip(*given, strict=True)
        return self.plain.compile_internal(self.builder, function, result(*compiled), values)

    # Numbers

    def _intrinsic(self, name: str, *values: Any) -> Any:
        signature = llvm.FunctionType(_FLOAT, [_FLOAT] * len(values))
        return self.builder.call(self.module.declare_intrinsic(f"llvm.{name}", [_FLOAT], signature), values)

    def _is_under(self, value: Any, limit: float) -> Any:
        return self.builder.fcmp_ordered("<", self._intrinsic("fabs", value), _FLOAT(limit))

    def _is_between(self, word: Any, low: int, high: int) -> Any:
        return self.builder.icmp_unsigned("<=", self.builder.sub(word, _WORD(low)), _WORD(high - low))

    def _fit(self, word: Any, narrow: Any) -> None:
        self.require(self._is_between(word, np.iinfo(narrow).min, np.iinfo(narrow).max), _NO_ROOM)

    def check_cast(self, value: Any, source: Any, target: Any) -> None:
        builder, source, target = self.builder, types.unliteral(source), bare(target)
        if isinstance(source, types.BaseTuple) and isinstance(target, types.BaseTuple):
            for place, (one, other) in enumerate(zip(source, target, strict=False)):
                if one != other:
                    self.check_cast(builder.extract_value(value, place), one, other)
        elif source == types.int64 and isinstance(target, types.Float):
            with cgutils.if_unlikely(builder, builder.not_(self._is_between(value, -(2**53), 2**53))):
                rounded = builder.sitofp(value, _FLOAT)
                self.require(self._is_under(rounded, 2.0**63), _INEXACT)
                self.require(builder.icmp_signed("==", builder.fptosi(rounded, _WORD), value), _INEXACT)
        elif isinstance(source, types.Number) and isinstance(target, _WHOLE) and source != target:
            if isinstance(source, types.Float) or target == types.boolean:
                raise allowed.declined_at(self.loc, allowed.NOT_WHOLE)
            if target != types.int64:
                self._fit(self.plain.cast(builder, value, source, types.int64), numpy_class(target))

    def _stored(self, variable: Any, cell: Any) -> None:
        """NumPy cuts a float to a whole number, and refuses what does not fit."""
        given = self.type_of(variable)
        if not is_number(given) or given == cell:
            return
        if isinstance(cell, types.Integer):
            if isinstance(given, types.Float):
                self.require(self._is_under(self._load(variable, types.float64), 2.0**63), _NO_ROOM)
            self.check_cast(self._load(variable, types.int64), types.int64, cell)

    def _overflowing(self, operation: Any, left: Any, right: Any) -> Any:
        pair = getattr(self.builder, f"{_OVERFLOWING[operation]}_with_overflow")(left, right)
        self.require(self.builder.not_(self.builder.extract_value(pair, 1)), _OVERFLOW)
        return self.builder.extract_value(pair, 0)

    def _whole_power(self, base: Any, exponent: Any) -> Any:
        builder, negative = (
            self.builder,
            "a whole number has a negative power. Make it a float, as in 2.0 ** n",
        )
        self.require(builder.icmp_signed(">=", exponent, _WORD(0)), negative)
        # Beyond 64, only 0, 1 and -1 do not overflow.
        is_large = builder.icmp_signed(">", exponent, _WORD(64))
        steps = builder.select(is_large, builder.add(_WORD(64), builder.and_(exponent, _WORD(1))), exponent)
        result = cgutils.alloca_once_value(builder, _WORD(1))
        with cgutils.for_range(builder, steps):
            builder.store(self._overflowing(operator.mul, builder.load(result), base), result)
        return builder.load(result)

    def _shift(self, operation: Any, number: Any, places: Any) -> Any:
        builder = self.builder
        self.require(builder.icmp_signed(">=", places, _WORD(0)), "a shift is negative")
        is_small = builder.icmp_signed("<", places, _WORD(64))
        if operation is operator.rshift:
            return builder.ashr(number, builder.select(is_small, places, _WORD(63)))
        self.require(is_small, _OVERFLOW)
        result = builder.shl(number, places)
        self.require(builder.icmp_signed("==", builder.ashr(result, places), number), _OVERFLOW)
        return result

    def _numbas(self, operation: Any, compiled: Any, *values: Any) -> Any:
        result = types.UniTuple(compiled, 2) if operation is divmod else compiled
        return self.plain.get_function(operation, result(*[compiled] * len(values)))(self.builder, values)

    def _on_words(self, operation: Any, left: Any, right: Any = None) -> Any:
        builder = self.builder
        if operation in _OVERFLOWING:
            return self._overflowing(operation, left, right)
        if operation in (operator.neg, abs):
            negated = self._overflowing(operator.sub, _WORD(0), left)
            return (
                builder.select(cgutils.is_neg_int(builder, left), negated, left)
                if operation is abs
                else negated
            )
        if operation in (operator.lshift, operator.rshift):
            return self._shift(operation, left, right)
        if operation is operator.pow:
            return self._whole_power(left, right)
        if operation in _DIVIDING:
            self.require(cgutils.is_true(builder, right), "a number is divided by 0")
        if operation in (operator.floordiv, divmod):
            is_lowest = builder.icmp_signed("==", left, _WORD(-(2**63)))
            self.require(
                builder.not_(builder.and_(is_lowest, builder.icmp_signed("==", right, _WORD(-1)))), _OVERFLOW
            )
        return self._numbas(operation, types.int64, *(one for one in (left, right) if one is not None))

    def _float_power(self, base: Any, exponent: Any) -> Any:
        """By the C library, as Python's is. LLVM's short cuts round otherwise."""
        builder = self.builder
        power = cgutils.get_or_insert_function(self.module, llvm.FunctionType(_FLOAT, [_FLOAT] * 2), "pow")
        power.attributes.add("nobuiltin")
        result = builder.call(power, [base, exponent])
        are_finite = builder.and_(self._is_under(base, np.inf), self._is_under(exponent, np.inf))
        is_real = builder.or_(self._is_under(result, np.inf), builder.not_(are_finite))
        self.require(is_real, "a power is too large, or is no real number")
        return result

    def _on_floats(self, operation: Any, operands: Sequence[Any], may_be_whole: bool) -> Any:
        builder = self.builder
        for one in operands if may_be_whole else ():
            self.check_cast(self._load(one), self.type_of(one), types.float64)
        values = [self._load(one, types.float64) for one in operands]
        if operation in _DIVIDING:
            self.require(builder.fcmp_unordered("!=", values[1], _FLOAT(0)), "a number is divided by 0")
        is_power = operation is operator.pow
        result = self._float_power(*values) if is_power else self._numbas(operation, types.float64, *values)
        if may_be_whole and len(values) == 2 and operation is not operator.truediv:
            largest = values[0] if operation in _DIVIDING else result
            with cgutils.if_unlikely(builder, builder.not_(self._is_under(largest, _EXACT))):
                # An infinity less its floor is no number, so it passes as a fraction does.
                left, right = (builder.fsub(one, self._intrinsic("floor", one)) for one in values)
                self.require(builder.fcmp_unordered("!=", builder.fadd(left, right), _FLOAT(0)), _INEXACT)
        return result

    def _arithmetic(self, node: Any, operation: Any, operands: Sequence[Any], wanted: Any) -> Any:
        result, checks = bare(self.fndesc.calltypes[node].return_type), self.flow.usual.checks[node]
        if isinstance(getattr(result, "dtype", result), types.Float):
            value, made = self._on_floats(operation, operands, int in checks), types.float64
        else:
            words = [self._load(one, types.int64) for one in operands]
            value, made = self._on_words(operation, *words), types.int64
            for narrow in checks:
                for word in (*words, self.builder.extract_value(value, 0) if operation is divmod else value):
                    self._fit(word, narrow)
        cast = self.plain.cast if result == types.boolean else self.context.cast
        return cast(self.builder, value, types.UniTuple(made, 2) if operation is divmod else made, wanted)

    def _compared(self, left: Any, right: Any) -> None:
        """Python compares a whole number with a float exactly."""
        for one, other in ((left, right), (right, left)):
            if not isinstance(self.typeof(one.name), types.Optional):
                self._exact_beside(self._load(one), self.type_of(one), self.type_of(other))

    def _exact_beside(self, value: Any, own: Any, other: Any) -> None:
        if isinstance(own, types.BaseTuple) and isinstance(other, types.BaseTuple):
            for place, (one, beside) in enumerate(zip(own, other, strict=False)):
                self._exact_beside(self.builder.extract_value(value, place), bare(one), bare(beside))
        elif isinstance(other, types.Float):
            self.check_cast(value, own, other)

    def _best(self, function: Any, given: Sequence[Any], wanted: Any) -> Any:
        """Python keeps the first unless another is better, so a NaN stays where it is."""
        is_float = any(isinstance(self.type_of(one), types.Float) for one in given)
        compiled = types.float64 if is_float else types.int64
        compare = self.builder.fcmp_ordered if is_float else self.builder.icmp_signed
        best, *others = (self._cast_var(one, compiled) for one in given)
        for other in others:
            best = self.builder.select(compare("<" if function is min else ">", other, best), other, best)
        return self.plain.cast(self.builder, best, compiled, wanted)

    def _check_rounding(self, number: Any, digits: Any) -> None:
        """numba rounds a product, which may itself have been rounded to a half."""
        builder, value = self.builder, self._load(number, types.float64)
        scale = _FLOAT(10.0 ** self.typeof(digits.name).literal_value)
        scaled = builder.fmul(value, scale)
        error = self._intrinsic("fma", value, scale, builder.fneg(scaled))
        left = builder.fsub(scaled, self._intrinsic("rint", scaled))
        is_right = builder.or_(
            self._is_under(left, 0.5), builder.fcmp_ordered("<=", builder.fmul(left, error), _FLOAT(0))
        )
        reason = "rounding to some digits would differ in the last. Round a multiple, as in round(100 * x)"
        self.require(builder.and_(is_right, self._is_under(scaled, _EXACT / 2)), reason)

    # Arrays

    def _shape(self, value: Any, compiled: Any) -> list[Any]:
        array = self.plain.make_array(compiled)(self.plain, self.builder, value)
        return list(cgutils.unpack_tuple(self.builder, array.shape))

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
        sizes = iter(self._shape(self._load(owner), compiled))
        values = (
            cgutils.unpack_tuple(builder, self._load(index), len(parts)) if is_tuple else [self._load(index)]
        )
        for value, part in zip(values, parts, strict=True):
            if isinstance(part, types.Array) and part.dtype == types.boolean:
                for length in self._shape(value, part):
                    self.require(builder.icmp_signed("==", length, next(sizes)), "a mask has another length")
                continue
            size = next(sizes)
            if isinstance(part, types.Array):
                self.require(
                    self._internal(_all_within, types.boolean, (value, part), (size, types.int64)), _OUTSIDE
                )
            elif isinstance(part, types.Integer):
                self._within(value, part, size)

    def _update(self, node: Any, wanted: Any) -> Any:
        """For `row += other`. NumPy checks the shapes, and reads all of `other` before it writes."""
        builder, operation = self.builder, node.fn
        target, source = both = [(self._load(one), self.type_of(one)) for one in (node.lhs, node.rhs)]
        self.require(cgutils.true_bit if source[1].ndim <= target[1].ndim else cgutils.false_bit, _OUTSIDE)
        for size, other in zip(self._shape(*target)[::-1], self._shape(*source)[::-1], strict=False):
            fits = builder.or_(
                builder.icmp_signed("==", other, size), builder.icmp_signed("==", other, _WORD(1))
            )
            self.require(fits, "the arrays have different lengths")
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

    # What numba calls

    def lower_inst(self, statement: Any) -> None:
        self._check_set(statement)
        self.instead.clear()
        if isinstance(statement, ir.SetItem | ir.StaticSetItem | ir.SetAttr):
            owner, value = self.type_of(statement.target), statement.value
            if isinstance(owner, types.Array | types.NumpyFlatType):
                self._check_index(statement.target, index_of(statement))
                return self._store(statement, getattr(owner, "array_type", owner).dtype)
            if isinstance(owner, types.Record):
                field = owner.typeof(statement.attr)
                if isinstance(field, types.Array) and field != self.type_of(value):
                    self._stored(value, field.dtype)
                    read = self.plain.get_getattr(owner, statement.attr)
                    cells = read(
                        self.plain, self.builder, owner, self._load(statement.target), statement.attr
                    )
                    self._internal(
                        _fill, types.none, (cells, field), (self._load(value), self.type_of(value))
                    )
                    return None
                return self._store(statement, field)
        return super().lower_inst(statement)  # type: ignore[no-any-return]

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

    def lower_expr(self, wanted: Any, node: Any) -> Any:
        if node.op in ("getitem", "static_getitem"):
            if isinstance(self.type_of(node.value), types.Array | types.NumpyFlatType):
                self._check_index(node.value, index_of(node))
        elif node.op in ("binop", "inplace_binop", "unary"):
            operation = operator_of(node)
            operands = [node.value] if node.op == "unary" else [node.lhs, node.rhs]
            compiled = [self.type_of(one) for one in operands]
            if operation in allowed.COMPARISONS:
                self._compared(*operands)
            elif all(map(is_number, compiled)) and self.fndesc.calltypes[node].return_type != types.boolean:
                return self._arithmetic(node, operation, operands, wanted)
            elif node.op == "inplace_binop" and all(isinstance(one, types.Array) for one in compiled):
                return self._update(node, wanted)
            elif operation is operator.mul and any(isinstance(one, types.List) for one in compiled):
                times = self._load(operands[is_number(compiled[1])], types.int64)
                self.require(self.builder.icmp_signed("<", times, _WORD(2**31)), "a list is too long")
        return super().lower_expr(wanted, node)

    def lower_call(self, wanted: Any, node: Any) -> Any:
        (function, owner), given = self.flow.callee(node), node.args
        compiled = [self.type_of(one) for one in given]
        if function in (meanings.equal, meanings.unequal):
            self._compared(*given)
        elif (function in OPERATIONS or function is divmod) and all(map(is_number, compiled)):
            return self._arithmetic(node, OPERATIONS.get(function, function), given, wanted)
        elif function in (min, max):
            return self._best(function, given, wanted)
        elif function is round and len(given) == 2:
            self._check_rounding(*given)
        elif function in allowed.TO_WHOLE and compiled and isinstance(compiled[0], types.Float):
            self.require(self._is_under(self._load(given[0], types.float64), 2.0**63), _OVERFLOW)
        elif function is range and len(given) > 1:  # numba takes their difference
            for one in given:
                self.require(
                    self._is_between(self._cast_var(one, types.int64), 1 - 2**62, 2**62 - 1), _OVERFLOW
                )
        elif function is meanings.contains and compiled[0] in (types.int64, types.float64):
            cells = (
                compiled[1]
                if isinstance(compiled[1], types.BaseTuple)
                else [getattr(compiled[1], "dtype", compiled[0])]
            )
            if any(
                bare(cell) != compiled[0] and types.float64 in (bare(cell), compiled[0]) for cell in cells
            ):
                value = self._load(given[0], types.float64)
                self.require(
                    self.builder.or_(
                        self._is_under(value, _EXACT), self.builder.not_(self._is_under(value, 2.0**64))
                    ),
                    _INEXACT,
                )
        elif isinstance(function, types.NumberClass):
            self._stored(given[0], function.dtype)
        elif function in (np.full, np.full_like) or (
            function == "fill" and isinstance(self.type_of(owner), types.Array)
        ):
            cells = self.type_of(owner) if owner is not None else bare(wanted)
            for value in [*given[owner is None :], *(one for _, one in node.kws)][:1]:
                self._stored(value, cells.dtype)
        elif (
            function == "sort"
            and isinstance(held := self.type_of(owner), types.List)
            and "float" in str(held)
        ):
            items = self.loadvar(node.func.name)  # a method's value is its owner's
            self.require(self._internal(_are_numbers, types.boolean, (items, held)), "NaN has no order")
        return super().lower_call(wanted, node)
