"""How a change is put into words."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from reports.model import OwnMeasureInfo, TableInfo, grouped
from reports.stats.comparisons import Change
from reports.stats.intervals import TOO_RARE, Estimate, Unmeasured
from reports.stats.results import TableResult
from reports.words import naming, text
from reports.words.worth import PAYOFFS, WINS, words_for

CHANCE = "among so many comparisons that may be chance"
DEPENDS = "it depends on who plays"
DRAWS_SHARED = "win rates count a draw as an equal share of a win"
MOST_NAMES = 8

# Each change as a column's title, in a list, and as the subject of a sentence.
_NAMES = {
    "stalls": ("Never finish", "unfinished games", "the number of games that never finish"),
    "first_seat": ("Going first", "going first", "the first player's advantage"),
    "skill_ratio": ("Skill", "skill", "the worth of skill"),
    "drawn_games": ("Drawn", "draws", "the number of draws"),
    "mean_payoff": ("Average payoff", "the average payoff", "the average payoff"),
}

Paragraph = list[str]  # sentences that stay together


class Names(NamedTuple):
    title: str
    noun: str
    subject: str


def names_of(found: Change) -> Names:
    measure, table, strategy = found.measure, found.table, found.strategy
    if isinstance(measure, OwnMeasureInfo):
        return Names(naming.own_title(measure), *[naming.own_noun(measure, table)] * 2)
    if found.unit == "length":
        title = f"With {strategy}" if strategy else measure.title()
        return Names(title, text.joined("length", strategy, by=" with "), f"the length of {a_game(found)}")
    worth = f"{'the table' if table.together else strategy}'s {words_for(table).noun}"
    if measure in ("skill", "rival"):
        return Names(f"{worth} over fair share", worth, f"{worth} relative to a fair share")
    return Names(*_NAMES.get(measure, (text.opening(words_for(table).noun), worth, worth)))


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
    what, change = what or names_of(found).subject, found.change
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


def levels(found: Change) -> str:
    show = (PAYOFFS if found.unit == "payoff" else WINS).roughly
    return f"from {show(found.before, found.change.value)} to {show(found.after, found.change.value)}"


def from_to(found: Change, decided: tuple[float, float] = (1, 1)) -> str:
    """Leads over a fair share, in games in 100 of those that were `decided`. Or else two payoffs."""
    if found.unit == "payoff":
        return levels(found)
    ends = found.before / decided[0], found.after / decided[1]
    decimals = int(abs(found.change.value) < 0.02)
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
