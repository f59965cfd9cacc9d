"""The connection to a Dask scheduler, with its failures in plain words."""

import contextlib
import logging
import threading
from collections.abc import Iterator
from typing import Any

from ....core.errors import CardsimError, InputError

ANSWER_SECONDS = 15
LOST = "The connection to the Dask scheduler was lost."
_DASK_LOGS = (
    "distributed.client",
    "distributed.core",
    "distributed.batched",
    "tornado.application",
    "asyncio",
)
_this_thread = threading.local()


def _is_for_the_user(_: logging.LogRecord) -> bool:
    """Our own client logs a traceback for a lost connection, which we put in plain words."""
    return not hasattr(_this_thread, "serves_our_client")


def connect(address: str, seconds: float) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--cluster needs Dask. Install cardsim with its `dask` extra: pip install ".[dask]"'
        ) from None
    try:
        client = Client(address, timeout=seconds, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}: {error}. "
            "Check the address, or start one with `dask scheduler`."
        ) from None
    client.loop.add_callback(setattr, _this_thread, "serves_our_client", True)
    for name in _DASK_LOGS:
        logging.getLogger(name).addFilter(_is_for_the_user)
    return client


@contextlib.contextmanager
def connected() -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise CardsimError(f"The Dask scheduler has not answered for {ANSWER_SECONDS} s.") from None
    except Exception:  # Dask has no one type for a closed connection
        raise CardsimError(LOST) from None
