"""Turns generators, `key=` and inner functions, which numba refuses, into functions with plain loops."""

import ast
import copy
from itertools import pairwise
from typing import Any, cast

from ..sources import body_of
from . import meanings
from .scope import Comprehension, Filler, Scope, bound_in, define, fill, fresh, load, parameters

_BEST = """
found = False
LOOP
if found:
    return best
"""
_KEEP_BEST = """
key = KEY
if not found:
    best, best_key, found = item, key, True
elif key {} best_key:
    best, best_key = item, key
"""
_SORTED = "range(option)\nitems = []\nkeys = []\nfound = 0\nLOOP\nreturn items"  # `reverse` must be whole
# By insertion, which keeps equal items in order, as Python does and numba does not. NaN has no order.
_KEEP_SORTED = """
key, place = KEY, found
assert key == key
keys.append(key)
items.append(item)
found += 1
while place > 0 and (keys[place - 1] < key if option else key < keys[place - 1]):
    keys[place], items[place] = keys[place - 1], items[place - 1]
    place -= 1
keys[place], items[place] = key, item
"""
# For each built-in: the function, the step for each item, and the name and default of its option.
_FOLDS: dict[Any, tuple[str, str, str, Any]] = {
    sum: ("total = option\nLOOP\nreturn total", "total = total + item", "start", 0),
    any: ("LOOP\nreturn False", "if item: return True", "", None),
    all: ("LOOP\nreturn True", "if not item: return False", "", None),
    next: ("LOOP\nOR_DEFAULT", "return item", "default", None),
    min: (_BEST + "OR_DEFAULT", _KEEP_BEST.format("<"), "default", None),
    max: (_BEST + "OR_DEFAULT", _KEEP_BEST.format(">"), "default", None),
    sorted: (_SORTED, _KEEP_SORTED, "reverse", False),
}
_LAZY = (map, filter, zip, enumerate, reversed)
_OWN_NAMES = ("found", "best", "best_key", "key", "keys", "item", "items", "place", "total", "option")
_READ_ONCE = "a generator compiles only where it is read, by a loop or a built-in such as sum. Make it a list"
_INNER = "an inner function or a lambda compiles only if it is called with plain arguments, or is a `key`"
_REVERSED = "this loop changes what it reverses. Loop over a copy, or by index"


def _is_boolean(node: ast.expr) -> bool:
    if isinstance(node, ast.BoolOp):
        return all(map(_is_boolean, node.values))
    return isinstance(node, ast.Compare) or (isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not))


def _is_none(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _assigns(node: ast.AST) -> bool:
    """Such code cannot be moved to another function."""
    return any(isinstance(part, ast.NamedExpr | ast.Yield) for part in ast.walk(node))


def _inner_function(statement: ast.AST) -> tuple[str, ast.FunctionDef | ast.Lambda] | None:
    match statement:
        case ast.FunctionDef(name=name, decorator_list=[]):
            return name, statement
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda() as function):
            return name, function
    return None


def _nested(loops: list[ast.comprehension], body: list[ast.stmt], at: ast.AST) -> list[ast.stmt]:
    for loop in reversed(loops):
        for test in reversed(loop.ifs):
            body = fill("if TEST: BODY", at, TEST=test, BODY=body)
        body = fill("for TARGET in ITEMS: BODY", at, TARGET=loop.target, ITEMS=loop.iter, BODY=body)
    return body


def _flattened(loops: list[ast.comprehension]) -> list[ast.comprehension]:
    """A generator that another loop reads takes its steps in turn with that loop's."""
    flat = []
    for loop in loops:
        if isinstance(inner := loop.iter, ast.GeneratorExp):
            flat += _flattened(inner.generators)
            loop.iter = ast.copy_location(ast.Tuple([inner.elt], ast.Load()), inner)
        flat.append(loop)
    return flat


def _changes(name: str, node: ast.AST) -> bool:
    match node:
        case ast.Subscript(ast.Name(owner), _, ast.Store() | ast.Del()):
            return owner == name
        case ast.Attribute(ast.Name(owner), method):
            return owner == name and hasattr(list, method) and method not in ("count", "index")
    return False


def _read_first(statement: ast.AST) -> str:
    """The variable that a statement loops over, or passes to its call before anything else."""
    if isinstance(statement, ast.For):
        return getattr(statement.iter, "id", "")
    match getattr(statement, "value", None):
        case ast.Call(_, [ast.Name(name), *_]):
            return name
    return ""


