"""The games. Each is a folder whose `game.py` defines `GAME`."""

import pkgutil
from importlib import import_module

from ..core.errors import match_name
from ..core.game import Game


def game_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__) if module.ispkg)


def find_game(name: str) -> Game:
    game: Game = import_module(f"{__name__}.{match_name(name, game_names(), 'game')}.game").GAME
    return game
