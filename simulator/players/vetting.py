"""Faults of a strategy or a rule that show in its source, found before any game is played.

It lies below the other checks because the compiler itself calls it, so that nothing is compiled unvetted.
"""

import ast
import dis
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import pairwise
from types import FunctionType

import numpy as np

from ..core.errors import StrategyError
from ..core.harness import MAX_BINDINGS
from ..core.hook_files import HookFile, RuleError
from ..core.primitives.hints import Role
from .dependencies import Use, codes_in, has_role, line_of, used_by
from .fingerprint import source_of
from .places import place
from .strategy import Strategy

NOT_REPRODUCIBLE = "the result would not be reproducible"
WRITE_TO_VIEW = "a strategy may not write to the view, which is read-only. Keep your own notes in a Memory"
_ONLY_LOOKING = ("forbid", "when", "copies", "offer", "measure", "view", "standing", "payoff", "value")
_NEVER_WRITTEN = {
    "table": "the table is changed only through its methods",
    **dict.fromkeys(("options", "traits"), "options and traits are read-only. Keep what changes in a State"),
}
_OUTSIDE_CHANCE = ("random", "numpy.random", "secrets")
_OUTSIDE_SOURCES = (*_OUTSIDE_CHANCE, "time", "datetime", "uuid")
_CHANGING_GLOBAL = f"with a changing global {NOT_REPRODUCIBLE}. Keep it in a Memory"
_CHANGING = "append extend insert pop popitem remove discard clear add update setdefault sort reverse fill"
_PRIVATE = "`_state` is private, and holds cards that a player may not see"


def _is_from(sources: Iterable[str], use: Use) -> bool:
    value = use.value
    owners = (value, type(value), type(getattr(value, "__self__", None)))
    homes = [getattr(owner, "__module__", None) or getattr(owner, "__name__", "") for owner in owners]
    return any(f"{home}.".startswith(f"{source}.") for home in homes for source in sources)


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


def _faults_in(
    function: FunctionType, used: list[Use], read_only: Mapping[str, str], jit: bool
) -> Iterator[tuple[int, str]]:
    if not has_role(function, Role.USER):
        return
    for use in used:
        if _is_from(_OUTSIDE_SOURCES, use):
            yield use.line, f"with `{use.name}` {NOT_REPRODUCIBLE}. For chance, take the `rng` argument"
        owner, method = getattr(use.value, "__self__", None), getattr(use.value, "__name__", "")
        if jit and isinstance(owner, list | set | dict | np.ndarray) and method in _CHANGING.split():
            yield use.line, _CHANGING_GLOBAL
    instructions = [step for code in codes_in(function.__code__) for step in dis.get_instructions(code)]
    for step in instructions:
        if step.opname == "STORE_GLOBAL":
            yield line_of(step), _CHANGING_GLOBAL
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and step.argval == "_state":
            yield line_of(step), _PRIVATE
        elif jit and step.opname == "LOAD_GLOBAL" and step.argval in ("print", "breakpoint", "pdb"):
            yield line_of(step), f"`{step.argval}` cannot be compiled. Remove it, or add --no-jit"
    lines = {line_of(step) for step in instructions}
    arguments = function.__code__.co_varnames[: function.__code__.co_argcount]
    outer = {step.argval for step in instructions if step.opname == "LOAD_GLOBAL"}
    outer -= {name for name in outer if callable(function.__globals__.get(name))}
    for line, name in _stores(source_of(function) or b""):
        if line in lines and name in arguments and name in read_only:
            yield line, read_only[name]
        elif jit and line in lines and name in outer:
            yield line, _CHANGING_GLOBAL


def outside_chance(strategy: Strategy) -> str:
    """Where a Python player draws random numbers of its own, if it does."""
    found = ((one, use) for one, used in strategy.functions.items() for use in used)
    return next((place(one, use.line) for one, use in found if _is_from(_OUTSIDE_CHANCE, use)), "")


def _refuse_peeking(strategy: Strategy) -> None:
    for function in strategy.functions:
        for before, step in pairwise(dis.get_instructions(function)):
            if (before.argval, step.argval) == ("view", "_state"):
                raise StrategyError(f"{place(function, line_of(step))}: {_PRIVATE}.")


@cache
def vet(strategy: Strategy, jit: bool) -> None:
    if len(strategy.helpers) >= MAX_BINDINGS:
        raise StrategyError(f"{strategy.name} hands decisions to over {MAX_BINDINGS - 1} other strategies.")
    if strategy.is_python:
        return _refuse_peeking(strategy)
    for other in (other for other in strategy.helpers if other.is_python):
        raise StrategyError(
            f"{place(strategy.function)}: {strategy.name} is compiled, so it cannot use {other.name}, "
            "which is not. Call it from a function marked with @strategy(jit=False)."
        )
    read_only = {"params": "parameters are read-only. Keep your notes in a Memory"}
    read_only[strategy.function.__code__.co_varnames[0]] = WRITE_TO_VIEW
    for function, used in strategy.functions.items():
        for line, fault in _faults_in(function, used, read_only, jit):
            raise StrategyError(f"{place(function, line)}: {fault}.")


@cache
def vet_file(file: HookFile, jit: bool) -> None:
    compiled = [hook for hook in file.hooks if hook.kind != "scene"]
    looking = {hook.function: hook.kind for hook in compiled if hook.kind in _ONLY_LOOKING}
    for function, used in used_by(hook.function for hook in compiled).items():
        why = f"a `{looking.get(function)}` only looks, and may change nothing"
        read_only = _NEVER_WRITTEN | dict.fromkeys(("state", "memory") * (function in looking), why)
        for line, fault in _faults_in(function, used, read_only, jit):
            raise RuleError(f"{place(function, line)}: {fault}.")
