"""Compiles a plain function, and all that it reaches, into one self-contained object file.

Importing this module imports numba, which a run with a warm cache never needs.
"""

import contextlib
import warnings
from collections.abc import Callable, Iterator
from functools import cache, wraps
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core import config, types
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.extending import models, overload_attribute, overload_method, register_model

from . import lowering
from .machine import ENTRY, ObjectCode, target_machine
from .reach import package_of, reach
from .structs import Facade

_JIT_OPTIONS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_INLINING_THRESHOLD = 1000
_registered: dict[object, Any] = {}  # keeps alive the dispatchers, which numba refers to weakly

# numba's functions return a status and write their result through a pointer. An exception becomes 0.
_WRAPPER = """
declare i32 @"{function}"(ptr, ptr, i64)
define i64 @{entry}(i64 %argument) {{
  %result = alloca i64
  %exception = alloca ptr
  %status = call i32 @"{function}"(ptr %result, ptr %exception, i64 %argument)
  %fine = icmp eq i32 %status, 0
  %value = load i64, ptr %result
  %answer = select i1 %fine, i64 %value, i64 0
  ret i64 %answer
}}
"""


def _options_for(function: FunctionType) -> dict[str, Any]:
    # Only a strategy's own divisions need a check for zero.
    return _JIT_OPTIONS | {"error_model": "numpy" if package_of(function) == "simulator" else "python"}


class _PlainFunction(types.Dispatcher):  # type: ignore[misc]
    """Compiled once for its arguments' types, and not again for each constant that it is passed."""

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        plain = {name: types.unliteral(value) for name, value in keywords.items()}
        return super().get_call_type(context, tuple(map(types.unliteral, arguments)), plain)


register_model(_PlainFunction)(models.OpaqueModel)


def _always(function: FunctionType) -> Callable[..., FunctionType]:
    return wraps(function)(lambda *arguments, **keywords: function)


@cache
def _register_facade(facade: type) -> None:
    pointer = lowering.facade_class(facade)
    for name, member in vars(facade).items():
        function = member.fget if isinstance(member, property) else member
        if isinstance(function, FunctionType) and not name.startswith("_"):
            attach = overload_attribute if isinstance(member, property) else overload_method
            attach(pointer, name, strict=False, jit_options=_options_for(function))(_always(function))
            _register(function)


def _register(root: Any) -> None:
    """Lets compiled code call every plain function that `root` reaches."""
    new = reach(root, lambda found: found not in _registered and found not in lowering.PRIMITIVES)
    casters: list[Any] = [function for function in new if hasattr(function, "casts_to")]
    for function in new:
        if function in casters:
            lowering.register_caster(function)
        elif cpu_target.typing_context._get_global_type(function) is None:  # else the author registered it
            _registered[function] = numba.njit(**_options_for(function))(function)
            cpu_target.typing_context.insert_global(function, _PlainFunction(_registered[function]))
    for cast in casters:
        if issubclass(cast.casts_to, Facade):
            _register_facade(cast.casts_to)


@contextlib.contextmanager
def _settings() -> Iterator[None]:
    """Checks every array index, and optimises little: numba would do so again for each caller, and we do it once."""
    settings = {"OPT": type(config.OPT)(1), "LOOP_VECTORIZE": 0, "BOUNDSCHECK": 1, "DISABLE_JIT": 0}
    before = {name: getattr(config, name) for name in settings}
    try:
        vars(config).update(settings)
        with warnings.catch_warnings(action="ignore", category=numba.NumbaWarning):
            yield
    finally:
        vars(config).update(before)


def _link(source: str, function: str) -> Any:
    """Hides every symbol but the entry, so that no two strategies can ever share code."""
    module = llvm.parse_assembly(source)
    wrapper = llvm.parse_assembly(_WRAPPER.format(function=function, entry=ENTRY))
    wrapper.triple, wrapper.data_layout = module.triple, module.data_layout
    module.link_in(wrapper)
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name != ENTRY and not symbol.name.startswith("llvm."):
            symbol.linkage = "internal"
    return module


def _optimise(module: Any) -> None:
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.inlining_threshold = _INLINING_THRESHOLD
    builder = llvm.create_pass_builder(target_machine(), tuning)
    builder.getModulePassManager().run(module, builder)


def start_runtime() -> None:
    """Makes numba's allocator and helper functions available to loaded code."""
    cpu_target.target_context.refresh()
    rtsys.initialize(cpu_target.target_context)


def compile_function(function: Callable[[int], int]) -> ObjectCode:
    start_runtime()
    _register(function)
    with _settings():
        compiled = _registered[function]
        compiled.compile(numba.int64(numba.int64))
    [(signature, result)] = compiled.overloads.items()
    module = _link(compiled.inspect_llvm(signature), result.fndesc.llvm_func_name)
    _optimise(module)
    symbols = (*module.functions, *module.global_variables)
    imports = [s.name for s in symbols if s.is_declaration and not s.name.startswith("llvm.")]
    # numba refers to a very large array by its address, which holds in this process alone.
    portable = not result.library.has_dynamic_globals
    return ObjectCode(target_machine().emit_object(module), tuple(imports), portable)
