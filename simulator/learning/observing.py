"""Gives a strategy what an environment would, so that a trained model can play."""

from ctypes import c_char
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from ..core.errors import InputError
from ..core.moves import Move
from ..core.primitives.structs import address_of
from ..core.state import State
from ..core.view import GameView
from .kernel import OBSERVE
from .layout import Layout, layout_of


def address_of_array(array: NDArray[Any]) -> int:
    """Several times quicker than `array.ctypes.data`."""
    return address_of(c_char.from_buffer(array.data))


class Decision:
    """A position as the seat to move knows it, in numbers. It stays as it is when play goes on."""

    def __init__(self, layout: Layout, state: State, may_move: bool = True) -> None:
        self._layout, self._moves = layout, layout.moves[state.seat]
        self.feature_names, self.action_names = layout.feature_names, layout.action_names
        self.observation: NDArray[np.float32] = np.empty(len(self.feature_names), np.float32)
        self.action_mask: NDArray[np.int8] = np.zeros(len(self.action_names), np.int8)
        job = layout.new_job(OBSERVE)
        job.state, job.observations = address_of(state), address_of_array(self.observation)
        job.masks = address_of_array(self.action_mask) if may_move else 0
        layout.machine.run(job)
        layout.refuse_unnumbered(job)

    def move(self, action: SupportsIndex) -> Move:
        """The move that a legal action stands for."""
        is_known = isinstance(action, int | np.integer) and 0 <= action < len(self._moves)
        if not (is_known and self.action_mask[int(action)]):
            raise self._layout.illegal(action, self.action_mask)
        return self._moves[action]


def observe(view: GameView[Any]) -> Decision:
    """The observation and the action mask of a strategy's view. It serves plain Python only."""
    if not isinstance(view, GameView):
        raise InputError(f"observe() takes the view that a strategy is given, not a {type(view).__name__}.")
    return Decision(layout_of(view), view._state)
