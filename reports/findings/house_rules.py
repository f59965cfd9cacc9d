"""How the strategies fare under users' own rules."""

from collections.abc import Iterator, Sequence

from reports.model import grouped
from reports.stats.analysis import Analysis
from reports.words import text

_MOST_NAMES = 8


def findings(analysis: Analysis) -> Iterator[str]:
    yield from _not_written_for(analysis)
    yield from _overruled(analysis)
    yield from _few_searches(analysis)


def _not_written_for(analysis: Analysis) -> Iterator[str]:
    tables = [result.table for result in analysis.results.values()]
    tables += [tally.table for one in analysis.exploits for tally in (one.trial.before, one.trial.after)]
    met = [
        (e.label, f"“{rule.replace('_', ' ')}”")
        for t in tables
        for e in t.entrants
        if e.is_built_in
        for rule in t.house_changes
    ]
    if met:
        labels, rules = (list(dict.fromkeys(names)) for names in zip(*met, strict=True))
        were, their = ("was", "its") if len(labels) == 1 else ("were", "their")
        treat, them = ("the rule treats", "it") if len(rules) == 1 else ("the rules treat", "them")
        yield (
            f"{text.listed(labels, _MOST_NAMES)} {were} not written for {text.listed(rules, _MOST_NAMES)}, "
            f"so {their} figures show how {treat} players who ignore {them}."
        )


def _few_searches(analysis: Analysis) -> Iterator[str]:
    results = analysis.results.values()
    slow = [result for result in results if result.table.searcher]
    if not slow or analysis.run.stopping or not analysis.run.complete:
        return
    games = max(result.tally.games for result in slow)
    if 2 * games < max(result.tally.games for result in results):
        yield (
            f"{slow[0].table.searcher} looks ahead under the rules in play, but is slow: with at most "
            f"{text.counted(games, 'game')} a table, it shows only large changes. "
            f"To be twice as precise, add --games {4 * games}, which then holds for every table."
        )


def _overruled(analysis: Analysis) -> Iterator[str]:
    ruled = [r for r in analysis.results.values() if r.table.house_changes or any(r.overruled.values())]
    found = grouped((item for result in ruled for item in result.overruled.items()), lambda item: item[0])
    shares = {label: sorted(share for _, share in items) for label, items in found.items()}
    if any(map(any, shares.values())):
        most_first = sorted(shares, key=lambda label: -shares[label][-1])
        parts = (f"{_span(shares[label])} of {label}'s moves" for label in most_first[:_MOST_NAMES])
        where = "Where they apply, your" if len(ruled) < len(analysis.results) else "Your"
        varies = ", depending on the table" if any(" to " in _span(one) for one in shares.values()) else ""
        rest = " No other strategy was overruled more often." if len(shares) > _MOST_NAMES else ""
        yield f"{where} rules overruled {text.listed(parts)}{varies}.{rest}"


def _span(rising: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(text.percent(end) for end in (rising[0], rising[-1])))
