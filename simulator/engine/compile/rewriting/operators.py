"""Replaces the operators and built-ins to which numba gives another meaning than Python's, or none."""

import ast
import math
from collections import defaultdict
from typing import Any

import numpy as np

from . import meanings
from .loops import is_boolean
from .scope import UNKNOWN, Scope, Style, bound_in

_REPLACED: dict[Any, Any] = {
    bool: meanings.truth,
    len: meanings.length,
    reversed: meanings.backwards,
    np.dot: meanings.dot,
    np.matmul: meanings.dot,
    **meanings.CHECKED_MATH,
}
_TO_WHOLE = (int, round, math.floor, math.ceil, math.trunc)
_ITERATING = (list, set, zip, enumerate, reversed)
_KEEP_PYTHONS = (range, bool, int, len, abs, meanings.if_set)
_NEED_WHOLE = ast.Mod | ast.FloorDiv | ast.BitAnd | ast.BitOr | ast.BitXor | ast.LShift | ast.RShift
_BINARY = {ast.MatMult: meanings.dot, ast.LShift: meanings.shift_left, ast.RShift: meanings.shift_right}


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
        self.whole: set[ast.expr] = set()  # expressions that are used as whole numbers
        nodes = list(ast.walk(scope.definition))
        self.tested = {one.id for node in nodes for one in _tested_by(node) if isinstance(one, ast.Name)}
        self.arguments = bound_in(scope.definition.args)
        self.sources = defaultdict(list)  # for each variable, what it is given
        for node in nodes:
            if isinstance(node, ast.Assign | ast.AugAssign | ast.For):
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    for name in bound_in(target):
                        self.sources[name].append(node.iter if isinstance(node, ast.For) else node.value)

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
        is_range = isinstance(node, ast.Call) and self.scope.value_of(node.func) is range
        return node if is_range or isinstance(node, ast.Starred) else self.scope.call(meanings.each, node)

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

    def _is_pythons(self, node: ast.AST, seen: frozenset[str] = frozenset()) -> bool:
        """Whether no NumPy value can be part of it. Compiled, NumPy's bool and Python's are one type."""
        if isinstance(node, ast.Name) and node.id in self.scope.variables - {"view", "params", "rng"} - seen:
            values = [] if node.id in self.arguments else self.sources[node.id]
            return bool(values) and all(self._is_pythons(value, seen | {node.id}) for value in values)
        if (value := self.scope.value_of(node)) is not UNKNOWN:
            return type(value) in (int, float, bool) or _is_one_of(value, _KEEP_PYTHONS)
        return all(self._is_pythons(part, seen) for part in ast.iter_child_nodes(node))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        inverts_number = isinstance(node.op, ast.Invert) and self._is_pythons(node.operand)
        self.generic_visit(node)
        if isinstance(node.op, ast.Not):
            node.operand = self._test(node.operand)
        elif inverts_number:
            node.operand = self.scope.call(meanings.as_number, node.operand)
        return node

    def _power(self, node: ast.expr, base: ast.expr, exponent: ast.expr) -> ast.expr:
        fixed = exponent.value if isinstance(exponent, ast.Constant) else self.scope.value_of(exponent)
        if isinstance(fixed, int | float) and fixed >= 0:
            return ast.copy_location(ast.BinOp(base, ast.Pow(), exponent), node)
        is_negated = isinstance(exponent, ast.UnaryOp) and isinstance(exponent.op, ast.USub)
        if is_negated or (self.scope.style is Style.FRACTIONAL_POWERS and node not in self.whole):
            return self.scope.call(meanings.fractional_power, base, exponent)
        return ast.copy_location(ast.BinOp(base, ast.Pow(), exponent), node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        if isinstance(node.op, _NEED_WHOLE) or (node in self.whole and not isinstance(node.op, ast.Div)):
            self.whole |= {node.left, node.right}
        self.generic_visit(node)
        if isinstance(node.op, ast.Pow):
            return self._power(node, node.left, node.right)
        if type(node.op) in _BINARY and not isinstance(node.right, ast.Constant):
            return self.scope.call(_BINARY[type(node.op)], node.left, node.right)
        return node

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
        if getattr(right, "value", right) is None:
            node.ops = [ast.Is() if isinstance(test, ast.Eq | ast.Is) else ast.IsNot()]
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
        if node.keywords or not node.args or any(isinstance(one, ast.Starred) for one in node.args):
            return node
        if function is pow and len(node.args) == 2:
            return self._power(node, *node.args)
        if _is_one_of(function, _TO_WHOLE) and len(node.args) == 1:
            node.args = [self.scope.call(meanings.finite, *node.args)]
        if isinstance(node.func, ast.Attribute) and node.func.attr == "dot" and function is not np.dot:
            return self.scope.call(meanings.dot, node.func.value, *node.args)
        return self.scope.call(_REPLACED[function], *node.args) if _is_one_of(function, _REPLACED) else node
