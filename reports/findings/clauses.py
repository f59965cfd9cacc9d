"""How a change is put into words."""

import math
from collections.abc import Iterable

from reports.model import OwnMeasureInfo, Pace, TableInfo
from reports.stats.comparisons import LENGTHS, Measured, Verdict, may_be_chance
from reports.stats.contest import growth
from reports.stats.intervals import TOO_RARE, Estimate, Unmeasured
from reports.stats.results import TableResult
from reports.words import naming, text

CHANCE = "among so many comparisons that may be chance"


def subject(measure: Measured, table: TableInfo, strategy: str | None, all_finish: bool = True) -> str:
    if isinstance(measure, OwnMeasureInfo):
        return naming.own_noun(measure, table)
    lead = f"{strategy}'s win rate relative to a fair share"
    return {
        "first_seat": "the first player's advantage",
        "stalls": "the number of games that never finish",
        "skill": lead,
        "rival": lead,
        "skill_ratio": "the worth of skill",
        "win_rate": f"{strategy}'s win rate",
    }.get(measure, f"the length of a {game(all_finish)}{f' with {strategy}' if strategy else ''}")


def game(all_finish: bool) -> str:
    """What a length is of."""
    return "game" if all_finish else "finished game"


def size(measure: Measured, change: Estimate, signed: bool = True) -> str:
    if isinstance(measure, OwnMeasureInfo):
        each = " for each player" * measure.per_seat
        if measure.kind == "share":
            return text.figure(change.scaled(100), f" game(s) in 100{each}", signed)
        return text.figure(change, each, signed, decimals=int(abs(change.value) < 10))
    if measure == "skill_ratio":  # from its logarithm
        return text.figure(growth(change).scaled(100), "%", signed)
    return text.duration(change, signed) if measure in LENGTHS else text.points(change, signed)


def clause(measure: Measured, what: str, change: Estimate, verdict: Verdict) -> str:
    """It follows `With the change,`. `what` is the measure's subject."""
    if verdict == "changed":
        amount = size(measure, change.scaled(math.copysign(1, change.value)), signed=False)
        if measure in LENGTHS:
            what = what.removeprefix("the length of ")
            return f"{what} is about {amount} {'longer' if change.value > 0 else 'shorter'}"
        return f"{what} {'rises' if change.value > 0 else 'falls'} by about {amount}"
    if isinstance(change, Unmeasured):
        return f"{what} {'is ' * (change.why == TOO_RARE)}{change.why}"
    if may_be_chance(change, verdict):
        return f"{what} seems to move by {size(measure, change)}, though {CHANCE}"
    if verdict == "negligible":
        return f"{what} hardly changes"
    return f"there is no clear effect on {what}, at {size(measure, change)}"


def from_to(ends: Iterable[float], decimals: int) -> str:
    """Leads over a fair share, in games in 100."""
    return "from " + " to ".join(text.number(100 * end, decimals, signed=True) for end in ends)


def skill_change(before: float, after: float, change: Estimate) -> str:
    """For a change that is clear, as a share of the ratio `before`."""
    old, new = (text.number(end, 1 + (abs(after - before) < 0.3)) for end in (before, after))
    degree = "a little " * (abs(change.value) < 0.1) + ("more" if after > before else "less")
    return (
        f"skill counts for {degree}, by about "
        f"{text.figure(change.scaled(math.copysign(100, change.value)), '%')}: the better player wins "
        f"{new} times as often as each rival, instead of {old}"
    )


def longest_games(result: TableResult, pace: Pace) -> str:
    """A clause to follow the mean length. Nothing if the games are few, or the longest are all alike."""
    if not result.minutes or result.finished < 100:
        return ""
    limit = result.minutes.p95
    is_fair = result.tally.lengths.minutes(pace).share_over(limit) >= 0.025
    return f"; 1 in 20 takes over {text.minutes(limit)} minutes" if is_fair else ""


def listed(clauses: list[str]) -> str:
    """A clause that ends in its own explanation goes last."""
    *others, last = sorted(dict.fromkeys(clauses), key=lambda one: ": " in one)
    return ", ".join([*others, f"and {last}"]) if others else last
