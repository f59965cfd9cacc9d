"""Follows the kinds of values through a user's function, and finds what is to be declined or checked."""

import operator
from collections.abc import Callable, Sequence
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numba.core import ir, types, typing

from ...core.primitives.hints import Role, role_of
from ...players.dependencies import has_role
from ..declining import NotCompilable
from ..lowering import Pointer, bare
from ..rewriting import meanings
from ..rewriting.constants import AS_WRITTEN
from . import allowed, kinds
from .kinds import NOTHING, Frozen, Kinds, classes, inside, is_number, items, just, of_type, together
from .operations import CHANGEABLE, Operations, holds, index_of, operator_of

OPERATIONS = {abs: abs, pow: operator.pow}
_STABLE = ("stable", "mergesort")
_LISTING = (list, set, tuple, meanings.backwards)


class Outcome(NamedTuple):
    returned: Kinds
    arguments: tuple[Kinds, ...]  # as the function leaves them
    # For each operation: the narrow types that it must fit, and `int` if its floats may be whole numbers.
    checks: dict[Any, set[type]]
    fault: NotCompilable | None


class Flow:
    """One function with one set of types. Its machine code has the checks of the `usual` outcome."""

    def __init__(self, function_ir: Any, typemap: Any, calltypes: Any, arguments: Sequence[Any]) -> None:
        blocks = (block for _, block in sorted(function_ir.blocks.items()))
        self.statements = [one for block in blocks for one in block.body if not isinstance(one, ir.Del)]
        self.typemap, self.calltypes, function = typemap, calltypes, function_ir.func_id.func
        self.names, self.variables = function.__globals__, function.__code__.co_varnames
        self.sources = {one.target.name: one.value for one in self.statements if isinstance(one, ir.Assign)}
        self.given = cache(self._given)
        self.constant: Callable[[Any], Kinds] = cache(self._constant)
        self.usual = _Walk(self, tuple(map(of_type, arguments))).outcome()

    def type_of(self, variable: Any) -> Any:
        return bare(self.typemap[variable.name])

    def _constant(self, node: Any) -> Kinds:
        return kinds.of_value(self.names.get(getattr(node, "name", "") + AS_WRITTEN, node.value))

    def _given(self, arguments: tuple[Kinds, ...]) -> Outcome:
        outcome = _Walk(self, arguments).outcome()
        for node, checks in outcome.checks.items():
            if not checks <= self.usual.checks[node]:
                return outcome._replace(fault=allowed.declined_at(node.loc, allowed.NARROW))
        return outcome

    def callee(self, call: Any) -> tuple[Any, Any]:
        """The function and None, or the name of the method and the variable whose method it is."""
        called = self.typemap[call.func.name]
        if isinstance(called, types.BoundFunction):
            source = self.sources[call.func.name]
            while isinstance(source, ir.Var):  # it was carried past a test among its arguments
                source = self.sources[source.name]
            return (source.attr, source.value) if getattr(source, "op", "") == "getattr" else (called, None)
        if isinstance(called, types.Dispatcher):
            return called.dispatcher.py_func, None
        return called.typing_key if isinstance(called, types.Function) else called, None


