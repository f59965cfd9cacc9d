"""The page's section on what each varied setting does."""

from collections.abc import Iterator, Sequence
from functools import partial

from reports.findings.trends import openings
from reports.model import grouped
from reports.render import sheets
from reports.render.charts import plots
from reports.render.charts.canvas import COLOURS, Chart, rows_height
from reports.render.charts.layout import MOST_ROWS
from reports.render.sections import Section
from reports.stats.analysis import Analysis
from reports.stats.comparisons import may_be_chance
from reports.stats.trends import Trend
from reports.words import naming, text


def section(analysis: Analysis) -> Section:
    """Its chart is there only where line-ups can be compared."""
    names = {trend: text.opening(name.removeprefix("With ")) for trend, name in openings(analysis).items()}
    return Section(
        "trends",
        "What each setting changes",
        "Each figure is the change from one end of a setting's range to the other, averaged over the other "
        "settings. Lengths are those of finished games, and rates are in games out of 100. Skill is how many "
        "times as often the better player wins as each rival does.",
        list(_chart(analysis, names)),
        [_sheet(analysis, names)] if names else [],
        ("trends",),
    )


def _title(trend: Trend) -> str:
    if not isinstance(trend.measure, str):
        return naming.own_title(trend.measure)
    if trend.measure in ("skill", "win_rate"):
        return f"{trend.strategy}'s win rate" + " over fair share" * (trend.measure == "skill")
    return sheets.EFFECT_TITLES[trend.measure]


def _cell(trend: Trend) -> str:
    change, measure = trend.shown(trend.change), trend.measure
    if measure == "skill_ratio":
        cell = text.plus_minus(change.scaled(100), "%", signed=True, most=1)
    elif measure == "minutes":
        cell = text.plus_minus(change, signed=True, most=1 if trend.before >= 2 else 2)
    elif isinstance(measure, str) or measure.kind == "share":
        cell = sheets.gap(change)
    else:
        cell = text.plus_minus(change, signed=True, any_scale=True)
    return cell + sheets.CHANCE * may_be_chance(trend.change, trend.verdict)


def _sheet(analysis: Analysis, names: dict[Trend, str]) -> sheets.Sheet:
    has_dependent = not analysis.dependent.isdisjoint(names)
    titles = list(dict.fromkeys(map(_title, names)))

    def row(name: str, trends: Sequence[Trend]) -> list[str]:
        cells = {_title(trend): _cell(trend) for trend in trends}
        depending = ", ".join(_title(trend) for trend in trends if trend in analysis.dependent)
        figures = (cells.get(title, "") for title in titles)
        return [name, naming.who(trends[0].table), *figures, *[depending] * has_dependent]

    rows = [
        row(name, trends)
        for name, same in grouped(names, names.__getitem__).items()
        for trends in grouped(same, lambda trend: trend.table.lineup).values()
    ]
    header = ["Change", "Who plays", *titles, *["Depends on who plays"] * has_dependent]
    return sheets.Sheet("Average changes", header, rows, labels=2)


def _chart(analysis: Analysis, names: dict[Trend, str]) -> Iterator[Chart]:
    lengths = [trend for trend in names if trend.measure == "minutes"]
    rows, lineups = grouped(lengths, names.__getitem__), grouped(lengths, lambda trend: trend.table.lineup)
    if len(lengths) == len(rows) or len(lineups) > len(COLOURS) or len(rows) > MOST_ROWS:
        return
    series = []
    for trends in lineups.values():
        changes = {names[trend]: trend.change for trend in trends}
        series.append((naming.lineup_title(analysis.run, [trends[0].table]), [*map(changes.get, rows)]))
    draw = partial(plots.dots, rows=list(rows), series=series, x_title="minutes more or less", from_zero=True)
    about = "Finished games, on average over the other settings"
    yield Chart("trends", "Change in length, by who plays", about, draw, rows_height(len(rows)) + 0.6)
