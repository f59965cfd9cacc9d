"""The charts for each subject of the page."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from statistics import fmean

from reports.findings.clauses import names_of
from reports.model import OwnMeasureInfo, RunInfo, TableInfo, grouped, labels_at, own_measures_at
from reports.render import changes, sheets
from reports.render.charts import layout
from reports.render.charts.canvas import COLOURS, MOST_CELLS_WITH_TEXT, Chart, Dots, HeatMap, Lines, Ridges
from reports.render.charts.layout import MOST_ROWS, Metric, Results, rows_of, shown_of, spread_out, subtitle
from reports.stats.analysis import Analysis
from reports.stats.comparisons import Effect
from reports.stats.intervals import Estimate
from reports.stats.tournaments import Tournament
from reports.stats.trends import Trend
from reports.words import naming, settings, text
from reports.words.worth import words_for

_MOST_LINES = 24
_STALLS_WORTH_A_CHART = 0.001
_EACH = ", for each player"
_LENGTH = Metric("length", "How long a finished game takes", "minutes", lambda result: result.mean_minutes)
_SKILL = Metric("skill", "How many times as often the better player wins", "times", lambda r: r.skill)
_STALLS = Metric("stalls", "Games that never finish", "%", lambda result: result.stalls.scaled(100))
_DRAWS = Metric("draws", "Games that are drawn", "%", lambda r: r.measures["drawn_games"].scaled(100))
_EFFECT_TITLES = {
    "stalls": "Change in games that never finish",
    "minutes": "Change in the length of a finished game",
    "skill_ratio": "Change in how much skill counts",
    "win_rate": "Change in {}",
    "first_seat": "Change in the first player's advantage",
    "drawn_games": "Change in games that are drawn",
    "mean_payoff": "Change in the average payoff",
}
_EFFECT_AXES = {
    "length": (1, "minutes"),
    "number": (1, "average in a game"),
    "payoff": (1, "payoff in a game"),
    "ratio": (100, "% more or less"),
    "share": (100, "games in 100"),
}


def _shown(table: TableInfo, worth: Estimate | None) -> Estimate | None:
    """A win rate in percent, or a payoff."""
    return worth and worth.scaled(words_for(table).scale)


def _draws(results: Results) -> str:
    return " (with draws shared)" * any(one.outcomes["drawn"] and not one.table.payoff for one in results)


def _wins(results: Results) -> Metric:
    table, words = results[0].table, words_for(results[0].table)
    whose = "the table" if table.together else table.labels[0]
    title = f"{text.opening(words.noun)} of {whose}{_draws(results)}"
    return Metric("wins", title, words.sign or "payoff", lambda result: _shown(table, result.strategies[0]))


def _fair_shares(results: Results) -> list[float]:
    return [words_for(result.table).scale * result.fair_share for result in results]


def _worth_axis(results: Results, each: str = "") -> str:
    return words_for(results[0].table).axis + each + _draws(results)


def together(analysis: Analysis) -> Iterator[Chart]:
    """Line-ups that have one table each are shown side by side."""
    lineups = [results for results in map(analysis.played, analysis.lineups.values()) if results]
    for results in lineups[: layout.MOST_PANELS]:
        yield from layout.against_varied(analysis.run, results, _wins(results))
    if single := [results[0] for results in lineups if len(results) == 1][:MOST_ROWS]:
        metric, names = _wins(single), [naming.who(result.table) for result in single]
        series = [("", [*map(metric.read, single)])]
        yield Dots(metric.name, metric.title, "", names, series, metric.axis, from_zero=True)


def grids(run: RunInfo, results: Results) -> Chart | None:
    return layout.by_grid(run, results, _LENGTH if results[0].table.is_self_play else _wins(results))


def overview(run: RunInfo, results: Results) -> Chart | None:
    """The lengths of a line-up's games in one chart."""
    return layout.by_grid(run, results, _LENGTH) or next(layout.against_varied(run, results, _LENGTH), None)


def strategies(analysis: Analysis, results: Results) -> Iterator[Chart]:
    run, keys = analysis.run, [] if layout.has_variants(results) else layout.factors(results)
    if len(keys) == 1 and keys != ["players"]:
        yield _strategy_lines(run, results, keys[0])
        return
    if keys:
        is_finite = all(math.isfinite(result.skill.high) for result in results if result.skill)
        metric = _SKILL if is_finite and analysis.shows_skill(results) else _wins(results)
        yield from layout.against_varied(run, results, metric)
    shown, names, about = rows_of(run, results)
    half = (len(shown) + 1) // 2  # two short charts sit side by side, where one tall one leaves a gap
    for part in [slice(half), slice(half, None)] if len(shown) > _MOST_LINES else [slice(None)]:
        yield _strategy_rows(shown[part], names[part], about)


def _strategy_rows(shown: Results, names: list[str], about: str) -> Chart:
    series = _strategy_series(shown)
    fair_shares, words = _fair_shares(shown), words_for(shown[0].table)
    if len(shown) == 1:
        names, fair_shares = [name for name, _ in series], fair_shares * len(series)
        series = [("", [rates[0] for _, rates in series])]
    return Dots(
        "strategies", words.who, about, names, series, _worth_axis(shown, _EACH), ("fair share", fair_shares)
    )


