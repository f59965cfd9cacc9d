"""Compiles a plain function, and all that it reaches, into one self-contained object file.

Importing this module imports numba, which a run with a warm cache never needs.
"""

import contextlib
import gc
import inspect
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial, wraps
from importlib import import_module
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core import config, inline_closurecall, types
from numba.core.imputils import lower_constant
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.core.typing import templates
from numba.extending import models, overload_attribute, overload_method, register_model

from ..core.primitives.generating import generated
from ..core.primitives.hints import Apart, Role
from ..core.primitives.structs import Facade, address_of
from ..players.declarations import parts_of
from ..players.dependencies import has_role, reach, uses
from . import calls, lowering, series, store, vectors  # noqa: F401
from .exact import Exact
from .keys import Key
from .linking import JIT_OPTIONS, is_portable, linked, object_code, translation_of
from .loader import ORDINARY, Build, ObjectCode
from .rewriting import meanings, rewritten

_registered: dict[object, Any] = {}  # keeps alive the dispatchers, which numba refers to weakly


def _options_for(function: FunctionType) -> dict[str, Any]:
    if not has_role(function, Role.KERNEL):
        exact = {"pipeline_class": Exact} if has_role(function, Role.USER) else {}
        return JIT_OPTIONS | {"error_model": "python", "forceinline": False} | exact
    # The engine never divides by zero, and its small functions are worth inlining wherever they are called.
    return JIT_OPTIONS | {"error_model": "numpy", "forceinline": not hasattr(function, "is_out_of_line")}


class _PlainFunction(types.Dispatcher):  # type: ignore[misc]
    """Compiled once for its arguments' types, and not again for each constant that it is passed.

    The engine's take every number in 64 bits.
    """

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        simpler = lowering.widened if has_role(self.dispatcher.py_func, Role.KERNEL) else types.unliteral
        plain = {name: simpler(value) for name, value in keywords.items()}
        return super().get_call_type(context, tuple(map(simpler, arguments)), plain)


register_model(_PlainFunction)(models.OpaqueModel)


@lower_constant(_PlainFunction)  # type: ignore[untyped-decorator]
def _no_address(context: Any, builder: Any, function_type: Any, function: Any) -> Any:
    """numba would put in the function's address, which ties the code to this process."""
    return context.get_dummy_value()


@templates.infer_getattr
class _StaticMethods(templates.AttributeTemplate):  # type: ignore[misc]
    """A struct's static methods, which a subclass may override."""

    key = lowering.StructPointer

    def generic_resolve(self, struct: Any, name: str) -> Any:
        function = getattr(struct.target, name, None)
        if not isinstance(function, FunctionType):
            return None
        _register([function])
        return self.context.resolve_value_type(function)


def _when_used(function: FunctionType) -> Callable[..., Any]:
    @wraps(function)
    def implementation(*arguments: Any, **keywords: Any) -> Any:
        _register([function])
        given = (*arguments, *keywords.values())
        if all(lowering.widened(one) == types.unliteral(one) for one in given):
            return function
        names = inspect.signature(function).parameters
        widening = generated("widening", names, f"function({', '.join(names)})", {"function": function})
        widening.__defaults__ = function.__defaults__
        return widening

    return implementation


@cache
def _register_facade(facade: type) -> None:
    pointer = lowering.facade_class(facade)
    for name, member in inspect.getmembers_static(facade):
        function = member.fget if isinstance(member, property) else getattr(member, "when_compiled", member)
        if isinstance(function, FunctionType) and not name.startswith("_"):
            attach = overload_attribute if isinstance(member, property) else overload_method
            attach(pointer, name, strict=False, jit_options=_options_for(function))(_when_used(function))
        elif isinstance(function, FunctionType) and name in series.OPERATIONS:
            series.typed[pointer, series.OPERATIONS[name]] = _when_used(function)
    if item := getattr(facade, "ITEM", None):
        _register_facade(item)


def _part_at(facade_at: Callable[[int], Any], distance: int) -> Any:
    return lambda record: facade_at(address_of(record) + distance)


@cache
def _register_parts(memory: type) -> None:
    for name, part in parts_of(memory).items():
        read = _part_at(*part)
        attach = overload_attribute(type(lowering.record_type(memory)), name, jit_options=_options_for(read))
        attach(_when_used(read))


