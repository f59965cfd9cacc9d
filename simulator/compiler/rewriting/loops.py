"""Turns generators, `key=` and inner functions, which numba refuses, into functions with plain loops."""

import ast
import copy
from itertools import pairwise
from typing import Any, cast

from ..sources import body_of
from . import meanings
from .scope import Scope, bound_in, define, fill, fresh, load, parameters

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


def is_boolean(node: ast.expr) -> bool:
    if isinstance(node, ast.BoolOp):
        return all(map(is_boolean, node.values))
    return isinstance(node, ast.Compare) or (isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not))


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


def _changes(name: str, block: list[ast.stmt]) -> bool:
    for node in (node for statement in block for node in ast.walk(statement)):
        is_store = isinstance(node, ast.Subscript) and not isinstance(node.ctx, ast.Load)
        is_method = (
            isinstance(node, ast.Attribute)
            and hasattr(list, node.attr)
            and node.attr not in ("count", "index")
        )
        if (is_store or is_method) and getattr(node.value, "id", "") == name:  # type: ignore[attr-defined]
            return True
    return False


class Loops(ast.NodeTransformer):
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.lifted: list[ast.FunctionDef] = []
        self.calls: dict[str, ast.Call] = {}  # of each inner function, with the variables that it uses
        self.tests: set[ast.expr] = set()  # expressions of which only the truth counts

    def lift_from(self, definition: ast.FunctionDef) -> list[ast.FunctionDef]:
        self._move_to_readers(definition)
        self.generic_visit(definition)
        for function in (*self.lifted, definition):
            self._decline_the_rest(function)
        return self.lifted

    def _is_call(self, node: ast.AST, *functions: Any) -> bool:
        return isinstance(node, ast.Call) and any(self.scope.value_of(node.func) is one for one in functions)

    def _move_to_readers(self, definition: ast.FunctionDef) -> None:
        """A generator may have a name, if it is read once, and by the first step of the next statement."""
        names = [node.id for node in ast.walk(definition) if isinstance(node, ast.Name)]
        blocks = (getattr(node, field, None) for node in ast.walk(definition) for field in ("body", "orelse"))
        for block in [block for block in blocks if isinstance(block, list)]:
            for made, after in reversed([*pairwise(block)]):
                if not (
                    isinstance(made, ast.Assign)
                    and names.count(name := getattr(made.targets[0], "id", "")) == 2
                ):
                    continue
                if isinstance(made.value, ast.GeneratorExp) or self._is_call(made.value, *_LAZY):
                    reader = after.iter if isinstance(after, ast.For) else getattr(after, "value", None)
                    if isinstance(after, ast.For) and getattr(reader, "id", "") == name:
                        after.iter = made.value
                    elif (
                        isinstance(reader, ast.Call)
                        and reader.args
                        and getattr(reader.args[0], "id", "") == name
                    ):
                        reader.args[0] = made.value
                    else:
                        continue
                    block.remove(made)

    def _decline_the_rest(self, function: ast.FunctionDef) -> None:
        """What is left of generators becomes lists, so each must be read whole and at once."""
        for parent in ast.walk(function):
            is_unpacked = isinstance(parent, ast.Assign) and all(
                isinstance(one, ast.Tuple) for one in parent.targets
            )
            extends = getattr(getattr(parent, "func", None), "attr", "") in ("extend", "update")
            is_whole = is_unpacked or extends or self._is_call(parent, list, set, tuple)
            is_loop = isinstance(parent, ast.For | ast.comprehension) or self._is_call(
                parent, zip, enumerate, meanings.in_any_order
            )
            for node in ast.iter_child_nodes(parent):
                if isinstance(node, ast.FunctionDef | ast.Lambda):
                    raise self.scope.declined(node, _INNER)
                if not is_whole and (
                    isinstance(node, ast.GeneratorExp) or (self._is_call(node, reversed) and not is_loop)
                ):
                    raise self.scope.declined(cast(ast.expr, node), _READ_ONCE)

    def visit_For(self, node: ast.For) -> Any:
        self.generic_visit(node)
        for part in ast.walk(node.iter):
            if self._is_call(part, reversed) and _changes(getattr(part.args[0], "id", ""), node.body):  # type: ignore[attr-defined]
                raise self.scope.declined(
                    node, "this loop changes what it reverses. Loop over a copy, or by index"
                )
        if not isinstance(items := node.iter, ast.GeneratorExp) or node.orelse:
            return node
        if len(items.generators) > 1 and any(isinstance(part, ast.Break) for part in ast.walk(node)):
            return node
        step = ast.copy_location(ast.Assign([node.target], items.elt), node)
        return _nested(items.generators, [step, *node.body], node)

    def visit_GeneratorExp(
        self, node: ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp
    ) -> ast.expr:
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
        call = self._lift_function(function) if isinstance(function, ast.Lambda) else None
        call = (
            call or copy.deepcopy(self.calls.get(getattr(function, "id", ""))) or ast.Call(function, [], [])
        )
        call.args += arguments
        return ast.copy_location(call, function)

    def _fold(self, node: ast.Call, builtin: Any, items: ast.expr, options: dict[Any, ast.expr]) -> ast.expr:
        whole, step, option_name, default = _FOLDS[builtin]
        names = {name: fresh(name) for name in _OWN_NAMES}
        key: ast.expr = load(names["item"])
        if "key" in options and getattr(options["key"], "value", key) is not None:
            key = self.visit(self._apply(options["key"], [key]))
        option = options.get(option_name, ast.Constant(default))
        is_constant = isinstance(option, ast.Constant)
        parts: dict[str, Any] = {"KEY": key}

        def filled(template: str, **more: Any) -> list[ast.stmt]:
            return fill(template, node, names | ({"option": option} if is_constant else {}), **parts, **more)

        if isinstance(items, ast.GeneratorExp):
            loops, body = (
                _flattened(items.generators),
                filled("item = ITEM\nSTEP", ITEM=items.elt, STEP=filled(step)),
            )
            adds_floats = builtin is sum and not (
                is_boolean(items.elt) or isinstance(items.elt, ast.Constant)
            )
            is_orderly = adds_floats or any(
                isinstance(part, ast.Call) for one in (items.elt, *loops[0].ifs) for part in ast.walk(one)
            )
        else:
            loops = [ast.comprehension(ast.Name(names["item"], ast.Store()), items, [], 0)]
            body, is_orderly = filled(step), False
        if not (is_orderly or builtin is next or "key" in options or len(loops) > 1):
            loops[0].iter = self.scope.call(meanings.in_any_order, loops[0].iter)
        body = _nested(loops, body, node)
        nothing = filled("return option" if option_name in options else "raise ValueError")
        call = self._lift(
            filled(whole, LOOP=body, OR_DEFAULT=nothing), [] if is_constant else [names["option"]], node
        )
        call.args += [] if is_constant else [option]
        return call

    def _as_fold(self, node: ast.Call) -> ast.expr | None:
        builtin = next((one for one in _FOLDS if one is self.scope.value_of(node.func)), None)
        if (
            not builtin
            or not node.args
            or _assigns(node)
            or any(isinstance(a, ast.Starred) for a in node.args)
        ):
            return None
        (items, *more), options = node.args, {keyword.arg: keyword.value for keyword in node.keywords}
        if builtin in (min, max) and not options and more:
            return None
        if builtin is next and not isinstance(items, ast.GeneratorExp):
            return None
        if builtin in (min, max) and more:
            items = ast.copy_location(ast.Tuple(node.args, ast.Load()), node)
        elif more:
            options[_FOLDS[builtin][2]] = more[0]
        if not {*options} <= {_FOLDS[builtin][2], "key" if builtin in (min, max, sorted) else ""}:
            return None
        return self._fold(node, builtin, items, options)

    def _as_generator(self, node: ast.Call) -> ast.expr | None:
        builtin = self.scope.value_of(node.func)
        if not (builtin is map or builtin is filter) or len(node.args) != 2 or _assigns(node):
            return None
        (function, items), item = node.args, fresh("item")
        self.scope.variables.add(item)
        is_none = getattr(function, "value", function) is None
        applied = load(item) if is_none else self.visit(self._apply(function, [load(item)]))
        template = "(CALL for item in ITEMS)" if builtin is map else "(item for item in ITEMS if CALL)"
        statement: Any = fill(template, node, {"item": item}, CALL=applied, ITEMS=items)[0]
        statement.value.generators = _flattened(statement.value.generators)
        return cast(ast.expr, statement.value)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        listed = getattr(node.args[0], "elts", []) if len(node.args) == 1 and not node.keywords else []
        if self._is_call(node, min, max) and len(listed) > 1:
            node.args = listed
        if getattr(node.func, "id", "") in self.calls:
            return self._apply(node.func, node.args)
        return self._as_fold(node) or self._as_generator(node) or node

    def visit_Expr(self, node: ast.Expr) -> Any:
        match node.value:
            case ast.Call(ast.Attribute(items, "sort"), [], keywords) if any(
                k.arg == "key" for k in keywords
            ):
                in_order = self.scope.call(sorted, items)
                in_order.keywords = keywords
                node.value = self.scope.call(meanings.replace_all, copy.deepcopy(items), in_order)
        return self.generic_visit(node)

    def visit_If(self, node: ast.If | ast.While | ast.IfExp | ast.Assert) -> ast.AST:
        self.tests.add(node.test)
        return self.generic_visit(node)

    visit_While = visit_IfExp = visit_Assert = visit_If

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        """`move or other` becomes a test, which `Operators` makes safe for None."""
        if node in self.tests:
            self.tests.update(node.values)
        self.generic_visit(node)
        if node in self.tests or all(map(is_boolean, node.values[:-1])) or _assigns(node):
            return node
        *firsts, last = node.values
        template = f"first = VALUE\nif {'not' * isinstance(node.op, ast.And)} first: return first"
        body = [
            one for value in firsts for one in fill(template, node, {"first": fresh("first")}, VALUE=value)
        ]
        return self._lift([*body, *fill("return LAST", node, LAST=last)], [], node)
