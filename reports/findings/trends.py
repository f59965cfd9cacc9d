"""What each varied setting does, in words."""

from collections.abc import Iterator, Sequence

from reports.findings.clauses import (
    CHANCE,
    a_game,
    among,
    amount,
    by_players,
    clause,
    from_to,
    listed,
    names_of,
    size,
)
from reports.model import TableInfo, grouped
from reports.stats.analysis import Analysis
from reports.stats.trends import GridEffect, Trend, first_player, keys_of, ordinary, steps_of
from reports.words import naming, settings, text


def findings(analysis: Analysis) -> tuple[list[str], list[str]]:
    """Those that depend on who plays, and the others."""
    dependent: list[str] = []
    others = [_grid_sentence(analysis, one, one.grid) for one in analysis.trends if one.grid]
    starts = openings(analysis)
    told = [trend for trend in starts if trend in analysis.dependent or _is_worth_telling(trend)]
    told.sort(key=lambda trend: _is_aside(analysis, trend))
    for (start, _), trends in grouped(told, lambda one: (starts[one], _is_aside(analysis, one))).items():
        trends.sort(key=lambda trend: trend.measure != "stalls")
        depends = not analysis.dependent.isdisjoint(trends)
        if depends or any(_needs_name(analysis, trend.table) for trend in trends):
            (dependent if depends else others).append(
                by_players(f"With {start}", _named_clauses(trends), depends)
            )
        else:
            others.append(f"With {start}, {listed([_clause(trend) for trend in trends])}.")
    return dependent, others


def _is_worth_telling(trend: Trend) -> bool:
    return trend.measure not in ("stalls", "first_seat", "drawn_games") or trend.verdict == "changed"


def _is_aside(analysis: Analysis, trend: Trend) -> bool:
    """A sentence about several line-ups is long already, so going first gets a later one."""
    is_named = _needs_name(analysis, trend.table)
    return trend.measure == "first_seat" and is_named and trend not in analysis.dependent


def _named_clauses(trends: Sequence[Trend]) -> dict[str, list[str]]:
    equals = {first_player(one.table): one.table for one in reversed(trends) if one.table.is_self_play}
    clauses: dict[str, list[str]] = {}
    for trend in trends:
        table = trend.table
        # What skill is worth to a kind of player goes with the rest about that kind.
        if trend.measure == "skill_ratio" and table.mark == "":
            table = equals.get(first_player(table), table)
        clauses.setdefault(among(table), []).append(_brief_clause(trend))
    return clauses


def _needs_name(analysis: Analysis, table: TableInfo) -> bool:
    """Lengths come from equal players and skill from rivals, so only a second of a kind needs naming."""
    return sum(first.has_rivals == table.has_rivals for first, *_ in analysis.lineups.values()) > 1


def _clause(trend: Trend) -> str:
    if not trend.opposites:
        return _average_clause(trend)
    if trend.measure == "minutes":
        return f"{a_game(trend)} is {_span(trend)}"
    return f"{names_of(trend).subject} can fall or rise, by {_span(trend)}"


def _average_clause(trend: Trend) -> str:
    # An advantage that falls may be a handicap that grows.
    if trend.measure == "first_seat" and trend.verdict == "changed" and min(trend.before, trend.after) < 0:
        return f"{clause(trend)}, {from_to(trend)}"
    return clause(trend)


def _brief_clause(trend: Trend) -> str:
    """For a sentence in which line-ups are compared, and so by their averages."""
    words = _average_clause(trend)
    if trend.measure == "skill_ratio":
        skill = f"skill against {text.listed(trend.table.labels[1:])}"
        counts = f"{skill} counts for {amount(trend)} {'more' if trend.change.value > 0 else 'less'}"
        words = counts if trend.verdict == "changed" else clause(trend, skill)
    if not trend.opposites:
        return words
    return f"{words} on average" + f" ({_span(trend)})" * (trend.measure == "minutes")


def _span(trend: Trend) -> str:
    """For a setting with opposite effects, whose average alone would mislead."""
    assert trend.opposites
    least, most = (trend.singled_out[step] for step in trend.opposites)
    span = f"{size(trend, least)} to {size(trend, most)}"
    if trend.measure == "minutes":
        span = f"from {text.duration(least.scaled(-1))} shorter to {text.duration(most)} longer"
    return f"{span}, depending on the other rules"


def _change(trend: Trend) -> str:
    first, last = ({trend.setting: result.table.varied[trend.setting]} for result in trend.steps[0])
    return settings.change(trend.table.words, first, last)


def openings(analysis: Analysis) -> dict[Trend, str]:
    """One line-up may fix what another varies, and then only the other's words say all."""
    places = {trend: (trend.setting, trend.place) for trend in analysis.trends}
    fullest = {
        place: max((_opening(analysis, trend) for trend in same), key=len)
        for place, same in grouped(places, places.__getitem__).items()
    }
    return {trend: fullest[place] for trend, place in places.items()}


def _opening(analysis: Analysis, trend: Trend) -> str:
    first, last = (result.table for result in trend.steps[0])
    moved = {key: value for key, value in naming.changes_from(first, last).items() if key != trend.setting}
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
        if key != trend.setting and len(values) < len({table.varied[key] for table in lineup}):
            named.append(settings.either(trend.table.words, key, values))
    return f", and {text.listed(named)}" if named else ""


def limits(analysis: Analysis) -> Iterator[str]:
    """What the comparisons rest on, said once for them all."""
    every = [steps_of(one, key) for one in analysis.base_lineups for key in keys_of(one[0].table)]
    if any(len(steps) > 1 for steps in every):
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
    if grid.verdict == "unclear" and grid.difference.excludes_zero():
        conclusion = CHANCE
    elif grid.verdict == "changed" and small.value * large.value < 0:
        conclusion = "its effect depends on the size of the grid"
    rest = {key: value for key, value in table.varied.items() if key not in (*axes, trend.setting)}
    what = names_of(trend).subject + f" ({naming.who(table)})" * _needs_name(analysis, table)
    return (
        f"With {_change(trend)}{naming.at(table, rest).replace(' with', ' and', 1)}, {what} changes by "
        f"{size(trend, small)} on {names[0]} grids "
        f"and by {size(trend, large)} on {names[1]}: {conclusion}."
    )
