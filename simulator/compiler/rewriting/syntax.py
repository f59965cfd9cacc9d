"""Readies a function for rewriting: no text, only syntax that keeps its meaning, no name twice."""

import ast
from typing import Any

from ..declining import declined
from .scope import bound_in, fresh, load

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_KNOWN = (
    *(ast.operator, ast.unaryop, ast.boolop, ast.cmpop, ast.expr_context),
    *(ast.FunctionDef, ast.Lambda, ast.arguments, ast.arg, ast.Return, ast.Yield, ast.Call, ast.keyword),
    *(ast.Assign, ast.AugAssign, ast.NamedExpr, ast.Delete, ast.Expr, ast.Pass),
    *(ast.If, ast.For, ast.While, ast.Break, ast.Continue, ast.Raise, ast.Assert),
    *(ast.Match, ast.match_case, ast.MatchValue, ast.MatchOr, ast.MatchAs),
    *(ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.IfExp, ast.Compare),
    *(ast.Constant, ast.Name, ast.Attribute, ast.Subscript, ast.Slice, ast.Starred),
    *(ast.Tuple, ast.List, ast.Set, ast.Dict),
    *(ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, ast.comprehension),
)
_WORDS = {
    ast.JoinedStr: "an f-string",
    ast.ClassDef: "`class`",
    ast.ImportFrom: "`import`",
    ast.YieldFrom: "`yield from`",
}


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


def _unknown(node: ast.AST) -> str:
    if not isinstance(node, _KNOWN):
        word = "this pattern" if isinstance(node, ast.pattern) else f"`{type(node).__name__.lower()}`"
        return _WORDS.get(type(node), word)
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Del):
        return "`del` of a variable"
    is_inner = isinstance(node, ast.Lambda | Comprehension)
    if is_inner and any(isinstance(part, ast.NamedExpr) for part in ast.walk(node)):
        return "`:=` inside a comprehension or a lambda"
    return ""


def _rename(nodes: list[ast.AST], names: set[str]) -> None:
    new = {name: fresh(name) for name in names}
    for node in (part for root in nodes for part in ast.walk(root)):
        for field in ("id", "name", "arg"):
            if getattr(node, field, None) in new and not isinstance(node, ast.keyword):
                setattr(node, field, new[getattr(node, field)])


def _rename_inner(definition: ast.FunctionDef) -> None:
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


def prepare(definition: ast.FunctionDef, file: str) -> None:
    _Silence().visit(definition)
    for node in ast.walk(definition):
        if words := _unknown(node):
            line = getattr(node, "lineno", definition.lineno)
            raise declined(file, line, f"{words} is not among what compiles")
    _rename_inner(definition)
