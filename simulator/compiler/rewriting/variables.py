"""Gives each variable a name of its own."""

import ast
from typing import Any

from .scope import bound_in, fresh, load

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def _rename(nodes: list[ast.AST], names: set[str]) -> None:
    new = {name: fresh(name) for name in names}
    for node in (part for root in nodes for part in ast.walk(root)):
        for field in ("id", "name", "arg"):
            if getattr(node, field, None) in new and not isinstance(node, ast.keyword):
                setattr(node, field, new[getattr(node, field)])


def rename_inner(definition: ast.FunctionDef) -> None:
    """Then code can be moved out of a comprehension or an inner function, and no name changes its meaning."""
    for node in reversed(list(ast.walk(definition))[1:]):
        if isinstance(node, Comprehension):
            first, *others = node.generators
            results = [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
            targets = {name for loop in node.generators for name in bound_in(loop.target)}
            _rename([*results, first.target, *first.ifs, *others], targets)
        elif isinstance(node, ast.FunctionDef | ast.Lambda):
            arguments = [part for part in ast.walk(node.args) if isinstance(part, ast.arg)]
            body: list[Any] = node.body if isinstance(node.body, list) else [node.body]
            _rename([*arguments, *body], {name for part in (*arguments, *body) for name in bound_in(part)})


class Assignments(ast.NodeTransformer):
    """Moves a `:=` that opens an `if` to a line of its own, since numba loses its value."""

    def visit_If(self, node: ast.If) -> list[ast.stmt]:
        self.generic_visit(node)
        first: ast.AST = node.test
        while isinstance(first, ast.Compare | ast.BoolOp | ast.UnaryOp | ast.BinOp):
            first = next(part for part in ast.iter_child_nodes(first) if isinstance(part, ast.expr))
        if not isinstance(first, ast.NamedExpr):
            return [node]
        self.moved = first
        node.test = self.visit(node.test)
        return [ast.copy_location(ast.Assign([first.target], first.value), first), node]

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.expr:
        is_moved = node is getattr(self, "moved", None)
        return ast.copy_location(load(node.target.id), node) if is_moved else node
