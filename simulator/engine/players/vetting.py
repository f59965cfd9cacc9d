"""Faults of a strategy that show in its source, found before any game is played."""

import ast
import dis
from collections.abc import Callable, Iterator
from functools import cache
from graphlib import CycleError, TopologicalSorter
from types import FunctionType

from ..core.harness import MAX_BINDINGS
from ..errors import StrategyError
from ..primitives.hints import Role
from .fingerprint import delegates, own_functions, source_of
from .reach import Use, codes_in, has_role, line_of
from .strategy import Strategy

NOT_REPRODUCIBLE = "the result would not be reproducible"
WRITE_TO_VIEW = "a strategy may not write to the view, which is read-only. Keep your own notes in a Memory"
_OUTSIDE_SOURCES = ("random", "numpy.random", "secrets", "time", "datetime", "uuid")


def place(function: Callable[..., object], line: int | None = None) -> str:
    return f"{function.__code__.co_filename}, line {line or function.__code__.co_firstlineno}"


def _is_outside_source(use: Use) -> bool:
    value = use.value
    owners = (value, type(value), type(getattr(value, "__self__", None)))
    homes = [getattr(owner, "__module__", None) or getattr(owner, "__name__", "") for owner in owners]
    return any(f"{home}.".startswith(f"{source}.") for home in homes for source in _OUTSIDE_SOURCES)


def _root_name(node: ast.expr) -> str | None:
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else None


@cache
def _stores(source: bytes) -> list[tuple[int, str | None]]:
    """The line and root name of each assignment to an attribute or an item."""
    targets = (
        node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Attribute | ast.Subscript)
    )
    return [(node.lineno, _root_name(node)) for node in targets if not isinstance(node.ctx, ast.Load)]


def _faults_in(function: FunctionType, used: list[Use], view: str, jit: bool) -> Iterator[tuple[int, str]]:
    for use in used:
        if _is_outside_source(use):
            yield use.line, f"with `{use.name}` {NOT_REPRODUCIBLE}. For chance, take the `rng` argument"
    instructions = [step for code in codes_in(function.__code__) for step in dis.get_instructions(code)]
    for step in instructions:
        if step.opname == "STORE_GLOBAL":
            yield line_of(step), f"with a changing global {NOT_REPRODUCIBLE}. Keep it in a Memory"
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and step.argval == "_state":
            yield line_of(step), "`_state` is private, and holds cards that a player may not see"
        elif jit and step.opname == "LOAD_GLOBAL" and step.argval in ("print", "breakpoint", "pdb"):
            yield line_of(step), f"`{step.argval}` cannot be compiled. Remove it, or add --no-jit"
    lines = {line_of(step) for step in instructions}
    arguments = function.__code__.co_varnames[: function.__code__.co_argcount]
    for line, name in _stores(source_of(function) or b""):
        if line in lines and name in arguments and name in (view, "params"):
            yield (
                line,
                WRITE_TO_VIEW if name == view else "parameters are read-only. Keep your notes in a Memory",
            )


def _refuse_recursion(functions: dict[FunctionType, list[Use]]) -> None:
    """Compiled recursion has no depth limit, so a mistake in it would crash the program."""
    calls = {
        function: [
            use.value.strategy.function if hasattr(use.value, "strategy") else use.value
            for use in used
            if isinstance(use.value, FunctionType)
        ]
        for function, used in functions.items()
    }
    try:
        TopologicalSorter(calls).prepare()
    except CycleError as error:
        function = error.args[1][0]
        raise StrategyError(
            f"{place(function)}: {function.__name__}() calls itself, and recursion cannot be compiled. "
            "Use a loop, with a stack in a Memory if need be."
        ) from None


@cache
def vet(strategy: Strategy, jit: bool) -> None:
    functions = own_functions(strategy)
    view = strategy.function.__code__.co_varnames[0]
    for function, used in functions.items():
        if has_role(function, Role.USER):
            for line, fault in _faults_in(function, used, view, jit):
                raise StrategyError(f"{place(function, line)}: {fault}.")
    if len(delegates(strategy)) >= MAX_BINDINGS:
        raise StrategyError(f"{strategy.name} hands decisions to over {MAX_BINDINGS - 1} other strategies.")
    if jit:
        _refuse_recursion(functions)
