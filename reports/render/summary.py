"""The summary that `--json` prints. Its keys are a public format, which the manual lists.

It is the one flat form of an analysis: the data frames are cut from it, so that the two cannot differ.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from reports.findings import cautions, verdict
from reports.model import OUTCOMES, Skipped, TableInfo, Value
from reports.stats import quantities
from reports.stats.analysis import Analysis
from reports.stats.comparisons import Change, Comparison
from reports.stats.exploits import Exploit
from reports.stats.intervals import Estimate
from reports.stats.results import TableResult, measure_infos, own_infos
from reports.stats.suggestions import Suggestion, what_to_play
from reports.stats.tally import UNITS, Spread
from reports.stats.tournaments import Pair, Rating, Tournament
from reports.stats.trends import Trend
from reports.words import naming

Json = dict[str, Any]  # None stands for a figure that there is not


def summarize(analysis: Analysis) -> Json:
    run, found = analysis.run, verdict(analysis)
    summary = {
        "game": run.game,
        "seed": run.seed,
        "complete": run.complete,
        "tables": [of_table(analysis, table) for table in run.tables],
        "skipped": [_place(one) | {"why": one.why} for one in run.skipped],
        "answer": found.answer,
        "verdict": found.sentences,
        "warnings": cautions.warnings(analysis),
        "depends_on_players": [*map(_dependence, analysis.depends_on_players)],
    }
    optional = {
        "what_to_play": [
            _suggestion(when, one) for (*_, when), one in sorted(what_to_play(analysis).items())
        ],
        "trends": [*map(of_trend, analysis.trends)],
        "comparisons": [_comparison(one, analysis.exploits_of(one)) for one in analysis.comparisons],
        "tournaments": [*map(_tournament, analysis.tournaments)],
    }
    return summary | {key: part for key, part in optional.items() if part}


def of_settings(chosen: Mapping[str, Value]) -> Json:
    return {key: list(value) if isinstance(value, tuple) else value for key, value in chosen.items()}


def _finite(**figures: float) -> Json:
    return {key: figure if math.isfinite(figure) else None for key, figure in figures.items()}


def of_estimate(name: str, found: Estimate | None) -> Json:
    if found is None:
        return {name: None, "low": None, "high": None}
    return _finite(**{name: found.value}, low=found.low, high=found.high)


def of_change(one: Change) -> Json:
    ends = _finite(before=one.before, after=one.after)
    return ends | of_estimate("change", one.change) | {"verdict": one.verdict}


def _place(one: TableInfo | Skipped) -> Json:
    return {
        "rules": of_settings(one.rules),
        "players": one.players,
        "lineup": one.lineup,
        "varied": of_settings(one.varied),
        "variant": one.variant,
    }


def _wins(table: TableInfo, result: TableResult | None, whose: int | str) -> Json:
    """Of a seat or a strategy. It has no `measures` unless a user's measure is for each seat."""
    wins = result.estimate(quantities.wins(table, whose)) if result else None
    paid = result.estimate(quantities.payoff(table, whose)) if result and table.payoff else None
    found = of_estimate("win_rate", wins) | ({"payoff": of_estimate("value", paid)} if table.payoff else {})
    if isinstance(whose, str):
        found["overruled"] = result and result.overruled[whose]
    per_seat = (measure for measure in table.own_measures if measure.per_seat)
    own = {one.key: of_estimate("value", result.own[one][whose] if result else None) for one in per_seat}
    return found | ({"measures": own} if own else {})


def of_table(analysis: Analysis, table: TableInfo) -> Json:
    result = analysis.results.get(table.index)
    spreads = {unit: dict.fromkeys(Spread._fields) for unit in UNITS}
    spreads |= {unit: spread._asdict() for unit, spread in result.spreads.items()} if result else {}
    return {
        "table": table.index,
        **_place(table),
        "games": result.tally.games if result else 0,
        "deals": result.tally.deals if result else 0,
        "stopped": result and result.stopped,
        "outcomes": dict(result.outcomes) if result else dict.fromkeys(OUTCOMES, 0),
        "fair_share": None if table.together else result and quantities.wins(table, None).mean(result.tally),
        "turns": spreads["turns"] | of_estimate("mean", result.mean_turns if result else None),
        "rounds": spreads["rounds"],
        "minutes": spreads["minutes"] | of_estimate("mean", result.mean_minutes if result else None),
        "seats": [_wins(table, result, seat) for seat in range(table.players)],
        "strategies": [
            {"name": e.label, "seats": e.seats} | _wins(table, result, e.label) for e in table.entrants
        ],
        "measures": {
            info.key: of_estimate("value", result.measures.get(info.key) if result else None)
            for info in measure_infos(table) + own_infos(table)
        },
    }


