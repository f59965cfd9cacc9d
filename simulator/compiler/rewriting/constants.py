"""Freezes the global lists, sets and dicts that a function reads into tuples and arrays."""

import ast
from numbers import Real
from typing import Any, cast

import numpy as np

from ...core.primitives.hints import Role
from ...players.dependencies import has_role, is_compilable
from ...players.fingerprint import DEEPEST
from . import meanings
from .scope import UNKNOWN, Scope

AS_WRITTEN = " as written"  # after the name of a frozen value, this names the value that it was
_LONGEST_TUPLE = 64  # compiling a longer one is slow
_LISTINGS = (list, set, frozenset, range)
_READING_METHODS = ("index", "count", "copy")
_Scalar = Real | np.bool_ | str | None


def _is_data(value: Any, depth: int = DEEPEST) -> bool:
    """Only what a fingerprint covers may be frozen."""
    if isinstance(value, (_LISTINGS, dict, tuple)):
        items = value.items() if isinstance(value, dict) else value
        inside = depth if isinstance(value, tuple) else depth - 1
        return inside >= 0 and all(_is_data(item, inside) for item in items)
    return isinstance(value, _Scalar | np.ndarray)


def _frozen(value: Any) -> Any:
    """The items of a list get one type, so that any of them can be looked up."""
    if type(value) is tuple:
        return tuple(map(_frozen, value))
    if not isinstance(value, _LISTINGS):
        return value
    items: list[Any] = list(value)
    if {type(item) for item in items} == {tuple} and len({*map(len, items)}) == 1:
        return tuple(zip(*(_frozen(list(column)) for column in zip(*items, strict=True)), strict=True))
    try:
        table = np.array(items)
    except ValueError:  # rows of several lengths
        return tuple(np.array(row, np.result_type(*(cell for row in items for cell in row))) for row in items)
    is_rounded = table.dtype.kind == "f" and any(type(item) is int and abs(item) > 2**53 for item in items)
    has_rows = any(isinstance(item, tuple | np.ndarray) for item in items)
    if table.dtype.kind not in "bif" or is_rounded or has_rows:
        return tuple(map(_frozen, items))
    return _tuples(table.tolist()) if 0 < table.size <= _LONGEST_TUPLE else table


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value


class Constants(ast.NodeTransformer):
    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    def _value(self, node: ast.AST) -> Any:
        """Also follows a fixed key, so a dict of settings may hold values of any kinds."""
        if isinstance(node, ast.Constant):
            return node.value
        if isinstance(node, ast.Subscript) and isinstance(owner := self._value(node.value), dict | list):
            key = self._value(node.slice)
            table = owner if isinstance(owner, dict) else dict(enumerate(owner))
            return table.get(key, UNKNOWN) if isinstance(key, _Scalar) else UNKNOWN
        return self.scope.value_of(node)

    def _constant(self, value: Any, at: ast.AST) -> ast.expr:
        name = self.scope.name_for(_frozen(value), at)
        self.scope.names[name.id + AS_WRITTEN] = value
        return name

    def _dict(self, node: ast.AST) -> dict[Any, Any] | None:
        value = self._value(node)
        return value if isinstance(value, dict) and _is_data(value) else None

    def _look_up(self, function: Any, table: dict[Any, Any], key: ast.expr, *more: ast.expr) -> ast.expr:
        keys, values = (self._constant(list(part), key) for part in (table, table.values()))
        return self.scope.call(function, keys, values, *map(self.visit, (key, *more)))

    def _iterable(self, node: ast.expr) -> ast.expr:
        """Only where it is iterated over may a dict stand for its keys."""
        return node if (table := self._dict(node)) is None else self._constant(list(table), node)

    def _as_list(self, node: ast.expr) -> ast.expr:
        """For what a list or a set does, and a tuple or an array does not, or does otherwise."""
        value = self._value(node)
        if not isinstance(value, list | set | frozenset):
            return node
        return self.scope.call(list if isinstance(value, list) else set, self.visit(node))

    def _entry(self, node: ast.Subscript) -> ast.expr | None:
        """`TABLE[one][other]` of a dict of dicts is looked up as one pair of keys."""
        if (table := self._dict(node.value)) and not any(isinstance(row, dict) for row in table.values()):
            return self._look_up(meanings.look_up, table, node.slice)
        rows = self._dict(node.value.value) if isinstance(node.value, ast.Subscript) else None
        if not rows or not all(isinstance(row, dict) for row in rows.values()):
            return None
        table = {(first, second): cell for first, row in rows.items() for second, cell in row.items()}
        keys = ast.Tuple([cast(ast.Subscript, node.value).slice, node.slice], ast.Load())
        return self._look_up(meanings.look_up, table, ast.copy_location(keys, node))

    def visit_Name(self, node: ast.Name | ast.Attribute | ast.Subscript) -> ast.AST:
        value = self._value(node)
        if not isinstance(node.ctx, ast.Load):
            return self.generic_visit(node)
        if type(value).__name__ == "CPUDispatcher":  # the author added @njit, which checks nothing
            return self.scope.name_for(value.py_func, node)
        if isinstance(node, ast.Attribute) and is_compilable(value) and has_role(value, Role.KERNEL):
            return self.scope.name_for(value, node)  # such as a deck's `rank`
        if not isinstance(value, dict) and _is_data(value):
            return self._constant(value, node)
        if isinstance(node, ast.Subscript) and (entry := self._entry(node)):
            return entry
        is_slice = isinstance(getattr(node, "slice", None), ast.Slice)
        if not isinstance(node, ast.Name) and (is_slice or getattr(node, "attr", "") in _READING_METHODS):
            node.value = self._as_list(node.value)
        return self.generic_visit(node)

    visit_Attribute = visit_Subscript = visit_Name

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        node.left, node.right = self._as_list(node.left), self._as_list(node.right)
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if isinstance(node.func, ast.Attribute) and (table := self._dict(node.func.value)):
            if node.func.attr in ("keys", "values", "items"):
                return self._constant(list(getattr(table, node.func.attr)()), node)
            if node.func.attr == "get" and node.args:
                return self._look_up(meanings.get, table, *[*node.args, ast.Constant(None)][:2])
        if self.scope.calls(node, len, list, enumerate, zip, meanings.in_any_order):
            node.args = list(map(self._iterable, node.args))
        return self.generic_visit(node)

    def visit_For(self, node: ast.For | ast.comprehension) -> ast.AST:
        node.iter = self._iterable(node.iter)
        return self.generic_visit(node)

    visit_comprehension = visit_For

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if isinstance(node.ops[-1], ast.In | ast.NotIn):
            node.comparators[-1] = self._iterable(node.comparators[-1])
        else:
            node.left, *node.comparators = map(self._as_list, (node.left, *node.comparators))
        return self.generic_visit(node)
