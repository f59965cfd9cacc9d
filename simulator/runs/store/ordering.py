"""A log's games in order."""

import logging
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from .log import Log, Stretch
from .record import Record

log = logging.getLogger("cardsim")
_FILES_KEPT_OPEN = 3


class _Place(NamedTuple):
    table: int
    start: int
    stop: int
    file: str


def places_in(games: Log) -> list[_Place]:
    places = [_Place(one.table, one.deals.start, one.deals.stop, name) for name, one in games.scan()]
    for problem in games.problems():
        log.warning(problem)
    return sorted(places)


def read_at(games: Log, places: Sequence[_Place]) -> Iterator[Stretch]:
    @lru_cache(_FILES_KEPT_OPEN)
    def by_table(name: str) -> dict[int, list[Stretch]]:
        found: dict[int, list[Stretch]] = {}
        for stretch in games.read_file(name):
            found.setdefault(stretch.table, []).append(stretch)
        return found

    for table, start, stop, name in places:
        # The last file of a run that is still going may have grown since the scan.
        stretch = next(one for one in by_table(name)[table] if start in one.deals)
        yield stretch.within(range(start, stop))


def in_order(folder: Path, record: Record) -> Iterator[Stretch]:
    """By table and then deal, whatever order the games were played in."""
    games = Log(folder, record.fingerprint)
    return read_at(games, places_in(games))
