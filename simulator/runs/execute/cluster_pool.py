"""Plays chunks on a Dask cluster."""

import contextlib
import logging
import pickle
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, InvalidStateError
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ...core.errors import CardsimError, InputError, log
from ...core.hook_files import HookFile
from ...play.batch import Setup
from ...play.learners import train_learners
from ...play.watch import decision_limit
from ...studies.specs import Source
from ...system.interrupts import in_background
from ...user_rules.attach import file_identity
from ..store.folder import Code
from ..store.record import FileRecord, Record, StrategyRecord, ingredients
from .chunks import Chunk, Played
from .cluster_worker import ChunkJob, CutOff, Parcel, build_of, play_job, refuse_other_build

CONNECT_SECONDS = 4
_ANSWER_SECONDS = 15
_STUCK_SECONDS = 30  # a chunk takes under a second, but a worker's first one may need compiling
_MOST_LOSSES = 3  # of one chunk, before the chunk is taken for the cause
_SURVEY_SECONDS = 1
_LULL_SECONDS = 3  # a short lull must not withdraw a request that a batch system is still queueing
# Dask counts a task that has never run as 0.5 s, and wants a thread for every 5 s. This asks for double.
_TASKS_A_THREAD = 20
_TASK_NAME = "play_job"
_LOST = "The connection to the Dask scheduler was lost."
_DASK_LOGS = (
    "distributed.client",
    "distributed.core",
    "distributed.batched",
    "tornado.application",
    "asyncio",
)
_this_thread = threading.local()


def _is_for_the_user(_: logging.LogRecord) -> bool:
    """Our own client logs a traceback for a lost connection, which we put in plain words."""
    return not hasattr(_this_thread, "serves_our_client")


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--cluster needs Dask. Install cardsim with its `dask` extra: pip install ".[dask]"'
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


@contextlib.contextmanager
def _connected() -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise CardsimError(f"The Dask scheduler has not answered for {_ANSWER_SECONDS} s.") from None
    except Exception:  # Dask has no one type for a closed connection
        raise CardsimError(_LOST) from None


@dataclass(frozen=True)
class _Order:
    """Unpickling it plays the job. A worker that lacks cardsim would die of a task that named our code."""

    job: ChunkJob

    def __reduce__(self) -> tuple[Any, ...]:
        return play_job, (self.job,)


async def _answer(attempt: Any) -> Played | CardsimError:
    from distributed import KilledWorker

    try:
        answer: Played | CardsimError = await attempt
        return answer
    except KilledWorker as error:
        return CutOff(f"each worker that took them was lost, the last at {error.last_worker.address}")
    except (OSError, CancelledError):
        return CutOff("their results did not arrive")
    except (ImportError, AttributeError) as error:
        return InputError(f"A worker lacks this version of cardsim ({error}). Install it there.")
    except Exception as error:
        return CardsimError(f"The cluster failed to play some games: {error!r}.")


@dataclass(eq=False)
class _Task:
    """One chunk, however often it is sent."""

    job: ChunkJob
    sent: float = 0
    outcome: Future[Played] = field(default_factory=Future)
    attempts: list[Any] = field(default_factory=list)  # Dask's futures
    losses: int = 0
    loss: str | None = None  # why it must be sent again

    def send(self, client: Any, **placing: object) -> None:
        order, key = pickle.dumps(_Order(self.job)), f"{_TASK_NAME}-{uuid.uuid4().hex}"
        self.sent, self.loss = time.monotonic(), None
        self.attempts.append(client.submit(pickle.loads, order, key=key, **placing))
        client.loop.add_callback(self._follow, self.attempts[-1])

    async def _follow(self, attempt: Any) -> None:
        """The first attempt to end decides, so a chunk that was sent twice counts once."""
        answer = await _answer(attempt)
        attempt.release()
        with contextlib.suppress(InvalidStateError):
            if isinstance(answer, Played):
                self.outcome.set_result(answer)
            elif isinstance(answer, CutOff):
                self.loss = str(answer)
            else:
                self.outcome.set_exception(answer)


def _parcel(saved: StrategyRecord, source: Source) -> Parcel[StrategyRecord]:
    files, home = (source.file.data.files, str(source.file.path.parent)) if source.file else ({}, "")
    return Parcel(replace(saved, fingerprint=source.fingerprint), files, home, ingredients(source))


def _file_parcel(saved: FileRecord, file: HookFile) -> Parcel[FileRecord]:
    home = str(file.path.parent) if file.path else ""
    return Parcel(replace(saved, fingerprint=file_identity(file)), file.contents, home, {})


