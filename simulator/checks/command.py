"""`cardsim check`: plays a strategy, a game or rule files over varied tables to find their faults."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..core.errors import InputError, StrategyError
from ..core.game import Game
from ..core.hook_files import RuleError
from ..core.options import Option, Value, show
from ..play.batch import Batch, Setup
from ..players.places import place_of
from ..studies.games import Files, open_game
from ..studies.settings import Changes
from ..studies.specs import Loader, Spec, parse_specs
from ..studies.study import yardstick
from ..studies.tables import DoesNotFit, one_table
from ..system.quoting import command_line
from .before_run import refuse_unreproducible
from .conformance import Nonconforming, conform
from .leaks import refuse_looking_ahead, refuse_telling_moves
from .preflight import prepare
from .rules import compare_rules, refuse_endless, try_rules
from .strategies import play_checked
from .trials import SECONDS, in_time

_GAMES_A_TABLE = 400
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


def _variants(game: Game) -> Iterator[tuple[str, Changes]]:
    """The presets, each setting at its extremes, and each preset with the most players."""
    yield from ((name, dict(preset.changes)) for name, preset in game.presets.items())
    for option in (game.players, *game.options, *game.traits):
        yield from ((f"{option.name}={show(value)}", {option.name: value}) for value in _other_values(option))
    for name, preset in game.presets.items():
        yield f"{name}, full table", {**preset.changes, "players": int(game.players.high)}


def _own_variants(game: Game) -> Iterator[tuple[str, Changes]]:
    """Each of the users' own settings at its middle and its extremes."""
    ours = (*game.base.options, *game.base.traits) if game.rule_files else ()
    for option in (*game.options, *game.traits):
        if option not in ours and option.name != "max_turns":
            middle = [option.parse((option.low + option.high) // 2)] if type(option.default) is int else []
            for value in dict.fromkeys([*middle, *_other_values(option)]):
                if value != option.default:
                    yield f"{option.name}={show(value)}", {option.name: value}


def _rule_variants(game: Game) -> dict[str, Changes]:
    own, most = dict(_own_variants(game)), {"players": int(game.players.high)}
    # The first value of each setting, all at once, meets each of the game's presets.
    together = {name: value for changes in reversed(own.values()) for name, value in changes.items()}
    others = {"a full table": most} | {name: dict(preset.changes) for name, preset in game.presets.items()}
    return own | {
        f"{name}{' and all its options' * bool(own)}": together | one for name, one in others.items()
    }


class _Trial(NamedTuple):
    setup: Setup
    specs: list[Spec]
    variant: str  # empty for the default rules
    changes: Changes

    @property
    def deals(self) -> int:
        return math.ceil(_GAMES_A_TABLE / len(self.setup.seatings))


def _prepared(
    game: Game, lineups: list[list[str]], variants: Mapping[str, Changes], jit: bool
) -> list[_Trial]:
    """Each line-up under the default rules, and then under each variant that fits."""
    loader, trials = Loader(game, Path()), []
    for lineup in lineups:
        specs, tables = parse_specs(lineup, loader), []
        for variant, changes in {"": {}, **variants}.items():
            with suppress(DoesNotFit) if variant else nullcontext():
                setup, table, sources = one_table(game, lineup, changes, balanced=True, loader=loader)
                trials.append(_Trial(setup, specs, variant, changes))
                tables.append(table)
        prepare(game, sources, tables, jit)
    return trials


@contextmanager
def _telling(trial: _Trial) -> Iterator[Setup]:
    """Adds to a fault how to meet it again."""
    try:
        yield trial.setup
    except StrategyError as fault:
        words = ["cardsim", "run", *trial.setup.game.words]
        words += [word for spec in trial.specs for word in ("-s", spec.text(spec.source.typed))]
        words += [
            word for name, value in trial.changes.items() for word in ("--rule", f"{name}={show(value)}")
        ]
        command = command_line([*words, "--games", str(_GAMES_A_TABLE)])
        again = "" if isinstance(fault, Nonconforming) else f" To meet it again: {command}"
        kind = RuleError if isinstance(fault, RuleError) else StrategyError
        raise kind(f"{fault}\nThis was with {trial.variant or 'the default rules'}.{again}") from None


def _play(trial: _Trial, jit: bool) -> int:
    batch = play_checked(Batch(trial.setup, range(trial.deals), jit), SECONDS / 3)
    return len(batch.played) * len(trial.setup.seatings)


def _check_strategy(game: Game, spec: str, jit: bool) -> Checked:
    lineups = [[spec, opponent] for opponent in dict.fromkeys([yardstick(game), "random"])]
    trials, games = _prepared(game, lineups, dict(_variants(game)), jit), 0
    for trial in trials:
        with _telling(trial) as setup:
            if jit:
                compare_rules(setup)
            if not trial.variant:
                refuse_unreproducible(setup, trial.specs[0].source, trial.deals, jit)
            games += _play(trial, jit)
    return Checked(len(trials), games)


def _conform(setup: Setup, jit: bool, enough: float) -> None:
    """It plays games of its own, so it may be the first to meet a fault."""
    try:
        conform(setup.game, setup.rules, setup.traits_in(0), jit=jit, enough=enough)
    except Exception as error:
        cause = error if isinstance(error, RuleError) and str(error) else repr(error)
        raise Nonconforming(": ".join(filter(None, [place_of(error), str(cause)]))) from None


def _check_rules(game: Game, jit: bool) -> Checked:
    names = dict.fromkeys([game.good_strategy, yardstick(game), "random", *game.strategies])
    trials, games = _prepared(game, [[name] for name in names], _rule_variants(game), jit), 0
    of_best = [trial for trial in trials if trial.specs == trials[0].specs]
    for number, trial in enumerate(trials):
        with _telling(trial) as setup:
            games += _play(trial, jit)
            if number == 0:
                refuse_endless(setup, jit)
            if jit and number < len(of_best):
                compare_rules(setup)
                if warning := try_rules(setup, endless=False):
                    raise RuleError(warning)
    for trial in in_time(of_best, always=2, share=25):
        with _telling(trial) as setup:
            _conform(setup, jit, _MOVES_OF_A_VARIANT if trial.variant else math.inf)
    for refuse in (refuse_looking_ahead, refuse_telling_moves):
        refuse(*(trial.setup for trial in of_best))
    return Checked(len(trials), games)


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
