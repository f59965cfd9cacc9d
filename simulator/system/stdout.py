"""Standard output is for results. Whatever users' code prints goes to standard error."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from typing import TextIO

_results: list[TextIO] = []


def results() -> TextIO:
    return _results[-1] if _results else sys.stdout


def _take_descriptor(undo: ExitStack) -> TextIO:
    """Libraries in C, and child processes, write to it and not to `sys.stdout`."""
    old = sys.stdout
    old.flush()
    own = open(os.dup(1), "w", 1, old.encoding, old.errors)  # noqa: SIM115, PTH123
    undo.enter_context(suppress(OSError))  # its reader may have gone
    undo.enter_context(own)
    undo.callback(os.dup2, own.fileno(), 1)
    undo.callback(old.flush)
    os.dup2(2, 1)
    return own


@contextmanager
def only_results() -> Iterator[TextIO]:
    """In this block, nothing reaches standard output but through the stream that it gives, or `results`."""
    with ExitStack() as undo:
        if not _results:
            _results.append(_take_descriptor(undo) if sys.stdout is sys.__stdout__ else sys.stdout)
            undo.callback(_results.pop)
            undo.enter_context(redirect_stdout(sys.stderr))
        yield results()
