"""Pairs the tables of a run's check for cheap tricks with the variants that they try."""

from collections.abc import Sequence

from reports.model import grouped
from reports.stats.exploits import Trial
from reports.stats.tally import Tally

from ...studies.exploits import changed_settings
from ..store.record import Record


def trials_of(record: Record, check: Record, tallies: Sequence[Tally]) -> list[Trial]:
    """`tallies` are those of `check`. A variant's tables may share one setting, which is tried once."""
    asked, tried = (changed_settings(one.game, one.study, one.tables) for one in (record, check))
    by_settings = grouped(tried, tried.__getitem__)
    return [
        Trial(tallies[check.tables[index].base or 0], tallies[index], tuple(tables))
        for settings, tables in grouped(asked, asked.__getitem__).items()
        for index in by_settings.get(settings, ())
    ]
