"""What to play, for each number of players and amount of time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reports.model import Value, grouped
from reports.stats.analysis import Analysis
from reports.stats.intervals import Estimate
from reports.stats.results import TableResult

_TIMES = (5, 10, 15, 20, 30, 45, 60, 90, 120, 180, 240)  # minutes


@dataclass(frozen=True)
class Choice:
    result: TableResult  # which gives its length
    skill: Estimate | None
    is_close: bool = False  # another that fits may have as much skill in it

    @property
    def rules(self) -> dict[str, Value]:
        return {key: value for key, value in self.result.table.varied.items() if key != "players"}


def what_to_play(analysis: Analysis) -> Mapping[tuple[int, int], Choice]:
    """By players and minutes. Empty unless only rules are varied, and the time to hand decides."""
    candidates = grouped(_candidates(analysis), lambda choice: choice.result.table.players)
    found: dict[tuple[int, int], Choice] = {}
    earlier: dict[int, int] = {}
    for minutes in _TIMES:
        best = {players: one for players, group in candidates.items() if (one := _best(group, minutes))}
        tables = {players: choice.result.table.index for players, choice in best.items()}
        if tables != earlier:
            found |= {(players, minutes): choice for players, choice in best.items()}
        earlier = tables
    return found if len({tuple(choice.rules.values()) for choice in found.values()}) > 1 else {}


def _candidates(analysis: Analysis) -> list[Choice]:
    lineups = [
        analysis.played(t for t in tables if t.variant is None) for tables in analysis.lineups.values()
    ]
    lineups = [
        results
        for results in lineups
        if results
        and results[0].table.varied.keys() - {"players"}
        and results[0].table.varied.keys() <= {"players", *results[0].table.rules}
    ]
    if not lineups or analysis.run.kind == "tournament":
        return []
    timed = next((results for results in lineups if results[0].table.is_self_play), lineups[0])
    rivals = {_rules(r): r for r in next(filter(analysis.shows_skill, lineups), [])}
    if not all(_rules(result) in rivals for result in timed):
        rivals = {}
    pairs = ((result, rivals.get(_rules(result), result)) for result in timed)
    return [
        Choice(result, rival.measures.get("skill_ratio") if rivals else None)
        for result, rival in pairs
        if not (result.table.edge or result.is_broken or rival.is_broken)
    ]


def _rules(result: TableResult) -> tuple[object, ...]:
    return result.table.players, *result.table.rules.items()


def _best(choices: Sequence[Choice], minutes: int) -> Choice | None:
    """The one with most skill in it, or else the longest. A length counts as it is shown: rounded."""
    fitting = [choice for choice in choices if round(choice.result.minutes.mean) <= minutes]
    fitting.sort(key=lambda one: (one.skill.value if one.skill else 0, one.result.minutes.mean))
    if not fitting:
        return None
    *others, best = fitting
    is_close = any(one.skill and best.skill and one.skill.high >= best.skill.low for one in others)
    return Choice(best.result, best.skill, is_close)
