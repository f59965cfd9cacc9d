"""The `cardsim` process, and its exit status. It imports little, so that Ctrl-C is in hand from the start."""

import gc
import os
import signal
import sys
from types import FrameType


def _on_interrupt(number: int, frame: FrameType | None) -> None:
    """An exception inside an import may be printed, swallowed or turned into another, so none is raised."""
    while frame:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            os._exit(130)
        frame = frame.f_back
    raise KeyboardInterrupt


def exit_status() -> int:
    from ..engine.errors import CardsimError, InputError
    from .app import app

    try:
        app(prog_name="cardsim")
    except SystemExit as ending:
        return int(ending.code or 0)
    except KeyboardInterrupt:
        return 130
    except (CardsimError, OSError) as error:
        from .output import say

        say(f"Error: {error}", sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    return 0


def _run() -> int:
    import logging

    from .streams import allow_any_text, is_closed_pipe

    # Our arrays are small, and idle BLAS threads spin on the cores that play.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's own allocator holds on to freed memory.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Once the large libraries are loaded, a full search for garbage takes a fifth of a second.
    gc.set_threshold(*gc.get_threshold()[:2], 100)
    logger = logging.getLogger("cardsim")
    # This handler follows `sys.stderr` when it is redirected, and so writes above a progress bar.
    handler = logging.lastResort or logging.StreamHandler()
    handler.setLevel(logging.INFO)
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    allow_any_text()
    status = exit_status()
    try:
        sys.stdout.flush()
    except OSError as error:
        return status if is_closed_pipe(error) else status or 1
    return status


def main() -> None:
    # A thread may be stuck in a strategy or deep in the compiler, so the interpreter is not torn down.
    try:
        signal.signal(signal.SIGINT, _on_interrupt)
        os._exit(_run())
    except KeyboardInterrupt:
        os._exit(130)
