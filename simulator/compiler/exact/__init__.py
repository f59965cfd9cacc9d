"""Holds a user's function to Python's meaning, once numba has found its types.

Compiled, it gives Python's result or raises. What cannot be held to that is declined, at its line.
"""

from typing import Any

from numba.core import typed_passes, untyped_passes
from numba.core.compiler_machinery import register_pass
from numba.core.interpreter import Interpreter

from ..linking import LlvmOnly
from .checks import CheckedLower

_LEFT_OUT = (
    typed_passes.InlineOverloads,  # would mix numba's own code with the user's
    typed_passes.NopythonRewrites,  # would work out an array's cells as plain numbers
    untyped_passes.DeadBranchPrune,  # this early, would take a variable that may be unset for a constant
)


class _Interpreter(Interpreter):  # type: ignore[misc]
    def _var_used_in_binop(self, name: str, value: Any) -> bool:
        """If not, numba forgets a value once it is in a variable, though after `:=` it is read again."""
        return True


@register_pass(mutates_CFG=True, analysis_only=False)
class _Translating(untyped_passes.TranslateByteCode):  # type: ignore[misc]
    _name = "cardsim_translating"

    def run_pass(self, state: Any) -> bool:
        state.func_ir = _Interpreter(state.func_id).interpret(state.bc)
        return True


@register_pass(mutates_CFG=True, analysis_only=False)
class _CheckedLowering(typed_passes.BaseNativeLowering):  # type: ignore[misc]
    _name = "cardsim_checked_lowering"
    lowering_class = CheckedLower


_REPLACED = {
    untyped_passes.TranslateByteCode: _Translating,
    # It prunes branches too, but would answer `isinstance` by the compiled type.
    untyped_passes.LiteralPropagationSubPipelinePass: untyped_passes.DeadBranchPrune,
    typed_passes.NativeLowering: _CheckedLowering,
}


class Exact(LlvmOnly):
    def define_pipelines(self) -> Any:
        [manager] = super().define_pipelines()
        kept = (pair for pair in manager.passes if pair[0] not in _LEFT_OUT)
        manager.passes = [(_REPLACED.get(step, step), words) for step, words in kept]
        manager.finalize()
        return [manager]
