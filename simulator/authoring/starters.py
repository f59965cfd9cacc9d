"""Writes a strategy, a rule, a position or a game to start from."""

from importlib.resources import files
from pathlib import Path

from ..core.errors import InputError, find_name, match_name
from ..review.position_files import opening_text, positions_of
from ..studies.games import open_game
from ..studies.study import yardstick
from ..system.files import WriteError, write_whole
from ..system.quoting import command_line, quoted

_GENERIC = files("simulator.authoring") / "templates"


def _starter(name: str | Path, path: Path, kind: str) -> tuple[str, list[list[str]]]:
    """Its text, and the commands to run next."""
    named = str(path)
    if find_name(str(name), ["game"]):
        return (_GENERIC / "game.py.txt").read_text("utf-8"), [["check", named], ["run", named]]
    game = open_game(name)
    commands = [["check", game.typed, named], ["run", game.typed, "-s", named, "-s", yardstick(game)]]
    if kind == "rule":
        commands = [[command, game.typed, "--with", named] for command in ("check", "rules")]
    if kind == "position":
        positions_of(game)
        folder = _GENERIC if game.file else files(f"simulator.games.{game.name}")
        text = (folder / "position.toml.txt").read_text("utf-8").replace("FILE", quoted(path.name))
        return text + (opening_text(game, path.parent) if game.file else ""), [["advise", named]]
    if not (file := game.file):
        return (files(f"simulator.games.{game.name}") / f"{kind}.py.txt").read_text("utf-8"), commands
    assert file.module is not None
    module = file.path.stem if file.path else file.module.__name__
    if not module.replace(".", "").isidentifier():
        raise InputError(
            f"Python cannot import {module!r}. Give the game's file a name of letters, digits and _."
        )
    text = (_GENERIC / f"{kind}.py.txt").read_text("utf-8")
    typed = Path(game.typed).as_posix()  # in a docstring, a backslash would start an escape
    return text.replace("MODULE", module).replace("VARIABLE", file.variable).replace("GAME", typed), commands


def write(game: str | Path, file: str | Path, kind: str) -> tuple[Path, list[str]]:
    path, kind = Path(file).expanduser(), match_name(kind, ("strategy", "rule", "position"), "kind of file")
    text, commands = _starter(game, path, kind)
    if path.suffix != (suffix := ".toml" if commands[0][0] == "advise" else ".py"):
        raise InputError(f"The file must end in {suffix}, as in {path.stem or 'mine'}{suffix}.")
    if path.exists():
        raise InputError(f"{path} already exists, and is left as it is. Choose another name.")
    try:
        write_whole(path, text.encode())
    except WriteError as error:
        raise InputError(str(error)) from None
    return path, [command_line(["cardsim", *words]) for words in commands]


def new(game: str | Path, file: str | Path, kind: str = "strategy") -> Path:
    """Writes a working, commented file of that kind, or a game if `game` is "game". It overwrites nothing."""
    return write(game, file, kind)[0]
