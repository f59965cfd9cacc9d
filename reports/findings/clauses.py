"""How a change is put into words."""

import math
from collections.abc import Mapping

from reports.model import OwnMeasureInfo, TableInfo, grouped
from reports.stats.comparisons import Change
from reports.stats.intervals import TOO_RARE, Estimate, Unmeasured
from reports.stats.results import TableResult
from reports.words import naming, text
from reports.words.worth import PAYOFFS, words_for

CHANCE = "among so many comparisons that may be chance"
DEPENDS = "it depends on who plays"
MOST_NAMES = 8

Paragraph = list[str]  # sentences that stay together


def whose_worth(found: Change) -> str:
    return f"{'the table' if found.table.together else found.strategy}'s {words_for(found.table).noun}"


def subject(found: Change) -> str:
    if isinstance(found.measure, OwnMeasureInfo):
        return naming.own_noun(found.measure, found.table)
    lead = f"{whose_worth(found)} relative to a fair share"
    return {
        "first_seat": "the first player's advantage",
        "stalls": "the number of games that never finish",
        "drawn_games": "the number of draws",
        "mean_payoff": "the average payoff",
        "skill": lead,
        "rival": lead,
        "skill_ratio": "the worth of skill",
        "win_rate": whose_worth(found),
    }.get(found.measure, f"the length of {a_game(found)}")


def a_game(found: Change) -> str:
    return text.joined(f"a {game(found.all_finish)}", found.strategy, by=" with ")


def game(all_finish: bool) -> str:
    """What a length is of."""
    return "game" if all_finish else "finished game"


def size(found: Change, other: Estimate | None = None, signed: bool = True) -> str:
    """The change, or some `other` in its unit."""
    change = other or found.change
    each = " for each player" * (isinstance(found.measure, OwnMeasureInfo) and found.measure.per_seat)
    if found.unit == "length":
        return text.duration(change, signed)
    if found.unit == "payoff":
        return PAYOFFS.gap(change, signed)
    if found.unit == "number":
        return text.figure(change, each, signed, decimals=int(abs(change.value) < 10))
    return text.figure(change.scaled(100), "%" if found.unit == "ratio" else f" game(s) in 100{each}", signed)


def amount(found: Change) -> str:
    """Its size, without the sign."""
    return size(found, found.change.scaled(math.copysign(1, found.change.value)), signed=False)


def clause(found: Change, what: str = "") -> str:
    """It follows `With the change,`. `what` stands in for the measure's subject."""
    what, change = what or subject(found), found.change
    if found.verdict == "changed":
        if found.unit == "length":
            return f"{a_game(found)} is about {amount(found)} {'longer' if change.value > 0 else 'shorter'}"
        if found.unit == "ratio":
            return _skill_clause(found)
        return f"{what} {'rises' if change.value > 0 else 'falls'} by about {amount(found)}"
    if isinstance(change, Unmeasured):
        return f"{what} {'is ' * (change.why == TOO_RARE)}{change.why}"
    if found.may_be_chance:
        return f"{what} seems to move by {size(found)}, though {CHANCE}"
    if found.verdict == "negligible":
        return f"{what} hardly changes"
    return f"there is no clear effect on {what}, at {size(found)}"


def from_to(found: Change, decided: tuple[float, float] = (1, 1)) -> str:
    """Leads over a fair share, in games in 100 of those that were `decided`. Or else two payoffs."""
    if found.unit == "payoff":
        return "from " + " to ".join(
            PAYOFFS.roughly(end, found.change.value) for end in (found.before, found.after)
        )
    ends, decimals = (
        (found.before / decided[0], found.after / decided[1]),
        int(abs(found.change.value) < 0.02),
    )
    return "from " + " to ".join(text.number(100 * end, decimals, signed=True) for end in ends)


def _skill_clause(found: Change) -> str:
    before, after = found.before, found.after
    old, new = (text.number(end, 1 + (abs(after - before) < 0.3)) for end in (before, after))
    degree = "a little " * (abs(found.change.value) < 0.1) + ("more" if after > before else "less")
    return (
        f"skill counts for {degree}, by about {amount(found)}: the better player wins "
        f"{new} times as often as each rival, instead of {old}"
    )


def longest_games(result: TableResult) -> str:
    """A clause to follow the mean length. Nothing if the games are few, or the longest are all alike."""
    if result.finished < 100:
        return ""
    limit = result.spreads["minutes"].p95
    is_fair = result.lengths("minutes").share_over(limit) >= 0.025
    return f"; 1 in 20 takes over {text.minutes(limit)} minutes" if is_fair else ""


def listed(clauses: list[str]) -> str:
    """A clause that ends in its own explanation goes last."""
    *others, last = sorted(dict.fromkeys(clauses), key=lambda one: ": " in one)
    return ", ".join([*others, f"and {last}"]) if others else last


def among(table: TableInfo) -> str:
    """Whose figures follow."""
    if not table.is_self_play or table.together:
        return f"for {naming.who(table)}"
    return f"among {naming.who(table)} ({table.labels[0]})" if table.title else f"for {naming.who(table)}"


def by_players(opening: str, clauses: Mapping[str, list[str]], depends: bool) -> str:
    """`clauses` are by whose they are. Those who find the same share their words."""
    alike = grouped(clauses, lambda whose: listed(clauses[whose]))
    parts = "; ".join(f"{text.listed(names)}, {words}" for words, names in alike.items())
    return f"{opening}{f', {DEPENDS}' * depends}: {parts}."
