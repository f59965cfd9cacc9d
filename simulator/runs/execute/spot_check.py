"""Plays a few logged games again, to catch a change that no fingerprint shows."""

from collections.abc import Callable, Collection, Iterable

import numpy as np

from ...engine.play import watch
from ...engine.play.batch import Batch, Setup
from ...engine.play.watch import GameFault
from ..store.log import Stretch
from ..store.record import Record

_DEALS = 20
_SECONDS = 0.2


def _plays_as_logged(setup: Setup, logged: Stretch, jit: bool) -> bool:
    batch = Batch(setup, logged.deals[:_DEALS], jit)
    try:
        watch.play(batch, _SECONDS)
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
    """Tries a table of each suspect, and names the suspects at the first that goes otherwise."""
    untried = set(suspects)
    for stretch in logged if untried else ():
        entrants = record.tables[stretch.table].entrants
        if untried & {one.source for one in entrants}:
            if not _plays_as_logged(setup(stretch.table), stretch, jit):
                return " or ".join(one.label for one in entrants if one.source in suspects)
            untried -= {one.source for one in entrants}
            if not untried:
                break
    return None
