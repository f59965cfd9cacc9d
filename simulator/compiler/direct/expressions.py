"""The value of each kind of expression. Each operation on typed values is looked up in numba's registries."""

import ast
import builtins
import operator
from collections.abc import Callable, Sequence
from functools import partial
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from numba.core import cgutils, types, typing

_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.USub: operator.neg,
    ast.Invert: operator.invert,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


class LeftToNumba(Exception):
    """One pass is not enough for this function."""


class Known(NamedTuple):
    """A constant or a global, for which there is no code until it is used."""

    constant: Any


class Computed(NamedTuple):
    type: Any
    code: Any


Value = Known | Computed
Arm = tuple[Any, Value]  # an unfinished block, and the value that it gives
_signatures: dict[Any, Any] = {}


class Expressions:
    """Nothing here counts references, so every array must be one that the caller or a global holds."""

    def __init__(self, context: Any, builder: Any, function: FunctionType) -> None:
        self.context, self.typing, self.builder = context, context.typing_context, builder
        self._function = function
        self._variables: dict[str, Computed] = {}  # each one's code is its address
        self.fixed: dict[str, Value] = {}  # the arguments that are given no other value

    def type_of(self, value: Value) -> Any:
        if isinstance(value, Computed):
            return value.type
        try:
            found = self.typing.resolve_value_type(value.constant)
        except ValueError:
            raise LeftToNumba from None
        return found.copy(readonly=True) if isinstance(found, types.Array) else found

    def code(self, value: Value, wanted: Any) -> Any:
        own = self.type_of(value)
        if isinstance(value, Known):
            value = Computed(own, self.context.get_constant_generic(self.builder, own, value.constant))
        return self.context.cast(self.builder, value.code, own, wanted)

    def refuse_array(self, kind: Any) -> None:
        if self.context.data_model_manager[kind].contains_nrt_meminfo():
            raise LeftToNumba

    def _signature(self, function: Any, arguments: Sequence[Value], keywords: dict[str, Value]) -> Any:
        named = {name: self.type_of(value) for name, value in keywords.items()}
        signature = self.typing.resolve_function_type(function, tuple(map(self.type_of, arguments)), named)
        if signature is None:
            raise LeftToNumba
        return signature

    def operate(self, operator: Callable[..., Any] | str, *operands: Value, lends: bool = False) -> Computed:
        """`lends` vouches that any array in the result is part of an operand."""
        function = operator if isinstance(operator, str) else self.typing.resolve_value_type(operator)
        key = (operator, *map(self.type_of, operands))
        if key not in _signatures:
            _signatures[key] = self._signature(function, operands, {})
        signature = _signatures[key]
        if not lends:
            self.refuse_array(signature.return_type)
        codes = [self.code(*pair) for pair in zip(operands, signature.args, strict=True)]
        code = self.context.get_function(function, signature)(self.builder, codes)
        return Computed(signature.return_type, code)

    def call(self, callee: Value, arguments: Sequence[Value], keywords: dict[str, Value]) -> Computed:
        function = self.type_of(callee)
        is_extreme = isinstance(callee, Known) and (callee.constant is min or callee.constant is max)
        if is_extreme and arguments[1:] and {*map(self.type_of, arguments)} == {types.int64}:
            return self._extreme("<" if callee == Known(min) else ">", arguments)
        signature = self._signature(function, arguments, keywords)
        if not isinstance(function, types.NamedTupleClass):
            self.refuse_array(signature.return_type)
        if signature.pysig:
            arguments = typing.fold_arguments(
                signature.pysig,
                arguments,
                keywords,
                lambda place, parameter, given: given,
                lambda place, parameter, default: Known(default),
                lambda place, parameter, starred: self.tuple_of(starred),
            )
        elif keywords:
            raise LeftToNumba
        pairs = zip(arguments, signature.args, strict=True)
        codes = [None if isinstance(kind, types.Omitted) else self.code(one, kind) for one, kind in pairs]
        receiver = [self.code(callee, function)] if signature.recvr else []
        code = self.context.get_function(function, signature)(self.builder, receiver + codes)
        return Computed(signature.return_type, code)

    def _extreme(self, comparison: str, numbers: Sequence[Value]) -> Computed:
        """numba would start its whole pipeline for this."""
        best, *others = (self.code(number, types.int64) for number in numbers)
        for other in others:
            best = self.builder.select(self.builder.icmp_signed(comparison, other, best), other, best)
        return Computed(types.int64, best)

    def truth(self, value: Value) -> Any:
        is_bool = self.type_of(value) == types.boolean
        return self.code(value if is_bool else self.operate(bool, value), types.boolean)

    def attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner, Known) and isinstance(owner.constant, ModuleType | tuple):
            return Known(getattr(owner.constant, name))
        kind = self.type_of(owner)
        found, code = self.typing.resolve_getattr(kind, name), self.code(owner, kind)
        if found is None:
            raise LeftToNumba
        if isinstance(found, types.BoundFunction):
            return Computed(found, self.code(Computed(kind, code), found.this))
        if not isinstance(kind, types.Record | types.BaseTuple):
            self.refuse_array(found)
        read = self.context.get_getattr(kind, name)
        return Computed(found, read(self.context, self.builder, kind, code, name))

    def set_attribute(self, owner: Value, name: str, value: Value) -> None:
        signature = self.typing.resolve_setattr(self.type_of(owner), name, self.type_of(value))
        if signature is None:
            raise LeftToNumba
        codes = [self.code(*pair) for pair in zip((owner, value), signature.args, strict=True)]
        self.context.get_setattr(name, signature)(self.builder, codes)

    def tuple_of(self, items: Sequence[Value]) -> Computed:
        kinds = [self.type_of(item) for item in items]
        kind, codes = types.Tuple(kinds), [self.code(*pair) for pair in zip(items, kinds, strict=True)]
        return Computed(kind, self.context.make_tuple(self.builder, kind, codes))

    def items_of(self, value: Value) -> list[Value]:
        if not isinstance(kind := self.type_of(value), types.BaseTuple):
            raise LeftToNumba
        code = self.code(value, kind)
        return [Computed(item, self.builder.extract_value(code, place)) for place, item in enumerate(kind)]

    def join(self, arms: Sequence[Arm]) -> Computed:
        """Goes on in a new block, with the value of whichever arm led there."""
        kind = self.typing.unify_types(*(self.type_of(value) for _, value in arms))
        if kind is None or isinstance(kind, types.Optional):
            raise LeftToNumba
        joined, incoming = self.builder.append_basic_block(), []
        for block, value in arms:
            self.builder.position_at_end(block)
            incoming.append((self.code(value, kind), self.builder.block))
            self.builder.branch(joined)
        self.builder.position_at_end(joined)
        if len(incoming) == 1:
            return Computed(kind, incoming[0][0])
        phi = self.builder.phi(self.context.get_value_type(kind))
        for code, block in incoming:
            phi.add_incoming(code, block)
        return Computed(kind, phi)

    def store(self, name: str, value: Value) -> None:
        kind = self.type_of(value)
        if name not in self._variables:
            address = cgutils.alloca_once(self.builder, self.context.get_value_type(kind))
            self._variables[name] = Computed(kind, address)
        variable = self._variables[name]
        if kind != variable.type:
            raise LeftToNumba
        self.builder.store(self.code(value, kind), variable.code)

    def _load(self, name: str) -> Value:
        code = self._function.__code__
        if name in self.fixed:
            return self.fixed[name]
        if name in self._variables:
            return Computed(self._variables[name].type, self.builder.load(self._variables[name].code))
        if name in code.co_freevars:
            return Known((self._function.__closure__ or ())[code.co_freevars.index(name)].cell_contents)
        if name in code.co_varnames:
            raise LeftToNumba
        return Known(self._function.__globals__.get(name, vars(builtins).get(name)))

    def apply(self, symbol: ast.AST, *operands: Value) -> Value:
        if type(symbol) not in _OPERATORS:
            raise LeftToNumba
        constants = [one.constant for one in operands if isinstance(one, Known) and type(one.constant) is int]
        if len(constants) == len(operands):
            return Known(_OPERATORS[type(symbol)](*constants))
        return self.operate(_OPERATORS[type(symbol)], *operands)

    def item(self, owner: Value, index: Value) -> Value:
        if isinstance(index, Known) and isinstance(self.type_of(owner), types.BaseTuple):
            return self.items_of(owner)[operator.index(index.constant)]
        self.refuse_array(self.type_of(index))
        return self.operate(operator.getitem, owner, index, lends=True)

    def _first_that_is(self, wanted: bool, operands: Sequence[Callable[[], Value]]) -> Value:
        """Or else the last. Those after it are not worked out."""
        arms: list[Arm] = []
        for operand in operands[:-1]:
            value = operand()
            decided, open_ = self.builder.append_basic_block(), self.builder.append_basic_block()
            self.builder.cbranch(self.truth(value), *((decided, open_) if wanted else (open_, decided)))
            arms.append((decided, value))
            self.builder.position_at_end(open_)
        last = operands[-1]()
        return self.join([*arms, (self.builder.block, last)]) if arms else last

    def _compare(self, node: ast.Compare) -> Value:
        sides = [self.value(node.left)]

        def compare(symbol: ast.cmpop, right: ast.expr) -> Value:
            sides.append(self.value(right))
            return self.apply(symbol, *sides[-2:])

        links = zip(node.ops, node.comparators, strict=True)
        return self._first_that_is(False, [partial(compare, *link) for link in links])

    def _choose(self, node: ast.IfExp) -> Value:
        arms: list[Arm] = []
        for block, branch in zip(self.fork(self.condition(node.test)), (node.body, node.orelse), strict=True):
            self.builder.position_at_end(block)
            value = self.value(branch)
            arms.append((self.builder.block, value))
        return self.join(arms)

    def condition(self, node: ast.expr) -> Value:
        if isinstance(node, ast.BoolOp):
            operands = [partial(self.condition, one) for one in node.values]
            return self._first_that_is(isinstance(node.op, ast.Or), operands)
        return Computed(types.boolean, self.truth(self.value(node)))

    def fork(self, test: Value) -> tuple[Any, Any]:
        """The blocks for when it holds, and for when it does not."""
        holds = self.truth(test)
        blocks = self.builder.append_basic_block(), self.builder.append_basic_block()
        self.builder.cbranch(holds, *blocks)
        return blocks

    def value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(constant):
                return Known(constant)
            case ast.Name(name):
                return self._load(name)
            case ast.Attribute(owner, name):
                return self.attribute(self.value(owner), name)
            case ast.Subscript(owner, index):
                return self.item(self.value(owner), self.value(index))
            case ast.Tuple(items):
                return self.tuple_of([self.value(item) for item in items])
            case ast.Call(callee, arguments, keywords) if all(one.arg for one in keywords):
                function, given = self.value(callee), [self.value(one) for one in arguments]
                return self.call(function, given, {str(one.arg): self.value(one.value) for one in keywords})
            case ast.UnaryOp(ast.Not(), operand):
                return Computed(types.boolean, self.builder.not_(self.truth(self.condition(operand))))
            case ast.UnaryOp(symbol, operand):
                return self.apply(symbol, self.value(operand))
            case ast.BinOp(left, symbol, right):
                return self.apply(symbol, self.value(left), self.value(right))
            case ast.BoolOp(symbol, operands):
                values = [partial(self.value, one) for one in operands]
                return self._first_that_is(isinstance(symbol, ast.Or), values)
            case ast.Compare():
                return self._compare(node)
            case ast.IfExp():
                return self._choose(node)
        raise LeftToNumba
