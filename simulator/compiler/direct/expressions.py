"""The value of each kind of expression."""

import ast
import builtins
import operator
from collections.abc import Callable, Sequence
from functools import partial
from types import FunctionType
from typing import Any

from numba.core import cgutils, types

from .values import Arm, Computed, Known, LeftToNumba, Value, Values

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


class Expressions(Values):
    def __init__(self, context: Any, builder: Any, function: FunctionType) -> None:
        super().__init__(context, builder)
        self._function = function
        self._variables: dict[str, Computed] = {}  # each one's code is its address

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
