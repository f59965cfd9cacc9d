"""The rules that give a wanted length."""

from collections.abc import Iterator

from reports.findings.clauses import longest_games
from reports.model import grouped
from reports.stats.analysis import Analysis
from reports.stats.results import TableResult
from reports.words import naming, text

_NEAR = 0.1  # of the wanted length


def nearest_length(analysis: Analysis) -> Iterator[str]:
    target = analysis.run.target_minutes
    if target is None:
        return
    results = list(analysis.results.values())
    lineups = grouped((result for result in results if result.table.varied), lambda r: r.table.lineup)
    for group in lineups.values() or [results]:
        # Stalls and caps cut a length short, so a broken table is no recommendation.
        ranked = sorted(group, key=lambda result: abs(result.mean_minutes.value - target))
        best, *others = ([result for result in ranked if not result.is_broken] or ranked)[:3]
        aside = "" if best is ranked[0] else ", leaving aside rules under which games get stuck,"
        sentence = (
            f"For {naming.who(best.table)}{aside or ','} "
            f"a game is nearest to {target:g} minutes with {_name(best)}: "
            f"{text.duration(best.mean_minutes)} on average"
            f"{longest_games(best, analysis.run.pace)}."
        )
        if best.is_broken:
            sentence += " Some of those games never finish."
        if not _is_near(best, target):
            which = "" if analysis.run.complete else " so far"
            which += " but one that gets stuck" if any(_is_near(result, target) for result in group) else ""
            sentence += f" No setting{which} comes within {_NEAR:.0%} of the target."
        if others:
            runners_up = (f"{_name(r, best)} at {text.duration(r.mean_minutes)}" for r in others)
            sentence += f" Next: {'; '.join(runners_up)}."
        yield sentence


def _is_near(result: TableResult, target: float) -> bool:
    return abs(result.mean_minutes.value - target) <= _NEAR * target


def _name(result: TableResult, beside: TableResult | None = None) -> str:
    name = naming.rules_of(result.table) or "the base rules"
    is_same = beside is None or naming.who(beside.table) == naming.who(result.table)
    return name if is_same else f"{name} ({naming.who(result.table)})"
