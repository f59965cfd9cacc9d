"""Plays a strategy over varied tables to find its faults."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..engine.core.game import Game
from ..engine.errors import StrategyError
from ..engine.options import Option, Value, show
from ..engine.play import watch
from ..engine.play.batch import Batch
from ..games import find_game
from ..planning.plan import Plan, make_plan
from ..planning.settings import Changes
from ..planning.study import YARDSTICK, parse_study
from ..runs.preflight import prepare, try_out
from ..runs.setups import setup_of

_GAMES_A_TABLE = 400
_SECONDS_A_TABLE = 0.15
_PLAIN_SECONDS_BY_DEFAULT, _PLAIN_SECONDS_A_TABLE = 1.0, 0.03


@dataclass(frozen=True)
class Checked:
    tables: int
    games: int


def _other_values(option: Option) -> list[Value]:
    default = option.default
    if isinstance(default, bool):
        return [not default]
    if isinstance(default, str):
        return [choice for choice in option.choices if choice != default]
    if isinstance(default, tuple):
        return [default[-2:]]
    if isinstance(default, float):
        return [0.2]
    return [value for value in (int(option.low), int(option.high)) if value != default]


def _trials(game: Game) -> Iterator[tuple[str, Changes]]:
    """The presets, each setting at its extremes, and each preset with the most players."""
    yield from ((name, dict(preset.changes)) for name, preset in game.presets.items())
    for option in (game.players, *game.options, *game.traits):
        yield from ((f"{option.name}={show(value)}", {option.name: value}) for value in _other_values(option))
    for name, preset in game.presets.items():
        yield f"{name}, full table", {**preset.changes, "players": int(game.players.high)}


def _plan(game: Game, spec: str) -> Plan:
    lineups = [{"strategies": [spec, opponent]} for opponent in (YARDSTICK, "random")]
    study = {"game": game.name, "games": _GAMES_A_TABLE, "variants": dict(_trials(game)), "lineups": lineups}
    return make_plan(parse_study({}, study))


def _command(plan: Plan, index: int, spec: str) -> str:
    table, lineup = plan.tables[index], plan.study.lineups[plan.tables[index].lineup]
    changes = lineup.variants.get(table.variant or "", {})
    flags = [word for name, value in changes.items() for word in ("--rule", f"{name}={show(value)}")]
    players = ["-s", spec, "-s", lineup.specs[-1].text()]
    return shlex.join(
        ["cardsim", "run", plan.study.game.name, *players, *flags, "--games", str(_GAMES_A_TABLE)]
    )


def check(game: str, strategy: str | Path, jit: bool = True) -> Checked:
    """Raises `StrategyError` at a strategy's first fault. Otherwise it says how much was played."""
    plan = _plan(find_game(game), str(strategy))
    prepare(plan.study.game, plan.sources, jit)
    games = 0
    for index, table in enumerate(plan.tables):
        setup = setup_of(plan.study.game, table, plan.sources, plan.study.seed)
        batch = Batch(setup, range(table.deals), jit)
        try:
            seconds, twice = (
                (_PLAIN_SECONDS_A_TABLE, 0) if table.variant else (_PLAIN_SECONDS_BY_DEFAULT, table.deals)
            )
            if difference := try_out(setup, plan.sources[0], seconds, twice, jit):
                raise StrategyError(difference)
            watch.play(batch, _SECONDS_A_TABLE)
        except StrategyError as fault:
            rules = table.variant or "the default rules"
            command = _command(plan, index, str(strategy))
            raise StrategyError(f"{fault}\nThis was with {rules}. To meet it again: {command}") from None
        games += len(batch.played) * len(table.seatings)
    return Checked(len(plan.tables), games)
