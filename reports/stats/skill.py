"""One scale of skill for every number of players: how many times as often a player wins as a rival."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reports.stats import quantities, series
from reports.stats.intervals import Confidence, Estimate
from reports.stats.paired import Paired
from reports.stats.tally import Tally

RATIO_THAT_MATTERS = math.log(1.04)  # 1 point of a win rate, between two equal players
_FEWEST_WINS = 20  # on each side, for a logarithm's error to be near normal


def skill_ratio(tally: Tally, confidence: Confidence, family: int = 1) -> Estimate | None:
    """The first entrant's win rate over the mean of the other seats'. 1 is pure luck.

    It is infinite if the others never won, and None in self-play, with fixed seats or if nobody won.
    """
    table = tally.table
    if table.is_self_play or not quantities.shows_seats(tally):
        return None
    sample = quantities.Quantity({series.entrant(0): 1}, 0, 1, {series.DECIDED: 1}).sample(tally)
    share, seats = confidence.estimate(sample, family), table.entrants[0].seats
    odds = (part / (1 - part) if part < 1 - 1e-12 else math.inf for part in vars(share).values())
    return Estimate(*odds).scaled((table.players - seats) / seats)


def log_ratio(tally: Tally) -> Paired | None:
    """Its logarithm, to compare and average between tables. None if either side has few wins."""
    own = tally.mean({series.entrant(0): 1})
    others = quantities.decided(tally) - own
    if min(own, others) * tally.games < _FEWEST_WINS:
        return None
    slopes = quantities.Quantity({series.entrant(0): 1 / own + 1 / others, series.DECIDED: -1 / others})
    seats = tally.table.entrants[0].seats
    mean = math.log(own / seats / (others / (tally.table.players - seats)))
    return replace(Paired.of(tally, slopes), mean=mean, longest=0)


@dataclass(frozen=True)
class Shift:
    """How the ratio moves from some tables to others. Several are averaged geometrically."""

    before: Paired  # logarithms
    after: Paired

    @property
    def ends(self) -> tuple[float, float]:
        return math.exp(self.before.mean), math.exp(self.after.mean)


def growth(change: Estimate) -> Estimate:
    """A change in the logarithm, as a share of what the ratio was."""
    return Estimate(*(math.expm1(end) if end < 700 else math.inf for end in vars(change).values()))


def shift(before: Sequence[Tally], after: Sequence[Tally]) -> Shift | None:
    old, new = ([found for found in map(log_ratio, group) if found] for group in (before, after))
    is_whole = len(old) == len(before) and len(new) == len(after)
    return Shift(Paired.average(old), Paired.average(new)) if is_whole else None
