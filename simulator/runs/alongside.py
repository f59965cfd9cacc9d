"""Compiles a built-in game's engine in a second process, while this one compiles the strategies."""

import contextlib
import logging
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence

from ..engine.compile.cache import is_kept
from ..engine.compile.entries import kernel_code
from ..engine.core.game import Game
from ..engine.players.fingerprint import fingerprint
from ..engine.players.strategy import Strategy
from ..games import find_game
from .execution import usable_cores

log = logging.getLogger("cardsim")


@contextlib.contextmanager
def engine_compiling(game: Game, strategies: Sequence[Strategy], usual: bool) -> Iterator[None]:
    """It only fills the cache, so if it fails the engine is compiled here as usual."""
    are_kept = (
        is_kept(one.game, fingerprint(one.original), usual) for one in strategies if not one.is_python
    )
    if game.books or usable_cores() < 2 or is_kept(game, "kernel", usual) or all(are_kept):
        yield
        return
    log.info(f"Compiling the {game.title} engine (only the first time)...")
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, game.name, str(usual)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
    )
    try:
        yield
    finally:
        child.wait()


if __name__ == "__main__":
    kernel_code(find_game(sys.argv[1]), sys.argv[2] == "True")
    os._exit(0)  # tearing numba down takes half a second
