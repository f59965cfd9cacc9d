"""What is measured at a table (win rates, stalls, lengths), and its sums and differences over tables."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from reports import teams
from reports.model import OwnMeasureInfo, Pace, RatioMeasure, TableInfo
from reports.stats import series
from reports.stats.intervals import NEVER_VARIED, TOO_RARE, Sample, Variety, is_rare
from reports.stats.tally import Tally, Weights

Whose = str | int | None  # a strategy's label, a seat, or None for everyone
RATE_THAT_MATTERS = 0.01
OWN_THAT_MATTERS = 0.02  # of a user's number, or of its spread. A win's spread is 0.5, so the two agree
_ROUNDING = 1e-12
_DEALS_FOR_A_SIGN = 6  # a number that is below 0 in half its deals hides that for so long 1 time in 64


@dataclass(frozen=True)
class Quantity:
    """A number that games have, and the range in which its mean over a deal must lie."""

    weights: Weights
    floor: float = -math.inf
    ceiling: float = math.inf
    per: Weights | None = None  # the denominator of a ratio, such as the games that finished
    payoffs: int = 0  # how many mean payoffs it adds or subtracts

    def __sub__(self, other: "Quantity") -> "Quantity":
        names = {**self.weights, **other.weights}
        weights = {name: self.weights.get(name, 0) - other.weights.get(name, 0) for name in names}
        ends = self.floor - other.ceiling, self.ceiling - other.floor
        return Quantity(weights, *ends, payoffs=self.payoffs + other.payoffs)

    def deals(self, tally: Tally) -> int:
        """A deal without a case is no evidence, and there cannot be more deals with one than cases."""
        return min(tally.deals, math.ceil(sum(map(tally.total, self.per)))) if self.per else tally.deals

    def mean(self, tally: Tally) -> float:
        """Not a number if it has no `deals`."""
        return tally.mean(self.weights) / self.cases(tally) if self.deals(tally) else math.nan

    def cases(self, tally: Tally) -> float:
        """In a game, on average."""
        return tally.mean(self.per) if self.per else 1

    def longest(self, tally: Tally) -> float:
        """For a length, its value in the longest game. Otherwise a bound on its size in any deal."""
        if self.payoffs:
            return self.payoffs * (tally.payoffs.largest - tally.payoffs.smallest)
        if series.TURNS not in self.weights:
            return tally.largest(self.weights)
        return tally.lengths.longest(self.weights[series.TURNS], self.weights.get(series.ROUNDS, 0))

    def variety(self, tally: Tally) -> Variety | None:
        return tally.payoffs if self.payoffs else tally.varieties.get(next(iter(self.weights)))

    def least(self, tally: Tally) -> float:
        """Its floor. A user's number or a payoff is taken to have one at 0, if no deal has gone below it."""
        variety = self.variety(tally) if self.payoffs < 2 and tally.deals >= _DEALS_FOR_A_SIGN else None
        return 0.0 if variety and variety.smallest >= 0 else self.floor

    def sample(self, tally: Tally) -> Sample:
        """It must have `deals`."""
        sample, trainings = self._of_deals(tally), tally.table.trainings
        if trainings < 2:
            return sample
        paired = Paired.of(tally, self)
        return with_trainings(sample, paired.errors, trainings, paired.buckets)

    def _of_deals(self, tally: Tally) -> Sample:
        """A ratio has the variance of its linear approximation."""
        mean, deals = self.mean(tally), self.deals(tally)
        residual = self - Quantity({name: weight * mean for name, weight in (self.per or {}).items()})
        variance = tally.variance(residual.weights) / self.cases(tally) ** 2 * (deals / tally.deals)
        if math.isfinite(self.ceiling):
            return Sample(mean, variance, deals, self.floor, self.ceiling)
        variance = variance * deals / max(deals - 1, 1)
        sample = Sample(mean, variance, deals, self.least(tally), freedom=deals - 1)
        if self.payoffs:  # a deal not yet seen may pay any seat as much, or as little, as any has been paid
            return replace(sample, unseen=self.longest(tally), doubt=tally.payoffs.doubt)
        if variety := self.variety(tally):
            ends = (variety.smallest + variety.largest) * next(iter(self.weights.values()))
            return replace(sample, lean=ends - 2 * mean, doubt=variety.doubt)
        # Games that were all as long may have been so by luck.
        return replace(sample, unseen=mean) if variance < _ROUNDING * mean**2 else sample


