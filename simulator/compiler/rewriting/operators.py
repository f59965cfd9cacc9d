"""Replaces the operators and built-ins to which numba gives another meaning than Python's, or none."""

import ast
import math
from types import ModuleType
from typing import Any

import numpy as np

from ...core.primitives.plain import plain
from . import meanings
from .scope import Scope

_REPLACED: dict[Any, Any] = {
    len: meanings.length,
    reversed: meanings.backwards,
    np.dot: meanings.dot,
    np.matmul: meanings.dot,
}


class Operators(ast.NodeTransformer):
    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    def _iterable(self, node: ast.expr) -> ast.expr:
        is_ready = self.scope.calls(node, range, meanings.in_any_order) or isinstance(node, ast.Starred)
        return node if is_ready else self.scope.call(meanings.each, node)

    def visit_For(self, node: ast.For | ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        node.iter = self._iterable(node.iter)
        return node

    visit_comprehension = visit_For

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.AST:
        return self.generic_visit(ast.copy_location(ast.ListComp(node.elt, node.generators), node))

    def visit_SetComp(self, node: ast.SetComp) -> ast.AST:
        items = ast.copy_location(ast.ListComp(node.elt, node.generators), node)
        return self.scope.call(set, self.visit(items))

    def _truth(self, node: ast.expr) -> ast.expr:
        """numba's `not` takes only numbers."""
        if isinstance(node, ast.BoolOp):
            return ast.BoolOp(node.op, [*map(self._truth, node.values)])
        is_ready = isinstance(node, ast.Compare) or type(self.scope.value_of(node)) in (bool, int)
        return node if is_ready else self.scope.call(bool, node)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.Not):
            node.operand = self._truth(node.operand)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.MatMult):
            return self.scope.call(meanings.dot, node.left, node.right)
        if isinstance(node.op, ast.Pow) and self._is_negative(node.right):
            node.left = self.scope.call(meanings.as_float, node.left)
        return node

    def _is_negative(self, node: ast.expr) -> bool:
        fixed = self.scope.value_of(node)
        return fixed < 0 if type(fixed) is int else isinstance(getattr(node, "op", None), ast.USub)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        match self.generic_visit(node):
            case ast.Compare(item, [ast.In() | ast.NotIn() as test], [items]):
                if isinstance(items, ast.Set | ast.List):  # a tuple is not allocated
                    items = ast.copy_location(ast.Tuple(items.elts, ast.Load()), items)
                found = self.scope.call(meanings.contains, item, items)
                return found if isinstance(test, ast.In) else ast.UnaryOp(ast.Not(), found)
            case ast.Compare(_, [ast.Eq() | ast.NotEq() as test], [ast.Constant(None)]):
                node.ops = [ast.Is() if isinstance(test, ast.Eq) else ast.IsNot()]
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        function = self.scope.value_of(node.func)
        self.generic_visit(node)
        if function is tuple and node.args and isinstance(node.args[0], ast.ListComp):
            return node.args[0]  # a compiled tuple has a fixed length
        if self.scope.calls(node, list, set, zip, enumerate, reversed):
            last = 1 if function is enumerate else len(node.args)
            node.args[:last] = map(self._iterable, node.args[:last])
        if node.keywords or any(isinstance(one, ast.Starred) for one in node.args):
            return node
        if self.scope.calls(node, int, float) or getattr(function, "__self__", None) is math:
            node.args = [self.scope.call(plain, one) for one in node.args]  # or numba keeps them narrow
        if function is math.log and len(node.args) == 2:
            number, base = (self.scope.call(math.log, one) for one in node.args)
            return ast.BinOp(number, ast.Div(), base)
        if node.args and self.scope.calls(node, *_REPLACED):
            return self.scope.call(_REPLACED[function], *node.args)
        return self._as_statistic(node, function)

    def _as_statistic(self, node: ast.Call, function: Any) -> ast.Call:
        """`np.mean(row)` and `row.mean()` alike. With an axis, it stays numba's."""
        match node.func:
            case ast.Attribute(owner, name) if not isinstance(self.scope.value_of(owner), ModuleType):
                given = [owner, *node.args]
            case _:
                name = function.__name__ if getattr(function, "__module__", None) == "numpy" else ""
                given = node.args
        ours = {1: meanings.STATISTICS, 2: {"dot": meanings.dot}}.get(len(given), {}).get(name)
        return self.scope.call(ours, *given) if ours else node
