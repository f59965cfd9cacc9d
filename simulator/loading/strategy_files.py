"""Loads a user's strategy file."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType

from ..core.errors import InputError, StrategyError, match_name
from ..core.game import Game
from ..players.python import PythonStrategy
from ..players.strategy import Strategy
from .data_files import DataFiles
from .packages import Package


@dataclass(frozen=True)
class UserFile:
    path: Path
    strategy: Strategy
    attribute: str  # the strategy's name in the file
    contents: Mapping[str, bytes]  # those to save, by path from its folder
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


def load_file(game: Game, path: Path, name: str | None = None) -> UserFile:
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
    return UserFile(package.main, strategy, attribute, package.data.files, package.data)
