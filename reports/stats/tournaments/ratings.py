"""Ratings on the Elo scale: who can have one, what they are measured from, and bounds for the rest."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations, product
from statistics import fmean
from typing import Literal

import numpy as np

from reports.model import grouped
from reports.stats import quantities
from reports.stats.intervals import Confidence, Estimate, Sample
from reports.stats.tally import BUCKETS, Tally
from reports.stats.tournaments.strengths import Meeting, fit

ELO = 400 / math.log(10)  # 400 points are odds of 10 to 1
RARE_WINS = 0.01  # of two strategies' wins: below it, their gap is too vague to measure others from

Pair = tuple[str, str]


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
    meetings = [Meeting.of(tally) for tally in tallies if quantities.decided(tally)]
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
    parts = [part for m in meetings if len((part := m.among(inside)).teams) > 1 and any(part.wins)]
    # Tables with an outsider count only where the others cannot be rated without them.
    for used in (alone, parts):
        close = (pair for pair, share in _shares(used).items() if RARE_WINS <= share <= 1 - RARE_WINS)
        anchor = largest(_circles(core, close))
        if found := fit(core, used, anchor):
            deals = min(meeting.tally.deals for meeting in used)
            samples = (
                Sample(mean * ELO, variance * ELO**2 * deals, deals, freedom=min(deals, BUCKETS) - 1)
                for mean, variance in found
            )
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
    return (
        Rating(max(figures), low * ELO, math.inf) if wins_all else Rating(min(figures), -math.inf, low * ELO)
    )
