"""Which strategy is the best at a table."""

from dataclasses import dataclass
from math import comb

from reports import quantities
from reports.intervals import Confidence, Estimate
from reports.tally import Tally

DEFAULT_MARGIN = 1.0  # percentage points


@dataclass(frozen=True)
class Contest:
    """The entrant with the highest win rate, against each of the others."""

    leader: int
    runner_up: int
    lead: Estimate  # over the runner-up
    level: tuple[int, ...]  # not beaten, and known to be within the margin
    unresolved: tuple[int, ...]  # neither beaten nor known to be level

    @property
    def has_winner(self) -> bool:
        return not self.level and not self.unresolved


def contest(tally: Tally, confidence: Confidence, tables: int) -> Contest:
    """Any pair at any of a run's `tables` could give a false winner, so they all share the 5%."""
    table = tally.table
    entrants = range(len(table.entrants))
    leader, *rivals = sorted(entrants, key=lambda e: -tally.mean(quantities.win_rate(table, e).weights))
    margin = (confidence.stopping.margin if confidence.stopping else DEFAULT_MARGIN) / 100
    family = tables * comb(len(entrants), 2)
    gaps = {rival: quantities.gap(table, leader, rival).sample(tally) for rival in rivals}
    strict = {rival: confidence.estimate(gap, family) for rival, gap in gaps.items()}
    unbeaten = [rival for rival in rivals if strict[rival].low <= 0]
    return Contest(
        leader,
        rivals[0],
        confidence.estimate(gaps[rivals[0]]),
        level=tuple(rival for rival in unbeaten if strict[rival].is_within(margin)),
        unresolved=tuple(rival for rival in unbeaten if not strict[rival].is_within(margin)),
    )
