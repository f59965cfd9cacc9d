"""A run's figures as tidy data frames, for notebooks and for CSV."""

import math
from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from reports.model import OUTCOMES, RunInfo, TableInfo, Value, differing
from reports.render import rows, trend_rows
from reports.render.rows import Row
from reports.stats.analysis import Analysis, analyse
from reports.stats.exploits import Trial
from reports.stats.intervals import Estimate
from reports.stats.results import TableResult, measure_infos, own_infos
from reports.stats.tally import Tally
from reports.words import naming, text


def frames(run: RunInfo, tallies: Sequence[Tally], trials: Sequence[Trial] = ()) -> dict[str, pd.DataFrame]:
    """Always `tables`, `seats`, `strategies` and `measures`; the others where they have rows."""
    return frames_of(analyse(run, tallies, trials))


def frames_of(analysis: Analysis) -> dict[str, pd.DataFrame]:
    run = analysis.run
    varied = [key for table in run.tables for key in table.varied]
    keys = list(dict.fromkeys(["players", *varied, *differing(run.tables)]))
    places = {table.index: _place(table, keys) for table in naming.told_apart(run.tables, typed=True)}
    parts = {
        "tables": _tables(analysis, places),
        "seats": _seats(analysis, places),
        "strategies": _strategies(analysis, places),
        "measures": _measures(analysis, places),
        "player_measures": _player_measures(analysis, places),
        "comparisons": _comparisons(analysis, places),
        "trends": trend_rows.for_frame(analysis),
        "tricks": _exploits(analysis, places),
        "ratings": _ratings(analysis),
        "matrix": _matrix(analysis),
        "skipped": _skipped(run),
    }
    built = {name: pd.DataFrame(list(found)) for name, found in parts.items()}
    return {name: frame for name, frame in built.items() if len(frame)}


def _cells(chosen: Mapping[str, Value | None]) -> Row:
    return {key: text.value(value) if isinstance(value, tuple) else value for key, value in chosen.items()}


def _place(table: TableInfo, keys: Sequence[str]) -> Row:
    settings = table.settings
    row = {"table": table.index, "lineup": naming.who(table, typed=True), "variant": table.variant}
    return row | _cells({key: settings.get(key) for key in keys})


def _figures(row: Row) -> Row:
    """A column of numbers stays one, even if it has none."""
    return {key: math.nan if cell is None else cell for key, cell in row.items()}


def _estimate(name: str, estimate: Estimate | None) -> Row:
    return _figures(rows.estimate(name, estimate))


def _tables(analysis: Analysis, places: Mapping[int, Row]) -> Iterator[Row]:
    for table in analysis.run.tables:
        row = places[table.index] | _cells(table.rules) | dict.fromkeys(["games", "deals", *OUTCOMES], 0)
        if result := analysis.results.get(table.index):
            row |= {"games": result.tally.games, "deals": result.tally.deals, **result.outcomes}
        lengths = [
            (f"{unit}_{k}", f) for unit, found in rows.lengths(result).items() for k, f in found.items()
        ]
        lengths.sort(key=lambda column: column[0].endswith(("_low", "_high")))
        yield row | _figures({"fair_share": result and result.fair_share, **dict(lengths)})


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
            row = places[effect.table.index] | {"base": effect.table.base, "measure": effect.key}
            yield row | _figures(rows.effect(effect))


def _exploits(analysis: Analysis, places: Mapping[int, Row]) -> Iterator[Row]:
    for comparison in analysis.comparisons:
        for exploit in analysis.exploits_of(comparison):
            yield places[comparison.tables[0].index] | _figures(rows.exploit(exploit))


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
