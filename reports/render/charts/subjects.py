"""The charts for each subject of the page."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from reports.model import OwnMeasureInfo, RunInfo, grouped, labels_at, own_measures_at
from reports.render import own_measures, sheets
from reports.render.charts import layout, plots
from reports.render.charts.canvas import Chart, rows_height
from reports.render.charts.layout import (
    MOST_PANELS,
    MOST_ROWS,
    Metric,
    Results,
    shown_of,
    spread_out,
    subtitle,
)
from reports.stats.analysis import Analysis
from reports.stats.comparisons import Effect
from reports.stats.intervals import Estimate
from reports.stats.standings import Tournament
from reports.words import naming, settings, text

_MOST_LINES = 24
_STALLS_WORTH_A_CHART = 0.001
_LENGTH = Metric("length", "How long a finished game takes", "minutes", lambda result: result.mean_minutes)
_EFFECT_TITLES = {
    "stalls": "Change in games that never finish",
    "minutes": "Change in the length of a finished game",
    "skill_ratio": "Change in how much skill counts",
    "win_rate": "Change in win rate",
    "first_seat": "Change in the first player's advantage",
}


def _percent(share: Estimate | None) -> Estimate | None:
    return share and share.scaled(100)


def _share_metric(key: str, title: str, unit: str) -> Metric:
    name = key.replace("_", "-")
    return Metric(name, title, unit, lambda r: _percent(r.measures.get(key)), is_signed=unit == "points")


def _wins(results: Results) -> Metric:
    return Metric(
        "wins", f"Win rate of {results[0].table.labels[0]}", "%", lambda r: _percent(r.strategies[0])
    )


def grids(run: RunInfo, results: Results) -> Chart | None:
    return layout.by_grid(run, results, _LENGTH if results[0].table.is_self_play else _wins(results))


def strategies(run: RunInfo, results: Results, shows_skill: bool) -> Iterator[Chart]:
    keys = layout.factors(results)
    has_variants = layout.has_variants(results)
    if len(keys) == 1 and not has_variants and keys != ["players"]:
        yield _strategy_lines(run, results, keys[0])
        return
    if keys and not has_variants:
        skill = Metric(
            "skill",
            "How many times as often the better player wins",
            "times",
            lambda r: r.measures.get("skill_ratio"),
        )
        is_finite = all(math.isfinite(found.high) for found in map(skill.read, results) if found)
        yield from layout.against_varied(run, results, skill if shows_skill and is_finite else _wins(results))
    shown = spread_out(results, MOST_ROWS)
    about = subtitle(run, results, shown_of(shown, results, "tables"))
    names = layout.row_names(run, shown)
    half = (len(shown) + 1) // 2  # two short charts sit side by side, where one tall one leaves a gap
    for part in [slice(half), slice(half, None)] if len(shown) > _MOST_LINES else [slice(None)]:
        yield _strategy_rows(shown[part], names[part], about)


def _strategy_rows(shown: Results, names: list[str], about: str) -> Chart:
    series = _strategy_series(shown)
    fair_shares = [100 * result.fair_share for result in shown]
    if len(shown) == 1:
        names, fair_shares = [name for name, _ in series], fair_shares * len(series)
        series = [("", [rates[0] for _, rates in series])]
    draw = partial(
        plots.dots,
        rows=names,
        series=series,
        x_title="% of games won, for each player",
        references=("fair share", fair_shares),
    )
    return Chart("strategies", "Who wins", about, draw, rows_height(len(names)))


def _strategy_series(results: Results) -> list[plots.Series]:
    labels = labels_at(result.table for result in results)
    return [(label, [_percent(result.by_label.get(label)) for result in results]) for label in labels]


def _strategy_lines(run: RunInfo, results: Results, key: str) -> Chart:
    values = layout.values_of(results, key)
    places, ticks = layout.x_axis(values)
    order = {value: place for place, value in enumerate(values)}
    results = sorted(results, key=lambda result: order[result.table.varied[key]])
    draw = partial(
        plots.lines,
        places=places,
        ticks=ticks,
        series=_strategy_series(results),
        x_title=settings.title(run.words, key),
        y_title="% of games won, for each player",
        references=("fair share", [[100 * result.fair_share for result in results]]),
    )
    return Chart("strategies", "Who wins", subtitle(run, results), draw, 3.8)


def seats(run: RunInfo, results: Results) -> Iterator[Chart]:
    yield from layout.against_varied(run, results, _share_metric("first_seat", "Going first", "points"))
    for players, group in sorted(grouped(results, lambda result: result.table.players).items()):
        shown = spread_out(group, _MOST_LINES)
        names = layout.row_names(run, shown)
        draw = partial(
            plots.lines,
            places=range(players),
            ticks=[*map(str, range(players))],
            series=[(n, [rate.scaled(100) for rate in r.seats]) for n, r in zip(names, shown, strict=True)],
            x_title="seat",
            y_title="% of games won",
            references=("fair share", [[share] * players for share in _fair_shares(shown)]),
        )
        fixed = "fixed seats, so skill is mixed in" if group[0].table.has_fixed_seats else ""
        about = subtitle(run, results, fixed, shown_of(shown, group, "tables"))
        yield Chart("seats", f"Wins by seat, {players} players", about, draw, 3.8)


def _fair_shares(results: Results) -> list[float]:
    """One for all, unless stalls set them visibly apart."""
    shares = [100 * result.fair_share for result in results]
    return shares if max(shares) - min(shares) > 0.02 else shares[:1]


def lengths(run: RunInfo, results: Results) -> Iterator[Chart]:
    shown = spread_out([result for result in results if result.finished], MOST_ROWS)
    if not shown:
        return
    names = [
        text.joined(name, f"{text.roughly(result.stall_share)} never finish" * result.is_broken, by=": ")
        for name, result in zip(layout.row_names(run, shown), shown, strict=True)
    ]
    about = subtitle(run, results, shown_of(shown, results, "tables"))
    distributions = {
        "minutes": [result.tally.lengths.minutes(run.pace) for result in shown],
        "turns": [result.tally.lengths.turns() for result in shown],
    }
    for unit, found in distributions.items():
        draw = partial(plots.ridges, rows=list(zip(names, found, strict=True)), x_title=unit)
        yield Chart(
            unit, f"Length of a finished game in {unit}", about, draw, max(3, rows_height(len(shown)))
        )
    if not layout.has_variants(results) and run.kind != "tournament":
        yield from layout.against_varied(run, results, _LENGTH)


def overview(run: RunInfo, results: Results) -> Chart | None:
    """The lengths of a line-up's games in one chart."""
    return layout.by_grid(run, results, _LENGTH) or next(layout.against_varied(run, results, _LENGTH), None)


