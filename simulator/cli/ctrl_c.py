"""Ctrl-C ends a command wherever it finds it: in Python, in an import, in a finalizer or in compiled code."""

import _thread
import os
import signal
import socket
import sys
import threading
import time
from types import FrameType
from typing import Any

from ..system.interrupts import handled, interrupt

INTERRUPTED = 130  # the exit status
_PATIENCE_SECONDS = 2


def _on_interrupt(number: int, frame: FrameType | None) -> None:
    """An exception inside an import may be printed, swallowed or turned into another, so none is raised."""
    while frame:
        code = frame.f_code
        is_loading = code.co_name == "<module>" and frame.f_globals.get("__name__") != "__main__"
        if is_loading or code.co_filename.startswith("<frozen importlib"):
            os._exit(INTERRUPTED)
        frame = frame.f_back
    interrupt(number, frame)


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
    signals, sender = socket.socketpair()
    sender.setblocking(False)
    signal.set_wakeup_fd(sender.detach(), warn_on_full_buffer=False)
    threading.Thread(target=_watch, args=[signals], daemon=True).start()
    sys.unraisablehook = _on_dropped
    signal.signal(signal.SIGINT, _on_interrupt)
