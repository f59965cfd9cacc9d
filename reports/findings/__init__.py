"""The verdict: plain sentences computed from the data, the most telling first."""

from dataclasses import dataclass
from itertools import accumulate

from reports.findings import cautions, contests, exploits, handicaps, lineups, tournaments, trends, variants
from reports.findings.clauses import DEPENDS, MOST_NAMES
from reports.stats.analysis import Analysis
from reports.words import naming, settings, text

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
    if analysis.unlearned:
        rest = verdict(analysis.trusted) if analysis.trusted.results else Findings([], [], [])
        room = MOST_IN_ANSWER - len(said := cautions.unlearned(analysis))
        return Findings([*said, *rest.answer[:room]], [*rest.answer[room:], *rest.more], rest.limits)
    of_variants, others = variants.dependent(analysis)
    of_settings, plain = trends.findings(analysis)
    dependent = [*of_variants, *of_settings]
    changes = [*variants.findings(analysis, others), *exploits.findings(analysis), *plain]
    paragraphs = [
        *([one] for one in (*contests.without_winners(analysis), *contests.draws(analysis, many=True))),
        *tournaments.findings(analysis),
        *handicaps.findings(analysis),
        *lineups.nearest_length(analysis),
        *([one] for one in (*exploits.alarms(analysis), *dependent, *changes, *lineups.best_team(analysis))),
        *lineups.findings(analysis),
    ]
    sizes = {" ".join(sentences): len(sentences) for sentences in paragraphs}
    found, closing = list(sizes), list(cautions.of_extremes(analysis))

    def fitting() -> int:
        """How many of the first findings leave room for the closing ones. At least one."""
        return max(sum(size + len(closing) <= MOST_IN_ANSWER for size in accumulate(sizes.values())), 1)

    if not set(dependent) <= set(found[: fitting()]):
        closing.insert(0, _also_depending(analysis))
    limits = [*trends.limits(analysis), *cautions.limits(analysis)]
    return Findings([*found[: fitting()], *closing], found[fitting() :], limits)


def _also_depending(analysis: Analysis) -> str:
    """For an answer that has no room for every finding that depends on who plays."""
    words = analysis.run.words
    names = dict.fromkeys(
        naming.variant(one.table, quoted=True) if one.table.variant else settings.title(words, one.setting)
        for one, *_ in analysis.depends_on_players
    )
    each = "each of " * (len(names) > 1)
    return f"For {each}{text.listed(names, MOST_NAMES)}, {DEPENDS}, and the further findings say how."
