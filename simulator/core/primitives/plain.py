"""NumPy's numbers overflow and add as Python's do not, so none passes between users' code and the engine."""

import math
from collections.abc import Callable
from functools import wraps
from numbers import Real
from typing import Any, TypeVar, cast

import numpy as np

from .hints import when_compiled

F = TypeVar("F", bound=Callable[..., Any])
_HUGE = 1 << 53


def plain(value: Any) -> Any:
    """With Python's numbers in place of NumPy's."""
    if isinstance(value, np.generic):
        return value.item()
    return tuple(map(plain, value)) if type(value) is tuple else value


def as_number(value: Any) -> Any:
    """For a hook's result. What is no number becomes infinite, so that its range check names the hook."""
    return value + 0 if isinstance(value, Real) else math.inf


def as_bool(value: Any) -> bool:
    return value is not None and bool(value)  # compiled, `bool` alone would raise at None


def as_float(value: Any) -> float:
    return as_number(plain(value)) + 0.0  # type: ignore[no-any-return]


def as_whole(value: Any) -> int:
    """What is no whole number becomes a very large one."""
    number = as_number(plain(value))
    return int(number) if -_HUGE <= number <= _HUGE and number == int(number) else _HUGE


def given_plain_numbers(function: F) -> F:
    """For a function that users call. Compiled code widens its arguments instead."""

    @wraps(function)
    def converting(*arguments: Any, **keywords: Any) -> Any:
        if keywords:
            return function(*map(plain, arguments), **{name: plain(one) for name, one in keywords.items()})
        for one in arguments:
            if isinstance(one, np.generic):
                return function(*map(plain, arguments))
        return function(*arguments)

    return when_compiled(function)(cast(F, converting))
