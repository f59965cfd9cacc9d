"""The code of each kind of statement, and of a whole function."""

import ast
import operator
from collections.abc import Callable, Sequence
from functools import partial
from types import FunctionType, SimpleNamespace
from typing import Any, NamedTuple

from llvmlite import ir
from numba.core import types, typing
from numba.core.bytecode import FunctionIdentity
from numba.core.compiler import compile_result
from numba.core.environment import Environment
from numba.core.funcdesc import PythonFunctionDescriptor

from ..calls import write_call
from ..sources import body_of, node_of
from .expressions import Arm, Computed, Expressions, Known, LeftToNumba, Value

_FINE, _RAISED = map(ir.IntType(32), (0, 1))  # a function's status


class _Loop(NamedTuple):
    again: Any
    leaving: list[Any]  # unfinished blocks


class _Statements(Expressions):
    def __init__(self, context: Any, builder: Any, function: FunctionType) -> None:
        super().__init__(context, builder, function)
        self.returns: list[Arm] = []
        self._loops: list[_Loop] = []

    def run(self, body: Sequence[ast.stmt]) -> list[Any]:
        """The block in which it ends, unless it never does."""
        return [self.builder.block] if all(map(self._statement, body)) else []

    def _merge(self, blocks: Sequence[Any]) -> bool:
        if blocks:
            self.join([(block, Known(True)) for block in blocks])
        return bool(blocks)

    def _place(self, target: ast.expr) -> tuple[Callable[[], Value], Callable[[Value], object]]:
        """How to read and to write a place, whose owner and index are worked out once."""
        match target:
            case ast.Name(name):
                return partial(self.value, target), partial(self.store, name)
            case ast.Attribute(node, name):
                owner = self.value(node)
                return partial(self.attribute, owner, name), partial(self.set_attribute, owner, name)
            case ast.Subscript(node, place):
                owner, index = self.value(node), self.value(place)
                return partial(self.item, owner, index), partial(self.operate, operator.setitem, owner, index)
        raise LeftToNumba

    def _assign(self, target: ast.expr, value: Value) -> None:
        if not isinstance(target, ast.Tuple):
            if not (isinstance(target, ast.Name) and target.id == "_"):
                self._place(target)[1](value)
        elif len(items := self.items_of(value)) == len(target.elts):
            for part, item in zip(target.elts, items, strict=True):
                self._assign(part, item)
        else:
            raise LeftToNumba

    def _if(self, node: ast.If) -> bool:
        ends = []
        for block, body in zip(self.fork(self.condition(node.test)), (node.body, node.orelse), strict=True):
            self.builder.position_at_end(block)
            ends += self.run(body)
        return self._merge(ends)

    def _leave_unless(self, test: Value) -> None:
        inside, outside = self.fork(test)
        self._loops[-1].leaving.append(outside)
        self.builder.position_at_end(inside)

    def _loop(self, node: ast.For | ast.While) -> bool:
        if isinstance(node, ast.For):
            iterator = self.operate("getiter", self.value(node.iter))
        again = self.builder.append_basic_block()
        self.builder.branch(again)
        self.builder.position_at_end(again)
        self._loops.append(_Loop(again, []))
        if isinstance(node, ast.For):
            kind, pair = self.operate("iternext", iterator)
            self._leave_unless(Computed(types.boolean, self.context.pair_second(self.builder, pair, kind)))
            item = self.context.pair_first(self.builder, pair, kind)
            self._assign(node.target, Computed(kind.first_type, item))
        elif not (isinstance(node.test, ast.Constant) and node.test.value):
            self._leave_unless(self.condition(node.test))
        if self.run(node.body):
            self.builder.branch(again)
        return self._merge(self._loops.pop().leaving)

    def _statement(self, node: ast.stmt) -> bool:
        """Whether the next one can be reached."""
        match node:
            case ast.Expr(expression):
                self.value(expression)
            case ast.Assign(targets, expression):
                value = self.value(expression)
                for target in targets:
                    self._assign(target, value)
            case ast.AnnAssign(target, _, ast.expr() as expression):
                self._assign(target, self.value(expression))
            case ast.AugAssign(target, symbol, expression):
                read, write = self._place(target)
                write(self.apply(symbol, read(), self.value(expression)))
            case ast.If():
                return self._if(node)
            case ast.While(orelse=[]) | ast.For(orelse=[]):
                return self._loop(node)
            case ast.Return(result):
                value = self.value(result) if result else Known(None)
                self.returns.append((self.builder.block, value))
            case ast.Break():
                self._loops[-1].leaving.append(self.builder.block)
            case ast.Continue():
                self.builder.branch(self._loops[-1].again)
            case ast.Raise():  # only the same game in plain Python ever says what was raised
                self.builder.ret(_RAISED)
            case ast.Pass():
                pass
            case _:
                raise LeftToNumba
        return not isinstance(node, ast.Return | ast.Break | ast.Continue | ast.Raise)


