"""A digest of all that decides how a strategy or a rule plays: its files, and the values compiled in."""

import hashlib
from collections.abc import Callable, Iterable
from enum import Enum
from functools import cache, cached_property, partial
from pathlib import Path
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from ..core.primitives.hints import Role, role_of
from .declarations import blank_memory
from .dependencies import codes_in, is_library, uses
from .python import PythonStrategy
from .strategy import Strategy

DEEPEST = 6  # lists within lists; one may hold itself
GLOBAL_NAME = "__data_files__"  # under which each module of a user's holds its `DataFiles`


def frozen_form(value: Any, depth: int = DEEPEST, other: Callable[[Any], Any] = lambda _: None) -> Any:
    """Data as plain values, whose `repr` is the same in every process. `other` serves for the rest."""
    if isinstance(value, list | set | frozenset | dict) and depth:
        items = value.items() if isinstance(value, dict) else value
        forms = [frozen_form(item, depth - 1, other) for item in items]
        return type(value).__name__, sorted(forms, key=repr) if isinstance(value, set | frozenset) else forms
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return value.dtype.descr, value.shape, hashlib.sha256(value.tobytes()).hexdigest()
    if isinstance(value, tuple):
        return getattr(value, "_fields", None), [frozen_form(item, depth, other) for item in value]
    if isinstance(value, Enum):
        return frozen_form(value.value, depth, other)
    if isinstance(value, np.generic):
        return value.dtype.name, value.tobytes()
    if isinstance(value, BuiltinFunctionType | np.ufunc | np.dtype):
        return str(getattr(value, "__name__", value))
    is_plain = isinstance(value, int | float | complex | str | bytes | bytearray | range | slice | None)
    return value if is_plain else other(value)


def source_of(function: FunctionType) -> bytes | None:
    """The file that holds a function. A user's file is taken as it was loaded, whatever it holds now."""
    loaded: bytes | None = function.__globals__.get("__source__")
    path = Path(function.__code__.co_filename)
    return loaded or (path.read_bytes() if path.is_file() else None)


def plain_digest(content: bytes) -> str:
    """The same with either kind of line end."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def _is_theirs(module: object) -> bool:
    return isinstance(module, str) and not is_library(module) and role_of(module) is not Role.KERNEL


class Contents:
    """All that some functions can come to use.

    Nothing tracks what a variable holds. Every module, class and object within reach counts with each
    attribute whose name is anywhere in the code, so an alias, an argument or `getattr` hides nothing.
    With `by_version`, a built-in strategy counts by its version, and not by its code.
    """

    def __init__(self, roots: Iterable[Any], by_version: bool = False) -> None:
        self.values: list[tuple[str, Any]] = []  # under the names that the author knows
        self._by_version, self._name = by_version, ""
        self._met: dict[int, tuple[int, Any]] = {}
        self._holders: list[tuple[str, Any, set[str]]] = []
        self._waiting: list[Callable[[], None]] = []
        self._words: set[str] = set()
        self._parts = [self._form(root) for root in roots]
        while self._waiting or self._take_attributes():
            while self._waiting:
                self._waiting.pop(0)()

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr(self._parts).encode()).hexdigest()

    def _form(self, value: Any) -> Any:
        self._words |= {value} if isinstance(value, str) else set()
        return frozen_form(value, other=self._meet)

    def _take(self, name: str, value: Any) -> None:
        self._name = name
        self._parts.append(self._form(value))
        self.values.append((name, value))

    def _meet(self, value: Any) -> Any:
        """Anything but data goes by the order in which it is met."""
        if id(value) in self._met:
            return "again", self._met[id(value)][0]
        self._met[id(value)] = len(self._met), value
        if isinstance(value, Strategy):
            return self._meet_strategy(value)
        if isinstance(value, FunctionType):
            self._waiting += [partial(self._take_function, value)] if _is_theirs(value.__module__) else []
            handed_to = getattr(value, "strategy", None)
            key = None if self._by_version else getattr(handed_to, "key", None)
            return value.__qualname__, key, self._form(handed_to)
        if isinstance(value, partial):
            return self._form((value.func, value.args, value.keywords))
        if isinstance(value, MethodType):
            return self._form((value.__func__, value.__self__))
        if isinstance(value, property):
            return self._form(value.fget)
        if isinstance(value, ModuleType | type):
            home = value.__name__ if isinstance(value, ModuleType) else value.__module__
            self._holders += [(self._name, value, set())] if _is_theirs(home) else []
            return None if _is_theirs(home) else value.__name__
        if role_of(type(value).__module__) is not Role.KERNEL:
            self._holders.append((self._name, value, set()))
        return self._form((type(value), *map(_own(value).get, ("__name__", "py_func"))))

    def _meet_strategy(self, one: Strategy) -> Any:
        settings = sorted(pair for pair in one.overrides.items() if pair[0] != "base")
        function, common = one.function, (one.name, settings, self._form(one.base))
        if self._by_version and one.is_ours:
            return *common, one.version, self._form(one.possible_bases)
        if one.is_python:  # its files are all that is known of it
            return *common, _code_digest(function)
        options = [(option.name, type(option.default).__name__) for option in one.options]
        declared = self._form((function, one.params, one.memory, blank_memory(one.memory)))
        return *common, options, declared

    def _code_of(self, function: FunctionType) -> object:
        return function.__code__.co_firstlineno, _code_digest(function)

    def _take_function(self, function: FunctionType) -> None:
        own, file = function.__code__, Path(function.__code__.co_filename).name
        for code in codes_in(own):
            self._words |= {*code.co_names, *(one for one in code.co_consts if isinstance(one, str))}
        self._parts.append(self._code_of(function))
        # By name, since the order and number of mentions in bytecode differ between versions of Python.
        used = {use.name: use.value for use in uses(function)} | (function.__kwdefaults__ or {})
        for name in sorted(used):
            is_default = name.startswith("default ")
            told = f"a default argument of {function.__name__}()" if is_default else f"`{name}`"
            self._take(f"{told} in {file}", used[name])

    def _take_attributes(self) -> bool:
        before = len(self._parts)
        for name, holder, taken in [*self._holders]:
            own = _own(holder)
            for word in sorted(word for word in own.keys() & self._words - taken if word[:2] != "__"):
                taken.add(word)
                self._parts.append(word)
                self._take(name.replace("` in ", f".{word}` in "), own[word])
        return len(self._parts) > before


def _own(holder: Any) -> dict[str, Any]:
    if isinstance(holder, type):
        return {name: getattr(holder, name, None) for base in holder.__mro__ for name in vars(base)}
    slots = (name for base in type(holder).__mro__ for name in vars(base).get("__slots__", ()))
    named = getattr(holder, "__dict__", None)  # which a proxy may answer with anything
    return {name: getattr(holder, name, None) for name in slots} | (named if isinstance(named, dict) else {})


def _code_digest(function: Any) -> str:
    """Of every module that was loaded with it, or else of its own file."""
    if loaded := function.__globals__.get(GLOBAL_NAME):
        return f"{loaded.code_digest} {plain_digest(function.__globals__['__source__'])}"
    code = function.__code__
    return plain_digest(source_of(function) or repr((code.co_code, code.co_names, code.co_consts)).encode())


def digest_of(roots: Iterable[Any], by_version: bool = False) -> str:
    return Contents(roots, by_version).digest


@cache
def fingerprint(strategy: Strategy) -> str:
    """Of its code, and not of its version. It does not depend on where the files lie."""
    if isinstance(strategy, PythonStrategy):
        return strategy.digest
    return digest_of([strategy.game.name, strategy])
