"""How a change is put into words."""

from reports.model import OwnMeasure, Pace, TableInfo
from reports.stats.comparisons import LENGTHS, Measured, Verdict, may_be_chance
from reports.stats.intervals import Estimate
from reports.stats.results import TableResult
from reports.words import naming, text

CHANCE = "among so many comparisons that may be chance"


def subject(
    measure: Measured, table: TableInfo, strategy: str | None, is_skill: bool, players: str = ""
) -> str:
    """`players` names the line-up, and is empty where the reader already knows it."""
    edge = f"{strategy}'s win rate over the fair share"
    names = {
        "first_seat": "the first seat's advantage",
        "stalls": "stalls",
        # If the first strategy is the weaker, a gain for it is no gain for skill.
        "skill": "what skill is worth" if is_skill else edge,
        "rival": edge,
        "win_rate": f"{strategy}'s win rate",
    }
    name = (
        naming.own_noun(measure, table) if isinstance(measure, OwnMeasure) else names.get(measure, "a game")
    )
    if not players:
        return name
    return f"{name} of {players}" if measure in LENGTHS else f"{name} ({players})"


def size(measure: Measured, change: Estimate, signed: bool = True) -> str:
    if isinstance(measure, OwnMeasure):
        scale, unit = (100, " points") if measure.kind == "share" else (1, "")
        return text.with_interval(change.scaled(scale), unit + " for each player" * measure.per_seat, signed)
    return (
        text.with_interval(change, f" {measure}", signed)
        if measure in LENGTHS
        else text.points(change, signed)
    )


def clause(measure: Measured, what: str, change: Estimate, verdict: Verdict) -> str:
    """The predicate of a sentence whose subject is the thing that was changed."""
    if verdict == "changed":
        up, down = ("lengthens", "shortens") if measure in LENGTHS else ("raises", "lowers")
        verb, sign = (up, 1) if change.value > 0 else (down, -1)
        return f"{verb} {what} by {size(measure, change.scaled(sign), signed=False)}"
    what = f"the length of {what}" if measure in LENGTHS else what
    if may_be_chance(change, verdict):
        return f"seems to move {what} by {size(measure, change)}, though {CHANCE}"
    verb = "barely moves" if verdict == "negligible" else "has no clear effect on"
    return f"{verb} {what}, at {size(measure, change)}"


def longest_games(result: TableResult, pace: Pace) -> str:
    """A clause to follow the mean length. Nothing if the games are few, or the longest are all alike."""
    limit = result.minutes.p95
    is_fair = result.tally.games >= 100 and result.tally.lengths.minutes(pace).share_over(limit) >= 0.025
    return f"; 1 in 20 takes over {text.number(limit)} minutes" if is_fair else ""
