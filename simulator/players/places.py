"""Names the line of a user's code at which something is written, or has gone wrong."""

import traceback
from collections.abc import Callable, Iterable
from types import FrameType

from ..core.primitives.hints import Role, role_of
from .dependencies import is_library


def place(function: Callable[..., object], line: int | None = None) -> str:
    return f"{function.__code__.co_filename}, line {line or function.__code__.co_firstlineno}"


def place_of(error: BaseException) -> str | None:
    if isinstance(error, SyntaxError) and error.lineno:
        return f"{error.filename}, line {error.lineno}"
    return innermost_place(traceback.walk_tb(error.__traceback__))


def innermost_place(frames: Iterable[tuple[FrameType, int]]) -> str | None:
    """The last line of a user's file among them, or else of a notebook, or else of an installed package."""
    own, local, installed = None, None, None
    for frame, line in frames:
        module, where = frame.f_globals.get("__name__"), f"{frame.f_code.co_filename}, line {line}"
        if "__source__" in frame.f_globals or role_of(module) is Role.BUILT_IN:
            own = where
        elif role_of(module) is Role.USER and not is_library(module):
            installed, local = (where, local) if "site-packages" in where else (installed, where)
    return own or local or installed
