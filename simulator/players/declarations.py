"""How a strategy declares its parameters and its memory."""

import ctypes
import math
from collections import namedtuple
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, TypeVar, get_type_hints

import numpy as np
from numpy.typing import NDArray

from ..core.cards.zones import Count, ZoneField
from ..core.errors import InputError, StrategyError
from ..core.options import Option
from ..core.primitives.loans import ENDED, loan_at
from ..core.primitives.structs import fixed, struct_of

MAX_MEMORY_BYTES = 16_000_000
_SCALARS = {int: np.int64, float: np.float64, bool: np.bool_}
Number = TypeVar("Number", bool, int, float)


class Params:
    """The base of a strategy's parameters. Each is a line such as `patience: int = param(3, 0, 12)`."""


class Memory:
    """The base of a strategy's memory: `turns: int`, `mood: float = 0.5` or `seen = ints(14)`.

    Every seat has its own, and it is reset for each game; a match is one game.
    """


def param(default: Number, low: float | None = None, high: float | None = None, help: str = "") -> Number:
    """Declares a parameter. A number needs its range; a bool has none."""
    if isinstance(default, bool):
        return Option("", default, help)  # type: ignore[return-value]
    if low is None or high is None or not -1e18 < low <= high < 1e18:
        raise StrategyError("param() needs a range for a number, as in param(3, 0, 12).")
    return Option("", default, help, low, high)  # type: ignore[return-value]


@dataclass(frozen=True)
class _ArrayField:
    dtype: type
    shape: tuple[int, ...]


def ints(*shape: int) -> NDArray[np.int64]:
    """Declares an array of whole numbers in a `Memory`, all 0 when a game starts."""
    return _ArrayField(np.int64, shape)  # type: ignore[return-value]


def floats(*shape: int) -> NDArray[np.float64]:
    """Declares an array of numbers in a `Memory`, all 0 when a game starts."""
    return _ArrayField(np.float64, shape)  # type: ignore[return-value]


def _declared(cls: type) -> dict[str, tuple[Any, Any]]:
    """The annotation and value of each field, inherited ones first. Either may be None."""
    hints = get_type_hints(cls)
    names = [*hints, *(name for base in reversed(cls.__mro__) for name in vars(base))]
    return {name: (hints.get(name), getattr(cls, name, None)) for name in names if not name.startswith("_")}


def _declaration(params: type, name: str, value: object) -> object:
    """A subclass may give an inherited parameter a plain value, as its new default."""
    inherited = [found for base in params.__mro__ if isinstance(found := vars(base).get(name), Option)]
    if inherited and isinstance(value, int | float):
        return replace(inherited[0], default=value)
    return value


@cache
def options_of(params: type) -> tuple[Option, ...]:
    options = []
    for name, (annotation, value) in _declared(params).items():
        declared = _declaration(params, name, value)
        kind: Any = annotation or type(getattr(declared, "default", None))
        if not isinstance(declared, Option) or kind not in _SCALARS:
            raise StrategyError(
                f"{params.__name__}.{name} must be an int, float or bool declared with param(), "
                f"as in `{name}: int = param(3, 0, 12)`."
            )
        option = replace(declared, name=name, default=kind(0))
        try:
            options.append(replace(option, default=option.parse(declared.default)))
        except InputError as error:
            raise StrategyError(f"The default of {params.__name__}.{error}") from None
    return tuple(options)


@cache
def params_struct(params: type) -> Any:
    fields = {option.name: type(option.default) for option in options_of(params)}
    return fixed()(struct_of(params.__name__, fields))


@cache
def _params_tuple(params: type) -> Any:
    return namedtuple(params.__name__, [option.name for option in options_of(params)])


def read_params(params: type, address: int) -> Any:
    """The parameters for plain Python, which cannot be written."""
    stored, values = params_struct(params).from_address(address), _params_tuple(params)
    return values(*(getattr(stored, name) for name in values._fields))


def zones_in(memory: type) -> dict[str, ZoneField | Count]:
    """With its counts."""
    return {name: one for name, (_, one) in _declared(memory).items() if isinstance(one, ZoneField | Count)}


def parts_of(memory: type) -> dict[str, tuple[Callable[[int], Any], int]]:
    """What a game's state keeps outside its record: each one's facade, and its distance from the record."""
    return getattr(memory, "_parts", {})


@cache
def blank_memory(memory: type) -> NDArray[np.void]:
    """One record holding what the memory starts each game with."""
    layout: list[Any] = []
    starts = {}
    for name, (annotation, value) in _declared(memory).items():
        kind = annotation or type(value)
        if isinstance(value, ZoneField | Count):
            layout += [(name, np.int64, ())] if isinstance(value, Count) and not value.per_seat else []
        elif isinstance(value, _ArrayField) and value.shape and min(value.shape) > 0:
            layout.append((name, value.dtype, value.shape))
        elif kind in _SCALARS and (value is None or type(value) in _SCALARS):
            layout.append((name, _SCALARS[kind], ()))
            starts[name] = value or 0
        elif isinstance(annotation, ZoneField | Count):
            raise StrategyError(f"Declare {memory.__name__}.{name} with = and not with a colon.")
        else:
            raise StrategyError(
                f"{memory.__name__}.{name} must be an int, float or bool, or an array such as ints(14)."
            )
    if sum(8 * math.prod(shape) for _, _, shape in layout) > MAX_MEMORY_BYTES:
        raise StrategyError(f"{memory.__name__} is over the limit of {MAX_MEMORY_BYTES // 10**6} MB.")
    blank = np.zeros(1, np.dtype(layout, align=True))
    for name, value in starts.items():
        blank[name] = value
    return blank


class PlainMemory:
    """A memory record for plain Python. Its numbers are Python's own, which add up as compiled ones do."""

    def __init__(self, memory: type, address: int) -> None:
        dtype, loan = blank_memory(memory).dtype, loan_at(address)
        stored: Any = (ctypes.c_char * dtype.itemsize).from_address(address)
        stored.owner = loan and loan.owner()  # an array that is kept keeps its memory
        record = np.ndarray(1, dtype, memoryview(stored))
        vars(self).update(_record=record, _loan=loan, _ended=loan and loan.times_ended)
        vars(self).update(_parts=parts_of(memory), _address=address)

    def _field(self, name: str) -> Any:
        if self._loan and self._loan.times_ended != self._ended:
            raise ReferenceError(ENDED)
        record = vars(self)["_record"]
        if name in self._parts:
            raise AttributeError(f"{name} cannot be replaced. Move cards, or set the count of one seat")
        if name not in record.dtype.names:
            raise AttributeError(f"the memory declares no field {name!r}")
        return record[name]

    def __getattr__(self, name: str) -> Any:
        if part := self._parts.get(name):
            return part[0](self._address + part[1])
        field = self._field(name)
        return field.item() if field.ndim == 1 else field[0]

    def __setattr__(self, name: str, value: Any) -> None:
        self._field(name)[0] = value
