"""Bradley–Terry ratings. At a table of more than two, each seat wins in proportion to its strength."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reports import series
from reports.intervals import Confidence, Estimate, Sample
from reports.paired import Paired
from reports.quantities import Quantity
from reports.tally import BUCKETS, Tally

ELO = 400 / math.log(10)  # 400 points are odds of 10 to 1
_PRIOR_WINS = 0.5  # for each entrant at each table, so that winning every game has a finite rating

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class _Meeting:
    players: list[int]  # places in the list of names
    seats: Floats
    wins: Floats  # shares of the games. Tables weigh the same, however many games each needed
    errors: Floats  # of the wins, for each bucket of deals
    deals: int
    buckets: int

    def chances(self, strengths: Floats) -> Floats:
        odds = self.seats * np.exp(strengths[self.players])
        return odds / float(odds.sum())


def ratings(names: Sequence[str], tallies: Sequence[Tally], confidence: Confidence) -> dict[str, Estimate]:
    """The best first, with a mean of 0. Empty until the tables that have played link all the names."""
    meetings = [_meeting(names, tally) for tally in tallies if tally.total(series.DECIDED)]
    strengths = np.zeros(len(names))
    if not meetings or np.linalg.matrix_rank(_slopes(meetings, strengths)[1], tol=1e-12) < len(names) - 1:
        return {}
    for _ in range(200):
        gradient, information = _slopes(meetings, strengths)
        step = _centred_inverse(information) @ gradient
        longest = float(np.abs(step).max())
        strengths += step / max(longest, 1)  # a full Newton step can overshoot on lopsided results
        if longest < 1e-9:
            break
    deals, buckets = min(m.deals for m in meetings), min(m.buckets for m in meetings)
    variances = _variances(meetings, strengths)
    rated = {
        name: confidence.estimate(Sample(float(mean), float(variance) * deals, deals, freedom=buckets - 1))
        for name, mean, variance in zip(names, strengths * ELO, variances * ELO**2, strict=True)
    }
    return dict(sorted(rated.items(), key=lambda item: -item[1].value))


def _meeting(names: Sequence[str], tally: Tally) -> _Meeting:
    entrants = tally.table.entrants
    wins = [Paired.of(tally, Quantity({series.entrant(index): 1})) for index in range(len(entrants))]
    return _Meeting(
        [names.index(entrant.label) for entrant in entrants],
        np.array([entrant.seats for entrant in entrants], float),
        np.array([won.mean + _PRIOR_WINS / tally.deals for won in wins]),
        np.array([won.errors for won in wins]),
        tally.deals,
        wins[0].buckets,
    )


def _slopes(meetings: Sequence[_Meeting], strengths: Floats) -> tuple[Floats, Floats]:
    """The gradient of the log likelihood, and its curvature with the sign reversed."""
    gradient, information = np.zeros(len(strengths)), np.zeros((len(strengths), len(strengths)))
    for meeting in meetings:
        chances, decided = meeting.chances(strengths), meeting.wins.sum()
        gradient[meeting.players] += meeting.wins - decided * chances
        curvature = decided * (np.diag(chances) - np.outer(chances, chances))
        information[np.ix_(meeting.players, meeting.players)] += curvature
    return gradient, information


def _centred_inverse(information: Floats) -> Floats:
    """Only differences between ratings are determined, so this keeps their mean where it is."""
    mean = np.full_like(information, 1 / len(information))
    return np.asarray(np.linalg.inv(information + mean) - mean, np.float64)


def _variances(meetings: Sequence[_Meeting], strengths: Floats) -> Floats:
    """The infinitesimal jackknife: how the ratings move as each bucket of deals counts more at all tables."""
    inverse = _centred_inverse(_slopes(meetings, strengths)[1])
    moves, from_prior = np.zeros((len(strengths), BUCKETS)), np.zeros(len(strengths))
    for meeting in meetings:
        surprise = np.eye(len(meeting.players)) - meeting.chances(strengths)[:, None]
        response = inverse[:, meeting.players] @ surprise
        moves += response @ meeting.errors
        # The prior's wins are as uncertain as real ones. Otherwise a clean sweep would look exact.
        from_prior += (response**2).sum(axis=1) * _PRIOR_WINS / meeting.deals**2
    return np.asarray((moves**2).sum(axis=1) + from_prior, np.float64)
