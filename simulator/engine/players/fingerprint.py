"""A digest of everything that decides how a strategy plays."""

import hashlib
from collections.abc import Iterable, Mapping
from enum import Enum
from functools import cache
from pathlib import Path
from types import BuiltinFunctionType, FunctionType
from typing import Any

import numpy as np

from ..primitives.hints import Role
from .declarations import blank_memory
from .python import PythonStrategy
from .reach import Use, has_role, reach
from .released import Released, as_released
from .strategy import Strategy

DEEPEST = 6  # lists within lists; one may hold itself


def used_by(roots: Iterable[Any]) -> dict[FunctionType, list[Use]]:
    """The functions that they use, less the simulator's."""
    return reach(roots, lambda function: not has_role(function, Role.KERNEL))


@cache
def own_functions(strategy: Strategy) -> dict[FunctionType, list[Use]]:
    return strategy.reached[0] if isinstance(strategy, PythonStrategy) else used_by([strategy.function])


@cache
def delegates(strategy: Strategy) -> list[Strategy]:
    """The strategies that it hands decisions to, however indirectly."""
    marked: list[Any]
    if isinstance(strategy, PythonStrategy):
        named = strategy.reached[1]
        marked = [*named, *(other for one in named if not one.is_python for other in delegates(one.original))]
    else:
        used = (use.value for found in own_functions(strategy).values() for use in found)
        marked = [getattr(value, "strategy", None) for value in used if isinstance(value, FunctionType)]
    return list({other.key: other for other in marked if isinstance(other, Strategy)}.values())


def helpers(strategy: Strategy) -> list[Strategy]:
    """Its delegates, with its base and theirs."""
    found = [*delegates(strategy.original)]
    for base in [one.base for one in (strategy, *found) if one.base]:
        found += [base, *helpers(base)]
    return list({other.key: other for other in found}.values())


def imagines(strategy: Strategy) -> bool:
    return any(one.looks_ahead for one in (strategy, *helpers(strategy)))


def frozen_form(value: Any, depth: int = DEEPEST) -> Any:
    """Compiling freezes a global's value, which may have come from a data file."""
    if isinstance(value, list | set | frozenset | range | dict) and depth:
        items = value.items() if isinstance(value, dict) else value
        forms = [frozen_form(item, depth - 1) for item in items]
        return type(value).__name__, sorted(forms, key=repr) if isinstance(value, set | frozenset) else forms
    if isinstance(value, np.ndarray):
        return value.dtype.descr, value.shape, hashlib.sha256(value.tobytes()).hexdigest()
    if isinstance(value, tuple):
        return getattr(value, "_fields", None), [frozen_form(item, depth) for item in value]
    if isinstance(value, Enum):
        return frozen_form(value.value, depth)
    if isinstance(value, FunctionType):
        return value.__qualname__, getattr(getattr(value, "strategy", None), "key", None)
    if isinstance(value, BuiltinFunctionType | np.ufunc | np.dtype):
        return str(getattr(value, "__name__", value))
    plain = value.item() if isinstance(value, np.generic) else value
    return plain if isinstance(plain, int | float | complex | str | bytes) else None


def _constants(found: list[Use], depth: int) -> list[str]:
    # By name, since the order and number of mentions in bytecode differ between versions of Python.
    return sorted({repr((use.name, frozen_form(use.value, depth))) for use in found})


def source_of(function: FunctionType) -> bytes | None:
    """The file that holds a function. A user's file is taken as it was loaded, whatever it holds now."""
    loaded: bytes | None = function.__globals__.get("__source__")
    path = Path(function.__code__.co_filename)
    return loaded or (path.read_bytes() if path.is_file() else None)


def _source(function: FunctionType) -> str:
    code = function.__code__
    source = source_of(function) or repr((code.co_code, code.co_names, code.co_consts)).encode()
    return hashlib.sha256(source.replace(b"\r\n", b"\n")).hexdigest()


def _declarations(strategy: Strategy) -> str:
    options = [(option.name, type(option.default).__name__) for option in strategy.options]
    return repr((options, frozen_form(blank_memory(strategy.memory))))


def _parts(functions: dict[FunctionType, list[Use]], depth: int) -> list[str]:
    return sorted(
        {repr((one.__qualname__, _source(one), _constants(found, depth))) for one, found in functions.items()}
    )


def digest_of(roots: Iterable[FunctionType], *more: object) -> str:
    return hashlib.sha256(repr((_parts(used_by(roots), DEEPEST), more)).encode()).hexdigest()


def _digest(strategy: Strategy, depth: int, released: Mapping[Any, Released]) -> str:
    def declarations(one: Strategy) -> str:
        return released[one.function].declarations if one.function in released else _declarations(one)

    own = reach([strategy.function], lambda one: not has_role(one, Role.KERNEL) and one not in released)
    parts = sorted({*_parts(own, depth), *(part for one in released.values() for part in one.parts)})
    declared = sorted(map(declarations, delegates(strategy)))
    declared += sorted(fingerprint(other.base.original) for other in delegates(strategy) if other.base)
    names = repr((strategy.game.name, strategy.name, strategy.line, parts))
    return hashlib.sha256(f"{names[:-1]}, {declarations(strategy)}, {declared!r})".encode()).hexdigest()


@cache
def fingerprint(strategy: Strategy) -> str:
    """It does not depend on where the files lie, nor on the values given to the strategy's parameters."""
    return strategy.digest if isinstance(strategy, PythonStrategy) else _digest(strategy, DEEPEST, {})


@cache
def run_fingerprint(strategy: Strategy, depth: int = DEEPEST) -> str:
    """The same, but that a built-in which plays as it was released counts as it did then.

    Runs of the first release hold it with a `depth` of 0, which leaves out global lists, sets and dicts.
    """
    if isinstance(strategy, PythonStrategy):
        return strategy.digest
    vouched = {
        one.function: entry
        for one in (strategy, *delegates(strategy))
        if (entry := as_released(one.function)) and entry.vouches_for == fingerprint(one.original)
    }
    return _digest(strategy, depth, vouched)
