"""What to play, for each kind of player, number of players and amount of time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from reports.model import TableInfo, Value, grouped
from reports.stats.analysis import Analysis
from reports.stats.comparisons import settings_of
from reports.stats.intervals import Estimate
from reports.stats.results import TableResult
from reports.stats.trends import first_player, is_of_equals

_TIMES = (5, 10, 15, 20, 30, 45, 60, 90, 120, 180, 240)  # minutes


@dataclass(frozen=True)
class Suggestion:
    result: TableResult
    minutes: float
    contest: TableResult | None  # which gives its skill
    is_close: bool = False  # another that fits may have as much skill in it

    @property
    def rules(self) -> dict[str, Value]:
        return {key: value for key, value in self.result.table.varied.items() if key != "players"}

    @property
    def skill(self) -> Estimate | None:
        return self.contest.skill if self.contest else None


def what_to_play(analysis: Analysis) -> Mapping[tuple[int, int, int], Suggestion]:
    """By line-up, players and minutes. Empty unless only rules are varied, and the suggestions differ."""
    candidates = grouped(
        _candidates(analysis), lambda one: (one.result.table.lineup, one.result.table.players)
    )
    found: dict[tuple[int, int, int], Suggestion] = {}
    earlier: list[int] = []
    for minutes in _TIMES:
        best = {(*key, minutes): one for key, group in candidates.items() if (one := _best(group, minutes))}
        if (tables := [one.result.table.index for one in best.values()]) != earlier:
            found |= best
        earlier = tables
    return found if len({tuple(one.rules.values()) for one in found.values()}) > 1 else {}


def _candidates(analysis: Analysis) -> Iterator[Suggestion]:
    lineups = [results for results in analysis.base_lineups if _varies_only_rules(results[0].table)]
    skilled = filter(analysis.shows_skill, lineups)
    contests = [{settings_of(result.table): result for result in results} for results in skilled]
    for timed in [results for results in lineups if is_of_equals(results)] or lineups[:1]:
        fitting = [one for one in contests if all(settings_of(result.table) in one for result in timed)]
        first = timed[0].table
        own = [one for one in fitting if first_player(one[settings_of(first)].table) == first_player(first)]
        for result in timed:
            contest = (own or fitting)[0][settings_of(result.table)] if fitting else None
            is_broken = result.is_broken or (contest and contest.is_broken)
            if result.finished and not (is_broken or result.table.why_extreme):
                yield Suggestion(result, result.spreads["minutes"].mean, contest)


def _varies_only_rules(table: TableInfo) -> bool:
    varied = table.varied.keys() - {"players"}
    return bool(varied) and varied <= table.rules.keys()


def _best(suggestions: Sequence[Suggestion], minutes: int) -> Suggestion | None:
    """The one with most skill in it, or else the longest. A length counts as it is shown: rounded."""
    fitting = [one for one in suggestions if round(one.minutes) <= minutes]
    fitting.sort(key=lambda one: (one.skill.value if one.skill else 0, one.minutes))
    if not fitting:
        return None
    *others, best = fitting
    is_close = any(one.skill and best.skill and one.skill.high >= best.skill.low for one in others)
    return replace(best, is_close=is_close)
