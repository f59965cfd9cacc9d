"""Writes a strategy to start from."""

from importlib.resources import files
from pathlib import Path

from ..engine.errors import InputError
from ..games import find_game
from ..runs.store.files import WriteError, write_whole


def new(game: str, file: str | Path) -> Path:
    """Writes a working, commented strategy. It never overwrites a file."""
    starter = files(f"simulator.games.{find_game(game).name}") / "starter.py.txt"
    path = Path(file).expanduser()
    if path.suffix != ".py":
        raise InputError(f"A strategy file must end in .py, as in {path.stem or 'mine'}.py.")
    if path.exists():
        raise InputError(f"{path} already exists, and is left as it is. Choose another name.")
    try:
        write_whole(path, starter.read_bytes())
    except WriteError as error:
        raise InputError(str(error)) from None
    return path
