"""Gives each variable a name of its own, and makes reading an unset one raise, where numba would give 0."""

import ast
from typing import Any

from . import meanings
from .scope import Scope, bound_in, fill, fresh, load

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_SETS_OTHERWISE = ast.FunctionDef | ast.arguments | ast.comprehension | ast.NamedExpr | ast.Try | ast.Match
_LEAVES = ast.Return | ast.Raise | ast.Continue | ast.Break


def _rename(nodes: list[ast.AST], names: set[str]) -> None:
    new = {name: fresh(name) for name in names}
    for node in (part for root in nodes for part in ast.walk(root)):
        for field in ("id", "name", "arg"):
            if getattr(node, field, None) in new and not isinstance(node, ast.keyword):
                setattr(node, field, new[getattr(node, field)])
        if isinstance(node, ast.Nonlocal):
            node.names = [new.get(name, name) for name in node.names]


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
            shared = {
                name for part in ast.walk(node) if isinstance(part, ast.Nonlocal) for name in part.names
            }
            _rename(
                [*arguments, *body],
                {name for part in (*arguments, *body) for name in bound_in(part)} - shared,
            )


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


def _simple_parts(statement: ast.stmt) -> list[ast.AST]:
    """All of a statement but its blocks."""
    blocks = ast.stmt | ast.ExceptHandler | ast.match_case
    return [part for part in ast.iter_child_nodes(statement) if not isinstance(part, blocks)]


def _set_by(parts: list[ast.AST]) -> set[str]:
    return {name for part in parts for name in bound_in(part)}


class _Reads:
    """Finds the reads of variables that some path may reach unset. It errs towards finding too many."""

    def __init__(self, variables: set[str]) -> None:
        self.variables = variables
        self.doubtful: set[ast.Name] = set()

    def in_block(self, block: list[ast.stmt], known: set[str]) -> set[str]:
        """Gives the variables that are sure to be set after the block."""
        for statement in block:
            known = self._in_statement(statement, known)
        return self.variables if block and isinstance(block[-1], _LEAVES) else known

    def _in_statement(self, statement: ast.stmt, known: set[str]) -> set[str]:
        parts = _simple_parts(statement)
        for node in (node for part in parts for node in ast.walk(part)):
            is_read = isinstance(statement, ast.AugAssign) or isinstance(getattr(node, "ctx", 0), ast.Load)
            if isinstance(node, ast.Name) and is_read and node.id in self.variables - known:
                self.doubtful.add(node)
        inside = known | _set_by(parts)
        if isinstance(statement, ast.If):
            return self.in_block(statement.body, inside) & self.in_block(statement.orelse, inside)
        if isinstance(statement, ast.For | ast.While):
            self.in_block(statement.body, inside)
            self.in_block(statement.orelse, known)
            return known
        return known if isinstance(statement, ast.AnnAssign) and not statement.value else inside


def _plain_variables(definition: ast.FunctionDef) -> set[str]:
    """Those that only assignments and loops in the function's own blocks set."""
    names = {name for statement in definition.body for name in bound_in(statement)}
    for node in list(ast.walk(definition))[1:]:
        if isinstance(node, _SETS_OTHERWISE) or isinstance(getattr(node, "value", None), ast.Lambda):
            names -= {*bound_in(node)}
    return names


class _Guards(ast.NodeTransformer):
    """Keeps a flag for each doubtful variable. The optimiser drops those that are always true."""

    def __init__(self, doubtful: set[ast.Name], scope: Scope) -> None:
        self.doubtful, self.scope = doubtful, scope
        self.flags = {name: fresh(name) for name in sorted({read.id for read in doubtful})}

    def marks(self, names: set[str], is_set: bool, at: ast.AST) -> list[ast.stmt]:
        flags = (flag for name, flag in self.flags.items() if name in names)
        return fill("\n".join(f"{flag} = {is_set}" for flag in flags), at)

    def _check(self, read: ast.Name) -> ast.expr:
        return self.scope.call(
            meanings.if_set, ast.copy_location(load(read.id), read), load(self.flags[read.id])
        )

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self._check(node) if node in self.doubtful and isinstance(node.ctx, ast.Load) else node

    def visit_Assign(self, node: ast.Assign | ast.AnnAssign) -> list[ast.AST]:
        return [self.generic_visit(node), *self.marks(_set_by([node] if node.value else []), True, node)]

    visit_AnnAssign = visit_Assign

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.AST]:
        doubtful = isinstance(node.target, ast.Name) and node.target in self.doubtful
        check = [ast.copy_location(ast.Expr(self._check(node.target)), node)] if doubtful else []  # type: ignore[arg-type]
        return [*check, self.generic_visit(node)]

    def visit_For(self, node: ast.For) -> ast.For:
        self.generic_visit(node)
        node.body[:0] = self.marks(_set_by([node.target]), True, node)
        return node


def guard_unset(definition: ast.FunctionDef, scope: Scope) -> None:
    reads = _Reads(_plain_variables(definition))
    reads.in_block(definition.body, set())
    guards = _Guards(reads.doubtful, scope)
    guards.visit(definition)
    definition.body[:0] = guards.marks({*guards.flags}, False, definition)
    scope.variables |= {*guards.flags.values()}
