"""Watches a strategy's plain Python for the operations to which compiled code gives another meaning."""

import ast
import contextlib
from collections.abc import Iterator
from types import CodeType
from typing import Any

import numpy as np

from ..players.fingerprint import own_functions, source_of
from ..players.reach import codes_in, has_role
from ..players.strategy import Strategy
from ..primitives.hints import Role

# The surest come first.
_OVERFLOW, _NARROW, _NUMPY_BOOLS, _INVERTED, _BY_ZERO, _POWER, _TIES, _SET_ORDER, _ROUNDING, _SUM = _CURES = (
    "a whole number outgrows 64 bits. Use floats, or keep it small with %",
    "NumPy keeps this to a narrow or unsigned type, and compiled code does not. Use int64 or float64",
    "NumPy adds two bools as `or` does, and compiled code counts them. Put int() round each",
    "`~` of Python's True is -2, and compiled it is False. Use `not`",
    "the result is infinite or not a number. Rule that case out first",
    "a whole number has a negative power, which compiled code rounds to 0. Make the base a float, as in 2.0",
    "argsort leaves equal values in no set order. Pass kind='stable'",
    "a set has no set order. Loop over sorted() of it",
    "rounding to some digits may differ in the last one. Round a multiple, as in round(100 * x)",
    "floats summed in another order differ in their last digits. Round before you compare them",
)
_WATCHER = "cardsim watcher"
_SUMS = ("sum", "mean", "std", "var", "dot", "matmul", "MatMult", "prod")
_LOOPING = ("list", "tuple", "iter", "enumerate", "zip", "min", "max")
_ARITHMETIC = ("Add", "Sub", "Mult", "Div", "FloorDiv", "Mod", "Pow", "LShift", "USub")


def _hazard(operation: str, value: Any, operand: Any) -> str | None:
    dtype = value.dtype if isinstance(value, np.generic | np.ndarray) else None
    is_float = isinstance(value, float) or (dtype is not None and dtype.kind == "f")
    is_narrow = dtype is not None and dtype.kind in "iuf" and (dtype.itemsize < 8 or dtype.kind == "u")
    found = {
        _OVERFLOW: isinstance(value, int) and not -(2**63) <= value < 2**63,
        _NARROW: is_narrow and operation in (*_ARITHMETIC, *_SUMS),
        _NUMPY_BOOLS: isinstance(value, np.bool_) and operation == "Add",
        _INVERTED: operation == "Invert" and isinstance(operand, bool),
        _BY_ZERO: is_float
        and operation in ("Div", "FloorDiv", "Mod", "Pow")
        and not np.isfinite(value).all(),
        _POWER: operation == "Pow" and isinstance(operand, int) and isinstance(value, float) and value < 1,
        _TIES: operation == "argsort",
        _SET_ORDER: isinstance(value, set | frozenset) and operation == "loop",
        _ROUNDING: is_float and operation in ("round", "around"),
        _SUM: is_float and operation in _SUMS,
    }
    return next((cure for cure in _CURES if found[cure]), None)


class Hazards:
    def __init__(self) -> None:
        self._places: dict[str, str] = {}  # where each was last met
        self._operand: Any = None

    def __call__(self, value: Any, operation: str, where: str) -> Any:
        if operation == "operand":
            self._operand = value
        elif cure := _hazard(operation, value, self._operand):
            self._places[cure] = where
        return value

    def likeliest(self) -> list[str]:
        return [f"{self._places[cure]}: {cure}." for cure in _CURES if cure in self._places][:2]


class _Watched(ast.NodeTransformer):
    def __init__(self, file: str) -> None:
        self.file = file

    def _watch(self, node: Any, operation: str) -> Any:
        details = [ast.Constant(operation), ast.Constant(f"{self.file}, line {node.lineno}")]
        return ast.copy_location(ast.Call(ast.Name(_WATCHER, ast.Load()), [node, *details], []), node)

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        self.generic_visit(node)
        if isinstance(node.op, ast.Pow):
            node.left = self._watch(node.left, "operand")
        return self._watch(node, type(node.op).__name__)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        self.generic_visit(node)
        if isinstance(node.op, ast.Invert):
            node.operand = self._watch(node.operand, "operand")
            return self._watch(node, "Invert")
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        is_pure = not any(isinstance(part, ast.Call) for part in ast.walk(node.target))
        again = ast.increment_lineno(ast.parse(ast.unparse(node.target), mode="eval"), node.lineno - 1).body
        after = ast.copy_location(ast.Expr(self._watch(again, type(node.op).__name__)), node)
        return [self.generic_visit(node), *[after] * is_pure]

    def visit_Call(self, node: ast.Call) -> Any:
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        is_stable = any(keyword.arg == "kind" for keyword in node.keywords)
        self.generic_visit(node)
        if name in _LOOPING and node.args and not isinstance(node.args[0], ast.Starred):
            node.args[0] = self._watch(node.args[0], "loop")
        return self._watch(node, "" if is_stable else name)

    def visit_For(self, node: ast.For | ast.comprehension) -> Any:
        self.generic_visit(node)
        node.iter = self._watch(node.iter, "loop")
        return node

    visit_comprehension = visit_For

    def visit_match_case(self, node: ast.match_case) -> Any:
        return node  # a pattern may hold no call


def _watched_code(code: CodeType, source: bytes) -> CodeType:
    tree = ast.fix_missing_locations(_Watched(code.co_filename).visit(ast.parse(source)))
    same = ("co_qualname", "co_firstlineno", "co_freevars")
    everything = codes_in(compile(tree, code.co_filename, "exec"))
    found = [
        other for other in everything if all(getattr(other, part) == getattr(code, part) for part in same)
    ]
    return found[0] if len(found) == 1 else code


@contextlib.contextmanager
def looking_for_hazards(strategy: Strategy) -> Iterator[Hazards]:
    hazards = Hazards()
    codes = {
        function: function.__code__ for function in own_functions(strategy) if has_role(function, Role.USER)
    }
    try:
        for function, code in codes.items():
            function.__globals__[_WATCHER] = hazards
            function.__code__ = _watched_code(code, source_of(function) or b"")
        yield hazards
    finally:
        for function, code in codes.items():
            function.__code__ = code
