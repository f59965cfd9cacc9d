"""Advice to the compiler."""

import sys
from collections.abc import Callable
from enum import Enum
from types import FunctionType
from typing import Any, NamedTuple, TypeVar

F = TypeVar("F", bound=Callable[..., object])


def out_of_line(function: F) -> F:
    """Keeps a kernel function out of its callers, so that their usual path stays short.

    It suits what is called seldom, or does much in one call. Everything else is inlined.
    """
    function.is_out_of_line = True  # type: ignore[attr-defined]
    return function


def when_compiled(other: F) -> Callable[[F], F]:
    """Gives a function another body for compiled code."""

    def mark(function: F) -> F:
        function.when_compiled = other  # type: ignore[attr-defined]
        return function

    return mark


class Apart(NamedTuple):
    body: Any  # a copy of the function, which is what is compiled
    arguments: tuple[type, ...]
    result: type | None


def compiled_apart(function: Any, arguments: tuple[type, ...], result: type | None) -> Any:
    """Its callers are translated and cached without it, and linked with it later. Its types are fixed."""
    body = FunctionType(function.__code__, function.__globals__, function.__name__)
    function.apart = Apart(body, arguments, result)
    return function


def assume(fact: bool) -> None:
    """Something that always holds, so that compiled code may leave out the checks that it settles."""


def in_python(function: Callable[..., None], *arguments: object) -> None:
    """Calls a function, unless the caller is compiled."""
    function(*arguments)


class Role(Enum):
    """How a module's functions are treated. A module, or a package above it, sets `CODE_ROLE` to a value."""

    KERNEL = "kernel"  # the engine and games: inlined, never divides by zero, and no part of a fingerprint
    BUILT_IN = "built-in"  # a strategy that the tests vouch for: compiled as written, and not tried out
    USER = "user"  # any other: vetted, rewritten, and compared with its plain Python


def role_of(module: str | None) -> Role:
    while module:
        if role := getattr(sys.modules.get(module), "__dict__", {}).get("CODE_ROLE"):
            return Role(role)
        module = module.rpartition(".")[0]
    return Role.USER
