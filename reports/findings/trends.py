"""What each varied setting does, in words."""

import math
from collections.abc import Iterator, Sequence

from reports.findings import players
from reports.findings.clauses import CHANCE, clause, from_to, listed, size, skill_change, subject
from reports.model import TableInfo, grouped
from reports.stats.analysis import Analysis
from reports.stats.comparisons import may_be_chance
from reports.stats.contest import growth
from reports.stats.trends import GridEffect, Trend, first_player, keys_of, lineups_of, ordinary, steps_of
from reports.words import naming, settings, text


def findings(analysis: Analysis) -> Iterator[str]:
    for trend in analysis.trends:
        if trend.grid:
            yield _grid_sentence(analysis, trend, trend.grid)
    starts = openings(analysis)
    told = [trend for trend in starts if trend in analysis.dependent or _is_worth_telling(trend)]
    told.sort(key=lambda trend: _is_aside(analysis, trend))
    for (start, _), trends in grouped(told, lambda one: (starts[one], _is_aside(analysis, one))).items():
        yield _sentence(analysis, start, sorted(trends, key=lambda trend: trend.measure != "stalls"))


def _is_worth_telling(trend: Trend) -> bool:
    return trend.measure not in ("stalls", "first_seat") or trend.verdict == "changed"


def _is_aside(analysis: Analysis, trend: Trend) -> bool:
    """A sentence about several line-ups is long already, so going first gets a later one."""
    is_named = _needs_name(analysis, trend.table)
    return trend.measure == "first_seat" and is_named and trend not in analysis.dependent


def _sentence(analysis: Analysis, start: str, trends: Sequence[Trend]) -> str:
    depends = any(trend in analysis.dependent for trend in trends)
    if not depends and not any(_needs_name(analysis, trend.table) for trend in trends):
        return f"{start}, {listed([_clause(trend) for trend in trends])}."
    equals = {
        first_player(trend.table): trend.table for trend in reversed(trends) if trend.table.is_self_play
    }
    clauses: dict[str, list[str]] = {}
    for trend in trends:
        table, words = trend.table, _brief_clause(trend)
        # What skill is worth to a kind of player goes with the rest about that kind.
        if trend.measure == "skill_ratio" and table.mark == "":
            table = equals.get(first_player(table), table)
        clauses.setdefault(players.among(table), []).append(words)
    return players.sentence(start, clauses, depends)


def _needs_name(analysis: Analysis, table: TableInfo) -> bool:
    """Lengths come from equal players and skill from rivals, so only a second of a kind needs naming."""
    return sum(first.is_self_play == table.is_self_play for first, *_ in analysis.lineups.values()) > 1


def _subject(trend: Trend) -> str:
    return subject(trend.measure, trend.table, trend.strategy, trend.all_finish)


def _clause(trend: Trend) -> str:
    what = _subject(trend)
    if trend.opposites and trend.measure == "minutes":
        return f"{what.removeprefix('the length of ')} is {_span(trend)}"
    if trend.opposites:
        return f"{what} can fall or rise, by {_span(trend)}"
    if trend.measure == "skill_ratio" and trend.verdict == "changed":
        return skill_change(math.exp(trend.before), math.exp(trend.after), growth(trend.change))
    return _average_clause(trend, what)


def _average_clause(trend: Trend, what: str) -> str:
    words = clause(trend.measure, what, trend.change, trend.verdict)
    # An advantage that falls may be a handicap that grows.
    if trend.measure == "first_seat" and trend.verdict == "changed" and min(trend.before, trend.after) < 0:
        words += f", {from_to((trend.before, trend.after), int(abs(trend.change.value) < 0.02))}"
    return words


def _brief_clause(trend: Trend) -> str:
    """For a sentence in which line-ups are compared, and so by their averages."""
    what = _subject(trend)
    if trend.measure == "skill_ratio":
        what = f"skill against {text.listed(trend.table.labels[1:])}"
    if trend.measure == "skill_ratio" and trend.verdict == "changed":
        amount = text.figure(growth(trend.change).scaled(math.copysign(100, trend.change.value)), "%")
        words = f"{what} counts for {amount} {'more' if trend.change.value > 0 else 'less'}"
    else:
        words = _average_clause(trend, what)
    if not trend.opposites:
        return words
    return f"{words} on average" + f" ({_span(trend)})" * (trend.measure == "minutes")


