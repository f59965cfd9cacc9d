"""The installed strategies, built-in or not, found through the entry point group `cardsim.GAME`.

An entry names a strategy, or a package in which each module holds the strategy of its own name.
"""

import pkgutil
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points

from ..core.game import Game
from ..errors import StrategyError, match_name
from ..players.strategy import Strategy
from ..primitives.hints import Role, role_of
from .shadowing import refuse_shadowing


def _expand(entry: EntryPoint) -> list[EntryPoint]:
    if entry.attr:
        return [entry]
    names = [module.name for module in pkgutil.iter_modules(import_module(entry.module).__path__)]
    return [
        EntryPoint(name, f"{entry.module}.{name}:{name}", entry.group) for name in names if name[0] != "_"
    ]


@cache
def _entries(game: Game) -> dict[str, EntryPoint]:
    refuse_shadowing()
    # Built-ins come last and so keep their names: `greedy` must always be the yardstick.
    listed = sorted(entry_points(group=f"cardsim.{game.name}"), key=lambda entry: entry.name == "built-in")
    return {found.name: found for entry in listed for found in _expand(entry)}


def installed_names(game: Game) -> list[str]:
    return sorted(_entries(game))


def built_in_names(game: Game) -> list[str]:
    return [name for name in installed_names(game) if role_of(_entries(game)[name].module) is Role.BUILT_IN]


def installed_strategy(game: Game, name: str) -> Strategy:
    entry = _entries(game)[match_name(name, installed_names(game), f"{game.title} strategy")]
    try:
        found = getattr(entry.load(), "strategy", None)
    except Exception as error:
        raise StrategyError(f"The installed strategy {entry.value} cannot be loaded: {error!r}") from error
    if not isinstance(found, Strategy) or found.game is not game:
        raise StrategyError(f"{entry.value} is not a {game.title} function marked with @strategy.")
    return found
