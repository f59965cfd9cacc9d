"""Advice to the compiler."""

from collections.abc import Callable
from typing import TypeVar

F = TypeVar("F", bound=Callable[..., object])


def out_of_line(function: F) -> F:
    """Keeps a function of the engine out of its callers, so that their usual path stays short.

    It suits what is called seldom, or does much in one call. Everything else is inlined.
    """
    function.is_out_of_line = True  # type: ignore[attr-defined]
    return function