def _span(trend: Trend) -> str:
    """For a setting with opposite effects, whose average alone would mislead."""
    assert trend.opposites
    least, most = (trend.singled_out[step] for step in trend.opposites)
    span = f"{size(trend.measure, least)} to {size(trend.measure, most)}"
    if trend.measure == "minutes":
        span = f"from {text.duration(least.scaled(-1))} shorter to {text.duration(most)} longer"
    return f"{span}, depending on the other rules"


def _change(trend: Trend) -> str:
    first, last = ({trend.key: result.table.varied[trend.key]} for result in trend.steps[0])
    return f"With {settings.change(trend.table.words, first, last)}"


def openings(analysis: Analysis) -> dict[Trend, str]:
    """One line-up may fix what another varies, and then only the other's words say all."""
    places = {trend: (trend.key, trend.place) for trend in analysis.trends}
    fullest = {
        place: max((_opening(analysis, trend) for trend in same), key=len)
        for place, same in grouped(places, places.__getitem__).items()
    }
    return {trend: fullest[place] for trend, place in places.items()}


def _opening(analysis: Analysis, trend: Trend) -> str:
    first, last = (result.table for result in trend.steps[0])
    moved = {key: value for key, value in naming.changes_from(first, last).items() if key != trend.key}
    return (
        _change(trend)
        + " under the base rules" * (first.index in analysis.bases)
        + f", and so {settings.said(first.words, moved)}" * bool(moved)
        + _scope(analysis, trend)
    )


def _scope(analysis: Analysis, trend: Trend) -> str:
    """The other settings, where skipped or extreme tables left some of their values out."""
    lineup, named = analysis.lineups[trend.table.lineup], []
    for key in trend.table.varied:
        values = list(dict.fromkeys(first.table.varied[key] for first, _ in trend.steps))
        if key != trend.key and len(values) < len({table.varied[key] for table in lineup}):
            named.append(settings.either(trend.table.words, key, values))
    return f", and {text.listed(named)}" if named else ""


def limits(analysis: Analysis) -> Iterator[str]:
    """What the comparisons rest on, said once for them all."""
    every = [steps_of(one, key) for one in lineups_of(analysis.results) for key in keys_of(one[0].table)]
    if analysis.run.kind != "tournament" and any(len(steps) > 1 for steps in every):
        aside = ", without the extreme ones" * any(len(ordinary(steps)) < len(steps) for steps in every)
        yield f"What a rule does is averaged over the other settings that were tried{aside}."


def _grid_sentence(analysis: Analysis, trend: Trend, grid: GridEffect) -> str:
    axes, table = analysis.run.words.grid_axes or (), trend.table
    small, large = (trend.singled_out[end] for end in grid.ends)
    names = ["×".join(str(trend.steps[end][0].table.rules[axis]) for axis in axes) for end in grid.ends]
    degree = "more" if abs(large.value) > abs(small.value) else "less"
    if trend.measure == "minutes":
        degree += " to the length"
    conclusion = {
        "changed": f"it matters {degree} on the bigger grid",
        "negligible": "the size of the grid makes no difference that matters",
    }.get(grid.verdict, "not enough games to tell whether the size of the grid matters")
    if may_be_chance(grid.difference, grid.verdict):
        conclusion = CHANCE
    elif grid.verdict == "changed" and small.value * large.value < 0:
        conclusion = "its effect depends on the size of the grid"
    rest = {key: value for key, value in table.varied.items() if key not in (*axes, trend.key)}
    what = _subject(trend) + f" ({naming.who(table)})" * _needs_name(analysis, table)
    return (
        f"{_change(trend)}{naming.at(table, rest).replace(' with', ' and', 1)}, {what} changes by "
        f"{size(trend.measure, small)} on {names[0]} grids "
        f"and by {size(trend.measure, large)} on {names[1]}: {conclusion}."
    )
