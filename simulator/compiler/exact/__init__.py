"""Holds a user's function to Python's meaning, once numba has found its types.

Compiled, it gives Python's result or raises. What cannot be held to that is declined, at its line.
"""

from typing import Any

from numba.core import typed_passes, untyped_passes
from numba.core.compiler_machinery import register_pass

from ..linking import LlvmOnly
from .checks import CheckedLower

_LEFT_OUT = (
    typed_passes.InlineOverloads,  # would mix numba's own code with the user's
    typed_passes.NopythonRewrites,  # would work out an array's cells as plain numbers
    untyped_passes.LiteralPropagationSubPipelinePass,  # would answer `isinstance` by the compiled type
)


@register_pass(mutates_CFG=True, analysis_only=False)
class _CheckedLowering(typed_passes.BaseNativeLowering):  # type: ignore[misc]
    _name = "cardsim_checked_lowering"
    lowering_class = CheckedLower


class Exact(LlvmOnly):
    def define_pipelines(self) -> Any:
        [manager] = super().define_pipelines()
        manager.passes = [
            (_CheckedLowering if step is typed_passes.NativeLowering else step, words)
            for step, words in manager.passes
            if step not in _LEFT_OUT
        ]
        manager.finalize()
        return [manager]
