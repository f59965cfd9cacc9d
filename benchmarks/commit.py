"""cardsim beside another commit of its own: `COMMIT=HEAD~5 python -m benchmarks.commit [SECTION...]`.

Each figure is the median of alternating pairs, and above 1 the working tree is the faster.
"""

import compileall
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import cache, partial
from itertools import product
from pathlib import Path
from statistics import median

from .measuring import cardsim, fresh_run, run_sections, show, summary
from .speed import REPOSITORY
from .strategies import games_for, games_per_cpu_second

PAIRS = int(os.environ.get("PAIRS", 9))
STRATEGIES = ("skipbo greedy", "skipbo planner", "skipbo champion", "skipbo searcher")
STRATEGIES += ("santoska greedy", "santoska counter", "santoska champion")
USERS_CODE = {
    "a strategy": ("skipbo", "'{examples}/skipbo/plain.py'"),
    "a rule": ("skipbo --with '{examples}/rules/late_wilds.py' --rule wild_from=3", "greedy"),
    "Pig": ("'{examples}/games/pig.py'", "random"),
    "Golf": ("'{examples}/games/golf.py'", "random"),
}
# Each file's command, and the hook that is edited
EDITS = {
    "rules/late_wilds.py": ("skipbo --with edited.py --rule wild_from=3", "early_wild"),
    "rules/peek.py": ("santoska --with edited.py --rule peek=true", "earn_a_look"),
    "games/pig.py": ("edited.py", "bank"),
    "games/golf.py": ("edited.py", "add_up"),
}
Env = dict[str, str]


@cache
def other() -> Env:
    archive, folder = Path("other.zip").absolute(), Path("other").absolute()
    subprocess.run(
        ["git", "-C", REPOSITORY, "archive", "-o", archive, os.environ.get("COMMIT", "HEAD")], check=True
    )
    shutil.unpack_archive(archive, folder)
    for root, package in product((folder, REPOSITORY), ("simulator", "strategies", "reports")):
        compileall.compile_dir(root / package, quiet=1)
    return {"PYTHONPATH": str(folder)}


def examples_of(env: Env) -> Path:
    """Each commit plays its own, since an older one may not run today's."""
    return Path(env.get("PYTHONPATH", REPOSITORY)) / "examples"


def show_rates(name: str, *game_and_strategy: str) -> None:
    def words(env: Env) -> list[str]:
        return [one.format(examples=examples_of(env)) for one in game_and_strategy]

    def rate(env: Env) -> float:
        return games_per_cpu_second(*words(env), games, env)

    games = min(games_for(*words(env), env) for env in ({}, other()))
    pairs = [(rate({}), rate(other())) for _ in range(PAIRS)]
    ours, theirs = (f"{median(side):>9,.0f}" for side in zip(*pairs, strict=True))
    show(name, f"{summary([now / then for now, then in pairs])}  {ours} against {theirs}")


def show_times(name: str, seconds: Callable[[Env], float]) -> None:
    pairs = [(seconds({}), seconds(other())) for _ in range(PAIRS)]
    ours, theirs = (f"{median(side):.2f}" for side in zip(*pairs, strict=True))
    show(name, f"{summary([then / now for now, then in pairs])}  {ours} against {theirs}")


def with_empty_cache(env: Env) -> Env:
    return env | {"CARDSIM_CACHE": tempfile.mkdtemp(dir=Path.cwd())}


def strategies() -> None:
    """Self-play games per CPU second, with two players and without start-up"""
    for name in STRATEGIES:
        show_rates(name, *name.split())


def users_code() -> None:
    """The same for users' files"""
    for name, (game, strategy) in USERS_CODE.items():
        show_rates(name, game, strategy)


def start_up() -> None:
    """Seconds for 100 games"""
    for name, game in (
        ("skipbo", "skipbo"),
        ("santoska", "santoska"),
        ("Pig", f"'{examples_of({})}/games/pig.py'"),
    ):
        run = partial(fresh_run, f"{game} --games 100")
        show_times(f"{name}, with an empty cache", lambda env, run=run: run(with_empty_cache(env)).seconds)
        run({}), run(other())
        show_times(f"{name}, with a warm one", lambda env, run=run: run(env).seconds)


def edits() -> None:
    """Seconds from saving an edit of an example's hook to the result of 1,000 games"""

    def seconds(example: str, env: Env) -> float:
        """The hook gains a line, so all below it move."""
        text = (examples_of(env) / example).read_text()
        line, hook = EDITS[example]
        edited, found = re.subn(rf"(def {hook}\(.*\n)", rf"\1    edited = {time.time_ns()}\n", text)
        assert found
        Path("edited.py").write_text(edited)
        return fresh_run(f"{line} --games 1000", env).seconds

    for example in EDITS:
        seconds(example, {}), seconds(example, other())
        show_times(example, partial(seconds, example))


def report() -> None:
    """Seconds for the two commands of `make report`, with an empty cache"""

    def seconds(env: Env) -> float:
        env, folder = with_empty_cache(env), tempfile.mkdtemp(dir=".")
        return sum(
            cardsim(f"study {name} --out {folder}/{name}", env).seconds for name in ("deal-sizes", "grids")
        )

    show_times("make report", seconds)


if __name__ == "__main__":
    run_sections({one.__name__: one for one in (strategies, users_code, start_up, edits, report)}, __doc__)
