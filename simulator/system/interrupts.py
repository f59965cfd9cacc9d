"""Ctrl-C and SIGTERM: prompt everywhere, but never in the middle of the bookkeeping."""

import _thread
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from queue import Empty, SimpleQueue
from typing import Any, TypeVar, cast

T = TypeVar("T")
_TICK_SECONDS = 0.1
handled: list[int] = []  # each signal that a handler of ours has met


@contextmanager
def _handling(handler: Callable[..., object]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = {number: signal.signal(number, handler) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, old in before.items():
            signal.signal(number, old)


def interrupt(number: int, frame: object) -> None:
    handled.append(number)
    raise KeyboardInterrupt


def interruptible() -> AbstractContextManager[None]:
    """Makes SIGTERM act like Ctrl-C."""
    return _handling(interrupt)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Holds an interrupt back until the block is done."""
    before = len(handled)
    with _handling(lambda number, _: handled.append(number)):
        yield
    if len(handled) > before and threading.current_thread() is threading.main_thread():
        raise KeyboardInterrupt


def in_background(work: Callable[[], T], timeout: float = float("inf")) -> T:
    """For work that would not notice Ctrl-C for seconds, such as compiling, or that may never end."""
    outcome: SimpleQueue[tuple[Any, BaseException | None]] = SimpleQueue()

    def run() -> None:
        try:
            outcome.put((work(), None))
        except BaseException as error:
            outcome.put((None, error))

    # Ctrl-C can break the locks within `Thread.start` and a `Future`, which are also several times slower.
    _thread.start_new_thread(run, ())
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        try:
            result, error = outcome.get(timeout=_TICK_SECONDS)  # on Windows, Ctrl-C does not end a wait
        except Empty:
            continue
        if error:
            raise error
        return cast("T", result)
    raise TimeoutError
