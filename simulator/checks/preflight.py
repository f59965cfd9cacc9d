"""Vets the source of a run's strategies and rules, and compiles them."""

from collections.abc import Iterable, Sequence
from functools import cache

from ..compiler.cache import kernel_code
from ..core.errors import StrategyError
from ..core.game import Game
from ..core.hook_files import RuleError
from ..loading.games import load_game, with_rules
from ..loading.strategies import load_file
from ..play.seats import compile_player
from ..players.fingerprint import fingerprint
from ..players.strategy import Strategy
from ..players.vetting import NOT_REPRODUCIBLE, vet, vet_file
from ..studies.specs import Source
from ..studies.tables import Table
from ..system.interrupts import in_background
from ..user_rules.attach import file_fingerprint
from .alongside import compile_side_by_side
from .leaks import refuse_leaks

_UNSTABLE = (
    f"a value at the top of the file differs each time it is loaded, so {NOT_REPRODUCIBLE}. "
    "Give its random numbers a fixed seed, or take the `rng` argument."
)


def _refuse_unstable_file(source: Source) -> None:
    if (file := source.file) and not (source.strategy.is_python or source.strategy.is_ours):
        again = load_file(source.strategy.game, file.path, file.attribute)
        if fingerprint(again.strategy.original) != fingerprint(source.strategy.original):
            raise StrategyError(f"{file.path}: {_UNSTABLE}")


@cache
def _refuse_unstable_files(game: Game) -> None:
    for file, named in ((file, (file.path, file.typed)) for file in game.files if file.path):
        again = load_game(*named) if file is game.file else with_rules(game.base, [named])
        if file_fingerprint(again.files[-1]) != file_fingerprint(file):
            raise RuleError(f"{file.path}: {_UNSTABLE}")


def prepare(
    game: Game,
    sources: Sequence[Source],
    tables: Iterable[Table],
    jit: bool,
    compile_rules: bool = True,
    is_logged: bool = False,
    upcoming: Sequence[Strategy] = (),
) -> None:
    """Games that are in a log already are played again as they were, whatever they give away.

    The `upcoming` are prepared next, and may be compiled meanwhile.
    """
    tables = [*tables]
    for file in game.files:
        vet_file(file, jit)
    if game.files and compile_rules:
        _refuse_unstable_files(game)
    for source in sources:
        vet(source.strategy.original, False)
        _refuse_unstable_file(source)

    def compile_all() -> None:
        for usual in {game.is_usual(table.rules) for table in tables}:
            if jit and (compile_rules or not game.files):
                compile_side_by_side(
                    game, [*upcoming, *(source.strategy for source in sources)], usual, tables
                )
            for source in sources:
                compile_player(game, source.strategy, jit, usual)
            if not game.files or (jit and compile_rules):
                kernel_code(game, usual)

    in_background(compile_all)
    if game.files and not is_logged:
        refuse_leaks(game, [source.strategy for source in sources], tables)
