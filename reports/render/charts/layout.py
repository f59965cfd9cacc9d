"""Chooses how to plot a figure against whatever a line-up varies, for any number of tables."""

from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import dataclass
from functools import partial

from reports.model import Item, RunInfo, Value, grouped
from reports.render.charts import plots
from reports.render.charts.canvas import COLOURS, Chart, rows_height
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
    "": "average in a game",
}

Results = Sequence[TableResult]


@dataclass(frozen=True)
class Metric:
    name: str  # of the file
    title: str
    unit: str  # `%`, `points`, `minutes`, `times`, or empty for a user's number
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
    players = (
        "the tournament"
        if run.kind == "tournament"
        else naming.lineup_players(run, [r.table for r in results])
    )
    return text.joined(players, *details, by=" · ")


def shown_of(shown: Sized, every: Sized, noun: str) -> str:
    return f"{len(shown):,} of {len(every):,} {noun}" if len(shown) < len(every) else ""


def values_of(results: Results, key: str) -> list[Value]:
    values = list(dict.fromkeys(result.table.varied[key] for result in results))
    return sorted(values) if _are_numbers(values) else values


def _are_numbers(values: Sequence[Value]) -> bool:
    return all(isinstance(value, int | float) and not isinstance(value, bool) for value in values)


def factors(results: Results) -> list[str]:
    """The varied settings that differ among these tables."""
    return [key for key in results[0].table.varied if len(values_of(results, key)) > 1]


def has_variants(results: Results) -> bool:
    return any(result.table.variant for result in results)


def row_names(run: RunInfo, results: Results) -> list[str]:
    keys, is_mixed = factors(results), has_variants(results)
    return [
        text.joined(
            " v ".join(contenders(result.table)) if run.kind == "tournament" else "",
            naming.variant(result.table) if is_mixed else "",
            _setting(result, keys),
        )
        for result in results
    ]


def against_varied(run: RunInfo, results: Results, metric: Metric) -> Iterator[Chart]:
    """Heat maps for a grid, lines for other settings, and a row for each table otherwise."""
    results = [result for result in results if metric.read(result)]
    if len(results) < 2:
        return
    keys = factors(results)
    if has_variants(results) or run.kind == "tournament":
        yield _rows(run, results, metric)
    elif run.words.grid_axes and set(run.words.grid_axes) <= set(keys):
        yield from _heat_maps(run, results, metric, run.words.grid_axes)
    elif keys:
        yield from _lines(run, results, metric)


def _rows(run: RunInfo, results: Results, metric: Metric) -> Chart:
    shown = spread_out(results, MOST_ROWS)
    names = row_names(run, shown)
    series = [("", [metric.read(result) for result in shown])]
    draw = partial(plots.dots, rows=names, series=series, x_title=metric.axis, from_zero=metric.is_signed)
    about = subtitle(run, results, shown_of(shown, results, "tables"))
    return Chart(metric.name, metric.title, about, draw, rows_height(len(shown)))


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
    figures = [found.value for found in estimates]
    shades = plots.Shades(min(figures), max(figures), diverges=False)
    if metric.is_signed:
        noise = max(found.high - found.low for found in estimates)
        shades = plots.Shades.around(0, figures, least=max(2, 1.5 * noise))
    for about, panel in _panels(run, results, axes):
        cells = {
            (rows.index(r.table.varied[axes[0]]), columns.index(r.table.varied[axes[1]])): found
            for r in panel
            if (found := metric.read(r))
        }
        draw = partial(
            plots.heat_map,
            rows=list(map(settings.bare, rows)),
            columns=list(map(settings.bare, columns)),
            cells=cells,
            shades=shades,
            x_title=settings.title(run.words, axes[1]),
            y_title=settings.title(run.words, axes[0]),
            unit=metric.unit,
        )
        title = metric.title if metric.unit in ("%", "", "times") else f"{metric.title}, in {metric.axis}"
        extreme = [_setting(r, axes).removesuffix(" grids") for r in panel if r.table.why_extreme]
        about = text.joined(about, (extreme and f"extreme: {text.listed(extreme, 4)}") or "", by=" · ")
        yield Chart(f"{metric.name}-grid", title, about, draw, max(2.9, 1.2 + 0.45 * len(rows)))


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
    draw = partial(plots.dots, rows=list(grids), series=series, x_title=metric.axis)
    height = rows_height(len(grids)) + 0.12 * len(others)
    return Chart(f"{metric.name}-by-grid", metric.title, subtitle(run, results), draw, height)


def x_axis(values: Sequence[Value]) -> tuple[list[float], list[str]]:
    places = [float(str(value)) for value in values] if _are_numbers(values) else range(len(values))
    return list(places), list(map(settings.bare, values))


def _lines(run: RunInfo, results: Results, metric: Metric) -> Iterator[Chart]:
    keys = factors(results)
    few = [key for key in keys if len(values_of(results, key)) <= len(COLOURS)]
    x_key = next((key for key in keys if key not in few), None) or next(
        (key for key in keys if _are_numbers(values_of(results, key))), keys[0]
    )
    line_keys = [key for key in few if key != x_key][:1]
    x_values = values_of(results, x_key)
    places, ticks = x_axis(x_values)
    # Every panel lists every line, so that a colour means the same in all.
    names = [
        settings.phrase(run.words, key, value) for key in line_keys for value in values_of(results, key)
    ] or [""]
    for about, panel in _panels(run, results, [x_key, *line_keys]):
        found = {(_setting(r, line_keys), r.table.varied[x_key]): metric.read(r) for r in panel}
        draw = partial(
            plots.lines,
            places=places,
            ticks=ticks,
            series=[(name, [found.get((name, x)) for x in x_values]) for name in names],
            x_title=settings.title(run.words, x_key),
            y_title=metric.axis,
            references=("no difference", [[0] * len(places)]) if metric.is_signed else None,
        )
        yield Chart(metric.name, metric.title, about, draw, 3.8)
