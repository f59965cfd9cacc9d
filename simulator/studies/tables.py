"""A table: who plays under which rules, in which seatings."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ..core.errors import InputError
from ..core.game import Description, Game
from ..core.options import Value, show
from ..play.batch import Player, Setup
from ..play.learners import train_learners
from ..play.lessons import Lesson
from .seatings import Seating, balanced_seatings, partnerships, seated
from .settings import Changes, Keys
from .specs import Loader, Source, Spec, name_specs, parse_specs


@dataclass(frozen=True)
class Entrant:
    """A distinct strategy at a table, with every parameter and trait filled in."""

    label: str
    spec: str
    source: int  # an index into the plan's sources
    params: Mapping[str, Value]
    traits: Mapping[str, Value]

    @property
    def settings(self) -> Changes:
        return {**self.params, **self.traits}


@dataclass(frozen=True)
class Table:
    """Plain data, as `study.json` keeps it."""

    players: int
    rules: Mapping[str, Value]
    entrants: tuple[Entrant, ...]
    seatings: tuple[Seating, ...]
    deals: int  # for a run that stops early, the ceiling
    lineup: int
    varied: Mapping[str, Value]
    variant: str | None = None
    base: int | None = None
    changes: Mapping[str, Value] | None = None
    learned_with: str = ""  # a digest of the tables that its learners learn together
    trainings: int = 0  # of its learners, if it has any. They take the deals in turn

    def lesson(self, game: Game) -> Lesson:
        traits = [self.entrants[one].traits for one in self.seatings[0]]
        return Lesson(game, self.rules, traits, self.learned_with, self.trainings)

    @property
    def games(self) -> int:
        return self.deals * len(self.seatings)

    @property
    def personal_settings(self) -> Changes:
        """Every parameter and trait, as `LABEL.name`."""
        return {f"{one.label}.{name}": value for one in self.entrants for name, value in one.settings.items()}

    def is_without(self, labels: Collection[str]) -> bool:
        return not any(entrant.label in labels for entrant in self.entrants)


def distinct(specs: Sequence[Spec]) -> list[Spec]:
    return list({spec.label: spec for spec in specs}.values())


def entrant_of(spec: Spec, fixed: Changes, varied: Changes, source: int) -> Entrant:
    """A trait for everyone gives way to a player's own, and what is fixed to what is varied."""
    traits = {trait.name: trait.default for trait in spec.source.traits}

    def everyones(settings: Changes) -> Changes:
        return {name: value for name, value in settings.items() if name in traits}

    def own(settings: Changes) -> Changes:
        split = ((*key.rpartition("."), value) for key, value in settings.items())
        return {name: value for label, _, name, value in split if label == spec.label}

    given = everyones(fixed) | dict(spec.settings) | own(fixed) | everyones(varied) | own(varied)
    params = spec.source.strategy.values | {
        name: value for name, value in given.items() if name not in traits
    }
    text = replace(spec, settings=given).text()
    return Entrant(spec.label, text, source, params, traits | everyones(given))


def players_and_rules(game: Game, settings: Mapping[str, Value], strategies: int) -> tuple[int, Changes]:
    """Every rule, filled in. Unless `settings` say how many play, there is a seat for each strategy."""
    players = game.players.whole(settings.get("players", max(int(game.players.low), strategies)))
    return players, {one.name: settings.get(one.name, one.default_for(players)) for one in game.options}


def why_crowded(specs: Sequence[Spec], players: int) -> str | None:
    return f"{len(specs)} strategies do not fit in {players} seats" if len(specs) > players else None


def seat_order(specs: Sequence[Spec], players: int) -> Seating:
    """The last strategy fills any spare seats."""
    labels = [spec.label for spec in distinct(specs)]
    return tuple(labels.index(specs[min(seat, len(specs) - 1)].label) for seat in range(players))


def seatings_of(game: Game, rules: Mapping[str, Value], order: Seating) -> tuple[Seating, ...]:
    """Balanced. In a user's game `a a b b` is a pair against a pair, since equal sides show nothing."""
    sides = game.sides(rules, len(order))
    teams = partnerships(order, sides)
    if game.file and len({*teams}) == 1:
        size = len(teams[0])
        order = seated((order[start : start + size] for start in range(0, len(order), size)), sides)
    return balanced_seatings(order, sides)


def setup_of(
    game: Game, table: Table, sources: Sequence[Source] | Mapping[int, Source], seed: int, jobs: int = 0
) -> Setup:
    """Any learner that does not yet know the table is trained first, on that many threads or on all."""
    players = tuple(
        Player(entrant.label, sources[entrant.source].strategy.using(entrant.params), entrant.traits)
        for entrant in table.entrants
    )
    setup = Setup(game, table.rules, players, table.seatings, seed, table.learned_with, table.trainings)
    train_learners(setup, jobs)
    return setup


class DoesNotFit(InputError):
    """The game refuses these rules, or there are too few seats."""


class OneTable(NamedTuple):
    setup: Setup
    table: Table  # its entrants are in the order of the setup's players
    sources: tuple[Source, ...]


def one_table(
    game: Game,
    strategies: object,
    rules: Mapping[str, object] | None = None,
    players: object = None,
    *,
    seed: int = 0,
    balanced: bool = False,
    loader: Loader | None = None,
) -> OneTable:
    """A table outside any study, from input as users give it. A `loader` loads each file once for many."""
    specs = name_specs(parse_specs(strategies, loader or Loader(game, Path())))
    settings = Keys(game, specs).changes({} if rules is None else rules)
    if players is not None and settings.setdefault("players", count := game.players.parse(players)) != count:
        raise InputError("players is given twice. Keep one.")
    seats, filled = players_and_rules(game, settings, len(specs))
    sources = tuple(dict.fromkeys(spec.source for spec in specs))
    entrants = tuple(entrant_of(spec, settings, {}, sources.index(spec.source)) for spec in distinct(specs))
    order = seat_order(specs, seats)
    if why := why_crowded(specs, seats) or game.why_refused(filled, [entrants[one].traits for one in order]):
        raise DoesNotFit(f"The table does not fit: {why}.")
    seatings = seatings_of(game, filled, order) if balanced else (order,)
    table = Table(seats, filled, entrants, seatings, deals=1, lineup=0, varied={})
    return OneTable(setup_of(game, table, sources, seed), table, sources)


def usual_tables(game: Description, tables: Sequence[Table]) -> list[int]:
    """The base rules, with each varied rule at its default, in the first line-up that has them.

    The fewest players count, and the first value of anything else that is varied. A tournament has several.
    """
    options = {option.name: option for option in game.options}

    def unusual(table: Table) -> dict[str, Value]:
        usual = {key: options[key].default_for(table.players) for key in table.varied if key in options}
        return {key: value for key, value in usual.items() if table.varied[key] != value}

    bases = {index: table for index, table in enumerate(tables) if table.variant is None}
    usual = [index for index, table in bases.items() if not unusual(table)]
    if not usual:
        lacking = min(map(unusual, bases.values()), key=len).items()
        raise InputError(
            "usual_minutes is the length of a game under the usual rules, and no table has them. "
            f"Add {' and '.join(f'{key}={show(value)}' for key, value in lacking)} "
            "to what is varied, or give seconds_per_turn."
        )
    first = min((tables[index] for index in usual), key=lambda table: (table.lineup, table.players))
    return [
        index
        for index in usual
        if (tables[index].lineup, tables[index].varied) == (first.lineup, first.varied)
    ]
