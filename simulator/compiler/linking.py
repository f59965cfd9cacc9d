"""From numba's LLVM code for many small functions to one optimised object file.

Left alone, numba optimises and assembles each function again inside every caller above it, which
takes most of the time of a first run. Here it only writes LLVM code, and the rest is done once.
"""

from contextlib import suppress
from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
from numba.core import cgutils
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.errors import NumbaRuntimeError, TypingError
from numba.core.targetconfig import ConfigStack

from ..core.primitives.hints import Role
from ..players.dependencies import has_role
from .declining import STOP
from .direct.expressions import LeftToNumba
from .direct.statements import translate
from .loader import ENTRY, ObjectCode, target_machine
from .lowering import IS_USUAL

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
define i1 @{is_usual}() alwaysinline {{
  ret i1 {usual:d}
}}
"""
_CACHE_LINE = 64
# numba words a typing error better, and the last means that references have to be counted.
_NOT_IN_ONE_PASS = LeftToNumba, TypingError, NumbaRuntimeError
_SMALL_FUNCTION = 450  # instructions, once optimised

# A processor predicts a few comparisons of a move's kind better than it does a jump through a table.
llvm.set_option("", "-min-jump-table-entries=12")


class _Unassembled(JITCodeLibrary):  # type: ignore[misc]
    codegen = SimpleNamespace(set_env=lambda *_: None)  # Python never calls them, so they need no environment

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def add_ir_module(self, module: Any) -> None:
        for name, constant in module.globals.items():
            if name.startswith(".const.array.data"):
                constant.align = _CACHE_LINE  # a vector that straddles two is slow to load
        parsed = llvm.parse_assembly(cgutils.normalize_ir_text(str(module)))
        self.add_llvm_module(parsed)  # it is verified once it has been linked with the rest

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self.finalize()
        return 0

    def _get_module_for_linking(self) -> Any:
        """This function with all that it calls."""
        module, waiting, linked = self._final_module.clone(), list(self._linking_libraries), set()
        assembled = []
        while waiting:
            library = waiting.pop()
            if library in linked:
                continue
            linked.add(library)
            if isinstance(library, _Unassembled):
                module.link_in(library._final_module, preserve=True)
                waiting += library._linking_libraries
            else:
                assembled.append(library)
        # Last, since LLVM links their functions only where something already calls them.
        for library in assembled:
            module.link_in(library._get_module_for_linking(), preserve=True)
        for function in module.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = "linkonce_odr"
        return module


class LlvmOnly(Compiler):  # type: ignore[misc]
    """numba's usual pipeline, less its optimiser and assembler."""

    def __init__(self, typing_context: Any, target_context: Any, library: Any, *rest: Any) -> None:
        library = _Unassembled(target_context.codegen(), "cardsim")
        super().__init__(typing_context, target_context, library, *rest)

    def compile_extra(self, function: Any) -> Any:
        state, flags = self.state, self.state.flags
        if not has_role(function, Role.USER):
            with suppress(*_NOT_IN_ONE_PASS), ConfigStack().enter(flags.copy()):
                return translate(function, state.args, state.targetctx, state.library, flags.forceinline)
        return super().compile_extra(function)


JIT_OPTIONS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "pipeline_class": LlvmOnly}


def _with_entry(module: Any, function: str, usual: bool) -> None:
    """Hides every symbol but the entry, so that no two strategies can ever share code."""
    text = _WRAPPER.format(function=function, entry=ENTRY, is_usual=IS_USUAL, usual=usual)
    wrapper = llvm.parse_assembly(text)
    wrapper.triple, wrapper.data_layout = module.triple, module.data_layout
    module.link_in(wrapper)
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name != ENTRY and not symbol.name.startswith("llvm."):
            symbol.linkage = "internal"


def _is_small(function: Any) -> bool:
    """And not yet marked either way."""
    if function.is_declaration or function.name == ENTRY or b"inline" in b" ".join(function.attributes):
        return False
    return sum(1 for block in function.blocks for _ in block.instructions) < _SMALL_FUNCTION


def _inline_small(module: Any) -> bool:
    """LLVM takes code that lies behind many checks to be cold, and inlines too little of a strategy."""
    small = [*filter(_is_small, module.functions)]
    for function in small:
        function.add_function_attribute("alwaysinline")
    return bool(small)


def _optimise(module: Any, vectorise: bool, unroll: bool = False) -> None:
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.inlining_threshold = 1000
    # Our loops over piles and columns are so short that unrolling them costs time. Users' have fixed lengths.
    tuning.loop_interleaving, tuning.loop_unrolling = False, unroll
    tuning.loop_vectorization = vectorise
    builder = llvm.create_pass_builder(target_machine(), tuning)
    passes = builder.getModulePassManager()
    passes.add_refprune_pass()
    passes.run(module, builder)


def object_code(compiled: Any, out_of_line: set[str], vectorise: bool, usual: bool) -> ObjectCode:
    """`compiled` is numba's result for a function from one integer to another. `out_of_line` are symbols."""
    module = compiled.library._get_module_for_linking()
    _with_entry(module, compiled.fndesc.llvm_func_name, usual)
    module.verify()
    # numba refers to a very large array by its address, which holds in this process alone.
    portable = not any(one.name.startswith("numba.dynamic.globals") for one in module.global_variables)
    for function in module.functions:
        if function.name in out_of_line:
            function.add_function_attribute("noinline")
    _optimise(module, vectorise=False)
    if _inline_small(module) or vectorise:
        _optimise(module, vectorise, unroll=vectorise and STOP in (one.name for one in module.functions))
    symbols = (*module.functions, *module.global_variables)
    imports = [s.name for s in symbols if s.is_declaration and not s.name.startswith("llvm.")]
    imports = [name for name in imports if name not in (STOP, "pow")]  # which need no numba
    return ObjectCode(target_machine().emit_object(module), tuple(imports), portable)
