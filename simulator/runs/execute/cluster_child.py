"""Makes calls in a child process. Compiled code cannot be stopped in its thread, but a process can be killed.

All of a worker's threads share one child, so a strategy is loaded and compiled once. It is not from
`multiprocessing`, which allows no children to a worker under a nanny.
"""

import contextlib
import itertools
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from typing import IO, Any

from ...core.errors import CardsimError

IDLE_SECONDS = 60
_TICK_SECONDS = 0.2
_children: dict[frozenset[tuple[str, str]], "Child"] = {}
_lock = threading.Lock()  # over `_children`, and over each one's users and answers


class CutOff(CardsimError):
    """No answer came, through no known fault of the call. It may be made again."""


def _received(stream: IO[bytes]) -> Iterator[Any]:
    with contextlib.suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(stream)


def _sender(stream: IO[bytes]) -> Callable[..., None]:
    """For several threads. That the other end is gone shows in `_received`."""
    lock = threading.Lock()

    def send(*message: object) -> None:
        with lock, contextlib.suppress(OSError):
            pickle.dump(message, stream, pickle.HIGHEST_PROTOCOL)
            stream.flush()

    return send


class Child:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self.retired = False  # it gets no new users, and is killed when its last one leaves
        self.users, self.last_used = 0, time.monotonic()
        self._answers: dict[int, Future[Any]] = {}
        self._numbers = itertools.count()
        self._lost: CutOff | None = None
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), **environment},
            start_new_session=True,  # Ctrl-C is for the worker
        )
        assert self._process.stdin
        self._send = _sender(self._process.stdin)
        for duty in (self._listen, self._kill_when_unused):
            threading.Thread(target=duty, daemon=True).start()

    def submit(self, function: Callable[[Any], object], argument: object) -> Future[Any]:
        """`function` must return its errors, and not raise them."""
        answer: Future[Any] = Future()
        with _lock:
            if self._lost:
                raise self._lost
            self._answers[number := next(self._numbers)] = answer
        self._send(number, function, argument)
        return answer

    def _listen(self) -> None:
        with self._process.stdout as stream:
            for number, value in _received(stream):
                self._answers.pop(number).set_result(value)
        self._process.kill()
        status = self._process.wait()
        with _lock:
            cause = signal.strsignal(-status) if status < 0 else f"status {status}"
            self.retired, self._lost = True, CutOff(f"the process that played them ended ({cause})")
        for answer in self._answers.values():
            answer.set_exception(self._lost)

    def _kill_when_unused(self) -> None:
        unused = False
        while not unused:
            time.sleep(_TICK_SECONDS)
            with _lock:
                unused = not self.users and (self.retired or time.monotonic() - self.last_used > IDLE_SECONDS)
                if unused:
                    self.retired = True
        self._process.kill()
        with contextlib.suppress(OSError):
            self._process.stdin.close()


@contextlib.contextmanager
def child_with(environment: Mapping[str, str]) -> Iterator[Child]:
    key = frozenset(environment.items())
    with _lock:
        if key not in _children or _children[key].retired:
            _children[key] = Child(environment)
        child = _children[key]
        child.users += 1
    try:
        yield child
    finally:
        with _lock:
            child.users, child.last_used = child.users - 1, time.monotonic()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the worker, and Windows has no sessions
    # What a strategy prints or reads must stay out of the pipes.
    requests, send = os.fdopen(os.dup(0), "rb"), _sender(os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def answer(number: int, function: Callable[[Any], object], argument: object) -> None:
        send(number, function(argument))

    for request in _received(requests):
        threading.Thread(target=answer, args=request, daemon=True).start()
    os._exit(0)  # the pipe closes however the parent ends, so no child outlives it


if __name__ == "__main__":
    _serve()
