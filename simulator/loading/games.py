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


def data_of(file: HookFile) -> DataFiles | None:
    """None for an installed game."""
    return getattr(file.module, GLOBAL_NAME, None)


def _read_into(file: HookFile, module: ModuleType, typed: str) -> None:
    file.typed, file.module = typed, module
    if data := data_of(file):
        file.path, file.contents = data.main, data.files


def _game_in(module: ModuleType, variables: dict[str, object], typed: str) -> Game:
    games = {value: name for name, value in reversed(variables.items()) if isinstance(value, own_game.Game)}
    if len(games) != 1:
        count = "several games" if games else "no Game"
        raise RuleError(f"{typed} defines {count}. `cardsim new game FILE.py` writes a game to start from.")
    definition, variable = games.popitem()
    _read_into(file := own_game.file_of(definition), module, typed)
    file.variable = variable
    return own_game.finished(definition)


def load_game(path: Path, typed: str) -> Game:
    if not path.is_file():
        raise InputError(f"There is no game file {path}. `cardsim new game FILE.py` writes one.")
    module = Package(path.resolve()).run()
    return _game_in(module, vars(module), typed)


@cache
def installed_games() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group="cardsim.games")}


def load_installed_game(name: str) -> Game:
    entry = installed_games()[name]
    try:
        found = entry.load()
    except Exception as error:
        raise RuleError(f"The installed game {entry.value} cannot be loaded: {error!r}") from error
    return _game_in(import_module(entry.module), {entry.attr: found} if entry.attr else vars(found), name)


def load_rules(base: Game, path: Path, typed: str) -> HookFile:
    if not path.is_file():
        raise InputError(
            f"There is no rule file {path}. `cardsim new {base.typed} FILE.py --kind rule` writes one."
        )
    file, package = HookFile(" ".join(path.stem.split())), Package(path.resolve(), base)
    with filling(file, base.name):
        _read_into(file, package.run(), typed)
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