class _Walk(Operations):
    def __init__(self, flow: Flow, arguments: tuple[Kinds, ...]) -> None:
        super().__init__(flow.type_of)
        self.flow = flow
        self.arguments, self.returned, self.parameters = arguments, NOTHING, list[str]()

    def outcome(self) -> Outcome:
        before = None
        while before != self.kinds:
            before, self.faults, self.parameters = dict(self.kinds), [], []
            for statement in self.flow.statements:
                self.statement = statement
                self._step(statement)
        fault = next(iter(self.faults), None)
        if isinstance(fault, tuple):
            fault = allowed.declined_at(*fault)
        return Outcome(self.returned, tuple(self.kinds[name] for name in self.parameters), self.checks, fault)

    def _each(self, variable: Any, in_order: bool = True) -> Kinds:
        source = self.flow.sources.get(variable.name)
        if getattr(source, "op", "") == "call" and self.flow.callee(source)[0] is meanings.in_any_order:
            return items(self._of(variable))
        return super()._each(variable, in_order)

    def _step(self, statement: Any) -> None:
        match statement:
            case ir.Assign(target=target, value=value):
                if self._is_allowed(target):
                    self._give(target, self._value(value, target))
            case ir.Return(value=value):
                self._need(not isinstance(self.type_of(value), types.IteratorType), allowed.ITERATOR)
                self.returned |= self._of(value)
            case ir.SetItem() | ir.StaticSetItem():
                self._store(statement.target, index_of(statement), statement.value)
            case ir.DelItem():
                self._index(statement.target, statement.index)
            case ir.SetAttr() | ir.Branch() | ir.Jump() | ir.StaticRaise() | ir.PopBlock():
                pass
            case _:
                self._need(False, "this statement is not among what compiles")

    def _is_allowed(self, variable: Any) -> bool:
        compiled = self.type_of(variable)
        if isinstance(compiled, types.IteratorType) and not isinstance(compiled, types.NumpyFlatType):
            self._need(variable.unversioned_name not in self.flow.variables, allowed.ITERATOR)
        parts = compiled if isinstance(compiled, types.BaseTuple) else [compiled]
        numbers = (one for one in parts if isinstance(one, types.Array | types.Number))
        is_known = all(bare(getattr(one, "dtype", one)) in allowed.NUMBERS for one in numbers)
        self._need(is_known, allowed.TOO_LARGE)
        return is_known

    def _value(self, node: Any, target: Any) -> Kinds:
        result = self.type_of(target)
        match node:
            case ir.Const() | ir.Global() | ir.FreeVar():
                return self.flow.constant(node)
            case ir.Arg(index=index):
                self.parameters.append(target.name)
                return self.arguments[int(index)]
            case ir.Var():
                if isinstance(result, CHANGEABLE):
                    self._give(node, self._of(target))
                return self._of(node)
            case ir.Yield(value=value):
                self.returned |= inside(self._of(value))
                return NOTHING
        match node.op:
            case "binop" | "inplace_binop":
                is_in_place = node.op == "inplace_binop" and self.type_of(node.lhs).mutable
                operation = node.fn if is_in_place else operator_of(node)
                found = self._operation(node, operation, [node.lhs, node.rhs], result)
                if is_in_place and isinstance(result, CHANGEABLE):
                    self._extend(node.lhs, node.rhs)
                return found
            case "unary":
                return self._operation(node, node.fn, [node.value], result)
            case "call":
                return self._call(node, result)
            case "getattr":
                return self._attribute(node.value, node.attr, result)
            case "getitem" | "static_getitem":
                return self._item(node, target)
            case "getiter":
                return inside(self._each(node.value))
            case "exhaust_iter" if not isinstance(self.type_of(node.value), types.BaseTuple):
                return inside(self._each(node.value))
            case "iternext" | "exhaust_iter" | "cast":
                return self._of(node.value)
            case "pair_first":
                return items(self._of(node.value))
            case "build_tuple":
                return together(map(self._of, node.items))
            case "build_list" | "build_set":
                return inside(NOTHING.union(*map(self._of, node.items)))
            case "build_map":
                for key, value in node.items:
                    self._store(target, key, value)
            case _:
                self._need(node.op in ("pair_second", "null", "undef"), "this is not among what compiles")
        return NOTHING

    def _call(self, node: Any, result: Any) -> Kinds:
        (function, owner), given = self.flow.callee(node), node.args
        if isinstance(self.flow.typemap[node.func.name], types.Dispatcher) and has_role(function, Role.USER):
            return self._users(node)
        if isinstance(function, types.NamedTupleClass):
            named = {name: self._of(one) for name, one in node.kws}
            return together(function.instance_class(*self._positional(node), **named))
        is_engines = isinstance(self.type_of(owner), Pointer) if owner is not None else _is_engines(function)
        if is_engines:
            self._not_frozen(*given)
            return of_type(result)
        self._need(node.vararg is None or function is range, "`*` is not among what compiles here")
        if owner is not None and isinstance(self.type_of(owner), types.Array):
            return self._numpy(node, function, [owner, *given], result)
        if owner is not None:
            return self._method(function, owner, given, result)
        if getattr(function, "__module__", None) == "numpy" or isinstance(function, np.ufunc):
            return self._numpy(node, function, given, result)
        return self._function(node, function, given, result)

    def _function(self, node: Any, function: Any, given: Sequence[Any], result: Any) -> Kinds:
        if function in OPERATIONS:
            return self._operation(node, OPERATIONS[function], given, result)
        if function is meanings.each and is_number(self.type_of(given[0])):
            return inside(self._each(given[0]))
        if function is meanings.in_any_order:
            self._need(not isinstance(result, types.Set) or "float" not in str(result), allowed.SET_ORDER)
            return inside(self._each(given[0], in_order=False))
        if function in (meanings.each, meanings.as_float):
            return self._of(given[0])
        if function in _LISTING:
            return inside(self._each(given[0], in_order=function is not set)) if given else NOTHING
        if function is zip:
            return inside(together(map(self._each, given)))
        if function is enumerate:
            return inside(together([just(int), self._each(given[0])]))
        are_numbers = all(is_number(self.type_of(one)) for one in given)
        if function in (min, max, divmod) and len(given) > 1 and are_numbers:
            self._not_float32(given)
            if function is divmod:
                return inside(self._arithmetic(node, operator.floordiv, given, result.dtype))
            return NOTHING.union(*map(self._of, given))
        if function in (meanings.look_up, meanings.get):
            self._not_frozen(given[2])
            return items(self._of(given[1])).union(*map(self._of, given[3:]))
        if function is round and len(given) + len(node.kws) == 2:
            self._need(len(given) == 2 and self._written_out(given[1]) in range(16), allowed.DIGITS)
            self._not_float32(given)
            return self._of(given[0])
        if function in (meanings.dot, *meanings.STATISTICS.values()):
            return self._summed(function, given, result)
        if isinstance(function, types.NumberClass):
            self._need(given and is_number(self.type_of(given[0])), "this takes one number. Use np.array()")
            return of_type(result, "numpy")
        if function in (meanings.length, meanings.contains):
            self._each(given[-1], in_order=False)
        if function in (range, slice):
            self._whole(*given)
        if function is meanings.contains:
            self._not_frozen(given[0])
        if function in (meanings.contains, float) or getattr(function, "__module__", None) == "math":
            self._not_float32(given)
        if function is bool and given and isinstance(self.type_of(given[0]), types.Array):
            self._not_frozen(given[0])
        is_known = function in allowed.PYTHON or getattr(function, "__module__", None) == meanings.__name__
        self._need(is_known, allowed.unknown(getattr(function, "__name__", "this call")))
        return of_type(result, "python")

    def _written_out(self, variable: Any) -> Any:
        return getattr(self.flow.typemap[variable.name], "literal_value", None)

    def _summed(self, function: Any, given: Sequence[Any], result: Any) -> Kinds:
        first = self.type_of(given[0])
        if isinstance(first, Pointer):  # a game's own view, of the same name
            return of_type(result)
        self._not_float32(given)
        if function is meanings.dot:
            found = [classes(self._of(one)) - {Frozen} for one in given]
            made = {np.result_type(*(np.array(one(1)) for one in pair)) for pair in product(*found)}
            self._need(all(one in (np.int64, np.float64) for one in made), allowed.NARROW)
            self._need(any(isinstance(self.type_of(one), types.Array) for one in given), "`@` needs an array")
        return of_type(result, "numpy")

    def _numpy(self, node: Any, function: Any, given: Sequence[Any], result: Any) -> Kinds:
        name, named = getattr(function, "__name__", function), dict(node.kws)
        if function in allowed.UFUNCS:
            if len(given) == function.nin and not named:
                return self._operation(node, function, given, result)
            self._need(False, "`out` is not among what compiles. Assign the result, as in row[:] = ...")
        self._need(name in allowed.NUMPY, allowed.unknown(f"np.{name}"))
        self._need("out" not in named and (name != "clip" or len(given) < 4), allowed.unknown("out"))
        found = classes(of_type(result, "numpy").union(*map(self._of, [*given, *named.values()])))
        self._need(name in allowed.ANY_WIDTH or not any(map(kinds.is_narrow, found)), allowed.NARROW)
        if any(issubclass(one, kinds.FLOATS) for one in found):  # they are added in another order
            self._need(name not in ("sum", "arange", "bincount"), allowed.unknown(f"{name} of floats"))
        if name == "argsort":
            self._need("kind" in named and self._written_out(named["kind"]) in _STABLE, allowed.TIES)
        return of_type(result, "python" if name in ("item", "array_equal") else "numpy")

    def _method(self, name: str, owner: Any, given: Sequence[Any], result: Any) -> Kinds:
        compiled, held = self.type_of(owner), items(self._of(owner))
        if isinstance(compiled, types.DictType):
            if name == "__setitem__":  # in a comprehension
                self._store(owner, *given)
            if given:
                self._index(owner, given[0])
                for default in given[1:]:
                    self._need(holds(compiled.value_type, self.type_of(default)), allowed.MIXED)
                return items(held, 1).union(*map(self._of, given[1:]))
            return inside(items(held, int(name == "values")) if name in ("keys", "values") else held)
        if not isinstance(compiled, CHANGEABLE) or name in ("sort", "reverse", "clear"):
            return of_type(result, "python")
        if name in ("insert", "pop"):
            self._whole(*given[:1])
        if name in ("append", "insert", "add"):
            self._put(owner, given[-1])
        elif name in ("index", "count", "remove", "discard"):
            self._not_frozen(given[0])
            self._need(holds(compiled.dtype, self.type_of(given[0])), allowed.MIXED)
        elif name != "pop" and given:
            self._extend(owner, given[0])
        return held if name == "pop" else self._of(owner) if result == compiled else of_type(result, "python")

    def _positional(self, node: Any) -> list[Kinds]:
        starred = range(len(self.type_of(node.vararg)) if node.vararg else 0)
        return [*map(self._of, node.args), *(items(self._of(node.vararg), place) for place in starred)]

    def _users(self, node: Any) -> Kinds:
        signature, dispatcher = self.flow.calltypes[node], self.flow.typemap[node.func.name].dispatcher
        flow = dispatcher.overloads[signature.args].metadata.get(Flow)
        if flow is None:
            self._need(False, "a function that is made here or by numba is not among what compiles")
            return NOTHING
        given = typing.fold_arguments(
            signature.pysig,
            self._positional(node),
            {name: self._of(one) for name, one in node.kws},
            lambda place, parameter, found: found,
            lambda place, parameter, default: kinds.of_value(default),
            lambda place, parameter, starred: together(starred),
        )
        outcome = flow.given(tuple(given))
        self.faults += [outcome.fault] if outcome.fault else []
        for variable, left in zip(node.args, outcome.arguments, strict=False):
            if isinstance(self.type_of(variable), CHANGEABLE):
                self._give(variable, left)
        return outcome.returned  # type: ignore[no-any-return]


def _is_engines(function: Any) -> bool:
    module = getattr(function, "__module__", None)
    return role_of(module) is not Role.USER and module != meanings.__name__
