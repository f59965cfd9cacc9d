"""The cache's key for a function: a digest of all that is compiled into it, and of nothing else."""

import ctypes
import hashlib
import pkgutil
import re
import sys
import zlib
from collections.abc import Iterable
from enum import Enum
from functools import cache, partial
from pathlib import Path
from types import BuiltinFunctionType, FunctionType
from typing import Any

import numpy as np

from ..core.primitives.generating import TEXT
from ..core.primitives.hints import Role, role_of
from ..core.primitives.structs import Struct
from ..players.declarations import Memory, Params, blank_memory, params_struct, parts_of
from ..players.dependencies import has_role, is_library
from ..players.fingerprint import Contents
from .declining import label_of

_PACKAGE = Path(__file__).parents[1]


@cache
def _digest(folder: Path, pattern: str) -> str:
    sources = sorted(folder.glob(pattern))
    return hashlib.sha256(b"\0".join(source.read_bytes() for source in sources)).hexdigest()


def folders_digest(*folders: str) -> str:
    return hashlib.sha256("".join(_digest(_PACKAGE / one, "**/*.py") for one in folders).encode()).hexdigest()


@cache
def sources_digest(module: str) -> str:
    """Covers the folders that all compiled code uses, and the package or else the file of a module."""
    home = sys.modules[module]
    own = Path(home.__file__ or "")
    ours = folders_digest("core", "user_rules", "players", "compiler")
    return _digest(own.parent, "*.py" if home.__package__ else own.name) + ours


def _is_generated(function: FunctionType) -> bool:
    return function.__globals__ is not vars(sys.modules[function.__module__])


def _is_in_source(value: Any) -> bool:
    """Of one of the engine's classes or functions: whether its module's source says all about it."""
    if isinstance(value, FunctionType):
        return not (value.__closure__ or "<" in value.__code__.co_qualname or _is_generated(value))
    return getattr(sys.modules[value.__module__], value.__qualname__, None) is value


def _declared_in(cls: Any) -> object:
    """Of a user's class. Any other attribute counts only if some code names it."""
    if issubclass(cls, Params):
        return params_struct(cls)
    if issubclass(cls, Memory):
        return blank_memory(cls).dtype.descr, parts_of(cls)
    return (cls._fields, cls._field_defaults) if hasattr(cls, "_field_defaults") else None


def _members(cls: Any) -> dict[str, Any]:
    """Of one of the engine's classes: those that are its own, as the compiler sees them."""
    members = {name: getattr(one, "fget", getattr(one, "__func__", one)) for name, one in vars(cls).items()}
    functions = {name: _compiled(one) for name, one in members.items() if isinstance(one, FunctionType)}
    if _is_in_source(cls):  # a game adds its moves to its view
        return {name: one for name, one in functions.items() if one.__closure__}
    if issubclass(cls, Struct):  # a field that no code can name has an address in its name
        fields = [(name * name.isidentifier(), kind) for name, kind in cls.fields.items()]
        return functions | {"fields": (fields, cls.fixed_fields, cls.usual_values)}
    return {name: one for name, one in members.items() if not name.startswith("__")} | functions


def _compiled(function: FunctionType) -> Any:
    return getattr(function, "when_compiled", function)


def _held_in(cell: Any) -> Any:
    """The engine's messages name the lines of hooks, but only plain Python ever gives them."""
    value = cell.cell_contents
    return re.sub(r".*, line \d+", "", value) if isinstance(value, str) else value


class Key(Contents):
    """A fingerprint goes by whole files. This goes by each function's code, wherever in its file it lies.

    It also follows what the engine has built for a game: its closures, structs and facades. Without
    `into_hooks`, a function that is compiled apart counts by its signature alone.
    """

    def __init__(self, roots: Iterable[Any], into_hooks: bool) -> None:
        self._into_hooks, self._sources = into_hooks, {__name__}
        super().__init__(roots)
        self._parts += sorted({*map(sources_digest, self._sources)})

    def name_of(self, value: Any) -> str:
        """For a function or a class. It means the same to any key with this digest, in any process."""
        met = self._met.get(id(value))
        return str(met[0]) if met else f"{value.__module__}:{value.__qualname__}"

    def named(self, name: str) -> Any:
        return [*self._met.values()][int(name)][1] if name.isdigit() else pkgutil.resolve_name(name)

    def _form(self, value: Any) -> Any:
        """With the types that a fingerprint leaves to the bytes of the files."""
        if value is None or type(value) is int:  # most are, and this is quicker
            return value
        if isinstance(value, (FunctionType, type)):
            return self._meet_code(value)
        if isinstance(value, Enum):
            return self._form((type(value), value.name, value.value))
        if isinstance(value, (BuiltinFunctionType, np.ufunc)):
            return getattr(value, "__module__", None), value.__name__
        if isinstance(value, tuple):
            return self._items(value)
        if isinstance(value, (list, dict)):  # in its turn, since it may hold itself or a long chain of others
            if id(value) not in self._met:
                self._met[id(value)] = len(self._met), value
                self._waiting.append(lambda: self._parts.append(self._items(value)))
            return self._meet(value)
        return super()._form(value)

    def _items(self, value: Any) -> Any:
        items = value.items() if isinstance(value, dict) else value
        return self._form(type(value)), [*map(self._form, items)]

    def _meet_code(self, value: Any) -> Any:
        """Of a function or a class."""
        if id(value) in self._met:
            return self._meet(value)
        if isinstance(value, type) and issubclass(value, ctypes.Array):  # whose module is anyone's
            return self._form(value._type_), value._length_
        form, home = self._meet(value), value.__module__
        if is_library(home):
            return form, home
        if is_ours := role_of(home) is Role.KERNEL:
            self._sources.add(home)
        if isinstance(value, type):
            inside = _members(value) if is_ours else _declared_in(value)
            return form, is_ours and home, self._form((value.__bases__, inside))
        # `_meet` has seen to a user's, unless it belongs to no module.
        if home is None or (is_ours and not _is_in_source(value)):
            self._waiting.append(partial(self._take_function, _compiled(value)))
        return form, is_ours and home

    def _take(self, name: str, value: Any) -> None:
        self._parts.append(name)
        super()._take(name, value)

    def _code_of(self, function: FunctionType) -> object:
        """One that was imported as usual is compiled from its file, which may have changed since."""
        file = "" if "__source__" in function.__globals__ else super()._code_of(function)
        return label_of(function), file, role_of(function.__module__).value, self._form(vars(function))

    def _take_function(self, function: FunctionType) -> None:
        if not has_role(function, Role.KERNEL):
            super()._take_function(function)
        elif apart := getattr(function, "apart", None):
            self._parts.append(self._form(apart if self._into_hooks else apart._replace(body=None)))
        else:  # its module's source stands for its globals, unless it was generated
            code, names = function.__code__, function.__globals__
            cells = () if hasattr(function, "casts_to") else function.__closure__ or ()
            given = (names.get(name) for name in ((TEXT, *code.co_names) if _is_generated(function) else ()))
            which = function.__module__, code.co_firstlineno, zlib.crc32(code.co_linetable)
            used = *map(_held_in, cells), *given, function.__defaults__, *vars(function).items()
            self._parts.append((which, [*map(self._form, used)]))
