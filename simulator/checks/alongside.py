"""Shares the compiling of a built-in game's engine and strategies with a second process."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence

from ..compiler.cache import is_kept, kernel_code, strategy_code
from ..core.errors import log
from ..core.game import Game
from ..games import find_game
from ..loading.strategies import built_in_names, installed_strategy
from ..play.seats import compile_player
from ..players.fingerprint import fingerprint
from ..players.strategy import Strategy
from ..system.execution import usable_cores

_ENGINE = "the engine"  # any other job is a built-in's name


def _compile(game: Game, job: str, usual: bool) -> None:
    kernel_code(game, usual) if job == _ENGINE else strategy_code(installed_strategy(game, job), usual)


@contextlib.contextmanager
def _in_second_process(game: Game, jobs: Sequence[str], usual: bool) -> Iterator[None]:
    for job in jobs:
        title = f"the {game.title} engine" if job == _ENGINE else f"the strategy {job}"
        log.info(f"Compiling {title} (only the first time)...")
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, game.name, str(usual), *jobs],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
    )
    try:
        yield
    finally:
        child.wait()


def compile_side_by_side(game: Game, strategies: Sequence[Strategy], usual: bool) -> None:
    """It only fills the cache, so whatever it leaves or fails at is compiled later as usual."""
    if game.files or usable_cores() < 2:
        return
    compiled = dict.fromkeys(one.original for one in strategies if not one.is_python)
    missing = [one for one in compiled if not is_kept(one.game, fingerprint(one), usual)]
    named = [one for one in missing if one.is_ours and one.name in built_in_names(game)]
    only_here = [one for one in missing if one not in named]
    jobs = ([] if is_kept(game, "kernel", usual) else [_ENGINE]) + [one.name for one in named]
    # The engine takes longest, so if it can it stays in this process, which has already started.
    theirs = jobs[0 if only_here else 1 :: 2]
    if not theirs:
        return
    with _in_second_process(game, theirs, usual):
        for strategy in only_here:
            compile_player(game, strategy, True, usual)
        for job in jobs:
            if job not in theirs:
                _compile(game, job, usual)


if __name__ == "__main__":
    for given in sys.argv[3:]:
        _compile(find_game(sys.argv[1]), given, sys.argv[2] == "True")
    os._exit(0)  # tearing numba down takes half a second
