"""The words for what a game is worth to a seat: its share of the wins, or its payoff."""

import math

from reports.model import RunInfo, TableInfo
from reports.stats.intervals import Estimate
from reports.stats.tournaments import Rating
from reports.words import text


class Wins:
    noun, plural = "win rate", "wins"
    verb, doing, each = "wins", "winning", " of games"  # round a level: `wins 55% of games`
    versus = " to "  # in a score
    gains = "wins an extra"  # before a gap
    scale, sign = 100, "%"
    who, axis = "Who wins", "% of games won"  # of a chart

    def level(self, found: Estimate, beside: float | None = None) -> str:
        return text.rate(found, beside)

    def against(self, own: Estimate, other: Estimate) -> str:
        first, second = self.level(own, other.value), self.level(other, own.value)
        return f"{self.doing} {first}{self.each} against {second}"

    def gap(self, found: Estimate, signed: bool = False) -> str:
        return text.figure(found.scaled(100), " game(s) in 100", signed)

    def size(self, gap: float) -> str:
        """Of a limit, which has no interval."""
        return text.counted(float(f"{100 * gap:.3g}"), "game") + " in 100"

    def exactly(self, value: float) -> str:
        return text.percent(value)

    def roughly(self, value: float, gap: float) -> str:
        """Finely enough to tell it from a value that is `gap` away."""
        return text.percent(value) if abs(gap) < 0.02 else text.roughly(value)

    def with_bounds(self, found: Estimate) -> list[str]:
        return [text.percent(found.value), text.bounds(found.scaled(100), "%")]

    def cell(self, found: Estimate | None) -> str:
        return text.plus_minus(found and found.scaled(100), "%")

    def gap_cell(self, found: Estimate | None) -> str:
        return text.plus_minus(found and found.scaled(100), signed=True)

    def rating_cell(self, found: Estimate | None) -> str:
        if isinstance(found, Rating) and found.bound:
            return text.one_sided(found)
        return text.plus_minus(found, signed=True, most=0)


class Payoffs(Wins):
    noun, plural = "payoff", "payoffs"
    verb, doing, each = "averages", "averaging", " a game"
    versus = " a game against "
    gains = "gains"
    scale, sign = 1, ""
    who, axis = "Who does best", "average payoff"

    def level(self, found: Estimate, beside: float | None = None) -> str:
        return text.amount(found, signed=True, apart=None if beside is None else found.value - beside)

    def gap(self, found: Estimate, signed: bool = False) -> str:
        return text.amount(found, self.each, signed)

    def size(self, gap: float) -> str:
        return text.digits(gap) + self.each

    def exactly(self, value: float) -> str:
        return text.digits(round(value, 9), signed=True)

    def roughly(self, value: float, gap: float) -> str:
        decimals = max(1 - math.floor(math.log10(abs(gap))), 0) if 1e-9 < abs(gap) < math.inf else None
        return self.exactly(value) if decimals is None else text.number(value, decimals, signed=True)

    def with_bounds(self, found: Estimate) -> list[str]:
        if math.isinf(found.reach()):
            return [self.exactly(found.value), text.bounds(found)]
        decimals = text.decimals_for(found, 0) + 1
        return [text.number(found.value, decimals, signed=True), text.bounds(found, "", True, decimals)]

    def cell(self, found: Estimate | None) -> str:
        return text.plus_minus(found, signed=True, any_scale=True)

    gap_cell = rating_cell = cell


WINS, PAYOFFS = Wins(), Payoffs()


def words_for(where: RunInfo | TableInfo) -> Wins:
    return PAYOFFS if where.payoff else WINS
