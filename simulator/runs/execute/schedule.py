"""Cuts the deals that are still wanted into chunks of about equal playing time."""

import heapq
from collections.abc import Mapping
from dataclasses import dataclass, field

from ..read.ledger import Ledger
from ..store.log import Stretch

CHUNK_SECONDS = 0.5  # long enough to hide Dask's cost for each task
# A chunk stops here however many of its deals are left, which bounds what a crash can lose.
LONGEST_CHUNK_SECONDS = 0.75
_FIRST_CHUNK_GAMES = 512
_MOST_CHUNK_GAMES = 100_000
# Every table gets a fiftieth of its deals first, so that a partial result covers them all.
_PREVIEW_SHARE = 50


@dataclass(frozen=True)
class Chunk:
    table: int
    deals: range
    differing: Mapping[str, str] = field(default_factory=dict)  # as the run's notes have it


@dataclass(frozen=True)
class Played:
    """The first deals of a chunk, at least one."""

    stretch: Stretch
    seconds: float
    # By fingerprint, why code played as Python, and whether its compiled games are wrong.
    slow: Mapping[str, tuple[str, bool]] = field(default_factory=dict)


class Schedule:
    def __init__(self, ledger: Ledger) -> None:
        self._accounts = ledger.accounts
        self._games_a_second: dict[int, float] = {}
        self._latest_speed = _FIRST_CHUNK_GAMES / CHUNK_SECONDS
        self._queue: list[tuple[bool, int]] = []  # whether a table has had its preview, and its index
        for table in range(len(self._accounts)):
            self._enqueue(table)

    def _enqueue(self, table: int) -> None:
        account = self._accounts[table]
        if not account.finished:
            heapq.heappush(self._queue, (account.claimed.end * _PREVIEW_SHARE >= account.target, table))

    def next_chunk(self) -> Chunk | None:
        """None while nothing more can start."""
        while self._queue:
            _, table = heapq.heappop(self._queue)
            account = self._accounts[table]
            gap = next(account.claimed.gaps(account.target), None)
            if gap and not account.finished:
                games = min(
                    self._games_a_second.get(table, self._latest_speed) * CHUNK_SECONDS, _MOST_CHUNK_GAMES
                )
                deals = gap[: max(1, int(games / len(account.info.seatings)))]
                account.claimed.add(deals)
                self._enqueue(table)
                return Chunk(table, deals)
        return None

    def finish(self, chunk: Chunk, played: Played) -> None:
        """Call once the ledger has counted it."""
        self._accounts[chunk.table].claimed.remove(chunk.deals[len(played.stretch.deals) :])
        self._latest_speed = len(played.stretch) / max(played.seconds, 1e-6)
        self._games_a_second[chunk.table] = self._latest_speed
        if not any(table == chunk.table for _, table in self._queue[:1]):
            self._enqueue(chunk.table)
