"""The installed strategies, built-in or not, found through the entry point group `cardsim.GAME`.

An entry names a strategy, or a package in which each module holds the strategy of its own name.
"""

import pkgutil
from functools import cache, partial
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points

from ..core.errors import StrategyError, match_name
from ..core.game import Game
from ..core.options import Option
from ..core.primitives.hints import Role, role_of
from ..players.searcher import Effort, Rivals, Searcher, searcher
from ..players.strategy import Strategy
from .shadowing import refuse_shadowing

SEARCHER = searcher.__name__
YARDSTICK = "greedy"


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
    if game.file and game.file.path:
        return {}
    # Built-ins come last and so keep their names: `greedy` must always be the yardstick.
    listed = sorted(entry_points(group=f"cardsim.{game.name}"), key=lambda entry: entry.name == "built-in")
    return {found.name: found for entry in listed for found in _expand(entry)}


def installed_names(game: Game) -> list[str]:
    return sorted({*_entries(game.base), *game.strategies, SEARCHER})


def built_in_names(game: Game) -> list[str]:
    """Those that come with the game. The searcher, which is slow, is not among them."""
    ours = (name for name, entry in _entries(game.base).items() if role_of(entry.module) is Role.BUILT_IN)
    return sorted({*ours, *game.strategies})


@cache
def _searcher(game: Game) -> Strategy:
    names = tuple(built_in_names(game))
    default = YARDSTICK if YARDSTICK in names else "random"
    base = Option("base", default, "The built-in whose play it improves on", choices=names)
    return Searcher(
        game, searcher, Effort, Rivals, base_option=base, find_base=partial(installed_strategy, game)
    )


def installed_strategy(game: Game, name: str) -> Strategy:
    name, game = match_name(name, installed_names(game), f"{game.title} strategy"), game.base
    if name in game.strategies:
        return game.strategies[name]  # type: ignore[no-any-return]
    if name not in _entries(game):
        return _searcher(game)
    entry = _entries(game)[name]
    try:
        found = getattr(entry.load(), "strategy", None)
    except Exception as error:
        raise StrategyError(f"The installed strategy {entry.value} cannot be loaded: {error!r}") from error
    if not isinstance(found, Strategy) or found.game is not game:
        raise StrategyError(f"{entry.value} is not a {game.title} function marked with @strategy.")
    return found
