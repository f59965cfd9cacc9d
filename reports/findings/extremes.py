"""Results that probably come from an extreme of the rules, such as a deal that leaves few cards to draw."""

from collections.abc import Iterator, Sequence

from reports.model import TableInfo, Value, differing, grouped
from reports.stats import quantities, series
from reports.stats.analysis import Analysis
from reports.stats.intervals import Estimate
from reports.stats.results import TableResult
from reports.words import naming, text

_STALLED = quantities.Quantity({series.STALLED: 1}, 0, 1)
_FEW_STALLS = 0.001
_JUMP = 1.25  # times the most that skill is worth elsewhere
_MOST_NAMES = 3


def findings(analysis: Analysis) -> Iterator[str]:
    """One sentence, on the extreme that shows most."""
    extreme = [result for result in analysis.results.values() if result.table.why_extreme]
    if not extreme:
        return
    ordinary = [result for result in analysis.results.values() if not result.table.why_extreme]
    # Under a user's rule, the rule may as well be the cause.
    suspects = [result for result in extreme if not result.table.house_changes]
    found = _skill_jump(analysis, suspects, ordinary) or _stalls(analysis, suspects, ordinary)
    worst, effect = found or (extreme[-1], "")
    first, *others = _names(analysis, [result.table for result in (worst, *extreme)])
    why = worst.table.why_extreme
    opening = f"With {first}, {why}" if first else text.opening(why)
    sentence = (
        f"{opening}, which is probably why {effect}"
        if effect
        else f"{opening}, an extreme that may sway the results"
    )
    if others := [name for name in others if name]:
        rest = ", or ".join(others) if len(others) <= _MOST_NAMES else f"{len(others):,} other settings"
        sentence += f"; the game is also at an extreme with {rest}"
    yield f"{sentence}."


def _skill_jump(
    analysis: Analysis, extreme: Sequence[TableResult], ordinary: Sequence[TableResult]
) -> tuple[TableResult, str] | None:
    rivals = grouped((r for r in ordinary if "skill_ratio" in r.measures), lambda r: r.table.lineup)
    usual = {
        lineup: [result.measures["skill_ratio"] for result in results]
        for lineup, results in rivals.items()
        if analysis.shows_skill(results)
    }
    jumps = [
        (result.measures["skill_ratio"], usual[result.table.lineup], result)
        for result in extreme
        if "skill_ratio" in result.measures and result.table.lineup in usual
    ]
    if not (jumps := [jump for jump in jumps if jump[0].low > _JUMP * max(one.high for one in jump[1])]):
        return None
    ratio, elsewhere, result = max(jumps, key=lambda jump: jump[0].low)
    top = max(one.value for one in elsewhere)
    who, rival = "the better player", "each rival"
    if len(usual) > 1:
        who, *others = result.table.labels
        rival = f"each {others[0]}" if len(others) == 1 else rival
    return result, (
        f"{who} can win {text.times(ratio)} as often as {rival}, "
        f"against about {text.number(top, 0 if top >= 3 else 1)} times at best under ordinary rules"
    )


def _stalls(
    analysis: Analysis, extreme: Sequence[TableResult], ordinary: Sequence[TableResult]
) -> tuple[TableResult, str] | None:
    def stalled(result: TableResult) -> Estimate:
        return analysis.confidence.estimate(_STALLED.sample(result.tally))

    worst = max(extreme, key=lambda result: stalled(result).low, default=None)
    if worst is None or stalled(worst).low <= max([_FEW_STALLS, *(2 * stalled(r).value for r in ordinary)]):
        return None
    return (
        worst,
        f"about {text.one_in(stalled(worst).value)} {'gets' if stalled(worst).value < 0.1 else 'get'} stuck",
    )


def _names(analysis: Analysis, tables: Sequence[TableInfo]) -> list[str]:
    """Each distinct extreme, by only those settings that bring it about."""
    firsts = {(table.why_extreme, table.players): table for table in reversed(tables)}
    names = []
    for table in (firsts[key] for key in dict.fromkeys((table.why_extreme, table.players) for table in tables)):
        others = [other.settings for other in analysis.run.tables if other.why_extreme != table.why_extreme]
        settings = table.settings
        chosen: dict[str, Value] = {
            key: settings[key] for key in differing(analysis.run.tables) if key in settings
        }
        for key in list(chosen):
            fewer = {name: value for name, value in chosen.items() if name != key}
            if not any(fewer.items() <= other.items() for other in others):
                chosen = fewer
        is_base = table.index in analysis.bases and not table.varied
        name = naming.at(table, chosen).removeprefix(" with ")
        names.append("the base rules" if name and is_base else name)
    return list(dict.fromkeys(names))