def _strategy_series(results: Results) -> list[tuple[str, list[Estimate | None]]]:
    labels = labels_at(result.table for result in results)
    return [(label, [_shown(r.table, r.by_label.get(label)) for r in results]) for label in labels]


def _strategy_lines(run: RunInfo, results: Results, key: str) -> Chart:
    values, by_value = layout.values_of(results, key), grouped(results, lambda r: r.table.varied[key])
    results = [result for value in values for result in by_value[value]]
    about, series, x_title = subtitle(run, results), _strategy_series(results), settings.title(run.words, key)
    fair, words = ("fair share", [_fair_shares(results)]), words_for(run)
    return Lines("strategies", words.who, about, values, series, x_title, _worth_axis(results, _EACH), fair)


def seats(analysis: Analysis, results: Results) -> Iterator[Chart]:
    table, words = results[0].table, words_for(analysis.run)
    unit = "lead" if table.payoff else "points"
    first = Metric(
        "first-seat", "Going first", unit, lambda r: _shown(table, r.measures.get("first_seat")), True
    )
    yield from layout.against_varied(analysis.run, results, first)
    for players, group in sorted(grouped(results, lambda result: result.table.players).items()):
        fixed = "fixed seats, so skill is mixed in" if group[0].table.has_fixed_seats else ""
        shown, names, about = rows_of(analysis.run, group, fixed, most=_MOST_LINES)
        series = [
            (name, [_shown(table, one) for one in r.seats]) for name, r in zip(names, shown, strict=True)
        ]
        shares = _fair_shares(shown)
        are_apart = max(shares) - min(shares) > 0.02  # visibly, because of stalls
        fair = "fair share", [[share] * players for share in (shares if are_apart else shares[:1])]
        title = f"{text.opening(words.plural)} by seat, {players} players"
        yield Lines("seats", title, about, range(players), series, "seat", _worth_axis(shown), fair)


def lengths(analysis: Analysis, results: Results) -> Iterator[Chart]:
    run = analysis.run
    if not (finished := [result for result in results if result.finished]):
        return
    shown, names, _ = rows_of(run, finished)
    about = subtitle(run, results, shown_of(shown, results, "tables"))
    stalls = (f"{text.roughly(result.stall_share)} never finish" * result.is_broken for result in shown)
    names = [text.joined(name, stall, by=": ") for name, stall in zip(names, stalls, strict=True)]
    for unit in ("minutes", "turns"):
        rows = [(name, result.lengths(unit)) for name, result in zip(names, shown, strict=True)]
        yield Ridges(unit, f"Length of a finished game in {unit}", about, rows, unit)
    if not layout.has_variants(results) and run.kind != "tournament":
        yield from layout.against_varied(run, results, _LENGTH)


def endings(analysis: Analysis, results: Results) -> Iterator[Chart]:
    if any(result.stall_share >= _STALLS_WORTH_A_CHART for result in results):
        yield from layout.against_varied(analysis.run, results, _STALLS)
    if any(result.outcomes["drawn"] for result in results):
        yield from layout.against_varied(analysis.run, results, _DRAWS)


def own(analysis: Analysis, results: Results) -> Iterator[Chart]:
    run, tables = analysis.run, [result.table for result in results]
    for measure in own_measures_at(tables):
        title, mean = naming.own_title(measure), partial(sheets.own_mean, measure)
        metric = Metric("own", title, "%" if measure.kind == "share" else "", partial(mean, None))
        measured = [result for result in results if measure in result.own]
        if len(measured) == 1:
            parts = sheets.own_parts(measure, [measured[0].table])
            names, means = [name for name, _ in parts], [mean(whose, measured[0]) for _, whose in parts]
            about = subtitle(run, measured, naming.place(measured[0].table))
            yield Dots("own", title, about, names, [("", means)], metric.axis)
            continue
        yield from layout.against_varied(run, measured, metric)
        if measure.per_seat and (labels := sheets.rivals(tables)):
            shown, names, about = rows_of(run, measured, "by strategy", most=_MOST_LINES)
            series = [(label, [mean(label, result) for result in shown]) for label in labels]
            yield Dots("own-strategies", title, about, names, series, metric.axis, legend_room=0.3)


def _effect_heading(group: Sequence[Effect]) -> tuple[str, str]:
    """The chart's name and title."""
    measure = group[0].measure
    if isinstance(measure, OwnMeasureInfo):
        return "change-own", f"Change: {naming.own_title(measure)}"
    title = _EFFECT_TITLES.get(measure, f"Change in {names_of(group[0]).title}")
    if measure == "win_rate":
        whose = {"the table" if effect.table.together else effect.strategy for effect in group}
        title = title.format(words_for(group[0].table).noun)
        title += f" of {whose.pop()}" if len(whose) == 1 else ""
    return f"change-{measure.removesuffix('_ratio').replace('_', '-')}", title


