"""A run's figures as tidy data frames, for notebooks and for CSV."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from reports.model import OUTCOMES, RunInfo, TableInfo, Value, differing
from reports.stats.analysis import Analysis, analyse
from reports.stats.intervals import Estimate
from reports.stats.results import TableResult, measure_infos, own_infos
from reports.stats.tally import Tally
from reports.stats.tricks import Trial
from reports.words import naming, text

Row = dict[str, Any]

_SPREAD_COLUMNS = [
    f"{unit}_{figure}"
    for unit in ("turns", "rounds", "minutes")
    for figure in ("mean", "sd", "median", "p95")
]


def frames(run: RunInfo, tallies: Sequence[Tally], trials: Sequence[Trial] = ()) -> dict[str, pd.DataFrame]:
    """Always `tables`, `seats`, `strategies` and `measures`; the others where they have rows."""
    return frames_of(analyse(run, tallies, trials))


def frames_of(analysis: Analysis) -> dict[str, pd.DataFrame]:
    run = analysis.run
    varied = [key for table in run.tables for key in table.varied]
    keys = list(dict.fromkeys(["players", *varied, *differing(run.tables)]))
    places = {table.index: _place(table, keys) for table in naming.told_apart(run.tables, typed=True)}
    rows = {
        "tables": _tables(analysis, places),
        "seats": _seats(analysis, places),
        "strategies": _strategies(analysis, places),
        "measures": _measures(analysis, places),
        "player_measures": _player_measures(analysis, places),
        "comparisons": _comparisons(analysis, places),
        "tricks": _tricks(analysis, places),
        "ratings": _ratings(analysis),
        "matrix": _matrix(analysis),
        "skipped": _skipped(run),
    }
    built = {name: pd.DataFrame(list(found)) for name, found in rows.items()}
    return {name: frame for name, frame in built.items() if len(frame)}


def _cells(chosen: Mapping[str, Value | None]) -> Row:
    return {key: text.value(value) if isinstance(value, tuple) else value for key, value in chosen.items()}


def _place(table: TableInfo, keys: Sequence[str]) -> Row:
    settings = table.settings
    row = {"table": table.index, "lineup": naming.who(table, typed=True), "variant": table.variant}
    return row | _cells({key: settings.get(key) for key in keys})


def _estimate(name: str, estimate: Estimate | None, prefix: str = "") -> Row:
    figures = (estimate.value, estimate.low, estimate.high) if estimate else (math.nan,) * 3
    names = (name, f"{prefix}low", f"{prefix}high")
    return {key: f if math.isfinite(f) else math.nan for key, f in zip(names, figures, strict=True)}


def _tables(analysis: Analysis, places: Mapping[int, Row]) -> Iterator[Row]:
    for table in analysis.run.tables:
        row = places[table.index] | _cells(table.rules) | dict.fromkeys(["games", "deals", *OUTCOMES], 0)
        row |= dict.fromkeys(["fair_share", *_SPREAD_COLUMNS], math.nan)
        if result := analysis.results.get(table.index):
            row |= {"games": result.tally.games, "deals": result.tally.deals, **result.outcomes}
            row["fair_share"] = result.fair_share
            spreads = {"turns": result.turns, "rounds": result.rounds, "minutes": result.minutes}
            for unit, spread in spreads.items():
                row |= {f"{unit}_{name}": f for name, f in asdict(spread).items() if f is not None}
        row |= _estimate("turns_mean", result.mean_turns if result else None, "turns_")
        yield row | _estimate("minutes_mean", result.mean_minutes if result else None, "minutes_")


def _win_rate(result: TableResult | None, rate: Estimate | None) -> Row:
    return _estimate("win_rate", rate) | {"fair_share": result.fair_share if result else math.nan}


def _seats(analysis: Analysis, places: Mapping[int, Row]) -> Iterator[Row]:
    for table in analysis.run.tables:
        result = analysis.results.get(table.index)
        for seat in range(table.players):
            yield (
                places[table.index]
                | {"seat": seat}
                | _win_rate(result, result.seats[seat] if result else None)
            )


def _strategies(analysis: Analysis, places: Mapping[int, Row]) -> Iterator[Row]:
    counts_overruled = any(table.counts_overruled for table in analysis.run.tables)
    for table in analysis.run.tables:
        result = analysis.results.get(table.index)
        for index, entrant in enumerate(table.entrants):
            who = {"strategy": entrant.label, "spec": entrant.spec, "seats": entrant.seats}
            row = places[table.index] | who | _win_rate(result, result.strategies[index] if result else None)
            if counts_overruled:
                row["overruled"] = result.overruled[entrant.label] if result else math.nan
            yield row


def _measures(analysis: Analysis, places: Mapping[int, Row]) -> Iterator[Row]:
    for table in analysis.run.tables:
        measures = analysis.results[table.index].measures if table.index in analysis.results else {}
        for info in measure_infos(table) + own_infos(table):
            row = places[table.index] | {"measure": info.key, "unit": info.unit}
            yield row | _estimate("value", measures.get(info.key))


def _player_measures(analysis: Analysis, places: Mapping[int, Row]) -> Iterator[Row]:
    for index, result in analysis.results.items():
        for measure, figures in result.own.items():
            row = places[index] | {"measure": measure.key, "strategy": None, "seat": None}
            for label, mean in figures.by_label.items():
                yield row | {"strategy": label} | _estimate("value", mean)
            for seat, mean in figures.by_seat.items():
                yield row | {"seat": seat} | _estimate("value", mean)


def _comparisons(analysis: Analysis, places: Mapping[int, Row]) -> Iterator[Row]:
    for comparison in analysis.comparisons:
        for effect in comparison.effects:
            yield places[effect.table.index] | {
                "base": effect.table.base,
                "measure": effect.key,
                "before": effect.before,
                "after": effect.after,
                **_estimate("change", effect.change),
                "verdict": effect.verdict,
            }


def _tricks(analysis: Analysis, places: Mapping[int, Row]) -> Iterator[Row]:
    for comparison in analysis.comparisons:
        for trick in analysis.tricks_of(comparison):
            yield places[comparison.tables[0].index] | {
                "strategy": trick.strategy,
                "before": trick.before.value,
                "after": trick.after.value,
                **_estimate("change", trick.change),
                "fair_share": trick.fair_share,
                "gains": trick.gains,
                "wins": trick.wins,
            }


def _setting(table: TableInfo) -> Row:
    return {"variant": table.variant} | _cells(table.varied)


def _ratings(analysis: Analysis) -> Iterator[Row]:
    for tournament in analysis.tournaments:
        for name in tournament.names:
            row = _setting(tournament.tables[0]) | {"strategy": name}
            rating = tournament.ratings.get(name)
            yield row | _estimate("rating", rating) | {"bound": rating and rating.bound}


def _matrix(analysis: Analysis) -> Iterator[Row]:
    for tournament in analysis.tournaments:
        for (name, rival), rate in tournament.win_rates.items():
            row = _setting(tournament.tables[0]) | {"strategy": name, "against": rival}
            yield row | _estimate("win_rate", rate) | {"beats": (name, rival) in tournament.beats}


def _skipped(run: RunInfo) -> Iterator[Row]:
    for skipped in run.skipped:
        settings = _cells({"players": skipped.players, **skipped.varied, **skipped.rules})
        yield {"variant": skipped.variant, **settings, "why": skipped.why}
