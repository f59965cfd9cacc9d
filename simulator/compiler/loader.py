"""Loads object code for this processor."""

import ctypes
import sys
from functools import cache
from typing import Any, NamedTuple

import llvmlite.binding as llvm

from ..core.primitives.structs import Address
from .declining import STOP, note_stop

ENTRY = "cardsim_entry"
_INEXACT_MATHS = "exp exp2 log log2 log10 pow sin cos tan asin acos atan atan2 sinh cosh tanh"
_STOP = ctypes.CFUNCTYPE(None, ctypes.c_char_p)(note_stop)
Constant = tuple[type, str, Any]  # a struct, its field, and a number or the function that it points to


class Build(NamedTuple):
    """How a function is to be compiled."""

    usual: bool = False  # then it serves only rules that are
    vectorise: bool = False
    unroll: bool = False
    draft: bool = False  # not optimised
    constants: tuple[Constant, ...] = ()


ORDINARY = Build()


class ObjectCode(NamedTuple):
    code: bytes
    imports: tuple[str, ...]  # symbols that numba's runtime provides
    portable: bool = True  # whether another process could load it


def _features() -> str:
    """Where LLVM cannot list them, as may be on Apple silicon, the processor's name implies them."""
    try:
        return str(llvm.get_host_cpu_features().flatten())
    except RuntimeError:
        return ""


@cache
def host() -> tuple[str, str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), _features()


def target_machine(level: int = 3) -> Any:
    triple, processor, features = host()
    return llvm.Target.from_triple(triple).create_target_machine(
        cpu=processor, features=features, opt=level, codemodel="jitdefault", jit=True
    )


@cache
def _use_pythons_maths() -> None:
    """Windows has several C libraries, whose last digits differ. LLVM would take the last one loaded."""
    if sys.platform == "win32":
        for name in (stem + width for stem in _INEXACT_MATHS.split() for width in ("", "f")):
            llvm.add_symbol(name, ctypes.cast(ctypes.cdll.ucrtbase[name], ctypes.c_void_p).value)


def load(compiled: ObjectCode) -> Address:
    """The address of the entry, valid for the life of the process."""
    _use_pythons_maths()
    llvm.add_symbol(STOP, ctypes.cast(_STOP, ctypes.c_void_p).value)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(compiled.code))
    engine.finalize_object()
    address: int = engine.get_function_address(ENTRY)
    # Never unloaded: a thread stuck in a strategy may still be running it when the process ends.
    engine.detach()
    return address
