"""Draws many charts on two cores: a second process starts on them, and this one joins in when it is free."""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import IO

from reports.render.charts.canvas import Chart, Drawn, render

_FEWEST_CHARTS = 10  # that repay the start of a process


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


class _Drawing:
    def __init__(self, charts: Sequence[Chart]) -> None:
        self._charts, self._waiting = charts, deque(range(len(charts)))
        self._drawn: dict[int, Drawn] = {}
        self._helping = threading.Lock()

    def help(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        """If anything fails, `finish` draws that chart and the rest."""
        with contextlib.suppress(Exception), requests, replies:
            pickle.load(replies)  # it is ready
            with self._helping:
                while self._waiting:
                    number = self._waiting.popleft()
                    _send(requests, self._charts[number])
                    self._drawn[number] = pickle.load(replies)

    def finish(self) -> list[Drawn]:
        while self._waiting:
            try:
                number = self._waiting.pop()
            except IndexError:  # the helper took the last
                break
            self._drawn[number] = render(self._charts[number])
        with self._helping:
            return [self._drawn.get(number) or render(chart) for number, chart in enumerate(self._charts)]


@contextlib.contextmanager
def drawing(charts: Sequence[Chart], cores: int) -> Iterator[Callable[[], list[Drawn]]]:
    """Gives the function that finishes them. The files are the same whichever process draws them."""
    job = _Drawing(charts)
    with contextlib.ExitStack() as ending:
        if cores > 1 and len(charts) >= _FEWEST_CHARTS:
            with contextlib.suppress(OSError):
                # Unlike multiprocessing, this does not run the user's script again.
                helper = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
                )
                ending.callback(helper.wait)
                ending.callback(helper.kill)
                threading.Thread(target=job.help, args=(helper.stdin, helper.stdout), daemon=True).start()
        yield job.finish


if __name__ == "__main__":
    _send(sys.stdout.buffer, None)
    while True:  # until it is killed, or its input ends
        _send(sys.stdout.buffer, render(pickle.load(sys.stdin.buffer)))
