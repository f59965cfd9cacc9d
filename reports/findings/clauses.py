"""How a change is put into words."""

import math

from reports.model import OwnMeasure, Pace, TableInfo
from reports.stats.comparisons import LENGTHS, Measured, Verdict, may_be_chance
from reports.stats.intervals import Confidence, Estimate
from reports.stats.results import TableResult
from reports.stats.skill import Shift
from reports.words import naming, text

CHANCE = "among so many comparisons that may be chance"


def subject(measure: Measured, table: TableInfo, strategy: str | None) -> str:
    if isinstance(measure, OwnMeasure):
        return naming.own_noun(measure, table)
    lead = f"{strategy}'s win rate relative to a fair share"
    return {
        "first_seat": "the first player's advantage",
        "stalls": "the number of games that never finish",
        "skill": lead,
        "rival": lead,
        "skill_ratio": "the worth of skill",
        "win_rate": f"{strategy}'s win rate",
    }.get(measure, f"the length of a game{f' with {strategy}' if strategy else ''}")


def size(measure: Measured, change: Estimate, signed: bool = True) -> str:
    if isinstance(measure, OwnMeasure):
        each = " for each player" * measure.per_seat
        if measure.kind == "share":
            return text.figure(change.scaled(100), f" game(s) in 100{each}", signed)
        return text.figure(change, each, signed, decimals=int(abs(change.value) < 10))
    if measure == "skill_ratio":  # from its logarithm
        return text.figure(
            Estimate(*(100 * math.expm1(min(end, 50)) for end in vars(change).values())), "%", signed
        )
    return text.duration(change, signed) if measure in LENGTHS else text.points(change, signed)


def clause(measure: Measured, what: str, change: Estimate, verdict: Verdict) -> str:
    """It follows `With the change,`. `what` is the measure's subject."""
    if verdict == "changed":
        amount = size(measure, change.scaled(math.copysign(1, change.value)), signed=False)
        if measure in LENGTHS:
            game = what.removeprefix("the length of ")
            return f"{game} is about {amount} {'longer' if change.value > 0 else 'shorter'}"
        return f"{what} {'rises' if change.value > 0 else 'falls'} by about {amount}"
    if may_be_chance(change, verdict):
        return f"{what} seems to move by {size(measure, change)}, though {CHANCE}"
    if verdict == "negligible":
        return f"{what} hardly changes"
    return f"there is no clear effect on {what}, at {size(measure, change)}"


def skill_clause(shift: Shift, confidence: Confidence, who: str = "") -> str:
    """For a change that is clear."""
    before, after = shift.ends(confidence)
    decimals = 1 + (round(after.value, 1) == round(before.value, 1))
    old, new = (text.figure(end, decimals=decimals) for end in (before, after))
    degree = "a little " * (abs(after.value / before.value - 1) < 0.1)
    return (
        f"skill{who} counts for {degree}{'more' if after.value > before.value else 'less'}: "
        f"the better player wins {new} times as often as each rival, instead of {old}"
    )


def longest_games(result: TableResult, pace: Pace) -> str:
    """A clause to follow the mean length. Nothing if the games are few, or the longest are all alike."""
    limit = result.minutes.p95
    is_fair = result.tally.games >= 100 and result.tally.lengths.minutes(pace).share_over(limit) >= 0.025
    return f"; 1 in 20 takes over {text.minutes(limit)} minutes" if is_fair else ""


def listed(clauses: list[str]) -> str:
    """A clause that ends in its own explanation goes last."""
    *others, last = sorted(dict.fromkeys(clauses), key=lambda one: ": " in one)
    return ", ".join([*others, f"and {last}"]) if others else last
