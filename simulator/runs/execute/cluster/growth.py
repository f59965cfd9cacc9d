"""Asks an adaptive Dask cluster to grow.

Dask sizes a cluster by the seconds of work in its queue. Queueing that many real chunks would hold their
strategy files and results in memory, so the games that wait are shown to it as tasks that no worker can take.
"""

from typing import Any

# Dask counts a task that has never run as 0.5 s, and wants a thread for every 5 s. This asks for double.
_TASKS_A_THREAD = 20
_PATIENCE_SECONDS = 3  # a short lull must not withdraw a request that a batch system is still queueing
_NOBODY_HAS = {"cardsim-more-workers": 1}


class Demand:
    def __init__(self, client: Any) -> None:
        self._client = client
        self._tasks: list[Any] = []  # Dask forgets a task when its future is dropped
        self._until = 0.0

    def review(self, threads: int, unfinished_chunks: int, now: float) -> None:
        """No chunk waits for a thread near the end of a run, or once the client is the slower part."""
        if unfinished_chunks > threads:
            self._until = now + _PATIENCE_SECONDS
        wanted = _TASKS_A_THREAD * threads if now < self._until else 0
        del self._tasks[wanted:]
        if lacking := range(len(self._tasks), wanted):
            self._tasks += self._client.map(
                int, lacking, key="waiting_games", pure=False, resources=_NOBODY_HAS
            )

    def withdraw(self) -> None:
        self._tasks.clear()