def endings(run: RunInfo, results: Results) -> Iterator[Chart]:
    if any(result.stall_share >= _STALLS_WORTH_A_CHART for result in results):
        yield from layout.against_varied(
            run, results, _share_metric("stalls", "Games that never finish", "%")
        )


def own(run: RunInfo, results: Results) -> Iterator[Chart]:
    tables = [result.table for result in results]
    for measure in own_measures_at(tables):
        unit = "%" if measure.kind == "share" else ""
        metric = Metric("own", naming.own_title(measure), unit, own_measures.mean(measure))
        measured = [result for result in results if measure in result.own]
        if len(measured) == 1:
            parts = own_measures.breakdown(measure, [measured[0].table])
            names, means = [name for name, _ in parts], [read(measured[0]) for _, read in parts]
            draw = partial(plots.dots, rows=names, series=[("", means)], x_title=metric.axis)
            about = subtitle(run, measured, naming.place(measured[0].table))
            yield Chart("own", metric.title, about, draw, rows_height(len(names)))
            continue
        yield from layout.against_varied(run, measured, metric)
        if measure.per_seat and (labels := own_measures.rivals(tables)):
            shown = spread_out(measured, _MOST_LINES)
            names = layout.row_names(run, shown)
            series = [(one, list(map(own_measures.of_strategy(measure, one), shown))) for one in labels]
            draw = partial(plots.dots, rows=names, series=series, x_title=metric.axis)
            about = subtitle(run, measured, "by strategy", shown_of(shown, measured, "tables"))
            yield Chart("own-strategies", metric.title, about, draw, rows_height(len(shown)) + 0.3)


def _effect_metric(group: Sequence[Effect]) -> tuple[str, str, int, str]:
    """The chart's name and title, and the scale and unit of its axis."""
    measure = group[0].measure
    if isinstance(measure, OwnMeasureInfo):
        scale, unit = (100, "games in 100") if measure.kind == "share" else (1, "average in a game")
        return "own", f"Change: {naming.own_title(measure)}", scale, unit
    scale, unit = (1, "minutes") if measure == "minutes" else (100, "games in 100")
    owners = {effect.strategy for effect in group}
    title = _EFFECT_TITLES.get(measure, f"Change in {sheets.effect_title(group[0])}")
    if measure == "win_rate" and len(owners) == 1:
        title += f" of {owners.pop()}"
    if measure == "skill_ratio":
        return "skill", title, scale, "% more or less"
    return measure.replace("_", "-"), title, scale, unit