def effects(analysis: Analysis) -> Iterator[Chart]:
    order = [*_EFFECT_TITLES, "skill", "rival", *own_measures_at(analysis.run.tables)]
    order = ["win_rate"] * analysis.run.together + order
    found = sorted((e for c in analysis.comparisons for e in c.told), key=lambda e: order.index(e.measure))
    for (key, _), group in grouped(found, lambda effect: (effect.key, effect.table.lineup)).items():
        if key == "stalls" and all(max(e.before, e.after) < _STALLS_WORTH_A_CHART for e in group):
            continue
        shown = spread_out(sorted(group, key=lambda effect: effect.change.value), MOST_ROWS)
        (name, title), (scale, unit) = _effect_heading(group), _EFFECT_AXES[group[0].unit]
        about = text.joined(naming.who(group[0].table), shown_of(shown, group, "rows"), by=" · ")
        rows = [naming.place(effect.table) + changes.CHANCE * effect.may_be_chance for effect in shown]
        series = [("", [effect.change.scaled(scale) for effect in shown])]
        yield Dots(name, title, about, rows, series, f"{unit}, against the base rules", from_zero=True)


def trends(analysis: Analysis, names: Mapping[Trend, str]) -> Iterator[Chart]:
    """Only where line-ups can be compared."""
    lengths = [trend for trend in names if trend.measure == "minutes"]
    rows, lineups = grouped(lengths, names.__getitem__), grouped(lengths, lambda trend: trend.table.lineup)
    if len(lengths) == len(rows) or len(lineups) > len(COLOURS) or len(rows) > MOST_ROWS:
        return
    series = []
    for group in lineups.values():
        found = {names[trend]: trend.change for trend in group}
        series.append((naming.lineup_title(analysis.run, [group[0].table]), [*map(found.get, rows)]))
    title, about = "Change in length, by who plays", "Finished games, on average over the other settings"
    axis = "minutes more or less"
    yield Dots("trends", title, about, [*rows], series, axis, from_zero=True, legend_room=0.6)


def tournaments(analysis: Analysis) -> Iterator[Chart]:
    for tournament in spread_out(analysis.tournaments, layout.MOST_PANELS):
        draws = _draws(analysis.played(tournament.tables))
        if tournament.challenger:
            yield _against_field(tournament, tournament.challenger, draws)
        elif tournament.worths:
            yield _matrix(tournament, draws)
        # A bound is no place on the scale.
        shown = [name for name, rating in tournament.ratings.items() if not rating.bound][:MOST_ROWS]
        if len(shown) > 1:
            about = _about(tournament, shown_of(shown, tournament.names, "strategies"))
            series = [("", [tournament.ratings[name] for name in shown])]
            axis = "rating (400 more wins 10 times as often)"
            axis = "lead in payoff over its hardest rival" if analysis.run.payoff else axis
            yield Dots("ratings", "Ratings", about, shown, series, axis, from_zero=True)


def _about(tournament: Tournament, *details: str) -> str:
    return text.joined(*details, naming.place(tournament.tables[0]), by=" · ")


def _against_field(tournament: Tournament, name: str, draws: str) -> Chart:
    rivals = spread_out(tournament.rivals(name), MOST_ROWS)
    table = tournament.tables[0]
    series = [
        (name, [_shown(table, tournament.worths.get((name, rival))) for rival in rivals]),
        ("the rival", [_shown(table, tournament.worths.get((rival, name))) for rival in rivals]),
    ]
    about = _about(tournament, shown_of(rivals, tournament.rivals(name), "rivals"))
    axis = words_for(table).axis + draws
    return Dots("field", f"{name} against the field", about, rivals, series, axis, legend_room=0.3)


def _matrix(tournament: Tournament, draws: str) -> Chart:
    names, table, words = tournament.names[:MOST_ROWS], tournament.tables[0], words_for(tournament.tables[0])
    cells = {
        (row, column): tournament.worths[name, rival].scaled(words.scale)
        for (row, name), (column, rival) in product(enumerate(names), repeat=2)
        if (name, rival) in tournament.worths
    }
    span, centre, least = [cell.value for cell in cells.values()], 100 / table.players, 5.0
    if table.payoff:
        noise = (2 * cell.reach() for cell in cells.values() if math.isfinite(cell.reach()))
        centre, least = fmean(span), max(noise, default=1)
    span.append(centre + least)  # so that noise does not look large
    how = f"each row's {words.noun} {sheets.meeting(tournament)} each column{draws}"
    about = _about(tournament, how, shown_of(names, tournament.names, "strategies"))
    rows, columns, x_title = names, names, ""
    if len(names) > MOST_CELLS_WITH_TEXT:
        columns, x_title = [str(rank) for rank in range(1, len(names) + 1)], "rival's rank"
        rows = [f"{rank} {name}" for rank, name in enumerate(names, 1)]
    return HeatMap("matrix", "Head to head", about, rows, columns, cells, span, centre, words.sign, x_title)
