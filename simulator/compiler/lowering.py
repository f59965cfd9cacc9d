"""Teaches numba the engine's structs, facades and primitives."""

import ctypes
import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, errors, types
from numba.core.imputils import lower_builtin, lower_getattr_generic, lower_setattr_generic
from numba.core.typing import templates
from numba.extending import models, register_model

from ..core.primitives import atomic, bits, hints, plain, sets, structs
from ..core.state import Move, make_move
from ..players.declarations import Memory, Params, blank_memory, params_struct, parts_of
from ..players.strategy import require_move
from ..players.worlds import key_of

_WORD, _BYTE, _BIT = ir.IntType(64), ir.IntType(8), ir.IntType(1)
_POINTER = _BYTE.as_pointer()
MOVE = types.NamedUniTuple(types.int64, len(Move._fields), Move)
_WHOLE = types.Integer | types.Boolean
_STORED_AS = {
    ctypes.c_uint8: types.uint8,
    ctypes.c_uint16: types.uint16,
    ctypes.c_int32: types.int32,
    ctypes.c_int64: types.int64,
    ctypes.c_float: types.float32,
    ctypes.c_double: types.float64,
    ctypes.c_bool: types.boolean,
}
# A fixed or usual field is read through a function that `linking` defines, so one translation serves for any
# of its values. These are the functions' symbols, each with its struct and the field's name.
READERS: dict[str, tuple[Any, str]] = {}
PRIMITIVES: set[Callable[..., Any]] = set()


class Pointer(types.Type):  # type: ignore[misc]
    def __init__(self, target: Any, writable: bool = True) -> None:
        self.target, self.writable = target, writable
        super().__init__(target.__name__)

    @property
    def key(self) -> Any:
        return self.target, self.writable


class StructPointer(Pointer):
    pass


class ArrayPointer(Pointer):
    pass


class FacadePointer(Pointer):
    pass


class SeriesPointer(FacadePointer, types.IterableType):  # type: ignore[misc]
    @property
    def iterator_type(self) -> "SeriesIterator":
        return SeriesIterator(self)


class SeriesIterator(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, series: SeriesPointer) -> None:
        self.series, item = series, series.target.ITEM
        super().__init__(f"loop over {id(series.target)}", pointer_type(item) if item else types.int64)


for _pointer in (StructPointer, ArrayPointer):
    register_model(_pointer)(models.OpaqueModel)


@cache
def facade_class(facade: type) -> type:
    """numba attaches methods to a class of types, so each facade needs its own."""
    base = SeriesPointer if issubclass(facade, structs.Series) else FacadePointer
    pointer = type(f"{facade.__name__}Pointer", (base,), {})
    register_model(pointer)(models.OpaqueModel)
    return pointer


def _value_type(ctype: Any) -> Any:
    if ctype not in _STORED_AS:
        return ArrayPointer(ctype) if issubclass(ctype, ctypes.Array) else StructPointer(ctype)
    return widened(_STORED_AS[ctype])


def _slot(context: Any, builder: Any, pointer: Any, ctype: Any) -> Any:
    return builder.bitcast(pointer, context.get_data_type(_STORED_AS[ctype]).as_pointer())


def _load(context: Any, builder: Any, pointer: Any, ctype: Any) -> Any:
    if ctype not in _STORED_AS:
        return pointer
    value = builder.load(_slot(context, builder, pointer, ctype))
    if ctype is ctypes.c_bool:
        return cgutils.is_true(builder, value)
    return context.cast(builder, value, _STORED_AS[ctype], _value_type(ctype))


def _store(context: Any, builder: Any, pointer: Any, ctype: Any, value: Any, value_type: Any) -> None:
    value = context.cast(builder, value, value_type, _STORED_AS[ctype])
    context.pack_value(builder, _STORED_AS[ctype], value, _slot(context, builder, pointer, ctype))


def _field(builder: Any, pointer: Any, struct: Any, name: str) -> Any:
    return builder.gep(pointer, [_WORD(getattr(struct, name).offset)], inbounds=True)


