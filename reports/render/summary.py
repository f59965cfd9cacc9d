"""The summary that `--json` prints. Its keys are a public format: docs/json.md lists them."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, fields
from typing import Any

from reports.findings import cautions, verdict
from reports.findings.choices import what_to_play
from reports.model import OUTCOMES, Entrant, RunInfo, TableInfo, Value
from reports.stats.analysis import Analysis, analyse
from reports.stats.comparisons import Comparison
from reports.stats.intervals import Estimate
from reports.stats.lengths import Spread
from reports.stats.results import OwnFigures, TableResult, measure_infos, own_infos
from reports.stats.tally import Tally
from reports.stats.tournaments.ratings import Rating
from reports.stats.tournaments.standings import Tournament
from reports.stats.tricks import Trial, Trick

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
    }
    if choices := what_to_play(analysis):
        summary["what_to_play"] = [
            {
                "players": players,
                "minutes": minutes,
                "table": one.result.table.index,
                "settings": _settings(one.rules),
            }
            for (players, minutes), one in sorted(choices.items())
        ]
    if analysis.comparisons:
        summary["comparisons"] = [_comparison(one, analysis.tricks_of(one)) for one in analysis.comparisons]
    if analysis.tournaments:
        summary["tournaments"] = [_tournament(tournament) for tournament in analysis.tournaments]
    return summary


def _settings(chosen: Mapping[str, Value]) -> Json:
    return {key: list(value) if isinstance(value, tuple) else value for key, value in chosen.items()}


def _estimate(name: str, estimate: Estimate | None) -> Json:
    if estimate is None:
        return {name: None, "low": None, "high": None}
    figures = {name: estimate.value, "low": estimate.low, "high": estimate.high}
    return {key: figure if math.isfinite(figure) else None for key, figure in figures.items()}


def _own(table: TableInfo, result: TableResult | None, read: Callable[[OwnFigures], Estimate]) -> Json:
    """The `measures` of a seat or a strategy; no such key unless a user's measure is for each seat."""
    per_seat = (measure for measure in table.own_measures if measure.per_seat)
    found = {m.key: _estimate("value", read(result.own[m]) if result else None) for m in per_seat}
    return {"measures": found} if found else {}


def _seat(table: TableInfo, result: TableResult | None, seat: int) -> Json:
    rate = _estimate("win_rate", result.seats[seat] if result else None)
    return rate | _own(table, result, lambda figures: figures.by_seat[seat])


def _strategy(table: TableInfo, result: TableResult | None, entrant: Entrant) -> Json:
    return (
        {"name": entrant.label, "seats": entrant.seats}
        | _estimate("win_rate", result.by_label[entrant.label] if result else None)
        | {"overruled": result and result.overruled[entrant.label]}
        | _own(table, result, lambda figures: figures.by_label[entrant.label])
    )


def _table(analysis: Analysis, table: TableInfo) -> Json:
    result = analysis.results.get(table.index)
    no_spread = dict.fromkeys(field.name for field in fields(Spread))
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
        "turns": asdict(result.turns) if result else dict(no_spread),
        "rounds": asdict(result.rounds) if result else dict(no_spread),
        "minutes": asdict(result.minutes) if result else dict(no_spread),
        "seats": [_seat(table, result, seat) for seat in range(table.players)],
        "strategies": [_strategy(table, result, entrant) for entrant in table.entrants],
        "measures": {
            info.key: _estimate("value", result.measures.get(info.key) if result else None)
            for info in measure_infos(table) + own_infos(table)
        },
    }


def _trick(trick: Trick) -> Json:
    return {
        "strategy": trick.strategy,
        "before": trick.before.value,
        "after": trick.after.value,
        **_estimate("change", trick.change),
        "fair_share": trick.fair_share,
        "gains": trick.gains,
        "wins": trick.wins,
        "won_before": trick.won_before,
        "table": trick.trial.after.table.index,
        "base": trick.trial.before.table.index,
        "games": trick.trial.after.games,
    }


def _comparison(comparison: Comparison, tricks: Sequence[Trick]) -> Json:
    gaining = sorted((trick for trick in tricks if trick.gains), key=lambda trick: -trick.change.value)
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
                "before": effect.before,
                "after": effect.after,
                **_estimate("change", effect.change),
                "verdict": effect.verdict,
                "strategy": effect.strategy,
                "is_skill": effect.is_skill,
            }
            for effect in comparison.effects
        },
        "exploits": [*map(_trick, gaining)],
        "tricks": [*map(_trick, tricks)],
    }


def _rating(rating: Rating | None) -> Json:
    return _estimate("rating", rating) | {
        "bound": rating and rating.bound,
        "in_mean": bool(rating and rating.in_mean),
    }


def _tournament(tournament: Tournament) -> Json:
    names, table = tournament.names, tournament.tables[0]
    return {
        "varied": _settings(table.varied),
        "variant": table.variant,
        "ratings": [{"name": name} | _rating(tournament.ratings.get(name)) for name in names],
        "matrix": [[_estimate("win_rate", tournament.win_rates.get((a, b))) for b in names] for a in names],
        "cycles": [list(cycle) for cycle in tournament.cycles],
    }
