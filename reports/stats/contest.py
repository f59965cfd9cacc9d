"""Who is the best at a table, or over several, and what skill is worth there."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from reports import teams
from reports.model import TableInfo
from reports.stats import quantities, series
from reports.stats.intervals import Confidence, Estimate, Sample
from reports.stats.quantities import Paired, Quantity, averaged, pooled, team_worth, worths
from reports.stats.tally import Tally

FEW_WINNERS = 0.5  # of the games
RATIO_THAT_MATTERS = math.log(1.04)  # 1 point of a win rate, between two equal players
_FEWEST_WINS = 20  # on each side, for a logarithm's error to be near normal

Contender = list[tuple[Tally, Quantity]]  # what a game is worth to it, at each of its tables


class Contest:
    """The contender with the highest win rate or payoff, against each of the others."""

    def __init__(self, rates: list[Contender], confidence: Confidence, tables: int, margin: float) -> None:
        self._rates, self._confidence = rates, confidence
        self.margin = margin
        totals = [sum(tally.mean(rate.weights) for tally, rate in own) for own in rates]
        self.leader, *rivals = sorted(range(len(rates)), key=lambda one: -totals[one])
        gaps = {rival: _gap(rates[self.leader], rates[rival]) for rival in rivals}
        self.leads = {rival: confidence.estimate(gap) for rival, gap in gaps.items()}  # the runner-up first
        # Any pair at any of a run's `tables` could give a false winner, so they all share the 5%.
        family = tables * math.comb(len(rates), 2)
        strict = {rival: confidence.estimate(gap, family) for rival, gap in gaps.items()}
        self.unbeaten = unbeaten = [rival for rival in rivals if strict[rival].low <= 0]
        self.level = [rival for rival in unbeaten if strict[rival].is_within(margin)]
        self.unresolved = [rival for rival in unbeaten if rival not in self.level]
        self.has_winner = not unbeaten

    def rate(self, contender: int) -> Estimate:
        """Its win rate or payoff, on average over the tables."""
        return self._confidence.estimate(pooled(self._rates[contender]))


def _contenders(tallies: Sequence[Tally], in_teams: bool = False) -> list[Contender]:
    """The entrants or the partnerships that meet at all these tables."""

    def rates(table: TableInfo) -> list[Quantity]:
        return [team_worth(table, team) for team in teams.teams_of(table)] if in_teams else worths(table)

    by_table = ([(tally, rate) for rate in rates(tally.table)] for tally in tallies)
    return [*map(list, zip(*by_table, strict=True))]


def margin_of(tally: Tally, given: float | None) -> float:
    """A precision or a margin as users give it, in points or as a payoff, or else the usual one."""
    if tally.table.payoff:
        return given or quantities.matters(tally)
    return given / 100 if given else quantities.RATE_THAT_MATTERS


def _margin(tally: Tally, confidence: Confidence) -> float:
    return margin_of(tally, confidence.stopping.margin if confidence.stopping else None)


def contest(tally: Tally, confidence: Confidence, tables: int) -> Contest:
    """Between the entrants, whatever their sides. It decides when a table stops."""
    return Contest(_contenders([tally]), confidence, tables, _margin(tally, confidence))


def standing(tallies: Sequence[Tally], confidence: Confidence, tables: int) -> Contest | None:
    """Between the `contenders` that these tables share. None if there is only one, or nobody won."""
    table = tallies[0].table
    rates = _contenders(tallies, teams.is_between_teams(table)) if table.has_rivals else []
    decided = sum(quantities.decided(tally) for tally in tallies) / len(tallies)
    if len(rates) < 2 or not decided:
        return None
    margin = fmean(_margin(tally, confidence) for tally in tallies)
    if teams.is_between_teams(table) and not table.payoff:
        margin *= table.sides.count(table.sides[0])
    # Where hardly anyone wins, all win rates are close, however unequal the players.
    return Contest(rates, confidence, tables, margin * decided if decided < FEW_WINNERS else margin)


def _gap(first: Contender, second: Contender) -> Sample:
    if first[0][0] is not second[0][0]:  # they play the same deals, at tables of their own
        return (averaged(first) - averaged(second)).sample()
    return pooled([(tally, own - other) for (tally, own), (_, other) in zip(first, second, strict=True)])


def shows_skill(confidence: Confidence, *groups: Sequence[Tally]) -> bool:
    """Whether the first entrant's advantage is that of the stronger player, on equal terms.

    It must lead every rival in each group of tables, and clearly so in one of them.
    """
    for table in (tally.table for group in groups for tally in group):
        is_uneven = len({entrant.handicap for entrant in table.entrants}) > 1
        # Two entrants differ only as their sides do. Among more, a partner's skill is mixed in.
        is_helped = teams.is_between_teams(table) and len(table.entrants) > 2
        if is_uneven or is_helped or table.has_fixed_seats:
            return False
    leads = [[confidence.estimate(_gap(own, one)) for one in rest] for own, *rest in map(_contenders, groups)]
    is_ahead = all(group and all(lead.value > 0 for lead in group) for group in leads)
    return is_ahead and any(all(lead.low > 0 for lead in group) for group in leads)


def skill_ratio(tally: Tally, confidence: Confidence, family: int = 1) -> Estimate | None:
    """The first entrant's win rate over the mean of the other seats'. 1 is pure luck, at any size of table.

    It is infinite if the others never won, and None without rivals, or with fixed seats, a payoff or no wins.
    """
    table = tally.table
    if table.is_self_play or table.payoff or not quantities.shows_seats(tally):
        return None
    sample = quantities.Quantity({series.entrant(0): 1}, 0, 1, {series.DECIDED: 1}).sample(tally)
    share, seats = confidence.estimate(sample, family), table.entrants[0].seats
    odds = (part / (1 - part) if part < 1 - 1e-12 else math.inf for part in vars(share).values())
    return Estimate(*odds).scaled((table.players - seats) / seats)


def log_ratio(tally: Tally) -> Paired | None:
    """Its logarithm, to compare and average between tables. None if either side has few wins."""
    own = tally.mean({series.entrant(0): 1})
    others = quantities.decided(tally) - own
    if tally.table.payoff or min(own, others) * tally.games < _FEWEST_WINS:
        return None
    slopes = quantities.Quantity({series.entrant(0): 1 / own + 1 / others, series.DECIDED: -1 / others})
    seats = tally.table.entrants[0].seats
    mean = math.log(own / seats / (others / (tally.table.players - seats)))
    return replace(Paired.of(tally, slopes), mean=mean, longest=0)


def growth(change: Estimate) -> Estimate:
    """A change in the logarithm, as a share of what the ratio was."""
    return Estimate(*(math.expm1(end) if end < 700 else math.inf for end in vars(change).values()))