def _item(builder: Any, pointer: Any, array: Any, index: Any) -> Any:
    offset = builder.mul(index, _WORD(ctypes.sizeof(array._type_)), flags=["nsw"])
    return builder.gep(pointer, [offset], inbounds=True)


@templates.infer_getattr
class _StructFields(templates.AttributeTemplate):  # type: ignore[misc]
    key = StructPointer

    def generic_resolve(self, struct: StructPointer, name: str) -> Any:
        return _value_type(struct.target.fields[name]) if name in struct.target.fields else None


@lower_getattr_generic(StructPointer)  # type: ignore[untyped-decorator]
def _get_field(context: Any, builder: Any, struct: Any, pointer: Any, name: str) -> Any:
    if name not in struct.target.fields:  # a static method
        return context.get_dummy_value()
    value = _load(context, builder, _field(builder, pointer, struct.target, name), struct.target.fields[name])
    if name not in (*struct.target.fixed_fields, *struct.target.usual_values):
        return value
    READERS[symbol := f"cardsim.{id(struct.target)}.{name}"] = struct.target, name
    signature = ir.FunctionType(value.type, [value.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, symbol), [value])


@lower_setattr_generic(StructPointer)  # type: ignore[untyped-decorator]
def _set_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    (struct, value_type), (pointer, value) = signature.args, arguments
    if not struct.writable:
        raise errors.TypingError(f"the parameter {name!r} is read-only")
    place = _field(builder, pointer, struct.target, name)
    _store(context, builder, place, struct.target.fields[name], value, value_type)


def primitive(function: Callable[..., Any], typing: Callable[..., Any], *first: Any) -> Callable[[Any], Any]:
    """Compiles calls of `function` in place. `typing` maps argument types to a signature, or to None.

    If numba has its own for other types, `first` are those of the first arguments.
    """

    def register(generate: Any) -> Any:
        def generic(_: Any, arguments: Any, keywords: Any) -> Any:
            return typing(*arguments, **keywords)

        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            value = generate(builder, *arguments, context=context, signature=signature)
            return context.get_dummy_value() if value is None else value

        template = type("Primitive", (templates.AbstractTemplate,), {"key": function, "generic": generic})
        templates.infer_global(function, types.Function(template))
        lower_builtin(function, *first, types.VarArg(types.Any))(lower)
        PRIMITIVES.add(function)
        return generate

    return register


def are_whole(*numbers: Any) -> bool:
    return all(isinstance(number, types.Integer | types.Boolean) for number in numbers)


def bare(compiled: Any) -> Any:
    """A type without its literal value, and without None."""
    if isinstance(compiled, types.Optional):
        compiled = compiled.type
    return compiled.dtype if isinstance(compiled, types.IntEnumMember) else types.unliteral(compiled)


def _on_words(result: Any) -> Callable[..., Any]:
    return lambda *given: result(*[types.int64] * len(given)) if are_whole(*given) else None


def _item_typing(array: Any, index: Any, *written: Any) -> Any:
    if not (isinstance(array, ArrayPointer) and isinstance(index, types.Integer)):
        return None
    item = _value_type(array.target._type_)
    return types.none(array, types.int64, item) if written else item(array, types.int64)


@primitive(operator.getitem, _item_typing, ArrayPointer)
def _get_item(builder: Any, pointer: Any, index: Any, context: Any, signature: Any) -> Any:
    array = signature.args[0].target
    return _load(context, builder, _item(builder, pointer, array, index), array._type_)


@primitive(operator.setitem, _item_typing, ArrayPointer)
def _set_item(builder: Any, pointer: Any, index: Any, value: Any, context: Any, signature: Any) -> None:
    array = signature.args[0].target
    _store(context, builder, _item(builder, pointer, array, index), array._type_, value, signature.args[2])


def _multiply_high(builder: Any, left: Any, right: Any, **_: Any) -> Any:
    wide = ir.IntType(128)
    product = builder.mul(builder.zext(left, wide), builder.zext(right, wide))
    return builder.trunc(builder.lshr(product, wide(64)), _WORD)


