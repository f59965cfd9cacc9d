"""Plays a few logged games again, to catch a change that no fingerprint shows."""

from collections.abc import Callable, Collection, Iterable

import numpy as np

from ..play import watch
from ..play.batch import Batch, Setup
from ..play.watch import GameFault
from ..runs.store.log import Stretch
from ..runs.store.record import Record
from ..studies.tables import Table

_DEALS, _SECONDS = 20, 0.2
_MORE = 10  # times as many for an older run, which only its games vouch for


def _plays_as_logged(setup: Setup, logged: Stretch, jit: bool, effort: int) -> bool:
    batch = Batch(setup, logged.deals[: _DEALS * effort], jit)
    try:
        watch.play(batch, _SECONDS * effort)
    except GameFault:
        return False
    before, now = logged.within(batch.played).columns, batch.columns()
    return all(np.array_equal(values, now.get(name, ())) for name, values in before.items())


def first_changed(
    logged: Iterable[Stretch],
    record: Record,
    setup: Callable[[int], Setup],
    suspects: Collection[int],
    jit: bool,
) -> str | None:
    """Tries a table of each strategy, and of each setting of a suspect. Names who may have changed."""

    def players(table: Table) -> set[tuple[int, str]]:
        return {(one.source, repr(one.params) * (one.source in suspects)) for one in table.entrants}

    untried = {player for table in record.tables for player in players(table)}
    effort = 1 if record.is_comparable and record.fingerprint == record.own_fingerprint() else _MORE
    for stretch in logged:
        table = record.tables[stretch.table]
        if untried & players(table):
            if not _plays_as_logged(setup(stretch.table), stretch, jit, effort):
                named = [one for one in table.entrants if one.source in suspects] or table.entrants
                return " or ".join(one.label for one in named)
            untried -= players(table)
            if not untried:
                break
    return None
