"""Finds the functions and constants that a function uses, however indirectly."""

import dis
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

from ..core.primitives.hints import Role, role_of

# numba knows these itself, or cannot compile them at all.
_LIBRARIES = {*sys.stdlib_module_names, "numpy", "numba", "scipy", "pandas", "matplotlib"}


@dataclass(frozen=True)
class Use:
    """One mention of a name from outside a function."""

    name: str
    line: int
    value: Any


def is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES


def is_compilable(value: Any) -> bool:
    return isinstance(value, FunctionType) and not is_library(value.__module__)


def has_role(function: Callable[..., Any], role: Role) -> bool:
    return role_of(function.__module__) is role


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """A function's code, and that of the functions and comprehensions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def line_of(instruction: dis.Instruction) -> int:
    return (instruction.positions and instruction.positions.lineno) or 0


def uses(function: FunctionType) -> Iterator[Use]:
    """Follows attributes too, so `helpers.LIMIT` is a use of the module and of the number."""
    own, cells = function.__code__, function.__closure__ or ()
    for name, cell in zip(own.co_freevars, cells, strict=True):
        with suppress(ValueError):  # it has no value yet
            yield Use(name, own.co_firstlineno, cell.cell_contents)
    for number, default in enumerate(function.__defaults__ or ()):
        yield Use(f"default {number}", own.co_firstlineno, default)
    for code in codes_in(own):
        name, value = "", None
        for instruction in dis.get_instructions(code):
            if instruction.opname == "LOAD_GLOBAL":
                name, value = instruction.argval, function.__globals__.get(instruction.argval)
            elif instruction.opname in ("LOAD_ATTR", "LOAD_METHOD") and value is not None:
                name, value = f"{name}.{instruction.argval}", getattr(value, instruction.argval, None)
            elif instruction.opname == "EXTENDED_ARG":
                continue
            else:
                value = None
            if value is not None:
                yield Use(name, line_of(instruction), value)


def reach(
    roots: Iterable[Any], follow: Callable[[FunctionType], bool] = lambda _: True
) -> dict[FunctionType, list[Use]]:
    """Each function reached from `roots`, with its uses. A delegate leads on to its strategy's function."""
    found: dict[FunctionType, list[Use]] = {}
    waiting = list(roots)
    while waiting:
        function = waiting.pop()
        if isinstance(function, FunctionType) and "strategy" in vars(function):
            waiting.append(vars(function)["strategy"].function)
        if is_compilable(function) and function not in found and follow(function):
            found[function] = [] if hasattr(function, "casts_to") else list(uses(function))
            waiting += [use.value for use in found[function]]
    return found


def used_by(roots: Iterable[Any]) -> dict[FunctionType, list[Use]]:
    """The functions that they use, less the simulator's."""
    return reach(roots, lambda function: not has_role(function, Role.KERNEL))
