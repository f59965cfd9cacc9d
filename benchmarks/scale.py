"""Time, memory and disk for large runs of two-player Skip-Bo, and what Dask costs."""

import contextlib
import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from .measuring import BIN, Cost, cardsim, fresh_run, run_sections, show, summary

DASK_GAMES = 5_000_000
PAIRS = 3


def show_cost(name: str, cost: Cost) -> None:
    show(name, f"{cost.seconds:6.1f} s {cost.peak_mb:6.0f} MB")


def play_report_export(name: str, flags: str) -> None:
    fresh_run("skipbo --games 10")  # compiles
    played = cardsim(f"run skipbo {flags} --out run --json")
    show_cost(f"{name}: play", played)
    show_cost(f"{name}: report", cardsim("report run"))
    show_cost(f"{name}: export as CSV", cardsim(f"export run {os.devnull}"))
    sizes = [path.stat().st_size for path in Path("run/games").iterdir()]
    show(f"{name}: log", f"{sum(sizes) / played.json['new_games']:6.1f} bytes a game in {len(sizes)} files")
    shutil.rmtree("run")


def games() -> None:
    """Wall time and peak memory of the whole process, on all cores"""
    for amount in ("10M", "100M"):
        play_report_export(f"{amount} games", f"--games {amount}")


def tables() -> None:
    """The same for a study of 2,000 tables"""
    varied = "--vary stock=1..40 --vary hand=1..10 --vary discard_piles=2..6"
    play_report_export("2,000 tables of 1,000 games", f"{varied} --games 1000")


@contextlib.contextmanager
def local_cluster(workers: int) -> Iterator[str]:
    """A scheduler and single-threaded workers on loopback."""
    from distributed import Client

    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    note = Path("scheduler.json")
    with contextlib.ExitStack() as stack:

        def start(*words: object) -> None:
            process = subprocess.Popen([BIN / "dask", *map(str, words), *local], stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.terminate)

        start("scheduler", "--port", 0, "--scheduler-file", note)
        for _ in range(workers):
            start("worker", "--scheduler-file", note, "--nthreads", 1, "--no-nanny")
        with Client(scheduler_file=str(note), timeout=60) as client:
            client.wait_for_workers(workers, timeout=60)
        yield json.loads(note.read_text())["address"]


def dask() -> None:
    """Wall time on a local cluster, over that on as many threads; the median of alternating pairs"""
    cores, line = os.cpu_count() or 1, f"skipbo --games {DASK_GAMES}"
    ratios = []
    for _ in range(PAIRS):
        with local_cluster(cores) as address:
            fresh_run(f"skipbo --games 100k --cluster {address}")  # each worker loads the engine
            clustered = fresh_run(f"{line} --cluster {address}").seconds
        # An idle cluster takes some CPU, which would flatter the ratio.
        ratios.append(clustered / fresh_run(f"{line} --jobs {cores}").seconds)
    show(f"{DASK_GAMES:,} games on {cores} cores", summary(ratios))


if __name__ == "__main__":
    run_sections({section.__name__: section for section in (games, tables, dask)}, __doc__)
