"""Shares the compiling of a game's engine and its built-in strategies with a second process."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence

from ..compiler.cache import DRAFT, KERNEL, is_kept, kernel_code, strategy_code
from ..core.errors import log
from ..core.game import Game
from ..loading.strategies import built_in_names, installed_strategy
from ..play.seats import compile_player
from ..players.fingerprint import fingerprint
from ..players.strategy import Strategy
from ..studies.games import game_named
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
        [sys.executable, "-P", "-m", __name__, game.base.typed, str(usual), *jobs],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
    )
    try:
        yield
        child.wait()
    finally:
        child.kill()


def compile_side_by_side(game: Game, strategies: Sequence[Strategy], usual: bool) -> None:
    """It only fills the cache, so whatever it leaves or fails at is compiled later as usual."""
    if usable_cores() < 2:
        return
    compiled = dict.fromkeys(one.original for one in strategies if not one.is_python)
    missing = [one for one in compiled if not is_kept(one.game, fingerprint(one), usual)]
    named = [one for one in missing if one.is_built_in and one.name in built_in_names(game)]
    has_engine = is_kept(game, KERNEL, usual) or (game.plays_briefly and is_kept(game, DRAFT, usual))
    jobs = [_ENGINE] * (not has_engine) + [one.name for one in named]
    if game.files:  # whose faults only this process can tell, and before any strategy's
        only_here, theirs = [], [] if has_engine else jobs[1:]
    else:  # the engine takes longest, so if it can it stays in this process, which has already started
        only_here = [one for one in missing if one not in named]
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
    loaded = game_named(sys.argv[1])
    for given in sys.argv[3:]:
        _compile(loaded, given, sys.argv[2] == "True")
    os._exit(0)  # tearing numba down takes half a second
