"""Gives other processes a share of what a first run waits for: compiling, and the search for leaks.

They only fill the cache, so whatever they leave or fail at is done later as usual.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence

from ..compiler.cache import has_kernel, has_strategy, kernel_code, strategy_code
from ..core.errors import StrategyError, log
from ..core.game import Game
from ..loading.games import load_game, with_rules
from ..loading.strategies import built_in_names, installed_strategy
from ..play.seats import compile_player
from ..players.strategy import Strategy
from ..studies.games import game_named
from ..studies.tables import Table
from ..system.execution import usable_cores
from .leaks import refuse_leaks

_ENGINE, _LEAKS = "the engine", "the leaks"  # any other job is a built-in's name


def _do(game: Game, job: str, usual: bool, tables: Sequence[Table]) -> None:
    if job == _LEAKS:
        refuse_leaks(game, [], tables)
    elif job == _ENGINE:
        kernel_code(game, usual)
    else:
        with contextlib.suppress(StrategyError):  # it is told when the strategy is prepared
            strategy_code(installed_strategy(game, job), usual)


@contextlib.contextmanager
def _in_another_process(
    game: Game, jobs: Sequence[str], usual: bool, tables: Sequence[Table]
) -> Iterator[None]:
    for job in (job for job in jobs if job != _LEAKS):
        title = f"the {game.title} engine" if job == _ENGINE else f"the strategy {job}"
        log.info(f"Compiling {title} (only the first time)...")
    with tempfile.TemporaryFile() as order:
        own, rules = game.file and game.file.path, [(file.path, file.typed) for file in game.rule_files]
        pickle.dump((own, game.typed, rules, jobs, usual, tables), order)
        order.seek(0)
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=order,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        )
    try:
        yield
        child.wait()
    finally:
        child.kill()


def compile_side_by_side(
    game: Game, strategies: Sequence[Strategy], usual: bool, tables: Sequence[Table]
) -> None:
    if usable_cores() < 2:
        return
    compiled = dict.fromkeys(one.original for one in strategies if not one.is_python)
    missing = [one for one in compiled if not has_strategy(one, usual)]
    named = [one for one in missing if one.is_built_in and one.name in built_in_names(game)]
    has_engine = has_kernel(game, usual)
    jobs = [_ENGINE] * (not has_engine) + [one.name for one in named]
    if game.files:  # whose faults only this process can tell, and before any strategy's
        only_here, shares = [], [[] if has_engine else jobs[1:], [_LEAKS] * bool(jobs and game.zones)]
    else:  # the engine takes longest, so if it can it stays in this process, which has already started
        only_here = [one for one in missing if one not in named]
        shares = [jobs[0 if only_here else 1 :: 2]]
    if not any(shares):
        return
    with contextlib.ExitStack() as others:
        for share in filter(None, shares):
            others.enter_context(_in_another_process(game, share, usual, tables))
        for strategy in only_here:
            compile_player(game, strategy, True, usual)
        for job in (job for job in jobs if job not in shares[0]):
            _do(game, job, usual, tables)


if __name__ == "__main__":
    path, typed, files, theirs, is_usual, played = pickle.load(sys.stdin.buffer)
    loaded = with_rules(load_game(path, typed) if path else game_named(typed), files)
    for given in theirs:
        _do(loaded, given, is_usual, played)
    os._exit(0)  # tearing numba down takes half a second
