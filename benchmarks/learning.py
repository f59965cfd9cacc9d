"""The speed of environments, of `observe` and of exporting decisions, on one core."""

import time
from pathlib import Path
from statistics import median
from typing import Any

import pyarrow.parquet

import simulator

from .measuring import cardsim, run_sections, show

EXAMPLES = Path(__file__).parents[1] / "examples"
TABLES = {
    "Skip-Bo": ("skipbo", "greedy"),
    "Santoska": ("santoska", "greedy"),
    "Pig": (EXAMPLES / "games/pig.py", "hold"),
    "Golf": (EXAMPLES / "games/golf.py", "thrifty"),
}
CALLS = 500


def steps_per_second(game: str | Path, opponent: str, batch: int) -> float:
    """The learner plays at random. Its choosing is not timed, and a step that only deals is not counted."""
    env = simulator.env(game, opponents=[opponent], batch=batch)
    env.action_space.seed(0)
    _, info = env.reset(seed=0)
    steps, seconds = 0, 0.0
    for _ in range(CALLS):
        actions, moving = env.action_space.sample(), info["action_mask"].any(axis=1).sum()
        started = time.process_time()
        *_, info = env.step(actions)
        steps, seconds = steps + moving, seconds + time.process_time() - started
    return steps / seconds


def batches() -> None:
    """A learner's steps per CPU second, with its opponent's moves, in batches of 1, 256, 1,024 and 4,096"""
    for name, (game, opponent) in TABLES.items():
        rates = [steps_per_second(game, opponent, batch) for batch in (1, 256, 1024, 4096)]
        show(f"{name}, against {opponent}", "".join(f"{rate:>12,.0f}" for rate in rates))


def observations() -> None:
    """Calls of `observe` per CPU second, in a Python player"""
    rates = []

    def player(view: Any) -> Any:
        started = time.process_time()
        for _ in range(CALLS):
            simulator.observe(view)
        rates.append(CALLS / (time.process_time() - started))
        return view.legal_move(0)

    for name, (game, _) in TABLES.items():
        rates.clear()
        simulator.env(game, opponents=[player], batch=100).reset(seed=0)
        show(name, f"{median(rates):,.0f}")


def exports() -> None:
    """`export --decisions` to Parquet, for the whole command"""
    for game in ("skipbo", "santoska"):
        simulator.env(game)  # so that nothing is left to compile
        for games in (2000, 20_000):
            cardsim(f"run {game} --games {games} --out {game}-{games}")
            cost = cardsim(f"export {game}-{games} rows.parquet --decisions")
            rows = pyarrow.parquet.read_metadata("rows.parquet").num_rows
            show(
                f"{game}, {rows:,} rows",
                f"{rows / cost.cpu_seconds:,.0f} per CPU second, in {cost.peak_mb:.0f} MB",
            )


if __name__ == "__main__":
    run_sections({"batches": batches, "observations": observations, "exports": exports}, __doc__)
