"""Writes a strategy, a rule, a position or a game to start from."""

from importlib.resources import files
from pathlib import Path

from ..engine.errors import InputError, find_name, match_name
from ..planning.games import open_game
from ..planning.quoting import command_line, quoted
from ..planning.study import yardstick
from ..positions.files import positions_of
from ..runs.store.files import WriteError, write_whole

_GENERIC = files("simulator.authoring") / "templates"


def _starter(name: str | Path, path: Path, kind: str) -> tuple[str, list[list[str]]]:
    """Its text, and the commands to run next."""
    file = str(path)
    if find_name(str(name), ["game"]):
        return (_GENERIC / "game.py.txt").read_text("utf-8"), [["check", file], ["run", file]]
    game = open_game(name)
    commands = [["check", game.typed, file], ["run", game.typed, "-s", file, "-s", yardstick(game)]]
    if kind == "rule":
        commands = [[command, game.typed, "--with", file] for command in ("check", "rules")]
    if kind == "position":
        positions_of(game)
        text = (files(f"simulator.games.{game.name}") / "position.toml.txt").read_text("utf-8")
        return text.replace("FILE", quoted(path.name)), [["advise", file]]
    if not (book := game.file):
        return (files(f"simulator.games.{game.name}") / f"{kind}.py.txt").read_text("utf-8"), commands
    assert book.module is not None
    module = book.path.stem if book.path else book.module.__name__
    if not module.replace(".", "").isidentifier():
        raise InputError(
            f"Python cannot import {module!r}. Give the game's file a name of letters, digits and _."
        )
    text = (_GENERIC / f"{kind}.py.txt").read_text("utf-8")
    typed = Path(game.typed).as_posix()  # in a docstring, a backslash would start an escape
    return text.replace("MODULE", module).replace("VARIABLE", book.variable).replace("GAME", typed), commands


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
