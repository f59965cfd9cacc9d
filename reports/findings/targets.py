"""Searches for a setting: the handicap that evens a game, and the rules that give a wanted length."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from reports import naming, quantities, text
from reports.analysis import Analysis
from reports.comparisons import RATE_THAT_MATTERS
from reports.model import TableInfo
from reports.results import TableResult

_MOST_SETTINGS = 8
_NEAR = 0.1  # of the wanted length


def handicapped(table: TableInfo, key: str) -> int | None:
    """The entrant whose handicap `key` is, if it has rivals."""
    found = (index for index, e in enumerate(table.entrants) if key == f"{e.label}.handicap")
    return None if quantities.is_self_play(table) else next(found, None)


def handicaps(analysis: Analysis) -> Iterator[str]:
    ladders = defaultdict(list)
    for result in analysis.results.values():
        table = result.table
        for key in table.varied:
            if (entrant := handicapped(table, key)) is not None:
                rest = tuple(item for item in table.varied.items() if item[0] != key)
                ladders[key, entrant, naming.who(table), table.lineup, table.variant, rest].append(result)
    for (key, entrant, *_), results in list(ladders.items())[:_MOST_SETTINGS]:
        yield _most_even(analysis, results, key, entrant)
    if len(ladders) > _MOST_SETTINGS:
        yield f"The tables have the handicaps for {len(ladders) - _MOST_SETTINGS:,} more settings."


def _most_even(analysis: Analysis, results: Sequence[TableResult], key: str, entrant: int) -> str:
    results = sorted(results, key=lambda result: float(str(result.table.varied[key])))
    edges = [analysis.confidence.estimate(quantities.edge(r.table, entrant).sample(r.tally)) for r in results]
    values = [text.value(result.table.varied[key]) for result in results]
    best = min(range(len(results)), key=lambda place: abs(edges[place].value))
    table, edge = results[best].table, edges[best]
    label = table.entrants[entrant].label
    setting = naming.where(table, without=key)
    setting += f" under “{table.variant}”" if table.variant else ""
    sentence = (
        f"The game is most even{setting} at {key}={values[best]} ({analysis.run.handicap_unit}): {label} "
        f"wins {text.rate(results[best].strategies[entrant])}, and the fair share is "
        f"{text.percent(results[best].fair_share)}."
    )
    crossings = [i for i, (a, b) in enumerate(pairwise(edges)) if a.value * b.value < 0]
    if not edge.excludes_zero() or edge.is_within(RATE_THAT_MATTERS):
        also = [values[i] for i, other in enumerate(edges) if i != best and not other.excludes_zero()]
        return sentence + (f" It may also be even at {text.listed(also, 5)}." if also else "")
    if crossings:
        return (
            f"{sentence} The even point lies between {values[crossings[0]]} and {values[crossings[0] + 1]}."
        )
    advice = "still wins too often: try a larger handicap"
    if edge.value < 0:
        advice = "wins too rarely: try a smaller handicap, or give one to the other side"
    return f"{sentence} The range never gets to even, and {label} {advice}."


def nearest_length(analysis: Analysis) -> Iterator[str]:
    target = analysis.run.target_minutes
    if target is None:
        return
    results = list(analysis.results.values())
    lineups = naming.lineups(result.table for result in results if result.table.varied)
    for group in [analysis.played(tables) for tables in lineups.values()] or [results]:
        # Stalls and caps cut a length short, so a broken table is no recommendation.
        sound = [result for result in group if not result.is_broken] or group
        best, *others = sorted(sound, key=lambda result: abs(result.mean_minutes.value - target))[:3]
        sentence = (
            f"Nearest to {target:g} minutes for {naming.who(best.table)} is {_name(best)}: "
            f"{text.with_interval(best.mean_minutes, ' minutes')} on average, and 1 game in 20 "
            f"over {text.number(best.minutes.p95)}."
        )
        if abs(best.mean_minutes.value - target) > _NEAR * target:
            sentence += f" No table comes within {_NEAR:.0%} of the target."
        if others:
            runners_up = (f"{_name(r, best)} at {text.with_interval(r.mean_minutes)}" for r in others)
            sentence += f" Next: {'; '.join(runners_up)}."
        yield sentence


def _name(result: TableResult, beside: TableResult | None = None) -> str:
    name = naming.place(result.table) or "the base rules"
    is_same = beside is None or naming.who(beside.table) == naming.who(result.table)
    return name if is_same else f"{name} ({naming.who(result.table)})"
