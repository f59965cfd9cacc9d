"""Plays a batch under watch, so that a decision or a rule that never ends is noticed."""

import ctypes
import math
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import Generic, TypeVar

from ..compiler.cache import compiling
from ..core.options import Option
from ..players.places import innermost_place
from .batch import Batch

T = TypeVar("T")
_TICK = 0.05
DECISION_LIMIT = Option("CARDSIM_DECISION_SECONDS", 5.0, "The time allowed for one decision", 0.1, 1e6)


def decision_limit() -> float:
    return float(DECISION_LIMIT.parse(os.environ.get(DECISION_LIMIT.name, DECISION_LIMIT.default)))  # type: ignore[arg-type]


class Watched(threading.Thread, Generic[T]):
    """Work that starts at once. Compiled code cannot be stopped, so its thread may be left behind."""

    result: T

    def __init__(self, work: Callable[[], T], progress: Callable[[], object] = int) -> None:
        super().__init__(daemon=True)
        self._work, self._progress = work, progress
        self.error: BaseException | None = None
        self.start()

    def run(self) -> None:
        try:
            self.result = self._work()
        except BaseException as error:
            self.error = error

    def ends(self, limit: float | None = None, each_tick: Callable[[], None] = lambda: None) -> bool:
        """False once it has made no progress for `limit` seconds, or else as long as a decision may take."""
        limit, reached, ticks = limit or decision_limit(), None, 0
        # Counting ticks, and not the clock, keeps a suspended process from looking stuck.
        while ticks * _TICK < limit:
            self.join(_TICK)
            if not self.is_alive():
                return True
            each_tick()
            before, reached = reached, self._progress()
            ticks = ticks + 1 if reached == before and not compiling.is_set() else 0
        return False

    def stop(self) -> str | None:
        """It can be stopped only in a user's Python. Gives that line."""
        frame = sys._current_frames().get(self.ident or 0) if self.is_alive() else None
        where = innermost_place(reversed([*traceback.walk_stack(frame)])) if frame else None
        if where:
            thread = ctypes.c_ulong(self.ident or 0)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(SystemExit))
        return where


def play_watched(
    batch: Batch, limit: float, seconds: float = math.inf, abandoned: Callable[[], bool] = bool
) -> Watched[bool] | None:
    """Plays the deals that start within `seconds`. Gives its thread if one decision outlasts `limit`."""
    deadline, harness = time.monotonic() + seconds, batch.harness

    def each_tick() -> None:
        if abandoned():
            raise InterruptedError
        if time.monotonic() > deadline:
            batch.stop_after_this_deal()

    try:
        thread = Watched(batch.play, lambda: (harness.deal, harness.seating, batch.state.moves_made))
        return None if thread.ends(limit, each_tick) else thread
    finally:
        harness.cancelled = True


def play_here(batch: Batch, seconds: float) -> None:
    """On the caller's thread, where pdb and Ctrl-C work."""
    timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), batch.stop_after_this_deal)
    timer.daemon = True
    timer.start()
    try:
        batch.play()
    finally:
        timer.cancel()
