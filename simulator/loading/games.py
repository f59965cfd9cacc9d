"""Loads a user's game or rule file, or an installed game."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType

from ..core.errors import InputError
from ..core.game import Game
from ..core.hook_files import HookFile, RuleError
from ..players.fingerprint import GLOBAL_NAME
from ..user_rules import own_game
from ..user_rules.attach import with_rule_files
from ..user_rules.decorators import filling
from .data_files import DataFiles
from .packages import Package

MAX_FILES = 16


def _read_into(file: HookFile, package: Package, module: ModuleType, typed: str) -> None:
    file.typed, file.module, file.path, file.contents = typed, module, package.main, package.data.files


def data_of(file: HookFile) -> DataFiles:
    """Of one that has a path."""
    data: DataFiles = getattr(file.module, GLOBAL_NAME)
    return data


def _defined_in(found: object, name: str) -> own_game.Game:
    values = vars(found).values() if isinstance(found, ModuleType) else [found]
    games = {value for value in values if isinstance(value, own_game.Game)}
    if len(games) != 1:
        count = "several games" if games else "no Game"
        raise RuleError(f"{name} defines {count}. `cardsim new game FILE.py` writes a game to start from.")
    return games.pop()


def _variable_in(module: ModuleType) -> str:
    return next(name for name, value in vars(module).items() if isinstance(value, own_game.Game))


def load_game(path: Path, typed: str) -> Game:
    if not path.is_file():
        raise InputError(f"There is no game file {path}. `cardsim new game FILE.py` writes one.")
    package = Package(path.resolve())
    module = package.run()
    file = own_game.file_of(definition := _defined_in(module, typed))
    _read_into(file, package, module, typed)
    file.variable = _variable_in(module)
    return own_game.finished(definition)


@cache
def installed_games() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group="cardsim.games")}


def load_installed_game(name: str) -> Game:
    entry = installed_games()[name]
    try:
        found = entry.load()
    except Exception as error:
        raise RuleError(f"The installed game {entry.value} cannot be loaded: {error!r}") from error
    file = own_game.file_of(definition := _defined_in(found, entry.value))
    module = import_module(entry.module)
    file.typed, file.module, file.variable = name, module, entry.attr or _variable_in(module)
    return own_game.finished(definition)


def load_rules(base: Game, path: Path, typed: str) -> HookFile:
    if not path.is_file():
        raise InputError(
            f"There is no rule file {path}. `cardsim new {base.typed} FILE.py --kind rule` writes one."
        )
    file, package = HookFile(" ".join(path.stem.split())), Package(path.resolve(), base)
    with filling(file, base.name):
        _read_into(file, package, package.run(), typed)
    if not file.hooks:
        raise RuleError(
            f"{typed} has no rule or measure. Mark a function with a decorator such as @rule.forbid."
        )
    return file


def with_rules(base: Game, files: Sequence[tuple[Path, str]]) -> Game:
    """Each file comes with its name as typed. One that is named twice counts once."""
    distinct = {path.resolve(): (path, typed) for path, typed in files}
    if len(distinct) > MAX_FILES:
        raise InputError(f"There are {len(distinct)} rule files, and the limit is {MAX_FILES}.")
    loaded = [load_rules(base, path, typed) for path, typed in distinct.values()]
    return with_rule_files(base, loaded) if loaded else base
