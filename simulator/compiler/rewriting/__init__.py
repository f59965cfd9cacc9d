"""Rewrites a user's function, so that numba compiles it and gives it the meaning that it has in Python.

Only the compiler sees the result. Every node keeps its line, so messages point into the author's file.
"""

import ast
from types import FunctionType

from .constants import Constants
from .loops import Loops
from .operators import Operators
from .scope import Scope, definition_of, prepare


def rewritten(function: FunctionType) -> FunctionType:
    """One whose source cannot be found stays as it is, and `exact` declines more of it."""
    definition = definition_of(function)
    if definition is None:
        return function
    prepare(definition, function.__code__.co_filename)
    scope = Scope(function, definition)
    lifted = Loops(scope).lift_from(definition)
    module = ast.Module([*lifted, definition], [])
    for rewrite in (Constants(scope), Operators(scope)):
        rewrite.visit(module)
    exec(compile(ast.fix_missing_locations(module), function.__code__.co_filename, "exec"), scope.names)
    result: FunctionType = scope.names[definition.name]
    result.__defaults__, result.__qualname__ = function.__defaults__, function.__qualname__
    return result
