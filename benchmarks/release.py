"""cardsim beside its first release, which is taken from git. A ratio is the median of alternating pairs."""

import compileall
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from statistics import median

from .measuring import cardsim, fresh_run, run_sections, show, summary
from .speed import REPOSITORY
from .strategies import games_for, games_per_cpu_second

RELEASE = "fde44de"
PAIRS, REPORT_PAIRS = 9, 3
STRATEGIES = ("skipbo champion", "skipbo planner", "santoska champion", "santoska counter")
Env = dict[str, str]


@cache
def released() -> Env:
    archive, folder = Path("release.zip").absolute(), Path("release").absolute()
    subprocess.run(["git", "-C", REPOSITORY, "archive", "-o", archive, RELEASE], check=True)
    shutil.unpack_archive(archive, folder)
    compileall.compile_dir(folder, quiet=1)
    return {"PYTHONPATH": str(folder)}


def beside_release(name: str, pairs: int, figure: Callable[[Env], float], digits: int) -> None:
    figures = [(figure({}), figure(released())) for _ in range(pairs)]
    ours, theirs = (f"{median(side):,.{digits}f}" for side in zip(*figures, strict=True))
    show(name, f"{summary([now / then for now, then in figures])}  {ours:>8} against {theirs:>8}")


def with_empty_cache(env: Env) -> Env:
    return env | {"CARDSIM_CACHE": tempfile.mkdtemp(dir=Path.cwd())}


def _rate_of(game: str, name: str) -> Callable[[Env], float]:
    ours, theirs = games_for(game, name), games_for(game, name, released())
    return lambda env: games_per_cpu_second(game, name, theirs if env else ours, env)


def strategies() -> None:
    """Self-play games per CPU second, with two players and without start-up"""
    for game, name in map(str.split, STRATEGIES):
        beside_release(f"{game} {name}", PAIRS, _rate_of(game, name), 0)


def strength() -> None:
    """Skip-Bo champion's win rate in %, now and in the release, over 100,000 games each"""
    for rival in ("planner", "sprinter", "greedy"):
        runs = (
            fresh_run(f"skipbo -s champion -s {rival} --games 100k --seed 7", env) for env in ({}, released())
        )
        rates = (run.json["tables"][0]["strategies"][0]["win_rate"] for run in runs)
        show(f"against {rival}", " against ".join(f"{100 * rate:.1f}" for rate in rates))


def first_run() -> None:
    """Seconds for 100 games with an empty cache"""
    for game in ("skipbo", "santoska"):

        def seconds(env: Env, game: str = game) -> float:
            return fresh_run(f"{game} --games 100", with_empty_cache(env)).seconds

        beside_release(game, PAIRS, seconds, 1)


def report() -> None:
    """Seconds for the two commands of `make report`, with an empty cache"""

    def seconds(env: Env) -> float:
        env, folder = with_empty_cache(env), tempfile.mkdtemp(dir=".")
        return sum(
            cardsim(f"study {name} --out {folder}/{name}", env).seconds for name in ("deal-sizes", "grids")
        )

    beside_release("make report", REPORT_PAIRS, seconds, 1)


if __name__ == "__main__":
    run_sections({one.__name__: one for one in (strategies, strength, first_run, report)}, __doc__)
