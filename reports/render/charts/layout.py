"""Chooses how to plot a figure against whatever a line-up varies, for any number of tables."""

from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import dataclass
from functools import partial

from reports.model import Item, RunInfo, Value, grouped, is_number
from reports.render.charts.canvas import COLOURS, Chart, Dots, HeatMap, Lines
from reports.stats.intervals import Estimate
from reports.stats.results import TableResult
from reports.teams import contenders
from reports.words import naming, settings, text

MOST_ROWS = 40
MOST_PANELS = 4
_AXES = {
    "%": "% of games",
    "points": "extra wins in 100 games",
    "times": "times as often as each rival",
    "payoff": "average payoff",
    "lead": "extra payoff in a game",
    "": "average in a game",
}

Results = Sequence[TableResult]


@dataclass(frozen=True)
class Metric:
    name: str  # of the file
    title: str
    unit: str  # `%`, `points`, `minutes`, `times`, `payoff`, `lead`, or empty for a user's number
    read: Callable[[TableResult], Estimate | None]  # in that unit
    is_signed: bool = False  # 0 is the neutral value

    @property
    def axis(self) -> str:
        return _AXES.get(self.unit, self.unit)


def spread_out(items: Sequence[Item], most: int) -> list[Item]:
    """At most `most` items, evenly spaced, with the first and the last."""
    if len(items) <= most:
        return list(items)
    return [items[round(step * (len(items) - 1) / (most - 1))] for step in range(most)]


def subtitle(run: RunInfo, results: Results, *details: str) -> str:
    players = naming.lineup_players(run, [result.table for result in results])
    return text.joined("the tournament" if run.kind == "tournament" else players, *details, by=" · ")


def shown_of(shown: Sized, every: Sized, noun: str) -> str:
    return f"{len(shown):,} of {len(every):,} {noun}" if len(shown) < len(every) else ""


def values_of(results: Results, key: str) -> list[Value]:
    values = list(dict.fromkeys(result.table.varied[key] for result in results))
    return sorted(values) if all(map(is_number, values)) else values


def factors(results: Results) -> list[str]:
    """The varied settings that differ among these tables."""
    return [key for key in results[0].table.varied if len(values_of(results, key)) > 1]


def has_variants(results: Results) -> bool:
    return any(result.table.variant for result in results)


def rows_of(
    run: RunInfo, results: Results, *details: str, most: int = MOST_ROWS
) -> tuple[Results, list[str], str]:
    """As many tables as fit a chart, a name for each, and the chart's subtitle."""
    shown = spread_out(results, most)
    keys, is_mixed = factors(shown), has_variants(shown)
    names = [
        text.joined(
            " v ".join(contenders(result.table)) if run.kind == "tournament" else "",
            naming.variant(result.table) if is_mixed else "",
            _setting(result, keys),
        )
        for result in shown
    ]
    return shown, names, subtitle(run, results, *details, shown_of(shown, results, "tables"))


def against_varied(run: RunInfo, results: Results, metric: Metric) -> Iterator[Chart]:
    """Heat maps for a grid, lines for other settings, and a row for each table otherwise."""
    results = [result for result in results if metric.read(result)]
    if len(results) < 2:
        return
    keys = factors(results)
    if has_variants(results) or run.kind == "tournament":
        shown, names, about = rows_of(run, results)
        series = [("", [*map(metric.read, shown)])]
        yield Dots(metric.name, metric.title, about, names, series, metric.axis, from_zero=metric.is_signed)
    elif run.words.grid_axes and set(run.words.grid_axes) <= set(keys):
        yield from _heat_maps(run, results, metric, run.words.grid_axes)
    elif keys:
        yield from _lines(run, results, metric)


def _panels(run: RunInfo, results: Results, plotted: Sequence[str]) -> Iterator[tuple[str, Results]]:
    """The tables split by the settings that are not on the plot, each part with its subtitle."""
    rest = [key for key in factors(results) if key not in plotted]
    parts = grouped(results, lambda result: _setting(result, rest))
    shown = spread_out(list(parts), MOST_PANELS)
    for setting in shown:
        yield subtitle(run, results, setting, shown_of(shown, parts, "settings shown")), parts[setting]


def _setting(result: TableResult, keys: Sequence[str]) -> str:
    return settings.label(result.table.words, {key: result.table.varied[key] for key in keys})


def _heat_maps(run: RunInfo, results: Results, metric: Metric, axes: tuple[str, str]) -> Iterator[Chart]:
    rows, columns = (values_of(results, key) for key in axes)
    estimates = [found for found in map(metric.read, results) if found]
    span, centre = [found.value for found in estimates], 0 if metric.is_signed else None
    if metric.is_signed:  # noise, and differences too small to matter, must not look large
        span += [2 * (metric.unit == "points"), *(1.5 * (found.high - found.low) for found in estimates)]
    name = f"{metric.name}-grid"
    title = metric.title if metric.unit in ("%", "", "times") else f"{metric.title}, in {metric.axis}"
    down, across = ([*map(settings.bare, values)] for values in (rows, columns))
    y_title, x_title = (settings.title(run.words, key) for key in axes)
    for about, panel in _panels(run, results, axes):
        cells = {
            (rows.index(r.table.varied[axes[0]]), columns.index(r.table.varied[axes[1]])): found
            for r in panel
            if (found := metric.read(r))
        }
        if extreme := [_setting(r, axes).removesuffix(" grids") for r in panel if r.table.why_extreme]:
            about += f" · extreme: {text.listed(extreme, 4)}"
        yield HeatMap(name, title, about, down, across, cells, span, centre, metric.unit, x_title, y_title)


def by_grid(run: RunInfo, results: Results, metric: Metric) -> Chart | None:
    """All the tables of a study of grids in one chart, if colours can tell their other settings apart."""
    axes, keys = run.words.grid_axes, factors(results)
    if not axes or not set(axes) <= set(keys):
        return None
    rest = [key for key in keys if key not in axes]
    grids, others = (grouped(results, partial(_setting, keys=part)) for part in (axes, rest))
    if len(others) > len(COLOURS) or len(grids) > MOST_ROWS:
        return None
    found = {(_setting(r, axes), _setting(r, rest)): metric.read(r) for r in results}
    series = [(name, [found.get((grid, name)) for grid in grids]) for name in others]
    name, about, room = f"{metric.name}-by-grid", subtitle(run, results), 0.12 * len(others)
    return Dots(name, metric.title, about, list(grids), series, metric.axis, legend_room=room)


def _lines(run: RunInfo, results: Results, metric: Metric) -> Iterator[Chart]:
    values = {key: values_of(results, key) for key in factors(results)}
    many = [key for key in values if len(values[key]) > len(COLOURS)]
    x_key, *_ = *many, *(key for key in values if all(map(is_number, values[key]))), *values
    line_keys = [key for key in values if key != x_key and key not in many][:1]
    x_values, x_title = values[x_key], settings.title(run.words, x_key)
    zero = ("no difference", [[0] * len(x_values)]) if metric.is_signed else None
    # Every panel lists every line, so that a colour means the same in all.
    names = [settings.phrase(run.words, key, value) for key in line_keys for value in values[key]] or [""]
    for about, panel in _panels(run, results, [x_key, *line_keys]):
        found = {(_setting(r, line_keys), r.table.varied[x_key]): metric.read(r) for r in panel}
        series = [(name, [found.get((name, x)) for x in x_values]) for name in names]
        yield Lines(metric.name, metric.title, about, x_values, series, x_title, metric.axis, zero)
