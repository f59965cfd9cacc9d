"""From numba's LLVM code for many small functions to one optimised object file.

Left alone, numba optimises and assembles each function again inside every caller above it, which
takes most of the time of a first run. Here it only writes LLVM code, and the rest is done once.
"""

import struct
from collections.abc import Callable, Mapping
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
from .calls import APART
from .declining import STOP
from .direct.expressions import LeftToNumba
from .direct.statements import translate
from .keys import Key
from .loader import ENTRY, Build, ObjectCode, target_machine
from .lowering import READERS

# numba's functions return a status and write their result through a pointer. An exception becomes 0.
# The empty assembly has the state written out before each decision, for the thread that watches it.
_WRAPPER = """
declare i32 @"{function}"(ptr, ptr, i64)
define i64 @{entry}(i64 %argument) {{
  %result = alloca i64
  %exception = alloca ptr
  call void asm sideeffect "", ""() memory(read, inaccessiblemem: readwrite)
  %status = call i32 @"{function}"(ptr %result, ptr %exception, i64 %argument)
  %fine = icmp eq i32 %status, 0
  %value = load i64, ptr %result
  %answer = select i1 %fine, i64 %value, i64 0
  ret i64 %answer
}}
"""
_BODY, _FIELD, _HOOK = "cardsim_body", "field", "hook"  # the symbols of a translation, or their first words
_FREE = "NRT_MemInfo_call_dtor"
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


def _link_text(module: Any, text: str) -> None:
    addition = llvm.parse_assembly(text)
    addition.triple, addition.data_layout = module.triple, module.data_layout
    module.link_in(addition)


def _hide_all_but(module: Any, *prefixes: str) -> None:
    """So that no two translations, and no two strategies, can ever share code by its name."""
    for symbol in (*module.functions, *module.global_variables):
        if not (symbol.is_declaration or symbol.name.startswith(("llvm.", *prefixes))):
            symbol.linkage = "internal"


def _drop_unused(module: Any) -> None:
    passes = llvm.create_new_module_pass_manager()
    passes.add_global_dead_code_eliminate_pass()
    passes.add_constant_merge_pass()
    passes.add_merge_functions_pass()
    passes.run(module, llvm.create_pass_builder(target_machine(), llvm.create_pipeline_tuning_options()))


def translation_of(compiled: Any, key: Key, out_of_line: set[str]) -> Any:
    """numba's result for a function, with the fields and hooks that it lacks named as its key names them."""
    module = compiled.library._get_module_for_linking()
    module.get_function(compiled.fndesc.llvm_func_name).name = _BODY
    module.get_function(_BODY).linkage = "external"
    _hide_all_but(module, _BODY, "NRT_")  # numba's pruner knows its reference counts by name
    for function in module.functions:
        if function.name in out_of_line:
            function.add_function_attribute("noinline")
        elif function.name in READERS:
            function.name = f"{_FIELD} {key.name_of(READERS[function.name][0])} {READERS[function.name][1]}"
        elif function.name in APART:
            function.name = f"{_HOOK} {key.name_of(APART[function.name])}"
    _drop_unused(module)
    return module


def _symbol(named: object) -> str:
    return f"cardsim_{id(named)}"


def _reader(function: Any, holder: Any, name: str, usual: bool, constants: Mapping[Any, Any]) -> str:
    """The function through which a field is read."""
    kind = str(function.global_value_type).split()[0]
    value = constants.get(getattr(holder, name), holder.usual_values.get(name) if usual else None)
    if callable(value):
        body = f"ret i64 ptrtoint (ptr @{_symbol(value)}_entry to i64)"
    elif value is None:
        body = f"ret {kind} %read"
    else:
        body = f"ret {kind} {'0x' + struct.pack('>d', value).hex() if kind == 'double' else int(value)}"
    return f"define {kind} @{function.name}({kind} %read) alwaysinline {{\n{body}\n}}\n"


def linked(function: Any, build: Build, translated: Callable[[Any], tuple[Any, Key]]) -> Any:
    """The translations of a function from one integer to another, and of all that they lack, as one."""
    constants = {getattr(holder, name): value for holder, name, value in build.constants}
    pointed_to = filter(callable, constants.values())
    entries = {function: ENTRY} | {one: f"{_symbol(one)}_entry" for one in pointed_to}
    texts = {entry: _WRAPPER.format(entry=entry, function=_symbol(one)) for one, entry in entries.items()}
    parts, waiting = {}, [*entries]
    while waiting:
        if (one := waiting.pop()) in parts:
            continue
        parts[one], key = translated(one)
        parts[one].get_function(_BODY).name = _symbol(one)
        for lacking in parts[one].functions:
            match lacking.name.split():
                case [kind, name] if kind == _HOOK:
                    waiting.append(key.named(name))
                    lacking.name = _symbol(waiting[-1])
                case [kind, name, field] if kind == _FIELD:
                    lacking.name = f"{_symbol(holder := key.named(name))}_{getattr(holder, field).offset}"
                    texts[lacking.name] = _reader(lacking, holder, field, build.usual, constants)
    module, *others = parts.values()
    for part in others:
        module.link_in(part)
    _link_text(module, "".join(texts.values()))
    _hide_all_but(module, ENTRY)
    _drop_unused(module)
    module.verify()
    return module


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


def _optimise(module: Any, machine: Any, vectorise: bool, unroll: bool = False) -> None:
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.inlining_threshold = 1000
    # Our loops over piles and columns are so short that unrolling them costs time. Users' have fixed lengths.
    tuning.loop_interleaving, tuning.loop_unrolling = False, unroll
    tuning.loop_vectorization = vectorise
    builder = llvm.create_pass_builder(machine, tuning)
    passes = builder.getModulePassManager()
    passes.add_refprune_pass()
    passes.run(module, builder)


def is_portable(module: Any) -> bool:
    """numba refers to a very large array by its address, which holds in this process alone."""
    return not any(one.name.startswith("numba.dynamic.globals") for one in module.global_variables)


def _imports(module: Any) -> tuple[str, ...]:
    lacking = (one.name for one in (*module.functions, *module.global_variables) if one.is_declaration)
    return tuple(name for name in lacking if not name.startswith("llvm.") and name not in (STOP, "pow"))


def object_code(module: Any, build: Build) -> ObjectCode:
    portable, machine = is_portable(module), target_machine(0 if build.draft else 3)
    if not build.draft:
        _optimise(module, machine, vectorise=False)
        if _inline_small(module) or build.vectorise:
            is_users = STOP in (one.name for one in module.functions)
            _optimise(module, machine, build.vectorise, build.unroll or (build.vectorise and is_users))
    if _imports(module) == (_FREE,):  # nothing is allocated, so it can be loaded without numba
        _link_text(module, f"define void @{_FREE}(ptr %block) {{ unreachable }}")
    return ObjectCode(machine.emit_object(module), _imports(module), portable)
