"""A tournament's head-to-head results, ratings and cycles."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from math import factorial

from reports import teams
from reports.model import RunInfo, TableInfo, grouped, labels_at
from reports.stats import quantities
from reports.stats.intervals import Confidence, Estimate
from reports.stats.paired import pooled
from reports.stats.ratings import Pair, Rating, ratings
from reports.stats.tally import Tally


@dataclass(frozen=True)
class Tournament:
    """The tables that share one setting of the rules. A pair is two strategies on opposite sides."""

    tables: tuple[TableInfo, ...]
    names: tuple[str, ...]  # by rating, then as given
    planned: frozenset[Pair]  # both ways round
    win_rates: Mapping[Pair, Estimate]  # of the first, at tables with the second
    leads: Mapping[Pair, Estimate]  # its win rate there, less the second's
    beats: frozenset[Pair]
    ratings: Mapping[str, Rating]
    cycles: tuple[tuple[str, ...], ...]  # each beats the next, and the last beats the first
    has_fixed_partners: bool  # so that a strategy's results cannot be told from its partner's

    @cached_property
    def identities(self) -> dict[str, str]:
        return {entrant.label: entrant.identity for table in self.tables for entrant in table.entrants}

    @property
    def newcomers(self) -> list[str]:
        """Where not every pair is to meet, those who meet everyone."""
        opponents = Counter(name for name, _ in self.planned)
        met_all = [name for name in self.names if opponents[name] == len(self.names) - 1]
        return [] if self.is_round_robin or self.has_fixed_partners else met_all

    @property
    def challenger(self) -> str | None:
        """The newcomer, if there is just one."""
        return self.newcomers[0] if len(self.newcomers) == 1 else None

    def rivals(self, name: str) -> list[str]:
        return [rival for rival in self.names if rival != name]

    @property
    def is_round_robin(self) -> bool:
        return len(self.planned) == len(self.names) * (len(self.names) - 1)


def tournaments(run: RunInfo, tallies: Mapping[int, Tally]) -> list[Tournament]:
    """`tallies` holds the tables that have played, by index."""
    if run.kind != "tournament":
        return []
    settings = grouped(run.tables, lambda table: (table.lineup, table.variant, tuple(table.varied.items())))
    return [_tournament(run, tables, tallies) for tables in settings.values()]


def _opponents(table: TableInfo) -> Iterator[tuple[int, int]]:
    sides = combinations(teams.sides_of(table), 2)
    pairs = {tuple(sorted(pair)) for side, other in sides for pair in product(side, other)}
    labels = table.labels
    return ((i, j) if labels[i] < labels[j] else (j, i) for i, j in sorted(pairs) if i != j)


def _has_fixed_partners(tables: Sequence[TableInfo]) -> bool:
    """Whether some group of strategies is not split into sides in every possible way."""
    if not tables[0].has_partners:
        return False
    splits = defaultdict(set)
    for table in tables:
        sides = [frozenset(table.entrants[one].label for one in team) for team in teams.sides_of(table)]
        splits[frozenset().union(*sides)].add(frozenset(sides))
    players, count = tables[0].players, len(set(tables[0].sides))
    ways = factorial(players) // factorial(players // count) ** count // factorial(count)
    return any(len(group) == players and len(found) < ways for group, found in splits.items())


def _tournament(run: RunInfo, tables: Sequence[TableInfo], tallies: Mapping[int, Tally]) -> Tournament:
    confidence = Confidence(run.stopping)
    names = labels_at(tables)
    planned, meetings = set(), defaultdict(list)
    for table in tables:
        for i, j in _opponents(table):
            first, second = table.entrants[i].label, table.entrants[j].label
            planned |= {(first, second), (second, first)}
            if table.index in tallies:
                rates = quantities.win_rate(table, i), quantities.win_rate(table, j)
                meetings[first, second].append((tallies[table.index], *rates))

    win_rates, leads, beats = {}, {}, set()
    # As many as the tables' own contests allow for, so that with pairs the two always agree.
    family = max(len(run.tables), len(meetings) * len(run.tables) // len(tables))
    for (first, second), met in meetings.items():
        win_rates[first, second] = confidence.estimate(pooled([(tally, own) for tally, own, _ in met]))
        win_rates[second, first] = confidence.estimate(pooled([(tally, other) for tally, _, other in met]))
        gap = pooled([(tally, own - other) for tally, own, other in met])
        leads[first, second] = confidence.estimate(gap)
        leads[second, first] = leads[first, second].scaled(-1)
        if confidence.estimate(gap, family).excludes_zero():
            beats.add((first, second) if gap.mean > 0 else (second, first))
    played = [tallies[table.index] for table in tables if table.index in tallies]
    is_fixed = _has_fixed_partners(tables)
    rated, beats = ({}, set()) if is_fixed else (ratings(names, played, confidence), beats)
    order = tuple(dict.fromkeys([*rated, *names]))
    cycles = _cycles(order, beats)
    return Tournament(
        tuple(tables), order, frozenset(planned), win_rates, leads, frozenset(beats), rated, cycles, is_fixed
    )


def _cycles(names: Sequence[str], beats: set[Pair]) -> tuple[tuple[str, ...], ...]:
    """The shortest cycle through each upset. Every cycle holds an upset, so one is found if any exists."""
    beaten = {name: [other for other in names if (name, other) in beats] for name in names}
    found: dict[frozenset[str], tuple[str, ...]] = {}
    for place, loser in enumerate(names):
        if winners := [winner for winner in names[place + 1 :] if (winner, loser) in beats]:
            paths = _shortest_paths(beaten, loser)
            found |= {frozenset(paths[winner]): paths[winner] for winner in winners if winner in paths}
    return tuple(sorted(found.values(), key=len))


def _shortest_paths(beaten: Mapping[str, Sequence[str]], start: str) -> dict[str, tuple[str, ...]]:
    paths: dict[str, tuple[str, ...]] = {start: (start,)}
    reached = [start]
    for name in reached:
        new = [other for other in beaten[name] if other not in paths]
        paths |= {other: (*paths[name], other) for other in new}
        reached += new
    return paths
