"""Plays chunks on a Dask cluster."""

import contextlib
import logging
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, InvalidStateError
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ..engine.errors import CardsimError, InputError
from ..engine.watch import decision_limit
from ..planning.specs import Source
from .child import ChildLost
from .growth import Demand
from .ingredients import ingredients
from .interrupts import in_background
from .record import Record, StrategyRecord
from .schedule import Chunk, Played
from .worker import Job, Parcel, build_of, play_job, refuse_other_build

log = logging.getLogger("cardsim")
CONNECT_SECONDS = 4
ANSWER_SECONDS = 15
STUCK_SECONDS = 30  # a chunk takes under a second, but a worker's first one may need compiling
MOST_LOSSES = 3  # of one chunk, before the chunk is taken for the cause
_SURVEY_SECONDS = 1
_DASK_LOGS = (
    "distributed.client",
    "distributed.core",
    "distributed.batched",
    "tornado.application",
    "asyncio",
)
_this_thread = threading.local()
_LOST = "The connection to the Dask scheduler was lost."


def _is_for_the_user(_: logging.LogRecord) -> bool:
    """Our own client logs a traceback for a lost connection, which we put in plain words."""
    return not hasattr(_this_thread, "serves_our_client")


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--cluster needs Dask. Install cardsim with its `dask` extra: pip install '.[dask]'"
        ) from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}: {error}. "
            "Check the address, or start one with `dask scheduler`."
        ) from None
    client.loop.add_callback(setattr, _this_thread, "serves_our_client", True)
    for name in _DASK_LOGS:
        logging.getLogger(name).addFilter(_is_for_the_user)
    return client


def _parcel(saved: StrategyRecord, source: Source) -> Parcel:
    files, home = (source.file.files, str(source.file.path.parent)) if source.file else ({}, "")
    return Parcel(saved, ingredients(source), files, home)


@contextlib.contextmanager
def _connected() -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise CardsimError(f"The Dask scheduler has not answered for {ANSWER_SECONDS} s.") from None
    except Exception:  # Dask has no one type for a closed connection
        raise CardsimError(_LOST) from None


@dataclass
class _Task:
    job: Job
    sent: float = 0
    outcome: Future[Played] = field(default_factory=Future)
    attempts: list[Future[Played | CardsimError]] = field(default_factory=list)
    losses: int = 0
    loss: str | None = None  # why it must be sent again

    def settle(self, attempt: Future[Played | CardsimError]) -> None:
        """The first attempt to end decides, so a chunk that was sent twice counts once."""
        from distributed import KilledWorker

        answer = CardsimError(_LOST) if attempt.cancelled() else attempt.exception() or attempt.result()
        if isinstance(answer, KilledWorker):
            answer = ChildLost(
                f"each worker that took them was lost, the last at {answer.last_worker.address}"
            )
        with contextlib.suppress(InvalidStateError):
            if isinstance(answer, Played):
                self.outcome.set_result(answer)
            elif isinstance(answer, ChildLost):
                self.loss = str(answer)
            else:
                self.outcome.set_exception(_in_plain_words(answer))

    def abandon(self) -> None:
        while self.attempts:
            self.attempts.pop().cancel()


def _in_plain_words(error: BaseException) -> CardsimError:
    if isinstance(error, CardsimError):
        return error
    if isinstance(error, ImportError) or "deserializ" in str(error):
        return InputError(
            "The scheduler or a worker lacks this version of cardsim. Install it on every machine."
        )
    return CardsimError(f"The cluster failed to play some games: {error!r}.")


class ClusterPool:
    """A lost worker's chunks are played again. A stuck worker's are also sent to the others."""

    def __init__(self, cluster: Any, record: Record, sources: Sequence[Source]) -> None:
        self._record, self._build, self._limit = record, build_of(record.game.name), decision_limit()
        self._parcels = [_parcel(*pair) for pair in zip(record.strategies, sources, strict=True)]
        self._owned = isinstance(cluster, str)
        self._client = _connect(cluster) if self._owned else cluster
        self._demand = Demand(self._client)
        self._tasks: list[_Task] = []
        self._threads: dict[str, int] = {}
        self._holding: dict[tuple[str, Any], float] = {}  # since when each worker has had each chunk
        self._stuck: set[str] = set()
        self._surveyed, self._waiting = -float(_SURVEY_SECONDS), False
        try:
            self._check_workers()
        except BaseException:
            self.close()
            raise

    @property
    def _patience(self) -> float:
        """A worker that is waiting out a slow decision is not stuck."""
        return STUCK_SECONDS + self._limit

    def _check_workers(self) -> None:
        """Each job checks its worker too, which covers those that join later or do not answer now."""
        answers: dict[str, Any] = {}
        asking = partial(self._client.run, build_of, self._record.game.name, on_error="return")
        with _connected(), contextlib.suppress(TimeoutError):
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
        stuck = {worker for (worker, _), since in self._holding.items() if now - since > self._patience}
        for worker in stuck - self._stuck:
            log.warning(
                f"The worker {worker} seems stuck: no answer for {self._patience:.0f} s. "
                "Any others take over its games."
            )
        self._stuck = stuck

    def _forget_finished(self) -> None:
        tasks, self._tasks = self._tasks, []
        for task in tasks:
            if task.outcome.done():
                task.abandon()
            else:
                self._tasks.append(task)

    def _send_lost_again(self) -> None:
        lost = [task for task in self._tasks if task.loss]
        for task in lost:
            task.losses += 1
            if task.losses >= MOST_LOSSES:
                raise CardsimError(
                    f"The same games of table {task.job.chunk.table} were cut off {task.losses} times: "
                    f"{task.loss}. See the workers' logs, and whether they run out of memory or time."
                )
        for loss in dict.fromkeys(task.loss for task in lost):
            log.warning(f"Some games were cut off: {loss}. They are played again.")
        for task in lost:
            task.loss = None
            self._send(task)

    def _survey(self, now: float) -> None:
        if self._client.status != "running":
            raise CardsimError(_LOST)
        self._forget_finished()
        with _connected():
            ask, scheduler = (
                partial(self._client.sync, callback_timeout=ANSWER_SECONDS),
                self._client.scheduler,
            )
            self._threads, processing = ask(scheduler.ncores), ask(scheduler.processing)
            self._demand.review(sum(self._threads.values()), len(self._tasks), now)
        self._find_stuck(processing, now)
        self._send_lost_again()
        if not self._threads and not self._waiting:
            log.warning("The cluster has no workers. Waiting for one to join.")
        self._waiting = not self._threads
        for task in self._tasks if self._stuck and self._healthy() else ():
            if now - task.sent > self._patience:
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
        with _connected():
            attempt = self._client.get_executor(pure=False, **avoiding).submit(play_job, task.job)
        task.sent = time.monotonic()
        task.attempts.append(attempt)
        attempt.add_done_callback(task.settle)

    def submit(self, chunk: Chunk) -> Future[Played]:
        record, table = self._record, self._record.tables[chunk.table]
        parcels = {entrant.source: self._parcels[entrant.source] for entrant in table.entrants}
        task = _Task(
            Job(self._build, record.game.name, record.study["seed"], table, parcels, chunk, self._limit)
        )
        self._tasks.append(task)
        self._send(task)
        return task.outcome

    def close(self) -> None:
        self._demand.withdraw()
        while self._tasks:
            self._tasks.pop().abandon()
        if self._owned:
            self._owned = False
            # Closing waits for a scheduler that may be gone, and Ctrl-C must not.
            with contextlib.suppress(TimeoutError):
                in_background(self._client.close, 0.5)
