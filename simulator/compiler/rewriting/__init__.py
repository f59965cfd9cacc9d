"""Rewrites a user's function, so that numba compiles it and gives it the meaning that it has in Python.

Only the compiler sees the result. Every node keeps its line, so messages point into the author's file.
"""

import ast
from types import FunctionType

from .constants import Constants
from .loops import Loops
from .operators import Operators
from .scope import Scope, definition_of, load
from .syntax import decline_unknown
from .variables import Assignments, rename_inner


class _Silence(ast.NodeTransformer):
    """Drops text, which would be costly to build. Replays and faults are told by plain Python."""

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        is_speech = isinstance(node.value, ast.Call) and ast.unparse(node.value.func) == "table.say"
        return ast.copy_location(ast.Pass(), node) if is_speech else node

    def visit_Raise(self, node: ast.Raise) -> ast.stmt:
        return ast.copy_location(ast.Raise(ast.copy_location(load("Exception"), node)), node)

    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        return ast.copy_location(ast.Assert(node.test), node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.stmt:
        return ast.copy_location(ast.Assign([node.target], node.value) if node.value else ast.Pass(), node)


def rewritten(function: FunctionType) -> FunctionType:
    """One whose source cannot be found stays as it is, and `exact` declines more of it."""
    definition = definition_of(function)
    if definition is None:
        return function
    _Silence().visit(definition)
    decline_unknown(definition, function.__code__.co_filename)
    Assignments().visit(definition)
    rename_inner(definition)
    scope = Scope(function, definition)
    lifted = Loops(scope).lift_from(definition)
    module = ast.Module([*lifted, definition], [])
    for rewrite in (Constants(scope), Operators(scope)):
        rewrite.visit(module)
    exec(compile(ast.fix_missing_locations(module), function.__code__.co_filename, "exec"), scope.names)
    result: FunctionType = scope.names[definition.name]
    result.__defaults__, result.__qualname__ = function.__defaults__, function.__qualname__
    return result
