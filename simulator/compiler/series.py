"""Teaches numba to loop over a `Series`, and its `len`, truth, `in` and items."""

import operator
from collections.abc import Callable
from typing import Any

from numba.core import cgutils, types
from numba.core.imputils import RefType, iternext_impl, lower_builtin
from numba.extending import models, overload, register_model

from .linking import JIT_OPTIONS
from .lowering import SeriesIterator, SeriesPointer, are_whole


def _advance(series: Any, place: int) -> Any: ...
def _item(series: Any, place: int) -> Any: ...


OPERATIONS: dict[str, Any] = {
    "__len__": len,
    "__getitem__": operator.getitem,
    "__setitem__": operator.setitem,
    "__contains__": operator.contains,
    "_advance": _advance,
    "_item": _item,
}
# By class of pointer and operation. Each gives the function to compile for its arguments' types.
typed: dict[tuple[type, Any], Callable[..., Any]] = {}


def _by_class(operation: Any) -> Callable[..., Any]:
    def choose(series: Any, *arguments: Any) -> Any:
        if not isinstance(series, SeriesPointer):
            return None
        if operation is bool:
            return lambda series: len(series) > 0
        if operation is operator.getitem and isinstance(arguments[0], types.BaseTuple):
            return (lambda series, pair: series[pair[0]][pair[1]]) if len(arguments[0]) == 2 else None
        method = typed.get((type(series), operation))
        return method(series, *arguments) if method and are_whole(*arguments) else None

    return choose


for _operation in (*OPERATIONS.values(), bool):
    overload(_operation, jit_options=JIT_OPTIONS | {"forceinline": True}, strict=False)(_by_class(_operation))


@register_model(SeriesIterator)
class _LoopModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, loop: SeriesIterator) -> None:
        super().__init__(
            manager, loop, [("series", loop.series), ("place", types.EphemeralPointer(types.int64))]
        )


@lower_builtin("getiter", SeriesPointer)  # type: ignore[untyped-decorator]
def _begin(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    loop = context.make_helper(builder, signature.return_type)
    loop.series, loop.place = arguments[0], cgutils.alloca_once_value(builder, cgutils.intp_t(0))
    return loop._getvalue()


@lower_builtin("iternext", SeriesIterator)  # type: ignore[untyped-decorator]
@iternext_impl(RefType.UNTRACKED)  # type: ignore[untyped-decorator]
def _step(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    loop, typing = context.make_helper(builder, signature.args[0], arguments[0]), context.typing_context

    def call(function: Any) -> Any:
        kind = typing.resolve_value_type(function)
        called = typing.resolve_function_type(kind, (signature.args[0].series, types.int64), {})
        return context.get_function(kind, called)(builder, [loop.series, builder.load(loop.place)])

    builder.store(call(_advance), loop.place)
    result.set_valid(goes_on := cgutils.is_true(builder, builder.load(loop.place)))
    with builder.if_then(goes_on):
        result.yield_(call(_item))
