"""Readies a run's strategies, and tries users' own before their games count."""

import time
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from ..compiler.entries import kernel_code
from ..core.errors import StrategyError
from ..core.game import Game
from ..core.hook_files import RuleError
from ..loading.hook_files import load_game, with_rules
from ..loading.strategy_files import load_file
from ..play import watch
from ..play.batch import Batch, Setup
from ..play.lineup import compile_player
from ..play.watch import GameFault
from ..players.fingerprint import fingerprint
from ..players.vetting import NOT_REPRODUCIBLE, place, vet, vet_file
from ..studies.specs import Source
from ..studies.tables import Table
from ..system.interrupts import in_background
from ..user_rules.attach import file_fingerprint
from .alongside import compile_side_by_side

# Hidden state can be back where it began when deals are played again, so each round is another chance to
# see it. The clock only adds rounds: if it cut one short, the verdict would hang on the machine's speed.
_TRIAL_ROUNDS = (0, 1, 2, 3, 4, 6, 9, 14, 22, 36, 60, 100)
_DEALS_ALWAYS_TRIED = 4
_TRIAL_SECONDS = 0.4
_UNSTABLE = (
    f"a value at the top of the file differs each time it is loaded, so {NOT_REPRODUCIBLE}. "
    "Give its random numbers a fixed seed, or take the `rng` argument."
)


class Unreproducible(GameFault):
    """A game went differently when it was played again."""


def _refuse_unstable_file(source: Source) -> None:
    file = source.file
    if (
        file
        and not source.strategy.is_python
        and fingerprint(load_file(source.strategy.game, file.path, file.attribute).strategy.original)
        != fingerprint(source.strategy.original)
    ):
        raise StrategyError(f"{file.path}: {_UNSTABLE}")


@cache
def _refuse_unstable_files(game: Game) -> None:
    for file in (file for file in game.files if file.path):
        assert file.path is not None
        named = file.path, file.typed
        again = load_game(*named) if file is game.file else with_rules(game.base, [named])
        if file_fingerprint(again.files[-1]) != file_fingerprint(file):
            raise RuleError(f"{file.path}: {_UNSTABLE}")


def prepare(
    game: Game, sources: Sequence[Source], tables: Iterable[Table], jit: bool, compile_rules: bool = True
) -> None:
    for file in game.files:
        vet_file(file, jit)
    if game.files and compile_rules:
        _refuse_unstable_files(game)
    for source in sources:
        vet(source.strategy.original, False)
        _refuse_unstable_file(source)

    def compile_all() -> None:
        for usual in {game.is_usual(table.rules) for table in tables}:
            compile_side_by_side(game, [source.strategy for source in sources if jit], usual)
            for source in sources:
                compile_player(game, source.strategy, jit, usual)
            if not game.files or (jit and compile_rules):
                kernel_code(game, usual)

    in_background(compile_all)


def _play_twice(setup: Setup, suspect: Source, deals: range, jit: bool) -> None:
    first, second = Batch(setup, deals, jit), Batch(setup, deals, jit)
    watch.play(first)
    watch.play(second)
    before, after = first.columns(), second.columns()
    differing = np.flatnonzero(np.any([before[name] != after[name] for name in before], axis=0))
    if len(differing):
        deal, seating = (int(before[name][differing[0]]) for name in ("deal", "seating"))
        raise Unreproducible(
            f"{place(suspect.strategy.function)}: {suspect.name} is not reproducible: deal {deal} went "
            "differently when played again. "
            "Does it read an array from np.empty, or keep notes outside its Memory?",
            deal,
            seating,
        )


def refuse_unreproducible(setup: Setup, suspect: Source, deals: int, jit: bool = True) -> None:
    """Plays the first few of `deals` twice."""
    deadline = time.monotonic() + _TRIAL_SECONDS
    for start, end in pairwise(_TRIAL_ROUNDS):
        if start >= deals or (start >= _DEALS_ALWAYS_TRIED and time.monotonic() > deadline):
            return
        _play_twice(setup, suspect, range(start, min(end, deals)), jit)
