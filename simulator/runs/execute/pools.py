"""Where chunks are played: on threads, or as plain Python on the caller's own."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol

from ...play import fallback, watch
from ...play.batch import Batch, Setup
from ...players.fingerprint import fingerprint
from ..store.log import Stretch
from .schedule import LONGEST_CHUNK_SECONDS, Chunk, Played


def play_chunk(
    setup: Setup, chunk: Chunk, jit: bool = True, abandoned: Callable[[], bool] = lambda: False
) -> Played:
    fallback.differing.update(chunk.differing)
    batch = Batch(setup, chunk.deals, jit)
    started = time.perf_counter()
    watch.play(batch, LONGEST_CHUNK_SECONDS, abandoned)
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


class ThreadPool:
    def __init__(self, setups: Callable[[int], Setup], jobs: int) -> None:
        self._setups, self._jobs = setups, jobs
        self._executor = ThreadPoolExecutor(jobs)
        self._closed = threading.Event()

    def capacity(self) -> int:
        return 2 * self._jobs + 1  # the threads stay busy while the log is written

    def submit(self, chunk: Chunk) -> Future[Played]:
        return self._executor.submit(play_chunk, self._setups(chunk.table), chunk, True, self._closed.is_set)

    def close(self) -> None:
        self._closed.set()
        self._executor.shutdown(wait=False, cancel_futures=True)


class PlainPool:
    def __init__(self, setups: Callable[[int], Setup]) -> None:
        self._setups = setups

    def capacity(self) -> int:
        return 1

    def submit(self, chunk: Chunk) -> Future[Played]:
        future: Future[Played] = Future()
        try:
            future.set_result(play_chunk(self._setups(chunk.table), chunk, jit=False))
        except Exception as error:
            future.set_exception(error)
        return future

    def close(self) -> None:
        pass