class ClusterPool:
    """A lost worker's chunks are played again. A stuck worker's are also sent to the others."""

    def __init__(self, cluster: Any, record: Record, code: Code, setups: Callable[[int], Setup]) -> None:
        self._setups = setups
        self._record, self._build, self._limit = record, build_of(record.built_in_game), decision_limit()
        self._files = [_file_parcel(*pair) for pair in zip(record.hook_files, code.game.files, strict=True)]
        self._parcels = [_parcel(*pair) for pair in zip(record.strategies, code.sources, strict=True)]
        self._owned = isinstance(cluster, str)
        self._client = _connect(cluster) if self._owned else cluster
        self._demand: list[Any] = []  # Dask forgets a task when its future is dropped
        self._busy_until = 0.0
        self._tasks: list[_Task] = []
        self._threads: dict[str, int] = {}
        self._holding: dict[tuple[str, Any], float] = {}  # since when each worker has had each chunk
        self._stuck: set[str] = set()
        self._stand_ins: list[str] = []  # the other workers, while any is stuck
        self._surveyed, self._waiting = -float(_SURVEY_SECONDS), False
        try:
            self._check_workers()
        except BaseException:
            self.close()
            raise

    @property
    def _patience(self) -> float:
        """A worker that is waiting out a slow decision is not stuck."""
        return _STUCK_SECONDS + self._limit

    def _check_workers(self) -> None:
        """Each job checks its worker too, which covers those that join later or do not answer now."""
        answers: dict[str, Any] = {}
        asking = partial(self._client.run, build_of, self._record.built_in_game, on_error="return")
        with _connected(), contextlib.suppress(TimeoutError):
            answers = in_background(asking, CONNECT_SECONDS)
        for worker, answer in answers.items():
            if isinstance(answer, ImportError | AttributeError):
                raise InputError(
                    f"The worker {worker} lacks this version of cardsim ({answer}). Install it there."
                )
            if isinstance(answer, str):
                refuse_other_build(self._build, answer, worker)

    def _find_stuck(self, processing: dict[str, Any], now: float) -> None:
        held = [
            (worker, key) for worker, keys in processing.items() for key in keys if _TASK_NAME in str(key)
        ]
        self._holding = {pair: self._holding.get(pair, now) for pair in held}
        stuck = {worker for (worker, _), since in self._holding.items() if now - since > self._patience}
        for worker in stuck - self._stuck:
            log.warning(
                f"The worker {worker} seems stuck: no answer for {self._patience:.0f} s. "
                "Any others take over its games."
            )
        self._stuck = stuck
        self._stand_ins = [worker for worker in self._threads if stuck and worker not in stuck]

    def _forget(self, tasks: set[_Task]) -> None:
        """Calls off whatever still plays for them."""
        self._tasks = [task for task in self._tasks if task not in tasks]
        if playing := [attempt for task in tasks for attempt in task.attempts if not attempt.done()]:
            with contextlib.suppress(CardsimError), _connected():
                self._client.cancel(playing)

    def _send_lost_again(self) -> None:
        lost = [task for task in self._tasks if task.loss]
        for task in lost:
            task.losses += 1
            if task.losses >= _MOST_LOSSES:
                raise CardsimError(
                    f"The same games of table {task.job.chunk.table} were cut off {task.losses} times: "
                    f"{task.loss}. See the workers' logs, and whether they run out of memory or time."
                )
        for loss in dict.fromkeys(task.loss for task in lost):
            log.warning(f"Some games were cut off: {loss}. They are played again.")
        for task in lost:
            self._send(task)

    def _ask_to_grow(self, now: float) -> None:
        """Dask sizes an adaptive cluster by the seconds of work in its queue.

        That many real chunks would fill the memory, so it is shown tasks that no worker can take.
        """
        threads = sum(self._threads.values())
        if len(self._tasks) > threads:  # not so near the end of a run, or once the client is the slower part
            self._busy_until = now + _LULL_SECONDS
        wanted = _TASKS_A_THREAD * threads if now < self._busy_until else 0
        del self._demand[wanted:]
        if lacking := range(len(self._demand), wanted):
            self._demand += self._client.map(
                int, lacking, key="waiting_games", pure=False, resources={"cardsim-more-workers": 1}
            )

    def _survey(self, now: float) -> None:
        if self._client.status != "running":
            raise CardsimError(_LOST)
        self._forget({task for task in self._tasks if task.outcome.done()})
        with _connected():
            ask = partial(self._client.sync, callback_timeout=_ANSWER_SECONDS)
            scheduler = self._client.scheduler
            self._threads, processing = ask(scheduler.ncores), ask(scheduler.processing)
            self._ask_to_grow(now)
        self._find_stuck(processing, now)
        self._send_lost_again()
        if not self._threads and not self._waiting:
            log.warning("The cluster has no workers. Waiting for one to join.")
        self._waiting = not self._threads
        for task in self._tasks:
            if self._stand_ins and now - task.sent > self._patience:
                self._send(task)

    def capacity(self) -> int:
        if time.monotonic() - self._surveyed >= _SURVEY_SECONDS:
            self._survey(time.monotonic())
            self._surveyed = time.monotonic()
        return 2 * sum(self._threads.values()) + 1

    def _send(self, task: _Task) -> None:
        avoiding = {"workers": self._stand_ins, "allow_other_workers": True} if self._stand_ins else {}
        with _connected():
            task.send(self._client, **avoiding)

    def submit(self, chunk: Chunk) -> Future[Played]:
        record, table = self._record, self._record.tables[chunk.table]
        parcels = {entrant.source: self._parcels[entrant.source] for entrant in table.entrants}
        game = record.built_in_game, record.study["game"], self._files
        weights = {key: one.content for key, one in train_learners(self._setups(chunk.table)).items()}
        task = _Task(
            ChunkJob(self._build, *game, parcels, record.study["seed"], table, chunk, self._limit, weights)
        )
        self._tasks.append(task)
        self._send(task)
        return task.outcome

    def close(self) -> None:
        self._demand.clear()
        self._forget({*self._tasks})
        if self._owned:
            self._owned = False
            # Closing waits for a scheduler that may be gone, and Ctrl-C must not.
            with contextlib.suppress(TimeoutError):
                in_background(self._client.close, 0.5)
