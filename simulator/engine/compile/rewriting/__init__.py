"""Rewrites a user's function, so that numba compiles it and gives it the meaning that it has in Python.

Only the compiler sees the result. Every node keeps its line, so messages point into the author's file.
"""

import ast
from types import FunctionType

from .constants import Constants
from .loops import Loops
from .operators import Operators
from .scope import Scope, Style, definition_of
from .variables import Assignments, guard_unset, rename_inner

__all__ = ["Style", "rewritten"]


class _Silence(ast.NodeTransformer):
    """`table.say` is for replays, which are never compiled. Its text would be costly to build."""

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        is_speech = isinstance(node.value, ast.Call) and ast.unparse(node.value.func) == "table.say"
        return ast.copy_location(ast.Pass(), node) if is_speech else node


def rewritten(function: FunctionType, style: Style) -> FunctionType:
    definition = None if style is Style.AS_WRITTEN else definition_of(function)
    if definition is None:
        return function
    _Silence().visit(definition)
    Assignments().visit(definition)
    rename_inner(definition)
    scope = Scope(function, definition, style)
    guard_unset(definition, scope)
    lifted = Loops(scope).lift_from(definition)
    module = ast.Module([*lifted, definition], [])
    for rewrite in (Constants(scope), Operators(scope)):
        rewrite.visit(module)
    exec(compile(ast.fix_missing_locations(module), function.__code__.co_filename, "exec"), scope.names)
    result: FunctionType = scope.names[definition.name]
    result.__defaults__, result.__qualname__ = function.__defaults__, function.__qualname__
    return result
