"""A tournament's head-to-head results, ratings and cycles."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations

from reports import quantities
from reports.intervals import Confidence, Estimate, Sample
from reports.model import RunInfo, TableInfo
from reports.paired import Paired
from reports.ratings import ratings
from reports.tally import Tally

Pair = tuple[str, str]


@dataclass(frozen=True)
class Tournament:
    """The tables that share one setting of the rules."""

    tables: tuple[TableInfo, ...]
    names: tuple[str, ...]  # by rating, or as given while there is none
    win_rates: Mapping[Pair, Estimate]  # of the first, at tables with the second
    beats: frozenset[Pair]
    ratings: Mapping[str, Estimate]
    cycles: tuple[tuple[str, ...], ...]  # each beats the next, and the last beats the first


def tournaments(run: RunInfo, tallies: Mapping[int, Tally]) -> list[Tournament]:
    """`tallies` holds the tables that have played, by index."""
    if run.kind != "tournament":
        return []
    settings = defaultdict(list)
    for table in run.tables:
        settings[table.lineup, table.variant, tuple(table.varied.items())].append(table)
    return [_tournament(run, tables, tallies) for tables in settings.values()]


def _tournament(run: RunInfo, tables: Sequence[TableInfo], tallies: Mapping[int, Tally]) -> Tournament:
    confidence = Confidence(run.stopping)
    names = list(dict.fromkeys(entrant.label for table in tables for entrant in table.entrants))
    played = [tallies[table.index] for table in tables if table.index in tallies]
    meetings = defaultdict(list)
    for tally in played:
        for (i, first), (j, second) in permutations(enumerate(tally.table.entrants), 2):
            meetings[first.label, second.label].append((tally, i, j))

    win_rates, beats = {}, set()
    # As many as the tables' own contests allow for, so that with pairs the two always agree.
    family = max(len(run.tables), len(meetings) // 2 * len(run.tables) // len(tables))
    for pair, met in meetings.items():
        win_rates[pair] = confidence.estimate(
            _average([(t, quantities.win_rate(t.table, i)) for t, i, _ in met])
        )
        gap = _average([(tally, quantities.gap(tally.table, i, j)) for tally, i, j in met])
        if confidence.estimate(gap, family).low > 0:
            beats.add(pair)
    rated = ratings(names, played, confidence)
    order = tuple(rated or names)
    return Tournament(tuple(tables), order, win_rates, frozenset(beats), rated, _cycles(order, beats))


def _average(parts: Sequence[tuple[Tally, quantities.Quantity]]) -> Sample:
    if len(parts) == 1:
        tally, quantity = parts[0]
        return quantity.sample(tally)
    return Paired.average([Paired.of(tally, quantity) for tally, quantity in parts]).sample()


def _cycles(names: Sequence[str], beats: set[Pair]) -> tuple[tuple[str, ...], ...]:
    """The shortest cycle through each upset. Every cycle holds an upset, so one is found if any exists."""
    found = {}
    for place, loser in enumerate(names):
        for winner in names[place + 1 :]:
            if (winner, loser) in beats and (path := _shortest_path(names, beats, loser, winner)):
                found[frozenset(path)] = path
    return tuple(sorted(found.values(), key=len))


def _shortest_path(names: Sequence[str], beats: set[Pair], start: str, end: str) -> tuple[str, ...]:
    paths: deque[tuple[str, ...]] = deque([(start,)])
    seen = {start}
    while paths:
        path = paths.popleft()
        if path[-1] == end:
            return path
        beaten = [name for name in names if (path[-1], name) in beats and name not in seen]
        seen.update(beaten)
        paths.extend((*path, name) for name in beaten)
    return ()
