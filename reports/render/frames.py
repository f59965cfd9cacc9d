"""A run's figures as tidy data frames, for notebooks and for CSV. They are the JSON summary's, in rows."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from reports.model import TableInfo, collected, differing
from reports.render import summary
from reports.render.summary import Json
from reports.stats.analysis import Analysis
from reports.stats.results import measure_infos, own_infos
from reports.words import naming, text
from reports.words.text import spreadsheet_safe

Rows = Iterator[tuple[str, Json]]  # each with the name of its frame

_ORDER = ("tables", "seats", "strategies", "measures", "player_measures", "comparisons", "trends", "tricks")
_WIN_RATE = ("win_rate", "low", "high", "fair_share")


def frames(analysis: Analysis) -> dict[str, pd.DataFrame]:
    """Always `tables`, `seats`, `strategies` and `measures`; the others where they have rows."""
    found = collected(_rows(analysis))
    return {name: pd.DataFrame(found[name]) for name in (*_ORDER, *found) if name in found}


def as_csv(frame: pd.DataFrame, excel: bool) -> bytes:
    safe = frame.rename(columns=spreadsheet_safe)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = [spreadsheet_safe(cell) if isinstance(cell, str) else cell for cell in safe[column]]
    # With this line ending, a name that holds either of its characters is quoted.
    return safe.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig" if excel else "utf-8")


def _cells(chosen: Mapping[str, Any]) -> Json:
    return {key: text.value((*one,)) if isinstance(one, tuple | list) else one for key, one in chosen.items()}


def _figures(found: Json, *keys: str) -> Json:
    """Those with these keys, or all. A column of numbers stays one, even if it has none."""
    return {key: math.nan if found[key] is None else found[key] for key in keys or found}


def _flat(found: Json) -> Json:
    """With any payoff in three columns."""
    paid = _figures(found.get("payoff", {}))
    ends = {f"payoff_{key}".removesuffix("_value"): one for key, one in paid.items()}
    return _figures(found, *(key for key in _WIN_RATE if key in found)) | ends


def _rows(analysis: Analysis) -> Rows:
    run = analysis.run
    varied = (key for table in run.tables for key in table.varied)
    keys = dict.fromkeys(["players", *varied, *differing(run.tables)])
    places: dict[int, Json] = {}
    for table in naming.told_apart(run.tables, typed=True):
        place = {"table": table.index, "lineup": naming.who(table, typed=True), "variant": table.variant}
        places[table.index] = place | _cells({key: table.settings.get(key) for key in keys})
    counts_overruled = any(table.counts_overruled for table in run.tables)
    for table in run.tables:
        own = _table_rows(table, summary.of_table(analysis, table), counts_overruled)
        yield from ((name, places[table.index] | row) for name, row in own)
    for comparison in analysis.comparisons:
        for effect in comparison.effects:
            row = places[effect.table.index] | {"base": effect.table.base, "measure": effect.key}
            yield "comparisons", row | _figures(summary.of_change(effect))
        for exploit in analysis.exploits_of(comparison):
            yield "tricks", places[comparison.tables[0].index] | _figures(summary.of_exploit(exploit))
    for trend in analysis.trends:
        row = summary.of_trend(trend) | {"lineup": places[trend.table.index]["lineup"]}
        del row["pairs"]
        steps: Any = row.pop("singled_out")
        row = _cells(row) | {"depends_on_players": trend in analysis.dependent, "base": None, "table": None}
        # After each average comes a row for each pair of tables that a sentence singles out.
        yield "trends", row
        yield from (("trends", row | dict.fromkeys(("before", "after", "verdict")) | step) for step in steps)
    for tournament in analysis.tournaments:
        setting = {"variant": tournament.tables[0].variant} | _cells(tournament.tables[0].varied)
        for name in tournament.names:
            rating = summary.of_rating(tournament.ratings.get(name))
            yield "ratings", setting | {"strategy": name} | rating | _figures(rating, "rating", "low", "high")
        for name, rival in tournament.win_rates:
            met = _flat(summary.of_meeting(tournament, (name, rival)))
            row = setting | {"strategy": name, "against": rival} | met
            yield "matrix", row | {"beats": (name, rival) in tournament.beats}
    for skipped in run.skipped:
        settings = _cells({"players": skipped.players, **skipped.varied, **skipped.rules})
        yield "skipped", {"variant": skipped.variant, **settings, "why": skipped.why}


def _table_rows(table: TableInfo, found: Json, counts_overruled: bool) -> Rows:
    units = ("turns", "rounds", "minutes")
    lengths = {f"{unit}_{key}": one for unit in units for key, one in found[unit].items()}
    ends_last = sorted(lengths, key=lambda column: column.endswith(("_low", "_high")))
    # An option may well be called `drawn`.
    outcomes = {name + "_games" * (name in table.rules): count for name, count in found["outcomes"].items()}
    row = _cells(table.rules) | _figures(found, "games", "deals") | outcomes
    yield "tables", row | _figures(found | lengths, "fair_share", *ends_last)
    for seat, one in enumerate(found["seats"]):
        yield "seats", {"seat": seat} | _flat(found | one)
    for entrant, one in zip(table.entrants, found["strategies"], strict=True):
        row = {"strategy": entrant.label, "spec": entrant.spec, "seats": entrant.seats}
        overruled = _figures(one, "overruled") if counts_overruled else {}
        yield "strategies", row | _flat(found | one) | overruled
    for info in measure_infos(table) + own_infos(table):
        yield "measures", {"measure": info.key, "unit": info.unit} | _figures(found["measures"][info.key])
    for key in found["seats"][0].get("measures", ()) if found["games"] else ():
        row = {"measure": key, "strategy": None, "seat": None}
        for one in found["strategies"]:
            yield "player_measures", row | {"strategy": one["name"]} | _figures(one["measures"][key])
        for seat, one in enumerate(found["seats"]):
            yield "player_measures", row | {"seat": seat} | _figures(one["measures"][key])
