"""Plays chunks on a Dask cluster."""

import contextlib
import logging
import time
from collections.abc import Sequence
from concurrent.futures import Future, InvalidStateError
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ..engine.errors import CardsimError, InputError
from ..planning.specs import Source
from .interrupts import in_background
from .record import Record
from .schedule import Chunk, Played
from .worker import Job, Parcel, build_of, play_job, refuse_other_build

log = logging.getLogger("cardsim")
CONNECT_SECONDS = 4
ANSWER_SECONDS = 15
STUCK_SECONDS = 30  # a chunk takes under a second, but a worker's first one may need compiling
_SURVEY_SECONDS = 1


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--cluster needs Dask. Install cardsim with its `dask` extra: pip install '.[dask]'"
        ) from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}: {error}. "
            "Check the address, or start one with `dask scheduler`."
        ) from None


@dataclass
class _Task:
    job: Job
    sent: float = field(default_factory=time.monotonic)
    outcome: Future[Played] = field(default_factory=Future)


class ClusterPool:
    """Dask plays a lost worker's chunks again itself. A stuck worker's are also sent to the others."""

    def __init__(self, cluster: Any, record: Record, sources: Sequence[Source]) -> None:
        self._record, self._build = record, build_of(record.game.name)
        self._parcels = [
            Parcel(saved, source.file.files if source.file else {})
            for saved, source in zip(record.strategies, sources, strict=True)
        ]
        self._owned = isinstance(cluster, str)
        self._client = _connect(cluster) if self._owned else cluster
        self._tasks: list[_Task] = []
        self._attempts: list[Future[Played]] = []
        self._threads: dict[str, int] = {}
        self._holding: dict[tuple[str, Any], float] = {}  # since when each worker has had each chunk
        self._stuck: set[str] = set()
        self._surveyed, self._waiting = -float(_SURVEY_SECONDS), False
        try:
            self._check_workers()
        except BaseException:
            self.close()
            raise

    def _ask(self, question: Any) -> Any:
        try:
            return self._client.sync(question, callback_timeout=ANSWER_SECONDS)
        except (OSError, RuntimeError, TimeoutError) as error:
            raise CardsimError(f"The Dask scheduler no longer answers ({error!r}).") from None

    def _check_workers(self) -> None:
        """Each job checks its worker too, which covers those that join later or do not answer now."""
        answers: dict[str, Any] = {}
        asking = partial(self._client.run, build_of, self._record.game.name, on_error="return")
        with contextlib.suppress(TimeoutError):
            answers = in_background(asking, CONNECT_SECONDS)
        for worker, answer in answers.items():
            if isinstance(answer, ImportError | AttributeError):
                raise InputError(
                    f"The worker {worker} lacks this version of cardsim ({answer}). Install it there."
                )
            if isinstance(answer, str):
                refuse_other_build(self._build, answer, f"The worker {worker}")

    def _find_stuck(self, processing: dict[str, Any], now: float) -> None:
        held = [
            (worker, key) for worker, keys in processing.items() for key in keys if "play_job" in str(key)
        ]
        self._holding = {pair: self._holding.get(pair, now) for pair in held}
        stuck = {worker for (worker, _), since in self._holding.items() if now - since > STUCK_SECONDS}
        for worker in stuck - self._stuck:
            log.warning(
                f"The worker {worker} seems stuck: no answer for {STUCK_SECONDS} s. "
                "Any others take over its games."
            )
        self._stuck = stuck

    def _survey(self, now: float) -> None:
        scheduler = self._client.scheduler
        if scheduler is None or self._client.status != "running":
            raise CardsimError("The connection to the Dask scheduler was lost.")
        self._threads = self._ask(scheduler.ncores)
        self._find_stuck(self._ask(scheduler.processing), now)
        if not self._threads and not self._waiting:
            log.warning("The cluster has no workers. Waiting for one to join.")
        self._waiting = not self._threads
        self._attempts = [attempt for attempt in self._attempts if not attempt.done()]
        self._tasks = [task for task in self._tasks if not task.outcome.done()]
        for task in self._tasks if self._stuck and self._healthy() else ():
            if now - task.sent > STUCK_SECONDS:
                self._send(task)

    def _healthy(self) -> list[str]:
        return [worker for worker in self._threads if worker not in self._stuck]

    def capacity(self) -> int:
        if time.monotonic() - self._surveyed >= _SURVEY_SECONDS:
            self._survey(time.monotonic())
            self._surveyed = time.monotonic()
        return 2 * sum(self._threads.values()) + 1

    def _send(self, task: _Task) -> None:
        avoiding = (
            {"workers": self._healthy(), "allow_other_workers": True}
            if self._stuck and self._healthy()
            else {}
        )
        try:
            attempt = self._client.get_executor(pure=False, **avoiding).submit(play_job, task.job)
        except Exception as error:  # Dask has no one type for a closed connection
            raise CardsimError(f"The connection to the Dask scheduler was lost ({error!r}).") from None
        task.sent = time.monotonic()
        self._attempts.append(attempt)
        attempt.add_done_callback(lambda done: _settle(task.outcome, done))

    def submit(self, chunk: Chunk) -> Future[Played]:
        table = self._record.tables[chunk.table]
        parcels = {entrant.source: self._parcels[entrant.source] for entrant in table.entrants}
        task = _Task(
            Job(self._build, self._record.game.name, self._record.study["seed"], table, parcels, chunk)
        )
        self._tasks.append(task)
        self._send(task)
        return task.outcome

    def close(self) -> None:
        for attempt in self._attempts:
            attempt.cancel()
        self._attempts = []
        if self._owned:
            self._owned = False
            # Closing waits for a scheduler that may be gone, and Ctrl-C must not.
            with contextlib.suppress(TimeoutError):
                in_background(self._client.close, 0.5)


def _settle(outcome: Future[Played], attempt: Future[Played]) -> None:
    """The first attempt to end decides, so a chunk that was sent twice counts once."""
    with contextlib.suppress(InvalidStateError):
        if attempt.cancelled():
            outcome.set_exception(CardsimError("The connection to the Dask scheduler was lost."))
        elif (error := attempt.exception()) is None:
            outcome.set_result(attempt.result())
        elif isinstance(error, InputError):
            outcome.set_exception(error)
        else:
            outcome.set_exception(CardsimError(f"The cluster failed to play some games: {error!r}."))
