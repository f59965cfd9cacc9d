"""Ctrl-C and SIGTERM: prompt everywhere, but never in the middle of the bookkeeping."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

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
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    deadline = time.monotonic() + timeout
    while not future.done() and time.monotonic() < deadline:
        wait([future], _TICK_SECONDS)  # on Windows, Ctrl-C does not end a wait
    return future.result(0)
