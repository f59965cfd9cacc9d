"""The verdict: plain sentences computed from the data, the most telling first."""

from reports.findings import (
    contests,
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


def verdict(analysis: Analysis) -> list[str]:
    if not analysis.results:
        return ["No games have been played yet."]
    sentences = [
        *contests.without_winners(analysis),
        *tournaments.findings(analysis),
        *handicaps.findings(analysis),
        *targets.nearest_length(analysis),
        *exploits.alarms(analysis),
        *variants.findings(analysis),
        *exploits.findings(analysis),
        *trends.findings(analysis),
        *house_rules.findings(analysis),
        *lineups.findings(analysis),
    ]
    return list(dict.fromkeys(sentences))
