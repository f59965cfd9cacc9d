"""Progress on standard error: a bar on a terminal, and otherwise a plain line now and then."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from .execution import Execution

Update = Callable[[int, int], None]  # games played, games wanted
_PLAIN_LINE_SECONDS = 5


def _status(first: int, played: int, wanted: int, seconds: float, open_ended: bool) -> str:
    speed = (played - first) / max(seconds, 1e-9)
    left = f"{timedelta(seconds=round(min((wanted - played) / speed, 1e9)))} left" if speed else "starting"
    ending = "until the answer is in" if open_ended else left
    return f"{played:,}{'' if open_ended else f' of {wanted:,}'} games, {speed:,.0f} games/s, {ending}"


@contextmanager
def show_progress(first: int, open_ended: bool, how: Execution) -> Iterator[Update]:
    console, started = Console(stderr=True, markup=False, highlight=False), time.monotonic()
    # A plain-Python strategy may print, or stop in a debugger.
    live = how.progress and how.jit and (console.is_jupyter or console.file.isatty())
    next_line = started + _PLAIN_LINE_SECONDS
    bar = Progress(
        BarColumn(20), TextColumn("{task.description}"), console=console, transient=True, refresh_per_second=4
    )
    task = bar.add_task("")

    def update(played: int, wanted: int) -> None:
        nonlocal next_line
        status = _status(first, played, wanted, time.monotonic() - started, open_ended)
        if live:
            bar.update(task, completed=played, total=wanted, description=status)
        elif how.progress and time.monotonic() >= next_line:
            next_line = time.monotonic() + _PLAIN_LINE_SECONDS
            console.out(status)

    if live:
        with bar:
            yield update
    else:
        yield update
