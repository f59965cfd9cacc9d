"""The verdict: plain sentences computed from the data, the most telling first."""

import re
from dataclasses import dataclass

from reports.findings import (
    contests,
    edges,
    exploits,
    handicaps,
    house_rules,
    lineups,
    targets,
    tournaments,
    trends,
    variants,
)
from reports.stats.analysis import Analysis

MOST_IN_ANSWER = 5  # sentences


@dataclass(frozen=True)
class Verdict:
    answer: list[str]
    more: list[str]
    limits: list[str]  # of these averages, players and seats, which go wherever the answer goes

    @property
    def sentences(self) -> list[str]:
        return [*self.answer, *self.more, *self.limits]


def verdict(analysis: Analysis) -> Verdict:
    if not analysis.results:
        return Verdict(["No games have been played yet."], [], [])
    found = [
        *contests.without_winners(analysis),
        *tournaments.findings(analysis),
        *handicaps.findings(analysis),
        *targets.nearest_length(analysis),
        *exploits.alarms(analysis),
        *variants.findings(analysis),
        *exploits.findings(analysis),
        *trends.findings(analysis),
        *lineups.findings(analysis),
    ]
    found, extremes = list(dict.fromkeys(found)), list(edges.findings(analysis))
    room, taken = MOST_IN_ANSWER - len(extremes), 0
    while taken < len(found) and (room := room - len(re.findall(r"\.(?: |$)", found[taken]))) >= 0:
        taken += 1
    taken = max(taken, 1)
    limits = [*trends.limits(analysis), *house_rules.findings(analysis), *lineups.fixed_seats(analysis)]
    return Verdict([*found[:taken], *extremes], found[taken:], limits)
