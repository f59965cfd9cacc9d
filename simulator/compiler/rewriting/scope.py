"""A function's syntax tree, and what the names in it stand for."""

import ast
import builtins
from collections.abc import Mapping
from copy import deepcopy
from itertools import count
from types import FunctionType
from typing import Any, TypeGuard

from ..declining import NotCompilable, declined
from ..sources import body_of, node_of

UNKNOWN = object()
_serial = count()


def fresh(name: str) -> str:
    """A name that no source can hold."""
    return f"{name}·{next(_serial)}"


def load(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def parameters(names: list[str]) -> ast.arguments:
    return ast.arguments([], [ast.arg(name) for name in names], None, [], [], None, [])


def define(name: str, arguments: ast.arguments, body: list[ast.stmt], at: ast.AST) -> ast.FunctionDef:
    definition = ast.parse("def _(): pass").body[0]
    assert isinstance(definition, ast.FunctionDef)
    definition.name, definition.args, definition.body = name, arguments, body
    return ast.copy_location(definition, at)


def definition_of(function: FunctionType) -> ast.FunctionDef | None:
    """Without its decorators, annotations and defaults, which have been evaluated already."""
    node = deepcopy(node_of(function))
    if node is None or function.__kwdefaults__:
        return None
    arguments = node.args
    arguments.defaults = []
    for argument in ast.walk(arguments):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return define(fresh(function.__name__.strip("<>")), arguments, body_of(node), node)


def bound_in(node: ast.AST) -> list[str]:
    """Each name that is given a value, as often as it is."""
    names = []
    for part in ast.walk(node):
        if isinstance(part, ast.Name) and not isinstance(part.ctx, ast.Load):
            names.append(part.id)
        elif isinstance(part, ast.arg):
            names.append(part.arg)
        elif isinstance(part, ast.FunctionDef):
            names.append(part.name)
    return names


class Filler(ast.NodeTransformer):
    """Puts a part in the place of each of some names: another name, an expression, or some statements."""

    def __init__(self, parts: Mapping[str, Any]) -> None:
        self.parts = parts

    def visit_Expr(self, node: ast.Expr) -> Any:
        part = self.parts.get(getattr(node.value, "id", ""))
        return part if isinstance(part, list) else self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> Any:
        part = self.parts.get(node.id, node.id)
        return ast.copy_location(ast.Name(part, node.ctx), node) if isinstance(part, str) else part


def fill(template: str, at: ast.AST, **parts: Any) -> list[ast.stmt]:
    """The template's statements, filled in, at the line of `at`."""
    tree = ast.parse(template)
    for node in ast.walk(tree):
        ast.copy_location(node, at)
    Filler(parts).visit(tree)
    return tree.body


class Scope:
    def __init__(self, function: FunctionType, definition: ast.FunctionDef) -> None:
        cells = (cell.cell_contents for cell in function.__closure__ or ())
        self.cells = dict(zip(function.__code__.co_freevars, cells, strict=True))
        self.names = function.__globals__ | self.cells
        self.definition, self.file = definition, function.__code__.co_filename
        self.variables = set(bound_in(definition))

    def value_of(self, node: ast.AST) -> Any:
        """What a global name stands for, or an attribute of one."""
        if isinstance(node, ast.Name) and node.id not in self.variables:
            return self.names.get(node.id, getattr(builtins, node.id, UNKNOWN))
        # A fingerprint follows the attributes of globals alone.
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) not in self.cells:
            owner = self.value_of(node.value)
            return UNKNOWN if owner is UNKNOWN else getattr(owner, node.attr, UNKNOWN)
        return UNKNOWN

    def calls(self, node: ast.AST, *functions: Any) -> TypeGuard[ast.Call]:
        return isinstance(node, ast.Call) and any(self.value_of(node.func) is one for one in functions)

    def declined(self, node: ast.expr | ast.stmt, reason: str) -> NotCompilable:
        return declined(self.file, node.lineno, reason)

    def name_for(self, value: Any, at: ast.AST) -> ast.Name:
        name = fresh("constant")
        self.names[name] = value
        return ast.copy_location(load(name), at)

    def call(self, function: Any, *arguments: ast.expr) -> ast.Call:
        name = self.name_for(function, arguments[0])
        return ast.copy_location(ast.Call(name, list(arguments), []), arguments[0])
