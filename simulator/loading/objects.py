"""Players that are given as Python objects, and so live only as long as this process."""

from collections.abc import Callable
from dataclasses import replace
from types import FunctionType
from typing import Any

from ..core.errors import InputError, StrategyError
from ..core.game import Game
from ..players.python import PythonStrategy, python_strategy

_players: dict[str, Callable[..., Any]] = {}  # by their digests


def load_object(game: Game, player: Callable[..., Any]) -> PythonStrategy:
    """It is never compiled: that would freeze its globals, which change from cell to cell."""
    if marked := getattr(player, "strategy", None) if isinstance(player, FunctionType) else None:
        if marked.game.title != game.title:
            raise StrategyError(f"{marked.name} is a {marked.game.title} strategy, not one for {game.title}.")
        player = player if marked.is_ours else getattr(marked, "player", marked.function)
    strategy = python_strategy(game.base, player)
    _players[strategy.digest] = player
    return strategy


def find_object(game: Game, name: str, digest: str) -> PythonStrategy:
    if digest not in _players:
        raise InputError(
            f"{name} was a Python object, and is gone with the program or notebook that started this run. "
            "The run can still be reported on, and its log exported. "
            "A player in a file is saved with its run."
        )
    return replace(python_strategy(game.base, _players[digest]), digest=digest)
