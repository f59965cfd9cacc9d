"""Game state as C structs, declared as annotated classes.

Plain Python reads them through ctypes, and compiled code through a bare pointer (see `lowering`).
Either way every number comes out as a signed 64-bit integer or a float, so both play alike.
Indices are not checked in compiled code: whatever comes from a strategy must be checked first.
"""

import ctypes
import inspect
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, TypeVar, get_args, get_origin

from .generating import generated
from .loans import lent
from .plain import given_plain_numbers

Byte = Annotated[int, ctypes.c_uint8]
Short = Annotated[int, ctypes.c_uint16]
Int32 = Annotated[int, ctypes.c_int32]
Address = int

if TYPE_CHECKING:

    class Struct:
        """Hides ctypes' catch-all attributes, so that a misspelt field is a type error."""

        fields: ClassVar[dict[str, Any]]
        fixed_fields: ClassVar[tuple[str, ...]]
        usual_values: ClassVar[dict[str, int]]

        def __bytes__(self) -> bytes: ...
else:

    class Struct(ctypes.Structure):
        fields = {}  # noqa: RUF012
        fixed_fields = ()
        usual_values = {}  # noqa: RUF012


S = TypeVar("S", bound=Struct)
T = TypeVar("T")
_SCALARS = {int: ctypes.c_int64, float: ctypes.c_double, bool: ctypes.c_bool}


def _ctype(annotation: Any) -> Any:
    if get_origin(annotation) is not Annotated:
        return _SCALARS.get(annotation, annotation)
    base, detail = get_args(annotation)
    return _ctype(get_args(base)[0]) * detail if get_origin(base) is list else detail


def struct(cls: type[S]) -> type[S]:
    """Lays out the annotated fields. `Annotated[list[Byte], 8]` is an array of 8 bytes."""
    own = {name: _ctype(annotation) for name, annotation in inspect.get_annotations(cls).items()}
    cls._fields_ = list(own.items())  # type: ignore[attr-defined]
    cls.fields = cls.fields | own
    return cls


def fixed(*names: str) -> Callable[[type[S]], type[S]]:
    """These fields, or else all, never change in play. So a tailored kernel may have them as constants."""

    def mark(cls: type[S]) -> type[S]:
        cls.fixed_fields += names or (*cls.fields,)
        return cls

    return mark


def usually(**values: int) -> Callable[[type[S]], type[S]]:
    """Fields that are constants in the code that is compiled for a game's usual rules.

    Those of the rules say which tables are usual. Any others must follow from them, in every position.
    """

    def mark(cls: type[S]) -> type[S]:
        cls.usual_values = values
        return cls

    return mark


@struct
class Nothing(Struct):
    pass


def struct_of(name: str, fields: dict[str, Any], base: type[Any] = Struct) -> Any:
    return struct(type(name, (base,), {"__annotations__": fields}))


class Facade(Generic[S]):
    """Shows a struct to strategies through its properties and methods alone, so nothing can be written."""

    __slots__ = ("_state",)
    STATE: ClassVar[type[Struct]]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for name, member in list(vars(cls).items()):
            if inspect.isfunction(member) and not name.startswith("_"):
                setattr(cls, name, given_plain_numbers(member))

    def __init__(self, state: S) -> None:
        self._state = state


class Series(Facade[S]):
    """A facade that can be looped over. Compiled code also has its `len`, `in` and items."""

    __slots__ = ()
    ITEM: ClassVar[Any] = None  # the facade of its items, unless they are whole numbers

    def _advance(self, place: int) -> int:
        """From one place of a loop, or 0, to the next, or 0."""
        raise NotImplementedError

    def _item(self, place: int) -> Any:
        raise NotImplementedError

    def __iter__(self) -> Iterator[Any]:
        place = 0
        while place := self._advance(place):
            yield self._item(place)

    def __repr__(self) -> str:
        return repr([*self])


def caster(target: type[T], cast: Callable[[Address], T]) -> Callable[[Address], T]:
    """Marks `cast` so that compiled code just takes the address to hold a `target`."""
    cast.casts_to = target  # type: ignore[attr-defined]
    return cast


def struct_at(cls: type[S]) -> Callable[[Address], S]:
    return caster(cls, lambda address: cls.from_address(address))  # type: ignore[attr-defined]


def struct_before(cls: type[S]) -> Callable[[Any], S]:
    """Finds the struct that ends where another begins."""
    size = size_of(cls)
    cast: Any = caster(cls, lambda after: cls.from_address(address_of(after) - size))  # type: ignore[attr-defined]
    cast.lies_before = size
    return cast  # type: ignore[no-any-return]


def facade_at(cls: type[T]) -> Callable[[Address], T]:
    facade: Any = cls

    def make(address: Address) -> Any:
        return facade(facade.STATE.from_address(address))

    return caster(cls, lambda address: lent(make, address))


def read_only_at(cls: type[S]) -> Callable[[Address], S]:
    """Shows all the fields of a flat struct, and lets none be written."""
    getters = {name: generated(name, ["self"], f"self._state.{name}", {}) for name in cls.fields}
    members = {name: property(getter) for name, getter in getters.items()}
    return facade_at(type(cls.__name__, (Facade,), {"__slots__": (), "STATE": cls, **members}))


def address_of(value: Any) -> Address:
    return ctypes.addressof(value)


def size_of(value: Any) -> int:
    return ctypes.sizeof(value)


def copy_bytes(target: Address, source: Address, count: int) -> None:
    ctypes.memmove(target, source, count)


def fill_bytes(target: Address, value: int, count: int) -> None:
    ctypes.memset(target, value, count)


def word_at(address: Address) -> int:
    """Eight bytes at any address, the first lowest."""
    return ctypes.c_int64.from_address(address).value


def clear(value: Any) -> None:
    ctypes.memset(address_of(value), 0, size_of(value))


# The one signature of all native code here: kernels, strategies and observers.
NativeFunction = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)

_native = lru_cache(1024)(NativeFunction)


def call(function: Address, argument: int) -> int:
    return _native(function)(argument)  # type: ignore[no-any-return]
