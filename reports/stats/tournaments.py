"""A tournament's head-to-head results, its cycles, and its ratings on the Elo scale.

Ratings are Bradley–Terry strengths, fitted by maximum likelihood. Each side at a table wins in proportion to
its strength, which is the geometric mean of its players'. For payoffs, see `_least_leads`.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations, product
from statistics import fmean
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from reports import teams
from reports.model import RunInfo, TableInfo, grouped, labels_at
from reports.stats import quantities
from reports.stats.intervals import Confidence, Estimate, Sample
from reports.stats.quantities import Paired, Quantity, pooled, team_worth, with_trainings, worth
from reports.stats.tally import BUCKETS, Tally

Pair = tuple[str, str]
Floats = NDArray[np.float64]

_MOST_STEPS = 100
_UNSEEN_WINS = 0.5  # deals' worth, for each side: without them, a few tied deals would look exact
ELO = 400 / math.log(10)  # 400 points are odds of 10 to 1
RARE_WINS = 0.01  # of two strategies' wins: below it, their gap is too vague to measure others from


class Meeting:
    """A table at which somebody won. With `among`, as if only the sides made up of those had played."""

    def __init__(self, tally: Tally, among: Container[str] | None = None) -> None:
        table, labels = tally.table, tally.table.labels
        self.tally, self.names = tally, set(labels)
        sides = teams.sides_of(table)
        self.teams = [team for team in sides if among is None or all(labels[one] in among for one in team)]
        self.sides = [[labels[entrant] for entrant in team] for team in self.teams]
        # Shares of the games, so that tables weigh the same however many games each needed.
        self.wins = [tally.mean(team_worth(table, team).weights) for team in self.teams]


class _Model:
    """Arrays over tables, sides and partners. A table with fewer sides than the others is padded."""

    def __init__(self, places: Mapping[str, int], meetings: Sequence[Meeting]) -> None:
        shape = (len(meetings), max(len(meeting.teams) for meeting in meetings))
        self.count = len(places)
        self.players = np.zeros((*shape, len(meetings[0].teams[0])), np.intp)
        self.wins, self.present = np.zeros(shape), np.zeros(shape, bool)
        for table, meeting in enumerate(meetings):
            sides = slice(len(meeting.teams))
            self.players[table, sides] = [[places[name] for name in side] for side in meeting.sides]
            self.wins[table, sides], self.present[table, sides] = meeting.wins, True

    def chances(self, strengths: Floats) -> Floats:
        odds = np.exp(strengths[self.players].mean(axis=2)) * self.present
        return np.asarray(odds / odds.sum(axis=1, keepdims=True), np.float64)

    def slopes(self, strengths: Floats) -> tuple[Floats, Floats]:
        """The gradient of the log likelihood, and its curvature with the sign reversed."""
        chances, partners = self.chances(strengths), self.players.shape[2]
        expected = self.wins.sum(axis=1, keepdims=True) * chances
        gradient, information = np.zeros(self.count), np.zeros((self.count, self.count))
        np.add.at(gradient, self.players, (self.wins - expected)[:, :, None] / partners)
        curvature = expected[:, :, None] * (np.eye(chances.shape[1]) - chances[:, None, :])
        cells = self.players[:, :, None, :, None], self.players[:, None, :, None, :]
        np.add.at(information, cells, curvature[..., None, None] / partners**2)
        return gradient, information


def fit(names: Sequence[str], meetings: Sequence[Meeting], anchor: Sequence[str]) -> list[Sample]:
    """The ratings of `anchor` average 0. Empty if the results leave some difference open, or infinite."""
    if not meetings:
        return []
    model = _Model({name: place for place, name in enumerate(names)}, meetings)
    strengths = np.zeros(len(names))
    centring = np.eye(len(names)) - np.isin(names, anchor) / len(anchor)
    # Importing scipy's optimisers takes longer than a small tournament does, so this is Newton's method.
    for _ in range(_MOST_STEPS):
        gradient, information = model.slopes(strengths)
        # Only differences are determined, so the mean is held where it is.
        held = information + 1 / len(names)
        if np.linalg.eigvalsh(held)[0] < 1e-13:
            break
        step = np.linalg.solve(held, gradient)
        longest = float(np.abs(step).max())
        strengths += step / max(longest, 1)  # a full Newton step can overshoot on lopsided results
        if longest < 1e-7:
            errors, unseen = _errors(model, meetings, strengths, centring @ np.linalg.inv(held))
            return [_sample(*one, meetings) for one in zip(centring @ strengths, errors, unseen, strict=True)]
    return []


def _errors(
    model: _Model, meetings: Sequence[Meeting], strengths: Floats, inverse: Floats
) -> tuple[Floats, Floats]:
    """The infinitesimal jackknife: how the strengths move as each bucket of deals counts more at all tables.

    Beside that, the variance that wins not yet seen add to each.
    """
    scores, unseen = np.zeros((model.count, BUCKETS)), np.zeros(model.count)
    for meeting, players, chances in zip(meetings, model.players, model.chances(strengths), strict=True):
        tally, sides = meeting.tally, len(meeting.teams)
        errors = np.array([Paired.of(tally, team_worth(tally.table, team)).errors for team in meeting.teams])
        surprise = np.eye(sides) - chances[:sides, None]
        np.add.at(scores, players[:sides], (surprise @ errors)[:, None] / players.shape[1])
        response = inverse[:, players[:sides]].mean(axis=2) @ surprise
        unseen += (response**2).sum(axis=1) * _UNSEEN_WINS / tally.deals**2
    return inverse @ scores, unseen


def _sample(strength: float, errors: Floats, unseen: float, meetings: Sequence[Meeting]) -> Sample:
    deals = min(meeting.tally.deals for meeting in meetings)
    variance, buckets = float((errors**2).sum() + unseen), min(deals, BUCKETS)
    sample = Sample(float(strength) * ELO, variance * ELO**2 * deals, deals, freedom=buckets - 1)
    return with_trainings(sample, errors * ELO, max(one.tally.table.trainings for one in meetings), buckets)


@dataclass(frozen=True)
class Rating(Estimate):
    """For a strategy that never beat the rated ones, or never lost to them, one end is infinite."""

    in_mean: bool = False  # it is one of those whose ratings average 0

    @property
    def bound(self) -> Literal["at_most", "at_least"] | None:
        if math.isinf(self.low) == math.isinf(self.high):
            return None
        return "at_most" if math.isinf(self.low) else "at_least"


def ratings(names: Sequence[str], tallies: Sequence[Tally], confidence: Confidence) -> dict[str, Rating]:
    """The best first. Empty until the tables that have played link all the names."""
    names = sorted(names)
    met = (pair for tally in tallies for pair in permutations(tally.table.labels, 2))
    meetings = [Meeting(tally) for tally in tallies if quantities.decided(tally)]
    if not meetings or len(_circles(names, met)) > 1:
        return {}
    shares = _shares(meetings)
    faced = defaultdict(list)
    for (name, _), share in shares.items():
        faced[name].append(share)

    def largest(circles: Iterable[list[str]]) -> list[str]:
        return max(
            circles, key=lambda c: (len(c), sum(len(faced[n]) for n in c), sum(sum(faced[n]) for n in c))
        )

    # The likelihood has a maximum only among strategies that each took a win from the next, in a circle.
    core = largest(_circles(names, (pair for pair, share in shares.items() if share > 0)))
    rated = _rated(core, meetings, confidence, largest)
    by_outsider = defaultdict(list)
    for meeting in meetings:
        if len(outsiders := meeting.names - rated.keys()) == 1:
            by_outsider[outsiders.pop()].append(meeting)
    bounded = {name: _bounded(name, found, rated, confidence) for name, found in by_outsider.items()}
    every = rated | {name: rating for name, rating in bounded.items() if rating}
    order = sorted(every, key=lambda name: (-round(every[name].value, 6), -fmean(faced[name] or [0]), name))
    return {name: every[name] for name in order} if len(order) > 1 else {}


def _shares(meetings: Iterable[Meeting]) -> dict[Pair, float]:
    """Of the games that either of two opponents won, the share that the first did."""
    wins: dict[Pair, float] = defaultdict(float)
    for meeting in meetings:
        for (side, won), (other, _) in permutations(zip(meeting.sides, meeting.wins, strict=True), 2):
            for pair in product(side, other):
                wins[pair] += won
    return {(a, b): won / both for (a, b), won in wins.items() if a != b and (both := won + wins[b, a])}


def _circles(names: Sequence[str], links: Iterable[Pair]) -> list[list[str]]:
    """The groups within which the links lead from everyone to everyone."""
    places = {name: place for place, name in enumerate(names)}
    reach = np.eye(len(names))
    for first, second in links:
        if first in places and second in places:
            reach[places[first], places[second]] = 1
    for _ in range(len(names).bit_length()):
        reach = np.minimum(reach @ reach, 1)
    leaders = (reach * reach.T).argmax(axis=1)
    return list(grouped(names, lambda name: leaders[places[name]]).values())


def _rated(
    core: list[str],
    meetings: Sequence[Meeting],
    confidence: Confidence,
    largest: Callable[[Iterable[list[str]]], list[str]],
) -> dict[str, Rating]:
    if len(core) == 1:
        return {core[0]: Rating(0.0, 0.0, 0.0, in_mean=True)}
    inside = set(core)
    alone = [meeting for meeting in meetings if meeting.names <= inside]
    parts = [part for m in meetings if len((part := Meeting(m.tally, inside)).teams) > 1 and any(part.wins)]
    # Tables with an outsider count only where the others cannot be rated without them.
    for used in (alone, parts):
        close = (pair for pair, share in _shares(used).items() if RARE_WINS <= share <= 1 - RARE_WINS)
        anchor = largest(_circles(core, close))
        if samples := fit(core, used, anchor):
            return {
                name: Rating(**vars(confidence.estimate(sample)), in_mean=name in anchor)
                for name, sample in zip(core, samples, strict=True)
            }
    return {}


def _bounded(
    name: str, meetings: Sequence[Meeting], rated: Mapping[str, Rating], confidence: Confidence
) -> Rating | None:
    """How near the rated ones a strategy could be, and still win none of their games, or all."""
    own = [sum(won for side, won in zip(m.sides, m.wins, strict=True) if name in side) for m in meetings]
    if any(own) and own != [sum(meeting.wins) for meeting in meetings]:
        return None
    wins_all = any(own)
    ends = {other: (rating.low if wins_all else rating.high) / ELO for other, rating in rated.items()}
    if not all(map(math.isfinite, ends.values())):
        return None
    shares = np.array([[side.count(name) / len(side) for side in m.sides] for m in meetings])
    others = np.array([[fmean(ends.get(one, 0) for one in side) for side in m.sides] for m in meetings])
    deals = math.ceil(fmean(meeting.tally.deals * sum(meeting.wins) for meeting in meetings))
    unseen = confidence.most_unseen(deals)
    low, high = -100.0, 100.0
    while high - low > 1e-9:
        middle = (low + high) / 2
        logs = others + shares * middle
        odds = np.exp(logs - logs.max(axis=1, keepdims=True))
        chance = float(((odds * (shares > 0)).sum(axis=1) / odds.sum(axis=1)).mean())
        low, high = (middle, high) if chance < (1 - unseen if wins_all else unseen) else (low, middle)
    # After a few games the bound is loose, but the order is not in doubt.
    figures = [low * ELO, *(rating.value for rating in rated.values())]
    if wins_all:
        return Rating(max(figures), low * ELO, math.inf)
    return Rating(min(figures), -math.inf, low * ELO)


def _least_leads(gaps: Mapping[Pair, Sample], confidence: Confidence) -> dict[str, Rating]:
    """For payoffs: each strategy's lead over the rival against which it does worst. The best first.

    An average would put one who fleeces the weak above one who beats it and everyone else.
    """
    rated = {}
    for name, pairs in grouped(sorted(gaps), lambda pair: pair[0]).items():
        # Luck against any rival can pull down the upper end. Only that against the worst can lift the lower.
        low = min(confidence.estimate(gaps[pair]).low for pair in pairs)
        high = min(confidence.estimate(gaps[pair], len(pairs)).high for pair in pairs)
        rated[name] = Rating(min(gaps[pair].mean for pair in pairs), low, high)
    return dict(sorted(rated.items(), key=lambda item: -item[1].value))


class Tournament:
    """The tables that share one setting of the rules. A pair is two strategies on opposite sides."""

    def __init__(self, run: RunInfo, tables: Sequence[TableInfo], tallies: Mapping[int, Tally]) -> None:
        confidence = Confidence(run.stopping)
        self.tables, self.payoff = tables, run.payoff
        self.identities = {entrant.label: entrant.identity for table in tables for entrant in table.entrants}
        self.has_fixed_partners = _has_fixed_partners(tables)  # then no strategy can be told from its partner
        self.planned: set[Pair] = set()  # both ways round
        meetings = defaultdict(list)
        for table in tables:
            for first, second in _opponents(table):
                self.planned |= {(first, second), (second, first)}
                if table.index in tallies:
                    meetings[first, second].append(tallies[table.index])

        def matrix(of: Callable[[TableInfo, str], Quantity]) -> dict[Pair, Estimate]:
            return {
                pair: confidence.estimate(pooled([(tally, of(tally.table, pair[0])) for tally in met]))
                for (first, second), met in meetings.items()
                for pair in [(first, second), (second, first)]
            }

        self.win_rates = matrix(quantities.wins)  # of the first, at tables with the second
        self.worths = matrix(worth) if run.payoff else self.win_rates
        self.leads: dict[Pair, Estimate] = {}  # its worth there, less the second's
        gaps: dict[Pair, Sample] = {}
        self.beats: set[Pair] = set()
        # As many as the tables' own contests allow for, so that with pairs the two always agree.
        family = max(len(run.tables), len(meetings) * len(run.tables) // len(tables))
        for (first, second), met in meetings.items():
            gap = pooled([(t, worth(t.table, first) - worth(t.table, second)) for t in met])
            gaps[first, second], gaps[second, first] = gap, replace(gap, mean=-gap.mean)
            self.leads[first, second] = confidence.estimate(gap)
            self.leads[second, first] = self.leads[first, second].scaled(-1)
            if confidence.estimate(gap, family).excludes_zero() and not self.has_fixed_partners:
                self.beats.add((first, second) if gap.mean > 0 else (second, first))

        names, played = labels_at(tables), [tallies[t.index] for t in tables if t.index in tallies]
        rated = _least_leads(gaps, confidence) if run.payoff else ratings(names, played, confidence)
        self.ratings = {} if self.has_fixed_partners else rated
        self.names = list(dict.fromkeys([*self.ratings, *names]))  # by rating, then as given
        self.cycles = _cycles(self.names, self.beats)  # each beats the next, and the last beats the first
        self.is_round_robin = len(self.planned) == len(names) * (len(names) - 1)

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


def tournaments(run: RunInfo, tallies: Mapping[int, Tally]) -> list[Tournament]:
    """`tallies` holds the tables that have played, by index."""
    if run.kind != "tournament":
        return []
    settings = grouped(run.tables, lambda table: (table.lineup, table.variant, tuple(table.varied.items())))
    return [Tournament(run, tables, tallies) for tables in settings.values()]


def _opponents(table: TableInfo) -> Iterator[Pair]:
    sides = combinations(teams.sides_of(table), 2)
    pairs = {tuple(sorted(pair)) for side, other in sides for pair in product(side, other)}
    labels = table.labels
    return ((min(labels[i], labels[j]), max(labels[i], labels[j])) for i, j in sorted(pairs) if i != j)


def _has_fixed_partners(tables: Sequence[TableInfo]) -> bool:
    """Whether some group of strategies is not split into sides in every possible way."""
    if not tables[0].has_partners:
        return False
    splits = defaultdict(set)
    for table in tables:
        sides = [frozenset(table.entrants[one].label for one in team) for team in teams.sides_of(table)]
        splits[frozenset().union(*sides)].add(frozenset(sides))
    players, count = tables[0].players, len(set(tables[0].sides))
    ways = math.factorial(players) // math.factorial(players // count) ** count // math.factorial(count)
    return any(len(group) == players and len(found) < ways for group, found in splits.items())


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
