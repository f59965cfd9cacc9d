"""Python that compiled code calls. No exception can pass through that code, so each is kept for afterwards.

Ctrl-C raises wherever Python happens to be, which may be on a callback's first instruction, before any `try`.
ctypes would drop that exception and give the kernel a stray number. So no signal raises within this file.
"""

import ctypes
import threading
from _signal import SIGINT, SIGTERM, getsignal, signal  # type: ignore[import-not-found]  # 10x quicker
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar

from ..core.harness import Harness
from ..core.primitives.structs import Address, NativeFunction

T = TypeVar("T")


class Callbacks:
    def __init__(self, harness: Harness) -> None:
        self.error: BaseException | None = None  # the first that plain Python raised for the kernel
        self.failed_at: Address = 0  # the argument of the callback that raised it
        self._harness = harness
        self._callbacks: list[Any] = []

    def _stop(self, error: BaseException, argument: Address = 0) -> None:
        if self.error is None:
            self.error, self.failed_at = error, argument
        self._harness.cancelled = True

    def callback(self, function: Callable[[int], int | None], unrecorded: Any = ()) -> Address:
        """An `unrecorded` exception only gives 0, as it would in compiled code."""

        def guarded(argument: int) -> int:
            try:
                return 0 if self.error else function(argument) or 0
            except unrecorded:
                return 0
            except BaseException as error:
                self._stop(error, argument)
                return 0

        self._callbacks.append(NativeFunction(guarded))
        return ctypes.cast(self._callbacks[-1], ctypes.c_void_p).value or 0

    def interruptibly(self, work: Callable[[], T]) -> T:
        """Runs code that may call back. Ctrl-C ends it and is raised, even if a player has caught it."""
        if not self._callbacks or threading.current_thread() is not threading.main_thread():
            return work()
        before = {number: one for number in (SIGTERM, SIGINT) if callable(one := getsignal(number))}
        raised: list[BaseException] = []

        def handle(number: int, frame: FrameType | None) -> None:
            try:
                before[number](number, frame)
            except BaseException as error:
                raised.append(error)
                self._stop(error)
                if frame and frame.f_globals is not globals():
                    raise

        try:
            for number in before:
                signal(number, handle)
            return work()
        finally:
            for number, handler in before.items():
                signal(number, handler)
            if raised:
                raise raised[0]
