"""Follows the kinds of values through a user's function, and finds what is to be declined or checked."""

import operator
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numba.core import ir, types, typing

from ...players.reach import has_role
from ...primitives.hints import Role, role_of
from ...primitives.sets import SmallSet
from ..declining import NotCompilable
from ..lowering import Pointer
from ..rewriting import meanings
from ..rewriting.constants import AS_WRITTEN
from . import allowed, kinds
from .kinds import NOTHING, Frozen, Kinds, bare, classes, inside, is_number, items, just, of_type, together

OPERATIONS = {meanings.equal: operator.eq, meanings.unequal: operator.ne, abs: abs, pow: operator.pow}
_CHANGEABLE = types.List | types.Set | types.DictType
_NAMESPACES = Pointer | types.Module | types.Record | types.EnumClass
_UNCHANGED = (meanings.each, meanings.present, meanings.as_float)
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
        self.given, self.constant = cache(self._given), cache(self._constant)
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


def _cell(compiled: Any) -> Any:
    """What a container holds."""
    return compiled.value_type if isinstance(compiled, types.DictType) else bare(compiled.dtype)


def _holds(place: Any, value: Any) -> bool:
    """Whether a value stays what it is in a place of that type."""
    place, value = bare(place), bare(value)
    if isinstance(place, types.BaseTuple) and isinstance(value, types.BaseTuple):
        return all(map(_holds, place, value))
    if is_number(place) and is_number(value):
        return bool(np.can_cast(kinds.numpy_class(value), kinds.numpy_class(place)))
    return not is_number(place) and not is_number(value)


