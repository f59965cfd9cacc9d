"""Draws many charts on two cores: a second process from the first on, and this one from the last back.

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


@contextlib.contextmanager
def drawing(charts: Sequence[Chart], cores: int) -> Iterator[Callable[[], list[Drawn]]]:
    """Gives the function that finishes them. The files are the same whichever process draws them."""
    first: list[Drawn] = []

    def delegate(requests: IO[bytes], replies: IO[bytes]) -> None:
        """If anything fails, `finish` draws that chart and the rest."""
        with contextlib.suppress(Exception), replies:
            with requests:
                pickle.dump(charts, requests)
            for _ in charts:
                first.append(pickle.load(replies))

    def finish() -> list[Drawn]:
        last: list[Drawn] = []
        while len(first) + len(last) < len(charts):
            last.insert(0, render(charts[-1 - len(last)]))
        return first[: len(charts) - len(last)] + last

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
    for sent in pickle.load(sys.stdin.buffer):
        pickle.dump(render(sent), sys.stdout.buffer)
        sys.stdout.buffer.flush()
