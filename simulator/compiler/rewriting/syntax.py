"""The syntax that is known to keep Python's meaning. Any other is declined."""

import ast

from ..declining import declined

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
_INNER = ast.Lambda | ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def _unknown(node: ast.AST) -> str:
    if not isinstance(node, _KNOWN):
        return (
            _WORDS.get(type(node))
            or ("this pattern" if isinstance(node, ast.pattern) else "")
            or (f"`{type(node).__name__.lower()}`")
        )
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Del):
        return "`del` of a variable"
    if isinstance(node, _INNER) and any(isinstance(part, ast.NamedExpr) for part in ast.walk(node)):
        return "`:=` inside a comprehension or a lambda"
    return ""


def decline_unknown(definition: ast.FunctionDef, file: str) -> None:
    for node in ast.walk(definition):
        if words := _unknown(node):
            raise declined(
                file, getattr(node, "lineno", definition.lineno), f"{words} is not among what compiles"
            )
