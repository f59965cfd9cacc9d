"""The `cardsim` process, and its exit status. It imports little, so that Ctrl-C is in hand from the start."""

import gc
import os
import signal
import sys
from contextlib import ExitStack


def exit_status(until_exit: ExitStack | None = None) -> int:
    """A thread of a user's may outlive the command, so what the command redirects stays so `until_exit`."""
    from ..core.errors import CardsimError, InputError
    from ..system.interrupts import handled
    from .app import app
    from .output import say

    status, signals = 0, len(handled)
    try:
        with ExitStack() as until_return:
            app(prog_name="cardsim", obj=until_exit or until_return)
    except SystemExit as ending:
        status = int(ending.code or 0)
    except KeyboardInterrupt:
        status = 130
    except Exception as error:
        if len(handled) > signals:  # a library has turned Ctrl-C into another exception
            return 130
        if not isinstance(error, CardsimError | OSError):
            raise
        say(f"Error: {error}", sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    return 130 if len(handled) > signals else status


def _run() -> None:
    import logging

    from ..system.interrupts import take_ctrl_c
    from .output import is_closed_pipe

    take_ctrl_c()
    # Our arrays are small, and idle BLAS threads spin on the cores that play.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's own allocator holds on to freed memory.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Imports make many objects and little garbage, and a full search among them takes a fifth of a second.
    gc.set_threshold(5000, 10, 100)
    logger = logging.getLogger("cardsim")
    # This handler follows `sys.stderr` when it is redirected, and so writes above a progress bar.
    handler = logging.lastResort or logging.StreamHandler()
    handler.setLevel(logging.INFO)
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    for stream in (sys.stdout, sys.stderr):  # a path that is not UTF-8 is shown with escapes
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    stdout, until_exit = sys.stdout, ExitStack()
    status = exit_status(until_exit)
    try:
        stdout.flush()
    except OSError as error:
        status = status if is_closed_pipe(error) else status or 1
    os._exit(status)


def main() -> None:
    # A thread may be stuck in a strategy or deep in the compiler, so the interpreter is not torn down.
    try:
        signal.signal(signal.SIGINT, lambda *_: os._exit(130))
        _run()
    except KeyboardInterrupt:
        os._exit(130)
