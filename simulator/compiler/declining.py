"""The compiler's way of saying no. Importing this does not import numba."""

import linecache
import threading

from ..core.errors import StrategyError

STOP = "cardsim_stop"  # the symbol of `note_stop`
_stops = threading.local()


class NotCompilable(StrategyError):
    """The code may be sound Python, but cannot be compiled with that meaning. The message names its line."""


def quoted(file: str, line: int) -> str:
    linecache.checkcache(file)
    return f"{file}, line {line}:\n    {linecache.getline(file, line).strip()}\n"


def declined(file: str, line: int, reason: str) -> NotCompilable:
    return NotCompilable(f"{quoted(file, line)}this cannot be compiled: {reason}.")


def note_stop(reason: bytes) -> None:
    """Compiled code calls this before it stops at an operation that it cannot do as Python would."""
    _stops.reason = reason.decode()


def why_stopped() -> str:
    """The place and cause of this thread's last such stop, if there has been one since it last asked."""
    return str(vars(_stops).pop("reason", ""))
