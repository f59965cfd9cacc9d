"""Plays a strategy, a game or rule files over varied tables to find their faults."""

import math
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import InputError, StrategyError
from ..core.game import Game
from ..core.hook_files import RuleError
from ..core.options import Option, Value, show
from ..play import watch
from ..play.batch import Batch, Setup
from ..players.vetting import place_of
from ..studies.games import Files, open_game
from ..studies.plan import Plan, make_plan
from ..studies.settings import Changes
from ..studies.study import parse_study, yardstick
from ..studies.tables import setup_of
from ..system.quoting import command_line
from .conformance import Nonconforming, conform
from .preflight import prepare, refuse_unreproducible
from .rule_comparing import compare_rules
from .rules import refuse_endless, try_rules

_GAMES_A_TABLE = 400
_SECONDS_A_TABLE = 0.15
_ALWAYS_CONFORMED, _CONFORMING_SECONDS = 2, 10  # tables, and the time for more
# Random players may drag a match through hundreds of rounds, all alike. `try_rules` meets its end.
_MOVES_OF_A_VARIANT = 1500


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
        return [0.2] if (option.low, option.high) == (0, 1) else [option.low, option.high]
    return [value for value in (int(option.low), int(option.high)) if value != default]


def _trials(game: Game) -> Iterator[tuple[str, Changes]]:
    """The presets, each setting at its extremes, and each preset with the most players."""
    yield from ((name, dict(preset.changes)) for name, preset in game.presets.items())
    for option in (game.players, *game.options, *game.traits):
        yield from ((f"{option.name}={show(value)}", {option.name: value}) for value in _other_values(option))
    for name, preset in game.presets.items():
        yield f"{name}, full table", {**preset.changes, "players": int(game.players.high)}


def _own_trials(game: Game) -> Iterator[tuple[str, Changes]]:
    """Each of the users' own settings at its middle and its extremes."""
    ours = (*game.base.options, *game.base.traits) if game.rule_files else ()
    for option in (*game.options, *game.traits):
        if option not in ours and option.name != "max_turns":
            middle = [option.parse((option.low + option.high) // 2)] if type(option.default) is int else []
            for value in dict.fromkeys([*middle, *_other_values(option)]):
                if value != option.default:
                    yield f"{option.name}={show(value)}", {option.name: value}


def _rule_trials(game: Game) -> dict[str, Changes]:
    own, most = dict(_own_trials(game)), {"players": int(game.players.high)}
    # The first value of each setting, all at once, meets each of the game's presets.
    together = {name: value for changes in reversed(own.values()) for name, value in changes.items()}
    others = {"a full table": most} | {name: dict(preset.changes) for name, preset in game.presets.items()}
    return own | {
        f"{name}{' and all its options' * bool(own)}": together | one for name, one in others.items()
    }


def _plan(game: Game, lineups: list[list[str]], variants: Mapping[str, Changes]) -> Plan:
    study = {"game": game.typed, "with": game.words[2::2], "games": _GAMES_A_TABLE, "variants": variants}
    return make_plan(parse_study({}, study | {"lineups": [{"strategies": one} for one in lineups]}))


@contextmanager
def _at_table(plan: Plan, index: int) -> Iterator[Setup]:
    table, game = plan.tables[index], plan.study.game
    try:
        yield setup_of(game, table, plan.sources, plan.study.seed)
    except StrategyError as fault:
        lineup = plan.study.lineups[table.lineup]
        changes = lineup.variants.get(table.variant or "", {})
        flags = [word for spec in lineup.specs for word in ("-s", spec.text(spec.source.typed))]
        flags += [word for name, value in changes.items() for word in ("--rule", f"{name}={show(value)}")]
        command = command_line(["cardsim", "run", *game.words, *flags, "--games", str(_GAMES_A_TABLE)])
        rules = table.variant or "the default rules"
        again = "" if isinstance(fault, Nonconforming) else f" To meet it again: {command}"
        kind = RuleError if isinstance(fault, RuleError) else StrategyError
        raise kind(f"{fault}\nThis was with {rules}.{again}") from None


def _play(setup: Setup, deals: int, jit: bool) -> int:
    batch = Batch(setup, range(deals), jit)
    watch.play(batch, _SECONDS_A_TABLE)
    return len(batch.played) * len(setup.seatings)


def _check_strategy(game: Game, spec: str, jit: bool) -> Checked:
    opponents = dict.fromkeys([yardstick(game), "random"])
    plan, games = _plan(game, [[spec, opponent] for opponent in opponents], dict(_trials(game))), 0
    prepare(plan.study.game, plan.sources, plan.tables, jit)
    for index, table in enumerate(plan.tables):
        with _at_table(plan, index) as setup:
            if jit:
                compare_rules(setup)
            refuse_unreproducible(setup, plan.sources[0], 0 if table.variant else table.deals, jit)
            games += _play(setup, table.deals, jit)
    return Checked(len(plan.tables), games)


def _conform(setup: Setup, jit: bool, enough: float) -> None:
    """It plays games of its own, so it may be the first to meet a fault."""
    traits = [setup.players[one].traits for one in setup.seatings[0]]
    try:
        conform(setup.game, setup.rules, traits, jit=jit, enough=enough)
    except Exception as error:
        cause = error if isinstance(error, RuleError) and str(error) else repr(error)
        raise Nonconforming(": ".join(filter(None, [place_of(error), str(cause)]))) from None


def _check_rules(game: Game, jit: bool) -> Checked:
    names = [game.good_strategy, yardstick(game), "random", *game.strategies]
    plan, games = _plan(game, [[name] for name in dict.fromkeys(names)], _rule_trials(game)), 0
    prepare(plan.study.game, plan.sources, plan.tables, jit)
    for index, table in enumerate(plan.tables):
        with _at_table(plan, index) as setup:
            games += _play(setup, table.deals, jit)
            if not (table.variant or table.lineup):
                refuse_endless(setup, jit)
            if jit and not table.lineup:
                compare_rules(setup)
                if warning := try_rules(setup, endless=False):
                    raise RuleError(warning)
    deadline = time.monotonic() + _CONFORMING_SECONDS
    for index, table in enumerate(plan.tables):
        if not table.lineup and (index < _ALWAYS_CONFORMED or time.monotonic() < deadline):
            with _at_table(plan, index) as setup:
                _conform(setup, jit, _MOVES_OF_A_VARIANT if table.variant else math.inf)
    return Checked(len(plan.tables), games)


def check(
    game: str | Path, strategy: str | Path | None = None, jit: bool = True, *, with_: Files = None
) -> Checked:
    """Checks a strategy or, without one, a user's game and rule files. Raises `StrategyError` at a fault."""
    found = open_game(game, with_)
    if strategy is not None:
        return _check_strategy(found, str(strategy), jit)
    if not found.files:
        raise InputError(
            "There is nothing to check. Name a strategy, a game's file, or a rule file with --with."
        )
    return _check_rules(found, jit)
