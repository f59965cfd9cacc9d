"""Progress on standard error: a bar on a terminal, and otherwise a plain line now and then."""

import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from itertools import pairwise
from statistics import median_low

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from .execution import Execution

Update = Callable[[int, int], None]  # games played, games wanted
_TICK_SECONDS = 0.25
_PLAIN_LINE_SECONDS = 5
_SLOW_SECONDS = 2
_WAITING_SECONDS = 3  # several chunks long; a caller that counts more rarely is given longer
_RECENT_SECONDS = 15
_FEWEST_COUNTS = 4  # slow games end in bunches, and one bunch gives no speed


class Meter:
    """Puts a growing count of games in words. The speed is that of recent play."""

    def __init__(self, first: int, open_ended: bool, now: float) -> None:
        self._open_ended = open_ended
        self._opening = (now, first)
        self._counts = deque([self._opening])  # each new count, and when it came
        self.played, self.wanted = first, 0

    def note(self, played: int, wanted: int, now: float) -> None:
        if played < self.played:  # a withdrawn entrant's games no longer count
            self._counts.clear()
        if played != self.played:
            self._counts.append((now, played))
        self.played, self.wanted = played, wanted
        while len(self._counts) > _FEWEST_COUNTS and (
            self._counts[0] is self._opening or now - self._counts[0][0] > _RECENT_SECONDS
        ):  # the time before the first count is mostly start-up
            self._counts.popleft()

    def status(self, now: float) -> str:
        (start, first), (latest, _) = self._counts[0], self._counts[-1]
        total = f" of {self.wanted:,}" if self.wanted and not self._open_ended else ""
        count = f"{self.played:,}{total} games"
        gaps = [later - earlier for (earlier, _), (later, _) in pairwise(self._counts)]
        if now - latest > max(_WAITING_SECONDS, 2 * median_low(gaps or [0])):
            return f"{count}, waiting for more ({_clock(now - latest)} so far)"
        speed = (self.played - first) / max(latest - start, 1e-9)
        if speed <= 0:
            return f"{count}, starting"
        left = f"{_clock(max(self.wanted - self.played, 0) / speed)} left"
        pace = f"{speed:,.0f}" if speed >= 10 else f"{speed:.2g}"
        return f"{count}, {pace} games/s, {'until the answer is in' if self._open_ended else left}"


def _clock(seconds: float) -> timedelta:
    return timedelta(seconds=round(min(seconds, 1e9)))


@contextmanager
def _ticking(action: Callable[[], None]) -> Iterator[None]:
    """On a thread of its own, so that the line stays true while the caller is held up."""
    ended = threading.Event()

    def tick() -> None:
        while not ended.wait(_TICK_SECONDS):
            action()

    thread = threading.Thread(target=tick, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


@contextmanager
def saying_if_slow(doing: str, shown: bool = True) -> Iterator[None]:
    """For a step that counts no games."""
    started = time.monotonic()
    next_line = started + _SLOW_SECONDS

    def print_line() -> None:
        nonlocal next_line
        if shown and (now := time.monotonic()) >= next_line:
            next_line = now + _PLAIN_LINE_SECONDS
            print(f"{doing} ({_clock(now - started)} so far)", file=sys.stderr, flush=True)

    with _ticking(print_line):
        yield


@contextmanager
def show_progress(first: int, open_ended: bool, how: Execution) -> Iterator[Update]:
    console, lock = Console(stderr=True, markup=False, highlight=False), threading.Lock()
    meter, next_line = Meter(first, open_ended, time.monotonic()), time.monotonic() + _PLAIN_LINE_SECONDS
    bar = Progress(
        BarColumn(20), TextColumn("{task.description}"), console=console, transient=True, auto_refresh=False
    )
    task = bar.add_task("starting")

    def status() -> str:
        with lock:
            return meter.status(time.monotonic())

    def draw_bar() -> None:
        bar.update(task, completed=meter.played, total=meter.wanted or 1, description=status(), refresh=True)

    def print_line() -> None:
        nonlocal next_line
        if time.monotonic() >= next_line:
            next_line = time.monotonic() + _PLAIN_LINE_SECONDS
            console.out(status())

    def update(played: int, wanted: int) -> None:
        with lock:
            meter.note(played, wanted, time.monotonic())
        if how.progress and not how.jit:
            print_line()

    # A plain-Python strategy may print, or stop in a debugger, so nothing is shown while it plays.
    if not (how.progress and how.jit):
        yield update
    elif console.is_jupyter or console.file.isatty():
        with bar, _ticking(draw_bar):
            yield update
    else:
        with _ticking(print_line):
            yield update
