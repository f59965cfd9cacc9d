"""Finds a function in the syntax tree of its file."""

import ast
from collections import defaultdict
from functools import cache
from types import FunctionType

from ..core.primitives.generating import TEXT
from ..players.fingerprint import source_of

Node = ast.FunctionDef | ast.Lambda


@cache
def _functions_in(source: bytes) -> dict[tuple[str, int], list[Node]]:
    found = defaultdict(list)
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, Node):
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            found[getattr(node, "name", "<lambda>"), first].append(node)
    return found


def node_of(function: FunctionType) -> Node | None:
    """It is shared, so change only a copy."""
    code, source = function.__code__, function.__globals__.get(TEXT) or source_of(function)
    found = _functions_in(source or b"").get((code.co_name, code.co_firstlineno), [])
    return found[0] if len(found) == 1 else None


def body_of(function: Node) -> list[ast.stmt]:
    if isinstance(function, ast.FunctionDef):
        return function.body
    return [ast.copy_location(ast.Return(function.body), function)]
