"""What a designer may ask for, and what a design found. All is in the units that are shown."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from reports.model import OwnMeasureInfo, RatioMeasure, RunInfo, TableInfo, Value
from reports.stats import quantities
from reports.stats.contest import skill_ratio
from reports.stats.intervals import Estimate
from reports.stats.results import BROKEN_SHARE, TableResult, measure_infos, own_infos

BY_SIZE = ("first_seat", "even")  # gaps, which are as bad in either direction
OF_RIVALS = ("skill", "skill_share")
BROKEN = 100 * BROKEN_SHARE
_UNITS = {"share": "%", "gap": "points", "mean": "", "payoff": "a game"}
OF_CONTESTS = (*BY_SIZE, *OF_RIVALS, "skill_ratio", "drawn_games", "comeback", "lead_changes")


@dataclass(frozen=True)
class Gauge:
    key: str
    title: str
    unit: str  # `%`, `points`, `times`, a plural noun, `a game` for a payoff, or nothing

    @property
    def is_rate(self) -> bool:
        return self.unit in ("%", "points")

    @property
    def heading_unit(self) -> str:
        """What follows the title over a figure."""
        return "in payoff" * (self.key != "payoff") if self.unit == "a game" else self.unit


def gauges(
    measures: Iterable[RatioMeasure],
    own: Iterable[OwnMeasureInfo],
    payoff: OwnMeasureInfo | None = None,
    together: bool = False,
) -> dict[str, Gauge]:
    """All that a design can be asked about, given the game's measures and the user's."""
    table = TableInfo(0, 2, {}, (), (), (), 0, {}, tuple(measures), own_measures=tuple(own), payoff=payoff)
    found = {"minutes": Gauge("minutes", "Length", "minutes"), "turns": Gauge("turns", "Length", "turns")}
    for info in (*measure_infos(table), *own_infos(table)):
        unit = info.unit.removesuffix(" for each player")
        title = info.title + (", for each player" if unit != info.unit else "")
        found[info.key] = Gauge(info.key, title, _UNITS.get(unit, unit))
    found["skill"] = Gauge("skill", "Skill", "a game" if payoff else "times")
    found["even"] = Gauge("even", "Widest gap from a fair share", found["first_seat"].unit)
    if together:
        found = {key: gauge for key, gauge in found.items() if key not in OF_CONTESTS}
        found["win_rate"] = Gauge("win_rate", "The table wins", "%")
    if payoff:
        found = {key: gauge for key, gauge in found.items() if not key.startswith("skill_")}
        found[payoff.key] = Gauge(payoff.key, "Average payoff", "a game")
    return found


def _advantages(result: TableResult, family: int = 1) -> list[Estimate]:
    """Each player's win rate or payoff less the fair share. Equal players are told apart by their seats."""
    table = result.table

    def points(quantity: quantities.Quantity) -> Estimate:
        return result.estimate(quantity, family).scaled(1 if table.payoff else 100)

    if not table.is_self_play:
        return [points(quantities.advantage(table, one)) for one in range(len(table.entrants))]
    # A tally does not say how each seat's wins move with the stalls, so allow for the worst.
    fair, *seats = (points(quantities.worth(table, whose)) for whose in (None, *range(table.players)))
    return [Estimate(one.value - fair.value, one.low - fair.high, one.high - fair.low) for one in seats]


def parts(result: TableResult, gauge: Gauge) -> list[Estimate]:
    """What a figure is made of: itself, or for `even` each player's gap. Nothing if it does not apply."""
    match gauge.key:
        case "even":
            return _advantages(result) if result.decided else []
        case "minutes":
            found: Estimate | None = result.mean_minutes
        case "turns":
            found = result.mean_turns
        case "skill" if gauge.unit == "times":
            found = skill_ratio(result.tally, result.confidence)
        case "win_rate":
            found = result.estimate(quantities.TABLE_WINS)
        case "payoff" if result.table.payoff:
            found = result.estimate(quantities.payoff(result.table, None))
        case key:
            found = result.measures.get(key)
    return [found.scaled(100) if gauge.is_rate else found] if found else []


def judged(key: str, lows: Any, highs: Any) -> tuple[Any, Any]:
    """The interval that a want is held to, from those of the parts, which lie along the first axis."""
    if key not in BY_SIZE:
        return lows[0], highs[0]
    lows, highs = np.asarray(lows), np.asarray(highs)
    return np.maximum(np.maximum(lows, -highs), 0).max(axis=0), np.maximum(-lows, highs).max(axis=0)


def size(key: str, *estimates: Estimate) -> Estimate:
    """A figure as wants and ranks take it."""
    values, lows, highs = zip(*((one.value, one.low, one.high) for one in estimates), strict=True)
    return Estimate(float(judged(key, values, values)[0]), *map(float, judged(key, lows, highs)))


