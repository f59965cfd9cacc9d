"""Writes a user's arithmetic, which stops wherever 64 bits would give another result than Python."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir as llvm
from numba.core import cgutils, types
from numba.core.lowering import Lower

from ..declining import STOP, WRITTEN, stop_text
from ..lowering import are_whole, bare
from . import allowed
from .flow import Flow
from .kinds import is_number, numpy_class

WORD, _FLOAT = llvm.IntType(64), llvm.DoubleType()
_OF_TWO_FLOATS = llvm.FunctionType(_FLOAT, [_FLOAT] * 2)
_OVERFLOWING = {operator.add: "sadd", operator.sub: "ssub", operator.mul: "smul"}
_DIVIDING = (operator.truediv, operator.floordiv, operator.mod, divmod)
_EXACT = 2.0**53  # a float holds every whole number up to this
OVERFLOW = "a whole number outgrows 64 bits. Use floats, or keep it small with %"
_INEXACT = "a whole number is too large to be mixed with floats. Put float() round it"
_NO_ROOM = "a number does not fit its NumPy type"
_NEGATIVE_POWER = "a whole number has a negative power. Make it a float, as in 2.0 ** n"


class _Casting:
    """numba's context, but that a cast which would change a value stops the code."""

    def __init__(self, lower: "CheckedNumbers") -> None:
        self._lower = lower

    def cast(self, builder: Any, value: Any, source: Any, target: Any) -> Any:
        self._lower.check_cast(value, source, target)
        return self._lower.plain.cast(builder, value, source, target)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._lower.plain, name)