def _choose_typing(condition: Any, *values: Any) -> Any:
    result = types.float64 if any(isinstance(value, types.Float) for value in values) else types.int64
    return result(types.int64, result, result)


@primitive(bits.choose, _choose_typing)
def _choose(builder: Any, condition: Any, if_true: Any, if_false: Any, **_: Any) -> Any:
    chosen = builder.select(builder.icmp_signed("!=", condition, _WORD(0)), if_true, if_false)
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
    return chosen


def _pointer_to(builder: Any, address: Any, kind: Any = _POINTER) -> Any:
    """LLVM knows more of one that is a step from another pointer than of one that was a number."""

    def origin(number: Any) -> Any:
        operation = getattr(number, "opname", "")
        if operation == "add" and (start := origin(number.operands[0])):
            return builder.gep(start, [number.operands[1]])
        return builder.bitcast(number.operands[0], _POINTER) if operation == "ptrtoint" else None

    return builder.bitcast(origin(address) or builder.inttoptr(address, _POINTER), kind)


def _call(builder: Any, function: Any, argument: Any, **_: Any) -> Any:
    return builder.call(builder.inttoptr(function, ir.FunctionType(_WORD, [_WORD]).as_pointer()), [argument])


def _exchange(builder: Any, address: Any, value: Any, **_: Any) -> Any:
    return builder.atomic_rmw("xchg", _pointer_to(builder, address, _WORD.as_pointer()), value, "acq_rel")


_WORD_OPERATIONS: dict[Callable[..., Any], Callable[..., Any]] = {
    bits.lowest_bit: lambda builder, word, **_: builder.cttz(word, _BIT(0)),
    bits.highest_bit: lambda builder, word, **_: builder.sub(_WORD(63), builder.ctlz(word, _BIT(0))),
    bits.count_bits: lambda builder, word, **_: builder.ctpop(word),
    bits.shift_left: lambda builder, word, places, **_: builder.shl(word, places),
    bits.shift_right: lambda builder, word, places, **_: builder.lshr(word, places),
    bits.wrapping_add: lambda builder, left, right, **_: builder.add(left, right),
    bits.wrapping_multiply: lambda builder, left, right, **_: builder.mul(left, right),
    bits.multiply_high: _multiply_high,
    sets.SmallSet: lambda builder, word, **_: word,
    structs.call: _call,
    atomic.exchange: _exchange,
}
for _function, _generate in _WORD_OPERATIONS.items():
    primitive(_function, _on_words(types.int64))(_generate)


@primitive(make_move, _on_words(MOVE))
def _make_move(builder: Any, *fields: Any, context: Any, **_: Any) -> Any:
    return context.make_tuple(builder, MOVE, fields)


@primitive(require_move, lambda move: MOVE(move) if move in (MOVE, types.Optional(MOVE)) else None)
def _require_move(builder: Any, move: Any, context: Any, signature: Any) -> Any:
    return context.cast(builder, move, signature.args[0], MOVE)


def _key_typing(function: Any) -> Any:
    is_strategy = isinstance(function, types.Dispatcher) and hasattr(function.dispatcher.py_func, "strategy")
    return types.int64(function) if is_strategy else None


@primitive(key_of, _key_typing)
def _key_of(builder: Any, function: Any, signature: Any, **_: Any) -> Any:
    return _WORD(key_of(signature.args[0].dispatcher.py_func))


@primitive(structs.address_of, lambda value: types.int64(value))
def _address_of(builder: Any, pointer: Any, **_: Any) -> Any:
    return builder.ptrtoint(pointer, _WORD)


def widened(compiled: Any) -> Any:
    if isinstance(compiled, types.Integer | types.Float):
        return types.int64 if isinstance(compiled, types.Integer) else types.float64
    return types.unliteral(compiled)