def _is_new(function: FunctionType) -> bool:
    if hasattr(function, "apart") and function not in lowering.PRIMITIVES:
        calls.register_apart(function)
    return function not in _registered and function not in lowering.PRIMITIVES


def _register(roots: Iterable[Any]) -> None:
    """Lets compiled code call every plain function that `roots` reach."""
    new = reach(roots, _is_new)
    casters: list[Any] = [function for function in new if hasattr(function, "casts_to")]
    sources = []
    for function in new:
        if function in casters:
            lowering.register_caster(function)
        elif cpu_target.typing_context._get_global_type(function) is None:  # else the author registered it
            source = getattr(function, "when_compiled", function)
            sources.append(rewritten(source) if has_role(function, Role.USER) else source)
            _registered[function] = numba.njit(**_options_for(function))(sources[-1])
            cpu_target.typing_context.insert_global(function, _PlainFunction(_registered[function]))
    for cast in casters:
        if issubclass(cast.casts_to, Facade):
            _register_facade(cast.casts_to)
        _register_parts(cast.casts_to)
    for source in sources:
        if source not in new:
            _register([use.value for use in uses(source)])


def _forget(functions: set[Any]) -> None:
    """numba remembers a failure, so another attempt needs new dispatchers."""
    for function in functions:
        if has_role(function, Role.USER) or not _registered[function].overloads:
            cpu_target.typing_context._remove_global(function)
            del _registered[function]


@contextlib.contextmanager
def _settings() -> Iterator[None]:
    before, collecting = (config.BOUNDSCHECK, config.DISABLE_JIT), gc.isenabled()
    config.BOUNDSCHECK, config.DISABLE_JIT = 1, 0  # every array index is checked, in any helper
    fusing, inline_closurecall.enable_inline_arraycall = inline_closurecall.enable_inline_arraycall, False
    gc.disable()  # it would search numba's many small objects over and over
    try:
        with warnings.catch_warnings(action="ignore", category=numba.NumbaWarning):
            yield
    finally:
        config.BOUNDSCHECK, config.DISABLE_JIT = before
        inline_closurecall.enable_inline_arraycall = fusing
        if collecting:
            gc.enable()


def _skip_blas_check() -> None:
    """numba would spend a quarter of a second importing SciPy, only to learn that it is installed."""
    linalg: Any = import_module("numba.np.linalg")
    check, linalg.ensure_blas = linalg.ensure_blas, lambda: None
    try:
        import_module("numba.np.arraymath")
    finally:
        linalg.ensure_blas = check


def start_runtime() -> None:
    """Makes numba's allocator and helper functions available to loaded code."""
    _skip_blas_check()
    cpu_target.target_context.refresh()
    rtsys.initialize(cpu_target.target_context)


def _kept_out_of_line() -> set[str]:
    marked = (one for function, one in _registered.items() if hasattr(function, "is_out_of_line"))
    return {compiled.fndesc.llvm_func_name for one in marked for compiled in one.overloads.values()}


def _compiled(function: Any, signature: Any) -> Any:
    with _settings():
        start_runtime()
        _register(meanings.HELPERS)
        before = set(_registered)
        try:
            _register([function])
            _registered[function].compile(signature)
        except Exception:
            _forget(_registered.keys() - before)
            raise
    [compiled] = _registered[function].overloads.values()
    assert lowering.widened(compiled.signature.return_type) == signature.return_type
    return compiled


def _translated(cached: bool, function: Any) -> tuple[Any, Key]:
    """Its LLVM code, less that of the hooks that it calls."""
    apart = getattr(function, "apart", None) or Apart(function, (int,), int)
    key = Key([apart], into_hooks=False)
    if cached and (bitcode := store.read(key.digest)):
        return llvm.parse_bitcode(bitcode), key
    module = translation_of(_compiled(apart.body, calls.signature_of(apart)), key, _kept_out_of_line())
    if cached and is_portable(module):
        store.write(key.digest, module.as_bitcode())
    return module, key


def compile_function(
    function: Callable[[int], int], build: Build = ORDINARY, cached: bool = False
) -> ObjectCode:
    """If `cached`, only what the cache lacks is translated."""
    return object_code(linked(function, build, partial(_translated, cached)), build)