STALLS = Quantity({series.STALLS: 1}, 0, 1)
DRAWS = Quantity({series.DRAWN: 1}, 0, 1)
TABLE_WINS = Quantity({series.DECIDED: 1}, 0, 1)  # of those who play together
TURNS = Quantity({series.TURNS: 1}, 0.0, per={series.FINISHED: 1})


def decided(tally: Tally) -> float:
    """The share of games with a result: a winner, a draw, a loss for all, or a payoff."""
    if tally.table.payoff:
        return 1.0
    return tally.mean({series.FINISHED if tally.table.together else series.DECIDED: 1})


def matters(tally: Tally) -> float:
    """The smallest gap in what a game is worth that a player would notice."""
    if not tally.table.payoff:
        return RATE_THAT_MATTERS * decided(tally)  # win rates shrink with the games that have no result
    seats = (payoff(tally.table, seat).weights for seat in range(tally.table.players))
    return OWN_THAT_MATTERS * fmean(tally.variance(seat) ** 0.5 for seat in seats)


def shows_seats(tally: Tally) -> bool:
    """Whether the games can tell what a seat is worth, and what a player is."""
    return decided(tally) > 0 and not (tally.table.has_fixed_seats or tally.table.together)


def shows_starter(tally: Tally) -> bool:
    """Whether they can tell what going first is worth. A rule may give the start to the stronger player."""
    table = tally.table
    for index, entrant in enumerate(table.entrants[1:] if table.logs_starter else (), 1):
        started = {series.starts(index): 1}
        luck = 4 * math.sqrt(tally.variance(started) / tally.deals)
        if abs(tally.mean(started) - entrant.seats / table.players) > max(luck, 0.01):
            return False
    return shows_seats(tally)


def minutes(pace: Pace) -> Quantity:
    """Of a finished game."""
    weights = {series.TURNS: pace.seconds_per_turn / 60, series.ROUNDS: pace.seconds_per_round / 60}
    return replace(TURNS, weights=weights)


def _holder(table: TableInfo, whose: Whose) -> tuple[str, int]:
    """Its name in a tally, and its number of seats."""
    if isinstance(whose, str):
        entrant = table.labels.index(whose)
        return series.entrant(entrant), table.entrants[entrant].seats
    return ("all", table.players) if whose is None else (series.seat(whose), 1)


def wins(table: TableInfo, whose: Whose) -> Quantity:
    """For each seat that is held. For everyone, that is the fair share."""
    if table.together:
        return TABLE_WINS
    if whose is None:
        return Quantity({series.DECIDED: 1 / table.players}, 0, 1 / table.players)
    (name, seats), sides = _holder(table, whose), table.sides
    if isinstance(whose, int):
        return Quantity({name: 1}, 0, 1 / sides.count(sides[whose]))
    return Quantity({name: 1 / seats}, 0, _most(table.seatings, sides, table.labels.index(whose)) / seats)


def _paid(table: TableInfo, whose: str, seats: int) -> Quantity:
    assert table.payoff
    return replace(_own(table.payoff, whose, seats), payoffs=1)


def payoff(table: TableInfo, whose: Whose) -> Quantity:
    """For one seat in one game."""
    return _paid(table, *_holder(table, whose))


def worth(table: TableInfo, whose: Whose) -> Quantity:
    """What a game is worth to a seat, by which players are judged: its payoff, or else its share of the win.

    For everyone, that is the fair share. Those who play together all have the table's.
    """
    return payoff(table, None if table.together else whose) if table.payoff else wins(table, whose)


def entrant_worth(table: TableInfo, entrant: int) -> Quantity:
    return worth(table, table.labels[entrant])


def worths(table: TableInfo) -> list[Quantity]:
    return [worth(table, label) for label in table.labels]


def team_worth(table: TableInfo, team: teams.Team) -> Quantity:
    """Wins are a side's, and a payoff is each partner's. Without partners, a team is an entrant alone."""
    held = teams.sides_of(table).count(team)
    name = series.team(teams.teams_of(table).index(team)) if len(team) > 1 else series.entrant(team[0])
    return _paid(table, name, held * len(team)) if table.payoff else Quantity({name: 1 / held}, 0, 1 / held)


