"""Standard streams that lack some characters, or whose reader has gone."""

import codecs
import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_LOOKALIKES = {"─": "-", "−": "-", "–": "-", "×": "x", "±": "+/-", "…": "...", "’": "'", "“": '"', "”": '"'}


def _lookalikes(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(_LOOKALIKES.get(one, "?") for one in error.object[error.start : error.end]), error.end


def allow_any_text() -> None:
    """Output that goes to a file or a pipe on Windows is in a code page of 256 characters."""
    codecs.register_error("cardsim-lookalikes", _lookalikes)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="cardsim-lookalikes")  # type: ignore[union-attr]


def is_closed_pipe(error: OSError) -> bool:
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and error.errno == errno.EINVAL)


@contextmanager
def ignoring_closed_pipe() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if not is_closed_pipe(error):
            raise
