"""Fits Bradley–Terry strengths by maximum likelihood.

Each side at a table wins in proportion to its strength, which is the geometric mean of its players'.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reports import teams
from reports.stats import quantities
from reports.stats.paired import Paired
from reports.stats.tally import BUCKETS, Tally

Floats = NDArray[np.float64]
Strength = tuple[float, float]  # its natural logarithm, and the variance of that

_MOST_STEPS = 100
_UNSEEN_WINS = 0.5  # deals' worth, for each side: without them, a few tied deals would look exact


@dataclass(frozen=True)
class Meeting:
    """A table at which somebody won."""

    tally: Tally
    teams: Sequence[teams.Team]  # for each side
    wins: Sequence[float]  # shares of the games. Tables weigh the same, however many games each needed

    @staticmethod
    def of(tally: Tally) -> "Meeting":
        sides = teams.sides_of(tally.table)
        return Meeting(
            tally, sides, [tally.mean(quantities.team_rate(tally.table, t).weights) for t in sides]
        )

    @property
    def sides(self) -> list[list[str]]:
        return [[self.tally.table.entrants[entrant].label for entrant in team] for team in self.teams]

    @property
    def names(self) -> set[str]:
        return set(self.tally.table.labels)

    def among(self, names: set[str]) -> "Meeting":
        """As if only the sides made up of these players had played."""
        kept = [place for place, side in enumerate(self.sides) if names.issuperset(side)]
        return Meeting(self.tally, [self.teams[p] for p in kept], [self.wins[p] for p in kept])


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


def fit(names: Sequence[str], meetings: Sequence[Meeting], anchor: Sequence[str]) -> list[Strength]:
    """The strengths of `anchor` average 0. Empty if the results leave some difference open, or infinite."""
    if not meetings:
        return []
    model = _Model({name: place for place, name in enumerate(names)}, meetings)
    strengths = np.zeros(len(names))
    centring = np.eye(len(names)) - np.isin(names, anchor) / len(anchor)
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
            variances = _variances(model, meetings, strengths, centring @ np.linalg.inv(held))
            return list(zip((centring @ strengths).tolist(), variances.tolist(), strict=True))
    return []


def _variances(model: _Model, meetings: Sequence[Meeting], strengths: Floats, inverse: Floats) -> Floats:
    """The infinitesimal jackknife: how the ratings move as each bucket of deals counts more at all tables."""
    scores, unseen = np.zeros((model.count, BUCKETS)), np.zeros(model.count)
    for meeting, players, chances in zip(meetings, model.players, model.chances(strengths), strict=True):
        tally, sides = meeting.tally, len(meeting.teams)
        errors = np.array(
            [Paired.of(tally, quantities.team_rate(tally.table, t)).errors for t in meeting.teams]
        )
        surprise = np.eye(sides) - chances[:sides, None]
        np.add.at(scores, players[:sides], (surprise @ errors)[:, None] / players.shape[1])
        response = inverse[:, players[:sides]].mean(axis=2) @ surprise
        unseen += (response**2).sum(axis=1) * _UNSEEN_WINS / tally.deals**2
    return np.asarray(((inverse @ scores) ** 2).sum(axis=1) + unseen, np.float64)