class CheckedNumbers(Lower):  # type: ignore[misc]
    context: Any

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.plain, self.context = self.context, _Casting(self)
        self.flow = Flow(self.func_ir, self.fndesc.typemap, self.fndesc.calltypes, self.fndesc.argtypes)
        if self.flow.usual.fault:
            raise self.flow.usual.fault
        self.metadata[Flow], self.type_of = self.flow, self.flow.type_of

    def require(self, condition: Any, reason: str) -> None:
        builder, function = self.builder, self.func_ir.func_id.func
        text = stop_text(function.__globals__.get(WRITTEN, function), self.loc.line, reason)
        with cgutils.if_unlikely(builder, builder.not_(condition)):
            signature = llvm.FunctionType(llvm.VoidType(), [cgutils.voidptr_t])
            stop = cgutils.get_or_insert_function(builder.module, signature, STOP)
            stop.attributes.add("cold")
            builder.call(stop, [self.plain.insert_const_string(builder.module, text)])
            self.return_exception(ArithmeticError)

    def _load(self, variable: Any, wanted: Any = None) -> Any:
        value, compiled = self.loadvar(variable.name), self.typeof(variable.name)
        return self.plain.cast(self.builder, value, compiled, wanted or bare(compiled))

    def _intrinsic(self, name: str, *values: Any) -> Any:
        signature = llvm.FunctionType(_FLOAT, [_FLOAT] * len(values))
        return self.builder.call(self.module.declare_intrinsic(f"llvm.{name}", [_FLOAT], signature), values)

    def _is_under(self, value: Any, limit: float) -> Any:
        return self.builder.fcmp_ordered("<", self._intrinsic("fabs", value), _FLOAT(limit))

    def _is_between(self, word: Any, low: int, high: int) -> Any:
        return self.builder.icmp_unsigned("<=", self.builder.sub(word, WORD(low)), WORD(high - low))

    def _fit(self, word: Any, narrow: Any) -> None:
        self.require(self._is_between(word, np.iinfo(narrow).min, np.iinfo(narrow).max), _NO_ROOM)

    def check_cast(self, value: Any, source: Any, target: Any, only_floats: bool = False) -> None:
        builder, source, target = self.builder, types.unliteral(source), bare(target)
        if isinstance(source, types.BaseTuple) and isinstance(target, types.BaseTuple):
            for place, (one, other) in enumerate(zip(source, target, strict=False)):
                if one != other:
                    self.check_cast(builder.extract_value(value, place), one, other, only_floats)
        elif source == types.int64 and isinstance(target, types.Float):
            with cgutils.if_unlikely(builder, builder.not_(self._is_between(value, -(2**53), 2**53))):
                rounded = builder.sitofp(value, _FLOAT)
                self.require(self._is_under(rounded, 2.0**63), _INEXACT)
                self.require(builder.icmp_signed("==", builder.fptosi(rounded, WORD), value), _INEXACT)
        elif isinstance(source, types.Number) and are_whole(target) and source != target and not only_floats:
            if isinstance(source, types.Float) or target == types.boolean:
                raise allowed.declined_at(self.loc, allowed.NOT_WHOLE)
            if target != types.int64:
                self._fit(self.plain.cast(builder, value, source, types.int64), numpy_class(target))

    def _stored(self, variable: Any, cell: Any) -> None:
        """NumPy cuts a float to a whole number, and refuses what does not fit."""
        given = self.type_of(variable)
        if not is_number(given) or given == cell or not isinstance(cell, types.Integer):
            return
        if isinstance(given, types.Float):
            self.require(self._is_under(self._load(variable, types.float64), 2.0**63), _NO_ROOM)
        self.check_cast(self._load(variable, types.int64), types.int64, cell)

    def _overflowing(self, operation: Any, left: Any, right: Any) -> Any:
        pair = getattr(self.builder, f"{_OVERFLOWING[operation]}_with_overflow")(left, right)
        self.require(self.builder.not_(self.builder.extract_value(pair, 1)), OVERFLOW)
        return self.builder.extract_value(pair, 0)

    def _whole_power(self, base: Any, exponent: Any) -> Any:
        builder = self.builder
        self.require(builder.icmp_signed(">=", exponent, WORD(0)), _NEGATIVE_POWER)
        # Beyond 64, only 0, 1 and -1 do not overflow.
        is_large = builder.icmp_signed(">", exponent, WORD(64))
        steps = builder.select(is_large, builder.add(WORD(64), builder.and_(exponent, WORD(1))), exponent)
        result = cgutils.alloca_once_value(builder, WORD(1))
        with cgutils.for_range(builder, steps):
            builder.store(self._overflowing(operator.mul, builder.load(result), base), result)
        return builder.load(result)

    def _shift(self, operation: Any, number: Any, places: Any) -> Any:
        builder = self.builder
        self.require(builder.icmp_signed(">=", places, WORD(0)), "a shift is negative")
        if operation is operator.rshift:
            is_small = builder.icmp_signed("<", places, WORD(64))
            return builder.ashr(number, builder.select(is_small, places, WORD(63)))
        # For a constant, such as the 1 of a set of cards, this is one comparison.
        sign_bits = builder.ctlz(builder.xor(number, builder.ashr(number, WORD(63))), cgutils.false_bit)
        self.require(builder.icmp_signed("<", places, sign_bits), OVERFLOW)
        return builder.shl(number, places)

    def _numbas(self, operation: Any, compiled: Any, *values: Any) -> Any:
        result = types.UniTuple(compiled, 2) if operation is divmod else compiled
        return self.plain.get_function(operation, result(*[compiled] * len(values)))(self.builder, values)

    def _on_words(self, operation: Any, left: Any, right: Any = None) -> Any:
        builder = self.builder
        if operation in _OVERFLOWING:
            return self._overflowing(operation, left, right)
        if operation is operator.neg:
            return self._overflowing(operator.sub, WORD(0), left)
        if operation is abs:
            return builder.select(cgutils.is_neg_int(builder, left), self._on_words(operator.neg, left), left)
        if operation in (operator.lshift, operator.rshift):
            return self._shift(operation, left, right)
        if operation is operator.pow:
            return self._whole_power(left, right)
        if operation in _DIVIDING:
            self.require(cgutils.is_true(builder, right), "a number is divided by 0")
        if operation in (operator.floordiv, divmod):
            is_lowest = builder.icmp_signed("==", left, WORD(-(2**63)))
            overflows = builder.and_(is_lowest, builder.icmp_signed("==", right, WORD(-1)))
            self.require(builder.not_(overflows), OVERFLOW)
        return self._numbas(operation, types.int64, *(one for one in (left, right) if one is not None))

    def _of_floats(self, function: Any, *values: Any) -> Any:
        """A power or a function of `math`. Python's raise where numbers give NaN, or finite ones infinity."""
        builder, first, last = self.builder, values[0], values[-1]
        if function in (operator.pow, math.pow):  # by the C library, since LLVM's short cuts round otherwise
            power = cgutils.get_or_insert_function(self.module, _OF_TWO_FLOATS, "pow")
            power.attributes.add("nobuiltin")
            result, name = builder.call(power, values), "a power"
        else:
            result, name = self._numbas(function, types.float64, *values), f"{function.__name__}()"
        with cgutils.if_unlikely(builder, builder.not_(self._is_under(result, np.inf))):
            are_finite = builder.and_(self._is_under(first, np.inf), self._is_under(last, np.inf))
            is_nan, was_nan = (builder.fcmp_unordered("uno", *two) for two in ([result] * 2, (first, last)))
            is_real = builder.select(is_nan, was_nan, builder.not_(are_finite))
            self.require(is_real, f"{name} is too large, or is no real number")
        return result

    def _on_floats(self, operation: Any, operands: Sequence[Any], may_be_whole: bool) -> Any:
        builder = self.builder
        for one in operands if may_be_whole else ():
            self.check_cast(self._load(one), self.type_of(one), types.float64)
        values = [self._load(one, types.float64) for one in operands]
        if operation in _DIVIDING:
            self.require(builder.fcmp_unordered("!=", values[1], _FLOAT(0)), "a number is divided by 0")
        if operation in (operator.pow, *allowed.RAISING):
            result = self._of_floats(operation, *values)
        else:
            result = self._numbas(operation, types.float64, *values)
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
            self.check_cast(self._load(one), self.type_of(one), self.type_of(other), only_floats=True)

    def _check_search(self, item: Any, items: Any) -> None:
        """`in` compares as `==` does."""
        own, held = self.type_of(item), self.type_of(items)
        cells = held if isinstance(held, types.BaseTuple) else [getattr(held, "dtype", own)]
        if any({bare(cell), own} > {types.float64} for cell in cells):
            value = self._load(item, types.float64)
            is_beyond = self.builder.not_(self._is_under(value, 2.0**64))
            self.require(self.builder.or_(self._is_under(value, _EXACT), is_beyond), _INEXACT)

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