def _needs_order(items: ast.expr, builtin: Any) -> bool:
    """Whether the result may depend on the order of a generator's steps."""
    if not isinstance(items, ast.GeneratorExp):
        return False
    adds_floats = builtin is sum and not (_is_boolean(items.elt) or isinstance(items.elt, ast.Constant))
    parts = (part for one in (items.elt, *items.generators[0].ifs) for part in ast.walk(one))
    return adds_floats or len(items.generators) > 1 or any(isinstance(part, ast.Call) for part in parts)


class Loops(ast.NodeTransformer):
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.lifted: list[ast.FunctionDef] = []
        self.calls: dict[str, ast.Call] = {}  # of each inner function, with the variables that it uses

    def lift_from(self, definition: ast.FunctionDef) -> list[ast.FunctionDef]:
        self._move_to_readers(definition)
        self.generic_visit(definition)
        for function in (*self.lifted, definition):
            self._decline_the_rest(function)
        return self.lifted

    def _move_to_readers(self, definition: ast.FunctionDef) -> None:
        """A generator may have a name, if it is read once, and by the first step of the next statement."""
        names = [node.id for node in ast.walk(definition) if isinstance(node, ast.Name)]
        blocks = (getattr(node, field, None) for node in ast.walk(definition) for field in ("body", "orelse"))
        for block in [block for block in blocks if isinstance(block, list)]:
            for made, after in reversed([*pairwise(block)]):
                name = _read_first(after)
                match made:
                    case ast.Assign([ast.Name(target)], value) if target == name and names.count(name) == 2:
                        if isinstance(value, ast.GeneratorExp) or self.scope.calls(value, *_LAZY):
                            Filler({name: value}).visit(after)
                            block.remove(made)

    def _is_read_whole(self, parent: ast.AST) -> bool:
        if isinstance(parent, ast.Assign):
            return all(isinstance(one, ast.Tuple) for one in parent.targets)
        method = getattr(getattr(parent, "func", None), "attr", "")
        return method in ("extend", "update") or self.scope.calls(parent, list, set, tuple)

    def _decline_the_rest(self, function: ast.FunctionDef) -> None:
        """What is left of generators becomes lists, so each must be read whole and at once."""
        for parent in ast.walk(function):
            is_loop = isinstance(parent, ast.For | ast.comprehension)
            steps = is_loop or self.scope.calls(parent, zip, enumerate, meanings.in_any_order)
            for node in ast.iter_child_nodes(parent):
                if isinstance(node, ast.FunctionDef | ast.Lambda):
                    raise self.scope.declined(node, _INNER)
                is_reversal = self.scope.calls(node, reversed) and not steps
                if (is_reversal or isinstance(node, ast.GeneratorExp)) and not self._is_read_whole(parent):
                    raise self.scope.declined(cast(ast.expr, node), _READ_ONCE)

    def visit_For(self, node: ast.For) -> Any:
        self.generic_visit(node)
        inside = [part for statement in node.body for part in ast.walk(statement)]
        for call in (part for part in ast.walk(node.iter) if self.scope.calls(part, reversed)):
            if any(_changes(getattr(call.args[0], "id", ""), part) for part in inside):
                raise self.scope.declined(node, _REVERSED)
        if not isinstance(items := node.iter, ast.GeneratorExp) or node.orelse:
            return node
        if len(items.generators) > 1 and any(isinstance(part, ast.Break) for part in inside):
            return node
        step = ast.copy_location(ast.Assign([node.target], items.elt), node)
        return _nested(items.generators, [step, *node.body], node)

    def visit_GeneratorExp(self, node: Comprehension) -> ast.expr:
        self.generic_visit(node)
        node.generators = _flattened(node.generators)
        return node

    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp

    def _lift(self, body: list[ast.stmt], arguments: list[str], at: ast.AST) -> ast.Call:
        """Makes a function of `body`. The call that it gives lacks only `arguments`."""
        definition = define(fresh("loop"), parameters(arguments), body or fill("pass", at), at)
        read = {node.id for node in ast.walk(definition) if isinstance(node, ast.Name)}
        used = sorted(read & self.scope.variables - {*bound_in(definition)})
        definition.args = parameters([*used, *arguments])
        self.scope.variables |= {*bound_in(definition)} - {definition.name}
        self.lifted.append(definition)
        return ast.copy_location(ast.Call(load(definition.name), [*map(load, used)], []), at)

    def _lift_function(self, function: ast.FunctionDef | ast.Lambda) -> ast.Call | None:
        arguments = function.args
        unusual = (arguments.defaults, arguments.posonlyargs, arguments.kwonlyargs, arguments.vararg)
        if _assigns(function) or any(unusual):
            return None
        return self._lift(body_of(function), [argument.arg for argument in function.args.args], function)

    def _is_only_called(self, name: str) -> bool:
        nodes = list(ast.walk(self.scope.definition))
        reads = {node for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
        reads -= {node.func for node in nodes if isinstance(node, ast.Call) and not node.keywords}
        reads -= {node.value for node in nodes if isinstance(node, ast.keyword) and node.arg == "key"}
        return bound_in(self.scope.definition).count(name) == 1 and all(read.id != name for read in reads)

    def visit_Assign(self, node: ast.Assign | ast.FunctionDef) -> ast.AST:
        self.generic_visit(node)
        inner = _inner_function(node)
        if inner and self._is_only_called(inner[0]) and (call := self._lift_function(inner[1])):
            self.calls[inner[0]] = call
            return ast.copy_location(ast.Pass(), node)
        return node

    visit_FunctionDef = visit_Assign

    def _apply(self, function: ast.expr, arguments: list[ast.expr]) -> ast.Call:
        if isinstance(function, ast.Lambda):
            call = self._lift_function(function)
        else:
            call = copy.deepcopy(self.calls.get(getattr(function, "id", "")))
        call = call or ast.Call(function, [], [])
        call.args += arguments
        return ast.copy_location(call, function)

    def _fold(self, node: ast.Call, builtin: Any, items: ast.expr, options: dict[Any, ast.expr]) -> ast.expr:
        whole, step, option_name, default = _FOLDS[builtin]
        parts: dict[str, Any] = {name: fresh(name) for name in _OWN_NAMES}
        parts["KEY"] = load(parts["item"])
        if "key" in options and not _is_none(options["key"]):
            parts["KEY"] = self.visit(self._apply(options["key"], [parts["KEY"]]))
        option = options.get(option_name, ast.Constant(default))
        passed = {} if isinstance(option, ast.Constant) else {parts["option"]: option}
        if not passed:
            parts["option"] = option
        body = fill(step, node, **parts)
        if isinstance(items, ast.GeneratorExp):
            loops, body = items.generators, fill("item = ITEM", node, ITEM=items.elt, **parts) + body
        else:
            loops = [ast.comprehension(ast.Name(parts["item"], ast.Store()), items, [], 0)]
        if not (builtin is next or "key" in options or _needs_order(items, builtin)):
            loops[0].iter = self.scope.call(meanings.in_any_order, loops[0].iter)
        nothing = fill("return option" if option_name in options else "raise ValueError", node, **parts)
        body = fill(whole, node, LOOP=_nested(loops, body, node), OR_DEFAULT=nothing, **parts)
        call = self._lift(body, [*passed], node)
        call.args += passed.values()
        return call

    def _as_fold(self, node: ast.Call, builtin: Any) -> ast.expr:
        (items, *more), options = node.args, {keyword.arg: keyword.value for keyword in node.keywords}
        option_name = _FOLDS[builtin][2]
        if builtin in (min, max) and more:
            if not options:
                return node
            items = ast.copy_location(ast.Tuple(node.args, ast.Load()), node)
        elif more:
            options[option_name] = more[0]
        is_known = {*options} <= {option_name, "key" if builtin in (min, max, sorted) else ""}
        has_items = builtin is not next or isinstance(items, ast.GeneratorExp)
        return self._fold(node, builtin, items, options) if is_known and has_items else node

    def _as_generator(self, node: ast.Call, builtin: Any) -> ast.expr:
        (function, items), item = node.args, fresh("item")
        self.scope.variables.add(item)
        applied = load(item) if _is_none(function) else self.visit(self._apply(function, [load(item)]))
        template = "(CALL for item in ITEMS)" if builtin is map else "(item for item in ITEMS if CALL)"
        statement: Any = fill(template, node, item=item, CALL=applied, ITEMS=items)[0]
        statement.value.generators = _flattened(statement.value.generators)
        return cast(ast.expr, statement.value)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        listed = getattr(node.args[0], "elts", []) if len(node.args) == 1 and not node.keywords else []
        if self.scope.calls(node, min, max) and len(listed) > 1:
            node.args = listed
        if getattr(node.func, "id", "") in self.calls:
            return self._apply(node.func, node.args)
        if not node.args or _assigns(node) or any(isinstance(one, ast.Starred) for one in node.args):
            return node
        function = self.scope.value_of(node.func)
        if self.scope.calls(node, map, filter) and len(node.args) == 2:
            return self._as_generator(node, function)
        return self._as_fold(node, function) if self.scope.calls(node, *_FOLDS) else node

    def visit_Expr(self, node: ast.Expr) -> Any:
        match node.value:
            case ast.Call(ast.Attribute(items, "sort"), [], named) if any(one.arg == "key" for one in named):
                in_order = self.scope.call(sorted, items)
                in_order.keywords = named
                return self.visit(fill("ITEMS[:] = NEW", node, ITEMS=copy.deepcopy(items), NEW=in_order)[0])
        return self.generic_visit(node)