def _descriptor(function: FunctionType, argument_types: Sequence[Any], inline: bool) -> Any:
    """The result goes out through a pointer, so its type can be filled in once it is known."""
    identity = FunctionIdentity.from_function(function)
    outline = SimpleNamespace(func_id=identity, arg_names=identity.arg_names)  # in place of numba's IR
    kinds = {f"arg.{name}": kind for name, kind in zip(identity.arg_names, argument_types, strict=True)}
    return PythonFunctionDescriptor.from_specialized_function(
        outline, kinds, types.none, calltypes=None, mangler=None, inline=inline, noalias=False, abi_tags=()
    )


def _write_body(context: Any, builder: Any, function: FunctionType, descriptor: Any) -> Any:
    """Gives the type of the result."""
    node, writer = node_of(function), _Statements(context, builder, function)
    if node is None:
        raise LeftToNumba
    codes = context.call_conv.decode_arguments(builder, descriptor.argtypes, builder.function)
    names = (one for one in ast.walk(node) if isinstance(one, ast.Name))
    changed = {one.id for one in names if isinstance(one.ctx, ast.Store)}
    for name, kind, code in zip(descriptor.args, descriptor.argtypes, codes, strict=True):
        value = Known(kind.value) if isinstance(kind, types.Omitted) else Computed(kind, code)
        (writer.store if name in changed else writer.fixed.__setitem__)(name, value)
    first = builder.append_basic_block()  # numba adds variables to the one before
    builder.branch(first)
    builder.position_at_end(first)
    ends = [(block, Known(None)) for block in writer.run(body_of(node))]
    if not ends and not writer.returns:
        return types.none
    kind, code = writer.join([*writer.returns, *ends])
    writer.refuse_array(kind)
    result = context.get_return_value(builder, kind, code)
    builder.store(result, builder.bitcast(builder.function.args[0], result.type.as_pointer()))
    builder.ret(_FINE)
    return kind


def _caller(descriptor: Any, own: Any, may_raise: bool, library: Any) -> Any:
    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        callee = context.declare_function(builder.module, descriptor)
        return write_call(context, builder, callee, own, arguments, may_raise)

    call.libs = [library]  # type: ignore[attr-defined]
    return call


def translate(
    function: FunctionType, argument_types: Sequence[Any], target: Any, library: Any, inline: bool
) -> Any:
    """numba's result of compiling, with the code in `library`."""
    descriptor = _descriptor(function, argument_types, inline)
    context = target.subtarget(fndesc=descriptor, enable_nrt=False)
    module = library.create_ir_module(descriptor.unique_name)
    builder = ir.IRBuilder(context.declare_function(module, descriptor).append_basic_block())
    with target.push_code_library(library):
        descriptor.restype = _write_body(context, builder, function, descriptor)
    library.add_ir_module(module)
    entry = target.get_executable(library, descriptor, Environment.from_fndesc(descriptor))
    ends = (block.terminator for block in builder.function.blocks)
    may_raise = any(end.opname == "ret" and end.return_value is not _FINE for end in ends)
    signature = typing.signature(descriptor.restype, *argument_types)
    target._defns[entry].append(_caller(descriptor, signature, may_raise, library), descriptor.argtypes)
    return compile_result(
        entry_point=entry, library=library, signature=signature, fndesc=descriptor, objectmode=False
    )
