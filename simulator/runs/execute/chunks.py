"""Cuts the deals that are still wanted into chunks of about equal time, and plays them on this machine."""

import heapq
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from ...checks.strategies import play_checked
from ...play import fallback
from ...play.batch import Batch, Setup
from ...play.tailoring import tailored_kernel
from ...players.fingerprint import fingerprint
from ...system.execution import Execution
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
    seconds_left: float = 0  # of its table, on one thread, once that is known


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
                speed = self._games_a_second.get(table, self._latest_speed)
                games = min(speed * CHUNK_SECONDS, _MOST_CHUNK_GAMES)
                deals = gap[: max(1, int(games / len(account.info.seatings)))]
                account.claimed.add(deals)
                self._enqueue(table)
                games_left = (account.wanted_games - account.tally.games) * (table in self._games_a_second)
                return Chunk(table, deals, seconds_left=games_left / speed)
        return None

    def finish(self, chunk: Chunk, played: Played) -> None:
        """Call once the ledger has counted it."""
        self._accounts[chunk.table].claimed.remove(chunk.deals[len(played.stretch.deals) :])
        self._latest_speed = len(played.stretch) / max(played.seconds, 1e-6)
        self._games_a_second[chunk.table] = self._latest_speed
        if not any(table == chunk.table for _, table in self._queue[:1]):
            self._enqueue(chunk.table)


def play_chunk(
    setup: Setup, chunk: Chunk, jit: bool = True, abandoned: Callable[[], bool] = lambda: False
) -> Played:
    fallback.differing.update(chunk.differing)
    batch = Batch(setup, chunk.deals, jit)
    if jit and chunk.seconds_left:
        batch.tailored = tailored_kernel(setup, chunk.seconds_left)
    started = time.perf_counter()
    play_checked(batch, LONGEST_CHUNK_SECONDS, abandoned)
    seconds = time.perf_counter() - started
    whys = {fingerprint(one.original): fallback.why_slow(one) for one in setup.users_code}
    slow = {code: (why, code in fallback.differing) for code, why in whys.items() if why and jit}
    return Played(Stretch(chunk.table, batch.played, batch.columns()), seconds, slow)


class Pool(Protocol):
    def capacity(self) -> int:
        """How many chunks to keep submitted. It is asked often, and raises if the pool is lost."""

    def submit(self, chunk: Chunk) -> Future[Played]: ...

    def close(self) -> None:
        """Abandons unfinished chunks without waiting."""


class LocalPool:
    """Threads. With --no-jit it is the caller's own, where a debugger can stop."""

    def __init__(self, setups: Callable[[int], Setup], how: Execution) -> None:
        self._setups, self._how = setups, how
        self._executor = ThreadPoolExecutor(how.jobs)
        self._closed = threading.Event()

    def capacity(self) -> int:
        """The threads stay busy while the log is written."""
        return 2 * self._how.jobs + 1 if self._how.jit else 1

    def submit(self, chunk: Chunk) -> Future[Played]:
        play = partial(play_chunk, self._setups(chunk.table), chunk, self._how.jit, self._closed.is_set)
        if self._how.jit:
            return self._executor.submit(play)
        future: Future[Played] = Future()
        try:
            future.set_result(play())
        except Exception as error:
            future.set_exception(error)
        return future

    def close(self) -> None:
        self._closed.set()
        self._executor.shutdown(wait=False, cancel_futures=True)
