"""Expands a study into its tables."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import cast

from reports.model import Skipped

from ..engine.errors import InputError
from ..engine.options import Value
from .seatings import Seating, balanced_seatings
from .settings import Changes
from .specs import Source, Spec
from .study import Lineup, Study
from .values import MAX_GAMES

MAX_TABLES = 10_000


@dataclass(frozen=True)
class Entrant:
    """A distinct strategy at a table, with every parameter and trait filled in."""

    label: str
    spec: str
    source: int  # an index into the plan's sources
    params: Mapping[str, Value]
    traits: Mapping[str, Value]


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


@dataclass(frozen=True)
class Plan:
    study: Study
    sources: tuple[Source, ...]
    tables: tuple[Table, ...]
    skipped: tuple[Skipped, ...]


def _distinct(specs: Sequence[Spec]) -> list[Spec]:
    return list({spec.label: spec for spec in specs}.values())


def _entrant(spec: Spec, fixed: Changes, varied: Changes, sources: tuple[Source, ...]) -> Entrant:
    """A trait for everyone gives way to a player's own, and what is fixed to what is varied."""
    traits = {trait.name: trait.default for trait in spec.source.strategy.game.traits}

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
    return Entrant(spec.label, text, sources.index(spec.source), params, traits | everyones(given))


def _settings_of(table: Table) -> dict[str, Value]:
    personal = {
        f"{entrant.label}.{name}": value
        for entrant in table.entrants
        for name, value in {**entrant.params, **entrant.traits}.items()
    }
    return {"players": table.players, **table.rules, **personal}


class _Planner:
    def __init__(self, study: Study) -> None:
        self.study, self.game = study, study.game
        self.sources = tuple(dict.fromkeys(spec.source for lineup in study.lineups for spec in lineup.specs))
        self.tables: list[Table] = []
        self.skipped: list[Skipped] = []

    def _players(self, lineup: Lineup, varied: Changes) -> int:
        default = 2 if self.study.kind == "tournament" else max(2, len(lineup.specs))
        return self.game.players.whole((lineup.rules | varied).get("players", default))

    def _groups(self, lineup: Lineup, varied: Changes) -> Iterator[Sequence[Spec]]:
        field, players = _distinct(lineup.specs), self._players(lineup, varied)
        if self.study.kind == "tournament" and len(field) >= players:
            yield from combinations(field, players)
        else:
            yield lineup.specs

    def _misfit(self, specs: Sequence[Spec], players: int) -> str | None:
        if self.study.kind == "tournament" and len(_distinct(specs)) < players:
            return f"a tournament of {players}-player games needs at least {players} different strategies"
        return f"{len(specs)} strategies do not fit in {players} seats" if len(specs) > players else None

    def _add(
        self, number: int, specs: Sequence[Spec], varied: Changes, variant: str | None, base: int | None
    ) -> bool:
        lineup = self.study.lineups[number]
        changed = varied | ({} if variant is None else lineup.variants[variant])
        players, settings = self._players(lineup, changed), lineup.rules | changed
        rules = {
            option.name: settings.get(option.name, option.default_for(players))
            for option in self.game.options
        }
        entrants = tuple(_entrant(spec, lineup.rules, changed, self.sources) for spec in _distinct(specs))
        labels = [entrant.label for entrant in entrants]
        order = tuple(labels.index(specs[min(seat, len(specs) - 1)].label) for seat in range(players))
        handicaps = [cast(int, entrants[entrant].traits.get("handicap", 0)) for entrant in order]
        why = self._misfit(specs, players) or self.game.misfit(rules, handicaps)
        if why is None and variant is not None and base is None:
            why = "its base table does not fit"
        if why:
            self.skipped.append(Skipped(rules, players, number, varied, variant, why))
            return False
        fixed = self.study.seats == "fixed"
        seatings = (order,) if fixed else balanced_seatings(order, self.game.sides(rules, players))
        games = self.study.max_games if self.study.stops_early else lineup.games
        table = Table(
            players, rules, entrants, seatings, -(-games // len(seatings)), number, varied, variant, base
        )
        self.tables.append(table if base is None else replace(table, changes=self._changes(table, base)))
        return True

    def _changes(self, table: Table, base: int) -> Changes:
        before = _settings_of(self.tables[base])
        return {key: value for key, value in _settings_of(table).items() if before.get(key) != value}

    def add_lineup(self, number: int) -> None:
        lineup = self.study.lineups[number]
        for values in product(*lineup.vary.values()):
            varied = dict(zip(lineup.vary, values, strict=True))
            for specs in self._groups(lineup, varied):
                fits = self._add(number, specs, varied, None, None)
                base = len(self.tables) - 1 if fits else None
                for variant in lineup.variants:
                    self._add(number, specs, varied, variant, base)


def _count_tables(study: Study, lineup: Lineup) -> int:
    others = math.prod(len(values) for name, values in lineup.vary.items() if name != "players")
    counts = lineup.vary.get("players", (lineup.rules.get("players", 2),))
    field = len(_distinct(lineup.specs))
    groups = sum(max(1, math.comb(field, cast(int, count))) for count in counts)
    return others * (groups if study.kind == "tournament" else len(counts)) * (1 + len(lineup.variants))


def make_plan(study: Study) -> Plan:
    count = sum(_count_tables(study, lineup) for lineup in study.lineups)
    if count > MAX_TABLES:
        raise InputError(f"This study has {count:,} tables, and the limit is {MAX_TABLES:,}. Vary less.")
    planner = _Planner(study)
    for number in range(len(study.lineups)):
        planner.add_lineup(number)
    tables, skipped = planner.tables, planner.skipped
    if not tables:
        raise InputError(
            f"{'No table fits' if len(skipped) > 1 else 'The table does not fit'}: {skipped[0].why}."
        )
    if study.kind == "compare" and all(table.base is None for table in tables):
        raise InputError(f"No variant fits: {skipped[0].why}.")
    # Less the rounding up to whole deals, which is not the user's doing.
    if sum((table.deals - 1) * len(table.seatings) + 1 for table in tables) > MAX_GAMES:
        raise InputError("This study has over 10^12 games in all, which is the limit. Ask for fewer.")
    return Plan(study, planner.sources, tuple(tables), tuple(skipped))
