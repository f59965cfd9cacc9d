"""How a change is put into words."""

from reports import text
from reports.comparisons import LENGTHS, Verdict
from reports.intervals import Estimate


def subject(measure: str, strategy: str | None, before: float, players: str = "") -> str:
    """`players` names the line-up, and is empty where the reader already knows it."""
    name = {
        "first_seat": "the first seat's advantage",
        "stalls": "stalls",
        # If the first strategy is the weaker, a gain for it is no gain for skill.
        "skill": "what skill is worth" if before > 0 else f"{strategy}'s win rate over the fair share",
        "win_rate": f"{strategy}'s win rate",
    }.get(measure, "a game")
    if not players:
        return name
    return f"{name} of {players}" if measure in LENGTHS else f"{name} ({players})"


def clause(measure: str, what: str, change: Estimate, verdict: Verdict) -> str:
    """The predicate of a sentence whose subject is the thing that was changed."""
    is_length = measure in LENGTHS
    change, unit = (change, f" {measure}") if is_length else (change.scaled(100), " points")
    if verdict != "changed":
        verb = "barely moves" if verdict == "negligible" else "has no clear effect on"
        size = text.with_interval(change, unit, signed=True)
        return f"{verb} {'the length of ' if is_length else ''}{what}, at {size}"
    rises = change.value > 0
    size = text.with_interval(change.scaled(1 if rises else -1), unit)
    if is_length:
        return f"{'lengthens' if rises else 'shortens'} {what} by {size}"
    return f"{'raises' if rises else 'lowers'} {what} by {size}"
