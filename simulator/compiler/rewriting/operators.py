"""Replaces the operators and built-ins to which numba gives another meaning than Python's, or none."""

import ast
from types import ModuleType
from typing import Any

import numpy as np

from . import meanings
from .loops import is_boolean
from .scope import UNKNOWN, Scope

_REPLACED: dict[Any, Any] = {
    bool: meanings.truth,
    len: meanings.length,
    reversed: meanings.backwards,
    np.dot: meanings.dot,
    np.matmul: meanings.dot,
    **{getattr(np, name): function for name, function in meanings.STATISTICS.items()},
    **meanings.CHECKED_MATH,
}
_ITERATING = (list, set, zip, enumerate, reversed)


def _is_one_of(value: Any, functions: Any) -> bool:
    return any(value is function for function in functions)


def _tested_by(node: ast.AST) -> list[ast.expr]:
    """What may be None, to judge by its use."""
    match node:
        case ast.If(one) | ast.While(one) | ast.IfExp(one) | ast.UnaryOp(ast.Not(), one):
            return [one]
        case ast.Compare(one, _, [ast.Constant(None)]):
            return [one]
    return node.values if isinstance(node, ast.BoolOp) else []


class Operators(ast.NodeTransformer):
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        nodes = list(ast.walk(scope.definition))
        self.tested = {one.id for node in nodes for one in _tested_by(node) if isinstance(one, ast.Name)}

    def _test(self, node: ast.expr) -> ast.expr:
        """numba raises on the truth of a value that may be None."""
        if isinstance(node, ast.BoolOp):
            node.values = list(map(self._test, node.values))
        elif not (is_boolean(node) or self._is_fixed(node)):
            return self.scope.call(meanings.truth, node)
        return node

    def _is_fixed(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Constant) or self.scope.value_of(node) is not UNKNOWN

    def _iterable(self, node: ast.expr) -> ast.expr:
        is_ready = isinstance(node, ast.Call) and _is_one_of(
            self.scope.value_of(node.func), (range, meanings.in_any_order)
        )
        return node if is_ready or isinstance(node, ast.Starred) else self.scope.call(meanings.each, node)

    def visit_If(self, node: ast.If | ast.While | ast.IfExp | ast.Assert) -> ast.AST:
        self.generic_visit(node)
        node.test = self._test(node.test)
        return node

    visit_While = visit_IfExp = visit_Assert = visit_If

    def visit_For(self, node: ast.For | ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        node.iter = self._iterable(node.iter)
        if isinstance(node, ast.comprehension):
            node.ifs = list(map(self._test, node.ifs))
        return node

    visit_comprehension = visit_For

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.AST:
        return self.generic_visit(ast.copy_location(ast.ListComp(node.elt, node.generators), node))

    def visit_SetComp(self, node: ast.SetComp) -> ast.AST:
        return self.scope.call(
            set, self.visit(ast.copy_location(ast.GeneratorExp(node.elt, node.generators), node))
        )

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.Not):
            node.operand = self._test(node.operand)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        fixed = self.scope.value_of(node.right)
        is_negative = isinstance(getattr(node.right, "op", None), ast.USub) or (
            type(fixed) is int and fixed < 0
        )
        if isinstance(node.op, ast.Pow) and is_negative:
            node.left = self.scope.call(meanings.as_float, node.left)
        return (
            self.scope.call(meanings.dot, node.left, node.right) if isinstance(node.op, ast.MatMult) else node
        )

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        (test, *more), left, right = node.ops, node.left, node.comparators[0]
        if more:
            return node
        if isinstance(test, ast.In | ast.NotIn):
            if isinstance(right, ast.Set | ast.List):  # a tuple is not allocated
                right = ast.copy_location(ast.Tuple(right.elts, ast.Load()), right)
            found = self.scope.call(meanings.contains, left, right)
            return (
                found if isinstance(test, ast.In) else ast.copy_location(ast.UnaryOp(ast.Not(), found), node)
            )
        if isinstance(right, ast.Constant) and right.value is None and isinstance(test, ast.Eq | ast.NotEq):
            node.ops = [ast.Is() if isinstance(test, ast.Eq) else ast.IsNot()]
        elif isinstance(test, ast.Eq | ast.NotEq) and not (self._is_fixed(left) and self._is_fixed(right)):
            return self.scope.call(
                meanings.equal if isinstance(test, ast.Eq) else meanings.unequal, left, right
            )
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        if (
            isinstance(node.value, ast.Name)
            and node.value.id in self.tested
            and isinstance(node.ctx, ast.Load)
        ):
            node.value = self.scope.call(meanings.present, node.value)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        function = self.scope.value_of(node.func)
        self.generic_visit(node)
        if function is tuple and node.args and isinstance(node.args[0], ast.ListComp):
            return node.args[0]  # a compiled tuple has a fixed length
        if _is_one_of(function, _ITERATING):
            last = 1 if function is enumerate else len(node.args)
            node.args[:last] = map(self._iterable, node.args[:last])
        if node.keywords or any(isinstance(one, ast.Starred) for one in node.args):
            return node
        if function is int:  # numba's keeps a narrow number narrow
            return ast.copy_location(ast.BinOp(node, ast.Add(), ast.Constant(0)), node)
        if isinstance(node.func, ast.Attribute) and not isinstance(
            self.scope.value_of(node.func.value), ModuleType
        ):
            method = {0: meanings.STATISTICS, 1: {"dot": meanings.dot}}.get(len(node.args), {}).get(
                node.func.attr
            )
            return self.scope.call(method, node.func.value, *node.args) if method else node
        if not node.args or not _is_one_of(function, _REPLACED):
            return node
        has_axis = _REPLACED[function] in meanings.STATISTICS.values() and len(node.args) > 1
        return node if has_axis else self.scope.call(_REPLACED[function], *node.args)
