"""When a table has played as many games as its question needs."""

from typing import Literal

from reports.model import Stopping, TableInfo
from reports.stats import quantities
from reports.stats.contest import contest, margin_of
from reports.stats.intervals import Confidence
from reports.stats.tally import Tally

Reason = Literal["precise", "decided", "within_margin", "ceiling"]

_FIRST_LOOK = 256  # deals


def looks(table: TableInfo, stopping: Stopping) -> list[int]:
    """The numbers of deals at which to ask `is_settled`. A higher ceiling keeps the earlier ones."""
    ceiling = _ceiling(table, stopping)
    ladder, deals = [], _FIRST_LOOK
    while deals < ceiling:
        ladder.append(deals)
        deals += deals // 4
    return [*ladder, ceiling]


def is_settled(tally: Tally, stopping: Stopping, tables: int) -> bool:
    """Whether the deals so far answer the question. `tables` is the number in the run."""
    return _answer(tally, stopping, tables) is not None


def why_stopped(tally: Tally, stopping: Stopping, tables: int) -> Reason | None:
    """None for a table that is still playing."""
    at_ceiling = tally.deals >= _ceiling(tally.table, stopping)
    if not at_ceiling and tally.deals not in looks(tally.table, stopping):
        return None
    return _answer(tally, stopping, tables) or ("ceiling" if at_ceiling else None)


def _ceiling(table: TableInfo, stopping: Stopping) -> int:
    return -(-stopping.max_games // len(table.seatings))


def _answer(tally: Tally, stopping: Stopping, tables: int) -> Reason | None:
    if tally.deals == 0:
        return None
    table, confidence = tally.table, Confidence(stopping, counts_trainings=False)
    if stopping.precision is None and table.has_rivals:
        found = contest(tally, confidence, tables)
        return "decided" if found.has_winner else None if found.unresolved else "within_margin"
    # Without rivals there is no contest to decide, so the margin serves as the precision.
    precision = margin_of(tally, stopping.precision or stopping.margin)
    rates = [*(quantities.worth(table, seat) for seat in range(table.players)), *quantities.worths(table)]
    widest = max(confidence.estimate(rate.sample(tally)).reach() for rate in rates)
    return "precise" if widest <= precision else None
