"""Ctrl-C and SIGTERM: prompt everywhere, but never in the middle of the bookkeeping."""

import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

T = TypeVar("T")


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


def interruptible() -> AbstractContextManager[None]:
    """Makes SIGTERM act like Ctrl-C."""
    return _handling(signal.default_int_handler)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Holds an interrupt back until the block is done."""
    caught = []
    with _handling(lambda number, _: caught.append(number)):
        yield
    if caught:
        raise KeyboardInterrupt


def in_background(work: Callable[[], T], timeout: float | None = None) -> T:
    """For work that would not notice Ctrl-C for seconds, such as compiling, or that may never end."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future.result(timeout)
