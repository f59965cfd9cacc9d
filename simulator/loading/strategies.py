"""Loads a strategy that is installed, is in a user's file, or is given as a Python object.

Installed ones, built-in or not, are in the entry point group `cardsim.GAME`. An entry names a strategy,
or a package in which each module holds the strategy of its own name.
"""

import hashlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from ..core.errors import InputError, StrategyError, match_name
from ..core.game import Game
from ..core.options import Option
from ..core.primitives.hints import Role, role_of
from ..players.learner.strategy import learner, learner_of, with_weights
from ..players.learner.weights import read_weights
from ..players.python import PythonStrategy, python_strategy
from ..players.searcher import Effort, Rivals, Searcher, searcher
from ..players.strategy import Strategy
from .data_files import DataFiles
from .origins import refuse_shadowing
from .packages import Package

SEARCHER = searcher.__name__
LEARNER = learner.__name__
YARDSTICK = "greedy"
_players: dict[str, Callable[..., Any]] = {}  # the objects, which last as long as the process, by digest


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
    return sorted({*_entries(game.base), *game.strategies, SEARCHER, LEARNER})


def built_in_names(game: Game) -> list[str]:
    """Those that come with the game. The searcher and the learner, which take time, are not among them."""
    ours = (name for name, entry in _entries(game.base).items() if role_of(entry.module) is Role.BUILT_IN)
    return sorted({*ours, *game.strategies})


@cache
def _searcher(game: Game) -> Strategy:
    names = (*built_in_names(game), *[LEARNER] * (LEARNER not in game.strategies))
    default = game.good_strategy if game.file else YARDSTICK
    base = Option("base", default, "The built-in whose play it improves on", choices=names)
    return Searcher(
        game, searcher, Effort, Rivals, base_option=base, find_base=partial(installed_strategy, game)
    )


def installed_strategy(game: Game, name: str) -> Strategy:
    name, game = match_name(name, installed_names(game), f"{game.title} strategy"), game.base
    if name in game.strategies:
        return game.strategies[name]  # type: ignore[no-any-return]
    if name not in _entries(game):
        return _searcher(game) if name == SEARCHER else learner_of(game)
    entry = _entries(game)[name]
    try:
        found = getattr(entry.load(), "strategy", None)
    except Exception as error:
        raise StrategyError(f"The installed strategy {entry.value} cannot be loaded: {error!r}") from error
    if not isinstance(found, Strategy) or found.game is not game:
        raise StrategyError(f"{entry.value} is not a {game.title} function marked with @strategy.")
    return found


@dataclass(frozen=True)
class UserFile:
    path: Path
    strategy: Strategy
    attribute: str  # the strategy's name in the file
    data: DataFiles


def _choose(module: ModuleType, path: Path, name: str | None) -> str:
    marked = [
        key for key, value in vars(module).items() if isinstance(getattr(value, "strategy", None), Strategy)
    ]
    if name:
        return match_name(name, marked, f"strategy in {path.name}:")
    own = [key for key in marked if getattr(module, key).strategy.function.__module__ == module.__name__]
    own = own or [key for key in marked if getattr(module, key).strategy.is_python]  # objects of any class
    if not own:
        raise StrategyError(f"{path} has no function marked with @strategy. `cardsim new` writes an example.")
    if len(own) > 1:
        raise StrategyError(f"{path} has several strategies ({', '.join(own)}). Name one: {path}::{own[0]}")
    return own[0]


def _load_learner(game: Game, path: Path) -> UserFile:
    weights, data = read_weights(path), DataFiles(path.resolve())
    data.files[data.main.name], data.digest = weights.content, hashlib.sha256(weights.content).hexdigest()
    return UserFile(data.main, with_weights(game, weights), "", data)


def load_file(game: Game, path: Path, name: str | None = None) -> UserFile:
    """Any file but a Python one is taken for a learner's weights."""
    if path.suffix.lower() != ".py":
        return _load_learner(game, path)
    if not path.is_file():
        raise InputError(f"There is no strategy file {path}. `cardsim new {game.typed} FILE.py` writes one.")
    package = Package(path.resolve(), game)
    module = package.run()
    attribute = _choose(module, path, name)
    strategy: Strategy = getattr(module, attribute).strategy
    if strategy.game is not game.base and strategy.game.title == game.title:
        raise StrategyError(
            f"{path} loads a copy of {game.title}. A strategy in the game's own file goes by name."
        )
    if strategy.game is not game.base:
        raise StrategyError(f"{path} holds a {strategy.game.title} strategy, not one for {game.title}.")
    if isinstance(strategy, PythonStrategy):
        strategy = replace(strategy, digest=f"{package.data.digest} {attribute}")
    return UserFile(package.main, strategy, attribute, package.data)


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
