"""One chunk on a Dask cluster, however often it is sent."""

import contextlib
import pickle
import time
import uuid
from concurrent.futures import CancelledError, Future, InvalidStateError
from dataclasses import dataclass, field
from typing import Any

from ....core.errors import CardsimError, InputError
from ..schedule import Played
from .child import CutOff
from .worker import Job, play_job

NAME = "play_job"


@dataclass(frozen=True)
class _Order:
    """Unpickling it plays the job. A worker that lacks cardsim would die of a task that named our code."""

    job: Job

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
class Task:
    job: Job
    sent: float = 0
    outcome: Future[Played] = field(default_factory=Future)
    attempts: list[Any] = field(default_factory=list)  # Dask's futures
    losses: int = 0
    loss: str | None = None  # why it must be sent again

    def send(self, client: Any, **placing: object) -> None:
        order, key = pickle.dumps(_Order(self.job)), f"{NAME}-{uuid.uuid4().hex}"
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
