"""What is measured at a table: win rates, advantages, stalls and lengths, and their samples."""

import math
from dataclasses import dataclass
from functools import lru_cache

from reports import teams
from reports.model import Measure, OwnMeasure, Pace, TableInfo
from reports.stats import series
from reports.stats.intervals import Sample
from reports.stats.tally import Tally, Weights


@dataclass(frozen=True)
class Quantity:
    """A number that every game has, and the range in which its mean over a deal must lie."""

    weights: Weights
    floor: float = -math.inf
    ceiling: float = math.inf

    def __sub__(self, other: "Quantity") -> "Quantity":
        names = {**self.weights, **other.weights}
        weights = {name: self.weights.get(name, 0) - other.weights.get(name, 0) for name in names}
        return Quantity(weights, self.floor - other.ceiling, self.ceiling - other.floor)

    def longest(self, tally: Tally) -> float:
        """For a length, its value in the longest game. Otherwise a bound on its size in any deal."""
        if series.TURNS not in self.weights:
            return tally.largest(self.weights)
        return tally.lengths.longest(self.weights[series.TURNS], self.weights.get(series.ROUNDS, 0))

    def sample(self, tally: Tally) -> Sample:
        mean, variance = tally.mean(self.weights), tally.variance(self.weights)
        return _sample(mean, variance, tally.deals, self.floor, self.ceiling)


def _sample(mean: float, variance: float, deals: int, floor: float, ceiling: float) -> Sample:
    if math.isfinite(ceiling):
        return Sample(mean, variance, deals, floor, ceiling)
    return Sample(mean, variance * deals / max(deals - 1, 1), deals, floor, freedom=deals - 1)


STALLS = Quantity({series.STALLS: 1}, 0, 1)
TURNS = Quantity({series.TURNS: 1})


def decided(tally: Tally) -> float:
    """The share of games that had a winner."""
    return tally.mean({series.DECIDED: 1})


def shows_seats(tally: Tally) -> bool:
    """Whether the games can tell what a seat is worth, and what a player is."""
    return decided(tally) > 0 and not tally.table.has_fixed_seats


def minutes(pace: Pace) -> Quantity:
    return Quantity({series.TURNS: pace.seconds_per_turn / 60, series.ROUNDS: pace.seconds_per_round / 60})


def fair_share(table: TableInfo) -> Quantity:
    return Quantity({series.DECIDED: 1 / table.players}, 0, 1 / table.players)


def seat_rates(table: TableInfo) -> list[Quantity]:
    sides = table.sides
    return [Quantity({series.seat(seat): 1}, 0, 1 / sides.count(side)) for seat, side in enumerate(sides)]


def win_rate(table: TableInfo, entrant: int) -> Quantity:
    """For each seat that the entrant holds."""
    seats = table.entrants[entrant].seats
    return Quantity(
        {series.entrant(entrant): 1 / seats}, 0, _most(table.seatings, table.sides, entrant) / seats
    )


def win_rates(table: TableInfo) -> list[Quantity]:
    return [win_rate(table, entrant) for entrant in range(len(table.entrants))]


def team_rate(table: TableInfo, team: teams.Team) -> Quantity:
    """For each side that the team holds. Without partners, a team is an entrant alone."""
    held = teams.sides_of(table).count(team)
    name = series.team(teams.teams_of(table).index(team)) if len(team) > 1 else series.entrant(team[0])
    return Quantity({name: 1 / held}, 0, 1 / held)


@lru_cache(maxsize=1024)
def _most(seatings: tuple[tuple[int, ...], ...], sides: tuple[int, ...], entrant: int) -> float:
    """The largest share of a deal's wins that an entrant can take: less than all, if it partners a rival."""
    total = 0.0
    for seating in seatings:
        own = [side for side, seated in zip(sides, seating, strict=True) if seated == entrant]
        total += max(own.count(side) / sides.count(side) for side in own)
    return total / len(seatings)


def _over_fair_share(table: TableInfo, rate: Quantity) -> Quantity:
    weights = (rate - fair_share(table)).weights
    return Quantity(weights, -1 / table.players, rate.ceiling - 1 / table.players)


def first_seat_advantage(table: TableInfo) -> Quantity:
    return _over_fair_share(table, seat_rates(table)[0])


def edge(table: TableInfo, entrant: int = 0) -> Quantity:
    """An entrant's win rate less the fair share. For the first entrant, this is what skill is worth."""
    return _over_fair_share(table, win_rate(table, entrant))


def own_mean(table: TableInfo, measure: OwnMeasure) -> Quantity:
    """For one game, or for one player in one game."""
    return _own(measure, "all", table.players if measure.per_seat else 1)


def own_by_seat(table: TableInfo, measure: OwnMeasure) -> list[Quantity]:
    return [_own(measure, series.seat(seat), 1) for seat in range(table.players)]


def own_by_entrant(table: TableInfo, measure: OwnMeasure) -> list[Quantity]:
    return [_own(measure, series.entrant(index), e.seats) for index, e in enumerate(table.entrants)]


def _own(measure: OwnMeasure, whose: str, seats: int) -> Quantity:
    weights = {series.logged(measure.key, whose): 1 / seats}
    return Quantity(weights, 0, 1) if measure.kind == "share" else Quantity(weights)


def overruled(tally: Tally, entrant: int) -> float:
    """The share of an entrant's moves that a user's rule forbade."""
    if not tally.table.counts_overruled:
        return 0.0
    forbidden, moves = (tally.total(series.logged(n, series.entrant(entrant))) for n in series.MOVE_COUNTS)
    return forbidden / max(moves, 1)


def skill_share(tally: Tally) -> Sample | None:
    """The first entrant's edge, as a share of the edge that it would have if it won every game."""
    worth = edge(tally.table)
    if worth.ceiling < 1e-9:
        return None
    return ratio(tally, worth.weights, {series.DECIDED: worth.ceiling}, worth.floor / worth.ceiling, 1)


def measure_sample(tally: Tally, measure: Measure) -> Sample | None:
    bounds = (0, 1) if measure.unit == "share" else (-math.inf, math.inf)
    return ratio(tally, {series.amount(measure): 1}, {series.cases(measure): 1}, *bounds)


def ratio(tally: Tally, above: Weights, below: Weights, floor: float, ceiling: float) -> Sample | None:
    """A ratio of two means, with the variance of its linear approximation. None if it never applies."""
    denominator = tally.mean(below)
    if denominator <= 0:
        return None
    value = tally.mean(above) / denominator
    residual = Quantity(above) - Quantity({name: weight * value for name, weight in below.items()})
    # A deal without a case is no evidence, and there cannot be more deals with one than there are cases.
    deals = min(tally.deals, math.ceil(sum(tally.total(name) for name in below)))
    variance = tally.variance(residual.weights) / denominator**2 * deals / tally.deals
    return _sample(value, variance, deals, floor, ceiling)