def effects(analysis: Analysis) -> Iterator[Chart]:
    order = [*_EFFECT_TITLES, "skill", "rival", *own_measures_at(analysis.run.tables)]
    found = sorted((e for c in analysis.comparisons for e in c.told), key=lambda e: order.index(e.measure))
    for group in grouped(found, lambda effect: (effect.key, effect.table.lineup)).values():
        if group[0].measure == "stalls" and all(
            max(e.before, e.after) < _STALLS_WORTH_A_CHART for e in group
        ):
            continue
        shown = spread_out(sorted(group, key=lambda effect: effect.change.value), MOST_ROWS)
        name, title, scale, unit = _effect_metric(group)
        draw = partial(
            plots.dots,
            rows=[naming.place(e.table) + sheets.CHANCE * e.may_be_chance for e in shown],
            series=[("", [effect.change.scaled(scale) for effect in shown])],
            x_title=f"{unit}, against the base rules",
            from_zero=True,
        )
        about = text.joined(naming.who(group[0].table), shown_of(shown, group, "rows"), by=" · ")
        yield Chart(f"change-{name}", title, about, draw, rows_height(len(shown)))


def tournaments(analysis: Analysis) -> Iterator[Chart]:
    for tournament in spread_out(analysis.tournaments, MOST_PANELS):
        if len(tournament.newcomers) == 1:
            yield _against_field(tournament, *tournament.newcomers)
        elif tournament.win_rates:
            yield _matrix(tournament)
        # A bound is no place on the scale.
        if len(rated := [name for name, rating in tournament.ratings.items() if not rating.bound]) > 1:
            shown = rated[:MOST_ROWS]
            draw = partial(
                plots.dots,
                rows=shown,
                series=[("", [tournament.ratings[name] for name in shown])],
                x_title="rating (400 more wins 10 times as often)",
                from_zero=True,
            )
            about = _about(tournament, shown_of(shown, tournament.names, "strategies"))
            yield Chart("ratings", "Ratings", about, draw, rows_height(len(shown)))


def _about(tournament: Tournament, *details: str) -> str:
    return text.joined(*details, naming.place(tournament.tables[0]), by=" · ")


def _against_field(tournament: Tournament, name: str) -> Chart:
    rivals = spread_out(tournament.rivals(name), MOST_ROWS)
    series = [
        (name, [_percent(tournament.win_rates.get((name, rival))) for rival in rivals]),
        ("the rival", [_percent(tournament.win_rates.get((rival, name))) for rival in rivals]),
    ]
    draw = partial(plots.dots, rows=rivals, series=series, x_title="% of games won")
    about = _about(tournament, shown_of(rivals, tournament.rivals(name), "rivals"))
    return Chart("field", f"{name} against the field", about, draw, rows_height(len(rivals)) + 0.3)


def _matrix(tournament: Tournament) -> Chart:
    names = tournament.names[:MOST_ROWS]
    cells = {
        (row, column): tournament.win_rates[name, rival].scaled(100)
        for (row, name), (column, rival) in product(enumerate(names), repeat=2)
        if (name, rival) in tournament.win_rates
    }
    is_large = len(names) > plots.MOST_CELLS_WITH_TEXT
    ranks = [str(rank) for rank in range(1, len(names) + 1)]
    even = 100 / tournament.tables[0].players
    draw = partial(
        plots.heat_map,
        rows=[f"{rank} {name}" for rank, name in zip(ranks, names, strict=True)] if is_large else names,
        columns=ranks if is_large else names,
        cells=cells,
        shades=plots.Shades.around(even, [cell.value for cell in cells.values()], least=5),
        x_title="rival's rank" if is_large else "",
        y_title="",
        unit="%",
    )
    about = _about(
        tournament,
        f"each row's win rate {sheets.meeting(tournament)} each column",
        shown_of(names, tournament.names, "strategies"),
    )
    height = max(4.6, 1.5 + 0.16 * len(names)) if is_large else 1.8 + 0.42 * len(names)
    return Chart("matrix", "Head to head", about, draw, height)
