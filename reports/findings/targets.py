"""The rules that give a wanted length."""

from collections.abc import Iterator

from reports.findings.clauses import game, longest_games
from reports.model import grouped
from reports.stats.analysis import Analysis
from reports.stats.intervals import Estimate
from reports.stats.results import TableResult
from reports.words import naming, text

_NEAR = 0.1  # of the wanted length


def nearest_length(analysis: Analysis) -> Iterator[str]:
    target = analysis.run.target_minutes
    if target is None or not any(result.finished for result in analysis.results.values()):
        return
    results = [result for result in analysis.results.values() if result.finished]
    lineups = grouped((result for result in results if result.table.varied), lambda r: r.table.lineup)
    for group in lineups.values() or [results]:
        ranked = sorted(group, key=lambda result: abs(_length(result).value - target))
        best, *others = ([result for result in ranked if not result.is_broken] or ranked)[:3]
        aside = "" if best is ranked[0] else ", leaving aside rules under which games get stuck,"
        stalls = "though some games never finish, " * best.is_broken
        sentence = (
            f"For {naming.who(best.table)}{aside or ','} {stalls}"
            f"a {game(not best.stall_share)} is nearest to {target:g} minutes with {_name(best)}: "
            f"{text.duration(_length(best))} on average"
            f"{longest_games(best, analysis.run.pace)}."
        )
        if not _is_near(best, target):
            which = "" if analysis.run.complete else " so far"
            which += " but one that gets stuck" if any(_is_near(result, target) for result in group) else ""
            sentence += f" No setting{which} comes within {_NEAR:.0%} of the target."
        if others:
            runners_up = (f"{_name(r, best)} at {text.duration(_length(r))}" for r in others)
            sentence += f" Next: {'; '.join(runners_up)}."
        yield sentence


def _length(result: TableResult) -> Estimate:
    assert result.mean_minutes
    return result.mean_minutes


def _is_near(result: TableResult, target: float) -> bool:
    return abs(_length(result).value - target) <= _NEAR * target


def _name(result: TableResult, beside: TableResult | None = None) -> str:
    name = naming.rules_of(result.table) or "the base rules"
    is_same = beside is None or naming.who(beside.table) == naming.who(result.table)
    return name if is_same else f"{name} ({naming.who(result.table)})"
