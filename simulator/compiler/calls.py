"""Writes the calls between compiled functions, and those of hooks, which are linked in later."""

from typing import Any

from numba.core import cgutils, types

from ..core.primitives.hints import Apart
from ..core.state import Move
from .lowering import MOVE, pointer_type, primitive

_DECLARED: dict[Any, Any] = {
    None: types.none,
    bool: types.boolean,
    int: types.int64,
    float: types.float64,
    Move: MOVE,
}
APART: dict[str, Any] = {}  # the functions that are compiled apart, by their symbols


def write_call(
    context: Any, builder: Any, callee: Any, signature: Any, arguments: Any, may_raise: bool = True
) -> Any:
    """numba's own takes 25 instructions to pass on what was raised, which nobody reads."""
    result = cgutils.alloca_once(builder, callee.args[0].type.pointee)
    given = context.get_arg_packer(signature.args).as_arguments(builder, arguments)
    status = builder.call(callee, [result, builder.function.args[1], *given])
    if may_raise:
        with cgutils.if_unlikely(builder, cgutils.is_true(builder, status)):
            builder.ret(status)
    return context.get_returned_value(builder, signature.return_type, builder.load(result))


def signature_of(apart: Apart) -> Any:
    return _DECLARED[apart.result](*(_DECLARED.get(one) or pointer_type(one) for one in apart.arguments))


def register_apart(function: Any) -> None:
    """It may be given any state, and reads it as the kind that it declares."""
    declared = signature_of(function.apart)
    result, (_, *others) = declared.return_type, declared.args
    APART[symbol := f"cardsim.{id(function)}"] = function

    @primitive(function, lambda state, *_: result(state, *others))
    def call(builder: Any, *given: Any, context: Any, **_: Any) -> Any:
        kind = context.call_conv.get_function_type(result, declared.args)
        callee = cgutils.get_or_insert_function(builder.module, kind, symbol)
        return write_call(context, builder, callee, declared, given)
