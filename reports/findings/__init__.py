"""The verdict: plain sentences computed from the data, the most telling first."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reports.findings import (
    cautions,
    contests,
    exploits,
    handicaps,
    lineups,
    players,
    tournaments,
    trends,
    variants,
)
from reports.stats.analysis import Analysis

MOST_IN_ANSWER = 5  # sentences


@dataclass(frozen=True)
class Findings:
    answer: list[str]
    more: list[str]
    limits: list[str]  # of these averages, players and seats, which go wherever the answer goes

    @property
    def sentences(self) -> list[str]:
        return [*self.answer, *self.more, *self.limits]


def verdict(analysis: Analysis) -> Findings:
    if not analysis.results:
        return Findings(["No games have been played yet."], [], [])
    by_players, others = players.variants(analysis)
    changes = [
        *by_players,
        *variants.findings(replace(analysis, comparisons=others)),
        *exploits.findings(analysis),
        *trends.findings(analysis),
    ]
    found = [
        *contests.without_winners(analysis),
        *tournaments.findings(analysis),
        *handicaps.findings(analysis),
        *lineups.nearest_length(analysis),
        *exploits.alarms(analysis),
        *sorted(changes, key=lambda sentence: players.DEPENDS not in sentence),
        *lineups.findings(analysis),
    ]
    found, last = list(dict.fromkeys(found)), list(cautions.of_extremes(analysis))
    taken = _fitting(found, MOST_IN_ANSWER - len(last))
    if closing := list(players.overflow(analysis, found[taken:])):
        taken = _fitting(found, MOST_IN_ANSWER - len(last) - len(closing))
    limits = [*trends.limits(analysis), *cautions.of_house_rules(analysis), *lineups.fixed_seats(analysis)]
    return Findings([*found[:taken], *closing, *last], found[taken:], limits)


def _fitting(findings: Sequence[str], room: int) -> int:
    """How many of the first findings make at most so many sentences. At least one."""
    taken = 0
    while taken < len(findings) and (room := room - len(re.findall(r"\.(?: |$)", findings[taken]))) >= 0:
        taken += 1
    return max(taken, 1)