@primitive(plain.plain, lambda value: widened(value)(widened(value)))
def as_it_is(builder: Any, value: Any, context: Any, signature: Any) -> Any:
    if context.data_model_manager[signature.return_type].contains_nrt_meminfo():
        context.nrt.incref(builder, signature.return_type, value)
    return value


def _is_a(kind: Any, value: Any) -> bool:
    """Unless it is None, at which a cast raises."""
    return isinstance(value.type if isinstance(value, types.Optional) else value, kind)


@primitive(plain.as_number, lambda value: (types.int64 if _is_a(_WHOLE, value) else types.float64)(value))
def _as_number(builder: Any, value: Any, context: Any, signature: Any) -> Any:
    if _is_a(_WHOLE | types.Float, signature.args[0]):
        return context.cast(builder, value, signature.args[0], signature.return_type)
    return context.get_constant(types.float64, float("inf"))


@primitive(hints.assume, lambda fact: types.none(types.boolean))
def _assume(builder: Any, fact: Any, **_: Any) -> None:
    builder.assume(fact)


primitive(hints.in_python, lambda *arguments: types.none(*arguments))(lambda *_, **__: None)


@primitive(structs.clear, lambda value: types.none(value))
def _clear(builder: Any, pointer: Any, signature: Any, **_: Any) -> None:
    cgutils.memset(builder, pointer, _WORD(ctypes.sizeof(signature.args[0].target)), 0)


@primitive(structs.copy_bytes, _on_words(types.none))
def _copy_bytes(builder: Any, target: Any, source: Any, count: Any, **_: Any) -> None:
    cgutils.raw_memmove(builder, _pointer_to(builder, target), _pointer_to(builder, source), count, 1)


@primitive(structs.fill_bytes, _on_words(types.none))
def _fill_bytes(builder: Any, target: Any, value: Any, count: Any, **_: Any) -> None:
    cgutils.memset(builder, _pointer_to(builder, target), count, builder.trunc(value, _BYTE))


@primitive(structs.word_at, _on_words(types.int64))
def _word_at(builder: Any, address: Any, **_: Any) -> Any:
    return builder.load(_pointer_to(builder, address, _WORD.as_pointer()), align=1)


@cache
def record_type(memory: type) -> Any:
    """One with zones has a class of its own, to which they are attached."""
    record = numba.from_dtype(blank_memory(memory).dtype)
    if not parts_of(memory):
        return record
    own = type(f"{memory.__name__}Record", (types.Record,), {})
    register_model(own)(models.RecordModel)
    fields = [(name, {"type": one.type, "offset": one.offset}) for name, one in record.fields.items()]
    return own(fields, record.size, record.aligned)


def pointer_type(target: type) -> Any:
    kinds = target.__mro__
    if Params in kinds:
        return StructPointer(params_struct(target), writable=False)
    if Memory in kinds:
        return record_type(target)
    return facade_class(target)(target) if structs.Facade in kinds else StructPointer(target)


def register_caster(cast: Any) -> None:
    result = pointer_type(cast.casts_to)

    def at(builder: Any, address: Any, context: Any, **_: Any) -> Any:
        return _pointer_to(builder, address, context.get_value_type(result))

    def before(builder: Any, after: Any, **_: Any) -> Any:
        return builder.gep(after, [_WORD(-cast.lies_before)], inbounds=True)

    if hasattr(cast, "lies_before"):
        primitive(cast, lambda after: result(after))(before)
    else:
        primitive(cast, _on_words(result))(at)


@templates.infer_getattr
class _FacadeState(templates.AttributeTemplate):  # type: ignore[misc]
    key = FacadePointer

    def resolve__state(self, facade: FacadePointer) -> Any:
        return StructPointer(facade.target.STATE)


@numba.extending.lower_getattr(FacadePointer, "_state")  # type: ignore[untyped-decorator]
def _get_state(context: Any, builder: Any, facade: Any, pointer: Any) -> Any:
    return pointer


@lower_setattr_generic(FacadePointer)  # type: ignore[untyped-decorator]
def _refuse_write(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    raise errors.TypingError(f"cannot setattr {name} of {signature.args[0]}")