@lru_cache(maxsize=1024)
def _most(seatings: tuple[tuple[int, ...], ...], sides: tuple[int, ...], entrant: int) -> float:
    """The largest share of a deal's wins that an entrant can take: less than all, if it partners a rival."""
    total = 0.0
    for seating in seatings:
        own = [side for side, seated in zip(sides, seating, strict=True) if seated == entrant]
        total += max(own.count(side) / sides.count(side) for side in own)
    return total / len(seatings)


def _over_fair_share(table: TableInfo, rate: Quantity) -> Quantity:
    lead = rate - worth(table, None)
    return lead if table.payoff else replace(lead, ceiling=rate.ceiling - 1 / table.players)


def first_seat_advantage(table: TableInfo) -> Quantity:
    """For whoever makes the first move, in any seat."""
    if table.payoff:
        return _over_fair_share(table, _paid(table, series.STARTER, 1))
    most = 1 / min(map(table.sides.count, table.sides))
    return _over_fair_share(table, Quantity({series.starter(table): 1}, 0, most))


def advantage(table: TableInfo, entrant: int = 0) -> Quantity:
    """An entrant's win rate or payoff less the fair share. For the first, this is what skill is worth."""
    return _over_fair_share(table, entrant_worth(table, entrant))


def own_mean(table: TableInfo, measure: OwnMeasureInfo, whose: Whose = None) -> Quantity:
    """For one game, or for one player in one game."""
    return _own(measure, *_holder(table, whose)) if measure.per_seat else _own(measure, "all", 1)


def _own(measure: OwnMeasureInfo, whose: str, seats: int) -> Quantity:
    name = series.logged(measure.key, whose)
    weights = dict.fromkeys([name, series.fine(name)] if measure.kind == "fraction" else [name], 1 / seats)
    return Quantity(weights, 0, 1) if measure.kind == "share" else Quantity(weights)


def overruled(tally: Tally, entrant: int) -> float:
    """The share of an entrant's moves that a user's rule forbade."""
    if not tally.table.counts_overruled:
        return 0.0
    forbidden, moves = (tally.total(series.logged(n, series.entrant(entrant))) for n in series.MOVE_COUNTS)
    return forbidden / max(moves, 1)


def skill_share(table: TableInfo) -> Quantity | None:
    """The first entrant's advantage, as a share of the advantage that it would have if it won every game."""
    lead = advantage(table)
    if table.payoff or lead.ceiling < 1e-9:
        return None
    return Quantity(lead.weights, lead.floor / lead.ceiling, 1, {series.DECIDED: lead.ceiling})


def of_measure(measure: RatioMeasure) -> Quantity:
    ceiling = 1 if measure.unit == "share" else math.inf
    return Quantity({series.amount(measure): 1}, 0.0, ceiling, {series.cases(measure): 1})


def usual_pace(assumed: Pace, usual_minutes: float, usual: Sequence[Tally]) -> Pace:
    """Turns and rounds are stretched alike. It stays as assumed until a `usual` game has finished."""
    lengths = [minutes(assumed).mean(tally) for tally in usual if TURNS.deals(tally)]
    if not any(lengths):
        return assumed
    stretch = usual_minutes / fmean(lengths)
    return Pace(assumed.seconds_per_turn * stretch, assumed.seconds_per_round * stretch, usual_minutes)