def _player(table: TableInfo) -> str:
    """Its label, with the parameters that were fixed."""
    return naming.full_name(table, table.entrants[0], typed=True) if table.is_self_play else table.labels[0]


def _dependence(group: Sequence[Change]) -> Json:
    lineups = [{"strategy": _player(one.table)} | of_estimate("change", one.change) for one in group]
    return {"setting": group[0].setting, "measure": group[0].key, "lineups": lineups}


def _suggestion(minutes: int, one: Suggestion) -> Json:
    table = one.result.table
    return {
        "lineup": table.lineup,
        "strategy": _player(table),
        "players": table.players,
        "minutes": minutes,
        "table": table.index,
        "settings": of_settings(one.rules),
    }


def of_trend(trend: Trend) -> Json:
    first, last = (result.table.varied[trend.setting] for result in trend.steps[0])
    pairs = [[result.table.index for result in step] for step in trend.steps]
    return {
        "setting": trend.setting,
        **of_settings({"from": first, "to": last}),
        "lineup": trend.table.lineup,
        "measure": trend.key,
        "strategy": trend.strategy,
        **of_change(trend),
        "pairs": pairs,
        "singled_out": [
            {"base": pairs[step][0], "table": pairs[step][1]} | of_estimate("change", change)
            for step, change in trend.singled_out.items()
        ],
    }


def of_exploit(one: Exploit) -> Json:
    return {
        "strategy": one.strategy,
        "before": one.before.value,
        "after": one.after.value,
        **of_estimate("change", one.change),
        "fair_share": one.fair_share,
        "gains": one.gains,
        "wins": one.wins,
        **_finite(after_low=one.after.low, after_high=one.after.high),
    }


def _exploit(exploit: Exploit) -> Json:
    return of_exploit(exploit) | {
        "won_before": exploit.won_before,
        "habit": exploit.trial.habit and vars(exploit.trial.habit),
        "table": exploit.trial.after.table.index,
        "base": exploit.trial.before.table.index,
        "games": exploit.trial.after.games,
    }


def _comparison(comparison: Comparison, exploits: Sequence[Exploit]) -> Json:
    gaining = sorted((one for one in exploits if one.gains), key=lambda one: -one.change.value)
    return {
        "variant": comparison.variant,
        "varied": of_settings(comparison.tables[0].varied),
        "changes": of_settings(comparison.changes),
        "verdict": comparison.verdict,
        "try_instead": comparison.try_instead,
        "effects": {
            effect.key: {
                "table": effect.table.index,
                "base": effect.table.base,
                **of_change(effect),
                "strategy": effect.strategy,
                "is_skill": effect.is_skill,
            }
            for effect in comparison.effects
        },
        "exploits": [*map(_exploit, gaining)],
        "tricks": [*map(_exploit, exploits)],
    }


def of_rating(rating: Rating | None) -> Json:
    return of_estimate("rating", rating) | {"bound": rating and rating.bound}


def of_meeting(tournament: Tournament, pair: Pair) -> Json:
    found = of_estimate("win_rate", tournament.win_rates.get(pair))
    payoff = of_estimate("value", tournament.worths.get(pair))
    return found | {"payoff": payoff} if tournament.payoff else found


def _tournament(tournament: Tournament) -> Json:
    names, table = tournament.names, tournament.tables[0]
    rated = ((name, tournament.ratings.get(name)) for name in names)
    return {
        "varied": of_settings(table.varied),
        "variant": table.variant,
        "ratings": [
            {"name": name, **of_rating(one), "in_mean": bool(one and one.in_mean)} for name, one in rated
        ],
        "matrix": [[of_meeting(tournament, (a, b)) for b in names] for a in names],
        "cycles": [list(cycle) for cycle in tournament.cycles],
    }
