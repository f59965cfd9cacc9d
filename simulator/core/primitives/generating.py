"""Functions that are written out as text, since compiled code cannot pass arguments by a list of names."""

from collections.abc import Iterable
from typing import Any

TEXT = "__text__"  # among such a function's globals, where the compiler finds its source


def generated(name: str, arguments: Iterable[str], result: str, names: dict[str, Any]) -> Any:
    text = f"lambda {', '.join(arguments)}: {result}"
    function = eval(text, {"__name__": __name__, TEXT: text.encode(), **names})
    function.__name__ = function.__qualname__ = name
    return function