def figure(result: TableResult, gauge: Gauge) -> Estimate | None:
    found = parts(result, gauge)
    if gauge.key != "even" or not found:
        return found[0] if found else None
    # Luck in any player's gap can lift the lower end. Only the widest gap's can let down the upper.
    widest, jointly = size("even", *found), size("even", *_advantages(result, len(found)))
    return Estimate(widest.value, jointly.low, widest.high)


@dataclass(frozen=True)
class Want:
    measure: str
    low: float = -math.inf
    high: float = math.inf

    def _bounds(self) -> tuple[float, float]:
        """A range holds its ends, and `<` and `>` do not."""
        slack = 1e-9 if math.isfinite(self.high - self.low) else -1e-9
        return self.low - slack, self.high + slack

    def shortfall(self, low: Any, high: Any) -> Any:
        """How far an interval sticks out, beside the bound: from 0 to 1, so that wants can be added up."""
        least, most = self._bounds()
        under = (least - low) / (abs(self.low) or 1) if math.isfinite(least) else 0
        over = (high - most) / (abs(self.high) or 1) if math.isfinite(most) else 0
        return 1 - 1 / (1 + np.maximum(np.maximum(under, over), 0))

    def verdict(self, figures: Mapping[str, Estimate]) -> Literal["met", "unsure", "missed"]:
        """Only a whole interval meets a want, or misses it."""
        if self.measure not in figures:
            return "missed"
        (least, most), found = self._bounds(), size(self.measure, figures[self.measure])
        if found.high < least or found.low > most:
            return "missed"
        return "met" if least <= found.low and found.high <= most else "unsure"


@dataclass(frozen=True)
class Aim:
    wants: tuple[Want, ...]
    goal: str | None = None  # with none, the fewest changes
    sign: int = 1  # -1 for the least of it

    @property
    def measures(self) -> list[str]:
        return list(dict.fromkeys([*filter(None, [self.goal]), *(want.measure for want in self.wants)]))

    @property
    def shuns_stalls(self) -> bool:
        """Stalled games are cut short and even, so they would win many a search that did not mind them."""
        return "stalls" not in self.measures

    def meets(self, figures: Mapping[str, Estimate]) -> bool:
        return self.may_meet(figures) and all(want.verdict(figures) == "met" for want in self.wants)

    def may_meet(self, figures: Mapping[str, Estimate]) -> bool:
        is_ranked = self.goal is None or self.goal in figures
        return is_ranked and all(want.verdict(figures) != "missed" for want in self.wants)

    def miss(self, figures: Mapping[str, Estimate]) -> tuple[float, float]:
        """To sort by: how far the figures are from the wants, and then how far their intervals are."""
        if not {*self.measures} <= {*figures}:
            return math.inf, math.inf
        found = [(want, size(want.measure, figures[want.measure])) for want in self.wants]
        return (
            sum(want.shortfall(one.value, one.value) for want, one in found),
            sum(want.shortfall(one.low, one.high) for want, one in found),
        )


@dataclass(frozen=True)
class Candidate:
    changes: Mapping[str, Value]  # those of the varied settings that are not as usual
    figures: Mapping[str, Estimate]
    results: Sequence[TableResult]  # the first gives the figures, and the last those of skill
    command: str
    exploits: Sequence[tuple[TableResult, bool]] = ()  # each one's table, and whether it clearly wins there

    @property
    def table(self) -> TableInfo:
        return self.results[0].table

    def flaws(self, aim: Aim) -> tuple[bool, bool]:
        """Whether it stalls, and whether it is extreme. Either ranks it below those that are sound."""
        return aim.shuns_stalls and self.figures["stalls"].value > BROKEN, bool(self.table.why_extreme)


@dataclass(frozen=True)
class Answer:
    run: RunInfo  # of the usual rules
    gauges: Mapping[str, Gauge]
    aim: Aim
    choices: Sequence[Candidate]  # the best first. Either all meet every want, or none does
    doubtful: Candidate | None  # it would rank above them, and may meet every want
    usual: Candidate | None  # if the usual rules can be dealt
    axes: Mapping[str, Sequence[Value]]
    fixed: Mapping[str, Value]  # what the user set for every table
    rule_files: Sequence[str]
    settings: int  # how many there were to choose from
    games: int
    # By measure, the search's estimates at the settings that it played. "" has their `dial`s.
    guesses: Mapping[str, Sequence[float]]
    dial: str | None  # the varied number with the most values. With none, changes are counted instead

    @property
    def is_met(self) -> bool:
        return self.aim.meets(self.choices[0].figures)

    @property
    def has_own_rules(self) -> bool:
        return bool(self.fixed or self.rule_files)

    @property
    def played(self) -> int:
        return len(self.guesses[""])
