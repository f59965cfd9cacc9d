"""The figures that the JSON summary and the data frames both give, so that the two cannot differ."""

import math
from dataclasses import asdict, fields
from typing import Any

from reports.stats.comparisons import Effect
from reports.stats.exploits import Exploit
from reports.stats.intervals import Estimate
from reports.stats.lengths import Spread
from reports.stats.results import TableResult

Row = dict[str, Any]  # None stands for a figure that there is not


def _finite(**figures: float) -> Row:
    return {key: figure if math.isfinite(figure) else None for key, figure in figures.items()}


def estimate(name: str, found: Estimate | None) -> Row:
    if found is None:
        return {name: None, "low": None, "high": None}
    return _finite(**{name: found.value}, low=found.low, high=found.high)


def lengths(result: TableResult | None) -> dict[str, Row]:
    """By unit. `low` and `high` are the mean's."""

    def spread(found: Spread | None) -> Row:
        return asdict(found) if found else dict.fromkeys(field.name for field in fields(Spread))

    return {
        "turns": spread(result.turns if result else None)
        | estimate("mean", result.mean_turns if result else None),
        "rounds": spread(result.rounds if result else None),
        "minutes": spread(result.minutes if result else None)
        | estimate("mean", result.mean_minutes if result else None),
    }


def effect(one: Effect) -> Row:
    return (
        _finite(before=one.before, after=one.after)
        | estimate("change", one.change)
        | {"verdict": one.verdict}
    )


def exploit(one: Exploit) -> Row:
    return {
        "strategy": one.strategy,
        "before": one.before.value,
        "after": one.after.value,
        **estimate("change", one.change),
        "fair_share": one.fair_share,
        "gains": one.gains,
        "wins": one.wins,
        "after_low": one.after.low,
        "after_high": one.after.high,
    }