class _Walk:
    def __init__(self, flow: Flow, arguments: tuple[Kinds, ...]) -> None:
        self.flow, self.type_of, self.arguments = flow, flow.type_of, arguments
        self.kinds: dict[str, Kinds] = defaultdict(frozenset)
        self.checks: dict[Any, set[type]] = defaultdict(set)
        self.returned, self.parameters = NOTHING, list[str]()
        self.faults: list[NotCompilable | tuple[Any, str]] = []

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

    def _need(self, condition: object, reason: str) -> None:
        if not condition:
            self.faults.append((self.statement.loc, reason))

    def _of(self, variable: Any) -> Kinds:
        return self.kinds[variable.name]

    def _give(self, variable: Any, found: Kinds) -> None:
        self.kinds[variable.name] |= kinds.fitting(found, self.type_of(variable))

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
            case ir.SetAttr() | ir.DelItem() | ir.Branch() | ir.Jump() | ir.StaticRaise() | ir.PopBlock():
                pass
            case _:
                self._need(False, "this statement is not among what compiles")

    def _is_allowed(self, variable: Any) -> bool:
        compiled = self.type_of(variable)
        if isinstance(compiled, types.IteratorType) and not isinstance(compiled, types.NumpyFlatType):
            self._need(variable.unversioned_name not in self.flow.variables, allowed.ITERATOR)
        parts = compiled if isinstance(compiled, types.BaseTuple) else [compiled]
        cells = [bare(one.dtype if isinstance(one, types.Array) else one) for one in parts]
        is_known = all(
            cell in allowed.NUMBERS
            for one, cell in zip(parts, cells, strict=True)
            if isinstance(one, types.Array | types.Number)
        )
        self._need(is_known, allowed.TOO_LARGE)
        return is_known

    def _value(self, node: Any, target: Any) -> Kinds:
        result = self.type_of(target)
        match node:
            case ir.Const() | ir.Global() | ir.FreeVar():
                return self.flow.constant(node)
            case ir.Arg(index=index):
                self.parameters.append(target.name)
                return self.arguments[index]
            case ir.Var():
                if isinstance(result, _CHANGEABLE):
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
                if is_in_place and isinstance(result, _CHANGEABLE):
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

    def _each(self, variable: Any, in_order: bool = True) -> Kinds:
        compiled = self.type_of(variable)
        source = self.flow.sources.get(variable.name)
        if getattr(source, "op", "") == "call" and self.flow.callee(source)[0] is meanings.in_any_order:
            return items(self._of(variable))
        self._need(not (in_order and isinstance(compiled, types.Set)), allowed.SET_ORDER)
        if is_number(compiled):
            self._need(SmallSet in classes(self._of(variable)), allowed.NOT_A_SET)
            return just(int)
        found = items(self._of(variable))
        return items(found, 0) if isinstance(compiled, types.DictType) else found

    def _not_frozen(self, *variables: Any) -> None:
        self._need(all(Frozen not in classes(self._of(one)) for one in variables), allowed.FROZEN)

    def _not_float32(self, variables: Sequence[Any]) -> None:
        """NumPy rounds the other number to 32 bits, even to compare them."""
        self._need(all(np.float32 not in classes(self._of(one)) for one in variables), allowed.NARROW)

    def _operation(self, node: Any, operation: Any, operands: Sequence[Any], result: Any) -> Kinds:
        compiled = [self.type_of(one) for one in operands]
        if operation in (operator.is_, operator.is_not):
            self._need(types.none in compiled or isinstance(compiled[0], types.EnumMember), allowed.IDENTITY)
        if operation is operator.contains:  # in a chain of comparisons
            self._need(getattr(compiled[0], "dtype", None) == compiled[1], allowed.MIXED)
        if operation in (operator.is_, operator.is_not, operator.not_, operator.contains):
            return just(bool)
        self._not_frozen(*operands)
        self._not_float32(operands)
        if all(is_number(one) or isinstance(one, types.Array) for one in compiled):
            return self._arithmetic(node, operation, operands, result)
        has_array = any(isinstance(one, types.Array) for one in compiled)
        self._need(not has_array, "an array is combined only with a number or another array. Use np.array()")
        found = NOTHING.union(*(items(self._of(one)) for one in operands if not is_number(self.type_of(one))))
        if operation in allowed.COMPARISONS:
            return just(bool, *(np.bool_ for one in classes(found) if issubclass(one, np.generic)))
        return inside(found)

    def _arithmetic(self, node: Any, operation: Any, operands: Sequence[Any], result: Any) -> Kinds:
        are_arrays = [isinstance(self.type_of(one), types.Array) for one in operands]
        is_numpys = any(are_arrays) or isinstance(operation, np.ufunc)
        if any(are_arrays) and operation.__name__.endswith(("shift", "pow")):
            is_square = operation.__name__.endswith("pow") and node.op != "call" and node.static_rhs == 2
            self._need(is_square, "a shift or a power of an array compiles only as `** 2`. Use a loop")
        compiled, found = kinds.numpy_class(result), set()
        for given in product(*(classes(self._of(one)) - {Frozen} for one in operands)):
            made = kinds.result_of(operation, *zip(given, are_arrays, strict=True))
            are_bools = all(one in kinds.BOOLS for one in given)
            reason = allowed.BOOLS if are_bools else allowed.NARROW
            if made is None:
                self._need(False, allowed.BOOLS if are_bools else allowed.MIXED)
                continue
            found.add(made)
            if is_numpys:
                self._need(np.dtype(made) == compiled or (made, compiled) == (np.int64, np.float64), reason)
            elif operation is operator.invert and are_bools:
                self._need((made is np.bool_) == (compiled is np.bool_), allowed.INVERTED)
            elif kinds.is_narrow(made):
                self._need(isinstance(result, types.Integer), reason)
                self.checks[node].add(made)
            elif isinstance(result, types.Float) and not any(issubclass(one, kinds.FLOATS) for one in given):
                self._need(operation is not operator.pow or made is int, allowed.MIXED)
                self.checks[node].add(int)
            self._need(is_numpys or not (operation is operator.add and made is np.bool_), allowed.BOOLS)
        return just(*found)

    def _attribute(self, owner: Any, name: str, result: Any) -> Kinds:
        compiled, found = self.type_of(owner), self._of(owner)
        if isinstance(compiled, _NAMESPACES):
            return of_type(result, "engine" if isinstance(compiled, Pointer) else "python")
        if name in getattr(compiled, "fields", ()):
            return items(found, compiled.fields.index(name))
        is_known = any(isinstance(compiled, one) and name in its for one, its in allowed.ATTRIBUTES.items())
        self._need(is_known, allowed.unknown(f".{name}"))
        self._need(((), Frozen) not in found or name == "index", allowed.FROZEN)
        if name == "bit_length":
            self._need(classes(found) <= {bool, int, SmallSet}, "NumPy has no `bit_length`. Use int() first")
        return found if name in ("T", "flat") else of_type(result, "python")

    def _index(self, owner: Any, index: Any) -> None:
        compiled, chosen = self.type_of(owner), self.type_of(index)
        if isinstance(compiled, types.DictType):
            self._need(_holds(compiled.key_type, chosen), allowed.MIXED)
        elif isinstance(compiled, types.Array):
            self._not_frozen(index)
            parts = [*map(bare, chosen)] if isinstance(chosen, types.BaseTuple) else [chosen]
            arrays = [one for one in parts if isinstance(one, types.Array)]
            self._need(
                all(isinstance(one, types.Integer | types.SliceType | types.Array) for one in parts)
                and (len(parts) == 1 or len(arrays) <= (compiled.ndim == 2))
                and (arrays or not classes(self._of(index)) & {*kinds.BOOLS}),
                allowed.INDEX,
            )
            self._need(
                ((), Frozen) not in self._of(owner) or (parts == [chosen] and not arrays), allowed.FROZEN
            )
        else:
            is_known = isinstance(
                compiled, types.List | types.BaseTuple | types.NumpyFlatType | types.UnicodeType
            )
            self._need(is_known, "this cannot be indexed in compiled code")

    def _item(self, node: Any, target: Any) -> Kinds:
        owner, index, compiled = node.value, index_of(node), self.type_of(node.value)
        if index is not None:
            self._index(owner, index)
        if isinstance(node.index, slice) or (
            index is not None and isinstance(self.type_of(index), types.SliceType)
        ):
            is_tuple = isinstance(compiled, types.BaseTuple)
            return (
                inside(items(self._of(owner))) | self._of(owner) & just(Frozen)
                if is_tuple
                else self._of(owner)
            )
        is_dict = isinstance(compiled, types.DictType)
        if isinstance(self.type_of(target), _CHANGEABLE):
            self._give(owner, inside(inside(self._of(target), 1) if is_dict else self._of(target)))
        if isinstance(compiled, types.BaseTuple) and isinstance(node.index, int):
            return items(self._of(owner), node.index % len(compiled))
        return items(items(self._of(owner)), 1) if is_dict else items(self._of(owner))

    def _store(self, owner: Any, index: Any, value: Any) -> None:
        self._index(owner, index)
        compiled, given = self.type_of(owner), self.type_of(value)
        if isinstance(compiled, types.Array):
            is_whole = is_number(given) or isinstance(given, types.Array)
            self._need(
                is_whole or (hasattr(given, "dtype") and _holds(compiled.dtype, given.dtype)), allowed.MIXED
            )
        elif isinstance(compiled, types.DictType):
            self._need(_holds(compiled.value_type, given), allowed.MIXED)
            self._give(owner, inside(together([self._of(index), self._of(value)])))
        elif isinstance(self.type_of(index), types.SliceType):
            self._extend(owner, value)
        elif isinstance(compiled, types.List):
            self._put(owner, value)

    def _put(self, owner: Any, value: Any) -> None:
        self._need(_holds(self.type_of(owner).dtype, self.type_of(value)), allowed.MIXED)
        self._give(owner, inside(self._of(value)))

    def _extend(self, owner: Any, more: Any) -> None:
        compiled, given = self.type_of(owner), self.type_of(more)
        if not is_number(given):
            parts = given if isinstance(given, types.BaseTuple) else [getattr(given, "dtype", types.none)]
            self._need(all(_holds(compiled.dtype, one) for one in parts), allowed.MIXED)
            self._give(owner, inside(self._each(more, isinstance(compiled, types.List))))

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
        if owner is not None and not isinstance(self.type_of(owner), types.Array):
            return self._method(function, owner, given, result)
        if (
            owner is not None
            or getattr(function, "__module__", None) == "numpy"
            or isinstance(function, np.ufunc)
        ):
            return self._numpy(node, function, [owner, *given] if owner is not None else given, result)
        return self._function(node, function, given, result)

    def _function(self, node: Any, function: Any, given: Sequence[Any], result: Any) -> Kinds:
        if function in OPERATIONS:
            return self._operation(node, OPERATIONS[function], given, result)
        if function is meanings.each and is_number(self.type_of(given[0])):
            return inside(self._each(given[0]))
        if function is meanings.in_any_order:
            self._need(not isinstance(result, types.Set) or "float" not in str(result), allowed.SET_ORDER)
            return inside(self._each(given[0], in_order=False))
        if function in _UNCHANGED:
            return self._of(given[0])
        if function in _LISTING:
            in_order = function is not set
            return inside(self._each(given[0], in_order)) if given else NOTHING
        if function is zip:
            return inside(together(map(self._each, given)))
        if function is enumerate:
            return inside(together([just(int), self._each(given[0])]))
        if (
            function in (min, max, divmod)
            and len(given) > 1
            and all(is_number(self.type_of(one)) for one in given)
        ):
            self._not_float32(given)
            if function is divmod:
                return inside(self._arithmetic(node, operator.floordiv, given, result.dtype))
            return NOTHING.union(*map(self._of, given))
        if function in (meanings.look_up, meanings.get):
            self._not_frozen(given[2])
            return items(self._of(given[1])).union(*map(self._of, given[3:]))
        if function is round and len(given) + len(node.kws) == 2:
            digits = getattr(self.flow.typemap[given[-1].name], "literal_value", None)
            self._need(
                len(given) == 2 and digits in range(16), "round() compiles with 0 to 15 digits, written out"
            )
            self._not_float32(given)
            return self._of(given[0])
        if function in (meanings.dot, *meanings.STATISTICS.values()):
            return self._summed(function, given, result)
        if isinstance(function, types.NumberClass):
            self._need(given and is_number(self.type_of(given[0])), "this takes one number. Use np.array()")
            return of_type(result, "numpy")
        if function in (meanings.length, meanings.contains):
            self._each(given[-1], in_order=False)
        if function is meanings.contains:
            self._not_frozen(given[0])
            self._not_float32(given)
        if function in (meanings.truth, bool) and given and isinstance(self.type_of(given[0]), types.Array):
            self._not_frozen(given[0])
        is_known = function in allowed.PYTHON or getattr(function, "__module__", None) == meanings.__name__
        self._need(is_known, allowed.unknown(getattr(function, "__name__", "this call")))
        return of_type(result, "python")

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
        if name in ("sum", "arange", "bincount"):  # floats are added in another order
            self._need(
                not any(issubclass(one, kinds.FLOATS) for one in found), allowed.unknown(f"{name} of floats")
            )
        if name == "argsort":
            kind = (
                getattr(self.flow.typemap[named["kind"].name], "literal_value", "") if "kind" in named else ""
            )
            self._need(kind in ("stable", "mergesort"), allowed.TIES)
        return of_type(result, "python" if name in ("item", "array_equal") else "numpy")

    def _method(self, name: str, owner: Any, given: Sequence[Any], result: Any) -> Kinds:
        compiled, held = self.type_of(owner), items(self._of(owner))
        if isinstance(compiled, types.DictType):
            if given:
                self._index(owner, given[0])
                self._need(
                    all(_holds(_cell(compiled), self.type_of(one)) for one in given[1:]), allowed.MIXED
                )
                return items(held, 1).union(*map(self._of, given[1:]))
            return inside(items(held, int(name == "values")) if name in ("keys", "values") else held)
        if not isinstance(compiled, _CHANGEABLE) or name in ("sort", "reverse", "clear"):
            return of_type(result, "python")
        if name in ("append", "insert", "add"):
            self._put(owner, given[-1])
        elif name in ("index", "count", "remove", "discard"):
            self._not_frozen(given[0])
            self._need(_holds(compiled.dtype, self.type_of(given[0])), allowed.MIXED)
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
            if isinstance(self.type_of(variable), _CHANGEABLE):
                self._give(variable, left)
        return outcome.returned  # type: ignore[no-any-return]


def _is_engines(function: Any) -> bool:
    module = getattr(function, "__module__", None)
    return role_of(module) is not Role.USER and module != meanings.__name__


def operator_of(node: Any) -> Any:
    return node.immutable_fn if node.op == "inplace_binop" else node.fn


def index_of(node: Any) -> Any:
    """The variable that holds the index of a read or a write, if one does."""
    is_static = isinstance(node, ir.StaticSetItem) or getattr(node, "op", "") == "static_getitem"
    return node.index_var if is_static else node.index
