"""Ctrl-C and SIGTERM: prompt everywhere, but never in the middle of the bookkeeping."""

import _thread
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from queue import Empty, SimpleQueue
from types import FrameType
from typing import Any, TypeVar, cast

T = TypeVar("T")
_TICK_SECONDS = 0.1
handled: list[int] = []  # each signal that a handler of ours has met
INTERRUPTED = 130  # the exit status
_PATIENCE_SECONDS = 2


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


def _interrupt(number: int, frame: object) -> None:
    handled.append(number)
    raise KeyboardInterrupt


def interruptible() -> AbstractContextManager[None]:
    """Makes SIGTERM act like Ctrl-C."""
    return _handling(_interrupt)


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


def _on_interrupt(number: int, frame: FrameType | None) -> None:
    """An exception inside an import may be printed, swallowed or turned into another, so none is raised."""
    while frame:
        code = frame.f_code
        is_loading = code.co_name == "<module>" and frame.f_globals.get("__name__") != "__main__"
        if is_loading or code.co_filename.startswith("<frozen importlib"):
            os._exit(INTERRUPTED)
        frame = frame.f_back
    _interrupt(number, frame)


def _on_dropped(dropped: Any) -> None:
    """Python drops an exception that is raised in a finalizer or a callback, so Ctrl-C is pressed again."""
    if isinstance(dropped.exc_value, KeyboardInterrupt):
        threading.Timer(0.01, _thread.interrupt_main).start()
    else:
        sys.__unraisablehook__(dropped)


def _watch(signals: socket.socket) -> None:
    """No handler runs while the main thread is in compiled code, which may never return."""
    before = 0
    while True:
        if signal.SIGINT in signals.recv(64):
            time.sleep(_PATIENCE_SECONDS)
            if len(handled) == before and "pdb" not in sys.modules:  # which takes Ctrl-C for itself
                os._exit(INTERRUPTED)
            before = len(handled)


def take_ctrl_c() -> None:
    """From now on it ends the command anywhere: in Python, an import, a finalizer or compiled code."""
    signals, sender = socket.socketpair()
    sender.setblocking(False)
    signal.set_wakeup_fd(sender.detach(), warn_on_full_buffer=False)
    threading.Thread(target=_watch, args=[signals], daemon=True).start()
    sys.unraisablehook = _on_dropped
    signal.signal(signal.SIGINT, _on_interrupt)
