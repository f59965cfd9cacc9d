"""Readies a run's strategies, and tries users' own before their games count."""

from collections.abc import Sequence

import numpy as np

from ..engine import watch
from ..engine.batch import Batch, Setup
from ..engine.errors import StrategyError
from ..engine.fingerprint import fingerprint
from ..engine.game import Game
from ..engine.machine_code import kernel_code, strategy_code
from ..engine.user_files import load_file
from ..engine.vetting import NOT_REPRODUCIBLE, place, vet
from ..engine.watch import GameFault
from ..planning.specs import Source
from .interrupts import in_background

_TRIAL_DEALS = 100
_TRIAL_SECONDS = 0.2


def _refuse_unstable_file(source: Source) -> None:
    file = source.file
    if (
        file
        and fingerprint(load_file(source.strategy.game, file.path, file.attribute).strategy)
        != source.fingerprint
    ):
        raise StrategyError(
            f"{file.path}: a value at the top of the file differs each time it is loaded, "
            f"so {NOT_REPRODUCIBLE}. Give its random numbers a fixed seed, or take the `rng` argument."
        )


def prepare(game: Game, sources: Sequence[Source], jit: bool) -> None:
    for source in sources:
        vet(source.strategy.original, jit)
        _refuse_unstable_file(source)

    def compile_all() -> None:
        for source in sources if jit else ():
            strategy_code(source.strategy.original)
        kernel_code(game)

    in_background(compile_all)


def refuse_unreproducible(setup: Setup, suspect: Source, deals: int = _TRIAL_DEALS, jit: bool = True) -> None:
    """Plays a few deals twice."""
    first = Batch(setup, range(min(deals, _TRIAL_DEALS)), jit)
    watch.play(first, _TRIAL_SECONDS)
    second = Batch(setup, first.played, jit)
    watch.play(second)
    before, after = first.columns(), second.columns()
    differing = np.flatnonzero(np.any([before[name] != after[name] for name in before], axis=0))
    if len(differing):
        deal, seating = divmod(int(differing[0]), len(setup.seatings))
        raise GameFault(
            f"{place(suspect.strategy.function)}: {suspect.name} is not reproducible: deal {deal} went "
            "differently when played again. "
            "Does it read an array from np.empty, or keep notes outside its Memory?",
            deal,
            seating,
        )
