"""The speed of users' rule files and games. Every figure is a median of alternating pairs."""

import importlib
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median
from typing import Any

import pandas as pd

from .measuring import cardsim, fresh_run, run_sections, show, summary

EXAMPLES = Path(__file__).parents[1] / "examples"
MOVES = 40_000_000  # in each run
PAIRS = 5
SAMPLED_GAMES = 20_000
OPEN_SPIEL_GAMES = 20_000
COUNTER = """
from simulator.kit import rule

@rule.measure
def decisions(move) -> int:
    return 1
"""

# Each file with the setting that turns it on.
SKIPBO = {
    "late_wilds": "wild_from=3",
    "forced_stock": "forced_stock=true",
    "late_refill": "refill_at_end=true",
    "covered_wilds": "cover_wilds=true",
    "tidy_discards": "tidy_discards=true",
    "shared_stock": "shared_stock=true",
    "wilds_spent": "",
}
SANTOSKA = {
    "wrong_stop": "wrong_stop_factor=2",
    "no_reshuffle": "reshuffle=false",
    "vertical_pairs": "vertical_only=true",
    "peek": "peek=true",
    "any_level": "any_level=true",
    "open_bottom_row": "open_bottom_row=true",
    "cleared_columns": "clear_columns=true",
    "blind_swap": "blind_swap=true",
}


class Timing:
    """`cardsim run` on one thread, with its log."""

    def __init__(self, line: str) -> None:
        self._line = f"{line} --jobs 1"
        # Counting is a cost of its own, so it is done in a run that is not timed.
        Path("counter.py").write_text(COUNTER)
        with tempfile.TemporaryDirectory(dir=".") as out:
            cardsim(f"run {self._line} --with counter.py --games {SAMPLED_GAMES} --out {out}")
            moves = pd.read_parquet(Path(out, "games")).filter(like="decisions").sum(axis=1)
        self._moves_a_game = float(moves.mean())
        fresh_run(f"{self._line} --games 1")  # compiles

    def moves_per_cpu_second(self) -> float:
        """Start-up is left out, since it would pull every ratio towards 1."""
        games = round(MOVES / self._moves_a_game)
        idle, cost = (fresh_run(f"{self._line} --games {amount}") for amount in (1, games))
        return games * self._moves_a_game / (cost.cpu_seconds - idle.cpu_seconds)


def compare(name: str, ours: Callable[[], float], theirs: Callable[[], float], count: int = PAIRS) -> None:
    pairs = [(ours(), theirs()) for _ in range(count)]
    speeds = " against ".join(f"{median(side) / 1e6:.1f}M" for side in zip(*pairs, strict=True))
    show(name, f"{summary([one / other for one, other in pairs])}, {speeds}")


def beside_base(game: str, settings: dict[str, str]) -> None:
    base = Timing(game)
    for name, setting in settings.items():
        ruled = Timing(f"{game} --with '{EXAMPLES}/rules/{name}.py' {setting and '--rule'} {setting}")
        compare(f"{name}.py {setting}", ruled.moves_per_cpu_second, base.moves_per_cpu_second)


def skipbo() -> None:
    """Skip-Bo: greedy's moves per CPU second with a rule file, over those without"""
    beside_base("skipbo", SKIPBO)


def santoska() -> None:
    """Santoska: greedy's moves per CPU second with a rule file, over those without"""
    beside_base("santoska", SANTOSKA)


def kit() -> None:
    """Skip-Bo: greedy's moves per CPU second in skip_bo.py, over those in the built-in game"""
    ours, theirs = Timing(f"'{EXAMPLES}/games/skip_bo.py' -s greedy"), Timing("skipbo")
    compare("skip_bo.py", ours.moves_per_cpu_second, theirs.moves_per_cpu_second, 15)


def open_spiel_timer(pyspiel: Any) -> Callable[[], float]:
    """One step of its search plays all the games as random rollouts, and never returns to Python."""
    game = pyspiel.load_game("pig")
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(2)]
    sample = [game.new_initial_state() for _ in range(OPEN_SPIEL_GAMES // 10)]
    for seed, state in enumerate(sample):
        pyspiel.evaluate_bots(state, bots, seed)
    # It takes a die's fall for a move too. We count only the players' own, on both sides.
    moves_a_game = mean(sum(step.player >= 0 for step in state.full_history()) for state in sample)
    rollouts = pyspiel.RandomRolloutEvaluator(OPEN_SPIEL_GAMES, 0)
    search = pyspiel.MCTSBot(game, rollouts, 1.0, 1, 100, False, 0, False)

    def moves_per_cpu_second() -> float:
        started = time.process_time()
        search.mcts_search(game.new_initial_state())
        return OPEN_SPIEL_GAMES * moves_a_game / (time.process_time() - started)

    return moves_per_cpu_second


def pig() -> None:
    """Pig: moves per CPU second of pig.py, over those of random rollouts in OpenSpiel's C++ loop"""
    try:
        theirs = open_spiel_timer(importlib.import_module("pyspiel"))
    except ImportError:
        show("skipped", "OpenSpiel is not installed: pip install open_spiel")
        return
    compare("random", Timing(f"'{EXAMPLES}/games/pig.py' -s random").moves_per_cpu_second, theirs)


if __name__ == "__main__":
    run_sections({"skipbo": skipbo, "santoska": santoska, "kit": kit, "pig": pig}, __doc__)
