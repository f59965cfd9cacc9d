"""Makes the kind of environment that is asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..checks.preflight import prepare
from ..checks.rules import compare_rules
from ..checks.strategies import compare_strategies
from ..core.errors import CardsimError, InputError
from ..core.options import Option
from ..studies.games import Files, open_game
from ..studies.tables import one_table
from .arena import Arena

_BATCH = Option("batch", 1, "Games that are stepped together", 1, 1_000_000)


def _require(library: str, note: str = "") -> None:
    if not find_spec(library):
        raise CardsimError(
            f'This environment needs {library}{note}. Install it: pip install "cardsim[learn]"'
        )


def env(
    game: str | Path,
    players: int | None = None,
    rules: Mapping[str, object] | None = None,
    *,
    with_: Files = None,
    opponents: str | Path | Sequence[Any] | None = None,
    batch: int | None = None,
) -> Any:
    """A PettingZoo AEC environment. With `opponents` it is Gymnasium's, and with `batch` a vector one."""
    others = opponents if isinstance(opponents, list | tuple) else [] if opponents is None else [opponents]
    size = 1 if batch is None else _BATCH.whole(batch)
    setup, table, sources = one_table(open_game(game, with_), ["learner=random", *others], rules, players)
    if opponents is not None and not others and table.players > 1:
        raise InputError("The list of opponents is empty. Name one, or leave it out to play every seat.")
    rivals = dict.fromkeys(sources[one.source] for one in table.entrants[1:])
    prepare(setup.game, [*rivals], [table], jit=True)
    compare_rules(setup)
    compare_strategies(setup)
    # The learner is the first player, and has a seating for each seat. Its strategy is never asked.
    [order] = setup.seatings
    seatings = tuple(order[-seat:] + order[:-seat] for seat in range(len(order) if others else 1))
    setup = replace(setup, seatings=seatings)
    _require("gymnasium")
    if batch is None and opponents is None:
        _require("pettingzoo", ", which runs on Python 3.14 or earlier")
        from .pettingzoo_env import TableEnv

        return TableEnv(Arena(setup, size))
    from .gymnasium_envs import BatchEnv, SingleEnv

    return (SingleEnv if batch is None else BatchEnv)(Arena(setup, size))
