"""Loads object code for this processor."""

from functools import cache
from typing import Any, NamedTuple

import llvmlite.binding as llvm

from ..primitives.structs import Address

ENTRY = "cardsim_entry"


class ObjectCode(NamedTuple):
    code: bytes
    imports: tuple[str, ...]  # symbols that numba's runtime provides
    portable: bool = True  # whether another process could load it


@cache
def host() -> tuple[str, str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def target_machine() -> Any:
    triple, processor, features = host()
    return llvm.Target.from_triple(triple).create_target_machine(
        cpu=processor, features=features, opt=3, codemodel="jitdefault", jit=True
    )


def load(compiled: ObjectCode) -> Address:
    """The address of the entry, valid for the life of the process."""
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(compiled.code))
    engine.finalize_object()
    address: int = engine.get_function_address(ENTRY)
    # Never unloaded: a thread stuck in a strategy may still be running it when the process ends.
    engine.detach()
    return address
