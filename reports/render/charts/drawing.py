"""Draws many charts on two cores: a second process starts on them, and this one joins in when it is free.

Charts take three quarters of the time of a study's report.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import IO

from reports.render.charts.canvas import Chart, Drawn, render

_FEWEST_CHARTS = 10  # that repay the start of a process


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


@contextlib.contextmanager
def drawing(charts: Sequence[Chart], cores: int) -> Iterator[Callable[[], list[Drawn]]]:
    """Gives the function that finishes them. The files are the same whichever process draws them."""
    waiting, helping = iter(range(len(charts))), threading.Lock()  # each thread takes the next number
    drawn: dict[int, Drawn] = {}

    def delegate(requests: IO[bytes], replies: IO[bytes]) -> None:
        """If anything fails, `finish` draws that chart and the rest."""
        with contextlib.suppress(Exception), requests, replies:
            pickle.load(replies)  # it is ready
            with helping:
                for number in waiting:
                    _send(requests, charts[number])
                    drawn[number] = pickle.load(replies)

    def finish() -> list[Drawn]:
        for number in waiting:
            drawn[number] = render(charts[number])
        with helping:
            return [drawn.get(number) or render(chart) for number, chart in enumerate(charts)]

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
                threading.Thread(target=delegate, args=(helper.stdin, helper.stdout), daemon=True).start()
        yield finish


if __name__ == "__main__":
    _send(sys.stdout.buffer, None)
    while True:  # until it is killed, or its input ends
        _send(sys.stdout.buffer, render(pickle.load(sys.stdin.buffer)))
