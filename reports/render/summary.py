"""The summary that `--json` prints. Its keys are a public format: docs/reference/json.md lists them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from reports.findings import cautions, verdict
from reports.model import OUTCOMES, EntrantInfo, RunInfo, TableInfo, Value
from reports.render import rows, trend_rows
from reports.stats.analysis import Analysis, analyse
from reports.stats.comparisons import Comparison
from reports.stats.exploits import Exploit, Trial
from reports.stats.intervals import Estimate
from reports.stats.ratings import Rating
from reports.stats.results import OwnFigures, TableResult, measure_infos, own_infos
from reports.stats.standings import Tournament
from reports.stats.suggestions import what_to_play
from reports.stats.tally import Tally

Json = dict[str, Any]


def summarize(run: RunInfo, tallies: Sequence[Tally], trials: Sequence[Trial] = ()) -> Json:
    analysis = analyse(run, tallies, trials)
    found = verdict(analysis)
    summary = {
        "game": run.game,
        "seed": run.seed,
        "complete": run.complete,
        "tables": [_table(analysis, table) for table in run.tables],
        "skipped": [
            {
                "rules": _settings(skipped.rules),
                "players": skipped.players,
                "lineup": skipped.lineup,
                "varied": _settings(skipped.varied),
                "variant": skipped.variant,
                "why": skipped.why,
            }
            for skipped in run.skipped
        ],
        "answer": found.answer,
        "verdict": found.sentences,
        "warnings": cautions.warnings(analysis),
        "depends_on_players": [*map(trend_rows.dependence, analysis.depends_on_players)],
    }
    if choices := what_to_play(analysis):
        summary["what_to_play"] = [
            {
                "lineup": lineup,
                "strategy": trend_rows.player(one.result.table),
                "players": players,
                "minutes": minutes,
                "table": one.result.table.index,
                "settings": _settings(one.rules),
            }
            for (lineup, players, minutes), one in sorted(choices.items())
        ]
    if analysis.trends:
        summary["trends"] = [*map(trend_rows.for_json, analysis.trends)]
    if analysis.comparisons:
        summary["comparisons"] = [_comparison(one, analysis.exploits_of(one)) for one in analysis.comparisons]
    if analysis.tournaments:
        summary["tournaments"] = [_tournament(tournament) for tournament in analysis.tournaments]
    return summary


def _settings(chosen: Mapping[str, Value]) -> Json:
    return {key: list(value) if isinstance(value, tuple) else value for key, value in chosen.items()}


def _own(table: TableInfo, result: TableResult | None, read: Callable[[OwnFigures], Estimate]) -> Json:
    """The `measures` of a seat or a strategy; no such key unless a user's measure is for each seat."""
    per_seat = (measure for measure in table.own_measures if measure.per_seat)
    found = {m.key: rows.estimate("value", read(result.own[m]) if result else None) for m in per_seat}
    return {"measures": found} if found else {}


def _seat(table: TableInfo, result: TableResult | None, seat: int) -> Json:
    rate = rows.estimate("win_rate", result.seats[seat] if result else None)
    return rate | _own(table, result, lambda figures: figures.by_seat[seat])


def _strategy(table: TableInfo, result: TableResult | None, entrant: EntrantInfo) -> Json:
    return (
        {"name": entrant.label, "seats": entrant.seats}
        | rows.estimate("win_rate", result.by_label[entrant.label] if result else None)
        | {"overruled": result and result.overruled[entrant.label]}
        | _own(table, result, lambda figures: figures.by_label[entrant.label])
    )


def _table(analysis: Analysis, table: TableInfo) -> Json:
    result = analysis.results.get(table.index)
    return {
        "table": table.index,
        "rules": _settings(table.rules),
        "players": table.players,
        "lineup": table.lineup,
        "varied": _settings(table.varied),
        "variant": table.variant,
        "games": result.tally.games if result else 0,
        "deals": result.tally.deals if result else 0,
        "stopped": result and result.stopped,
        "outcomes": dict(result.outcomes) if result else dict.fromkeys(OUTCOMES, 0),
        "fair_share": result and result.fair_share,
        **rows.lengths(result),
        "seats": [_seat(table, result, seat) for seat in range(table.players)],
        "strategies": [_strategy(table, result, entrant) for entrant in table.entrants],
        "measures": {
            info.key: rows.estimate("value", result.measures.get(info.key) if result else None)
            for info in measure_infos(table) + own_infos(table)
        },
    }


def _exploit(exploit: Exploit) -> Json:
    return rows.exploit(exploit) | {
        "won_before": exploit.won_before,
        "table": exploit.trial.after.table.index,
        "base": exploit.trial.before.table.index,
        "games": exploit.trial.after.games,
    }


def _comparison(comparison: Comparison, exploits: Sequence[Exploit]) -> Json:
    gaining = sorted(
        (exploit for exploit in exploits if exploit.gains), key=lambda exploit: -exploit.change.value
    )
    return {
        "variant": comparison.variant,
        "varied": _settings(comparison.tables[0].varied),
        "changes": _settings(comparison.changes),
        "verdict": comparison.verdict,
        "try_instead": comparison.try_instead,
        "effects": {
            effect.key: {
                "table": effect.table.index,
                "base": effect.table.base,
                **rows.effect(effect),
                "strategy": effect.strategy,
                "is_skill": effect.is_skill,
            }
            for effect in comparison.effects
        },
        "exploits": [*map(_exploit, gaining)],
        "tricks": [*map(_exploit, exploits)],
    }


def _rating(rating: Rating | None) -> Json:
    return rows.estimate("rating", rating) | {
        "bound": rating and rating.bound,
        "in_mean": bool(rating and rating.in_mean),
    }


def _tournament(tournament: Tournament) -> Json:
    names, table = tournament.names, tournament.tables[0]
    return {
        "varied": _settings(table.varied),
        "variant": table.variant,
        "ratings": [{"name": name} | _rating(tournament.ratings.get(name)) for name in names],
        "matrix": [
            [rows.estimate("win_rate", tournament.win_rates.get((a, b))) for b in names] for a in names
        ],
        "cycles": [list(cycle) for cycle in tournament.cycles],
    }
