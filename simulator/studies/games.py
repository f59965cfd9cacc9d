"""A GAME, which is a name or a file, with the rule files that change it."""

from collections.abc import Sequence
from pathlib import Path

from reports.stats.analysis import RESERVED_KEYS

from ..core.errors import InputError, find_name, match_name
from ..core.game import Game
from ..core.hook_files import RuleError
from ..games import find_game, game_names
from ..loading.games import installed_games, load_game, load_installed_game, with_rules

Files = str | Path | Sequence[str | Path] | None
_FRAME_COLUMNS = (
    "measure",
    "strategy",
    "value",
    "unit",
    "low",
    "high",
    "games",
    "lineup",
    "win_rate",
    "minutes",
)


def located(files: object, folder: Path = Path()) -> list[tuple[Path, str]]:
    """Each rule file, with its name as a command in the working folder would have it."""
    listed = list(files) if isinstance(files, list | tuple) else [] if files is None else [files]
    for file in listed:
        if not (isinstance(file, str | Path) and str(file).strip().lower().endswith(".py")):
            raise InputError(f"A rule file is a path that ends in .py, not {str(file)[:80]!r}.")
    paths = [folder / Path(str(file).strip()).expanduser() for file in listed]
    return [(path, str(path)) for path in paths]


def game_named(name: object, folder: Path = Path()) -> Game:
    text = str(name).strip()
    if text.lower().endswith(".py"):
        return load_game(*located(text, folder)[0])
    if find_name(text, game_names()):
        return find_game(text)
    if (folder / f"{text[:200]}.py").is_file() and not find_name(text, installed_games()):
        raise InputError(f"Unknown game {text!r}. For the file, write {text}.py.")
    return load_installed_game(match_name(text, [*game_names(), *installed_games()], "game"))


def bound(base: Game, files: Sequence[tuple[Path, str]]) -> Game:
    game = with_rules(base, files)
    if game.files:
        rules = {option.name: option.default for option in game.options}
        taken = {*RESERVED_KEYS, *(measure.key for measure in game.measures(rules))}
        settings = {option.name for option in game.options}
        for name in {measure.key for measure in game.own_measures} & taken | settings & {*_FRAME_COLUMNS}:
            raise RuleError(f"Reports use the name {name!r} for something of their own. Rename yours.")
    return game


def open_game(name: str | Path, files: Files = None) -> Game:
    return bound(game_named(name), located(files))
