"""`@strategy`, for any game."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar, overload

from ..core.game import Game
from ..core.state import Move
from .python import python_strategy
from .strategy import Strategy, declare

V = TypeVar("V")


class Marker(Generic[V]):
    """Marks a function as a strategy. It takes the view, then any of `params`, `memory`, `rng` and `worlds`.

    Other strategies can call the result with a view alone, to hand it a decision.
    With `jit=False` it is never compiled, and may use any Python.
    """

    def __init__(self, game: Game, note: Callable[[Strategy], None] = lambda strategy: None) -> None:
        self._game, self._note = game, note

    @overload
    def __call__(self, function: Callable[..., Move], *, jit: bool = True) -> Callable[[V], Move]: ...
    @overload
    def __call__(self, *, jit: bool = True) -> Callable[[Callable[..., Move]], Callable[[V], Move]]: ...
    def __call__(self, function: Callable[..., Move] | None = None, *, jit: bool = True) -> Any:
        if function is None:
            return lambda function: self(function, jit=jit)
        declared = declare(self._game, function) if jit else python_strategy(self._game, function)
        self._note(declared)
        return declared.delegate
