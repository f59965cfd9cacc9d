"""Expands a study into its tables."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Any

from reports.model import Skipped

from ..core.errors import InputError
from ..core.options import Value
from ..play.lessons import learn_together
from ..players.learner.strategy import learners_in
from .seatings import count_groups, groups
from .settings import Changes
from .specs import Source, Spec
from .study import TRAININGS, Lineup, Study, refuse_unloadable
from .tables import Table, distinct, entrant_of, players_and_rules, seat_order, seatings_of, why_crowded
from .values import MAX_GAMES, refuse_tables


@dataclass(frozen=True)
class Plan:
    study: Study
    sources: tuple[Source, ...]
    tables: tuple[Table, ...]
    skipped: tuple[Skipped, ...]

    @property
    def games(self) -> int:
        return sum(table.games for table in self.tables)


def _changes(base: Table, variant: Table) -> Changes:
    before, after = (
        {"players": one.players, **one.rules, **one.personal_settings} for one in (base, variant)
    )
    return {key: value for key, value in after.items() if before.get(key) != value}


def _combinations(lineup: Lineup) -> Iterator[Changes]:
    return (dict(zip(lineup.vary, values, strict=True)) for values in product(*lineup.vary.values()))


class _Planner:
    def __init__(self, study: Study) -> None:
        self.study, self.game = study, study.game
        sources = dict.fromkeys(spec.source for lineup in study.lineups for spec in lineup.specs)
        self.sources = {source: number for number, source in enumerate(sources)}
        self.fields = [distinct(lineup.specs) for lineup in study.lineups]
        self.tables: list[Table] = []
        self.skipped: list[Skipped] = []
        self.games = 0

    def _players_and_rules(self, lineup: Lineup, changed: Changes) -> tuple[int, Changes]:
        seats = 0 if self.study.kind == "tournament" else len(lineup.specs)
        return players_and_rules(self.game, ChainMap(changed, lineup.rules), seats)

    def _sides(self, lineup: Lineup, varied: Changes) -> tuple[int, ...]:
        players, rules = self._players_and_rules(lineup, varied)
        return self.game.sides(rules, players)

    def count_tables(self) -> int:
        if self.study.kind != "tournament":
            return sum(lineup.settings for lineup in self.study.lineups)
        [lineup], [field] = self.study.lineups, self.fields
        return sum(
            max(1, count_groups(len(field), len(field) - lineup.against, self._sides(lineup, varied)))
            for varied in _combinations(lineup)
        )

    def _groups(self, number: int, varied: Changes) -> Iterable[Sequence[Spec]]:
        lineup, field = self.study.lineups[number], self.fields[number]
        if self.study.kind == "tournament" and len(field) >= len(sides := self._sides(lineup, varied)):
            return groups(field, len(field) - lineup.against, sides, self.study.seats == "fixed")
        return [lineup.specs]

    def _crowding(self, number: int, specs: Sequence[Spec], players: int) -> str | None:
        if self.study.kind == "tournament" and len(self.fields[number]) < players:
            return f"a tournament of {players}-player games needs at least {players} different strategies"
        return why_crowded(specs, players)

    def _add(
        self, number: int, specs: Sequence[Spec], varied: Changes, variant: str | None, base: int | None
    ) -> bool:
        lineup = self.study.lineups[number]
        changed = varied | ({} if variant is None else lineup.variants[variant])
        players, rules = self._players_and_rules(lineup, changed)

        def skip(why: str) -> bool:
            self.skipped.append(Skipped(rules, players, number, varied, variant, why))
            return False

        if why := self._crowding(number, specs, players):
            return skip(why)
        entrants = tuple(
            entrant_of(spec, lineup.rules, changed, self.sources[spec.source]) for spec in distinct(specs)
        )
        order = seat_order(specs, players)
        if why := self.game.why_refused(rules, [entrants[entrant].traits for entrant in order]):
            return skip(why)
        if variant is not None and base is None:
            return skip("its base table does not fit")
        fixed = self.study.seats == "fixed"
        seatings = (order,) if fixed else seatings_of(self.game, rules, order)
        games = self.study.max_games if self.study.stops_early else lineup.games
        self.games += games
        if self.games > MAX_GAMES:
            raise InputError("This study has over 10^12 games in all, which is the limit. Ask for fewer.")
        table = Table(
            players, rules, entrants, seatings, -(-games // len(seatings)), number, varied, variant, base
        )
        if base is not None:
            table = replace(table, changes=_changes(self.tables[base], table))
        self.tables.append(table)
        return True

    def add_lineup(self, number: int) -> None:
        lineup = self.study.lineups[number]
        for varied in _combinations(lineup):
            for specs in self._groups(number, varied):
                fits = self._add(number, specs, varied, None, None)
                base = len(self.tables) - 1 if fits else None
                for variant in lineup.variants:
                    self._add(number, specs, varied, variant, base)


def _with_trainings(study: Study, sources: Sequence[Source], tables: Sequence[Table]) -> Iterator[Table]:
    """A training learns all the tables, so its habits cancel between them, as the deals' luck does."""

    @cache
    def learners(source: int, *params: tuple[str, Value]) -> list[dict[str, Any]]:
        found = learners_in(sources[source].strategy.using(dict(params)))
        return [one.values for one in found if not one.weights]

    def at(table: Table) -> dict[str, list[dict[str, Any]]]:
        found = {one.label: learners(one.source, *one.params.items()) for one in table.entrants}
        return {label: values for label, values in found.items() if values}

    theirs = [table for table in tables if at(table)]
    learned_with = learn_together(one.lesson(study.game) for one in (theirs and study.learned) or theirs)
    settings = {(label, repr(values)) for table in theirs for label, values in at(table).items()}
    fewest = TRAININGS if learned_with or len(settings) > len(dict(settings)) else 1
    for table in tables:
        asked = [one["trainings"] for values in at(table).values() for one in values]
        if any(count.bit_count() > 1 for count in asked):
            raise InputError("trainings must be 1, 2, 4, 8 or 16.")
        yield replace(table, learned_with=learned_with, trainings=max(fewest, *asked)) if asked else table


def fitting(study: Study) -> tuple[list[Table], list[Skipped]]:
    """The tables of the first line-up, however many. They are to choose from, and need not all be played."""
    planner = _Planner(study)
    planner.add_lineup(0)
    return planner.tables, planner.skipped


def make_plan(study: Study) -> Plan:
    planner = _Planner(study)
    refuse_tables(planner.count_tables())
    for number in range(len(study.lineups)):
        planner.add_lineup(number)
    tables, skipped = planner.tables, planner.skipped
    if not tables:
        refuse_unloadable(study.unloadable)
        raise InputError(
            f"{'No table fits' if len(skipped) > 1 else 'The table does not fit'}: {skipped[0].why}."
        )
    if study.kind == "compare" and all(table.base is None for table in tables):
        raise InputError(f"No variant fits: {skipped[0].why}.")
    sources = tuple(planner.sources)
    return Plan(study, sources, tuple(_with_trainings(study, sources, tables)), tuple(skipped))