@dataclass(frozen=True)
class Paired:
    """A mean, and how much of it each bucket of deals brings, for tables that share their deals.

    Buckets are independent of each other and hold the same deals at every table, so luck that two tables
    share cancels when their errors are subtracted. This holds even if one has played more deals.
    """

    mean: float
    parts: NDArray[np.float64]  # they add up to the mean, or to a ratio's numerator
    errors: NDArray[np.float64]
    deals: int  # at the table with the fewest; for an average, what its tables' deals are worth together
    buckets: int  # that hold a deal at every table
    floor: float
    ceiling: float
    longest: float  # for what has no ceiling: the longest game, or the largest value of a user's measure
    doubt: str  # why it has no interval, unless many deals bring some of it
    trainings: int

    @staticmethod
    def of(tally: Tally, quantity: Quantity) -> "Paired":
        """The quantity must have `deals`. A ratio has the errors of its linear approximation."""
        mean, variety = quantity.mean(tally), quantity.variety(tally)
        cases = tally.bucket_sums(quantity.per) if quantity.per else tally.bucket_deals()
        buckets = int(np.count_nonzero(cases))
        sums = tally.bucket_sums(quantity.weights)
        return Paired(
            mean,
            sums / tally.deals,
            (sums - cases * mean) / cases.sum() * (buckets / max(buckets - 1, 1)) ** 0.5,
            quantity.deals(tally),
            buckets,
            quantity.least(tally),
            quantity.ceiling,
            quantity.longest(tally),
            variety.doubt if variety else "",
            tally.table.trainings,
        )

    def scaled(self, factor: float) -> "Paired":
        """By a factor above 0."""
        names = ("mean", "parts", "errors", "floor", "ceiling", "longest")
        return replace(self, **{name: getattr(self, name) * factor for name in names})

    @staticmethod
    def average(means: Sequence["Paired"]) -> "Paired":
        if (count := len(means)) == 1:
            return means[0]
        errors = np.mean([one.errors for one in means], axis=0)
        # Tables whose luck differs are worth more deals than one of them: Kish's effective sample size.
        alone, together = sum(_variance(one.errors) for one in means) / count, _variance(errors)
        worth = min(alone / together, count) if together > _ROUNDING**2 else 1
        return Paired(
            sum(one.mean for one in means) / count,
            np.mean([one.parts for one in means], axis=0),
            errors,
            round(min(one.deals for one in means) * worth),
            min(one.buckets for one in means),
            sum(one.floor for one in means) / count,
            sum(one.ceiling for one in means) / count,
            sum(one.longest for one in means) / count,
            _doubt(means),
            max(one.trainings for one in means),
        )

    def __sub__(self, other: "Paired") -> "Paired":
        return Paired(
            self.mean - other.mean,
            self.parts - other.parts,
            self.errors - other.errors,
            min(self.deals, other.deals),
            min(self.buckets, other.buckets),
            self.floor - other.ceiling,
            self.ceiling - other.floor,
            max(self.longest, other.longest),
            _doubt([self, other]),
            max(self.trainings, other.trainings),
        )

    def sample(self) -> Sample:
        touched = int(np.count_nonzero(np.abs(self.parts) > _ROUNDING * self.longest))
        # A change that touches few deals shows little of its variance, so allow for large ones not yet seen.
        untouched = 1 if self.doubt else max(0, 1 - touched / self.buckets)
        sample = Sample(
            self.mean,
            _variance(self.errors) * self.deals,
            self.deals,
            self.floor,
            self.ceiling,
            self.buckets - 1,
            self.longest * (untouched if _variance(self.errors) > (_ROUNDING * self.longest) ** 2 else 1),
            doubt=self.doubt if is_rare(touched, self.buckets) else "",
        )
        return with_trainings(sample, self.errors, self.trainings, self.buckets)


def with_trainings(sample: Sample, errors: NDArray[np.float64], trainings: int, buckets: int) -> Sample:
    """Each training has every nth bucket, and their `errors` add up to how far it lies from the rest."""
    count = min(trainings, buckets)
    if count < 2:
        return sample
    errors = errors.reshape(-1, trainings).sum(axis=0)
    return replace(sample, trainings=count, between=math.sqrt(_variance(errors) * count / (count - 1)))


def _doubt(means: Sequence[Paired]) -> str:
    """One table at which a number varies shows how large it can be."""
    doubts = {one.doubt for one in means}
    return "" if "" in doubts else TOO_RARE if TOO_RARE in doubts else NEVER_VARIED


def _variance(errors: NDArray[np.float64]) -> float:
    return float(errors @ errors)


def averaged(measured: Sequence[tuple[Tally, Quantity]]) -> Paired:
    """Over tables, each of which counts the same."""
    return Paired.average([Paired.of(tally, quantity) for tally, quantity in measured])


def pooled(measured: Sequence[tuple[Tally, Quantity]]) -> Sample:
    """The same, but one table's error needs no buckets."""
    (tally, quantity), *others = measured
    return averaged(measured).sample() if others else quantity.sample(tally)
