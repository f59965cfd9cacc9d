"""What imagined games came to for one seat: its mean, how sure that is, and that in words."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reports.stats.intervals import Confidence, Estimate, Sample
from reports.words import text

from ..core.game import PAYOFF, Description

CHANCE, TABLES_CHANCE = "chance of winning", "table's chance of winning"
DRAWS_COUNT = "A draw counts as an equal share of a win."


def measure_of(game: Description, players: int) -> str:
    """What moves are judged by."""
    return PAYOFF if game.has_payoff else TABLES_CHANCE if game.together and players > 1 else CHANCE


def percent(share: float, games: int = 0) -> str:
    """No finer than the games allow, and never a certainty that they do not show."""
    shown = f"{share:.{1 if games >= 10_000 else 0}%}"
    if float(shown[:-1]) in (0, 100) and 0 < share < 1:
        return "over 99%" if share > 0.5 else "under 1%"
    return shown


def decimals_of(payoff: float) -> int:
    """For three digits of it."""
    return max(2 - math.floor(math.log10(abs(payoff) or 1)), 0)


@dataclass(frozen=True)
class Results:
    """Each array has an item for each world. They are independent of each other, as a run's deals are."""

    worths: NDArray[np.float64]  # the seat's payoff, or else its side's share of the win
    drawn: NDArray[np.bool_]
    has_payoff: bool

    def _estimate(self, values: NDArray[np.float64], floor: float, family: int = 1) -> Estimate:
        figures = float(values.mean()), float(values.var()), len(values)
        if self.has_payoff:  # which has no known bounds
            sample = Sample(*figures, freedom=len(values) - 1, unseen=float(np.ptp(values)))
        else:
            sample = Sample(*figures, floor, 1)
        return Confidence().estimate(sample, family)

    @property
    def mean(self) -> Estimate:
        return self._estimate(self.worths, 0)

    @property
    def win_rate(self) -> float:
        """With nothing for a draw."""
        return float((self.worths * ~self.drawn).mean())

    @property
    def draw_rate(self) -> float:
        return float(self.drawn.mean())

    def gain_on(self, other: "Results", family: int = 1) -> Estimate:
        """Over the same worlds."""
        return self._estimate(self.worths - other.worths, -1, family)

    def words(self, of_what: str = "", most: float = 1) -> str:
        """`40% of games (10% drawn)`, or the payoff."""
        if self.has_payoff:
            return text.figure(self.mean, signed=True, decimals=decimals_of(np.abs(self.worths).max()))
        drawn = f" ({percent(self.draw_rate)} drawn)" if self.draw_rate else ""
        return percent(min(self.win_rate, most)) + of_what + drawn
