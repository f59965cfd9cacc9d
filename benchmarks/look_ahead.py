"""Imagined games, the searcher, and players that are plain Python."""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import simulator

from .measuring import fresh_run, run_sections, show, summary

EXAMPLES = Path(__file__).parents[1] / "examples"
PAIRS = 5
ROLLER = """
from simulator.{game} import builtin, strategy

greedy = builtin("greedy")

@strategy
def roller(view, rng, worlds):
    for _ in range(0 if view.moves_made else {worlds}):
        worlds.get(0).sample(view, rng.below(1 << 60))
        worlds.get(0).play(greedy)
    return greedy(view)
"""
WORLDS = 100  # that are played out at the start of each real game


def cpu_seconds(play: Callable[[], Any]) -> float:
    started = time.process_time()
    play()
    return time.process_time() - started


def rollouts() -> None:
    """Whole games of greedy per CPU second in sampled worlds, over those of the engine itself"""
    for game, games in (("skipbo", 300_000), ("santoska", 150_000)):
        Path("roller.py").write_text(ROLLER.format(game=game, worlds=WORLDS))

        def seconds(line: str, amount: int, game: str = game) -> float:
            idle, cost = (
                fresh_run(f"{game} {line} --jobs 1 --games {count}") for count in (200, 200 + amount)
            )
            return cost.cpu_seconds - idle.cpu_seconds

        fresh_run(f"{game} -s roller.py --games 200")  # compiles
        ratios = [seconds("", games) / seconds("-s roller.py", games // (WORLDS + 1)) for _ in range(PAIRS)]
        show(game, summary(ratios))


def searcher() -> None:
    """The searcher's win rate against its base with two players, and games per CPU second"""
    for name, table, base, games in (
        ("Skip-Bo, stock 10", "skipbo --rule stock=10", "greedy", 4000),
        ("Santoska, 2×3", "santoska", "greedy", 2000),
        ("Pig", f"'{EXAMPLES}/games/pig.py'", "hold", 20_000),
    ):
        line = f"{table} -s searcher:base={base} -s {base} --seed 7 --games"
        idle, cost = [fresh_run(f"{line} {count}") for count in (2, 2, games)][1:]
        won = cost.json["tables"][0]["strategies"][0]
        speed = games / (cost.cpu_seconds - idle.cpu_seconds)
        show(name, f"{won['win_rate']:.1%} ({won['low']:.1%} to {won['high']:.1%}), {speed:.0f}")


def python() -> None:
    """Decisions per CPU second of a Python player that makes the first legal move, in self-play"""
    decisions = 0

    def first(view: Any) -> Any:
        nonlocal decisions
        decisions += 1
        return view.legal_move(0)

    for game, games in (("skipbo", 3000), ("santoska", 300), (f"{EXAMPLES}/games/golf.py", 300)):
        speeds = []
        for _ in range(PAIRS + 1):  # the first compiles
            decisions = 0
            seconds = cpu_seconds(lambda: simulator.run(game, [first], games=games, progress=False))  # noqa: B023
            speeds.append(decisions / seconds)
        show(Path(game).stem, f"{median(speeds[1:]):,.0f}")


if __name__ == "__main__":
    run_sections({"rollouts": rollouts, "searcher": searcher, "python": python}, __doc__)
