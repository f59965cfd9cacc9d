"""A function's syntax tree, readied for rewriting, and what the names in it stand for."""

import ast
import builtins
from collections.abc import Mapping
from copy import deepcopy
from itertools import count
from types import FunctionType
from typing import Any, TypeGuard

from ..declining import WRITTEN, NotCompilable, declined
from ..sources import body_of, node_of

UNKNOWN = object()
_serial = count()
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
        self.names = function.__globals__ | self.cells | {WRITTEN: function}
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
    """Leaves no text, only syntax that keeps its meaning, and no name twice."""
    _Silence().visit(definition)
    for node in ast.walk(definition):
        if words := _unknown(node):
            line = getattr(node, "lineno", definition.lineno)
            raise declined(file, line, f"{words} is not among what compiles")
    _rename_inner(definition)
