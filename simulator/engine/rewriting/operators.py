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


def _uniform(node: ast.Tuple | ast.List | ast.Set) -> ast.expr:
    """numba searches and loops over a tuple only if its items have one type."""
    constants = [part for item in node.elts for part in ast.walk(item) if isinstance(part, ast.Constant)]
    numbers = all(isinstance(item, ast.Constant | ast.UnaryOp) for item in node.elts)
    if numbers and {type(constant.value) for constant in constants} == {int, float}:
        for constant in constants:
            constant.value = float(constant.value)  # type: ignore[arg-type]
    return ast.copy_location(ast.Tuple(node.elts, ast.Load()), node)


class Operators(ast.NodeTransformer):
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.whole: set[ast.expr] = set()  # expressions that are used as whole numbers
        self.arguments = bound_in(scope.definition.args)
        self.sources = defaultdict(list)  # for each variable, what it is given
        for node in ast.walk(scope.definition):
            match node:
                case ast.Assign(targets, value):
                    pass
                case ast.AugAssign(target, _, value) | ast.For(target, value):
                    targets = [target]
                case _:
                    continue
            for name in (name for target in targets for name in bound_in(target)):
                self.sources[name].append(value)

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
        if isinstance(node, ast.Tuple):
            return _uniform(node)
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
        match node:
            case ast.Compare(_, [ast.Eq() | ast.NotEq() as test], [ast.Constant(None)]):
                node.ops = [ast.Is() if isinstance(test, ast.Eq) else ast.IsNot()]
            case ast.Compare(_, [ast.In() | ast.NotIn()], [ast.Set() | ast.List() | ast.Tuple() as listed]):
                node.comparators = [_uniform(listed)]
            case ast.Compare(item, [ast.In() | ast.NotIn() as test], [items]):
                found = self.scope.call(meanings.contains, item, items)
                return (
                    found
                    if isinstance(test, ast.In)
                    else ast.copy_location(ast.UnaryOp(ast.Not(), found), node)
                )
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        function = self.scope.value_of(node.func)
        self.generic_visit(node)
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
